/* An array's metadata, a NUL, and what each of its chunks holds. */
#include "files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const size_t length = strnlen((const char *)data, size), skip = length + (length < size);
    document = (content){data, length};
    anything = (content){data + skip, size - skip};
    document_path = memmem(data, length, "node_type", 9) ? "store/zarr.json" : "store/.zarray";
    use_path("store");
    return 0;
}
