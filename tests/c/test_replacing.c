/* Replacing and changing stores through tables that lack an exchange, the renaming of folders or
 * links, and that know nothing of `inherit`. */
#include "disk.h"

#include <errno.h>
#include <sys/stat.h>

enum { NO_EXCHANGE = 1, FIXED_FOLDERS = 2, NO_LINKS = 4 };

static bale_io whole;
static int lacks;
static const char *path;

static int rename_poorly(void *user, const char *from, const char *to, bale_rename_mode mode) {
    bale_file_state moved = {0}, other = {0};
    whole.inspect(user, from, &moved);
    whole.inspect(user, to, &other);
    if (lacks & FIXED_FOLDERS && (moved.is_folder || other.is_folder))
        return EXDEV;
    return lacks & NO_EXCHANGE && mode == BALE_RENAME_EXCHANGE ? ENOTSUP
                                                               : whole.rename(user, from, to, mode);
}

static int link_poorly(void *user, const char *from, const char *to) {
    return lacks & NO_LINKS ? ENOTSUP : whole.link(user, from, to);
}

static bale_context *context_on(disk *medium) {
    bale_io io = whole = disk_io(medium);
    io.rename = rename_poorly;
    io.link = link_poorly;
    bale_context *made;
    OK(bale_context_new(&made, &(bale_context_options){{.threads = 1}, .io = &io}, &error));
    return made;
}

static bale_array *saved(bale_context *own, const char *text, bool folder) {
    bale_array *values, *array;
    OK(bale_evaluate(&values, own, text, NULL, 0, &error));
    OK(bale_compute(
        &array, values,
        &(bale_storage){.path = path, .overwrite = true, .folder = folder, .chunks = {1, {2}}},
        &error));
    bale_release(values);
    return array;
}

static int64_t outcomes[2][6]; /* the length, and then the elements */
static int met[2];

static int outcome_on(disk *medium, loss how) {
    disk *left = disk_new();
    disk_become(left, medium, how);
    bale_context *after = context_on(left);
    bale_array *array;
    int64_t found[6] = {0};
    OK(bale_open(&array, after, path, NULL, &error));
    found[0] = bale_size(array);
    OK(bale_read(found + 1, sizeof found - sizeof *found, array, NULL, NULL, &error));
    const int which = memcmp(found, outcomes[0], sizeof found) != 0;
    assert_memory_equal(found, outcomes[which], sizeof found);
    bale_release(array);
    bale_context_release(after);
    disk_release(left);
    return which;
}

static void lose_power(disk *medium) {
    met[outcome_on(medium, LOSE_ALL)]++;
    met[outcome_on(medium, LOSE_NOTHING)]++;
}

typedef enum change { ZARR, FILE_OVER_FOLDER, FOLDER_OVER_FILE, FOLDER_OVER_FOLDER, SHIFT } change;

static void under_power_loss(change what) {
    disk *medium = disk_new();
    bale_context *own = context_on(medium);
    path = what == ZARR || what == SHIFT ? "/a.zarr" : "/a.b2nd";
    memcpy(outcomes, (int64_t[2][6]){{5, 1, 2, 3, 4, 5}, {4, 2, 3, 4, 5}}, sizeof outcomes);
    met[0] = met[1] = 0;
    bale_array *array =
        saved(own, "arange(1, 6)", what == FILE_OVER_FOLDER || what == FOLDER_OVER_FOLDER);
    disk_watch(medium, lose_power);
    if (what == SHIFT)
        OK(bale_delete(array, 0, 1, 0, &error));
    else
        bale_release(
            saved(own, "arange(2, 6)", what == FOLDER_OVER_FILE || what == FOLDER_OVER_FOLDER));
    assert_true(met[0] && met[1] && outcome_on(medium, LOSE_ALL) == 1);
    assert_int_equal(disk_names_in_root(medium), 1);
    bale_release(array);
    bale_context_release(own);
    disk_release(medium);
}

TEST(a_power_loss_leaves_the_old_or_the_new_whatever_the_table_lacks) {
    static const int kinds[] = {0, NO_EXCHANGE | NO_LINKS, FIXED_FOLDERS};
    for (size_t i = 0; i < COUNT(kinds); i++)
        for (change what = ZARR; what <= SHIFT; what++) {
            lacks = kinds[i];
            under_power_loss(what);
        }
}

static mode_t mode_of(const char *name) {
    struct stat status;
    assert_int_equal(stat(name, &status), 0);
    return status.st_mode & 0777;
}

TEST(a_store_keeps_its_modes_and_the_files_of_others) {
    path = "a.zarr";
    bale_release(saved(context, "arange(1, 3)", false));
    assert_true(chmod("a.zarr", 0710) == 0 && chmod("a.zarr/zarr.json", 0640) == 0);
    bale_array *array = kept(saved(context, "arange(1, 5)", false));
    OK(bale_append(array, array, 0, &error));
    assert_true(mode_of("a.zarr") == 0710 && mode_of("a.zarr/c/3") == 0640);
    assert_int_equal(fclose(fopen("a.zarr/c/notes", "w")), 0);
    FAILS(bale_remove(context, path, &error), BALE_ERROR_VALUE, "notes is no part");
    HOLDS(array, 1, 2, 3, 4, 1, 2, 3, 4);
}

RUN_TESTS(CASE(a_power_loss_leaves_the_old_or_the_new_whatever_the_table_lacks),
          CASE(a_store_keeps_its_modes_and_the_files_of_others))
