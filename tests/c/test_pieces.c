#include "support.h"

static const bale_storage small = {BALE_CODEC_ZSTD, 0, {1, {2}}};

TEST(chunks_are_taken_out_chosen_and_joined) {
    bale_array *a = counting(BALE_INT16, SHAPE(5), &small), *piece, *chosen, *joined;
    bale_info info;
    assert_int_equal(bale_chunk_count(a), 3);
    OK(bale_chunk(&piece, a, 1, NULL, &error));
    HOLDS(kept(piece), 2, 3);
    OK(bale_from_chunks(&chosen, a, (int64_t[]){2, 0, 0}, 3, SHAPE(6), NULL, &error));
    HOLDS(kept(chosen), 4, 0, 0, 1, 0, 1);
    OK(bale_concatenate(&joined, (bale_array *[]){piece, a, piece}, 3, 0, &error));
    HOLDS(kept(joined), 2, 3, 0, 1, 2, 3, 4, 2, 3);
    OK(bale_compute(&joined, joined, &(bale_storage){BALE_CODEC_SAME}, &error));
    bale_describe(&info, kept(joined));
    assert_true(info.storage.codec == BALE_CODEC_ZSTD && info.storage.chunks.length[0] == 2);
    OK(bale_chunk(&piece, a, 1, &(bale_storage){.level = 9}, &error));
    bale_describe(&info, kept(piece));
    assert_true(info.storage.codec == BALE_CODEC_ZSTD && info.storage.level == 9);
    FAILS(bale_chunk(&piece, a, 3, NULL, &error), BALE_ERROR_INDEX, "3");
}

TEST(an_iterator_reads_and_writes_blocks_of_any_shape) {
    bale_array *a = counting(BALE_INT32, SHAPE(2, 3), &(bale_storage){.path = "a.b2nd"});
    for (int commit = 0; commit < 2; commit++) {
        bale_iterator *iterator;
        bale_piece piece;
        int32_t mine[4];
        OK(bale_iterator_new(&iterator, a, &(bale_iterator_options){{2, {2, 2}}, true}, &error));
        assert_int_equal(bale_iterator_block_bytes(iterator), sizeof mine);
        OK(bale_iterator_next(&piece, iterator, mine, sizeof mine, &error));
        assert_memory_equal(mine, ((int32_t[]){0, 1, 3, 4}), sizeof mine);
        mine[3] = 40;
        OK(bale_iterator_next(&piece, iterator, NULL, 0, &error));
        assert_true(piece.index == 1 && piece.origin[1] == 2 && piece.shape[1] == 1);
        ((int32_t *)piece.data)[1] *= 10;
        OK(bale_iterator_next(&piece, iterator, NULL, 0, &error));
        assert_null(piece.data);
        if (commit)
            OK(bale_iterator_commit(iterator, &error));
        bale_iterator_release(iterator);
    }
    HOLDS(a, 0, 1, 2, 3, 40, 50);
}

TEST(an_iterator_takes_back_a_block_that_was_changed_late) {
    bale_array *a = counting(BALE_INT32, SHAPE(5), NULL);
    bale_iterator *iterator;
    bale_piece piece;
    int32_t blocks[3][2];
    OK(bale_iterator_new(&iterator, a, &(bale_iterator_options){{1, {2}}, true}, &error));
    for (int i = 0; i < 3; i++)
        OK(bale_iterator_next(&piece, iterator, blocks[i], sizeof blocks[i], &error));
    blocks[0][1] = 10;
    blocks[2][0] = 40;
    OK(bale_iterator_put(iterator, (int64_t[]){0}, blocks[0], &error));
    OK(bale_assign(a, &(bale_index){BALE_INDEX_AT, 2}, 1, evaluated("a[3] * 7", a, NULL), &error));
    FAILS(bale_iterator_put(iterator, (int64_t[]){1}, blocks[0], &error), BALE_ERROR_INDEX,
          "no block starts at 1");
    OK(bale_iterator_commit(iterator, &error));
    FAILS(bale_iterator_put(iterator, (int64_t[]){0}, blocks[0], &error), BALE_ERROR_VALUE,
          "has committed");
    bale_iterator_release(iterator);
    HOLDS(a, 0, 10, 21, 3, 40);
}

RUN_TESTS(CASE(chunks_are_taken_out_chosen_and_joined),
          CASE(an_iterator_reads_and_writes_blocks_of_any_shape),
          CASE(an_iterator_takes_back_a_block_that_was_changed_late))
