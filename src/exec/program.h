/* A fused expression as a list of kernel calls over registers that each hold one run. */
#ifndef BALE_EXEC_PROGRAM_H
#define BALE_EXEC_PROGRAM_H

#include "exec/job.h"

/* Elements: what a pass of no more than this decodes is worth caching. */
#define BALE_SMALL_READ (128 * 1024)

/* The most results of one program. */
#define BALE_MAX_ROOTS 8

/* How sources that overlap share one window, in the pass's axes: see plan/overlap.h. */
typedef struct bale_overlap {
    int32_t back;                /* how many sources before this one the window's owner is */
    bool shared;                 /* it is an owner, and others read its window */
    int8_t shift[BALE_MAX_DIMS]; /* from the owner's elements to this one's */
    int8_t before[BALE_MAX_DIMS], after[BALE_MAX_DIMS]; /* what an owner reads beyond its own */
} bale_overlap;

/* Adds an owner's margins to a box. */
void bale_overlap_widen(bale_box *box, int ndim, const bale_overlap *overlap);

/* A stored array, and how the pass's indices lead to its own. */
typedef struct bale_source {
    bale_array *array; /* held by the program, unless it is `borrowed` */
    bale_map map;
    bale_traits traits;
    bool forward;  /* its axes are in the pass's order, each with a step of 1 */
    bool small;    /* the pass reads little of it */
    bool thorough; /* it reads most of the array */
    bool windowed; /* it is read a window at a time, not a tile at a time */
    bool copied;   /* it has been replaced by a copy that suits the pass */
    bool borrowed; /* from the plan, which holds its intermediates and pipelined operators */
    bale_overlap overlap;
    int32_t scalar; /* that an item is read into */
    float waste;    /* unless 0: how many times over its blocks are decoded */
} bale_source;

/* Values are numbered with the scalars first, and the registers after them. */
typedef struct bale_instruction {
    bale_loop *loop;
    bale_item_loop *items; /* in place of `loop` */
    int32_t arity;         /* 0 to load the next run of the source `in[0]` */
    int32_t out, in[BALE_MAX_ARGUMENTS];
    const bale_refusal *refusal; /* for when the loop fails */
    bale_item_form form;
    const bale_udf *udf; /* in place of `loop` too; its node holds it */
    bale_op op;          /* that `loop` does */
    /* If the program prunes: the instruction that makes each operand, or -1 for a scalar. */
    int8_t from[BALE_MAX_ARITY];
} bale_instruction;

/* Whether an operation can fail, or have an effect. */
static inline bool bale_may_refuse(const bale_instruction *step) {
    return !step->loop || step->refusal ||
           (step->op == BALE_OP_power && bale_is_integer(step->form.out));
}

/* What the summaries of blocks may tell of a value over a tile. */
typedef enum bale_insight {
    BALE_INSIGHT_NONE,
    BALE_INSIGHT_BOUNDS,
    BALE_INSIGHT_CONSTANTS /* that it is constant, even where its sources are not */
} bale_insight;

/* A scalar of more than 8 bytes takes several, and as many numbers. */
typedef struct bale_strip {
    _Alignas(64) uint8_t bytes[BALE_STRIP * 8];
} bale_strip;

typedef struct bale_program {
    bale_extents shape;
    const bale_dtype *dtype;
    bale_instruction *instructions; /* with one root, the last gives the result */
    bale_source *sources;
    bale_source *items; /* the sources of which it takes one element */
    bale_strip *scalars;
    bale_array *root; /* borrowed, while it is planned */
    bale_box part;    /* what is computed of it */
    int64_t elements; /* about how many that will be */
    float waste;      /* unless 0: how many times over its blocks are decoded by whoever reads it */
    int32_t instruction_count, source_count, item_count, scalar_count, register_count;
    int32_t widest; /* the size of the largest element that it handles */
    int32_t root_count;
    struct bale_root {
        int32_t instruction, item_size;
    } roots[BALE_MAX_ROOTS];
    bale_insight insight;   /* into all roots */
    bool prunes;            /* each tile is first evaluated on ranges: see exec/pruning.h */
    struct bale_code *code; /* held, if it is compiled: see exec/engine.h */
    int32_t first_scratch;  /* the register at which that has its scratch */
} bale_program;

/* Takes over the reference to `array`. */
void bale_source_init(bale_source *source, bale_array *array, const bale_map *map);

/* Just before it runs: finds the memory of intermediates, reads the `items`, and has the program
 * compiled if that pays. */
bale_status bale_program_open(bale_program *program, const bale_job *job);

/* Leaves one with the same shape and dtype, and nothing else. */
void bale_program_free(bale_program *program);

int64_t bale_register_bytes(const bale_program *program, int64_t tile_items);
int64_t bale_program_bytes(const bale_program *program);

/* The size of one element of each source, together. */
int64_t bale_program_item_bytes(const bale_program *program);

/* The work on one element, in instructions. */
int bale_program_weight(const bale_program *program);

bool bale_program_is_remote(const bale_program *program);

/* After a pass: fails if something outside has changed a source. */
bale_status bale_program_verify(const bale_program *program, bale_error *error);

#endif
