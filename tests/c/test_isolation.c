/* What a call sees while others commit, what keeps its values, and the room of a transaction. */
#include "support.h"

#include <sys/stat.h>

#define RANGE(start, stop) ((bale_index){BALE_INDEX_RANGE, start, stop, 1})
#define AT(position) ((bale_index){BALE_INDEX_AT, position})

static bale_array *rival, *one;

/* Another writer adds 1 to all elements whenever the reader looks for the latest commit. */
static int commit_and_inspect(void *user, const char *path, bale_file_state *state) {
    if (rival && bale_update(rival, "add", one, NULL) != BALE_OK)
        abort();
    return bale_default_io()->inspect(user, path, state);
}

static bale_array *sliced(bale_array *array, bale_index key) {
    bale_array *result;
    OK(bale_slice(&result, array, &key, 1, &error));
    return kept(result);
}

static void check_alike(bale_array *a, bale_array *b) {
    int64_t x[2], y[2];
    OK(bale_read(x, sizeof x, kept(a), NULL, NULL, &error));
    OK(bale_read(y, sizeof y, kept(b), NULL, NULL, &error));
    assert_true(x[0] > 0 && x[0] == y[1]);
}

TEST(a_call_sees_one_commit_through_all_views_and_handles) {
    bale_io io = *bale_default_io();
    io.inspect = commit_and_inspect;
    bale_context *reader;
    bale_array *writer, *a, *b, *doubled, *result, *two[2];
    OK(bale_context_new(&reader, &(bale_context_options){.io = &io}, &error));
    OK(bale_zeros(&writer, context, BALE_INT64, SHAPE(4),
                  &(bale_storage){.path = own_file, .no_sync = true}, &error));
    OK(bale_scalar(&one, context, NULL, bale_int(1), &error));
    OK(bale_open(&a, reader, own_file, &(bale_open_options){.as_stored = true}, &error));
    OK(bale_open(&b, reader, own_file, &(bale_open_options){.as_stored = true}, &error));
    OK(bale_attribute_set(writer, "scale_factor", BALE_AS_JSON, "2.0", 3, &error));
    OK(bale_open(&doubled, reader, own_file, NULL, &error));
    kept(one);
    rival = kept(writer);
    bale_array *first = sliced(kept(a), RANGE(0, 2));
    bale_array *seconds[] = {sliced(a, RANGE(2, 4)), sliced(kept(b), RANGE(2, 4))};
    for (size_t i = 0; i < COUNT(seconds); i++) {
        bale_array *operands[] = {first, seconds[i]};
        OK(bale_apply(&result, "subtract", operands, 2, &error));
        HOLDS(kept(result), 0, 0);
        OK(bale_evaluate(&result, reader, "x - y",
                         (bale_operand[]){{"x", first}, {"y", seconds[i]}}, 2, &error));
        HOLDS(kept(result), 0, 0);
        OK(bale_concatenate(&result, operands, 2, 0, &error));
        check_alike(bale_retain(sliced(kept(result), RANGE(0, 2))),
                    bale_retain(sliced(result, RANGE(2, 4))));
        OK(bale_compute_all(two, operands, NULL, 2, &error));
        check_alike(two[0], two[1]);
        OK(bale_pin(two, operands, 2, &error));
        check_alike(two[0], two[1]);
    }
    OK(bale_apply(&result, "divide", (bale_array *[]){kept(doubled), a}, 2, &error));
    HOLDS(kept(result), 2, 2, 2, 2);
    rival = NULL;
    assert_true(bale_commits_to_file(sliced(writer, RANGE(0, 2))) && !bale_commits_to_file(a));
    bale_context_release(reader);
}

TEST(elements_and_snapshots_of_wrapped_memory_are_copies) {
    int32_t values[] = {1, 2};
    bale_array *w, *snapshot, *pinned;
    OK(bale_wrap(&w, context, values, BALE_INT32, SHAPE(2), NULL, &error));
    OK(bale_snapshot(&snapshot, kept(w), &error));
    OK(bale_pin(&pinned, &w, 1, &error));
    bale_array *element = sliced(w, AT(0));
    values[0] = 7;
    HOLDS(kept(snapshot), 1, 2);
    HOLDS(element, 1);
    HOLDS(kept(pinned), 7, 2);
    FAILS(bale_assign(element, NULL, 0, element, &error), BALE_ERROR_VALUE, "read-only snapshot");
}

TEST(a_row_of_a_sparse_array_is_read_only) {
    bale_array *s = evaluated("sparse_array(a)", counting(BALE_INT32, SHAPE(2, 2), NULL), NULL);
    bale_array *row = sliced(s, AT(1));
    FAILS(bale_update(row, "add", row, &error), BALE_ERROR_VALUE, "read-only snapshot");
    OK(bale_assign(s, &AT(0), 1, row, &error));
    HOLDS(s, 2, 3, 2, 3);
}

static int64_t file_size(void) {
    struct stat file;
    assert_int_equal(stat(own_file, &file), 0);
    return file.st_size;
}

TEST(a_transaction_uses_the_room_of_its_replaced_chunks_again) {
    bale_array *a = counting(BALE_INT64, SHAPE(1000),
                             &(bale_storage){BALE_CODEC_NONE, .path = own_file}),
               *early = NULL;
    const int64_t before = file_size();
    OK(bale_begin(a, &error));
    for (int i = 1; i <= 40; i++) {
        bale_array *value;
        OK(bale_scalar(&value, context, NULL, bale_int(-i), &error));
        OK(bale_assign(a, &AT(0), 1, value, &error));
        bale_release(value);
        early = i == 3 ? evaluated("a[:2] + 0", a, NULL) : early;
    }
    assert_in_range(file_size(), before, 4 * before);
    OK(bale_commit(a, &error));
    HOLDS(early, -3, 1);
    HOLDS(sliced(a, RANGE(0, 2)), -40, 1);
    OK(bale_check(NULL, a, NULL, NULL, &error));
}

RUN_TESTS(IN_BOTH_FORMATS(a_call_sees_one_commit_through_all_views_and_handles),
          CASE(elements_and_snapshots_of_wrapped_memory_are_copies),
          CASE(a_row_of_a_sparse_array_is_read_only),
          IN_BOTH_FORMATS(a_transaction_uses_the_room_of_its_replaced_chunks_again))
