/* `bale_check` is a job like any other. */
#include "support.h"

#include <pthread.h>
#include <unistd.h>

enum { CHUNKS = 64, CHUNK = 32768 };

static bale_array *saved(void) {
    const bale_storage storage = {BALE_CODEC_ZLIB, 1, {1, {CHUNK}}, .no_sync = true};
    bale_array *array;
    OK(bale_save(counting(BALE_INT32, SHAPE((int64_t)CHUNKS * CHUNK), NULL), "a.zarr", &storage,
                 &error));
    OK(bale_open(&array, context, "a.zarr", NULL, &error));
    return kept(array);
}

static pthread_t caller;
static int64_t damaged[CHUNKS], damaged_count;

static void note_damage(void *user, const bale_damage *damage) {
    (void)user;
    assert_true(pthread_equal(pthread_self(), caller));
    damaged[damaged_count++] = damage->chunk;
}

TEST(damage_is_told_in_order_on_the_calling_thread) {
    OK(bale_check(NULL, saved(), NULL, NULL, &error));
    for (int chunk = 3; chunk < CHUNKS; chunk += 10) {
        char path[32];
        snprintf(path, sizeof path, "a.zarr/c/%d", chunk);
        assert_int_equal(truncate(path, 20), 0);
    }
    bale_array *array;
    caller = pthread_self();
    OK(bale_open(&array, context, "a.zarr", NULL, &error));
    FAILS(bale_check(NULL, kept(array), note_damage, NULL, &error), BALE_ERROR_CORRUPT,
          "7 of 64 chunks");
    assert_int_equal(damaged_count, 7);
    for (int i = 0; i < 7; i++)
        assert_int_equal(damaged[i], 3 + 10 * i);
}

static void note_progress(void *user, double done) {
    assert_true(done >= *(double *)user);
    *(double *)user = done;
}

static bool is_under_way(void *user) { return *(double *)user > 0; }

TEST(it_shows_progress_and_can_be_cancelled) {
    bale_array *array = saved();
    double done = 0;
    use_settings((bale_settings){
        .threads = 1, .progress = note_progress, .cancel = is_under_way, .user = &done});
    FAILS(bale_check(NULL, array, NULL, NULL, &error), BALE_ERROR_CANCELLED, "");
    assert_true(done > 0 && done < 1);
    done = 0;
    use_settings((bale_settings){.threads = 3, .progress = note_progress, .user = &done});
    OK(bale_check(NULL, array, NULL, NULL, &error));
    assert_true(done == 1);
}

/* Each worker has a chunk of its own, so the peak shows how many there are. */
static long peak_of_check(bale_array *array, int threads, int64_t memory) {
    use_settings((bale_settings){.threads = threads, .memory = memory});
    const long before = meter.bytes;
    meter.peak_bytes = before;
    OK(bale_check(NULL, array, NULL, NULL, &error));
    return meter.peak_bytes - before;
}

TEST(it_takes_as_many_threads_as_the_budget_holds) {
    bale_array *array = saved();
    const long alone = peak_of_check(array, 1, 0);
    assert_true(peak_of_check(array, 16, 0) >= 16L * CHUNK * 4);
    assert_true(alone < 8L * CHUNK * 4);
    assert_true(peak_of_check(array, 16, 2 << 20) <= 2 << 20);
}

RUN_TESTS(CASE(damage_is_told_in_order_on_the_calling_thread),
          CASE(it_shows_progress_and_can_be_cancelled),
          CASE(it_takes_as_many_threads_as_the_budget_holds))
