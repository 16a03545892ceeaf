/* The state behind a context. One lock guards all of it that changes. */
#ifndef BALE_BASE_CONTEXT_H
#define BALE_BASE_CONTEXT_H

#include "base/budget.h"
#include "base/cache.h"
#include "base/compiler.h"
#include "base/pool.h"

#include <bale/context.h>
#include <pthread.h>
#include <stdatomic.h>

/* See array/digests.h. */
typedef struct bale_digest_list {
    struct variable *newest;
    _Atomic int64_t count;
    int64_t least_count, least_bytes; /* since it was last gone through; the latter in use */
    int64_t visits;                   /* that going through it takes */
    atomic_bool due;
} bale_digest_list;

struct bale_context {
    atomic_long references;
    bale_allocator allocator;
    atomic_llong allocated, most_allocated;
    bale_io io;
    char *spill;            /* null unless the user named a folder */
    bale_settings defaults; /* from the machine and the environment */
    bale_context *next;     /* in the list of all contexts, which a fork needs */

    pthread_mutex_t lock;
    bale_settings settings;
    bale_pool pool;
    bale_budget budget;
    bale_cache cache;
    bale_digest_list digests;
    pthread_cond_t turn_ended; /* some array's transaction has */
    int64_t forks;             /* in how many children of children this is */
    void *idle_pages;          /* each starts with the address of the next */
    int64_t idle_page_count;
    bale_ledger ledger;
    struct bale_mount *mounts; /* see store/callbacks.c */
    struct bale_registration *functions;
    void (*free_functions)(struct bale_registration *list); /* set with the first */
};

/* `options` must have its allocator and its I/O table. */
bale_status bale_context_create(bale_context **context, const bale_context_options *options,
                                bale_error *error);

bale_context *bale_context_retain(bale_context *context);

/* Asks the cancel callback, for long work outside a pass. */
bale_status bale_context_check_cancel(bale_context *context, bale_error *error);

#endif
