#include "base/text.h"

#include "base/error.h"

#include <locale.h>
#include <stdlib.h>
#include <strings.h>

double bale_parse_double(const char *text, const char **end) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *stop = (char *)text;
    double value = 0;
    if (plain) {
        value = strtod_l(text, &stop, plain);
        freelocale(plain);
    }
    *end = stop;
    return value;
}

bale_status bale_parse_choice(int *choice, const char *text, const char *const *names, int count,
                              const char *what, bale_error *error) {
    for (*choice = 0; *choice < count; ++*choice)
        if (strcasecmp(text, names[*choice]) == 0)
            return BALE_OK;
    char list[400] = "";
    for (int i = 0; i < count; i++)
        bale_text_append(list, sizeof list, "%s%s", i ? ", " : "", names[i]);
    return BALE_FAIL(error, BALE_ERROR_VALUE, "unknown %s '%.100s'; choose from %s", what, text,
                     list);
}
