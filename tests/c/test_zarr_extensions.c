/* Chunks of pack, and what else Zarr has beyond its core, through the public headers. */
#include "support.h"

enum { ROWS = 9, COLUMNS = 131, ITEMS = ROWS * COLUMNS };

/* The buffers have no byte to spare, which the sanitizers check. */
TEST(a_chunk_of_pack_comes_back_or_fails) {
    float *values = malloc(ITEMS * sizeof *values), *found = malloc(ITEMS * sizeof *found);
    for (int i = 0; i < ITEMS; i++)
        values[i] = (float)(i % COLUMNS + random_below(3)) / 4;
    for (bale_favor favor = BALE_FAVOR_BALANCE; favor <= BALE_FAVOR_SIZE; favor++) {
        bale_bytes encoded;
        bale_status status = BALE_ERROR_MEMORY;
        for (long allowed = 0; status == BALE_ERROR_MEMORY; allowed++) {
            meter.allocations_left = allowed;
            status = bale_encode_chunk(&encoded, context, BALE_FLOAT32, SHAPE(ROWS, COLUMNS),
                                       values, &(bale_pack_options){favor}, &error);
            meter.allocations_left = -1;
        }
        OK(status);
        assert_true(encoded.size < ITEMS);
        uint8_t *bytes = memcpy(malloc(encoded.size), encoded.data, encoded.size);
        OK(bale_decode_chunk(found, context, BALE_FLOAT32, ITEMS, bytes, encoded.size, &error));
        assert_memory_equal(found, values, ITEMS * sizeof *values);
        FAILS(bale_decode_chunk(found, context, BALE_FLOAT32, 5, bytes, encoded.size, &error),
              BALE_ERROR_CORRUPT, "5 elements");
        bytes[20]++;
        FAILS(bale_decode_chunk(found, context, BALE_FLOAT32, ITEMS, bytes, encoded.size, &error),
              BALE_ERROR_CORRUPT, "checksum");
        free(bytes);
        bale_bytes_release(&encoded);
    }
    free(values);
    free(found);
}

static void put_file(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_int_equal(fwrite(data, 1, size, file), size);
    fclose(file);
}

TEST(text_in_a_rectilinear_grid_survives_each_failing_allocation) {
    const char *document =
        "{\"zarr_format\": 3, \"node_type\": \"array\", \"shape\": [3], \"data_type\": \"string\","
        "\"fill_value\": \"z\", \"chunk_key_encoding\": \"v2\", \"codecs\": [\"vlen-utf8\"],"
        "\"chunk_grid\": {\"name\": \"rectilinear\", \"configuration\": {\"kind\": \"inline\","
        "\"chunk_shapes\": [[1, 2]]}}}";
    put_file("zarr.json", document, strlen(document));
    put_file("1", "\2\0\0\0\1\0\0\0x\2\0\0\0yy", 15);
    bale_array *array = NULL;
    for (long allowed = 0; !array; allowed++) {
        meter.allocations_left = allowed;
        const bale_status status = bale_open(&array, context, ".", NULL, &error);
        meter.allocations_left = -1;
        assert_true(status == BALE_OK || status == BALE_ERROR_MEMORY);
    }
    bale_bytes text;
    int64_t offsets[4];
    OK(bale_read_strings(&text, offsets, 4, kept(array), &error));
    assert_string_equal(text.data, "zxyy");
    assert_memory_equal(offsets, ((int64_t[]){0, 1, 2, 4}), sizeof offsets);
    bale_bytes_release(&text);
}

RUN_TESTS(CASE(a_chunk_of_pack_comes_back_or_fails),
          CASE(text_in_a_rectilinear_grid_survives_each_failing_allocation))
