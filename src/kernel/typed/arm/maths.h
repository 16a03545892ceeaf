/* SLEEF's vectors and names with NEON. */
#ifndef BALE_KERNEL_TYPED_ARM_MATHS_H
#define BALE_KERNEL_TYPED_ARM_MATHS_H

#include "kernel/typed/typed.h"

#include <arm_neon.h>
#include <sleef.h>

#if BITS == 32
typedef float32x4_t Vector;
#define SLEEF(name, accuracy) Sleef_finz_##name##f4_##accuracy##advsimd
#else
typedef float64x2_t Vector;
#define SLEEF(name, accuracy) Sleef_finz_##name##d2_##accuracy##advsimd
#endif

#endif
