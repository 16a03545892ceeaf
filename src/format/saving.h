/* One output on its way: an array or a group, to a path or to memory. A driver is handed this. */
#ifndef BALE_FORMAT_SAVING_H
#define BALE_FORMAT_SAVING_H

#include "format/driver.h"
#include "format/table.h"
#include "mutate/fill.h"

/* An array or a group to write. Its driver can hold it. */
typedef struct bale_content {
    const char *name;     /* within the group; null for an array that is saved alone */
    bale_state source;    /* a snapshot, or no version for a group */
    bale_storage storage; /* with the dtype that it is to have */
} bale_content;

struct bale_saving {
    bale_builder in; /* has the status, and owns what the driver builds until all has ended */
    const bale_driver *driver;
    bale_storage storage;        /* with the resolved path of the file, or of the root of a tree */
    const char *member;          /* what the path names within that tree; may be empty */
    bale_file *buffer;           /* takes the place of the path, for `bale_to_bytes` */
    bale_repository *repository; /* the file at the path, if it is open already */
    bool leads; /* it is put in place before the other members of its file, as a coordinate is */
    bale_store *store; /* a reference, if the path is a URL */
    const char *key;   /* that the URL has in it */

    /* One array; or a group, named "", and then all below it, each group before its members. */
    bale_content *items;
    int64_t count;
    const bale_group_save_options *options; /* may be null */
    const bale_margins *margins;            /* of one array that becomes a table; may be null */

    /* For the driver. */
    void *own;                  /* from `bale_build_memory` */
    const bale_saving *earlier; /* the output of the same call that was begun before it */
    bale_file *file;            /* from `bale_saving_create_file` */
    bale_array *result;         /* a reference to what it wrote; without one, the path is opened */

    bale_fill *fills;
    int64_t fill_count;
    bale_content only;
    bool begun;
    struct bale_file_upload *upload; /* of one file, whose local path the storage has meanwhile */
    const char *url;                 /* which the storage has before and after that */
};

/* ---- For drivers. These do nothing once the builder has failed. */

/* Makes `saving->file`, which is published once `end` has succeeded. Tells whether all is well. */
bool bale_saving_create_file(bale_saving *saving);

/* The item's snapshot in its dtype. A composite stays one, and fills a target as its dense form. */
bale_array *bale_saving_values(bale_saving *saving, const bale_content *item);

/* Asks for `target` to get `values` before `end` is called. `name` is for errors, and may be null.
 */
void bale_saving_fill(bale_saving *saving, bale_array *target, bale_array *values,
                      const char *name);

/* For what is written from start to end, such as text: a temporary array that will have the values
 * by `end`. Unless `elements` is null, it is set to the file that has them in C order, borrowed. */
bale_array *bale_saving_fill_scratch(bale_file **elements, bale_saving *saving, bale_array *values,
                                     const char *format);

/* Fills at once all that was asked for since, for a driver that makes its members in `end`. */
void bale_saving_flush(bale_saving *saving);

/* For what flags cannot say: fails, or leaves the member out if the caller asked to skip such. */
void bale_saving_refuse(bale_saving *saving, const char *name, bale_error *cause);

/* ---- For callers. */

/* Picks the driver by the storage's path. `storage` may be null. Finish it even if it fails. */
void bale_saving_start(bale_saving *saving, bale_context *context, const bale_storage *storage,
                       bale_error *error);

/* The same for a member of a dataset that has a root, in place of any that has the name. */
void bale_saving_start_within(bale_saving *saving, bale_dataset *dataset, const char *member,
                              const bale_storage *storage, bale_error *error);

/* Unless the driver cannot hold it. The name must outlive the saving. */
void bale_saving_add(bale_saving *saving, const char *name, bale_state source,
                     const bale_storage *storage);

/* Writes them all, in as few passes as can be. */
bale_status bale_saving_run(bale_saving *savings, int count);

/* Begins them all, tells what writing them would take, and discards them. Each must be one array.
 */
bale_status bale_saving_explain(struct bale_explanation *explanation, bale_saving *savings,
                                int count);

/* Gives its status. If that is BALE_OK, it also hands `saving->result` over, unless `result` is
 * null. */
bale_status bale_saving_finish(bale_array **result, bale_saving *saving);

/* capabilities.c: these fail with an error that names what the driver lacks, and who has it. */
bale_status bale_require_flags(const bale_driver *driver, unsigned can, bale_error *error);
bale_status bale_require_storage(const bale_driver *driver, const bale_storage *storage,
                                 bale_error *error);
bale_status bale_require_array(const bale_driver *driver, const bale_array *array,
                               const bale_dtype *dtype, bale_error *error);

#endif
