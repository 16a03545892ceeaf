/* What a format implements whose file has many arrays under one commit. It loads a commit, and
 * writes the next from a list of changes; array/repository.h does all that lies between.
 *
 * A catalog is one commit: a tree of named arrays and groups, which never changes. Names have no
 * slash at either end, and the root group's is empty. */
#ifndef BALE_ARRAY_CATALOG_H
#define BALE_ARRAY_CATALOG_H

#include "array/variable.h"
#include "base/error.h"
#include "base/names.h"

typedef struct bale_catalog_type bale_catalog_type;

/* The first member of the format's own struct. */
typedef struct bale_catalog {
    atomic_long references;
    const bale_catalog_type *type;
    bale_file *file; /* with all its versions; only added to, and verified as it is read */
} bale_catalog;

/* The file whose commits are followed. */
typedef struct bale_site {
    bale_context *context;
    const char *path; /* resolved */
    bool writable, syncs;
} bale_site;

/* A member that is new, changed or gone. */
typedef struct bale_change {
    const char *name;
    bool removed;
    bale_state state; /* a group has no version */
    int64_t turn;     /* among those that the commit adds, from 1 on; 0 if it keeps its place */
} bale_change;

/* Members are in the order of these. Those of a file that does not say are all zeros. */
typedef struct bale_rank {
    int64_t commit, turn;
} bale_rank;

/* A commit that a tag keeps, or the latest. */
typedef struct bale_revision {
    const char *tag; /* null for the latest */
    int64_t number;  /* counts the file's commits, and stays through compaction */
    int64_t time;    /* of the commit, in nanoseconds since 1970 */
} bale_revision;

struct bale_catalog_type {
    const char *format;
    /* Its `new_part` also makes the first version of a dense member. */
    bale_container_type container;

    /* Any number of threads may call those of this paragraph at once. */
    /* Adds all below the root, in any order. A group's name gets a slash at its end. */
    bale_status (*list)(bale_names *names, bale_catalog *catalog, bale_error *error);
    /* Gives references, with no version for a group, or fails with BALE_ERROR_KEY. An array has the
     * same version each time, and that does not hold the catalog. */
    bale_status (*find)(bale_state *state, bale_catalog *catalog, const char *name,
                        bale_error *error);
    bale_status (*rank)(bale_rank *rank, bale_catalog *catalog, const char *name,
                        bale_error *error);
    /* Gives the latest commit and then those with tags, borrowed. */
    bale_status (*log)(const bale_revision **log, int64_t *count, bale_catalog *catalog,
                       bale_error *error);
    /* Loads the commit of one of those tags. */
    bale_status (*tagged)(bale_catalog **older, bale_catalog *catalog, const char *tag,
                          bale_error *error);
    /* Gives the latest commit, or leaves `newer` null if that is `known` or the path is gone. */
    bale_status (*refresh)(bale_catalog **newer, const bale_site *site, bale_catalog *known,
                           bale_error *error);
    void (*destroy)(bale_catalog *catalog); /* what the format's own struct holds */

    /* An empty root group that no one sees, in a file from `bale_file_create`. The caller publishes
     * the file after the first commit. */
    bale_status (*create)(bale_catalog **empty, bale_file *file, bale_error *error);

    /* For these the writers' lock is held, and `base` is the latest commit. They give the next. */
    /* The names differ. Each member's parent is a group by then, and a removed group's members are
     * among the removed. Versions lie in the file of `base`. After a failure it is still latest. */
    bale_status (*commit)(bale_catalog **next, const bale_site *site, bale_catalog *base,
                          const bale_change *changes, int64_t count, bale_error *error);
    /* Gives `base` a tag that no commit has, or removes one that exists. */
    bale_status (*tag)(bale_catalog **next, const bale_site *site, bale_catalog *base,
                       const char *tag, bool remove, bale_error *error);
    /* Gives back dead space. Without `force`, it leaves `next` null unless there is much. */
    bale_status (*tidy)(bale_catalog **next, const bale_site *site, bale_catalog *base, bool force,
                        bale_error *error);
};

/* `size` zeroed bytes that start with a catalog, which retains the file. Null on failure. */
void *bale_catalog_new(const bale_catalog_type *type, size_t size, bale_file *file,
                       bale_error *error);

static inline bale_status bale_no_such_member(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_KEY, "there is no such member");
}

/* Fails with BALE_ERROR_KEY, and lists the tags that there are, unless a commit has this one. */
bale_status bale_catalog_require_tag(bale_catalog *catalog, const char *tag, bale_error *error);

/* Both allow null. */
bale_catalog *bale_catalog_retain(bale_catalog *catalog);
void bale_catalog_release(bale_catalog *catalog);

#endif
