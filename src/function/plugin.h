/* What the library and the LLVM plugin in src/jit agree on. The plugin uses nothing else of it. */
#ifndef BALE_FUNCTION_PLUGIN_H
#define BALE_FUNCTION_PLUGIN_H

#include "kernel/kernels.h"

#include <bale/udf.h>
#include <stdatomic.h>

/* The types that the plugin computes with. */
static inline bool bale_is_plain(bale_type type) { return type <= BALE_TYPE_float64; }

/* Among the bale_ops of an IR. */
#define BALE_IR_CAST BALE_OP_COUNT

/* Whether the plugin has instructions that give the bits of the interpreter's kernel. `type` is the
 * last operand's. It can also inline any kernel's bale_vector_maths. */
bool bale_can_inline(int op, bale_type type, bale_type result);

typedef enum bale_role {
    BALE_ROLE_LOAD,   /* the worker has done it */
    BALE_ROLE_INLINE, /* instructions in the loop of its stage */
    BALE_ROLE_CALL    /* a call of the interpreter's kernel, after that loop */
} bale_role;

typedef enum bale_residence {
    BALE_IN_REGISTERS, /* the CPU's */
    BALE_IN_SCRATCH,   /* a span of elements, `slot` bytes into it */
    BALE_IN_VALUE      /* a whole run, in the worker's value number `slot` */
} bale_residence;

typedef struct bale_ir_step {
    uint8_t role, residence, arity, size;
    uint8_t type, result; /* these two, `op` and `maths` are only for BALE_ROLE_INLINE */
    int16_t op;
    int32_t stage, slot;
    int32_t in[BALE_MAX_ARGUMENTS]; /* a step; or, as -1 - number, a scalar */
    const bale_vector_maths *maths; /* if that is what it calls */
} bale_ir_step;

/* A program without its data. Its loop goes through a run in spans, and through the stages for each
 * span. Equal IRs have equal bytes. */
typedef struct bale_ir {
    uint32_t hash; /* of all that follows */
    int32_t isa, span, stage_count, scratch_bytes, count;
    bale_ir_step steps[];
} bale_ir;

static inline size_t bale_ir_bytes(int32_t count) {
    return sizeof(bale_ir) + (size_t)count * sizeof(bale_ir_step);
}

static inline int bale_vector_bytes(int isa) {
    return isa == BALE_ISA_AVX512 ? 64 : isa == BALE_ISA_AVX2 ? 32 : 16;
}

/* The bytes from one scalar's strip to the next. */
#define BALE_SCALAR_BYTES (BALE_STRIP * 8)

typedef bale_status bale_callout(void *worker, int32_t step, void *out, const bale_input *in,
                                 size_t count);

/* Like a kernel, it works in whole strips. It stops at the first callout that fails. */
typedef bale_status bale_fused_loop(const bale_input *values, const void *scalars, void *scratch,
                                    size_t count, bale_callout *callout, void *worker);

/* What a caller's module exports. */
typedef struct bale_export {
    char name[BALE_NAME_SIZE];
    int count;
    bale_type types[1 + BALE_MAX_ARGUMENTS]; /* the result's first */
    uint32_t signless;                       /* a bit for each that could be unsigned as well */
    void (*address)(void);      /* of a bale_udf_loop; or of a block function, which has no types */
    bool callable;              /* it is a scalar function with the calling convention of C */
    bale_plain_function *plain; /* then its own address */
} bale_export;

/* Machine code. It belongs to the process, and the plugin allocates it. */
typedef struct bale_code {
    atomic_long references;
    void (*destroy)(struct bale_code *code);
    bale_fused_loop *loop;
    bale_export *exports;
    int count;
} bale_code;

static inline bale_code *bale_code_retain(bale_code *code) {
    atomic_fetch_add(&code->references, 1);
    return code;
}

static inline void bale_code_release(bale_code *code) {
    if (code && atomic_fetch_sub(&code->references, 1) == 1)
        code->destroy(code);
}

typedef struct bale_module_request {
    const void *text; /* bitcode or IR */
    size_t size;
    const char *name; /* null for every function that suits, of which there must be one */
    bool blocks;      /* it wants block functions, and not scalar ones */
} bale_module_request;

/* Each gives a new reference. */
typedef struct bale_plugin {
    bale_code *(*find)(const bale_ir *ir); /* null unless it is compiled already */
    bale_status (*compile)(bale_code **code, const bale_ir *ir, bale_error *error);
    bale_status (*load)(bale_code **code, const bale_module_request *request, bale_error *error);
} bale_plugin;

#endif
