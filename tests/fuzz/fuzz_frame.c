#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bale_array *array;
    bale_bytes json;
    if (bale_from_bytes(&array, small_context(), data, size, &(bale_bytes_options){true}, NULL) !=
        BALE_OK)
        return 0;
    bale_info info;
    bale_describe(&info, array);
    read_some(array);
    if (bale_attributes_json(&json, array, NULL) == BALE_OK)
        bale_bytes_release(&json);
    bale_release(array);
    return 0;
}
