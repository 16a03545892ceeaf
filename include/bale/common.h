/* Version, limits, and the handles that all topics share. */
#ifndef BALE_COMMON_H
#define BALE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BALE_VERSION "0.2.0"
#define BALE_MAX_DIMS 16

#define BALE_API __attribute__((visibility("default")))
#define BALE_MUST_CHECK __attribute__((warn_unused_result))

#ifdef __cplusplus
#define BALE_BEGIN_DECLS extern "C" {
#define BALE_END_DECLS }
#else
#define BALE_BEGIN_DECLS
#define BALE_END_DECLS
#endif

BALE_BEGIN_DECLS

typedef struct bale_context bale_context;
typedef struct bale_array bale_array;

/* The BALE_VERSION of the library that is loaded. */
BALE_API const char *bale_version(void);

BALE_END_DECLS

#endif
