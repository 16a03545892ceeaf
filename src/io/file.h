/* A shared file of the context's I/O table, whose failures become errors that name it. */
#ifndef BALE_IO_FILE_H
#define BALE_IO_FILE_H

#include <bale/context.h>
#include <stdatomic.h>

typedef struct bale_file {
    atomic_long references;
    bale_context *context;
    void *handle;
    bale_file_state state; /* when it was opened or published */
    bool durable;          /* it is being written to be published */
    bool replace;
    atomic_llong written;
    char path[];
} bale_file;

bale_status bale_file_open(bale_file **file, bale_context *context, const char *path,
                           bale_error *error);

/* A file that appears at `path` once it is published. Refuses a taken path unless `replace`. */
bale_status bale_file_create(bale_file **file, bale_context *context, const char *path,
                             bool replace, bale_error *error);

/* A file that is never published, in the context's spill folder or else beside `near`, which may
 * be null. */
bale_status bale_file_create_scratch(bale_file **file, bale_context *context, const char *near,
                                     bale_error *error);

bale_status bale_file_publish(bale_file *file, bale_error *error);

bale_file *bale_file_retain(bale_file *file);
void bale_file_release(bale_file *file);

/* Reading past the end counts as damage. */
bale_status bale_file_read(bale_file *file, void *data, int64_t size, int64_t offset,
                           bale_error *error);
bale_status bale_file_write(bale_file *file, const void *data, int64_t size, int64_t offset,
                            bale_error *error);

/* Fails if something changed the file in place since it was opened. */
bale_status bale_file_check_unchanged(bale_file *file, bale_error *error);

#endif
