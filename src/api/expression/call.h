/* The functions that an expression can call, and how their arguments reach them. */
#ifndef BALE_API_EXPRESSION_CALL_H
#define BALE_API_EXPRESSION_CALL_H

#include "api/expression/value.h"

bool bale_is_callable(const char *name);

bale_status bale_bind_call(bale_array **result, bale_binding *binding, const bale_syntax *call);

#endif
