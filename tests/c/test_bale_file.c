/* The structures of a .bale file: its index, its directory, its features and its space. */
#include "support.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define PATH "a.bale"

static const bale_open_options writing = {.writable = true, .no_sync = true};

static long size_of_file(void) {
    struct stat status;
    assert_int_equal(stat(PATH, &status), 0);
    return status.st_size;
}

static bale_array *opened(const char *path, const char *tag) {
    bale_array *array;
    OK(bale_open(&array, context, path, &(bale_open_options){.tag = tag}, &error));
    return kept(array);
}

static bale_group *group_to_change(void) {
    bale_group *group;
    OK(bale_open_any(NULL, &group, context, PATH, &writing, &error));
    return group;
}

/* In a file or in memory, and for the caller to release. They do not compress. */
static bale_array *noise(int ndim, const int64_t *shape, const bale_storage *storage) {
    bale_array *array;
    size_t count = 1;
    for (int axis = 0; axis < ndim; axis++)
        count *= (size_t)shape[axis];
    uint64_t *values = malloc(count * sizeof *values + 1);
    for (size_t i = 0; i < count; i++)
        values[i] = random_bits();
    OK(bale_from_buffer(&array, context, values, count * sizeof *values, BALE_UINT64, ndim, shape,
                        storage, &error));
    free(values);
    return array;
}

static bale_array *noise_in_file(int ndim, const int64_t *shape, bale_storage storage) {
    storage.path = PATH;
    storage.no_sync = storage.overwrite = true;
    return kept(noise(ndim, shape, &storage));
}

/* To a[top:bottom, left:right]. */
static void assign_noise(bale_array *array, int top, int bottom, int left, int right) {
    const bale_index key[] = {{BALE_INDEX_RANGE, top, bottom, 1},
                              {BALE_INDEX_RANGE, left, right, 1}};
    bale_array *values = noise(SHAPE(bottom - top, right - left), NULL);
    OK(bale_assign(array, key, 2, values, &error));
    bale_release(values);
}

/* ---- The index. A plain array of at most SIDE x SIDE elements is the model. */

enum { SIDE = 160 };
static uint64_t model[SIDE][SIDE];
static int64_t lengths[2];

static uint64_t *model_at(int axis, int64_t along, int64_t across) {
    return axis ? &model[across][along] : &model[along][across];
}

static void insert_layers(bale_array *array, int axis, int64_t position, int64_t count) {
    static uint64_t values[SIDE * SIDE];
    int64_t shape[] = {lengths[0], lengths[1]};
    shape[axis] = count;
    bale_array *rows = noise(2, shape, NULL);
    OK(bale_read(values, sizeof values, rows, NULL, NULL, &error));
    OK(bale_insert(array, position, rows, axis, &error));
    bale_release(rows);
    lengths[axis] += count;
    for (int64_t i = lengths[axis] - 1; i >= position; i--)
        for (int64_t j = 0; j < lengths[!axis]; j++)
            *model_at(axis, i, j) = i >= position + count ? *model_at(axis, i - count, j)
                                    : axis                ? values[j * count + i - position]
                                                          : values[(i - position) * lengths[1] + j];
}

static void delete_layers(bale_array *array, int axis, int64_t position, int64_t count) {
    OK(bale_delete(array, position, count, axis, &error));
    lengths[axis] -= count;
    for (int64_t i = position; i < lengths[axis]; i++)
        for (int64_t j = 0; j < lengths[!axis]; j++)
            *model_at(axis, i, j) = *model_at(axis, i + count, j);
}

static void grow_with_zeros(bale_array *array, int axis, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < lengths[!axis]; j++)
            *model_at(axis, lengths[axis] + i, j) = 0;
    lengths[axis] += count;
    OK(bale_resize(array, 2, lengths, NULL, &error));
}

static void change_at_random(bale_array *array) {
    const int axis = (int)random_below(2);
    const int64_t length = lengths[axis], sort = random_below(5);
    const int64_t position = random_below(2) ? length : random_below(length + 1);
    const int64_t removed = random_below(length + 1) & ~random_below(2);
    if (sort < 2)
        insert_layers(array, axis, position, random_below(SIDE - length + 1) & ~random_below(2));
    else if (sort < 4)
        delete_layers(array, axis, position + removed > length ? length - removed : position,
                      removed);
    else
        grow_with_zeros(array, axis, random_below(SIDE - length + 1));
}

static void assert_as_model(bale_array *array) {
    static uint64_t values[SIDE * SIDE];
    assert_int_equal(bale_size(array), lengths[0] * lengths[1]);
    OK(bale_read(values, sizeof values, array, NULL, NULL, &error));
    for (int64_t i = 0; i < lengths[0]; i++)
        assert_memory_equal(values + i * lengths[1], model[i], (size_t)lengths[1] * sizeof *values);
}

/* Up to 6400 chunks take a tree of two levels, and a grid with room to spare takes a third. */
TEST(the_index_follows_any_change_of_shape) {
    lengths[0] = lengths[1] = 0;
    bale_array *array = noise_in_file(
        2, lengths, (bale_storage){BALE_CODEC_NONE, .chunks = {2, {2, 2}}, .blocks = {2, {1, 2}}});
    for (int round = 0; round < 24; round++) {
        OK(bale_begin(array, &error));
        for (int64_t steps = 1 + random_below(3); steps > 0; steps--) {
            change_at_random(array);
            assert_as_model(array);
        }
        OK(bale_commit(array, &error));
        assert_as_model(opened(PATH, NULL));
    }
}

/* The mean over enough appends to fill a leaf of the index. */
static long bytes_of_an_append(int64_t rows, int64_t columns, int axis) {
    int64_t shape[] = {rows, columns};
    bale_array *array;
    OK(bale_ones(
        &array, context, BALE_UINT64, 2, shape,
        &(bale_storage){.chunks = {2, {1, 1}}, .path = PATH, .overwrite = true, .no_sync = true},
        &error));
    shape[axis] = 1;
    bale_array *layer = kept(noise(2, shape, NULL));
    OK(bale_append(kept(array), layer, axis, &error)); /* this one may renumber the chunks */
    meter.bytes_written = 0;
    for (int i = 0; i < 64; i++)
        OK(bale_append(array, layer, axis, &error));
    return meter.bytes_written / 64;
}

TEST(an_append_costs_the_same_at_any_size) {
    const long few = bytes_of_an_append(100, 1, 0);
    assert_in_range(few, 1, 2000);
    assert_in_range(bytes_of_an_append(100000, 1, 0), 1, few * 21 / 20);
    assert_in_range(bytes_of_an_append(2, 10000, 1), 1, 2 * bytes_of_an_append(2, 100, 1));
}

/* ---- Blocks. These arrays have 4 chunks of 16 blocks of 8 KiB. */

enum { BLOCK = 8192, ARRAY = 64 * BLOCK };

static bale_array *blocks_of_noise(void) {
    return noise_in_file(SHAPE(256, 256),
                         (bale_storage){.chunks = {2, {64, 256}}, .blocks = {2, {32, 32}}});
}

TEST(a_small_change_reads_and_writes_one_block) {
    bale_array *array = blocks_of_noise(), *before = evaluated("a + 0", array, NULL);
    meter.bytes_read = meter.bytes_written = 0;
    assign_noise(array, 70, 72, 40, 45);
    assert_in_range(meter.bytes_written, BLOCK, BLOCK * 3 / 2);
    assert_in_range(meter.bytes_read, BLOCK, 2 * BLOCK);
    assert_true(value_of("(a != b).sum()", opened(PATH, NULL), before) == 10);
}

TEST(a_few_blocks_cost_no_others) {
    blocks_of_noise();
    meter.bytes_read = 0;
    assert_true(value_of("(a[:, 70] % 7).sum()", opened(PATH, NULL), NULL) > 0);
    assert_in_range(meter.bytes_read, 8 * BLOCK, 9 * BLOCK);
}

static long reads, foreseen, prefetched[2];

static int read_counting(void *user, void *file, void *data, size_t size, int64_t offset) {
    reads++;
    foreseen += offset >= prefetched[0] && offset + (long)size <= prefetched[1] ? (long)size : 0;
    return bale_default_io()->read(user, file, data, size, offset);
}

static int prefetch_counting(void *user, void *file, size_t size, int64_t offset) {
    (void)user, (void)file;
    if (offset > prefetched[1])
        prefetched[0] = offset;
    prefetched[1] = offset + (long)size;
    return 0;
}

TEST(a_scan_reads_many_blocks_at_once_and_ahead) {
    bale_io io = *bale_default_io();
    io.read = read_counting;
    io.prefetch = prefetch_counting;
    bale_context_release(context);
    OK(bale_context_new(
        &context,
        &(bale_context_options){{.threads = 1, .memory = 3 << 20}, counting_allocator(), &io},
        &error));
    bale_array *array;
    const bale_storage storage = {BALE_CODEC_NONE, .chunks = {2, {64, 256}},
                                  .blocks = {2, {32, 32}}, .path = PATH, .no_sync = true};
    OK(bale_arange(&array, context, BALE_INT64, bale_int(0), bale_int(ARRAY), bale_int(1), NULL,
                   &error));
    OK(bale_compute(&array, evaluated("a.reshape(-1, 256)", kept(array), NULL), &storage, &error));
    reads = foreseen = 0;
    assert_true(value_of("(a % 2).sum()", kept(array), NULL) == ARRAY / 2.0);
    assert_in_range(reads, 32, 64);
    assert_in_range(foreseen, 7 * ARRAY, 8 * ARRAY);
}

static bool is_mapped(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    bool found = false;
    assert_non_null(maps);
    for (char line[4096]; fgets(line, sizeof line, maps);)
        found |= strstr(line, "/" PATH) != NULL;
    assert_int_equal(fclose(maps), 0);
    return found;
}

/* The scan ends while the default table is still fetching what follows. */
TEST(nothing_holds_a_cold_file_after_closing) {
    enum { LENGTH = 4 << 20 };
    bale_context_release(context);
    OK(bale_context_new(&context, &(bale_context_options){{.threads = 2}}, &error));
    bale_array *array;
    OK(bale_arange(&array, context, BALE_INT64, bale_int(0), bale_int(LENGTH), bale_int(1),
                   &(bale_storage){BALE_CODEC_NONE, .path = PATH}, &error));
    bale_release(array);
    const int file = open(PATH, O_RDONLY);
    assert_true(posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) == 0 && close(file) == 0);
    array = opened(PATH, NULL);
    assert_true(value_of("(a[:2500000] & 1).sum()", array, NULL) == 1250000);
    bale_close(array);
    assert_false(is_mapped());
}

TEST(a_transaction_uses_its_room_again) {
    bale_array *array = blocks_of_noise();
    const long before = size_of_file();
    OK(bale_begin(array, &error));
    for (int i = 0; i < 50; i++)
        assign_noise(array, 0, i % 2 ? 64 : 3, 0, i % 2 ? 256 : 40);
    assert_in_range(size_of_file() - before, ARRAY / 4, ARRAY);
    bale_array *pending = evaluated("a + 0", array, NULL);
    OK(bale_commit(array, &error));
    assert_true(value_of("all(a == b)", opened(PATH, NULL), pending) == 1);
}

/* ---- The directory */

enum { MEMBERS = 1500 };

static const char *name_of(int number) {
    static char name[400];
    snprintf(name, sizeof name, "%0*d", number % 97 ? 4 : 300, number * 7919 % MEMBERS);
    return name;
}

static void assert_members(const bool *present) {
    bale_group *group = group_to_change();
    bale_bytes names;
    int64_t count;
    OK(bale_group_list(&count, &names, group, &error));
    bale_bytes_release(&names);
    for (int i = 0; i < MEMBERS; count -= present[i++]) {
        bale_array *array = NULL;
        if (!present[i] && i % 50) /* the error lists the others */
            continue;
        FAILS(bale_group_get(&array, NULL, group, name_of(i), &error),
              present[i] ? BALE_OK : BALE_ERROR_KEY, "");
        assert_true(!array || bale_size(array) == i);
        bale_release(array);
    }
    assert_int_equal(count, 0);
    bale_group_release(group);
}

static void toggle_member(bale_group *group, bool *present, int number) {
    bale_array *zeros;
    OK(bale_zeros(&zeros, context, BALE_INT8, SHAPE(number), NULL, &error));
    OK(present[number] ? bale_group_remove(group, name_of(number), &error)
                       : bale_group_put(group, name_of(number), zeros, NULL, &error));
    present[number] = !present[number];
    bale_release(zeros);
}

TEST(the_directory_grows_and_shrinks_and_is_read_lazily) {
    bool present[MEMBERS] = {0};
    bale_group *group;
    OK(bale_group_new(&group, context, &error));
    OK(bale_group_save(group, PATH, &(bale_storage){.no_sync = true}, NULL, &error));
    bale_group_release(group);
    group = group_to_change();
    for (int round = 0; round < 2; round++) {
        for (int first = 0, count = 1; first < MEMBERS; first += count, count *= 3) {
            OK(bale_group_begin(group, &error));
            for (int i = first; i < first + count && i < MEMBERS; i++)
                toggle_member(group, present, round ? MEMBERS - 1 - i : i);
            OK(bale_group_commit(group, &error));
            assert_members(present);
        }
        if (round)
            break;
        meter.bytes_read = meter.bytes_written = 0;
        opened(PATH "::0777", NULL);
        toggle_member(group, present, 5);
        toggle_member(group, present, 5);
        assert_in_range(meter.bytes_read, 1, 50000);
        assert_in_range(meter.bytes_written, 1, 15000);
    }
    bale_group_release(group);
}

/* ---- Features */

static void write_feature(long offset, const char *name) {
    uint8_t record[512];
    FILE *file = fopen(PATH, "r+b");
    assert_int_equal(fread(record, 1, sizeof record, file), sizeof record);
    memcpy(record + offset, name, strlen(name) + 1);
    const uint32_t checksum = (uint32_t)XXH3_64bits(record, 508);
    memcpy(record + 508, &checksum, sizeof checksum);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    assert_int_equal(fwrite(record, 1, sizeof record, file), sizeof record);
    fclose(file);
}

TEST(unknown_features_are_refused_by_name) {
    bale_array *old = noise_in_file(SHAPE(5), (bale_storage){0}), *array;
    bale_array *values = evaluated("a + 0", old, NULL);
    write_feature(298, "thumbnails");
    assert_true(value_of("all(a == b)", opened(PATH, NULL), values) == 1);
    FAILS(bale_open(&array, context, PATH, &writing, &error), BALE_ERROR_UNSUPPORTED, "thumbnails");
    FAILS(bale_append(old, values, 0, &error), BALE_ERROR_UNSUPPORTED, "thumbnails");
    write_feature(88, "encryption teleports");
    FAILS(bale_open(&array, context, PATH, NULL, &error), BALE_ERROR_UNSUPPORTED,
          "encryption teleports");
}

/* ---- Space */

TEST(rewriting_forever_stays_bounded) {
    bale_array *array = blocks_of_noise();
    for (int i = 0; i < 40; i++) {
        assign_noise(array, 0, i % 3 ? 40 : 256, 0, 256);
        assert_in_range(size_of_file(), ARRAY, ARRAY * 21 / 10);
    }
    OK(bale_compact(array, &error));
    assert_in_range(size_of_file(), ARRAY, ARRAY + BLOCK);
}

TEST(tags_share_what_has_not_changed_through_compaction) {
    static const char *const tags[] = {"first", "twin", "second"};
    bale_array *array = blocks_of_noise(), *values[3];
    bale_group *group = group_to_change();
    for (int i = 0; i < 3; i++) {
        OK(bale_group_tag(group, tags[i], &error));
        values[i] = evaluated("a + 0", array, NULL);
        for (int repeat = 0; i && repeat < 20; repeat++) /* 8 blocks, and over two chunks */
            assign_noise(array, 32, 96, 64 * i - 64, 64 * i + 64);
        assert_in_range(size_of_file(), ARRAY, 3 * ARRAY);
    }
    for (int round = 0; round < 2; round++) {
        assign_noise(array, 40, 41, 70, 71);
        OK(bale_compact(array, &error));
        assert_in_range(size_of_file(), ARRAY + 16 * BLOCK, ARRAY + 18 * BLOCK);
        for (int i = 0; i < 3; i++)
            assert_true(value_of("all(a == b)", opened(PATH, tags[i]), values[i]) == 1);
    }
    bale_group_release(group);
}

TEST(what_only_a_tag_needs_stays_until_that_goes) {
    bale_array *array = blocks_of_noise();
    bale_group *group = group_to_change();
    for (int i = 0; i < 4; i++) {
        OK(bale_group_tag(group, (char[]){(char)('a' + i), 0}, &error));
        meter.bytes_written = 0;
        assign_noise(array, 0, 256, 0, 256);
        assert_in_range(meter.bytes_written, ARRAY, ARRAY + BLOCK); /* it is not compacted */
    }
    for (int i = 0; i < 4; i++) {
        OK(bale_group_untag(group, (char[]){(char)('a' + (i + 1) % 4), 0}, &error));
        assert_in_range(size_of_file(), (4 - i) * ARRAY, (4 - i) * (ARRAY + BLOCK));
    }
    bale_group_release(group);
}

TEST(removing_one_array_of_several_shrinks_the_file) {
    bale_array *array = blocks_of_noise();
    bale_group *group = group_to_change();
    for (int i = 0; i < 4; i++)
        OK(bale_group_put(group, (char[]){(char)('a' + i), 0}, array, NULL, &error));
    OK(bale_group_remove(group, "b", &error));
    assert_in_range(size_of_file(), 4 * ARRAY, 4 * (ARRAY + BLOCK));
    assert_true(value_of("all(a == b)", opened(PATH "::c", NULL), array) == 1);
    bale_group_release(group);
}

TEST(a_compaction_that_damage_stops_is_seldom_tried_again) {
    enum { COMMITS = 40 };
    bale_array *array = blocks_of_noise();
    bale_group *group = group_to_change();
    const long tables = size_of_file() + ARRAY;
    OK(bale_group_put(group, "z", array, NULL, &error));
    bale_group_release(group);
    FILE *file = fopen(PATH, "r+");
    assert_true(file && fseek(file, tables + 100, SEEK_SET) == 0 && fputs("damage", file) >= 0);
    assert_int_equal(fclose(file), 0);
    meter.bytes_written = 0;
    for (int i = 0; i < COMMITS; i++)
        assign_noise(array, 0, 256, 0, 256);
    assert_in_range(meter.bytes_written, COMMITS * ARRAY, (COMMITS + 5) * ARRAY);
    FAILS(bale_compact(array, &error), BALE_ERROR_CORRUPT, "checksum");
}

RUN_TESTS(CASE(the_index_follows_any_change_of_shape), CASE(an_append_costs_the_same_at_any_size),
          CASE(a_small_change_reads_and_writes_one_block), CASE(a_few_blocks_cost_no_others),
          CASE(a_scan_reads_many_blocks_at_once_and_ahead),
          CASE(nothing_holds_a_cold_file_after_closing), CASE(a_transaction_uses_its_room_again),
          CASE(the_directory_grows_and_shrinks_and_is_read_lazily),
          CASE(unknown_features_are_refused_by_name), CASE(rewriting_forever_stays_bounded),
          CASE(tags_share_what_has_not_changed_through_compaction),
          CASE(what_only_a_tag_needs_stays_until_that_goes),
          CASE(removing_one_array_of_several_shrinks_the_file),
          CASE(a_compaction_that_damage_stops_is_seldom_tried_again))
