/* Signatures as text, such as "float64(float64, int32)". */
#ifndef BALE_FUNCTION_SIGNATURE_H
#define BALE_FUNCTION_SIGNATURE_H

#include <bale/udf.h>

typedef struct bale_signature_text {
    char text[16 * (BALE_MAX_ARGUMENTS + 1)];
} bale_signature_text;

/* Use `.text` within the same statement. */
bale_signature_text bale_format_signature(const bale_signature *signature);

#endif
