/* Every path leads to one small .npy file. No input gets to name a server. */
#include "files.h"

#include "api/lineage/wire.h"

#define HEADER "\x93NUMPY\1\0\x3a\0{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3)}\n"

/* No mutation would find the name of the file's commit, so the seeds have a placeholder for it. */
static void rename_commits(uint8_t *data, size_t size) {
    static uint8_t name[8];
    bale_array *array;
    bale_bytes bytes;
    if (!bale_load_le(name, sizeof name)) {
        require(bale_open(&array, context_of_files(), "/a.npy", NULL, NULL) == BALE_OK &&
                bale_serialize(&bytes, array, NULL, NULL) == BALE_OK);
        const char *step = memmem(bytes.data, bytes.size, "result", sizeof "result");
        require(step && step[sizeof "result"] == BALE_TAG_COMMIT);
        memcpy(name, step + sizeof "result" + 1, sizeof name);
        bale_bytes_release(&bytes);
        bale_release(array);
    }
    for (uint8_t *at = data; (at = memmem(at, size - (size_t)(at - data), "THE NAME", 8));)
        memcpy(at, name, sizeof name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char file[] = HEADER "\1\0\2\0\3\0\0\0\5\0\6";
    anything = (content){(const uint8_t *)file, sizeof file};
    uint8_t *copy = malloc(size + 1);
    require(copy);
    rename_commits(memcpy(copy, data, size), size);
    bale_array *array;
    bale_group *group;
    bale_bytes again;
    bale_error error = {0};
    if (!memmem(copy, size, "://", 3)) {
        if (bale_group_deserialize(&group, context_of_files(), copy, size, NULL) == BALE_OK)
            bale_group_release(group);
        require(bale_deserialize(&array, context_of_files(), copy, size, NULL, &error) == BALE_OK ||
                *error.message);
        if (array && bale_size(array) < 4096) {
            if (bale_serialize(&again, array, NULL, NULL) == BALE_OK)
                bale_bytes_release(&again);
            use_array(bale_retain(array));
        }
        bale_release(array);
    }
    free(copy);
    return 0;
}
