/* What the files of this folder share. Each is compiled once per instruction set and type, with
 * ISA, TYPE (such as int16), BITS, and whether it IS_BOOL, IS_SIGNED, IS_FLOAT, IS_HALF, IS_BFLOAT
 * or IS_COMPLEX. A small float is only its bits, and the BITS of a complex number are those of a
 * part. What needs an instruction set of its own is in x86/ and arm/. */
#ifndef BALE_KERNEL_TYPED_TYPED_H
#define BALE_KERNEL_TYPED_TYPED_H

#include "base/util.h"
#include "kernel/kernels.h"

#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b

#define ON_LANES(name) JOIN(_mm512_##name##_epi, BITS) /* AVX-512's function for this width */

#define THIS_TYPE JOIN(BALE_TYPE_, TYPE)

/* T is the element; U and S are the unsigned and the signed integer of its size. */
typedef JOIN(JOIN(uint, BITS), _t) U;
typedef JOIN(JOIN(int, BITS), _t) S;
#if IS_FLOAT && BITS == 32
typedef float T;
#define LIBM(name) name##f
#elif IS_FLOAT
typedef double T;
#define LIBM(name) name
#elif IS_COMPLEX && BITS == 32
typedef float Part;
typedef _Complex float T;
#define LIBM(name) name##f
#elif IS_COMPLEX
typedef double Part;
typedef _Complex double T;
#define LIBM(name) name
#elif IS_SIGNED
typedef S T;
#else
typedef U T;
#endif

#if IS_FLOAT
#define HIGHEST ((T)__builtin_inf())
#define LOWEST (-HIGHEST)
#else
#define HIGHEST ((T)(IS_BOOL ? 1 : (U)-1 >> IS_SIGNED))
#define LOWEST ((T)(IS_SIGNED ? ~HIGHEST : 0))
#endif

/* Any byte but 0 in a caller's bool array is true. */
BALE_INLINE T clean(T x) {
#if IS_BOOL
    return x != 0;
#else
    return x;
#endif
}

/* GCC vectorizes a short loop over lanes well only if it has not unrolled it first. */
#ifdef __clang__
#define ROLLED
#else
#define ROLLED _Pragma("GCC unroll 4")
#endif
#ifdef BALE_SANITIZED /* with a check on each access, unrolled code takes minutes to compile */
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

/* The reducer of one plane that fold.inc has made under `name`. */
#define REDUCER(name, type, finish)                                                                \
    ((bale_reducer){type, 1, name##_rows, name##_columns, name##_merge, finish})

/* Opens the function that enters a file's kernels in the table `kernels`. */
#define INSTALLER(file)                                                                            \
    void INSTALLER_NAME(file)(bale_kernels * kernels);                                             \
    void INSTALLER_NAME(file)(bale_kernels * kernels)
#define INSTALLER_NAME(file) JOIN(JOIN(bale_install_##file##_, TYPE), JOIN(_, ISA))

#endif
