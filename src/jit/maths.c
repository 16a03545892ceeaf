/* Calls go to a stand-in, which the optimizer may replace by one of SLEEF's vector functions. Where
 * it has, the calls that are left go to SLEEF's scalar function, which gives the same bits, so an
 * element's result does not depend on its place in a run. Elsewhere they go back to the C library,
 * which is faster for one element. */
#include "jit/maths.h"

#include "base/util.h"
#include "jit/emit.h"

#include <dlfcn.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>

static const char *const names[] = {"pow", "atan2", "exp",  "exp2", "log",  "log2", "log10", "sin",
                                    "cos", "tan",   "asin", "acos", "tanh", "cbrt", "erf"};
enum { BINARY_NAMES = 2, WIDTHS = 4 };

/* It keeps the vector functions declared until the vectorizer has seen them. */
static const char keeper[] = "bale.maths";

typedef struct word {
    char text[64];
} word;

/* One function for one type, by width: a single element, and then 128, 256 and 512 bits. */
typedef struct family {
    word plain, intrinsic, sleef[WIDTHS];
    unsigned arity, lanes[WIDTHS];
    LLVMTypeRef element;
} family;

static family family_of(const bale_unit *unit, const char *name, unsigned arity, bool single) {
    static const char *const sets[WIDTHS] = {"purecfma", "avx2128", "avx2", "avx512f"};
    family self = {.arity = arity,
                   .element = bale_emit_type(unit, single ? BALE_TYPE_float32 : BALE_TYPE_float64)};
    snprintf(self.plain.text, sizeof(word), "%s%s", name, single ? "f" : "");
    snprintf(self.intrinsic.text, sizeof(word), "llvm.%s.f%d", name, single ? 32 : 64);
    for (int i = 0; i < WIDTHS; i++) {
        self.lanes[i] = i ? (single ? 2U : 1U) << i : 1;
        snprintf(self.sleef[i].text, sizeof(word), "Sleef_finz_%s%c%u_u10%s", name,
                 single ? 'f' : 'd', self.lanes[i], sets[i]);
    }
    return self;
}

static family family_at(const bale_unit *unit, int index) {
    return family_of(unit, names[index / 2], index / 2 < BINARY_NAMES ? 2 : 1, index % 2);
}

static LLVMTypeRef type_of(const family *self, int width) {
    LLVMTypeRef type = width ? LLVMVectorType(self->element, self->lanes[width]) : self->element;
    return LLVMFunctionType(type, (LLVMTypeRef[]){type, type}, self->arity, false);
}

/* The call that is this use of `function`, or null. */
static LLVMValueRef call_of(LLVMUseRef use, LLVMValueRef function) {
    LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
    return call && LLVMGetCalledValue(call) == function ? call : NULL;
}

static void retarget(LLVMValueRef call, LLVMValueRef function) {
    LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, function);
}

/* The declaration of that name, if the module calls it with the family's type. */
static LLVMValueRef find(const bale_unit *unit, const family *self, const word *name) {
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name->text);
    return function && LLVMIsDeclaration(function) &&
                   LLVMGlobalGetValueType(function) == type_of(self, 0)
               ? function
               : NULL;
}

/* `variants` may be null. */
static void redirect(const bale_unit *unit, LLVMValueRef from, LLVMValueRef to,
                     const char *variants) {
    static const char key[] = "vector-function-abi-variant";
    for (LLVMUseRef use = from ? LLVMGetFirstUse(from) : NULL, next; use; use = next) {
        next = LLVMGetNextUse(use);
        LLVMValueRef call = call_of(use, from);
        if (call)
            retarget(call, to);
        if (call && variants)
            LLVMAddCallSiteAttribute(call, (unsigned)LLVMAttributeFunctionIndex,
                                     LLVMCreateStringAttribute(unit->context, key, sizeof key - 1,
                                                               variants,
                                                               (unsigned)strlen(variants)));
    }
}

static LLVMValueRef declare(const bale_unit *unit, const family *self, int width) {
    LLVMValueRef function =
        LLVMAddFunction(unit->module, self->sleef[width].text, type_of(self, width));
    const char *const facts[] = {"nounwind", "willreturn", "speculatable",
                                 LLVM_VERSION_MAJOR < 16 ? "readnone" : "memory"};
    for (int i = 0; i < BALE_COUNT(facts); i++)
        bale_emit_attribute(unit, function, (unsigned)LLVMAttributeFunctionIndex, facts[i]);
    return function;
}

/* How many of the widths this CPU has. */
static int usable_widths(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512f") ? WIDTHS : WIDTHS - 1;
#endif
    return 0;
}

/* Adds the vector functions to `kept`, and returns how many. */
static unsigned offer(LLVMValueRef *kept, const bale_unit *unit, const family *self) {
    LLVMValueRef plain = find(unit, self, &self->plain);
    LLVMValueRef intrinsic = find(unit, self, &self->intrinsic);
    const int widths = plain || intrinsic ? usable_widths() : 0;
    for (int i = 0; i < WIDTHS && widths; i++)
        if (!dlsym(RTLD_DEFAULT, self->sleef[i].text) ||
            LLVMGetNamedFunction(unit->module, self->sleef[i].text))
            return 0;
    if (!widths)
        return 0;
    char variants[WIDTHS * 3 * sizeof(word)] = "";
    for (int i = 1; i < widths; i++) {
        kept[i - 1] = LLVMConstPointerCast(declare(unit, self, i), unit->bytes);
        bale_text_append(variants, sizeof variants, "%s_ZGV_LLVM_N%u%s_%s(%s)", i > 1 ? "," : "",
                         self->lanes[i], self->arity == 2 ? "vv" : "v", self->sleef[0].text,
                         self->sleef[i].text);
    }
    LLVMValueRef stand_in = declare(unit, self, 0);
    redirect(unit, plain, stand_in, variants);
    redirect(unit, intrinsic, stand_in, variants);
    return (unsigned)widths - 1;
}

void bale_offer_vector_maths(const bale_unit *unit) {
    /* Clang calls the C library's sqrt only for the sake of errno. */
    for (int single = 0; single < 2; single++) {
        family root = family_of(unit, "sqrt", 1, single);
        const unsigned id = LLVMLookupIntrinsicID("llvm.sqrt", strlen("llvm.sqrt"));
        redirect(unit, find(unit, &root, &root.plain),
                 LLVMGetIntrinsicDeclaration(unit->module, id, &root.element, 1), NULL);
    }
    LLVMValueRef kept[2 * BALE_COUNT(names) * WIDTHS];
    unsigned count = 0;
    for (int i = 0; i < 2 * BALE_COUNT(names); i++) {
        const family self = family_at(unit, i);
        count += offer(kept + count, unit, &self);
    }
    LLVMValueRef list = LLVMConstArray(unit->bytes, kept, count);
    if (count)
        LLVMSetInitializer(LLVMAddGlobal(unit->module, LLVMTypeOf(list), keeper), list);
}

/* SLEEF need not be visible to the linker, so it is called by its address. */
static LLVMValueRef address_of(const bale_unit *unit, const word *name, LLVMValueRef like) {
    return LLVMConstIntToPtr(bale_emit_size(unit, (intptr_t)dlsym(RTLD_DEFAULT, name->text)),
                             LLVMTypeOf(like));
}

static LLVMValueRef owner_of(LLVMValueRef call) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
}

static bool calls_any(LLVMValueRef caller, const LLVMValueRef *functions, int count) {
    for (int i = 0; i < count; i++)
        for (LLVMUseRef use = functions[i] ? LLVMGetFirstUse(functions[i]) : NULL; use;
             use = LLVMGetNextUse(use))
            if (call_of(use, functions[i]) && owner_of(LLVMGetUser(use)) == caller)
                return true;
    return false;
}

static void settle(const bale_unit *unit, const family *self) {
    LLVMValueRef functions[WIDTHS];
    for (int i = 0; i < WIDTHS; i++)
        functions[i] = LLVMGetNamedFunction(unit->module, self->sleef[i].text);
    LLVMValueRef stand_in = functions[0];
    for (LLVMUseRef use = stand_in ? LLVMGetFirstUse(stand_in) : NULL, next; use; use = next) {
        next = LLVMGetNextUse(use);
        LLVMValueRef call = call_of(use, stand_in);
        if (call && !calls_any(owner_of(call), functions + 1, WIDTHS - 1))
            retarget(call, address_of(unit, &self->plain, stand_in));
    }
    for (int i = 0; i < WIDTHS; i++)
        if (functions[i] && LLVMIsDeclaration(functions[i]))
            LLVMReplaceAllUsesWith(functions[i], address_of(unit, &self->sleef[i], functions[i]));
}

void bale_settle_vector_maths(const bale_unit *unit) {
    LLVMValueRef list = LLVMGetNamedGlobal(unit->module, keeper);
    if (!list)
        return;
    LLVMDeleteGlobal(list);
    for (int i = 0; i < 2 * BALE_COUNT(names); i++) {
        const family self = family_at(unit, i);
        settle(unit, &self);
    }
}
