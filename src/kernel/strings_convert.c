/* Converting text to other text, and to and from numbers. */
#include "base/error.h"
#include "base/number_text.h"
#include "kernel/strings.h"

#include <ctype.h>

/* Longer text is no number. */
enum { MAX_DIGITS = 1100 };

static int64_t position_at(const bale_input *in, size_t index) {
    return (int64_t)bale_load_le(bale_input_item(&in[1], index, 8), 8);
}

static bale_status refit(uint8_t *item, const bale_dtype *dtype, bale_string string,
                         int64_t element, bale_error *error) {
    if (string.size > (size_t)dtype->size)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "element %lld does not fit: it needs a width of %zu, and has %d",
                         (long long)element, string.size / (size_t)dtype->word,
                         dtype->size / dtype->word);
    memcpy(item, string.data, string.size);
    return BALE_OK;
}

bale_status bale_recode_strings(void *out, const bale_input *in, size_t count,
                                const bale_item_form *form, bale_error *error) {
    const bale_charset from = bale_charset_of(form->in[0], (bale_charset)form->offset),
                       to = bale_charset_of(form->out, (bale_charset)form->offset);
    const size_t size = (size_t)form->out->size;
    uint8_t *item = memset(out, 0, count * size);
    for (size_t i = 0; i < count; i++, item += size) {
        const bale_string string = bale_input_string(in, form, 0, i);
        BALE_TRY(from == to ? refit(item, form->out, string, position_at(in, i), error)
                            : bale_recode(&(size_t){0}, item, size, to, string, from,
                                          position_at(in, i), error));
    }
    return BALE_OK;
}

bale_status bale_measure_strings(void *out, const bale_input *in, size_t count,
                                 const bale_item_form *form, bale_error *error) {
    const bale_charset from = bale_charset_of(form->in[0], BALE_ASCII),
                       to = (bale_charset)form->offset;
    for (size_t i = 0; i < count; i++) {
        const bale_string string = bale_input_string(in, form, 0, i);
        size_t size = string.size;
        if (from != to)
            BALE_TRY(bale_recode(&size, NULL, 0, to, string, from, position_at(in, i), error));
        ((int64_t *)out)[i] = (int64_t)size;
    }
    return BALE_OK;
}

bale_status bale_spell_numbers(void *out, const bale_input *in, size_t count,
                               const bale_item_form *form, bale_error *error) {
    const size_t size = (size_t)form->out->size;
    uint8_t *item = memset(out, 0, count * size);
    for (size_t i = 0; i < count; i++, item += size) {
        char text[BALE_MAX_NUMBER_TEXT];
        const void *value = bale_input_item(in, i, (size_t)form->in[0]->size);
        /* As in NumPy, only text of a fixed width has the unit of a span of time. */
        const bool bare = form->in[0]->kind == 'm' && form->out->kind == 'T' &&
                          *(const int64_t *)value != BALE_NAT;
        bale_number_to_text(text, bare ? BALE_INT64 : form->in[0], value);
        BALE_TRY(bale_recode(&(size_t){0}, item, size, bale_charset_of(form->out, BALE_ASCII),
                             (bale_string){(uint8_t *)text, strlen(text)}, BALE_ASCII,
                             position_at(in, i), error));
    }
    return BALE_OK;
}

static bale_status parse_number(bale_value *value, const bale_item_form *form, bale_string string,
                                int64_t element, bale_error *error) {
    char text[MAX_DIGITS + 1], *start = text;
    size_t size;
    BALE_TRY(bale_recode(&size, (uint8_t *)text, MAX_DIGITS, BALE_PADDED_UTF8, string,
                         bale_charset_of(form->in[0], BALE_LATIN1), element, error));
    while (size && isspace((uint8_t)text[size - 1]))
        size--;
    text[size] = '\0';
    for (size_t at = 0; at < size; at++) /* for the message */
        text[at] = (char)((uint8_t)text[at] == BALE_PADDED_NUL ? '?' : text[at]);
    while (isspace((uint8_t)*start))
        start++;
    const bale_status status = bale_number_from_text(value, form->out, start, error);
    return BALE_EXPLAIN(status, error, "element %lld", (long long)element);
}

bale_status bale_parse_numbers(void *out, const bale_input *in, size_t count,
                               const bale_item_form *form, bale_error *error) {
    const size_t size = (size_t)form->out->size;
    for (size_t i = 0; i < count; i++) {
        bale_value value;
        BALE_TRY(parse_number(&value, form, bale_input_string(in, form, 0, i), position_at(in, i),
                              error));
        memcpy((uint8_t *)out + i * size, &value, size);
    }
    return BALE_OK;
}
