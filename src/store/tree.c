#include "store/tree.h"

#include "base/memory.h"
#include "store/queue.h"

#include <errno.h>
#include <stdlib.h>

bale_status bale_store_open_top(bale_store **store, bale_path *key, bale_context *context,
                                const char *url, const bale_remote_options *options,
                                bale_error *error) {
    if (strlen(url) >= BALE_MAX_PATH)
        return bale_io_checked(ENAMETOOLONG, "write", bale_path_shown(url).text, error);
    const bale_store_type *type = bale_store_type_of(url);
    const char *rest =
        type && type->top ? url + type->top(context, url) : strchrnul(strstr(url, "://") + 3, '/');
    bale_path top = {""};
    bale_text_append(top.text, sizeof top.text, "%.*s", (int)(rest - url), url);
    for (char *end = stpcpy(key->text, rest + (*rest == '/')); end > key->text && end[-1] == '/';)
        *--end = '\0';
    BALE_TRY(bale_store_open(store, context, top.text, options, error));
    const bale_status status =
        bale_store_can(*store, BALE_STORE_WRITES)
            ? bale_key_check(key->text, error)
            : BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "%s can only be read", (*store)->type->name);
    if (status != BALE_OK) {
        bale_store_release(*store);
        *store = NULL;
    }
    return status;
}

bale_path bale_prefix_of(const char *key) {
    return *key ? bale_path_join(key, "") : (bale_path){""};
}

bale_path bale_key_join(const char *key, const char *name) {
    bale_path joined = {""};
    bale_text_append(joined.text, sizeof joined.text, "%s%s%s", key, *key && *name ? "/" : "",
                     name);
    return joined;
}

/* One depth of a breadth-first search. A name with nothing below it is a key. */
typedef struct level {
    bale_store *store;
    const char *prefix;
    bale_names names, *below;
} level;

static bale_status list_one(void *job, int64_t number, bale_error *error) {
    const level *self = job;
    const char *name = self->names.items[number];
    bale_path prefix = {""};
    bale_text_append(prefix.text, sizeof prefix.text, "%s%s%s", self->prefix, name,
                     *name ? "/" : "");
    return bale_store_list(&self->below[number], self->store, prefix.text, error);
}

static bale_status descend(bale_names *keys, level *self, bale_error *error) {
    bale_context *context = self->store->context;
    bale_names next = {0};
    BALE_TRY(BALE_NEW(self->below, context, self->names.count, error));
    bale_status status = bale_store_each(self->store, self->names.count,
                                         bale_store_width(self->store, 0), list_one, self, error);
    for (int64_t i = 0; i < self->names.count; i++) {
        const char *name = self->names.items[i];
        if (status == BALE_OK && *name && !self->below[i].count)
            status = bale_names_add(keys, context, error, "%s", name);
        for (int64_t j = 0; status == BALE_OK && j < self->below[i].count; j++) {
            const char *last = self->below[i].items[j];
            if (*last)
                status = bale_names_add(bale_is_hidden_name(last) ? keys : &next, context, error,
                                        "%s%s%s", name, *name ? "/" : "", last);
        }
        bale_names_free(&self->below[i]);
    }
    bale_free(self->below);
    bale_names_free(&self->names);
    self->names = next;
    return status;
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bale_status bale_store_list_tree(bale_names *keys, bale_store *store, const char *prefix,
                                 bale_error *error) {
    level self = {store, prefix};
    bale_status status = store->type->walk
                             ? store->type->walk(keys, store, prefix, error)
                             : bale_names_add(&self.names, store->context, error, "%s", "");
    while (status == BALE_OK && self.names.count)
        status = descend(keys, &self, error);
    bale_names_free(&self.names);
    if (keys->count)
        qsort(keys->items, (size_t)keys->count, sizeof *keys->items, compare_keys);
    return status;
}

int64_t bale_keys_seek(const bale_names *keys, const char *prefix) {
    int64_t low = 0;
    for (int64_t high = keys->count; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (strcmp(keys->items[middle], prefix) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool bale_keys_have(const bale_names *keys, const char *key) {
    const int64_t at = bale_keys_seek(keys, key);
    return at < keys->count && strcmp(keys->items[at], key) == 0;
}

bale_status bale_store_probe(bale_object *object, bale_store *store, const char *key,
                             bale_error *error) {
    *object = (bale_object){0};
    const bale_status status = bale_store_get(object, store, &(bale_request){key}, error);
    bale_free(object->data);
    object->data = NULL;
    return status;
}

bale_status bale_store_put_over_folder(bale_store *store, const bale_put *put, bale_error *error) {
    bool done = true;
    bale_object found;
    BALE_TRY(
        bale_store_put(put->condition == BALE_PUT_IF_ABSENT ? &done : NULL, store, put, error));
    if (done)
        return BALE_OK;
    BALE_TRY(bale_store_probe(&found, store, put->key, error));
    if (!found.total)
        BALE_TRY(bale_store_delete(store, put->key, error));
    return bale_store_put(NULL, store, put, error);
}

void bale_put_expect(bale_put *put, const bale_store *store, const bale_object *found) {
    put->expected = found;
    put->condition = !bale_store_can(store, BALE_STORE_CONDITIONS) ? BALE_PUT_ALWAYS
                     : found->found                                ? BALE_PUT_IF_MATCH
                                                                   : BALE_PUT_IF_ABSENT;
}
