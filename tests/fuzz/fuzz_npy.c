#include "files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    use_file("\x93NUMPY", data, size);
    return 0;
}
