/* A store as a tree of keys: its top, and all that lies below a prefix. */
#ifndef BALE_STORE_TREE_H
#define BALE_STORE_TREE_H

#include "store/store.h"

/* The store at the top of a URL, such as its bucket, and the key that the URL has in that. It fails
 * unless the store can be written. `options` may be null. */
bale_status bale_store_open_top(bale_store **store, bale_path *key, bale_context *context,
                                const char *url, const bale_remote_options *options,
                                bale_error *error);

/* The key with a slash at its end, unless it is empty. */
bale_path bale_prefix_of(const char *key);

/* Either may be empty. */
bale_path bale_key_join(const char *key, const char *name);

/* Gives an empty `keys` all below `prefix`, without that and in the order of `strcmp`. */
bale_status bale_store_list_tree(bale_names *keys, bale_store *store, const char *prefix,
                                 bale_error *error);

/* Where the keys that start with `prefix` begin in such a list. */
int64_t bale_keys_seek(const bale_names *keys, const char *prefix);
bool bale_keys_have(const bale_names *keys, const char *key);

/* Whether a key exists, and its tag. The object has no data to free. */
bale_status bale_store_probe(bale_object *object, bale_store *store, const char *key,
                             bale_error *error);

/* For an object that is never empty. Some servers show a folder that has lost its keys as an empty
 * object, so a conditional put that meets one deletes it and goes on. */
bale_status bale_store_put_over_folder(bale_store *store, const bale_put *put, bale_error *error);

/* Makes a put depend on the key still being what a get found, as far as the store can tell. */
void bale_put_expect(bale_put *put, const bale_store *store, const bale_object *found);

#endif
