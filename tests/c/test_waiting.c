/* Waiting for a writer's next commit. */
#include "support.h"

#include <math.h>
#include <pthread.h>

enum { ROUNDS = 8, PATIENCE = 60 };

static const bale_storage places[] = {
    {0},
    {.path = "a.bale", .no_sync = true},
    {.path = "a.b2nd", .no_sync = true},
    {.path = "folder.b2nd", .no_sync = true, .folder = true},
    {.path = "a.zarr", .no_sync = true},
};

static bale_status set_first(bale_array *array, double value) {
    return bale_write(array, &value, sizeof value, (int64_t[]){0}, (int64_t[]){1}, NULL);
}

static double first_of(bale_array *array) {
    bale_number value;
    OK(bale_item_at(&value, array, 0, &error));
    return value.f;
}

/* A handle of another context, which learns of commits only as another process would. */
static bale_array *reader_of(bale_array *array, const char *path) {
    bale_context *own;
    bale_array *reader;
    if (!path)
        return bale_retain(array);
    OK(bale_context_new(&own, NULL, &error));
    OK(bale_open(&reader, own, path, NULL, &error));
    bale_context_release(own);
    return reader;
}

TEST(a_commit_between_two_calls_is_not_lost) {
    for (size_t i = 0; i < COUNT(places); i++) {
        bale_array *a = counting(BALE_FLOAT64, SHAPE(4), &places[i]), *view;
        bale_array *reader = reader_of(a, places[i].path);
        OK(bale_slice(&view, reader, &(bale_index){BALE_INDEX_RANGE, 0, 2}, 1, &error));
        uint64_t seen = 0;
        OK(bale_wait(&seen, view, 0, &error));
        FAILS(bale_wait(&seen, view, 0.002, &error), BALE_ERROR_TIMEOUT, "no commit came");
        for (int round = 1; round <= 2; round++) {
            OK(set_first(a, round));
            OK(bale_wait(&seen, view, 0, &error));
        }
        OK(bale_attribute_set(a, "units", BALE_AS_JSON, "\"K\"", 3, &error));
        OK(bale_wait(&seen, reader, 0, &error));
        FAILS(bale_wait(&seen, reader, 0, &error), BALE_ERROR_TIMEOUT, "");
        bale_release(view);
        bale_release(reader);
    }
}

/* The two take turns through two arrays, so each commit is the last until it has been noticed. */
typedef struct echo {
    bale_array *in, *out;
    bale_status status;
} echo;

static void *answer(void *user) {
    echo *self = user;
    bale_number value = bale_float(0);
    for (uint64_t seen = 0; self->status == BALE_OK && value.f < ROUNDS;) {
        const double former = value.f;
        self->status = bale_wait(&seen, self->in, PATIENCE, NULL);
        if (self->status == BALE_OK)
            self->status = bale_item_at(&value, self->in, 0, NULL);
        if (self->status == BALE_OK && value.f > former)
            self->status = set_first(self->out, value.f);
    }
    return NULL;
}

TEST(a_sleeping_reader_wakes_for_each_commit) {
    for (size_t i = 0; i < COUNT(places); i++) {
        bale_array *a = counting(BALE_FLOAT64, SHAPE(4), &places[i]);
        echo other = {reader_of(a, places[i].path), counting(BALE_FLOAT64, SHAPE(4), NULL)};
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, answer, &other), 0);
        uint64_t seen = 0;
        for (int round = 1; round <= ROUNDS; round++) {
            OK(set_first(a, round));
            if (round == ROUNDS / 2) /* it puts another file in the place of the one watched */
                OK(bale_compact(a, &error));
            while (first_of(other.out) < round) /* sooner than the other's last look */
                OK(bale_wait(&seen, other.out, PATIENCE / 2.0, &error));
        }
        pthread_join(thread, NULL);
        assert_int_equal(other.status, BALE_OK);
        bale_release(other.in);
    }
}

static bool cancel(void *user) {
    bale_close(user);
    return !user;
}

TEST(cancelling_and_closing_end_the_wait) {
    bale_context *own;
    bale_array *a;
    uint64_t seen = 0;
    OK(bale_context_new(&own, NULL, &error));
    OK(bale_zeros(&a, own, NULL, SHAPE(4), &places[1], &error));
    OK(bale_wait(&seen, a, INFINITY, &error));
    OK(bale_context_configure(own, &(bale_settings){.cancel = cancel}, &error));
    FAILS(bale_wait(&seen, a, INFINITY, &error), BALE_ERROR_CANCELLED, "");
    OK(bale_context_configure(own, &(bale_settings){.cancel = cancel, .user = a}, &error));
    FAILS(bale_wait(&seen, a, INFINITY, &error), BALE_ERROR_VALUE, "closed");
    bale_release(a);
    bale_context_release(own);
}

TEST(what_could_never_wake_is_refused) {
    bale_array *a = counting(BALE_FLOAT64, SHAPE(4), NULL), *other;
    uint64_t seen = 0;
    FAILS(bale_wait(&seen, a, NAN, &error), BALE_ERROR_VALUE, "timeout");
    OK(bale_begin(a, &error));
    FAILS(bale_wait(&seen, a, 1, &error), BALE_ERROR_VALUE, "transaction");
    bale_rollback(a);
    OK(bale_snapshot(&other, a, &error));
    FAILS(bale_wait(&seen, kept(other), 1, &error), BALE_ERROR_TYPE, "gets no commits");
    OK(bale_strided_new(&other, context, BALE_INT8, SHAPE(4), NULL, &error));
    FAILS(bale_wait(&seen, kept(other), 1, &error), BALE_ERROR_TYPE, "gets no commits");
    OK(bale_save(a, "a.npy", NULL, &error));
    OK(bale_open(&other, context, "a.npy", &(bale_open_options){.writable = true}, &error));
    FAILS(bale_wait(&seen, kept(other), 1, &error), BALE_ERROR_TYPE, "a.npy gets no commits");

    bale_io blind = *bale_default_io();
    bale_context *own;
    blind.watch = NULL;
    OK(bale_context_new(&own, &(bale_context_options){.io = &blind}, &error));
    OK(bale_zeros(&other, own, NULL, SHAPE(4), &places[1], &error));
    FAILS(bale_wait(&seen, other, 1, &error), BALE_ERROR_UNSUPPORTED, "cannot watch");
    bale_release(other);
    bale_context_release(own);
}

RUN_TESTS(CASE(a_commit_between_two_calls_is_not_lost),
          CASE(a_sleeping_reader_wakes_for_each_commit), CASE(cancelling_and_closing_end_the_wait),
          CASE(what_could_never_wake_is_refused))
