/* Errors belong to the caller. The library never prints and never aborts. */
#ifndef BALE_ERROR_H
#define BALE_ERROR_H

#include "common.h"

BALE_BEGIN_DECLS

typedef enum bale_status {
    BALE_OK = 0,
    BALE_ERROR_VALUE,         /* a wrong argument, shape or expression */
    BALE_ERROR_TYPE,          /* the operation does not take this dtype or kind of array */
    BALE_ERROR_INDEX,         /* an index outside the array */
    BALE_ERROR_AXIS,          /* an axis that the array does not have */
    BALE_ERROR_KEY,           /* an attribute that the array does not have */
    BALE_ERROR_OVERFLOW,      /* a number that does not fit its dtype */
    BALE_ERROR_MEMORY,        /* an allocation failed, or the work cannot fit the budget */
    BALE_ERROR_IO,            /* the I/O table failed; `os_error` has its errno */
    BALE_ERROR_CORRUPT,       /* stored data is damaged */
    BALE_ERROR_UNSUPPORTED,   /* a file of another format, or with a feature that bale lacks */
    BALE_ERROR_CANCELLED,     /* the cancel callback asked to stop */
    BALE_ERROR_ZERO_DIVISION, /* weights that sum to zero */
    BALE_ERROR_LINALG,        /* a matrix that has no such decomposition: a singular one, say */
    BALE_ERROR_TIMEOUT        /* the time to wait has run out */
} bale_status;

/* Written only when a call fails, so it needs no initialization. */
typedef struct bale_error {
    bale_status code;
    int os_error;
    char message[1016];
} bale_error;

BALE_END_DECLS

#endif
