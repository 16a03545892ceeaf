/* Paths, and the context's I/O functions on them, with failures as errors that name the path. */
#ifndef BALE_IO_PATH_H
#define BALE_IO_PATH_H

#include "base/context.h"

/* With room for a name beyond the longest path, so that joining never cuts one. */
typedef struct bale_path {
    char text[BALE_MAX_PATH + 320];
} bale_path;

/* Use `.text` within the same statement, or keep the struct. */
bale_path bale_path_join(const char *folder, const char *name);
bale_path bale_path_folder(const char *path);

/* What has this suffix in its hidden name is made for its owner alone. */
#define BALE_PRIVATE ".tmp"
#define BALE_SPILL_NAME ".bale-spill" BALE_PRIVATE

/* ".bale-<random digits><suffix>", alone or in `folder`. */
enum { BALE_HIDDEN_NAME = 48 };
void bale_hidden_name(char name[BALE_HIDDEN_NAME], const char *suffix);
bale_path bale_path_hidden(const char *folder, const char *suffix);

/* A private one whose digits follow from `original` and the user, so that it can be found again. */
void bale_hidden_name_for(char name[BALE_HIDDEN_NAME], const char *original);

/* Whether it is one of those, or the name under which NFS keeps a removed file that is open. */
bool bale_is_hidden_name(const char *name);
bool bale_is_private_name(const char *name);

/* Whether it starts with a scheme such as "https://". */
bool bale_is_url(const char *path);

/* A path as it is; or a URL without its user, password, query and last slash, for messages. */
bale_path bale_path_shown(const char *path);

/* Without links, a last slash, or a dependence on the working folder. `action` is for the error. */
bale_status bale_path_resolve(bale_path *resolved, bale_context *context, const char *path,
                              const char *action, bale_error *error);

/* The same, except that a link at the end of the path stays. */
bale_status bale_path_resolve_folder(bale_path *resolved, bale_context *context, const char *path,
                                     const char *action, bale_error *error);

/* Turns what a function of the I/O table returned into a status. */
bale_status bale_io_checked(int failure, const char *action, const char *path, bale_error *error);

/* Calls a function of the context's I/O table whose first argument is a path. */
#define BALE_IO(context, function, ...) ((context)->io.function((context)->io.user, __VA_ARGS__))

/* Whether a failure says that the file system has no such call, or no hard links. */
bool bale_is_unsupported(int failure);
bool bale_lacks_links(int failure);

/* As the table's `inherit`, if it has that and `model` exists. */
bale_status bale_path_inherit(bale_context *context, const char *path, const char *model,
                              bool replaces, bale_error *error);

/* Makes the name `path`, or its absence, durable. */
bale_status bale_path_sync(bale_context *context, const char *path, bale_error *error);

/* Waits for the writers' lock, unless the context's cancel callback stops that. */
bale_status bale_path_lock(void **lock, bale_context *context, const char *path, bool create,
                           bale_error *error);
void bale_path_unlock(void *lock, bale_context *context);

#endif
