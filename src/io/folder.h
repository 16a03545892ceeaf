/* Folders of files, and changing them so that no reader sees half a file or half a new tree. */
#ifndef BALE_IO_FOLDER_H
#define BALE_IO_FOLDER_H

#include "io/keystore.h"

/* Adds the names in a folder, in no order. */
bale_status bale_tree_list(bale_names *names, bale_context *context, const char *path,
                           bale_error *error);

/* Creates the file of a key for its caller to publish, and the folders on the way from `root`. */
bale_status bale_tree_create(bale_file **file, bale_context *context, const char *root,
                             const char *key, bale_error *error);

/* The same, and then gives it these bytes and its name. `durable` covers only the bytes. */
bale_status bale_tree_put(bale_context *context, const char *root, const char *key,
                          const void *data, int64_t size, bool durable, bale_error *error);

/* Makes the names in a folder, and in all below it, durable. */
bale_status bale_tree_sync(bale_context *context, const char *path, bale_error *error);

/* Removes a file, or a folder and all in it. It never follows a link. */
bale_status bale_tree_remove(bale_context *context, const char *path, bale_error *error);

#endif
