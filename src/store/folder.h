/* A folder as a store: a key is the path of a file below it. */
#ifndef BALE_STORE_FOLDER_H
#define BALE_STORE_FOLDER_H

#include "store/store.h"

extern const bale_store_type bale_folder_store;

#endif
