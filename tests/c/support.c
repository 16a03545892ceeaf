#include "support.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <math.h>
#include <unistd.h>

bale_context *context;
bale_error error;
meters meter;
const char *own_file;

static bale_array *arrays[4096];
static size_t array_count;
static char folder[64];
static uint64_t random_state;

/* In a child, C-Blosc2 resets the lock that it held across the fork, where ThreadSanitizer expects
 * an unlock and so takes it for still held. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void) { return "deadlock:atfork_prepare\n"; }
/* NOLINTEND(bugprone-reserved-identifier) */

static bool fails_now(atomic_long *left) { return atomic_fetch_sub(left, 1) == 0; }

static void *allocate(void *user, size_t size) {
    if (fails_now(&meter.allocations_left))
        return NULL;
    const long now = atomic_fetch_add(&meter.bytes, (long)size) + (long)size;
    for (long peak = meter.peak_bytes; now > peak;)
        atomic_compare_exchange_weak(&meter.peak_bytes, &peak, now);
    (void)user;
    return malloc(size);
}

static void release(void *user, void *memory, size_t size) {
    (void)user;
    meter.bytes -= (long)size;
    free(memory);
}

const bale_allocator *counting_allocator(void) {
    static const bale_allocator allocator = {NULL, allocate, release};
    return &allocator;
}

/* `user` is the table that does the work. */
#define FORWARD(function, user, ...)                                                               \
    (fails_now(&meter.io_calls_left)                                                               \
         ? ENOSPC                                                                                  \
         : ((bale_io *)(user))->function(((bale_io *)(user))->user, __VA_ARGS__))

static int opened(int failure) {
    meter.open_files += !failure;
    meter.openings++;
    return failure;
}

static int open_file(void *user, const char *path, bool writable, void **file) {
    return opened(FORWARD(open, user, path, writable, file));
}
static int lock_file(void *user, const char *path, bool create, void **file) {
    return opened(FORWARD(lock, user, path, create, file));
}
static int truncate_file(void *user, void *file, int64_t size) {
    return FORWARD(truncate, user, file, size);
}
static int pin_file(void *user, void *file, bool alone) { return FORWARD(pin, user, file, alone); }
static int resolve_path(void *user, const char *path, char *resolved) {
    return FORWARD(resolve, user, path, resolved);
}
static int inspect_path(void *user, const char *path, bale_file_state *state) {
    return FORWARD(inspect, user, path, state);
}
static int link_path(void *user, const char *from, const char *to) {
    return FORWARD(link, user, from, to);
}
static int rename_path(void *user, const char *from, const char *to, bale_rename_mode mode) {
    return FORWARD(rename, user, from, to, mode);
}
static int remove_path(void *user, const char *path) { return FORWARD(remove, user, path); }
static int make_folder(void *user, const char *path) { return FORWARD(make_folder, user, path); }
static int inherit(void *user, const char *path, const char *model, bool replaces) {
    return FORWARD(inherit, user, path, model, replaces);
}
static int sync_folder(void *user, const char *path) {
    (void)user, (void)path;
    return fails_now(&meter.io_calls_left) ? ENOSPC : 0;
}
static int list_folder(void *user, const char *path, bool (*visit)(void *, const char *),
                       void *visitor) {
    return FORWARD(list, user, path, visit, visitor);
}
static int create_file(void *user, const char *path, void **file) {
    return opened(FORWARD(create, user, path, file));
}
static int publish_file(void *user, void *file, bool replace) {
    return FORWARD(publish, user, file, replace);
}
/* Syncs can fail, but wait for no disk: the tests of durability have one of their own. */
static int sync_file(void *user, void *file, bool wait) {
    (void)user, (void)file, (void)wait;
    return fails_now(&meter.io_calls_left) ? ENOSPC : 0;
}
static int file_state(void *user, void *file, bale_file_state *state) {
    return FORWARD(state, user, file, state);
}

static int read_file(void *user, void *file, void *data, size_t size, int64_t offset) {
    meter.bytes_read += (long)size;
    return FORWARD(read, user, file, data, size, offset);
}

static int write_file(void *user, void *file, const void *data, size_t size, int64_t offset) {
    meter.bytes_written += (long)size;
    return FORWARD(write, user, file, data, size, offset);
}

static void close_file(void *user, void *file) {
    meter.open_files--;
    ((bale_io *)user)->close(((bale_io *)user)->user, file);
}

bale_io counting_io(const bale_io *inner) {
    return (bale_io){.user = (void *)inner,
                     .open = open_file,
                     .create = create_file,
                     .publish = publish_file,
                     .read = read_file,
                     .write = write_file,
                     .sync = sync_file,
                     .state = file_state,
                     .close = close_file,
                     .truncate = truncate_file,
                     .lock = lock_file,
                     .pin = pin_file,
                     .resolve = resolve_path,
                     .inspect = inspect_path,
                     .link = link_path,
                     .rename = rename_path,
                     .remove = remove_path,
                     .make_folder = make_folder,
                     .sync_folder = sync_folder,
                     .list = list_folder,
                     .inherit = inner->inherit ? inherit : NULL};
}

int set_up(void **state) {
    own_file = *state ? *state : "a.b2nd";
    meter = (meters){.allocations_left = -1, .io_calls_left = -1};
    random_state = 0;
    setenv("BALE_L2_CACHE", "512KiB", false); /* the same blocks on every machine */
    snprintf(folder, sizeof folder, "/tmp/bale-test-XXXXXX");
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    const bale_io io = counting_io(bale_default_io());
    const bale_context_options options = {{.threads = 3}, counting_allocator(), &io, folder};
    return (int)bale_context_new(&context, &options, &error);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int tear_down(void **state) {
    (void)state;
    bale_context_release(context); /* first, since arrays must keep it alive */
    while (array_count > 0)
        bale_release(arrays[--array_count]);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    assert_int_equal(meter.bytes, 0);
    assert_int_equal(meter.open_files, 0);
    return 0;
}

void check_status(bale_status status, bale_status code, const char *words, const char *file,
                  int line) {
    if (status == code && (code == BALE_OK || (error.code == code && strstr(error.message, words))))
        return;
    print_error("expected status %d \"%s\", got %d \"%s\"\n", code, words, status,
                status ? error.message : "");
    _fail(file, line);
}

void check_values(bale_array *array, const double *values, size_t count, const char *file,
                  int line) {
    _assert_int_equal((uint64_t)bale_size(array), count, file, line);
    for (size_t i = 0; i < count; i++) {
        bale_number number;
        check_status(bale_item_at(&number, array, (int64_t)i, &error), BALE_OK, "", file, line);
        const double found = bale_number_value(number);
        if (found != values[i] && !(isnan(found) && isnan(values[i]))) {
            print_error("element %zu is %.17g, not %.17g\n", i, found, values[i]);
            _fail(file, line);
        }
    }
}

bale_array *kept(bale_array *array) {
    assert_true(array_count < COUNT(arrays));
    return arrays[array_count++] = array;
}

bale_array *counting(const bale_dtype *dtype, int ndim, const int64_t *shape,
                     const bale_storage *storage) {
    bale_array *plain, *numbers, *result;
    OK(bale_strided_new(&plain, context, dtype, ndim, shape, NULL, &error));
    OK(bale_arange(&numbers, context, NULL, bale_int(0), bale_int(bale_size(plain)), bale_int(1),
                   NULL, &error));
    OK(bale_copy_flat(plain, numbers, &error));
    OK(bale_compute(&result, plain, storage, &error));
    bale_release(plain);
    bale_release(numbers);
    return kept(result);
}

bale_array *evaluated(const char *text, bale_array *a, bale_array *b) {
    bale_array *result;
    OK(bale_evaluate(&result, context, text, (bale_operand[]){{"a", a}, {"b", b}}, b ? 2 : 1,
                     &error));
    return kept(result);
}

void fail_each_allocation(const char *text, bale_array *a) {
    bale_status status = BALE_ERROR_MEMORY;
    for (long allowed = 0; status == BALE_ERROR_MEMORY; allowed++) {
        bale_array *result = NULL;
        meter.allocations_left = allowed;
        status = bale_evaluate(&result, context, text, &(bale_operand){"a", a}, 1, &error);
        meter.allocations_left = -1;
        bale_release(result);
    }
    OK(status);
}

double value_of(const char *text, bale_array *a, bale_array *b) {
    bale_number number;
    OK(bale_item(&number, evaluated(text, a, b), NULL, &error));
    bale_release(arrays[--array_count]);
    return bale_number_value(number);
}

void use_settings(bale_settings settings) {
    OK(bale_context_configure(context, &settings, &error));
}

int files_in_folder(void) {
    DIR *listing = opendir(".");
    int count = -2;
    while (listing && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count;
}

uint64_t random_bits(void) {
    uint64_t x = random_state += UINT64_C(0x9E3779B97F4A7C15);
    for (int round = 0; round < 2; round++)
        x = (x ^ x >> 31) * UINT64_C(0xD6E8FEB86659FD93);
    return x ^ x >> 32;
}

int64_t random_below(int64_t limit) { return (int64_t)(random_bits() % (uint64_t)limit); }

void check_attribute(bale_array *array, const char *name, const char *expected) {
    bale_bytes json;
    OK(bale_attribute_get(&json, array, name, BALE_AS_JSON, &error));
    assert_string_equal(json.data, expected);
    bale_bytes_release(&json);
}
