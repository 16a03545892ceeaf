/* The number of a layout, and a shard. Its index has no checksum, so every change gets through. */
#include "files.h"

static void describe_sharding(char text[400], const char *shape, const char *codec, bool first) {
    snprintf(
        text, 400,
        "{\"name\": \"sharding_indexed\", \"configuration\": {\"chunk_shape\": %s, \"codecs\": "
        "[%.200s], \"index_codecs\": [\"bytes\"], \"index_location\": \"%s\"}}",
        shape, codec, first ? "start" : "end");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char inner[400], outer[400], text[800];
    if (size == 0)
        return 0;
    describe_sharding(inner, "[1, 4]", "\"bytes\"", *data & 1);
    describe_sharding(outer, "[3, 4]", *data & 2 ? inner : "\"bytes\"", *data & 1);
    snprintf(
        text, sizeof text,
        "{\"zarr_format\": 3, \"node_type\": \"array\", \"shape\": [6, 8], \"data_type\": "
        "\"int16\", \"fill_value\": 0, \"chunk_key_encoding\": \"default\", \"chunk_grid\": "
        "{\"name\": \"regular\", \"configuration\": {\"chunk_shape\": [6, 8]}}, \"codecs\": [%s]}",
        outer);
    document = (content){(const uint8_t *)text, strlen(text)};
    anything = (content){data + 1, size - 1};
    document_path = "store/zarr.json";
    bale_array *array;
    require(bale_open(&array, context_of_files(), "store", NULL, NULL) == BALE_OK);
    use_array(array);
    return 0;
}
