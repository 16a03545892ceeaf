/* Writers that are cut off, fail once, or meet a rival, at each request to a store of callbacks. */
#include "memory_store.h"

#include <errno.h>

#define URL "store://m/g.zarr"

typedef enum fault { CUT_OFF, ANSWERS_LOST, ONE_FAILURE, RIVAL, FAULTS } fault;

static memory_store store;
static fault planned;
static long requests_left = -1; /* before the fault; negative for none */
static bool broken, met_fault;

static bale_array *of(int64_t count, const double *values) {
    bale_array *array;
    OK(bale_from_buffer(&array, context, values, (size_t)count * sizeof *values, BALE_FLOAT64, 1,
                        &count, NULL, &error));
    return array;
}

static bale_status save(const char *url, int64_t count, const double *values, int format) {
    bale_array *array = of(count, values);
    const bale_status status = bale_save(
        array, url, &(bale_storage){.chunks = {1, {2}}, .overwrite = true, .zarr_format = format},
        &error);
    bale_release(array);
    return status;
}

/* Whether the request is to fail. The rival changes the consolidated metadata under the writer. */
static bool strikes(void) {
    if (requests_left < 0 || requests_left-- > 0)
        return broken;
    met_fault = true;
    broken = planned == CUT_OFF || planned == ANSWERS_LOST;
    if (planned == RIVAL)
        OK(save(URL "/rival", 1, (double[]){9}, 0));
    return planned != RIVAL;
}

static bale_status faulty_get(void *user, bale_reply *reply, const char *key,
                              const bale_byte_range *range, bale_error *cause) {
    return strikes() ? BALE_ERROR_IO : memory_get(user, reply, key, range, cause);
}

static bale_status faulty_list(void *user, bale_reply *reply, const char *prefix,
                               bale_error *cause) {
    return strikes() ? BALE_ERROR_IO : memory_list(user, reply, prefix, cause);
}

static bale_status faulty_put_if(void *user, bool *done, const bale_upload *upload,
                                 bale_error *cause) {
    const bool was_broken = broken, fails = strikes();
    const bool arrives = !fails || (planned == ANSWERS_LOST && !was_broken);
    const bale_status status = arrives ? memory_put_if(user, done, upload, cause) : BALE_OK;
    return fails ? BALE_ERROR_IO : status;
}

static bale_status faulty_put(void *user, const bale_upload *upload, bale_error *cause) {
    return faulty_put_if(user, NULL, upload, cause);
}

static bale_status faulty_remove(void *user, const char *key, bale_error *cause) {
    return strikes() ? BALE_ERROR_IO : memory_remove(user, key, cause);
}

static bale_mount *mount_store(bool conditions) {
    bale_store_callbacks callbacks = memory_callbacks(&store);
    bale_mount *mount;
    callbacks.get = faulty_get;
    callbacks.list = faulty_list;
    callbacks.put = faulty_put;
    callbacks.put_if = conditions ? faulty_put_if : NULL;
    callbacks.remove = faulty_remove;
    OK(bale_mount_store(&mount, context, "store://m", &callbacks, &error));
    return mount;
}

/* Stands in for waiting. */
static void expire_leases(void) {
    for (memory_object *at = store.objects; at; at = at->next)
        if (strstr(at->key, ".bale-lease"))
            at->data[at->size - 4] = ' ', at->data[at->size - 3] = '0';
}

static int count_keys(const char *part) {
    int count = 0;
    for (const memory_object *at = store.objects; at; at = at->next)
        count += strstr(at->key, part) != NULL;
    return count;
}

typedef struct content {
    int64_t count; /* 0 if it is absent */
    double values[8];
} content;

static content content_of(const char *url, bool writable) {
    content found = {0};
    bale_array *array;
    if (bale_open(&array, context, url, &(bale_open_options){.writable = writable}, &error) !=
        BALE_OK) {
        assert_true(error.code == BALE_ERROR_KEY || error.os_error == ENOENT);
        return found;
    }
    found.count = bale_size(array);
    OK(bale_read(found.values, sizeof found.values, array, NULL, NULL, &error));
    bale_release(array);
    return found;
}

static bool is(content found, const content *expected) {
    return found.count == expected->count &&
           memcmp(found.values, expected->values, (size_t)found.count * sizeof(double)) == 0;
}

static const content absent, old = {5, {1, 2, 3, 4, 5}}, sparse = {6, {7, 7, 0, 0, 8, 8}},
                             assigned = {5, {1, -2, -3, -4, 5}},
                             longer = {8, {1, 2, 3, 4, 5, 6, 7, 8}}, shorter = {1, {1}};

static bale_status replace(void) { return save(URL "/a", sparse.count, sparse.values, 0); }
static bale_status remove_it(void) { return bale_remove(context, URL "/a", &error); }

static bale_status change(const content *goal) {
    bale_array *array, *values = of(3, goal == &longer ? goal->values + 5 : goal->values + 1);
    bale_status status = bale_open(&array, context, URL "/a", &(bale_open_options){true}, &error);
    if (status == BALE_OK)
        status = goal == &longer    ? bale_append(array, values, 0, &error)
                 : goal == &shorter ? bale_resize(array, SHAPE(1), NULL, &error)
                                    : bale_assign(array, &(bale_index){BALE_INDEX_RANGE, 1, 4, 1},
                                                  1, values, &error);
    bale_release(values);
    bale_release(array);
    return status;
}

static bale_status assign(void) { return change(&assigned); }
static bale_status append(void) { return change(&longer); }
static bale_status shrink(void) { return change(&shorter); }

static bale_status replace_group(void) {
    bale_group *group;
    OK(bale_open_any(NULL, &group, context, "new.zarr", NULL, &error));
    const bale_status status = bale_group_save(
        group, URL,
        &(bale_storage){.overwrite = true, .zarr_format = count_keys(".zgroup") ? 2 : 3}, NULL,
        &error);
    bale_group_release(group);
    return status;
}

typedef struct job {
    bale_status (*run)(void);
    const content *before, *after;
    bool in_place; /* until the next writer, readers may find a mix */
} job;

static void check_outcome(const job *self, bale_status status, bool conditions) {
    const content read = content_of(URL "/a", false);
    if (!self->in_place)
        assert_true(is(read, self->after) || (status != BALE_OK && is(read, self->before)));
    const content settled = content_of(URL "/a", true);
    assert_true(is(settled, self->after) || (status != BALE_OK && is(settled, self->before)));
    if (planned == RIVAL)
        assert_int_equal(status, BALE_OK);
    if (planned == RIVAL && met_fault && conditions) {
        const memory_object *copy =
            *memory_find(&store, count_keys(".zgroup") ? "g.zarr/.zmetadata" : "g.zarr/zarr.json");
        assert_true(copy && memmem(copy->data, (size_t)copy->size, "\"rival", 6));
    }
    OK(save(URL "/a", 4, (double[]){0, 0, 0, 3}, 0));
    assert_true(is(content_of(URL "/a", false), &(content){4, {0, 0, 0, 3}}));
    OK(bale_remove(context, URL, &error));
    assert_null(store.objects);
}

static void fail_each_request(const job *self, int format, bool conditions) {
    bale_mount *mount = mount_store(conditions);
    for (planned = 0; planned < (self->run == replace_group ? RIVAL : FAULTS); planned++) {
        met_fault = true;
        for (long number = 0; met_fault; number++) {
            OK(save(URL "/other", 1, old.values, format));
            if (self->before->count)
                OK(save(URL "/a", self->before->count, self->before->values, 0));
            met_fault = false;
            requests_left = number;
            const bale_status status = self->run();
            requests_left = -1;
            broken = false;
            expire_leases();
            check_outcome(self, status, conditions);
        }
    }
    bale_mount_release(mount);
}

TEST(a_fault_at_any_request_leaves_the_old_array_or_the_new_one) {
    const job jobs[] = {{replace, &absent, &sparse},     {replace, &old, &sparse},
                        {remove_it, &old, &absent},      {append, &old, &longer},
                        {assign, &old, &assigned, true}, {shrink, &old, &shorter, true},
                        {replace_group, &old, &sparse}};
    OK(save("new.zarr/a", sparse.count, sparse.values, 0));
    for (size_t i = 0; i < COUNT(jobs); i++) {
        fail_each_request(&jobs[i], 3, true);
        fail_each_request(&jobs[i], 2, true);
        fail_each_request(&jobs[i], 2, false);
    }
}

TEST(a_failed_allocation_leaves_the_old_array_or_the_new_one) {
    bale_mount *mount = mount_store(true);
    bale_array *values = kept(of(sparse.count, sparse.values));
    bool failed = true;
    for (long number = 0; failed; number++) {
        OK(save(URL "/a", old.count, old.values, 2));
        meter.allocations_left = number;
        const bale_status status =
            bale_save(values, URL "/a", &(bale_storage){.overwrite = true}, &error);
        failed = meter.allocations_left < 0;
        meter.allocations_left = -1;
        expire_leases();
        const content found = content_of(URL "/a", false);
        assert_true(is(found, &sparse) || (status != BALE_OK && is(found, &old)));
    }
    bale_mount_release(mount);
}

TEST(a_thread_cannot_wait_for_its_own_transaction) {
    bale_mount *mount = mount_store(true);
    bale_array *array;
    OK(save(URL "/a", old.count, old.values, 0));
    OK(bale_open(&array, context, URL "/a", &(bale_open_options){true}, &error));
    OK(bale_begin(array, &error));
    FAILS(replace(), BALE_ERROR_IO, "this thread has a transaction open");
    FAILS(bale_remove(context, URL, &error), BALE_ERROR_IO, "this thread has a transaction open");
    bale_rollback(array);
    bale_release(array);
    assert_int_equal(count_keys(".bale-"), 0);
    bale_mount_release(mount);
}

TEST(parts_show_only_once_their_save_has_ended) {
    bale_mount *mount = mount_store(true);
    bale_array *model = kept(of(old.count, old.values)), *two = kept(of(2, sparse.values));
    bale_parts *parts;
    OK(save(URL, old.count, old.values, 0));
    OK(bale_parts_begin(&parts, model, URL, &(bale_storage){.chunks = {1, {2}}, .overwrite = true},
                        &error));
    char *ticket = strdup(bale_parts_ticket(parts));
    OK(bale_parts_write(two, ticket, (int64_t[]){2}, NULL, &error));
    FAILS(bale_parts_write(two, ticket, (int64_t[]){1}, NULL, &error), BALE_ERROR_VALUE,
          "whole chunks");
    assert_true(is(content_of(URL, false), &old));
    OK(bale_parts_end(parts, true, &error));
    FAILS(bale_parts_write(two, ticket, (int64_t[]){0}, NULL, &error), BALE_ERROR_IO, "has ended");
    assert_true(is(content_of(URL, false), &(content){5, {0, 0, 7, 7, 0}}));
    free(ticket);
    bale_mount_release(mount);
}

RUN_TESTS(CASE(a_fault_at_any_request_leaves_the_old_array_or_the_new_one),
          CASE(a_failed_allocation_leaves_the_old_array_or_the_new_one),
          CASE(a_thread_cannot_wait_for_its_own_transaction),
          CASE(parts_show_only_once_their_save_has_ended))
