#include "format/netcdf/hdf5/links.h"

#include "base/memory.h"
#include "format/netcdf/hdf5/attributes.h"
#include "format/netcdf/hdf5/driver.h"
#include "format/netcdf/hdf5/types.h"

#define NOT_A_COORDINATE "_nc4_non_coord_"

enum { MAX_HOPS = 16 }; /* as in HDF5 */

bool bale_hdf5_is_group(hid_t object) {
    const H5I_type_t type = bale_h5.H5Iget_type(object);
    H5O_info_t info;
    return type == H5I_GROUP ||
           (type == H5I_DATATYPE && bale_h5.BALE_H5_INFO(object, &info, H5O_INFO_NUM_ATTRS) >= 0 &&
            info.num_attrs > 0);
}

bool bale_hdf5_is_array(const bale_hdf5_file *file, hid_t object) {
    return bale_h5.H5Iget_type(object) == H5I_DATASET &&
           !(file->is_netcdf &&
             bale_hdf5_says(object, "NAME",
                            "This is a netCDF dimension but not a netCDF variable"));
}

static bool has_link(hid_t group, const char *link) {
    return bale_h5.H5Lexists(group, link, H5P_DEFAULT) > 0;
}

/* Whether the group has no member under the name of this link. */
static bool is_vacant(const bale_hdf5_file *file, hid_t group, const char *link) {
    H5L_info_t info;
    if (bale_h5.H5Lget_info(group, link, &info, H5P_DEFAULT) < 0)
        return true;
    const hid_t object =
        info.type == H5L_TYPE_HARD ? bale_h5.H5Oopen(group, link, H5P_DEFAULT) : -1;
    const bool vacant =
        object >= 0 && !bale_hdf5_is_group(object) && !bale_hdf5_is_array(file, object);
    bale_hdf5_close(object);
    return vacant;
}

bale_path bale_hdf5_member_name(const bale_hdf5_file *file, hid_t group, const char *link) {
    const size_t skip = strlen(NOT_A_COORDINATE), size = strlen(link);
    bale_path name = {""};
    if (file->is_netcdf && size > skip && strncmp(link, NOT_A_COORDINATE, skip) == 0)
        bale_text_append(name.text, sizeof name.text, "%s", link + skip);
    else if (2 * size < sizeof name.text)
        bale_as_utf8((uint8_t *)name.text, (bale_string){(const uint8_t *)link, size});
    if (!*name.text || (strcmp(name.text, link) != 0 && !is_vacant(file, group, name.text))) {
        *name.text = '\0';
        bale_text_append(name.text, sizeof name.text, "%s", link);
    }
    return name;
}

/* The reverse of that, in place. */
static void name_to_link(bale_path *name, const bale_hdf5_file *file, hid_t group) {
    bale_path link = {NOT_A_COORDINATE};
    bale_text_append(link.text, sizeof link.text, "%s", name->text);
    if (!file->is_netcdf || !has_link(group, link.text)) {
        const bale_string given = {(const uint8_t *)name->text, strlen(name->text)};
        size_t size;
        if (bale_recode(&size, (uint8_t *)link.text, sizeof link.text, BALE_LATIN1, given,
                        BALE_UTF8, 0, NULL) != BALE_OK ||
            size == given.size)
            return;
        link.text[size] = '\0';
    }
    if (strcmp(bale_hdf5_member_name(file, group, link.text).text, name->text) == 0)
        *name = link;
}

/* The path has the names of members, or else those of links. */
static bale_status walk(hid_t *object, bale_hdf5_search *search, hid_t start, const char *path,
                        bool of_members, bale_error *error) {
    *object = bale_h5.H5Oopen(start, *path == '/' ? "/" : ".", H5P_DEFAULT);
    bale_status status = bale_hdf5_checked(*object, error);
    while (status == BALE_OK && *(path += strspn(path, "/"))) {
        const size_t length = strcspn(path, "/");
        const hid_t group = *object;
        bale_path part = {""};
        bale_text_append(part.text, sizeof part.text, "%.*s", (int)length, path);
        path += length;
        if (strcmp(part.text, ".") == 0)
            continue;
        if (of_members)
            name_to_link(&part, search->file, group);
        status = bale_hdf5_follow(object, search, group, part.text, error);
        bale_hdf5_close(group);
    }
    return status;
}

bale_status bale_hdf5_find(hid_t *object, bale_hdf5_search *search, const char *name,
                           bale_error *error) {
    return walk(object, search, search->file->id, name, true, error);
}

static bale_status open_other(hid_t *root, const bale_hdf5_search *search, hid_t origin,
                              const char *name, bale_error *error) {
    bale_path own = {""}, found;
    bale_file *input;
    BALE_H5_TRY(bale_h5.H5Fget_name(origin, own.text, BALE_MAX_PATH), error);
    BALE_TRY(bale_hdf5_inputs_admit(&input, &found, &search->file->inputs, own.text, name, error));
    if (search->linked)
        BALE_TRY(bale_linked_files_add(search->linked, input, error));
    const bale_status status = bale_hdf5_driver_open(root, found.text, error);
    return BALE_EXPLAIN(status, error, "the file '%.300s'", name);
}

bale_status bale_hdf5_follow_out(hid_t *object, bale_hdf5_search *search, hid_t origin,
                                 const char *file, const char *path, bale_error *error) {
    hid_t root = *object = -1;
    if (strcmp(file, ".") == 0)
        BALE_H5_TRY(root = bale_h5.H5Oopen(origin, "/", H5P_DEFAULT), error);
    else
        BALE_TRY(open_other(&root, search, origin, file, error));
    const bale_status status = walk(object, search, root, path, false, error);
    bale_hdf5_close(root);
    if (status == BALE_ERROR_KEY)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it links to '%.300s' in the file '%.300s', which has no such member",
                         path, file);
    return BALE_EXPLAIN(status, error, "%.300s in the file '%.300s'", path, file);
}

static bale_status follow_value(hid_t *object, bale_hdf5_search *search, hid_t group,
                                const H5L_info_t *info, const char *value, bale_error *error) {
    const char *file, *path;
    if (info->type == H5L_TYPE_SOFT)
        return walk(object, search, group, value, false, error);
    BALE_H5_TRY(bale_h5.H5Lunpack_elink_val(value, info->u.val_size, &(unsigned){0}, &file, &path),
                error);
    return bale_hdf5_follow_out(object, search, group, file, path, error);
}

bale_status bale_hdf5_follow(hid_t *object, bale_hdf5_search *search, hid_t group, const char *link,
                             bale_error *error) {
    H5L_info_t info;
    *object = -1;
    const htri_t exists =
        bale_h5.H5Iget_type(group) == H5I_GROUP ? bale_h5.H5Lexists(group, link, H5P_DEFAULT) : 0;
    BALE_H5_TRY(exists, error);
    if (!exists)
        return bale_no_such_member(error);
    BALE_H5_TRY(bale_h5.H5Lget_info(group, link, &info, H5P_DEFAULT), error);
    if (info.type == H5L_TYPE_HARD)
        return bale_hdf5_checked(*object = bale_h5.H5Oopen(group, link, H5P_DEFAULT), error);
    if (info.type != H5L_TYPE_SOFT && info.type != H5L_TYPE_EXTERNAL)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it is a link of a user-defined class");
    if (++search->hops > MAX_HOPS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it is reached through more than the limit of %d links", MAX_HOPS);
    char *value;
    BALE_TRY(BALE_NEW(value, search->file->dataset.context, (int64_t)info.u.val_size + 1, error));
    bale_status status = bale_hdf5_checked(
        bale_h5.H5Lget_val(group, link, value, info.u.val_size, H5P_DEFAULT), error);
    if (status == BALE_OK)
        status = follow_value(object, search, group, &info, value, error);
    bale_free(value);
    return status;
}
