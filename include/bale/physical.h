/* Stored numbers and physical values.
 *
 * An array that is opened from a file shows physical values, by its attributes `scale_factor`,
 * `add_offset`, `_FillValue`, `missing_value` and `_Unsigned`, and by its format's own masks. A
 * write to it encodes, and a copy to .bale, .b2nd or Zarr keeps the stored numbers.
 * docs/values.md has the rules. */
#ifndef BALE_PHYSICAL_H
#define BALE_PHYSICAL_H

#include "array.h"
#include "storage.h"

BALE_BEGIN_DECLS

/* The names of the attributes that can explain stored numbers, up to a null. */
BALE_API const char *const *bale_packing_attributes(void);

/* Whether a copy with this storage, which may be null, takes the stored numbers. One in memory, in
 * a format without attributes, with a dtype or with a lossy codec takes the physical values. */
BALE_API bool bale_keeps_stored_values(const bale_storage *storage);

/* What a copy of `array` in a file would hold, as a read-only snapshot: its stored numbers, with
 * the attributes that explain them. It is `array` itself if that shows no physical values. */
BALE_API BALE_MUST_CHECK bale_status bale_stored_values(bale_array **stored, bale_array *array,
                                                        bale_error *error);

/* Takes the elements of `values` as physical ones, and encodes them in `dtype` by the attributes of
 * `values`, which the lazy result keeps. Computing it fails with BALE_ERROR_VALUE at a value that
 * does not fit. */
BALE_API BALE_MUST_CHECK bale_status bale_encode_values(bale_array **stored, bale_array *values,
                                                        const bale_dtype *dtype, bale_error *error);

BALE_END_DECLS

#endif
