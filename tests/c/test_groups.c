/* Groups that change: members, transactions over them, tags, and damage to any of that. */
#include "support.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static bale_group *opened(const char *path, bale_open_options options) {
    bale_group *group;
    OK(bale_open_any(NULL, &group, context, path, &options, &error));
    return group;
}

static bale_array *member(bale_group *group, const char *name) {
    bale_array *array;
    OK(bale_group_get(&array, NULL, group, name, &error));
    return kept(array);
}

static bale_array *values(const char *text) {
    bale_array *array;
    OK(bale_evaluate(&array, context, text, NULL, 0, &error));
    return kept(array);
}

/* Has "t" and "deep/time", which are both 0, 1. It is open for writing. */
static bale_group *sample(const char *path) {
    bale_group *group;
    OK(bale_group_new(&group, context, &error));
    OK(bale_group_add(group, "t", values("arange(2)"), &error));
    OK(bale_group_add(group, "deep/time", values("arange(2)"), &error));
    OK(bale_group_save(group, path, NULL, NULL, &error));
    bale_group_release(group);
    return opened(path, (bale_open_options){true});
}

static void check_names(bale_group *group, const char *expected) {
    bale_bytes names;
    OK(bale_group_list(&(int64_t){0}, &names, group, &error));
    for (char *at = names.data; at < (char *)names.data + names.size; at++)
        *at = (char)(*at ? *at : ' ');
    assert_string_equal(names.data, expected);
    bale_bytes_release(&names);
}

static void append(bale_array *array, const char *rows) {
    OK(bale_append(array, values(rows), 0, &error));
}

TEST(members_are_put_replaced_and_removed) {
    const char *const paths[] = {"a.bale", "a.zarr"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        bale_group *group = sample(paths[i]), *deep;
        OK(bale_group_put(group, "new/x", values("arange(3)"), NULL, &error));
        OK(bale_group_put(group, "t", evaluated("a + 5", member(group, "t"), NULL), NULL, &error));
        OK(bale_group_get(NULL, &deep, group, "deep", &error));
        OK(bale_group_put_group(deep, "copy", group, NULL, NULL, &error));
        OK(bale_group_remove(deep, "copy/deep", &error));
        OK(bale_group_put(group, "new", values("arange(1)"), NULL, &error));
        check_names(group,
                    "deep/ deep/copy/ deep/copy/new/ deep/copy/new/x deep/copy/t deep/time new t ");
        HOLDS(member(deep, "copy/t"), 5, 6);
        const char *const names[] = {"copy/new/", "time", "", "t", "copy/deep"};
        for (size_t j = 0; j < COUNT(names); j++) {
            bool contains;
            OK(bale_group_contains(&contains, deep, names[j], &error));
            assert_int_equal(contains, j < 2);
        }
        meter.bytes_written = 0;
        OK(bale_group_put(deep, "time", member(group, "deep/time"), NULL, &error));
        assert_int_equal(meter.bytes_written, 0);
        FAILS(bale_group_remove(group, "none", &error), BALE_ERROR_KEY, "no such member");
        FAILS(bale_group_remove(deep, "/", &error), BALE_ERROR_VALUE, "needs a name");
        FAILS(bale_group_remove(deep, "../t", &error), BALE_ERROR_VALUE, "'..'");
        assert_int_not_equal(bale_group_put(group, "t/x", values("1"), NULL, &error), BALE_OK);
        HOLDS(member(group, "t"), 5, 6);
        bale_group_release(deep);
        bale_group_release(group);
    }
}

TEST(what_a_group_cannot_do_is_refused_by_name) {
    bale_group *zarr = sample("a.zarr"), *own = sample("a.bale");
    bale_group *npz = opened(FIXTURES "/peers/a.npz", (bale_open_options){0});
    bale_group *reader = opened("a.bale", (bale_open_options){0});
    bale_array *array;
    FAILS(bale_group_begin(zarr, &error), BALE_ERROR_UNSUPPORTED, "zarr has no transactions");
    FAILS(bale_group_tag(zarr, "x", &error), BALE_ERROR_UNSUPPORTED, "save it as .bale");
    FAILS(bale_group_remove(npz, "x", &error), BALE_ERROR_UNSUPPORTED, "npz has no");
    FAILS(bale_group_remove(reader, "t", &error), BALE_ERROR_VALUE, "mode 'r+'");
    FAILS(bale_group_tag(reader, "x", &error), BALE_ERROR_VALUE, "mode 'r+'");
    FAILS(bale_open(&array, context, "a.zarr::t", &(bale_open_options){.tag = "x"}, &error),
          BALE_ERROR_UNSUPPORTED, "only a .bale file has tags");
    FAILS(bale_group_commit(own, &error), BALE_ERROR_VALUE, "no transaction");
    bale_group *all[] = {zarr, own, npz, reader};
    for (size_t i = 0; i < COUNT(all); i++)
        bale_group_release(all[i]);
}

TEST(a_transaction_spans_all_handles_and_nests) {
    bale_group *group = sample("a.bale"), *other = opened("a.bale", (bale_open_options){true});
    bale_array *early = member(group, "t"), *outside = member(other, "t");
    OK(bale_group_begin(group, &error));
    append(early, "7");
    append(member(group, "t"), "8");
    append(member(group, "deep/time"), "9");
    OK(bale_group_attribute_set(group, "n", NULL, "1", &error));

    OK(bale_begin(early, &error));
    OK(bale_group_remove(group, "deep", &error));
    OK(bale_group_put(group, "t", values("arange(1)"), NULL, &error));
    HOLDS(early, 0);
    check_names(group, "t ");
    bale_rollback(early);

    HOLDS(early, 0, 1, 7, 8);
    HOLDS(outside, 0, 1);
    FAILS(bale_append(outside, outside, 0, &error), BALE_ERROR_IO, "write through that group");
    FAILS(bale_group_tag(group, "x", &error), BALE_ERROR_VALUE, "within a transaction");
    OK(bale_group_commit(group, &error));
    HOLDS(outside, 0, 1, 7, 8);
    HOLDS(member(other, "deep/time"), 0, 1, 9);

    OK(bale_group_begin(group, &error));
    OK(bale_group_put(group, "gone", early, NULL, &error));
    append(early, "3");
    bale_array *inside = evaluated("a + 0", early, NULL);
    bale_group_rollback(group);
    append(early, "4");
    check_names(other, "deep/ deep/time t ");
    HOLDS(outside, 0, 1, 7, 8, 4);
    HOLDS(inside, 0, 1, 7, 8, 3);
    bale_group_release(other);
    bale_group_release(group);
}

TEST(transactions_of_members_may_end_in_any_order) {
    bale_group *group = sample("a.bale"), *other = opened("a.bale", (bale_open_options){0});
    bale_array *t = member(group, "t"), *time = member(group, "deep/time");
    for (int undo = 0; undo < 2; undo++) {
        OK(bale_begin(t, &error));
        append(t, "2");
        OK(bale_begin(time, &error));
        append(time, "3");
        if (undo) {
            bale_rollback(t);
            FAILS(bale_commit(time, &error), BALE_ERROR_VALUE, "was rolled back");
        } else {
            OK(bale_commit(t, &error));
            OK(bale_commit(time, &error));
        }
        HOLDS(member(other, "t"), 0, 1, 2);
        HOLDS(member(other, "deep/time"), 0, 1, 3);
    }
    OK(bale_group_begin(group, &error));
    append(t, "5");
    bale_group_release(group); /* which rolls it back */
    append(t, "6");
    HOLDS(member(other, "t"), 0, 1, 2, 6);
    bale_group_release(other);
}

TEST(a_handle_follows_its_name) {
    bale_group *group = sample("a.bale");
    bale_array *t = member(group, "t"), *result;
    append(t, "2");
    OK(bale_group_remove(group, "t", &error));
    OK(bale_group_compact(group, &error));
    HOLDS(t, 0, 1, 2);
    FAILS(bale_append(t, t, 0, &error), BALE_ERROR_KEY, "a.bale::t has been removed");
    OK(bale_group_put(group, "t", t, NULL, &error));
    HOLDS(member(group, "t"), 0, 1, 2);
    OK(bale_group_put(group, "t", values("arange(4, 6)"), NULL, &error));
    append(t, "6");
    HOLDS(t, 4, 5, 6);
    OK(bale_group_put(group, "t", values("arange(2) / 2"), NULL, &error));
    FAILS(bale_compute(&result, t, NULL, &error), BALE_ERROR_IO, "a.bale::t was replaced");
    FAILS(bale_append(t, values("1"), 0, &error), BALE_ERROR_IO, "was replaced");
    bale_group_release(group);
}

TEST(closing_waits_for_the_transaction_and_spares_other_members) {
    bale_group *group = sample("a.bale");
    bale_array *t = member(group, "t");
    bale_close(member(group, "deep/time"));
    OK(bale_group_begin(group, &error));
    bale_group_close(group);
    append(t, "2");
    OK(bale_group_commit(group, &error));
    assert_int_equal(meter.open_files, 0);
    OK(bale_save(evaluated("a + 1", t, NULL), "a.bale::next", NULL, &error));
    HOLDS(t, 0, 1, 2);
    FAILS(bale_append(t, t, 0, &error), BALE_ERROR_VALUE, "is closed");
    bale_group_release(group);
}

TEST(a_tag_keeps_its_commit) {
    bale_group *group = sample("a.bale");
    bale_array *array;
    bale_bytes log;
    int64_t count;
    OK(bale_group_tag(group, "größer", &error));
    FAILS(bale_group_tag(group, "größer", &error), BALE_ERROR_VALUE, "already");
    FAILS(bale_group_tag(group, "a\nb", &error), BALE_ERROR_VALUE, "control");
    FAILS(bale_group_untag(group, "x", &error), BALE_ERROR_KEY, "the tags are größer");
    append(member(group, "t"), "2");
    OK(bale_group_remove(group, "deep", &error));
    OK(bale_group_compact(group, &error));
    OK(bale_group_log(&count, &log, group, &error));
    const bale_log_entry *entries = log.data;
    assert_true(count == 2 && !entries[0].tag && entries[0].commit > entries[1].commit);
    assert_string_equal(entries[1].tag, "größer");
    bale_bytes_release(&log);

    bale_group *older = opened("a.bale", (bale_open_options){.tag = "größer"});
    FAILS(bale_open(&array, context, "a.bale::t", &(bale_open_options){true, .tag = "größer"},
                    &error),
          BALE_ERROR_VALUE, "only be read");
    OK(bale_group_untag(group, "größer", &error));
    OK(bale_group_compact(group, &error));
    check_names(older, "deep/ deep/time t ");
    HOLDS(evaluated("concatenate([a, b])", member(older, "t"), member(group, "t")), 0, 1, 0, 1, 2);
    FAILS(bale_open(&array, context, "a.bale::t", &(bale_open_options){.tag = "größer"}, &error),
          BALE_ERROR_KEY, "no tag");
    bale_group_release(older);
    bale_group_release(group);
}

TEST(a_snapshot_keeps_all_members) {
    bale_group *group = sample("a.bale"), *snapshot, *none;
    OK(bale_group_snapshot(&snapshot, group, &error));
    OK(bale_group_begin(group, &error));
    FAILS(bale_group_snapshot(&none, group, &error), BALE_ERROR_VALUE, "within a transaction");
    append(member(group, "t"), "2");
    OK(bale_group_remove(group, "deep", &error));
    OK(bale_group_compact(group, &error));
    OK(bale_group_commit(group, &error));
    check_names(snapshot, "deep/ deep/time t ");
    HOLDS(member(snapshot, "t"), 0, 1);
    FAILS(bale_group_remove(snapshot, "t", &error), BALE_ERROR_VALUE, "read-only");
    bale_group_release(snapshot);
    bale_group_release(group);
}

enum { WRITERS = 3, STEPS = 30 };

/* Adds the next number to both members in one commit, again and again. */
static void *count_on(void *shared) {
    bale_group *group = shared;
    bale_array *both[2] = {NULL};
    bool well = (shared || bale_open_any(NULL, &group, context, "a.bale",
                                         &(bale_open_options){true}, NULL) == BALE_OK) &&
                bale_group_get(&both[0], NULL, group, "t", NULL) == BALE_OK &&
                bale_group_get(&both[1], NULL, group, "deep/time", NULL) == BALE_OK;
    for (int step = 0; well && step < STEPS; step++) {
        bale_array *next = NULL;
        well = bale_group_begin(group, NULL) == BALE_OK &&
               bale_scalar(&next, context, BALE_INT64, bale_int(bale_length(both[0])), NULL) ==
                   BALE_OK &&
               bale_append(both[0], next, 0, NULL) == BALE_OK &&
               bale_append(both[1], next, 0, NULL) == BALE_OK &&
               (step % 10 || bale_group_compact(group, NULL) == BALE_OK) &&
               bale_group_commit(group, NULL) == BALE_OK;
        bale_release(next);
    }
    bale_release(both[0]);
    bale_release(both[1]);
    bale_group_release(shared ? NULL : group);
    return well ? &context : NULL;
}

/* Operands of different lengths would fail. */
static void watch_until(int64_t length, bale_array *t, bale_array *time) {
    while (value_of("(a == b).sum()", t, time) < (double)length)
        usleep(100);
    assert_true(value_of("(a == arange(a.size)).sum()", t, NULL) == (double)length);
}

TEST(readers_see_whole_commits_of_processes_and_threads) {
    use_settings((bale_settings){.threads = 1}); /* sanitizers cannot fork with threads */
    bale_group *group = sample("a.bale");
    bale_array *t = member(group, "t"), *time;
    OK(bale_open(&time, context, "a.bale::deep/time", NULL, &error));
    const pid_t child = fork();
    if (child == 0)
        _exit(!count_on(group));
    pthread_t threads[WRITERS];
    for (int i = 0; i < WRITERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_on, i ? group : NULL), 0);
    alarm(60);
    watch_until(2 + (WRITERS + 1) * STEPS, t, kept(time));
    alarm(0);
    for (int i = 0; i < WRITERS; i++) {
        void *well;
        pthread_join(threads[i], &well);
        assert_non_null(well);
    }
    int status;
    assert_true(waitpid(child, &status, 0) == child && status == 0);
    bale_group_release(group);
}

static bale_io rival_io;

/* Another writer makes the file just before this one can. */
static int publish_late(void *user, void *file, bool replace) {
    if (access("a.bale", F_OK) != 0)
        OK(bale_save(values("arange(2)"), "a.bale::first", NULL, &error));
    return bale_default_io()->publish(user, file, replace);
}

TEST(two_that_add_to_a_missing_file_both_succeed) {
    bale_context *slow;
    bale_array *array;
    rival_io = *bale_default_io();
    rival_io.publish = publish_late;
    OK(bale_context_new(&slow, &(bale_context_options){.io = &rival_io}, &error));
    OK(bale_evaluate(&array, slow, "arange(3)", NULL, 0, &error));
    OK(bale_save(kept(array), "a.bale::second", &(bale_storage){.no_sync = true}, &error));
    FAILS(bale_save(array, "a.bale::first", NULL, &error), BALE_ERROR_IO, "::first: File exists");
    bale_context_release(slow);
    bale_group *group = opened("a.bale", (bale_open_options){0});
    check_names(group, "first second ");
    HOLDS(member(group, "second"), 0, 1, 2);
    bale_group_release(group);
}

/* Prints the attributes, and the name, first values and sum of each member. False on an error. */
static bool describe(char text[1000], const char *tag) {
    bale_group *group;
    bale_bytes names = {0}, json = {0};
    int64_t count = 0;
    bool well = bale_open_any(NULL, &group, context, "a.bale", &(bale_open_options){.tag = tag},
                              &error) == BALE_OK &&
                bale_group_attributes_json(&json, group, &error) == BALE_OK &&
                bale_group_list(&count, &names, group, &error) == BALE_OK;
    text += well ? sprintf(text, "%s", (char *)json.data) : 0;
    for (const char *name = names.data; well && count-- > 0; name += strlen(name) + 1) {
        bale_array *array = NULL, *sum = NULL;
        int64_t found[4] = {0};
        bale_number total = {0};
        well = strchr(name, '\0')[-1] == '/' ||
               (bale_group_get(&array, NULL, group, name, &error) == BALE_OK &&
                bale_read(found, sizeof found, array, NULL, NULL, &error) == BALE_OK &&
                bale_reduce(&sum, "sum", array, NULL, &error) == BALE_OK &&
                bale_item(&total, sum, NULL, &error) == BALE_OK);
        text += sprintf(text, "%.40s %ld %ld %ld %g;", name, found[0], found[1], found[2],
                        bale_number_value(total));
        bale_release(sum);
        bale_release(array);
    }
    bale_bytes_release(&names);
    bale_bytes_release(&json);
    bale_group_release(group);
    return well;
}

static bool passes_check(void) {
    bale_group *group;
    const bool well = bale_open_any(NULL, &group, context, "a.bale", NULL, &error) == BALE_OK &&
                      bale_group_check(NULL, group, NULL, NULL, &error) == BALE_OK;
    bale_group_release(group);
    return well;
}

/* The file is compact, so all of its bytes are live. */
TEST(damage_to_any_byte_is_never_read_as_values_and_check_finds_it) {
    bale_group *group = sample("a.bale");
    OK(bale_group_attribute_set(group, "title", NULL, "\"winds\"", &error));
    OK(bale_group_put(group, "s", values("sparse_array(eye(2, dtype='int64'))"), NULL, &error));
    OK(bale_group_tag(group, "old", &error));
    append(member(group, "t"), "2");
    OK(bale_group_compact(group, &error));
    bale_group_release(group);
    const char *const tags[] = {NULL, "old"};
    char expected[2][1000], found[1000];
    assert_true(describe(expected[0], NULL) && describe(expected[1], "old") && passes_check());
    const int file = open("a.bale", O_RDWR);
    for (off_t at = 0, size = lseek(file, 0, SEEK_END); at < size; at++) {
        uint8_t byte = 0;
        assert_int_equal(pread(file, &byte, 1, at), 1);
        assert_int_equal(pwrite(file, &(uint8_t){(uint8_t)(byte ^ 1 << random_below(8))}, 1, at),
                         1);
        for (int i = 0; i < 2; i++)
            if (describe(found, tags[i]))
                assert_string_equal(found, expected[i]);
        if (passes_check())
            fail_msg("damage to byte %ld of %ld was not found", at, size);
        assert_int_equal(pwrite(file, &byte, 1, at), 1);
    }
    close(file);
}

TEST(members_are_also_listed_as_they_were_added) {
    static const char expected[] = "t\0deep/\0deep/time\0a/\0a/z";
    bale_group *group = sample("a.bale");
    bale_bytes names;
    OK(bale_group_put(group, "a/z", values("arange(2)"), NULL, &error));
    OK(bale_group_put(group, "t", values("arange(3)"), NULL, &error));
    OK(bale_group_list_as_added(&(int64_t){0}, &names, group, &error));
    assert_int_equal(names.size, sizeof expected);
    assert_memory_equal(names.data, expected, sizeof expected);
    bale_bytes_release(&names);
    bale_group_release(group);
}

TEST(a_file_with_tags_is_not_saved_over_itself) {
    const bale_storage over = {.overwrite = true};
    bale_group *group = sample("a.bale");
    OK(bale_group_tag(group, "v1", &error));
    FAILS(bale_group_save(group, "a.bale", &over, NULL, &error), BALE_ERROR_VALUE, "'v1'");
    OK(bale_group_untag(group, "v1", &error));
    OK(bale_group_save(group, "a.bale", &over, NULL, &error));
    HOLDS(member(group, "t"), 0, 1);
    bale_group_release(group);
}

RUN_TESTS(CASE(members_are_also_listed_as_they_were_added),
          CASE(a_file_with_tags_is_not_saved_over_itself),
          CASE(readers_see_whole_commits_of_processes_and_threads),
          CASE(members_are_put_replaced_and_removed),
          CASE(what_a_group_cannot_do_is_refused_by_name),
          CASE(a_transaction_spans_all_handles_and_nests),
          CASE(transactions_of_members_may_end_in_any_order), CASE(a_handle_follows_its_name),
          CASE(closing_waits_for_the_transaction_and_spares_other_members),
          CASE(a_snapshot_keeps_all_members), CASE(a_tag_keeps_its_commit),
          CASE(two_that_add_to_a_missing_file_both_succeed),
          CASE(damage_to_any_byte_is_never_read_as_values_and_check_finds_it))
