/* A driver is all that the rest of bale knows of a file format: how to tell it, open it and write
 * it, and what it can hold. Each lies in its format's folder, and is a row of drivers.c.
 *
 * npy/driver.c is the shortest that both reads and writes. */
#ifndef BALE_FORMAT_DRIVER_H
#define BALE_FORMAT_DRIVER_H

#include "format/dataset.h"

/* Sets of dtypes. A record also needs those of its fields. */
enum {
    BALE_DTYPES_REAL = 1 << 0, /* bool, the integers and NumPy's floats */
    BALE_DTYPES_BFLOAT16 = 1 << 1,
    BALE_DTYPES_FLOAT8 = 1 << 2,
    BALE_DTYPES_COMPLEX64 = 1 << 3,
    BALE_DTYPES_COMPLEX128 = 1 << 4,
    BALE_DTYPES_TIME = 1 << 5,
    BALE_DTYPES_STRINGS = 1 << 6, /* of a fixed width */
    BALE_DTYPES_TEXT = 1 << 7,    /* of any length */
    BALE_DTYPES_RECORDS = 1 << 8,
    BALE_DTYPES_ML = BALE_DTYPES_BFLOAT16 | BALE_DTYPES_FLOAT8, /* those of ml_dtypes */
    BALE_DTYPES_NUMBERS = BALE_DTYPES_TIME - 1,
    BALE_DTYPES_ALL = 2 * BALE_DTYPES_RECORDS - 1,
    BALE_DTYPES_NUMPY = BALE_DTYPES_ALL & ~(BALE_DTYPES_ML | BALE_DTYPES_TEXT)
};

enum { BALE_START_SIZE = 16 };

typedef struct bale_saving bale_saving; /* saving.h */

/* Only the name is required. */
typedef struct bale_driver {
    const char *name;      /* for messages */
    const char *extension; /* which picks it for saving, so it needs `begin` */
    const char *alias;     /* another that does; may be null */

    /* What it can hold. capabilities.c refuses all else, so the functions below never see that. */
    unsigned can;              /* BALE_FORMAT_... */
    unsigned dtypes;           /* BALE_DTYPES_... */
    int least_ndim, most_ndim; /* 0 for no limit */
    bool assignable;           /* without BALE_FORMAT_CHANGES, its elements can still be written */
    bool has_margins;          /* it shows coordinates around a table (table.h) */
    bool images; /* it takes an array as a map or a stack, as convention/image.h has them */

    /* For one file. `start` has its first BALE_START_SIZE bytes, and zeros beyond its end. */
    bool (*matches)(const uint8_t *start, bale_file *file);
    bool unmarked; /* other files match too, so none is removed as one of its own */
    /* Null if it was left out of the build. */
    bale_status (*open)(bale_opened *opened, const bale_opening *opening, bale_error *error);

    /* For many keys: in a folder, in a zip file or on a server. Leaves `opened` empty if the store
     * is not of this format. */
    bale_status (*open_store)(bale_opened *opened, bale_store *store, const bale_opening *opening,
                              bale_error *error);
    const char *documents[4]; /* a folder is its own if it has one of these; null after the last */
    const char *summary;      /* a copy of the documents below, which readers take in their place */

    /* Of a resolved path. Without it, a file is unlinked. */
    bale_status (*remove)(bale_context *context, const char *path, bale_error *error);
    /* The same in a store without paths, for a tree. `*found` tells whether there was one. */
    bale_status (*remove_key)(bool *found, bale_store *store, const char *key, bale_error *error);
    /* After a symbolic link to its folder was removed. */
    bale_status (*unlinked)(bale_context *context, const char *link, bale_error *error);

    /* Saving takes three steps, so that several outputs can share a pass. `begin` prepares what no
     * one sees yet, and names the arrays to fill with `bale_saving_fill`. The executor fills them.
     * `end` completes the output, or discards it: it follows every `begin`, even one that failed.
     * Both leave their failures in the saving's builder. */
    void (*begin)(bale_saving *saving);
    void (*end)(bale_saving *saving);
    /* Optional, for `explain`: names stand-ins for the arrays that `end` fills. Without this, and
     * with nothing named by `begin`, those are plain temporary arrays, one for each part. */
    void (*preview)(bale_saving *saving);

    /* With BALE_FORMAT_COMMITS. The other functions are then those of members.h. */
    const bale_catalog_type *catalog;

    /* With BALE_FORMAT_BLOCKS: an array of zeros that takes after `model`, with the transaction
     * open whose commit puts it in place. */
    bale_status (*create)(bale_array **variable, const bale_saving *saving, const bale_array *model,
                          const bale_dtype *dtype, const bale_extents *shape, bale_error *error);
} bale_driver;

/* All of them, and then null. */
extern const bale_driver *const bale_drivers[];

/* Those that are also picked by neither extension nor content: for a storage without a path, for
 * `bale_to_bytes`, and for a file that its caller describes. */
extern const bale_driver bale_memory_driver, bale_b2nd_driver, bale_raw_driver;

/* By its name, in any case; null if there is none. */
const bale_driver *bale_driver_named(const char *name);

/* Whether a path can go on to name a member. */
static inline bool bale_has_member_paths(const bale_driver *driver) {
    return driver->can & (BALE_FORMAT_TREE | BALE_FORMAT_COMMITS);
}

/* Gives null for a zip file, which is a store and no format. */
bale_status bale_driver_of_file(const bale_driver **driver, bale_file *file, bale_error *error);

/* Gives null if the folder has no driver's document. */
bale_status bale_driver_of_folder(const bale_driver **driver, bale_context *context,
                                  const char *path, bale_error *error);

/* By its extension; null if no format that bale writes has that. Also gives how much of the path
 * names the file, or the root of a tree: "a.zarr" of "a.zarr/wind" and of "a.zarr::wind". */
const bale_driver *bale_driver_of_path(size_t *root_length, const char *path);

/* The same, or an error that lists the extensions. */
bale_status bale_require_driver(const bale_driver **driver, size_t *root_length, const char *path,
                                bale_error *error);

/* Such as ".b2nd or .zarr": those of the formats that have all of these flags and dtypes. */
typedef struct bale_extensions {
    char text[240];
} bale_extensions;
bale_extensions bale_extensions_with(unsigned can, unsigned dtypes);

/* open.c: from a path or a URL to an array or a dataset. */
bale_status bale_open_location(bale_opened *opened, bale_context *context, const char *location,
                               bale_opening opening, bale_error *error);

/* remove.c */
bale_status bale_remove_path(bale_context *context, const char *path, bale_error *error);

#endif
