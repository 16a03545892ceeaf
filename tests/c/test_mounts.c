/* Stores of callbacks, through the public headers. */
#include "memory_store.h"

#include <errno.h>

static memory_store memory;

static bale_mount *mounted(const char *url, const bale_store_callbacks *callbacks) {
    bale_mount *mount;
    OK(bale_mount_store(&mount, context, url, callbacks, &error));
    return mount;
}

TEST(a_store_lasts_as_long_as_its_arrays) {
    const bale_store_callbacks callbacks = memory_callbacks(&memory);
    bale_mount *mount = mounted("store://a/b", &callbacks);
    bale_array *array;
    OK(bale_save(counting(BALE_INT32, SHAPE(4), NULL), "store://a/b/g.zarr::t", NULL, &error));
    assert_non_null(*memory_find(&memory, "g.zarr/t/zarr.json"));
    OK(bale_open(&array, context, "store://a/b/g.zarr::t", NULL, &error));
    bale_mount_release(mount);
    HOLDS(array, 0, 1, 2, 3);
    assert_int_equal(memory.releases, 0);
    bale_release(array);
    assert_int_equal(memory.releases, 1);
    FAILS(bale_open(&array, context, "store://a/b/g.zarr", NULL, &error), BALE_ERROR_IO, "mounted");
}

TEST(a_mount_needs_a_url_and_callbacks_that_go_together) {
    static const char *const urls[] = {"s3://a", "store://", "store://a/", "store://a/../b"};
    bale_store_callbacks callbacks = memory_callbacks(&memory);
    bale_mount *mount;
    for (size_t i = 0; i < COUNT(urls); i++)
        FAILS(bale_mount_store(&mount, context, urls[i], &callbacks, &error), BALE_ERROR_VALUE,
              "the URL must be");
    callbacks.reserved[0] = &memory;
    FAILS(bale_mount_store(&mount, context, "store://a", &callbacks, &error),
          BALE_ERROR_UNSUPPORTED, "is not zero");
    callbacks.reserved[0] = NULL;
    callbacks.remove = NULL;
    FAILS(bale_mount_store(&mount, context, "store://a", &callbacks, &error), BALE_ERROR_VALUE,
          "`remove`");
    assert_null(mount);
    assert_int_equal(memory.releases, 0);
}

/* It says that each object has 4 bytes, and gives as many as `user` has. With none it fails. */
static bale_status get_wrongly(void *user, bale_reply *reply, const char *key,
                               const bale_byte_range *range, bale_error *cause) {
    (void)key, (void)range;
    if (!*(size_t *)user) {
        *cause = (bale_error){BALE_ERROR_IO, ETIMEDOUT, "no answer"};
        return cause->code;
    }
    const bale_status status = bale_reply_found(reply, 4, 0, cause);
    return status == BALE_OK ? bale_reply_bytes(reply, "12345", *(size_t *)user, cause) : status;
}

TEST(a_wrong_reply_or_a_failure_is_an_error) {
    static const char *const causes[] = {[0] = "no answer", [3] = "3 of the 4", [5] = "more than"};
    size_t size;
    bale_mount *mount = mounted("store://a", &(bale_store_callbacks){&size, .get = get_wrongly});
    bale_array *array;
    for (size = 0; size < COUNT(causes); size++) {
        if (!causes[size])
            continue;
        FAILS(bale_open(&array, context, "store://a/t.npy", NULL, &error), BALE_ERROR_IO,
              causes[size]);
        assert_int_equal(error.os_error, size ? 0 : ETIMEDOUT);
    }
    bale_mount_release(mount);
}

RUN_TESTS(CASE(a_store_lasts_as_long_as_its_arrays),
          CASE(a_mount_needs_a_url_and_callbacks_that_go_together),
          CASE(a_wrong_reply_or_a_failure_is_an_error))
