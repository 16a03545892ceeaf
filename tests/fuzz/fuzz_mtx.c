#include "files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!memmem(data, size, "\x89HDF", 4))
        use_file("%%MatrixMarket matrix ", data, size);
    return 0;
}
