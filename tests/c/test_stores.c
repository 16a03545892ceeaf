/* What every store must do, for each row of `bale_store_types`, as far as its flags say.
 *
 *   test_stores              the local types
 *   test_stores --schemes    prints a scheme of each other type
 *   test_stores --seed DIR   writes the samples, for a server to serve
 *   test_stores URL          the type of that URL, which has the samples
 *   test_stores URL SIZE always|absent|match
 *                            puts the key "key", and prints "done", "conflict" or the error
 *
 * tests/python/test_stores.py starts the servers. */
#include "base/memory.h"
#include "memory_store.h"
#include "store/callbacks.h"
#include "store/folder.h"
#include "store/zip.h"
#include "support.h"

#include <pthread.h>
#include <stdlib.h>

enum { LARGE = 700 * 1000, RIVALS = 4, ROUNDS = 5 };

static const struct {
    const char *key;
    int64_t size;
} samples[] = {
    {"empty", 0}, {"day2", 1}, {"day10", 100}, {"deep/er/large", LARGE}, {"deep/a b+%é", 7}};

static uint8_t content[LARGE]; /* each sample is a start of this */
static const bale_store_type *type;
static const char *url;
static bale_store *store;
static bale_object found;

static void seed(bale_store *target) {
    for (size_t i = 0; i < COUNT(samples); i++)
        OK(bale_store_put(NULL, target, &(bale_put){samples[i].key, samples[i].size, content},
                          &error));
}

static bale_status make_entry(bale_file **file, int64_t *size, void *user, int64_t index,
                              bale_error *cause) {
    (void)user;
    *size = samples[index].size;
    BALE_TRY(bale_file_create_scratch(file, context, NULL, cause));
    return bale_file_write(*file, content, *size, 0, cause);
}

static void seed_zip(const char *path) {
    bale_names keys = {0};
    bale_file *file;
    for (size_t i = 0; i < COUNT(samples); i++)
        OK(bale_names_add(&keys, context, &error, "%s", samples[i].key));
    OK(bale_file_create(&file, context, path, &error));
    OK(bale_zip_write(file, &keys, true, make_entry, NULL, &error));
    OK(bale_file_publish(file, false, false, &error));
    bale_file_release(file);
    bale_names_free(&keys);
}

/* A local type that cannot write needs its samples made here. */
static int open_store(void **state) {
    const int failure = set_up(state);
    static memory_store memory;
    const bale_store_callbacks callbacks = memory_callbacks(&memory);
    bale_mount *mount = NULL;
    if (type == &bale_callback_store)
        OK(bale_mount_store(&mount, context, "store://memory", &callbacks, &error));
    else if (type == &bale_zip_store)
        seed_zip("samples");
    else if (!url)
        assert_int_equal(BALE_IO(context, make_folder, "samples"), 0);
    OK(type->open(&store, context,
                  mount ? "store://memory/samples"
                  : url ? url
                        : "samples",
                  NULL, &error));
    bale_mount_release(mount);
    if (bale_store_can(store, BALE_STORE_WRITES))
        seed(store);
    return failure;
}

static int close_store(void **state) {
    bale_free(found.data);
    found = (bale_object){0};
    bale_store_release(store);
    return tear_down(state);
}

static void get(const char *key, int64_t offset, int64_t size) {
    OK(bale_store_get(&found, store, &(bale_request){key, offset, size}, &error));
}

static void assert_holds(const char *key, const char *text) {
    get(key, BALE_WHOLE, 100);
    assert_true(found.found);
    assert_int_equal(found.size, strlen(text));
    assert_memory_equal(found.data, text, strlen(text));
}

static bool put_if(const char *key, const char *text, bale_condition condition,
                   const bale_object *expected) {
    const bale_put put = {key, (int64_t)strlen(text), text, .condition = condition, expected};
    bool done;
    OK(bale_store_put(&done, store, &put, &error));
    return done;
}

TEST(its_flags_and_its_functions_agree) {
    assert_int_equal(store->type->can, type->can);
    assert_int_equal(bale_store_can(store, BALE_STORE_LISTS), type->list != NULL);
    assert_int_equal(bale_store_can(store, BALE_STORE_WRITES), type->put && type->delete);
    assert_int_equal(bale_store_can(store, BALE_STORE_RECHECKS), type->recheck != NULL);
}

TEST(a_whole_object_comes_back) {
    for (size_t i = 0; i < COUNT(samples); i++) {
        get(samples[i].key, BALE_WHOLE, LARGE);
        assert_true(found.found);
        assert_int_equal(found.size, samples[i].size);
        assert_int_equal(found.total, samples[i].size);
        assert_memory_equal(found.data, content, (size_t)found.size);
    }
    assert_int_not_equal(
        bale_store_get(&found, store, &(bale_request){"day10", BALE_WHOLE, 99}, &error), BALE_OK);
}

TEST(a_range_is_cut_where_the_object_ends) {
    static const int64_t cases[][4] = {/* offset, size, and then the start and size that it gives */
                                       {0, 10, 0, 10},        {37, 20, 37, 20},
                                       {90, 50, 90, 10},      {0, 0, 0, 0},
                                       {BALE_TAIL, 8, 92, 8}, {BALE_TAIL, 500, 0, 100}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        get("day10", cases[i][0], cases[i][1]);
        assert_true(found.found);
        assert_int_equal(found.total, 100);
        assert_int_equal(found.size, cases[i][3]);
        assert_memory_equal(found.data, content + cases[i][2], (size_t)found.size);
    }
}

TEST(a_range_beyond_the_end_has_no_bytes) {
    const bale_status status =
        bale_store_get(&found, store, &(bale_request){"day10", 500, 5}, &error);
    assert_true(status == BALE_OK ? found.found && found.size == 0 : store->remote);
}

TEST(bytes_go_to_the_callers_memory_or_file) {
    static uint8_t copy[LARGE];
    bale_request request = {"deep/er/large", 5, LARGE - 9, copy};
    OK(bale_store_get(&found, store, &request, &error));
    assert_memory_equal(copy, content + 5, LARGE - 9);
    request = (bale_request){"deep/er/large", 11, LARGE - 11, .file_offset = 3};
    OK(bale_file_create_scratch(&request.file, context, NULL, &error));
    OK(bale_store_get(&found, store, &request, &error));
    OK(bale_file_read(request.file, copy, LARGE - 11, 3, &error));
    assert_memory_equal(copy, content + 11, LARGE - 11);
    bale_file_release(request.file);
}

TEST(an_absent_key_is_no_failure) {
    static const char *const keys[] = {"day", "none/at/all", "day2/below"};
    for (size_t i = 0; i < COUNT(keys); i++) {
        get(keys[i], BALE_WHOLE, 100);
        assert_false(found.found);
    }
}

TEST(a_key_cannot_lead_out) {
    static const char *const keys[] = {"../day2", "deep/../day2", "/day2", "deep//er"};
    for (size_t i = 0; i < COUNT(keys); i++) {
        FAILS(bale_store_get(&found, store, &(bale_request){keys[i]}, &error), BALE_ERROR_VALUE,
              "lead out");
        FAILS(bale_store_put(NULL, store, &(bale_put){keys[i], 0, ""}, &error), BALE_ERROR_VALUE,
              "lead out");
        FAILS(bale_store_delete(store, keys[i], &error), BALE_ERROR_VALUE, "lead out");
    }
}

TEST(an_object_keeps_its_tag) {
    get("day10", 0, 10);
    const uint64_t tag = found.tag;
    get("day10", 50, 10);
    assert_int_equal(found.tag, tag);
    if (!bale_store_can(store, BALE_STORE_RECHECKS))
        return;
    bale_verdict verdict;
    OK(type->recheck(&verdict, store, "day10", &error));
    assert_int_equal(verdict, BALE_UNCHANGED);
    OK(type->recheck(&verdict, store, "day2", &error));
    assert_int_equal(verdict, BALE_NEVER_READ);
}

static void assert_lists(const char *prefix, const char *expected) {
    bale_names names = {0};
    char text[200] = "";
    OK(bale_store_list(&names, store, prefix, &error));
    for (int64_t i = 0; i < names.count; i++)
        bale_text_append(text, sizeof text, "%s;", names.items[i]);
    bale_names_free(&names);
    assert_string_equal(text, expected);
}

TEST(a_listing_has_one_level_in_natural_order) {
    if (!bale_store_can(store, BALE_STORE_LISTS)) {
        FAILS(bale_store_list(&(bale_names){0}, store, "", &error), BALE_ERROR_UNSUPPORTED,
              "no listings");
        return;
    }
    assert_lists("", "day2;day10;deep;empty;");
    assert_lists("deep/", "a b+%é;er;");
    if (!type->walk)
        return;
    bale_names keys = {0};
    OK(type->walk(&keys, store, "deep/", &error));
    assert_true(keys.count == 2 && bale_names_have(&keys, "er/large"));
    if (bale_store_can(store, BALE_STORE_WRITES)) {
        OK(bale_store_delete_all(store, "deep/", &keys, &error));
        get("deep/er/large", 0, 1);
        assert_false(found.found);
    }
    bale_names_free(&keys);
}

TEST(puts_and_deletes_show_at_once) {
    if (!bale_store_can(store, BALE_STORE_WRITES)) {
        FAILS(bale_store_put(NULL, store, &(bale_put){"day2", 0, ""}, &error),
              BALE_ERROR_UNSUPPORTED, "can only be read");
        FAILS(bale_store_delete(store, "day2", &error), BALE_ERROR_UNSUPPORTED, type->name);
        return;
    }
    OK(bale_store_put(NULL, store,
                      &(bale_put){"new/er/key", 6, "longer", .durability = BALE_SYNC_ALL}, &error));
    assert_holds("new/er/key", "longer");
    const uint64_t tag = found.tag;
    bale_put part = {"new/er/key", 3, .file_offset = 2};
    OK(bale_file_create_scratch(&part.file, context, NULL, &error));
    OK(bale_file_write(part.file, "abcdefg", 7, 0, &error));
    OK(bale_store_put(NULL, store, &part, &error));
    bale_file_release(part.file);
    assert_holds("new/er/key", "cde");
    assert_int_not_equal(found.tag, tag);
    for (int twice = 0; twice < 2; twice++)
        OK(bale_store_delete(store, "new/er/key", &error));
    get("new/er/key", 0, 1);
    assert_false(found.found);
}

TEST(a_failed_put_leaves_the_old_object_or_the_new) {
    if (!bale_store_can(store, BALE_STORE_WRITES))
        return;
    for (long calls = 0, failed = true; failed; calls++) {
        assert_true(put_if("key", "old", BALE_PUT_ALWAYS, NULL));
        meter.io_calls_left = calls;
        failed =
            bale_store_put(NULL, store, &(bale_put){"key", 5, "newer", .durability = BALE_SYNC_ALL},
                           &error) != BALE_OK;
        meter.io_calls_left = -1;
        get("key", 0, 0);
        assert_holds("key", failed && found.total == 3 ? "old" : "newer");
    }
}

TEST(a_conditional_put_changes_only_what_was_expected) {
    if (!bale_store_can(store, BALE_STORE_CONDITIONS))
        return;
    OK(bale_store_delete(store, "key", &error));
    assert_true(put_if("key", "one", BALE_PUT_IF_ABSENT, NULL));
    assert_false(put_if("key", "two", BALE_PUT_IF_ABSENT, NULL));
    FAILS(bale_store_put(NULL, store, &(bale_put){"key", 0, "", .condition = BALE_PUT_IF_ABSENT},
                         &error),
          BALE_ERROR_IO, "came first");
    assert_holds("key", "one");
    const bale_object first = found;
    for (int round = 0; round < 3; round++) { /* a folder may use the first inode again */
        assert_true(put_if("key", "new", BALE_PUT_IF_MATCH, &found));
        assert_false(put_if("key", "old", BALE_PUT_IF_MATCH, &first));
        assert_holds("key", "new");
    }
    OK(bale_store_delete(store, "key", &error));
    assert_false(put_if("key", "any", BALE_PUT_IF_MATCH, &found));
}

/* Compare and swap. Gives null unless it fails. */
static void *count_up(void *failure) {
    for (int won = 0; won < ROUNDS;) {
        uint8_t count;
        bale_object seen = {0};
        bool done;
        if (bale_store_get(&seen, store, &(bale_request){"count", 0, 1, &count}, NULL) != BALE_OK)
            return failure;
        count++;
        const bale_put put = {"count", 1, &count, .condition = BALE_PUT_IF_MATCH, &seen};
        if (bale_store_put(&done, store, &put, NULL) != BALE_OK)
            return failure;
        won += done;
    }
    return NULL;
}

TEST(rivals_lose_no_update) {
    if (!bale_store_can(store, BALE_STORE_CONDITIONS))
        return;
    pthread_t threads[RIVALS];
    OK(bale_store_put(NULL, store, &(bale_put){"count", 1, ""}, &error));
    for (int i = 0; i < RIVALS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_up, threads), 0);
    for (int i = 0; i < RIVALS; i++) {
        void *failure;
        pthread_join(threads[i], &failure);
        assert_null(failure);
    }
    get("count", 0, 1);
    assert_int_equal(found.data[0], RIVALS * ROUNDS);
}

#define STORE_CASE(name) cmocka_unit_test_setup_teardown(name, open_store, close_store)

static int run_suite(void) {
    const struct CMUnitTest tests[] = {STORE_CASE(its_flags_and_its_functions_agree),
                                       STORE_CASE(a_whole_object_comes_back),
                                       STORE_CASE(a_range_is_cut_where_the_object_ends),
                                       STORE_CASE(a_range_beyond_the_end_has_no_bytes),
                                       STORE_CASE(bytes_go_to_the_callers_memory_or_file),
                                       STORE_CASE(an_absent_key_is_no_failure),
                                       STORE_CASE(a_key_cannot_lead_out),
                                       STORE_CASE(an_object_keeps_its_tag),
                                       STORE_CASE(a_listing_has_one_level_in_natural_order),
                                       STORE_CASE(puts_and_deletes_show_at_once),
                                       STORE_CASE(a_failed_put_leaves_the_old_object_or_the_new),
                                       STORE_CASE(a_conditional_put_changes_only_what_was_expected),
                                       STORE_CASE(rivals_lose_no_update)};
    printf("The store of %s\n", type->name);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

static int seed_folder(const char *path) {
    OK(bale_context_new(&context, NULL, &error));
    OK(bale_store_of_folder(&store, context, path, &error));
    seed(store);
    bale_store_release(store);
    bale_context_release(context);
    return 0;
}

static int put_once(int64_t size, const char *how) {
    OK(bale_context_new(&context, NULL, &error));
    OK(bale_store_open(&store, context, url, NULL, &error));
    uint8_t *bytes = malloc((size_t)size);
    for (int64_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(i % 251);
    bale_put put = {"key", size, bytes, .expected = &found};
    if (strcmp(how, "always") != 0)
        put.condition = strcmp(how, "absent") == 0 ? BALE_PUT_IF_ABSENT : BALE_PUT_IF_MATCH;
    if (put.condition == BALE_PUT_IF_MATCH)
        get("key", 0, 1);
    bool done;
    const bale_status status = bale_store_put(&done, store, &put, &error);
    puts(status != BALE_OK ? error.message : done ? "done" : "conflict");
    free(bytes);
    bale_free(found.data);
    bale_store_release(store);
    bale_context_release(context);
    return 0;
}

static bool needs_server(void) { return *type->schemes && type != &bale_callback_store; }

int main(int count, char **arguments) {
    int failures = 0;
    for (int i = 0; i < LARGE; i++)
        content[i] = (uint8_t)(i * 7 + i / 251);
    if (count == 3)
        return seed_folder(arguments[2]);
    if (count == 4) {
        url = arguments[1];
        return put_once(strtoll(arguments[2], NULL, 10), arguments[3]);
    }
    if (count == 2 && bale_is_url(arguments[1])) {
        url = arguments[1];
        type = bale_store_type_of(url);
        return type ? run_suite() : 1;
    }
    for (const bale_store_type *const *row = bale_store_types; (type = *row); row++)
        if (count == 2 && needs_server())
            puts(*type->schemes);
        else if (count == 1 && !needs_server())
            failures += run_suite();
    return failures;
}
