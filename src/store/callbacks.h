/* The stores that callers have mounted (bale/store.h), at URLs that start with "store://". */
#ifndef BALE_STORE_CALLBACKS_H
#define BALE_STORE_CALLBACKS_H

#include "store/store.h"

/* It has every flag. A store that it opens has a type of its own, with those of its callbacks. */
extern const bale_store_type bale_callback_store;

#endif
