/* Folders of files, and changing them so that no reader sees half a file or half a new tree. */
#ifndef BALE_IO_FOLDER_H
#define BALE_IO_FOLDER_H

#include "base/names.h"
#include "io/file.h"

/* Adds the names in a folder, in no order. */
bale_status bale_tree_list(bale_names *names, bale_context *context, const char *path,
                           bale_error *error);

/* Creates the file of a key for its caller to publish, and the folders on the way from `root`. */
bale_status bale_tree_create(bale_file **file, bale_context *context, const char *root,
                             const char *key, bale_error *error);

/* Fails unless the file of a key could be written and put in place. It makes the folders for it. */
bale_status bale_tree_check_writable(bale_context *context, const char *root, const char *key,
                                     bale_error *error);

/* Makes a folder, unless it is there, that has the permissions of `model`. */
bale_status bale_tree_make_like(bale_context *context, const char *path, const char *model,
                                bool replaces, bale_error *error);

/* Renames a file over whatever file has that name, or copies it if that is on another device. */
bale_status bale_tree_move(bale_context *context, const char *from, const char *to, bool durable,
                           bale_error *error);

/* Gives a file, or a folder and all in it, the permissions of what it replaces. What has no
 * counterpart there takes after the files, or the folders, that are nearest to its place. */
bale_status bale_tree_inherit(bale_context *context, const char *path, const char *old,
                              bale_error *error);

/* Makes the names in a folder, and in all below it, durable. */
bale_status bale_tree_sync(bale_context *context, const char *path, bale_error *error);

/* Removes a file, or a folder and all in it. It never follows a link. */
bale_status bale_tree_remove(bale_context *context, const char *path, bale_error *error);

#endif
