/* The files of other libraries, from disk and from a server; and proxies. */
#include "support.h"

#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#define PEERS FIXTURES "/peers/"
#define HOLDS_TWELVE(array) HOLDS(array, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)

static const char *const names[] = {"a.npz::x",     "a.safetensors", "a.tif",
                                    "a.h5::deep/x", "a.nc::x",       "a.zip"};

static bale_array *opened(const char *folder, const char *name, const bale_open_options *options) {
    char path[BALE_MAX_PATH];
    bale_array *array;
    snprintf(path, sizeof path, "%s%s", folder, name);
    OK(bale_open(&array, context, path, options, &error));
    return kept(array);
}

static void write_file(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_true(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

TEST(each_format_has_its_values) {
    for (size_t i = 0; i < COUNT(names); i++)
        HOLDS_TWELVE(opened(PEERS, names[i], NULL));
    bale_array *stored =
        opened(PEERS, "a.nc", &(bale_open_options){.name = "x", .as_stored = true});
    assert_true(bale_dtype_of(stored) == BALE_INT16 && value_of("a.max()", stored, NULL) == 22);
    bale_bytes json;
    OK(bale_attribute_get(&json, stored, BALE_DIMENSION_NAMES, BALE_AS_JSON, &error));
    assert_string_equal(json.data, "[ \"y\", \"x\" ]");
    bale_bytes_release(&json);
}

TEST(a_raw_file_is_read_as_it_is_described) {
    write_file("a", "...\0\1\0\2\0\3\1\0", 11);
    const bale_raw_options raw = {{2, {-1, 2}}, 3, .big_endian = true, .fortran = true};
    HOLDS(opened("", "a", &(bale_open_options){.dtype = BALE_INT16, .raw = &raw}), 1, 3, 2, 256);
}

TEST(a_table_goes_in_and_out) {
    static const char text[] = "\xef\xbb\xbfWinds\r\nu;v\r\n1,250;2\r\n\r\n3;4\r\n";
    write_file("a.txt", text, sizeof text - 1);
    FAILS(bale_open(&(bale_array *){NULL}, context, "a.txt", NULL, &error), BALE_ERROR_VALUE,
          "line 3");
    bale_array *table =
        opened("", "a.txt", &(bale_open_options){.table = &(bale_table_options){.decimal = ','}});
    OK(bale_save(table, "b.tsv", NULL, &error));
    HOLDS(opened("", "b.tsv", NULL), 1.25, 2, 3, 4);
}

TEST(files_are_joined_in_natural_order_and_hold_no_descriptors) {
    static const char *const paths[] = {"day10.b2nd", "day9.npy", "day1.csv"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        bale_array *day;
        OK(bale_full(&day, context, BALE_INT64, SHAPE(1, 1), bale_int((int64_t)i),
                     &(bale_storage){.path = paths[i]}, &error));
        bale_release(day);
    }
    bale_array *joined, *stacked;
    assert_true(bale_is_pattern(context, "day*") && !bale_is_pattern(context, "day1.csv"));
    OK(bale_open_many(&joined, context, (const char *[]){"day*"}, 1, NULL, NULL, &error));
    OK(bale_open_many(&stacked, context, paths, 3, &(bale_many_options){-1, true}, NULL, &error));
    HOLDS(kept(joined), 2, 1, 0);
    HOLDS(kept(stacked), 0, 1, 2);
    assert_true(bale_ndim(stacked) == 3 && meter.open_files == 0);
}

static bale_status convert(const char *path) {
    bale_array *array;
    bale_group *group;
    const bale_storage storage = {.overwrite = true};
    bale_status status = bale_open_any(&array, &group, context, path, NULL, &error);
    if (status == BALE_OK)
        status = group ? bale_group_save(group, "b.zarr", &storage, NULL, &error)
                       : bale_save(array, "b.csv", &storage, &error);
    bale_release(array);
    bale_group_release(group);
    return status;
}

static void write_sharded_model(void) {
    static const char index[] = "{\"weight_map\": {\"arr_0\": \"1.safetensors\"}}";
    OK(bale_save(counting(BALE_INT32, SHAPE(3, 4), NULL), "1.safetensors", NULL, &error));
    write_file("index.json", index, strlen(index));
}

TEST(a_sharded_model_opens_by_its_index) {
    write_sharded_model();
    HOLDS_TWELVE(opened("", "index.json::arr_0", NULL));
    assert_int_equal(remove("1.safetensors"), 0);
    FAILS(bale_open(&(bale_array *){NULL}, context, "index.json", NULL, &error), BALE_ERROR_IO,
          "its shard 1.safetensors");
}

TEST(each_failed_allocation_is_an_error_and_no_leak) {
    static const char *const paths[] = {
        PEERS "a.npz", PEERS "a.safetensors", PEERS "a.tif", PEERS "a.h5",
        PEERS "a.nc",  PEERS "a.zip",         "index.json",  "b.csv"};
    write_sharded_model();
    for (size_t i = 0; i < COUNT(paths); i++) {
        for (long call = 0, failed = true; failed; call++) {
            meter.allocations_left = call;
            const bale_status status = convert(paths[i]);
            failed = atomic_exchange(&meter.allocations_left, -1) < 0;
            assert_true(status == BALE_OK || (failed && status == BALE_ERROR_MEMORY));
            assert_int_equal(meter.open_files, 0);
        }
    }
    HOLDS_TWELVE(opened("", "b.csv", NULL));
}

/* Answers one request at a time, with all of a file whatever the range. The first fails. */
static void *serve(void *listener) {
    for (int peer, count = 0; (peer = accept(*(int *)listener, NULL, NULL)) >= 0; close(peer)) {
        static char request[4096], path[4096], body[1 << 16];
        const ssize_t received = read(peer, request, sizeof request - 1);
        request[received > 0 ? received : 0] = '\0';
        snprintf(path, sizeof path, PEERS "%.*s", (int)strcspn(request + 5, " "), request + 5);
        FILE *file = fopen(path, "rb");
        const size_t size = file ? fread(body, 1, sizeof body, file) : 0;
        dprintf(peer, "HTTP/1.1 %d .\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n",
                !count++ ? 503
                : file   ? 200
                         : 404,
                size);
        send(peer, body, size, MSG_NOSIGNAL);
        if (file)
            fclose(file);
    }
    return NULL;
}

TEST(each_format_is_read_from_a_server) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_true(setenv("no_proxy", "*", 1) == 0 &&
                bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                listen(listener, 64) == 0 &&
                getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) ==
                    0);
    pthread_t server;
    char url[64], absent[80];
    assert_int_equal(pthread_create(&server, NULL, serve, &listener), 0);
    snprintf(url, sizeof url, "http://127.0.0.1:%d/", ntohs(address.sin_port));
    snprintf(absent, sizeof absent, "%sabsent.zarr", url);
    const bale_open_options options = {.remote = &(bale_remote_options){.cache = "cache"}};
    for (size_t i = 0; i < COUNT(names); i++)
        HOLDS_TWELVE(opened(url, names[i], &options));
    FAILS(bale_open(&(bale_array *){NULL}, context, absent, NULL, &error), BALE_ERROR_IO,
          "no such");
    assert_int_equal(error.os_error, ENOENT);
    shutdown(listener, SHUT_RDWR);
    pthread_join(server, NULL);
    close(listener);
}

typedef struct source {
    int64_t calls, releases, broken_row;
} source;

static bale_status read_products(void *user, void *buffer, const int64_t *start,
                                 const int64_t *count, bale_error *failure) {
    source *self = user;
    self->calls++;
    if (start[0] <= self->broken_row && self->broken_row < start[0] + count[0]) {
        snprintf(failure->message, sizeof failure->message, "the sensor is broken");
        return BALE_ERROR_IO;
    }
    int64_t *next = buffer;
    for (int64_t row = start[0]; row < start[0] + count[0]; row++)
        for (int64_t column = start[1]; column < start[1] + count[1]; column++)
            *next++ = row * column;
    return BALE_OK;
}

static void count_release(void *user) { ((source *)user)->releases++; }

TEST(a_proxy_asks_for_each_chunk_once_and_passes_failures_on) {
    source own = {.broken_row = -1};
    bale_array *array, *sum;
    bale_number value;
    const bale_proxy_options options = {{2, {100, 1000}}, .release = count_release, .user = &own};
    OK(bale_proxy(&array, context, BALE_INT64, SHAPE(1000, 1000), read_products, &options, &error));
    OK(bale_reduce(&sum, "sum", array, NULL, &error));
    OK(bale_item_at(&value, sum, 0, &error));
    assert_true(value.i == INT64_C(499500) * 499500 && own.calls == 10);
    own.broken_row = 777;
    FAILS(bale_save(array, "a.b2nd", NULL, &error), BALE_ERROR_IO, "the sensor is broken");
    OK(bale_item(&value, array, (int64_t[]){3, 5}, &error));
    bale_release(array);
    assert_true(value.i == 15 && own.releases == 0 && files_in_folder() == 0);
    bale_release(sum);
    assert_int_equal(own.releases, 1);
}

RUN_TESTS(CASE(each_format_has_its_values), CASE(a_raw_file_is_read_as_it_is_described),
          CASE(a_table_goes_in_and_out),
          CASE(files_are_joined_in_natural_order_and_hold_no_descriptors),
          CASE(a_sharded_model_opens_by_its_index),
          CASE(each_failed_allocation_is_an_error_and_no_leak),
          CASE(each_format_is_read_from_a_server),
          CASE(a_proxy_asks_for_each_chunk_once_and_passes_failures_on))
