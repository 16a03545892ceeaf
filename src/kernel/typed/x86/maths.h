/* SLEEF's vectors and names with AVX2 and AVX-512. */
#ifndef BALE_KERNEL_TYPED_X86_MATHS_H
#define BALE_KERNEL_TYPED_X86_MATHS_H

#include "kernel/typed/typed.h"

#include <immintrin.h>
#include <sleef.h>

#if defined(__AVX512F__) && BITS == 32
typedef __m512 Vector;
#define SLEEF(name, accuracy) Sleef_finz_##name##f16_##accuracy##avx512f
#elif defined(__AVX512F__)
typedef __m512d Vector;
#define SLEEF(name, accuracy) Sleef_finz_##name##d8_##accuracy##avx512f
#elif BITS == 32
typedef __m256 Vector;
#define SLEEF(name, accuracy) Sleef_finz_##name##f8_##accuracy##avx2
#else
typedef __m256d Vector;
#define SLEEF(name, accuracy) Sleef_finz_##name##d4_##accuracy##avx2
#endif

#endif
