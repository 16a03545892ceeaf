#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static bale_operand operands[] = {{"a", NULL}, {"b", NULL}};
    bale_context *context = small_context();
    if (!operands[0].array) {
        require(bale_from_buffer(&operands[0].array, context, (int16_t[]){1, -2, 3, 0, 5, 6}, 12,
                                 BALE_INT16, 2, (int64_t[]){2, 3}, NULL, NULL) == BALE_OK);
        require(bale_linspace(&operands[1].array, context, NULL, -1, 1, 3, true, NULL, NULL) ==
                BALE_OK);
    }
    char *text = strndup((const char *)data, size);
    bale_array *result;
    if (text && bale_evaluate(&result, context, text, operands, 2, NULL) == BALE_OK) {
        int64_t shape[BALE_MAX_DIMS];
        bale_shape(shape, result);
        if (bale_size(result) < 4096)
            read_some(result);
        bale_release(result);
    }
    free(text);
    return 0;
}
