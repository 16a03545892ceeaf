/* What every format must do, for each row of `bale_drivers`, as far as its flags say. All goes
 * through the public functions. A format that bale only reads needs a sample in
 * tests/fixtures/peers. */
#include "format/driver.h"
#include "io/folder.h"
#include "support.h"

#include <unistd.h>

static const bale_driver *driver;
static const bale_storage replacing = {.overwrite = true};

static bool can(unsigned flag) { return driver->can & flag; }

/* An image has 32 bits unless more are asked for. */
static const bale_dtype *in_full(const char *path) {
    return bale_driver_of_path(&(size_t){0}, path)->images ? BALE_FLOAT64 : NULL;
}

/* Good for a few more calls. */
static const char *path_of(const char *stem) {
    static char paths[8][64];
    static size_t next;
    char *path = paths[next++ % COUNT(paths)];
    snprintf(path, sizeof *paths, "%s%s", stem, driver->extension);
    return path;
}

static bale_array *opened(const char *path) {
    bale_array *array;
    OK(bale_open(&array, context, path, NULL, &error));
    return kept(array);
}

static bale_array *twelve(void) { return counting(BALE_FLOAT64, SHAPE(3, 4), NULL); }

static bale_array *as_dtype(bale_array *array, const char *name) {
    const bale_dtype *dtype;
    OK(bale_parse_dtype(&dtype, name, &error));
    OK(bale_astype(&array, array, dtype, &error));
    return kept(array);
}

static void assert_equal(bale_array *a, bale_array *b) {
    assert_int_equal(bale_size(a), bale_size(b));
    assert_true(value_of("all(a == b)", a, b) == 1);
}

/* It is saved, or else refused by the format's name without a trace. */
static bool saves(bale_array *array, const bale_storage *storage, bool expected,
                  bale_status refusal) {
    const int before = files_in_folder();
    bale_storage own = storage ? *storage : (bale_storage){0};
    own.overwrite = true;
    if (bale_dtype_of(array) == BALE_FLOAT64)
        own.dtype = in_full(path_of("a"));
    const bale_status status = bale_save(array, path_of("a"), &own, &error);
    char words[64];
    snprintf(words, sizeof words, ": %s has ", driver->extension);
    FAILS(status, expected ? BALE_OK : refusal, expected ? "" : words);
    assert_true(expected || files_in_folder() == before);
    return expected;
}

TEST(it_is_found_by_its_extension) {
    bale_format format;
    OK(bale_format_of(&format, path_of("folder/a"), &error));
    assert_int_equal(format.flags, driver->can);
    assert_int_equal(format.root_length, strlen(path_of("folder/a")));
    assert_int_equal(can(BALE_FORMAT_BLOCKS), driver->create != NULL);
}

TEST(what_is_saved_opens_under_any_name) {
    bale_array *values = evaluated("a / 7", twelve(), NULL), *result;
    const bale_storage storage = {.path = path_of("a"), .dtype = in_full(path_of("a"))};
    OK(bale_compute(&result, values, &storage, &error));
    assert_equal(result, values);
    bale_release(result);
    assert_int_equal(rename(path_of("a"), "nameless"), 0);
    assert_equal(opened("nameless"), values);
    assert_int_equal(files_in_folder(), 1);
}

/* NetCDF has times as numbers, and strings of bytes as characters. */
static bale_array *as_stored(bale_array *values, const char *dtype) {
    if (strcmp(driver->name, "NetCDF") != 0)
        return values;
    if (strcmp(dtype, "S3") == 0)
        return evaluated("reshape(view(a, 'S1'), (3, 4, 3))", values, NULL);
    return strcmp(dtype, "datetime64[s]") == 0 ? as_dtype(values, "int64") : values;
}

TEST(it_holds_the_dtypes_that_it_claims) {
    static const struct {
        const char *name;
        unsigned sets;
    } dtypes[] = {{"bool", BALE_DTYPES_REAL},           {"uint8", BALE_DTYPES_REAL},
                  {"int64", BALE_DTYPES_REAL},          {"float16", BALE_DTYPES_REAL},
                  {"float32", BALE_DTYPES_REAL},        {"bfloat16", BALE_DTYPES_BFLOAT16},
                  {"complex64", BALE_DTYPES_COMPLEX64}, {"complex128", BALE_DTYPES_COMPLEX128},
                  {"datetime64[s]", BALE_DTYPES_TIME},  {"U3", BALE_DTYPES_STRINGS},
                  {"S3", BALE_DTYPES_STRINGS},          {"T", BALE_DTYPES_TEXT},
                  {"float8_e4m3fn", BALE_DTYPES_FLOAT8}};
    for (size_t i = 0; i < COUNT(dtypes); i++) {
        bale_array *values = as_dtype(counting(BALE_INT32, SHAPE(3, 4), NULL), dtypes[i].name);
        if (saves(values, NULL, driver->dtypes & dtypes[i].sets, BALE_ERROR_TYPE))
            assert_equal(opened(path_of("a")), as_stored(values, dtypes[i].name));
    }
    const bale_dtype *record;
    bale_array *records;
    OK(bale_dtype_record(&record, (bale_field[]){{"x", BALE_INT16}, {"y", BALE_FLOAT32}}, 2,
                         &error));
    OK(bale_strided_new(&records, context, record, SHAPE(3, 4), NULL, &error));
    if (saves(kept(records), NULL, driver->dtypes & BALE_DTYPES_RECORDS, BALE_ERROR_TYPE))
        assert_ptr_equal(bale_dtype_of(opened(path_of("a"))), record);
}

TEST(it_holds_the_shapes_that_it_claims) {
    for (int ndim = 0; ndim <= 4; ndim++) {
        bale_array *values = counting(BALE_INT32, ndim, (int64_t[]){3, 2, 2, 5}, NULL);
        const bool fits =
            ndim >= driver->least_ndim && (!driver->most_ndim || ndim <= driver->most_ndim);
        if (saves(values, NULL, fits, BALE_ERROR_VALUE))
            assert_equal(evaluated("ravel(a)", opened(path_of("a")), NULL),
                         evaluated("ravel(a)", values, NULL));
    }
}

TEST(it_keeps_the_kinds_that_it_claims) {
    static const struct {
        const char *kind, *formula;
        unsigned flag;
    } kinds[] = {{"sparse", "sparse_array(where(a > 8, a, 0))", BALE_FORMAT_SPARSE},
                 {"quantized", "quantize(a, 'int8')", BALE_FORMAT_QUANTIZED},
                 {"ragged", "ragged_array(ravel(a), lengths=[5, 0, 7])", BALE_FORMAT_RAGGED}};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        bale_array *values = evaluated(kinds[i].formula, twelve(), NULL);
        if (!saves(values, NULL, can(kinds[i].flag) || kinds[i].flag != BALE_FORMAT_RAGGED,
                   BALE_ERROR_TYPE))
            continue;
        bale_info info;
        bale_array *back = opened(path_of("a"));
        bale_describe(&info, back);
        assert_int_equal(strcmp(info.kind, kinds[i].kind) == 0, can(kinds[i].flag));
        assert_true(value_of("abs(a.sum() - b.sum())", back, values) < 1e-4);
    }
}

TEST(it_takes_the_storage_that_it_claims) {
    bale_info info;
    if (!driver->images && /* only a map has tiles */
        saves(twelve(), &(bale_storage){.chunks = {2, {2, 2}}}, can(BALE_FORMAT_CHUNKS),
              BALE_ERROR_VALUE)) {
        bale_describe(&info, opened(path_of("a")));
        assert_int_equal(info.storage.chunks.length[1], 2);
    }
    if (saves(twelve(), &(bale_storage){.codec = BALE_CODEC_ZLIB},
              can(BALE_FORMAT_CHUNKS | BALE_FORMAT_DEFLATE), BALE_ERROR_VALUE))
        assert_equal(opened(path_of("a")), twelve());
    saves(twelve(), &(bale_storage){.chunks = {2, {2, 2}}, .shards = {4, 4}},
          can(BALE_FORMAT_SHARDS), BALE_ERROR_VALUE);
}

TEST(it_keeps_attributes_if_it_claims_to) {
    bale_array *values = twelve();
    bool exists;
    OK(bale_attribute_set(values, "units", BALE_AS_JSON, "\"m\"", 3, &error));
    OK(bale_save(values, path_of("a"), NULL, &error));
    OK(bale_attribute_exists(&exists, opened(path_of("a")), "units", &error));
    assert_int_equal(exists, can(BALE_FORMAT_ATTRIBUTES));
}

static bale_status save_group(const char *path, bale_array *first, bale_array *second) {
    bale_group *group;
    BALE_TRY(bale_group_new(&group, context, &error));
    bale_status status = bale_group_add(group, "first", first, &error);
    if (status == BALE_OK)
        status = bale_group_add(group, "deep/second", second, &error);
    if (status == BALE_OK)
        status = bale_group_save(group, path, &replacing, NULL, &error);
    bale_group_release(group);
    return status;
}

static bale_array *member_of(const char *path, const char *name) {
    bale_array *array;
    OK(bale_open(&array, context, path, &(bale_open_options){.name = name}, &error));
    return kept(array);
}

TEST(it_holds_a_group_if_it_claims_to) {
    bale_array *first = twelve(), *second = counting(BALE_INT16, SHAPE(2, 5), NULL);
    if (!can(BALE_FORMAT_GROUPS)) {
        FAILS(save_group(path_of("a"), first, second), BALE_ERROR_VALUE, "takes a whole group");
        return;
    }
    OK(save_group(path_of("a"), first, second));
    assert_equal(member_of(path_of("a"), "first"), first);
    assert_equal(member_of(path_of("a"), "deep/second"), second);
}

TEST(it_changes_in_place_if_it_claims_to) {
    bale_array *array;
    OK(bale_save(twelve(), path_of("a"), NULL, &error));
    const bale_status status =
        bale_open(&array, context, path_of("a"), &(bale_open_options){true}, &error);
    if (driver->assignable) {
        OK(status);
        bale_array *before = evaluated("a + 0", kept(array), NULL), *more = twelve();
        bale_status changed = BALE_ERROR_MEMORY;
        for (long calls = 0; changed == BALE_ERROR_MEMORY; calls++) {
            meter.allocations_left = calls;
            changed = bale_update(array, "add", more, &error);
            meter.allocations_left = -1;
        }
        OK(changed);
        assert_equal(before, more);
        assert_true(value_of("a.sum()", opened(path_of("a")), NULL) == 132);
        FAILS(bale_append(array, twelve(), 0, &error), BALE_ERROR_UNSUPPORTED, "keeps its shape");
        return;
    }
    if (!can(BALE_FORMAT_CHANGES)) {
        FAILS(status, BALE_ERROR_UNSUPPORTED, "can be changed");
        return;
    }
    OK(status);
    OK(bale_append(kept(array), twelve(), 0, &error));
    assert_true(value_of("a.sum()", opened(path_of("a")), NULL) == 132);
}

TEST(it_is_replaced_only_on_request_and_may_read_itself) {
    OK(bale_save(twelve(), path_of("a"), NULL, &error));
    bale_array *doubled = evaluated("a * 2", opened(path_of("a")), NULL);
    FAILS(bale_save(doubled, path_of("a"), NULL, &error), BALE_ERROR_IO, "exists");
    OK(bale_save(doubled, path_of("a"), &replacing, &error));
    assert_equal(opened(path_of("a")), evaluated("a * 2", twelve(), NULL));
    assert_int_equal(files_in_folder(), 1);
}

TEST(it_is_removed_only_if_its_content_tells) {
    OK(bale_save(twelve(), path_of("a"), NULL, &error));
    const bool removed = bale_remove(context, path_of("a"), &error) == BALE_OK;
    assert_int_equal(removed, driver->matches ? !driver->unmarked : driver->documents[0] != NULL);
    assert_int_equal(files_in_folder(), !removed);
}

static bale_status save_two(bale_array *const *arrays, const char *first, const char *second) {
    bale_array *results[2];
    const bale_storage storages[] = {
        {.path = first, .dtype = in_full(first), .overwrite = true, .no_sync = true},
        {.path = second, .dtype = in_full(second), .overwrite = true, .no_sync = true}};
    BALE_TRY(bale_compute_all(results, arrays, storages, 2, &error));
    bale_release(results[0]);
    bale_release(results[1]);
    return BALE_OK;
}

static void fail_each(atomic_long *calls_left) {
    bale_array *old = twelve(),
               *both[] = {evaluated("a + 1", old, NULL), evaluated("a + 2", old, NULL)};
    const bale_storage hasty = {.overwrite = true, .no_sync = true};
    for (long calls = 0, failed = true; failed; calls++) {
        bale_array *now;
        OK(bale_save(old, path_of("a"), &hasty, &error));
        *calls_left = calls;
        const bale_status status = save_two(both, path_of("a"), path_of("b"));
        failed = atomic_exchange(calls_left, -1) < 0;
        assert_true(failed || status == BALE_OK);
        assert_int_equal(meter.open_files, 0);
        double values[12];
        OK(bale_open(&now, context, path_of("a"), &(bale_open_options){0}, &error));
        bale_array *floats;
        OK(bale_astype(&floats, now, BALE_FLOAT64, &error));
        OK(bale_read(values, sizeof values, floats, NULL, NULL, &error));
        bale_release(floats);
        bale_release(now);
        assert_true(values[0] == 1 || (values[0] == 0 && status != BALE_OK));
        assert_true(values[11] == values[0] + 11);
    }
}

TEST(a_failed_allocation_leaves_the_old_or_the_new) { fail_each(&meter.allocations_left); }
TEST(a_failed_call_of_io_leaves_the_old_or_the_new) { fail_each(&meter.io_calls_left); }

/* Writers read their own temporary files too, so this counts only what is read of "source.*". */
static void *source_handle;
static atomic_long source_bytes;

static int open_noting(void *user, const char *path, bool writable, void **file) {
    const int failure = bale_default_io()->open(user, path, writable, file);
    if (!failure && strstr(path, "/source."))
        source_handle = *file;
    return failure;
}

static int read_counting(void *user, void *file, void *data, size_t size, int64_t offset) {
    source_bytes += file == source_handle ? (long)size : 0;
    return bale_default_io()->read(user, file, data, size, offset);
}

/* Gives the bytes of one pass over it. */
static long make_source(const char *path, const bale_storage *storage) {
    bale_io io = *bale_default_io();
    io.open = open_noting;
    io.read = read_counting;
    bale_context_release(context);
    OK(bale_context_new(
        &context, &(bale_context_options){{.threads = 2}, counting_allocator(), &io, "."}, &error));
    OK(bale_save(evaluated("sin(a)", counting(BALE_FLOAT64, SHAPE(125, 170), NULL), NULL), path,
                 storage, &error));
    bale_array *source = opened(path);
    source_bytes = 0;
    assert_true(value_of("a.sum()", source, NULL) != 0);
    return source_bytes;
}

/* It is opened anew, so none of it is in the cache. */
static void derive(bale_array *results[2], const char *path) {
    bale_array *source = opened(path);
    results[0] = evaluated("a + 1", source, NULL);
    results[1] = evaluated("a * 3", source, NULL);
    source_bytes = 0;
}

static void assert_one_pass(long bytes) {
    assert_in_range(source_bytes, 125L * 170 * 8, bytes * 11 / 10);
}

TEST(it_shares_a_pass_with_every_format) {
    bale_array *both[2];
    const long bytes =
        make_source("source.b2nd", &(bale_storage){BALE_CODEC_NONE, .chunks = {2, {50, 60}},
                                                   .blocks = {2, {20, 25}}});
    for (const bale_driver *const *other = bale_drivers; *other; other++) {
        char second[64];
        if (!(*other)->extension)
            continue;
        snprintf(second, sizeof second, "b%s", (*other)->extension);
        derive(both, "source.b2nd");
        OK(save_two(both, path_of("a"), second));
        assert_one_pass(bytes);
        assert_equal(opened(path_of("a")), both[0]);
        assert_equal(opened(second), both[1]);
    }
}

TEST(the_members_of_a_group_share_a_pass) {
    if (!can(BALE_FORMAT_GROUPS))
        return;
    bale_array *both[2];
    const long bytes = make_source("source.npy", NULL);
    derive(both, "source.npy");
    OK(save_group(path_of("a"), both[0], both[1]));
    assert_one_pass(bytes);
    assert_equal(member_of(path_of("a"), "first"), both[0]);
    assert_equal(member_of(path_of("a"), "deep/second"), both[1]);
}

TEST(outputs_must_lie_apart) {
    bale_array *both[] = {twelve(), twelve()};
    FAILS(save_two(both, path_of("a"), path_of("./a")), BALE_ERROR_VALUE, "same path");
    assert_int_equal(files_in_folder(), 0);
}

TEST(outputs_may_be_members_of_one_new_tree) {
    if (!can(BALE_FORMAT_TREE))
        return;
    bale_array *both[] = {twelve(), counting(BALE_INT8, SHAPE(5), NULL)};
    char first[80], second[80];
    for (int round = 0; round < 2; round++) { /* the second time, only the inner group is new */
        snprintf(first, sizeof first, "%s/g%d/u", path_of("a"), round);
        snprintf(second, sizeof second, "%s::g%d/v", path_of("a"), round);
        OK(save_two(both, first, second));
        assert_equal(opened(first), both[0]);
        assert_equal(opened(second), both[1]);
    }
    assert_int_equal(files_in_folder(), 1);
}

/* Gives its path. A driver that can write makes its own. */
static bale_path sample(void) {
    bale_path path = {""};
    bale_names names = {0};
    if (driver->extension) {
        OK(bale_save(twelve(), path_of("a"), NULL, &error));
        return bale_path_join(".", path_of("a"));
    }
    OK(bale_tree_list(&names, context, FIXTURES "/peers", &error));
    for (int64_t i = 0; i < names.count; i++) {
        const bale_path each = bale_path_join(FIXTURES "/peers", names.items[i]);
        const bale_driver *found;
        bale_file *file;
        OK(bale_file_open(&file, context, each.text, false, &error));
        if (bale_driver_of_file(&found, file, NULL) == BALE_OK && found == driver)
            path = each;
        bale_file_release(file);
    }
    bale_names_free(&names);
    if (!*path.text)
        fail_msg("tests/fixtures/peers has no sample of %s", driver->name);
    return path;
}

/* Reads all that is at a path. */
static bale_status copy_of(const char *path) {
    bale_array *array;
    bale_group *group;
    BALE_TRY(bale_open_any(&array, &group, context, path, NULL, &error));
    const bale_storage storage = {.overwrite = true, .no_sync = true};
    const bale_status status = array ? bale_save(array, "copy.zarr", &storage, &error)
                                     : bale_group_save(group, "copy.zarr", &storage, NULL, &error);
    bale_release(array);
    bale_group_release(group);
    return status;
}

TEST(a_sample_is_read_whole) { OK(copy_of(sample().text)); }

TEST(a_file_that_is_cut_short_is_refused) {
    if (!driver->matches || driver->unmarked)
        return;
    static char content[1 << 16];
    FILE *file = fopen(sample().text, "rb");
    const size_t size = fread(content, 1, sizeof content, file);
    fclose(file);
    for (size_t part = 1; part < 4; part++) {
        file = fopen("cut", "wb");
        assert_int_equal(fwrite(content, 1, size * part / 4, file), size * part / 4);
        fclose(file);
        assert_int_not_equal(copy_of("cut"), BALE_OK);
    }
}

int main(void) {
    const struct CMUnitTest readers[] = {CASE(a_sample_is_read_whole),
                                         CASE(a_file_that_is_cut_short_is_refused)};
    const struct CMUnitTest writers[] = {CASE(it_is_found_by_its_extension),
                                         CASE(what_is_saved_opens_under_any_name),
                                         CASE(it_holds_the_dtypes_that_it_claims),
                                         CASE(it_holds_the_shapes_that_it_claims),
                                         CASE(it_keeps_the_kinds_that_it_claims),
                                         CASE(it_takes_the_storage_that_it_claims),
                                         CASE(it_keeps_attributes_if_it_claims_to),
                                         CASE(it_holds_a_group_if_it_claims_to),
                                         CASE(it_changes_in_place_if_it_claims_to),
                                         CASE(it_is_replaced_only_on_request_and_may_read_itself),
                                         CASE(it_is_removed_only_if_its_content_tells),
                                         CASE(a_failed_allocation_leaves_the_old_or_the_new),
                                         CASE(a_failed_call_of_io_leaves_the_old_or_the_new),
                                         CASE(it_shares_a_pass_with_every_format),
                                         CASE(the_members_of_a_group_share_a_pass),
                                         CASE(outputs_must_lie_apart),
                                         CASE(outputs_may_be_members_of_one_new_tree)};
    int failures = 0;
    for (const bale_driver *const *row = bale_drivers; (driver = *row); row++) {
        printf("The driver of %s\n", driver->name);
        if (driver->open || driver->extension)
            failures += cmocka_run_group_tests(readers, NULL, NULL);
        if (driver->extension)
            failures += cmocka_run_group_tests(writers, NULL, NULL);
    }
    return failures;
}
