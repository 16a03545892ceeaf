/* bale: N-dimensional arrays that stay compressed while you compute on them.
 *
 * Conventions of every header:
 * - A call that can fail returns BALE_OK or a code, and fills `error` unless that is null.
 *   Outputs come first; a handle that a failed call would have made is null.
 * - A null options pointer, like a zeroed options struct, means the defaults.
 * - A struct's `reserved` is room for later fields. In one that you fill it must be zero, as any
 *   initializer leaves it, or the call fails with BALE_ERROR_UNSUPPORTED.
 * - Every handle that a call makes is the caller's to release. No call takes over a reference.
 * - Any call is safe from any thread unless its comment says otherwise. */
#ifndef BALE_BALE_H
#define BALE_BALE_H

#include "arguments.h"
#include "array.h"
#include "arrow.h"
#include "attributes.h"
#include "blocks.h"
#include "call.h"
#include "change.h"
#include "common.h"
#include "compute.h"
#include "context.h"
#include "create.h"
#include "dtype.h"
#include "error.h"
#include "expression.h"
#include "file.h"
#include "functions/calculus.h"
#include "functions/elementwise.h"
#include "functions/fft.h"
#include "functions/kinds.h"
#include "functions/linalg.h"
#include "functions/ndimage.h"
#include "functions/random.h"
#include "functions/shapes.h"
#include "functions/sorting.h"
#include "functions/statistics.h"
#include "functions/strings.h"
#include "functions/values.h"
#include "group.h"
#include "io.h"
#include "join.h"
#include "labels.h"
#include "pack.h"
#include "parts.h"
#include "physical.h"
#include "pieces.h"
#include "proxy.h"
#include "serialize.h"
#include "storage.h"
#include "store.h"
#include "strided.h"
#include "text.h"
#include "udf.h"

#endif
