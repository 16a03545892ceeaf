/* The handle, and the interface that every kind of array has behind it. */
#ifndef BALE_ARRAY_ARRAY_H
#define BALE_ARRAY_ARRAY_H

#include "array/remap.h"
#include "base/dtype.h"
#include "base/shape.h"
#include "codec/pack.h"

#include <bale/array.h>
#include <stdatomic.h>

/* The work that one call has done while it built its graph: see ops/barrier.h. */
typedef struct bale_tally {
    uint32_t call; /* tells calls apart; 0 if there was no such work */
    int32_t passes;
    int64_t elements; /* of all those */
} bale_tally;

/* What calls have learnt of a lazy node: see plan/keep.h. It is all of a node that changes. */
typedef struct bale_history {
    bale_array *_Atomic result;       /* held: see array/kept.h */
    struct variable *_Atomic holders; /* a list, which the context's lock guards */
    atomic_bool computed;             /* some part of it has been */
    _Atomic float rent;               /* negative if keeping it has failed */
    _Atomic float cost;               /* of one element of an operation */
    _Atomic int64_t weighed;          /* the depth at which its formula's memory was last summed */
} bale_history;

/* The first member of each kind's own struct. */
struct bale_array {
    atomic_long references;
    bale_context *context;
    const struct bale_kind *kind;
    const bale_dtype *dtype;
    bale_extents shape;
    bool uniform;       /* all elements are the same, for good */
    bool borrowed;      /* its values depend on memory that the caller has wrapped */
    bool live;          /* the same, or on a proxy; so they can change at any time */
    atomic_bool frozen; /* its user has made it read-only */
    atomic_bool noted;  /* `bale_array_keep` has seen it */
    atomic_bool stale;  /* a version that takes room in files beside the latest, or soon will */
    /* Its own chunks and blocks, or those of an operand of the same shape; null if neither. */
    const bale_layout *layout;
    /* The arrays that it holds a reference to: a lazy array's operands, say. */
    bale_array **inputs;
    int input_count;
    int64_t depth; /* the longest chain of inputs below it */
    float widest;  /* the bytes of the largest array that it is a formula of */
    bale_array *next_listed;
    bale_tally tally;        /* of the call that made it, up to then */
    _Atomic uint64_t serial; /* by which a lineage knows it; 0 until one does */
    bale_history history;
};

/* The weight of a function of the caller's, whose true cost is unknown. */
#define BALE_FOREIGN_WEIGHT 64

/* The chunks of the source that a formula's tiles follow, and how it goes through them. */
typedef struct bale_grid {
    int64_t chunk[BALE_MAX_DIMS], block[BALE_MAX_DIMS], origin[BALE_MAX_DIMS], step[BALE_MAX_DIMS];
} bale_grid;

/* What a plan needs to know about a stored array. */
typedef struct bale_traits {
    const void *constant;        /* the value of every element, or null */
    bale_span memory;            /* where the elements lie, if they lie in memory as they are */
    bool swapped;                /* `memory` is big-endian */
    bool remote;                 /* reads wait for a server, so many should be under way at once */
    bool looks_ahead;            /* its readers have `expect` */
    bool chunked;                /* `unit` is the same on any machine and under any budget */
    int64_t unit[BALE_MAX_DIMS]; /* reading any part of a unit costs as much as all of it */
    const bale_grid *grid;       /* for a chunked array whose layout does not tell that */
    int64_t grain;   /* unless 0: except that stretches of this many elements are cheap */
    int64_t scratch; /* what one reader allocates */
    int weight;      /* the work of making an element, in instructions, where that is much */
} bale_traits;

/* A box's elements in C order, without a copy. If neither member is set, there is no such way. */
typedef struct bale_stream {
    const uint8_t *data;
    bale_pack_reader *packed;
} bale_stream;

/* One thread's access to a stored array. */
typedef struct bale_reader bale_reader;
struct bale_reader {
    bale_status (*read)(bale_reader *reader, const bale_region *region, const bale_span *target,
                        bale_error *error);
    /* Optional. The stream lasts until the next call. */
    bale_status (*stream)(bale_reader *reader, const bale_region *region, bale_stream *stream,
                          bale_error *error);
    /* Optional: a hint that the next calls will go through this region, which is not empty. */
    void (*expect)(bale_reader *reader, const bale_region *region);
    void (*close)(bale_reader *reader);
    bool small;    /* set by its user: it will read little, so what it decodes is worth caching */
    bool thorough; /* likewise: it and its fellows will read most of the array */
};

/* What a format knows of the meaning of its stored numbers, and the CF attributes do not say. Each
 * member may be null. The arrays broadcast to the stored one, and whoever asked releases them. */
typedef struct bale_meaning {
    const void *unwritten;      /* the element that the format gives where none was written */
    bale_array *valid;          /* of bool: false where a value is missing */
    bale_array *scale, *offset; /* where they differ from band to band */
} bale_meaning;

struct bale_chunk_writer;
typedef struct bale_moment bale_moment; /* array/moment.h */

typedef struct bale_kind {
    const char *name;
    /* All of these are optional. `destroy` frees what the array owns apart from its inputs. */
    void (*destroy)(bale_array *array);
    void (*describe)(bale_info *info, bale_array *array);
    /* An array that keeps the present values. Without this, the array itself does. */
    bale_status (*snapshot)(bale_array **snapshot, bale_array *array, bale_moment *moment,
                            bale_error *error);

    /* Stored kinds have `traits`, and `open` unless they are constant or in memory. A reader that
     * `open` has set must be closed even if the call failed. */
    void (*traits)(bale_traits *traits, const bale_array *array);
    bale_status (*open)(bale_reader **reader, const bale_array *array, const bale_kernels *kernels,
                        bale_error *error);
    /* For a kind whose every snapshot is a new one: whether `earlier` can stand for `later`, given
     * that their dtypes, shapes and inputs are the same. */
    bool (*repeats)(const bale_array *later, const bale_array *earlier);
    /* It will be read at some later time, and can note now what `verify` or its readers need. */
    void (*keep)(bale_array *array);
    /* After reading: fails if the storage has changed from outside. */
    bale_status (*verify)(const bale_array *array, bale_error *error);
    /* For a kind whose files have commits: `name`, mixed with what tells this one from others. */
    uint64_t (*commit)(const bale_array *array, uint64_t name);
    /* For a kind whose versions open files of their own: `bale_file_suspend`. */
    void (*suspend)(bale_array *array);
    /* Fills in a zeroed one. */
    bale_status (*meaning)(bale_meaning *meaning, bale_array *array, bale_error *error);
    /* Writes a box from `data` in C order. Threads may write different boxes at once. */
    bale_status (*write)(bale_array *array, const bale_box *box, const void *data,
                         bale_error *error);
    /* For chunked kinds: starts a version of another shape, or of the same to write chunks to. A
     * writer that it has set must be destroyed even if the call failed. */
    bale_status (*edit)(struct bale_chunk_writer **writer, const bale_array *array,
                        const bale_extents *shape, const bale_remap *remap, bale_error *error);

    /* For text of any length, which cannot be read as it is: the same in elements of one width. */
    bale_status (*unpack)(bale_array **result, bale_array *array, bale_error *error);

    /* For lazy kinds with an algorithm of their own. */
    const struct bale_operation *operation;
    bool composite; /* the kind is the first member of a type of kinds/composite.h */
    bool view;      /* its one input under a map: see graph/graph.h */
    bool variable;  /* the kind is that of array/variable.h */
} bale_kind;

/* Allocates `size` zeroed bytes that start with a handle. Null on failure. */
void *bale_array_new(bale_context *context, const bale_kind *kind, size_t size,
                     const bale_dtype *dtype, const bale_extents *shape, bale_error *error);

/* Retains `inputs`, whose pointers must live inside `array`. */
void bale_array_set_inputs(bale_array *array, bale_array **inputs, int count);

/* A call with several operands takes them all at one moment. With none, it is the latest commit. */
bale_status bale_array_snapshot_at(bale_array **snapshot, bale_array *array, bale_moment *moment,
                                   bale_error *error);

static inline bale_status bale_array_snapshot(bale_array **snapshot, bale_array *array,
                                              bale_error *error) {
    return bale_array_snapshot_at(snapshot, array, NULL, error);
}

/* Calls the `keep` hook of the array and of all below it, once in the life of each. */
void bale_array_keep(bale_array *array);

void bale_array_traits(bale_traits *traits, const bale_array *array);

static inline bool bale_is_stored(const bale_array *array) { return array->kind->traits != NULL; }

static inline int64_t bale_array_size(const bale_array *array) {
    return bale_volume(array->shape.ndim, array->shape.length);
}

static inline double bale_array_bytes(const bale_array *array) {
    return (double)bale_array_size(array) * array->dtype->size;
}

/* For a list that holds no references: false for an array that is being destroyed. */
bool bale_retain_if_alive(bale_array *array);

#endif
