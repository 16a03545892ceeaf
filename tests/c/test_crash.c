/* Every changing operation, under a power loss at each of its steps and with each call failed. */
#include "disk.h"

#include <xxhash.h>

static const int64_t row[24] = {7, 8, 9}, noise_shape[] = {24};
static bale_storage storage;
static const char *composite; /* what makes one of the dense array `a`; or null */
static bool in_group;     /* the array is the member "a" among others, some of which a tag keeps */
static bale_group *group; /* of the array that is being changed */

typedef bale_status operation(bale_array *array, bale_array *rows);

static bale_status assign(bale_array *array, bale_array *rows) {
    return bale_assign(array, &(bale_index){BALE_INDEX_RANGE, 3, 11, 1}, 1, rows, &error);
}
static bale_status update(bale_array *array, bale_array *rows) {
    return bale_update(array, "add", rows, &error);
}
static bale_status append(bale_array *array, bale_array *rows) {
    return bale_append(array, rows, 0, &error);
}
static bale_status insert(bale_array *array, bale_array *rows) {
    return bale_insert(array, 1, rows, 0, &error);
}
static bale_status cut(bale_array *array, bale_array *rows) {
    (void)rows;
    return bale_delete(array, 2, 9, 1, &error);
}
static bale_status grow(bale_array *array, bale_array *rows) {
    (void)rows;
    return bale_resize(array, SHAPE(30, 40), NULL, &error);
}
static bale_status clear(bale_array *array, bale_array *rows) {
    (void)rows;
    return bale_resize(array, SHAPE(0, 24), NULL, &error);
}
static bale_status label(bale_array *array, bale_array *rows) {
    (void)rows;
    return bale_attribute_set(array, "units", BALE_AS_JSON, "[\"K\", 1]", 8, &error);
}
static bale_status unlabel(bale_array *array, bale_array *rows) {
    (void)rows;
    return bale_attribute_delete(array, "title", &error);
}
static bale_status compact(bale_array *array, bale_array *rows) {
    (void)rows;
    return bale_compact(array, &error);
}

static bale_status transact(bale_array *array, bale_array *rows) {
    bale_status status = bale_begin(array, &error);
    if (status != BALE_OK)
        return status;
    operation *steps[] = {assign, append, label, update};
    for (size_t i = 0; i < COUNT(steps) && status == BALE_OK; i++)
        status = steps[i](array, rows);
    if (status == BALE_OK)
        return bale_commit(array, &error);
    bale_rollback(array);
    return status;
}

static bale_status save_over(bale_array *array, bale_array *rows) {
    bale_array *sum;
    bale_status status = bale_apply(&sum, "add", (bale_array *[]){array, rows}, 2, &error);
    if (status == BALE_OK)
        status = bale_save(sum, storage.path, &storage, &error);
    bale_release(sum);
    return status;
}

static operation *const operations[] = {assign, update, append,  insert,  cut,      grow,
                                        clear,  label,  unlabel, compact, transact, save_over};

static bale_status put(bale_array *array, bale_array *rows) {
    (void)rows;
    return bale_group_put(group, "new/deep/copy", array, NULL, &error);
}
static bale_status drop(bale_array *array, bale_array *rows) {
    (void)array, (void)rows;
    return bale_group_remove(group, "sub", &error);
}
static bale_status tag(bale_array *array, bale_array *rows) {
    (void)array, (void)rows;
    return bale_group_tag(group, "second", &error);
}
static bale_status untag(bale_array *array, bale_array *rows) {
    (void)array, (void)rows;
    return bale_group_untag(group, "first", &error);
}
static bale_status label_group(bale_array *array, bale_array *rows) {
    (void)array, (void)rows;
    return bale_group_attribute_set(group, "n", BALE_INT8, "1", &error);
}
static bale_status save_member(bale_array *array, bale_array *rows) {
    (void)rows;
    return bale_save(array, "/a.bale::sub", &(bale_storage){.overwrite = true}, &error);
}
static bale_status append_to_other(bale_array *array, bale_array *rows) {
    bale_status status = bale_group_get(&array, NULL, group, "sub/b", &error);
    if (status == BALE_OK)
        status = append(array, rows);
    bale_release(array);
    return status;
}

static bale_status transact_on_group(bale_array *array, bale_array *rows) {
    bale_status status = bale_group_begin(group, &error);
    if (status != BALE_OK)
        return status;
    operation *steps[] = {append, append_to_other, put, label_group, drop};
    for (size_t i = 0; i < COUNT(steps) && status == BALE_OK; i++)
        status = steps[i](array, rows);
    if (status == BALE_OK)
        return bale_group_commit(group, &error);
    bale_group_rollback(group);
    return status;
}

static operation *const group_operations[] = {put,     drop,        tag,         untag,
                                              compact, label_group, save_member, transact_on_group};

/* Of the shape, the values and the attributes. Reading them must succeed. */
static uint64_t fingerprint(bale_array *array) {
    static int64_t values[2 + 40 * 40];
    bale_bytes json;
    bale_array *dense;
    bale_shape(values, array);
    OK(bale_evaluate(&dense, bale_context_of(array), "to_dense(a)", &(bale_operand){"a", array}, 1,
                     &error));
    OK(bale_read(values + 2, sizeof values - 16, dense, NULL, NULL, &error));
    bale_release(dense);
    OK(bale_attributes_json(&json, array, &error));
    const uint64_t seed = XXH3_64bits(json.data, json.size);
    bale_bytes_release(&json);
    return XXH3_64bits_withSeed(values, 16 + (size_t)(values[0] * values[1] * 8), seed);
}

/* Of its attributes, and of the names and the arrays of all members. */
static uint64_t fingerprint_of_group(bale_group *root) {
    bale_bytes names, json;
    int64_t count;
    OK(bale_group_list(&count, &names, root, &error));
    OK(bale_group_attributes_json(&json, root, &error));
    uint64_t found =
        XXH3_64bits_withSeed(names.data, names.size, XXH3_64bits(json.data, json.size));
    for (const char *name = names.data; count-- > 0; name += strlen(name) + 1) {
        bale_array *array;
        if (bale_group_get(&array, NULL, root, name, NULL) == BALE_OK)
            found = 31 * found + fingerprint(array);
        bale_release(array);
    }
    bale_bytes_release(&names);
    bale_bytes_release(&json);
    return found;
}

typedef struct subject {
    bale_array *array, *rows;
    bale_group *group;
} subject;

static subject open_subject(bale_context *owner, bale_open_options options) {
    subject made = {0};
    OK(bale_open_any(&made.array, &made.group, owner, storage.path, &options, &error));
    if (made.group)
        OK(bale_group_get(&made.array, NULL, made.group, "a", &error));
    return made;
}

static void release_subject(subject made) {
    bale_release(made.array);
    bale_release(made.rows);
    bale_group_release(made.group);
}

/* Of all that the handles show, and what the file has at each tag. */
static uint64_t fingerprint_of(subject own) {
    bale_bytes log = {0};
    int64_t count = 0;
    uint64_t found = fingerprint(own.array);
    if (own.group) {
        found += fingerprint_of_group(own.group);
        OK(bale_group_log(&count, &log, own.group, &error));
    }
    for (int64_t i = 1; i < count; i++) {
        const char *name = ((bale_log_entry *)log.data)[i].tag;
        const subject older =
            open_subject(bale_context_of(own.array), (bale_open_options){.tag = name});
        found += XXH3_64bits_withSeed(name, strlen(name), fingerprint_of_group(older.group));
        release_subject(older);
    }
    bale_bytes_release(&log);
    return found;
}

static uint64_t fingerprint_in(bale_context *owner) {
    const subject opened = open_subject(owner, (bale_open_options){0});
    const uint64_t found = fingerprint_of(opened);
    release_subject(opened);
    return found;
}

/* Puts a group in the place of the array's file. */
static void make_group(subject *made) {
    bale_context *owner = bale_context_of(made->array);
    bale_group *members;
    OK(bale_group_new(&members, owner, &error));
    OK(bale_group_add(members, "a", made->array, &error));
    OK(bale_group_add(members, "sub/b", made->array, &error));
    OK(bale_group_save(members, storage.path, &storage, NULL, &error));
    bale_group_release(members);
    bale_release(made->array);
    const subject opened = open_subject(owner, (bale_open_options){true, storage.no_sync});
    *made = (subject){opened.array, made->rows, opened.group};
    OK(bale_group_tag(made->group, "first", &error));
}

/* A file that has dead space and an attribute, or one without any rows. */
static subject make_subject(bale_context *owner, int64_t length) {
    static int64_t values[14 * 24];
    for (size_t i = 0; i < COUNT(values); i++)
        values[i] = (int64_t)XXH3_64bits(&i, sizeof i);
    subject made = {0};
    OK(bale_from_buffer(&made.rows, owner, row, sizeof row, BALE_INT64, 1, noise_shape, NULL,
                        &error));
    OK(bale_from_buffer(&made.array, owner, values, (size_t)length * sizeof row, BALE_INT64,
                        SHAPE(length, 24), &storage, &error));
    if (composite) {
        bale_array *lazy;
        OK(bale_evaluate(&lazy, owner, composite, &(bale_operand){"a", made.array}, 1, &error));
        bale_release(made.array);
        OK(bale_compute(&made.array, lazy,
                        &(bale_storage){BALE_CODEC_LZ4, .path = storage.path, .overwrite = true},
                        &error));
        bale_release(lazy);
    }
    if (in_group)
        make_group(&made);
    group = made.group;
    OK((composite ? append : update)(made.array, made.rows));
    OK(bale_attribute_set(made.array, "title", BALE_AS_BYTES, "noise", 5, &error));
    return made;
}

/* A disk with a context of its own. */
typedef struct machine {
    disk *medium;
    bale_io io;
    bale_context *context;
} machine;

static void start_machine(machine *self, bool counted) {
    self->medium = disk_new();
    self->io = disk_io(self->medium);
    const bale_io io = counted ? counting_io(&self->io) : self->io;
    OK(bale_context_new(&self->context,
                        &(bale_context_options){{.threads = 1}, counting_allocator(), &io},
                        &error));
}

static void stop_machine(machine *self) {
    bale_context_release(self->context);
    disk_release(self->medium);
}

static uint64_t before, after;

static void find_outcomes(operation *change, int64_t length) {
    machine model;
    start_machine(&model, false);
    const subject made = make_subject(model.context, length);
    before = fingerprint_of(made);
    OK(change(made.array, made.rows));
    after = fingerprint_of(made);
    assert_true(before != after || change == compact);
    release_subject(made);
    stop_machine(&model);
}

static machine rebooted;
static long losses;

/* What is left is the old or the new array, and takes further commits. */
static uint64_t survivor(void) {
    const subject left = open_subject(rebooted.context, (bale_open_options){.writable = true});
    bale_array *array = left.array;
    const uint64_t found = fingerprint_of(left);
    assert_true(found == before || found == after);
    OK(bale_attribute_set(array, "next", BALE_AS_BYTES, "", 0, &error));
    OK(bale_attribute_delete(array, "next", &error));
    assert_true(fingerprint_in(rebooted.context) == found);
    release_subject(left);
    losses++;
    return found;
}

/* Many losses leave the same, which needs trying only once. */
static uint64_t tried[4096];

static void lose_power(disk *medium) {
    for (int i = 0; i < (storage.no_sync ? 1 : 7); i++) {
        disk_become(rebooted.medium, medium, i == 0 ? LOSE_NOTHING : i == 1 ? LOSE_ALL : LOSE_SOME);
        const uint64_t print = disk_print(rebooted.medium);
        if (tried[print % COUNT(tried)] != print)
            survivor();
        tried[print % COUNT(tried)] = print;
    }
}

static void under_power_loss(operation *change, int64_t length) {
    machine own;
    find_outcomes(change, length);
    start_machine(&own, false);
    start_machine(&rebooted, false);
    memset(tried, 0, sizeof tried);
    const subject made = make_subject(own.context, length);
    disk_watch(own.medium, lose_power);
    OK(change(made.array, made.rows));
    disk_become(rebooted.medium, own.medium, storage.no_sync ? LOSE_NOTHING : LOSE_ALL);
    assert_true(survivor() == after);
    release_subject(made);
    stop_machine(&rebooted);
    stop_machine(&own);
}

static void for_each_operation(void (*run)(operation *change, int64_t length), bool no_sync) {
    const char *path = has_folders() ? "/a.b2nd" : "/a.bale";
    for (int folder = 0; folder <= has_folders(); folder++) {
        storage = (bale_storage){BALE_CODEC_LZ4, 0,    {2, {8, 16}}, {2, {4, 16}},
                                 path,           true, folder,       no_sync};
        for (size_t i = 0; i < COUNT(operations); i++)
            run(operations[i], 14);
        run(append, 0);
        run(label, 0);
    }
    in_group = !has_folders();
    for (size_t i = 0; in_group && i < COUNT(group_operations); i++)
        run(group_operations[i], 14);
    in_group = false;
    static const struct {
        const char *composite;
        operation *change;
    } cases[] = {{"sparse_array(a)", append},
                 {"sparse_array(a)", compact},
                 {"ragged_array(a)", insert},
                 {"quantize(a, axis=0)", assign}};
    storage = (bale_storage){.path = path, .overwrite = true, .no_sync = no_sync};
    for (size_t i = 0; i < COUNT(cases); i++) {
        composite = cases[i].composite;
        run(cases[i].change, 14);
    }
    composite = NULL;
}

TEST(a_power_loss_at_any_step_leaves_the_old_or_the_new_array) {
    losses = 0;
    for_each_operation(under_power_loss, false);
    assert_true(losses > 200);
}

TEST(without_syncing_a_killed_process_still_does) { for_each_operation(under_power_loss, true); }

static atomic_long *calls_left;

/* Returns whether there was such a call. Some failures cost nothing, such as that of caching a
 * block, and the change then succeeds. */
static bool with_call_failed(long call, operation *change, bale_array *rows, machine *own) {
    const subject opened = open_subject(own->context, (bale_open_options){.writable = true});
    bale_array *array = opened.array;
    group = opened.group;
    *calls_left = call;
    const bale_status status = change(array, rows);
    const bool failed = atomic_exchange(calls_left, -1) < 0;
    assert_true(status == BALE_OK ||
                (failed && status == (calls_left == &meter.io_calls_left ? BALE_ERROR_IO
                                                                         : BALE_ERROR_MEMORY)));
    const bool happened = status == BALE_OK || strstr(error.message, "is in place");
    assert_true(fingerprint_in(own->context) == (happened ? after : before));
    assert_true(fingerprint_of(opened) == (happened ? after : before));
    if (!happened) {
        OK(change(array, rows));
        assert_true(fingerprint_in(own->context) == after);
    }
    release_subject(opened);
    assert_true(disk_names_in_root(own->medium) == 1 || storage.folder);
    return failed;
}

static void with_each_call_failed(operation *change, int64_t length) {
    machine own;
    disk *start = disk_new();
    find_outcomes(change, length);
    start_machine(&own, true);
    const subject made = make_subject(own.context, length);
    release_subject((subject){made.array, NULL, made.group});
    disk_become(start, own.medium, LOSE_NOTHING);
    for (long call = 0, failed = true; failed; call++) {
        disk_become(own.medium, start, LOSE_NOTHING);
        failed = with_call_failed(call, change, made.rows, &own);
    }
    bale_release(made.rows);
    stop_machine(&own);
    disk_release(start);
}

TEST(each_failed_allocation_leaves_the_last_commit_and_no_leak) {
    calls_left = &meter.allocations_left;
    for_each_operation(with_each_call_failed, false);
}

TEST(each_failed_io_call_leaves_the_last_commit_and_no_leak) {
    calls_left = &meter.io_calls_left;
    for_each_operation(with_each_call_failed, false);
}

RUN_TESTS(IN_BOTH_FORMATS(a_power_loss_at_any_step_leaves_the_old_or_the_new_array),
          IN_BOTH_FORMATS(without_syncing_a_killed_process_still_does),
          IN_BOTH_FORMATS(each_failed_allocation_leaves_the_last_commit_and_no_leak),
          IN_BOTH_FORMATS(each_failed_io_call_leaves_the_last_commit_and_no_leak))
