/* What every format has in common. Opening a file gives an array, or a dataset: a tree of named
 * arrays and groups. Names have no slash at either end, and the root's is empty. */
#ifndef BALE_FORMAT_DATASET_H
#define BALE_FORMAT_DATASET_H

#include "array/catalog.h"
#include "base/json.h"
#include "graph/builder.h"
#include "io/spool.h"
#include "store/store.h"

#include <bale/group.h>

typedef struct bale_dataset bale_dataset;

/* Any number of threads may call these at once. */
typedef struct bale_dataset_type {
    const char *format;
    /* Adds all below the root, in any order. A group's name gets a slash at its end. */
    bale_status (*list)(bale_names *names, bale_dataset *dataset, bale_error *error);
    /* These two fail with BALE_ERROR_KEY if there is no such array, or group. */
    bale_status (*open)(bale_array **array, bale_dataset *dataset, const char *name,
                        bale_error *error);
    bale_status (*attributes)(bale_attributes **attributes, bale_dataset *dataset, const char *name,
                              bale_error *error);
    void (*destroy)(bale_dataset *dataset);
    bool ordered; /* `list` gives each name once, in the order of creation, and implies no group */
} bale_dataset_type;

/* The first member of each format's own struct. */
struct bale_dataset {
    atomic_long references;
    bale_context *context;
    const bale_dataset_type *type;
    bool physical;   /* it was opened for physical values, which is no concern of the format */
    bool unlabelled; /* likewise, for arrays without labels */
    bool borrowed;   /* its arrays are the caller's own, and are handed back as they are */
    bale_repository *repository; /* if one commit covers all of it */
    const char *root;            /* its resolved path, if members can be saved to it and removed */
    bool no_sync;
    bale_store *store; /* if that is a URL: the store that has it, borrowed, and its key */
    const char *key;
};

/* `size` zeroed bytes that start with a dataset. */
bale_status bale_dataset_new(bale_dataset **dataset, bale_context *context,
                             const bale_dataset_type *type, size_t size, bale_error *error);
bale_dataset *bale_dataset_retain(bale_dataset *dataset);
void bale_dataset_release(bale_dataset *dataset);

#define BALE_UNKNOWN_FORMAT "it is neither in a format that bale knows nor a table of numbers"

/* What a format is asked to open. */
typedef struct bale_opening {
    bale_file *file;          /* null for a folder, or a tree on a server */
    const bale_names *keys;   /* all in the store, if that is a zip file */
    const char *given;        /* the path or the URL, with any links or credentials in it */
    const char *local_path;   /* resolved; null if the file lies on a server */
    bool one_of_many;         /* nothing may keep a descriptor for it */
    bale_spool *spool;        /* for what has to be unpacked or converted first */
    bale_holdings **holdings; /* takes what keeps a descriptor, other than `file` */
    const bale_open_options *options;
} bale_opening;

/* One of the two. The caller releases them even after a failure. */
typedef struct bale_opened {
    bale_array *array;
    bale_dataset *dataset;
    /* What it gives follows the commits to its file. It sees to its own descriptors, and its errors
     * have its path. */
    bool follows;
    uint64_t stamp; /* of a file without commits to follow, which is no concern of the format */
} bale_opened;

/* Gives `version`, which it takes over, attributes and a path. `attributes` may be null. */
bale_status bale_dress(bale_array **array, bale_array *version, json_object *attributes,
                       const char *path, bale_error *error);

/* Finishes the builder, and gives a read-only variable for what a file holds. */
bale_status bale_hand_out_fixed(bale_array **result, bale_builder *in, bale_array *array,
                                const char *path);

/* The stamp of a local file, from how it looked before it was opened and after. */
uint64_t bale_stamp_of(const bale_file_state *before, const bale_file_state *after);

#endif
