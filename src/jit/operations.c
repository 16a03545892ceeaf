/* Each operation follows its kernel in src/kernel/typed, so that the engines give the same bits.
 * None may trap or be undefined for any input, since loops run on to the end of a strip. */
#include "jit/operations.h"

#include <math.h>

typedef struct operands {
    const bale_unit *unit;
    LLVMBuilderRef builder;
    bale_type type;
    bool real, is_signed;
    LLVMTypeRef vector;
    LLVMValueRef a, b;
} operands;

static bool is_real(bale_type type) { return type >= BALE_TYPE_float32; }
static bool is_signed(bale_type type) { return !is_real(type) && type % 2 == BALE_TYPE_int8; }

static LLVMTypeRef like(const operands *x, LLVMTypeRef element) {
    return LLVMVectorType(element, LLVMGetVectorSize(x->vector));
}

static LLVMValueRef constant(const operands *x, double value) {
    LLVMTypeRef element = LLVMGetElementType(x->vector);
    LLVMValueRef lanes[BALE_STRIP];
    for (unsigned i = 0; i < LLVMGetVectorSize(x->vector); i++)
        lanes[i] = x->real ? LLVMConstReal(element, value)
                           : LLVMConstInt(element, (unsigned long long)(long long)value, true);
    return LLVMConstVector(lanes, LLVMGetVectorSize(x->vector));
}

static LLVMValueRef choose(const operands *x, LLVMValueRef condition, LLVMValueRef a,
                           LLVMValueRef b) {
    return LLVMBuildSelect(x->builder, condition, a, b, "");
}

static LLVMValueRef intrinsic(const operands *x, const char *name, unsigned arity) {
    LLVMTypeRef type = x->vector;
    const unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return LLVMBuildCall2(x->builder, LLVMIntrinsicGetType(x->unit->context, id, &type, 1),
                          LLVMGetIntrinsicDeclaration(x->unit->module, id, &type, 1),
                          (LLVMValueRef[]){x->a, x->b}, arity, "");
}

static LLVMValueRef compare(const operands *x, int op, LLVMValueRef a, LLVMValueRef b) {
    static const struct {
        LLVMRealPredicate real;
        LLVMIntPredicate whole[2];
    } predicates[BALE_OP_COUNT] = {
        [BALE_OP_equal] = {LLVMRealOEQ, {LLVMIntEQ, LLVMIntEQ}},
        [BALE_OP_not_equal] = {LLVMRealUNE, {LLVMIntNE, LLVMIntNE}},
        [BALE_OP_less] = {LLVMRealOLT, {LLVMIntULT, LLVMIntSLT}},
        [BALE_OP_less_equal] = {LLVMRealOLE, {LLVMIntULE, LLVMIntSLE}},
        [BALE_OP_greater] = {LLVMRealOGT, {LLVMIntUGT, LLVMIntSGT}},
        [BALE_OP_greater_equal] = {LLVMRealOGE, {LLVMIntUGE, LLVMIntSGE}}};
    return x->real ? LLVMBuildFCmp(x->builder, predicates[op].real, a, b, "")
                   : LLVMBuildICmp(x->builder, predicates[op].whole[x->is_signed], a, b, "");
}

static LLVMValueRef is(const operands *x, int op, double value) {
    return compare(x, op, x->a, constant(x, value));
}

/* `a` where it wins the comparison, or where `decider` is a NaN. */
static LLVMValueRef extreme(const operands *x, int op, LLVMValueRef decider) {
    LLVMValueRef wins = compare(x, op, x->a, x->b);
    if (x->real)
        wins = LLVMBuildOr(x->builder, wins, compare(x, BALE_OP_not_equal, decider, decider), "");
    return choose(x, wins, x->a, x->b);
}

static LLVMValueRef magnitude_is(const operands *x, int op) {
    return compare(x, op, intrinsic(x, "llvm.fabs", 1), constant(x, INFINITY));
}

static LLVMValueRef test_real(const operands *x, int op) {
    LLVMTypeRef bits = like(x, LLVMIntTypeInContext(x->unit->context, bale_type_bits(x->type)));
    switch (op) {
    case BALE_OP_isnan:
        return compare(x, BALE_OP_not_equal, x->a, x->a);
    case BALE_OP_isinf:
        return magnitude_is(x, BALE_OP_equal);
    case BALE_OP_isfinite:
        return magnitude_is(x, BALE_OP_less);
    case BALE_OP_signbit:
        return LLVMBuildICmp(x->builder, LLVMIntSLT, LLVMBuildBitCast(x->builder, x->a, bits, ""),
                             LLVMConstNull(bits), "");
    default:
        return NULL;
    }
}

static LLVMValueRef on_reals(const operands *x, int op) {
    static const char *const intrinsics[BALE_OP_COUNT] = {
        [BALE_OP_absolute] = "llvm.fabs", [BALE_OP_fabs] = "llvm.fabs",
        [BALE_OP_sqrt] = "llvm.sqrt",     [BALE_OP_floor] = "llvm.floor",
        [BALE_OP_ceil] = "llvm.ceil",     [BALE_OP_trunc] = "llvm.trunc",
        [BALE_OP_rint] = "llvm.rint",     [BALE_OP_copysign] = "llvm.copysign"};
    const bool single = x->type == BALE_TYPE_float32;
    switch (op) {
    case BALE_OP_add:
        return LLVMBuildFAdd(x->builder, x->a, x->b, "");
    case BALE_OP_subtract:
        return LLVMBuildFSub(x->builder, x->a, x->b, "");
    case BALE_OP_multiply:
    case BALE_OP_square:
        return LLVMBuildFMul(x->builder, x->a, x->b, "");
    case BALE_OP_divide:
        return LLVMBuildFDiv(x->builder, x->a, x->b, "");
    case BALE_OP_reciprocal:
        return LLVMBuildFDiv(x->builder, constant(x, 1), x->a, "");
    case BALE_OP_negative:
        return LLVMBuildFNeg(x->builder, x->a, "");
    case BALE_OP_deg2rad:
        return LLVMBuildFMul(x->builder, x->a, constant(x, single ? (float)M_PI / 180 : M_PI / 180),
                             "");
    case BALE_OP_rad2deg:
        return LLVMBuildFMul(x->builder, x->a, constant(x, single ? 180 / (float)M_PI : 180 / M_PI),
                             "");
    case BALE_OP_sign:
        return choose(x, is(x, BALE_OP_greater, 0), constant(x, 1),
                      choose(x, is(x, BALE_OP_less, 0), constant(x, -1),
                             choose(x, is(x, BALE_OP_equal, 0), constant(x, 0), x->a)));
    default:
        return intrinsics[op] ? intrinsic(x, intrinsics[op], op == BALE_OP_copysign ? 2 : 1)
                              : test_real(x, op);
    }
}

/* A count beyond the width shifts everything out. */
static LLVMValueRef shift(const operands *x, bool left) {
    const double most = bale_type_bits(x->type) - 1;
    LLVMValueRef within = LLVMBuildICmp(x->builder, LLVMIntULE, x->b, constant(x, most), "");
    LLVMValueRef count = choose(x, within, x->b, constant(x, most));
    if (!left && x->is_signed)
        return LLVMBuildAShr(x->builder, x->a, count, "");
    return choose(x, within, LLVMBuildBinOp(x->builder, left ? LLVMShl : LLVMLShr, x->a, count, ""),
                  constant(x, 0));
}

static LLVMValueRef on_integers(const operands *x, int op) {
    static const LLVMOpcode plain[BALE_OP_COUNT] = {
        [BALE_OP_add] = LLVMAdd,         [BALE_OP_subtract] = LLVMSub,
        [BALE_OP_multiply] = LLVMMul,    [BALE_OP_square] = LLVMMul,
        [BALE_OP_bitwise_and] = LLVMAnd, [BALE_OP_logical_and] = LLVMAnd,
        [BALE_OP_bitwise_or] = LLVMOr,   [BALE_OP_logical_or] = LLVMOr,
        [BALE_OP_bitwise_xor] = LLVMXor, [BALE_OP_logical_xor] = LLVMXor};
    if (x->type == BALE_TYPE_boolean && op == BALE_OP_add)
        op = BALE_OP_logical_or;
    switch (op) {
    case BALE_OP_negative:
        return LLVMBuildNeg(x->builder, x->a, "");
    case BALE_OP_invert:
    case BALE_OP_logical_not:
        return LLVMBuildNot(x->builder, x->a, "");
    case BALE_OP_absolute:
        return choose(x, is(x, BALE_OP_less, 0), LLVMBuildNeg(x->builder, x->a, ""), x->a);
    case BALE_OP_sign:
        return choose(x, is(x, BALE_OP_less, 0), constant(x, -1),
                      LLVMBuildZExt(x->builder, is(x, BALE_OP_not_equal, 0), x->vector, ""));
    case BALE_OP_left_shift:
    case BALE_OP_right_shift:
        return shift(x, op == BALE_OP_left_shift);
    case BALE_OP_floor:
    case BALE_OP_ceil:
    case BALE_OP_trunc:
        return x->a;
    default:
        return plain[op] ? LLVMBuildBinOp(x->builder, plain[op], x->a, x->b, "") : NULL;
    }
}

static LLVMValueRef cast(const operands *x, bale_type to) {
    LLVMTypeRef type = like(x, bale_emit_type(x->unit, to));
    if (to == BALE_TYPE_boolean)
        return is(x, BALE_OP_not_equal, 0);
    if (is_real(to))
        return x->real ? LLVMBuildFPCast(x->builder, x->a, type, "")
                       : LLVMBuildCast(x->builder, x->is_signed ? LLVMSIToFP : LLVMUIToFP, x->a,
                                       type, "");
    if (!x->real)
        return LLVMBuildIntCast2(x->builder, x->a, type, x->is_signed, "");
    /* A float outside the range gives the lowest integer, wrapped to the target. */
    const unsigned bits = to >= BALE_TYPE_uint32 ? 64 : 32;
    const double limit = bits == 64 ? 0x1p63 : 0x1p31;
    LLVMValueRef fits = LLVMBuildAnd(x->builder, is(x, BALE_OP_greater_equal, -limit),
                                     is(x, BALE_OP_less, limit), "");
    LLVMValueRef whole = LLVMBuildFPToSI(x->builder, choose(x, fits, x->a, constant(x, -limit)),
                                         like(x, LLVMIntTypeInContext(x->unit->context, bits)), "");
    return LLVMBuildIntCast2(x->builder, whole, type, true, "");
}

/* Any byte but 0 is true. */
static LLVMValueRef truth(const bale_unit *unit, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetIntTypeWidth(LLVMGetElementType(type)) == 1
               ? value
               : LLVMBuildICmp(unit->builder, LLVMIntNE, value, LLVMConstNull(type), "");
}

/* A bool that is an operand of another type of its size has first to become a byte. */
static LLVMValueRef as_type(const bale_unit *unit, LLVMValueRef value, bale_type type,
                            unsigned lanes) {
    LLVMTypeRef wanted = LLVMVectorType(bale_emit_type(unit, type), lanes);
    return type == BALE_TYPE_boolean ? truth(unit, value)
                                     : LLVMBuildZExtOrBitCast(unit->builder, value, wanted, "");
}

LLVMValueRef bale_emit_operation(const bale_unit *unit, const bale_ir_step *step,
                                 const LLVMValueRef *in, unsigned lanes) {
    const bale_type type = step->type;
    LLVMValueRef a = as_type(unit, in[step->arity == 3], type, lanes);
    LLVMValueRef b = step->arity > 1 ? as_type(unit, in[step->arity - 1], type, lanes) : a;
    const operands x = {unit, unit->builder, type, is_real(type), is_signed(type), LLVMTypeOf(a), a,
                        b};
    switch (step->op) {
    case BALE_IR_CAST:
        return cast(&x, step->result);
    case BALE_OP_where:
        return choose(&x, truth(unit, in[0]), a, b);
    case BALE_OP_positive:
    case BALE_OP_conjugate:
        return a;
    case BALE_OP_maximum:
    case BALE_OP_fmax:
        return extreme(&x, BALE_OP_greater, step->op == BALE_OP_fmax ? b : a);
    case BALE_OP_minimum:
    case BALE_OP_fmin:
        return extreme(&x, BALE_OP_less, step->op == BALE_OP_fmin ? b : a);
    case BALE_OP_equal:
    case BALE_OP_not_equal:
    case BALE_OP_less:
    case BALE_OP_less_equal:
    case BALE_OP_greater:
    case BALE_OP_greater_equal:
        return compare(&x, step->op, a, b);
    default:
        return x.real ? on_reals(&x, step->op) : on_integers(&x, step->op);
    }
}

/* `count` elements of `a` followed by `b`. */
static LLVMValueRef slice(const bale_unit *unit, LLVMValueRef a, LLVMValueRef b, unsigned first,
                          unsigned count) {
    LLVMValueRef indices[BALE_STRIP];
    for (unsigned i = 0; i < count; i++)
        indices[i] = LLVMConstInt(unit->status, first + i, false);
    return LLVMBuildShuffleVector(unit->builder, a, b, LLVMConstVector(indices, count), "");
}

LLVMValueRef bale_emit_maths(LLVMValueRef *beyond, const bale_unit *unit, const bale_ir_step *step,
                             const LLVMValueRef *in, unsigned lanes, int bytes) {
    LLVMValueRef a = as_type(unit, in[0], step->type, lanes);
    LLVMValueRef b = as_type(unit, in[step->arity - 1], step->type, lanes);
    unsigned width = (unsigned)bytes / step->size;
    LLVMTypeRef piece = LLVMVectorType(bale_emit_type(unit, step->type), width);
    LLVMTypeRef type = LLVMFunctionType(piece, (LLVMTypeRef[]){piece, piece}, step->arity, false);
    LLVMValueRef function = LLVMConstIntToPtr(bale_emit_size(unit, (intptr_t)step->maths->function),
                                              LLVMPointerType(type, 0));
    LLVMValueRef parts[BALE_STRIP] = {NULL};
    for (unsigned i = 0; i < lanes / width; i++) {
        LLVMValueRef pieces[] = {slice(unit, a, a, i * width, width),
                                 slice(unit, b, b, i * width, width)};
        parts[i] = LLVMBuildCall2(unit->builder, type, function, pieces, step->arity, "");
    }
    for (; width < lanes; width *= 2)
        for (unsigned i = 0; i < lanes / width / 2; i++)
            parts[i] = slice(unit, parts[2 * i], parts[2 * i + 1], 0, 2 * width);

    *beyond = NULL;
    if (isinf(step->maths->limit))
        return parts[0];
    const operands x = {unit,
                        unit->builder,
                        step->type,
                        true,
                        false,
                        LLVMTypeOf(a),
                        step->maths->of_result ? parts[0] : a};
    LLVMValueRef each = compare(&x, BALE_OP_greater, intrinsic(&x, "llvm.fabs", 1),
                                constant(&x, step->maths->limit));
    *beyond = LLVMBuildIsNotNull(
        unit->builder,
        LLVMBuildBitCast(unit->builder, each, LLVMIntTypeInContext(unit->context, lanes), ""), "");
    return parts[0];
}
