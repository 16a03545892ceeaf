/* The context's lock guards the list. Functions are let go outside it, since that runs callbacks.
 */
#include "function/registry.h"

#include "base/context.h"
#include "base/memory.h"

struct bale_registration {
    bale_registration *next;
    bale_udf *udf;
    char name[BALE_NAME_SIZE];
};

/* The length of the identifier that `text` starts with. */
static size_t word_length(const char *text) {
    return *text >= '0' && *text <= '9'
               ? 0
               : strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
}

static bale_status check_name(const char *name, bale_error *error) {
    static const char *const taken[] = {"np",     "numpy",   "bale",   "linalg", "fft",  "ndimage",
                                        "random", "strings", "sparse", "ragged", "None", "True",
                                        "False",  "not",     "and",    "or",     "if",   "else"};
    const size_t first = word_length(name);
    const size_t second = name[first] == '.' ? word_length(name + first + 1) : 0;
    if (!first || !second || name[first + 1 + second] || strlen(name) >= BALE_NAME_SIZE)
        return BALE_FAIL(
            error, BALE_ERROR_VALUE,
            "'%.100s' is not a name such as library.function, of at most %d characters", name,
            BALE_NAME_SIZE - 1);
    for (int i = 0; i < BALE_COUNT(taken); i++)
        if (strlen(taken[i]) == first && memcmp(name, taken[i], first) == 0)
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "a library cannot be called '%s', which expressions already use",
                             taken[i]);
    return BALE_OK;
}

bale_status bale_registration_add(bale_registration **list, bale_context *context, const char *name,
                                  bale_udf *udf, bale_error *error) {
    if (udf->context != context)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the function belongs to another context");
    BALE_TRY(check_name(name, error));
    bale_registration *entry;
    BALE_TRY(BALE_NEW(entry, context, 1, error));
    *entry = (bale_registration){*list, udf};
    memcpy(entry->name, name, strlen(name) + 1);
    atomic_fetch_add(&udf->references, 1);
    *list = entry;
    return BALE_OK;
}

void bale_registration_free(bale_registration *list) {
    for (bale_registration *entry; (entry = list); bale_free(entry)) {
        list = entry->next;
        bale_udf_drop(entry->udf);
    }
}

static void move_first(bale_registration **to, bale_registration **from) {
    bale_registration *entry = *from;
    *from = entry->next;
    entry->next = *to;
    *to = entry;
}

/* The link to the first entry that is not before `name`. A dot sorts before any letter or digit, so
 * a library's functions follow its name directly. */
static bale_registration **seek(bale_context *context, const char *name) {
    bale_registration **link = &context->functions;
    while (*link && strcmp((*link)->name, name) < 0)
        link = &(*link)->next;
    return link;
}

static bool belongs_to(const bale_registration *entry, const char *name) {
    const size_t length = strlen(name);
    return entry && strncmp(entry->name, name, length) == 0 &&
           (entry->name[length] == '\0' || entry->name[length] == '.');
}

void bale_registry_enter(bale_context *context, bale_registration *list) {
    bale_registration *replaced = NULL;
    pthread_mutex_lock(&context->lock);
    context->free_functions = bale_registration_free;
    while (list) {
        bale_registration **link = seek(context, list->name);
        if (belongs_to(*link, list->name))
            move_first(&replaced, link);
        move_first(link, &list);
    }
    pthread_mutex_unlock(&context->lock);
    bale_registration_free(replaced);
}

bool bale_registry_remove(bale_context *context, const char *name) {
    bale_registration *removed = NULL;
    pthread_mutex_lock(&context->lock);
    for (bale_registration **link = seek(context, name); belongs_to(*link, name);)
        move_first(&removed, link);
    pthread_mutex_unlock(&context->lock);
    const bool found = removed != NULL;
    bale_registration_free(removed);
    return found;
}

bool bale_registry_has(bale_context *context, const char *name) {
    pthread_mutex_lock(&context->lock);
    const bool found = belongs_to(*seek(context, name), name);
    pthread_mutex_unlock(&context->lock);
    return found;
}

bale_udf *bale_registry_find(bale_context *context, const char *name) {
    pthread_mutex_lock(&context->lock);
    const bale_registration *entry = *seek(context, name);
    bale_udf *udf = entry && strcmp(entry->name, name) == 0 ? bale_udf_retain(entry->udf) : NULL;
    pthread_mutex_unlock(&context->lock);
    return udf;
}

bool bale_registered_at(char name[BALE_NAME_SIZE], bale_context *context, int index) {
    pthread_mutex_lock(&context->lock);
    const bale_registration *entry = index < 0 ? NULL : context->functions;
    for (; entry && index > 0; index--)
        entry = entry->next;
    if (entry)
        memcpy(name, entry->name, BALE_NAME_SIZE);
    pthread_mutex_unlock(&context->lock);
    return entry != NULL;
}
