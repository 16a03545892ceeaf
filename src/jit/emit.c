#include "jit/emit.h"

unsigned bale_type_bits(bale_type type) {
    static const unsigned bits[] = {8, 8, 8, 16, 16, 32, 32, 64, 64, 32, 64};
    return bits[type];
}

LLVMTypeRef bale_emit_type(const bale_unit *unit, bale_type type) {
    return type == BALE_TYPE_float32   ? LLVMFloatTypeInContext(unit->context)
           : type == BALE_TYPE_float64 ? LLVMDoubleTypeInContext(unit->context)
                                       : LLVMIntTypeInContext(unit->context, bale_type_bits(type));
}

LLVMValueRef bale_emit_size(const bale_unit *unit, int64_t value) {
    return LLVMConstInt(unit->size, (unsigned long long)value, true);
}

LLVMValueRef bale_emit_offset(const bale_unit *unit, LLVMValueRef base, LLVMValueRef index,
                              int64_t scale) {
    LLVMValueRef bytes = LLVMBuildNSWMul(unit->builder, index, bale_emit_size(unit, scale), "");
    return LLVMBuildInBoundsGEP2(unit->builder, LLVMInt8TypeInContext(unit->context), base, &bytes,
                                 1, "");
}

LLVMValueRef bale_emit_load(const bale_unit *unit, LLVMTypeRef type, LLVMValueRef address) {
    address = LLVMBuildPointerCast(unit->builder, address, LLVMPointerType(type, 0), "");
    LLVMValueRef value = LLVMBuildLoad2(unit->builder, type, address, "");
    LLVMSetAlignment(value, 1);
    return value;
}

void bale_emit_store(const bale_unit *unit, LLVMValueRef value, LLVMValueRef address) {
    address =
        LLVMBuildPointerCast(unit->builder, address, LLVMPointerType(LLVMTypeOf(value), 0), "");
    LLVMSetAlignment(LLVMBuildStore(unit->builder, value, address), 1);
}

void bale_emit_attribute(const bale_unit *unit, LLVMValueRef function, unsigned index,
                         const char *name) {
    const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, index, LLVMCreateEnumAttribute(unit->context, kind, 0));
}

LLVMValueRef bale_emit_function(const bale_unit *unit, LLVMTypeRef *parameters, unsigned count) {
    LLVMValueRef function =
        LLVMAddFunction(unit->module, "", LLVMFunctionType(unit->status, parameters, count, false));
    bale_emit_attribute(unit, function, (unsigned)LLVMAttributeFunctionIndex, "nounwind");
    LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMAppendBasicBlockInContext(unit->context, function, ""));
    return function;
}

LLVMBasicBlockRef bale_emit_block(const bale_unit *unit) {
    return LLVMAppendBasicBlockInContext(
        unit->context, LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit->builder)), "");
}

LLVMValueRef bale_emit_loop(const bale_unit *unit) {
    LLVMBasicBlockRef before = LLVMGetInsertBlock(unit->builder), body = bale_emit_block(unit);
    LLVMBuildBr(unit->builder, body);
    LLVMPositionBuilderAtEnd(unit->builder, body);
    LLVMValueRef index = LLVMBuildPhi(unit->builder, unit->size, ""),
                 zero = bale_emit_size(unit, 0);
    LLVMAddIncoming(index, &zero, &before, 1);
    return index;
}

void bale_emit_loop_end(const bale_unit *unit, LLVMValueRef index, int64_t step, LLVMValueRef end) {
    LLVMBuilderRef builder = unit->builder;
    LLVMBasicBlockRef last = LLVMGetInsertBlock(builder), after = bale_emit_block(unit);
    LLVMValueRef next = LLVMBuildNSWAdd(builder, index, bale_emit_size(unit, step), "");
    LLVMAddIncoming(index, &next, &last, 1);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntSLT, next, end, ""),
                    LLVMGetInstructionParent(index), after);
    LLVMPositionBuilderAtEnd(builder, after);
}
