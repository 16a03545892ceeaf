/* A context owns the threads, the memory budget, the allocator and the I/O table.
 * Operands of one operation must share a context. */
#ifndef BALE_CONTEXT_H
#define BALE_CONTEXT_H

#include "error.h"
#include "io.h"

BALE_BEGIN_DECLS

#define BALE_MAX_THREADS 1024

typedef enum bale_isa {
    BALE_ISA_DEFAULT = 0,
    BALE_ISA_SCALAR, /* portable C */
    BALE_ISA_AVX2,
    BALE_ISA_AVX512,
    BALE_ISA_NEON
} bale_isa;

/* What runs an expression. The results are the same. */
typedef enum bale_engine {
    BALE_ENGINE_DEFAULT = 0,
    BALE_ENGINE_AUTO,        /* the compiler where it is installed and the work repays it */
    BALE_ENGINE_INTERPRETER, /* a kernel call for each operation */
    BALE_ENGINE_COMPILER     /* one loop, made by the LLVM plugin; an error without that */
} bale_engine;

/* Called from several threads at once. `release` is told the size that was allocated. */
typedef struct bale_allocator {
    void *user;
    void *(*allocate)(void *user, size_t size); /* aligned like malloc; null on failure */
    void (*release)(void *user, void *memory, size_t size);
    void *reserved[4]; /* null */
} bale_allocator;

/* What can change during a context's life. A zero asks for the default. */
typedef struct bale_settings {
    int threads;      /* BALE_THREADS, or the cores that affinity and cgroup allow */
    bale_isa isa;     /* a cap: BALE_ISA, or the best that the CPU has */
    int64_t memory;   /* the budget: BALE_MEMORY, or a quarter of the machine's or cgroup's */
    int64_t l2_cache; /* bytes per core; sets the default size of blocks */
    int64_t l3_cache; /* bytes; sets the default size of chunks */
    /* Both run only on the thread that made the call, between small steps of its work, and must
     * not start other work on the context. `done` rises to 1. */
    void (*progress)(void *user, double done);
    bool (*cancel)(void *user); /* true stops the call with BALE_ERROR_CANCELLED */
    void *user;
    bale_engine engine;   /* BALE_ENGINE, or auto */
    uint64_t reserved[7]; /* zero */
} bale_settings;

typedef struct bale_context_options {
    bale_settings settings;
    const bale_allocator *allocator; /* copied */
    const bale_io *io;               /* copied */
    const char *spill;    /* folder for intermediates beyond the budget: BALE_SPILL, or the output's
                             folder, or /var/tmp */
    uint64_t reserved[8]; /* zero */
} bale_context_options;

/* Makes a context, which owns the threads and the memory budget of the arrays made in it. */
BALE_API BALE_MUST_CHECK bale_status bale_context_new(bale_context **context,
                                                      const bale_context_options *options,
                                                      bale_error *error);

/* The context lives on until its last array is released. Null is allowed. */
BALE_API void bale_context_release(bale_context *context);

/* The settings in force, with every default filled in. */
BALE_API void bale_context_settings(bale_settings *settings, bale_context *context);

/* Replaces all settings for calls that start from now on. */
BALE_API BALE_MUST_CHECK bale_status bale_context_configure(bale_context *context,
                                                            const bale_settings *settings,
                                                            bale_error *error);

/* Bytes that the context has from its allocator, arrays in memory included. */
typedef struct bale_usage {
    int64_t now, peak;
    uint64_t reserved[4];
} bale_usage;

/* With `restart`, the next peak counts from now on. */
BALE_API void bale_context_usage(bale_usage *usage, bale_context *context, bool restart);

/* malloc, and huge pages for 2 MiB or more. A replacement can forward to it. */
BALE_API const bale_allocator *bale_default_allocator(void);

/* Reads a size such as "256MB", "1.5 GiB" or "4096". */
BALE_API BALE_MUST_CHECK bale_status bale_parse_size(int64_t *bytes, const char *text,
                                                     bale_error *error);

/* "scalar", "avx2", "avx512" or "neon". */
BALE_API const char *bale_isa_name(bale_isa isa);
BALE_API BALE_MUST_CHECK bale_status bale_parse_isa(bale_isa *isa, const char *name,
                                                    bale_error *error);

/* "auto", "interpreter" or "compiler". */
BALE_API const char *bale_engine_name(bale_engine engine);
BALE_API BALE_MUST_CHECK bale_status bale_parse_engine(bale_engine *engine, const char *name,
                                                       bale_error *error);

BALE_END_DECLS

#endif
