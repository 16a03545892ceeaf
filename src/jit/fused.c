/* The vectors are written out, so the code needs no optimizer and compiles in milliseconds. Each is
 * several of the CPU's wide, which lets their chains of operations overlap. */
#include "jit/fused.h"

#include "base/util.h"
#include "jit/operations.h"

#include <stdlib.h>

enum { VALUES, SCALARS, SCRATCH, COUNT, CALLOUT, WORKER, PARAMETERS };
enum { REGISTERS_PER_VECTOR = 4 };

typedef struct writer {
    const bale_unit *unit;
    const bale_ir *ir;
    LLVMValueRef parameters[PARAMETERS];
    LLVMValueRef inputs;     /* room for those of a call */
    LLVMValueRef strips;     /* and for its result and two operands, a strip each */
    LLVMValueRef first, end; /* of the span: its place in the run, and its length */
    LLVMValueRef *starts;    /* for each step in memory: where the span's elements lie */
    LLVMValueRef *vectors;   /* for each step: its value in the present stage, once it has one */
} writer;

static LLVMValueRef past(const writer *self, LLVMValueRef base, int64_t bytes) {
    return bale_emit_offset(self->unit, base, bale_emit_size(self->unit, bytes), 1);
}

static LLVMValueRef start_of(const writer *self, int32_t source) {
    if (source < 0)
        return past(self, self->parameters[SCALARS], (-1L - source) * BALE_SCALAR_BYTES);
    const bale_ir_step *step = &self->ir->steps[source];
    return step->residence == BALE_IN_SCRATCH ? past(self, self->parameters[SCRATCH], step->slot)
                                              : self->starts[source];
}

static LLVMValueRef place_of(const writer *self, int32_t source, LLVMValueRef index) {
    return bale_emit_offset(self->unit, start_of(self, source), index,
                            self->ir->steps[source].size);
}

static LLVMValueRef fetch(const writer *self, int32_t source, bale_type type, LLVMValueRef index,
                          unsigned lanes) {
    const bale_unit *unit = self->unit;
    LLVMTypeRef element = bale_emit_type(unit, type), vector = LLVMVectorType(element, lanes);
    if (source >= 0 && !self->vectors[source])
        self->vectors[source] = bale_emit_load(unit, vector, place_of(self, source, index));
    if (source >= 0)
        return self->vectors[source];
    LLVMValueRef one = LLVMBuildInsertElement(unit->builder, LLVMGetUndef(vector),
                                              bale_emit_load(unit, element, start_of(self, source)),
                                              bale_emit_size(unit, 0), "");
    return LLVMBuildShuffleVector(unit->builder, one, LLVMGetUndef(vector),
                                  LLVMConstNull(LLVMVectorType(unit->status, lanes)), "");
}

static void set_input(const writer *self, int index, LLVMValueRef data, bool scalar) {
    LLVMValueRef input = past(self, self->inputs, index * (int64_t)sizeof(bale_input));
    bale_emit_store(self->unit, data, input);
    bale_emit_store(self->unit, bale_emit_size(self->unit, scalar ? 0 : BALE_STRIP),
                    past(self, input, offsetof(bale_input, step)));
}

/* A branch that LLVM is told is seldom taken. */
static void branch_seldom(const bale_unit *unit, LLVMValueRef condition, LLVMBasicBlockRef seldom,
                          LLVMBasicBlockRef otherwise) {
    static const char name[] = "branch_weights";
    LLVMValueRef weights[] = {LLVMMDStringInContext(unit->context, name, sizeof name - 1),
                              LLVMConstInt(unit->status, 1, false),
                              LLVMConstInt(unit->status, 10000, false)};
    LLVMSetMetadata(LLVMBuildCondBr(unit->builder, condition, seldom, otherwise),
                    LLVMGetMDKindIDInContext(unit->context, "prof", 4),
                    LLVMMDNodeInContext(unit->context, weights, BALE_COUNT(weights)));
    LLVMPositionBuilderAtEnd(unit->builder, seldom);
}

/* Has the interpreter do a step, on the inputs that are set. */
static void call_kernel(const writer *self, int32_t at, LLVMValueRef out, LLVMValueRef count) {
    const bale_unit *unit = self->unit;
    LLVMTypeRef types[] = {unit->bytes, unit->status, unit->bytes, unit->bytes, unit->size};
    LLVMTypeRef type = LLVMFunctionType(unit->status, types, BALE_COUNT(types), false);
    LLVMValueRef arguments[] = {self->parameters[WORKER],
                                LLVMConstInt(unit->status, (unsigned)at, false), out, self->inputs,
                                count};
    LLVMValueRef callout = LLVMBuildPointerCast(unit->builder, self->parameters[CALLOUT],
                                                LLVMPointerType(type, 0), "");
    LLVMValueRef status =
        LLVMBuildCall2(unit->builder, type, callout, arguments, BALE_COUNT(arguments), "");
    LLVMBasicBlockRef failed = bale_emit_block(unit), next = bale_emit_block(unit);
    branch_seldom(unit, LLVMBuildIsNotNull(unit->builder, status, ""), failed, next);
    LLVMBuildRet(unit->builder, status);
    LLVMPositionBuilderAtEnd(unit->builder, next);
}

/* The rare vector that has an element beyond the function's limit goes to the kernel. */
static LLVMValueRef emit_maths(const writer *self, int32_t at, const LLVMValueRef *in,
                               unsigned lanes) {
    const bale_unit *unit = self->unit;
    const bale_ir_step *step = &self->ir->steps[at];
    LLVMValueRef beyond, values[2];
    values[0] = bale_emit_maths(&beyond, unit, step, in, lanes, bale_vector_bytes(self->ir->isa));
    if (!beyond)
        return values[0];
    LLVMBasicBlockRef from[2] = {LLVMGetInsertBlock(unit->builder)}, rare = bale_emit_block(unit),
                      next = bale_emit_block(unit);
    branch_seldom(unit, beyond, rare, next);
    for (int i = 0; i < step->arity; i++) {
        LLVMValueRef strip = past(self, self->strips, (i + 1L) * BALE_SCALAR_BYTES);
        bale_emit_store(unit, in[i], strip);
        set_input(self, i, strip, false);
    }
    call_kernel(self, at, self->strips, bale_emit_size(unit, lanes));
    values[1] = bale_emit_load(unit, LLVMTypeOf(values[0]), self->strips);
    from[1] = LLVMGetInsertBlock(unit->builder);
    LLVMBuildBr(unit->builder, next);
    LLVMPositionBuilderAtEnd(unit->builder, next);
    LLVMValueRef value = LLVMBuildPhi(unit->builder, LLVMTypeOf(values[0]), "");
    LLVMAddIncoming(value, values, from, 2);
    return value;
}

static bool is_in(const bale_ir_step *step, bale_role role, int stage) {
    return step->role == role && step->stage == stage;
}

/* 0 if the stage has nothing to inline. */
static unsigned lanes_of(const bale_ir *ir, int stage) {
    int64_t widest = 0;
    for (const bale_ir_step *step = ir->steps; step < ir->steps + ir->count; step++)
        if (is_in(step, BALE_ROLE_INLINE, stage))
            widest = bale_max(widest, bale_max(step->size, bale_type_bits(step->type) / 8));
    const int64_t bytes = REGISTERS_PER_VECTOR * bale_vector_bytes(ir->isa);
    return widest ? (unsigned)bale_min(bytes / widest, BALE_STRIP) : 0;
}

static bool emit_stage(const writer *self, int stage) {
    const bale_unit *unit = self->unit;
    const unsigned lanes = lanes_of(self->ir, stage);
    if (!lanes)
        return true;
    memset(self->vectors, 0, (size_t)self->ir->count * sizeof *self->vectors);
    LLVMValueRef index = bale_emit_loop(unit);
    for (int32_t at = 0; at < self->ir->count; at++) {
        const bale_ir_step *step = &self->ir->steps[at];
        if (!is_in(step, BALE_ROLE_INLINE, stage))
            continue;
        LLVMValueRef in[BALE_MAX_ARITY] = {NULL};
        for (int i = 0; i < step->arity; i++)
            in[i] = fetch(self, step->in[i],
                          step->op == BALE_OP_where && i == 0 ? BALE_TYPE_boolean : step->type,
                          index, lanes);
        LLVMValueRef value = self->vectors[at] = step->maths
                                                     ? emit_maths(self, at, in, lanes)
                                                     : bale_emit_operation(unit, step, in, lanes);
        if (!value)
            return false;
        LLVMTypeRef stored = LLVMVectorType(bale_emit_type(unit, step->result), lanes);
        if (step->residence != BALE_IN_REGISTERS)
            bale_emit_store(unit, LLVMBuildZExtOrBitCast(unit->builder, value, stored, ""),
                            place_of(self, at, index));
    }
    bale_emit_loop_end(unit, index, lanes, self->end);
    return true;
}

static void emit_call(const writer *self, int32_t at) {
    const bale_ir_step *step = &self->ir->steps[at];
    for (int i = 0; i < step->arity; i++)
        set_input(self, i, start_of(self, step->in[i]), step->in[i] < 0);
    call_kernel(self, at, start_of(self, at), self->end);
}

static void begin_span(writer *self) {
    const bale_unit *unit = self->unit;
    self->first = bale_emit_loop(unit);
    LLVMValueRef left = LLVMBuildSub(unit->builder, self->parameters[COUNT], self->first, "");
    LLVMValueRef most = bale_emit_size(unit, self->ir->span);
    self->end = LLVMBuildSelect(
        unit->builder, LLVMBuildICmp(unit->builder, LLVMIntSLT, left, most, ""), left, most, "");
    for (int32_t at = 0; at < self->ir->count; at++) {
        const bale_ir_step *step = &self->ir->steps[at];
        if (step->residence != BALE_IN_VALUE)
            continue;
        LLVMValueRef value =
            past(self, self->parameters[VALUES], step->slot * (int64_t)sizeof(bale_input));
        self->starts[at] = bale_emit_offset(unit, bale_emit_load(unit, unit->bytes, value),
                                            self->first, step->size);
    }
}

static LLVMValueRef emit_room(const bale_unit *unit, size_t bytes) {
    LLVMTypeRef words = LLVMArrayType(unit->size, (unsigned)(bytes / sizeof(size_t)));
    return LLVMBuildPointerCast(unit->builder, LLVMBuildAlloca(unit->builder, words, ""),
                                unit->bytes, "");
}

bale_status bale_emit_fused(bale_unit *unit, const bale_ir *ir, bale_error *error) {
    writer self = {unit, ir, .starts = calloc(2 * (size_t)ir->count, sizeof *self.starts)};
    if (!self.starts)
        return BALE_FAIL(error, BALE_ERROR_MEMORY, "out of memory");
    self.vectors = self.starts + ir->count;
    unit->module = LLVMModuleCreateWithNameInContext("fused", unit->context);
    LLVMTypeRef types[PARAMETERS];
    for (int i = 0; i < PARAMETERS; i++)
        types[i] = i == COUNT ? unit->size : unit->bytes;
    LLVMValueRef function = bale_emit_function(unit, types, PARAMETERS);
    bale_unit_export(unit, function, 0);
    LLVMGetParams(function, self.parameters);
    self.inputs = emit_room(unit, BALE_MAX_ARGUMENTS * sizeof(bale_input));
    self.strips = emit_room(unit, 3L * BALE_SCALAR_BYTES);

    begin_span(&self);
    bool known = true;
    for (int stage = 0; known && stage < ir->stage_count; stage++) {
        known = emit_stage(&self, stage);
        for (int32_t at = 0; at < ir->count; at++)
            if (is_in(&ir->steps[at], BALE_ROLE_CALL, stage))
                emit_call(&self, at);
    }
    bale_emit_loop_end(unit, self.first, ir->span, self.parameters[COUNT]);
    LLVMBuildRet(unit->builder, LLVMConstNull(unit->status));
    free(self.starts);
    return known ? BALE_OK
                 : BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "the compiler lacks an operation");
}
