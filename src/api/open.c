/* From a path or a URL to an array or a group. */
#include "api/group.h"

#include "api/lineage/lineage.h"
#include "api/many/many.h"
#include "convention/convention.h"
#include "format/driver.h"
#include "label/dataset.h"

#include <errno.h>

const char *bale_split_name_off(bale_path *path, bale_context *context, const char *given) {
    const bool is_url = bale_is_url(given);
    const char *from = is_url ? strchrnul(strstr(given, "://") + 3, '/') : given,
               *mark = strstr(from, "::");
    if (mark && !is_url && BALE_IO(context, inspect, given, &(bale_file_state){0}) == 0)
        mark = NULL;
    path->text[0] = '\0';
    bale_text_append(path->text, sizeof path->text, "%.*s",
                     (int)(mark ? (size_t)(mark - given) : strlen(given)), given);
    return mark ? mark + 2 : NULL;
}

/* Whether it is what saving one array makes: that alone, in a root without attributes. */
static bale_status is_lone_array(bool *lone, bale_group *root, bale_error *error) {
    bale_names names = {0};
    bale_attributes *attributes = NULL;
    bale_status status = bale_group_members(&names, root, error);
    *lone = names.count == 1 && strcmp(names.items[0], BALE_LONE_ARRAY) == 0;
    if (status == BALE_OK && *lone)
        status = bale_group_attributes(&attributes, root, "", error);
    *lone &= !attributes || !attributes->count;
    bale_attributes_release(attributes);
    bale_names_free(&names);
    return status;
}

static bale_status pick(bale_array **array, bale_group **group, const bale_opened *opened,
                        const char *path, const char *name, bale_error *error) {
    const bool named = name && name[strspn(name, "/")];
    if (opened->array && (named || !array))
        return BALE_FAIL(error, named ? BALE_ERROR_KEY : BALE_ERROR_TYPE,
                         "open %.800s: it is one array, and not a group", path);
    if (opened->array) {
        *array = bale_retain(opened->array);
        return BALE_OK;
    }
    bale_group *root, *found = NULL;
    BALE_TRY(bale_group_of(&root, opened->dataset, path, "", error));
    bool lone = false;
    bale_status status =
        array && group && !named && root->repository ? is_lone_array(&lone, root, error) : BALE_OK;
    if (status == BALE_OK)
        status = bale_group_get(array, &found, root,
                                named  ? name
                                : lone ? BALE_LONE_ARRAY
                                       : "",
                                error);
    if (found && !group)
        status = bale_group_only_array(array, found, error);
    if (group)
        *group = found;
    else
        bale_group_release(found);
    bale_group_release(root);
    return status;
}

/* What the options ask for is no concern of the format. */
static bale_status dress(bale_opened *opened, const char *location,
                         const bale_open_options *options, bale_error *error) {
    if (opened->dataset) {
        opened->dataset->physical = !options->as_stored;
        opened->dataset->unlabelled = options->unlabelled;
        return BALE_OK;
    }
    BALE_TRY(bale_make_closable(&opened->array, bale_path_shown(location).text, error));
    if (!options->as_stored)
        BALE_TRY(bale_show_physical(&opened->array, error));
    if (!options->unlabelled)
        return bale_label_lone(&opened->array, location, options, error);
    bale_variable_ignore_labels(opened->array);
    return BALE_OK;
}

static bale_status open_path(bale_array **array, bale_group **group, uint64_t *stamp,
                             bale_context *context, const char *given, bale_opening opening,
                             bale_error *error) {
    const bale_open_options *options = opening.options;
    bale_path path;
    if (strlen(given) >= sizeof path.text)
        return bale_io_checked(ENAMETOOLONG, "open", bale_path_shown(given).text, error);
    const char *name = bale_split_name_off(&path, context, given);
    const bale_path shown = bale_path_shown(path.text);
    if (name && options->name)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "open %.800s: it is given two names", shown.text);
    if (options->tag && options->writable)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "open %.800s: a tag can only be read",
                         shown.text);
    bale_opened opened = {0};
    bale_status status = bale_open_location(&opened, context, path.text, opening, error);
    if (status == BALE_OK && options->tag && !(opened.dataset && opened.dataset->repository))
        status = BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "open %.800s: only a %s file has tags",
                           shown.text, bale_extensions_with(BALE_FORMAT_COMMITS, 0).text);
    if (status == BALE_OK) {
        status = dress(&opened, path.text, options, error);
        status = BALE_EXPLAIN(status, error, "open %s", shown.text);
    }
    if (status == BALE_OK)
        status = pick(array, group, &opened, shown.text, name ? name : options->name, error);
    *stamp = opened.stamp;
    bale_release(opened.array);
    bale_dataset_release(opened.dataset);
    if (status != BALE_OK || !array || !*array || !options->dtype ||
        (*array)->dtype == options->dtype)
        return status;
    status = BALE_FAIL(error, BALE_ERROR_TYPE, "open %.800s: it holds %s, not %s; astype converts",
                       shown.text, (*array)->dtype->name, options->dtype->name);
    bale_release(*array);
    *array = NULL;
    return status;
}

static bale_status open_alone(bale_array **array, bale_group **group, bale_context *context,
                              const char *path, const bale_open_options *options,
                              bale_error *error) {
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(path, error);
    bale_holdings *holdings = NULL;
    bale_opening opening = {.holdings = &holdings,
                            .options = options ? options : &(bale_open_options){0}};
    BALE_TRY(bale_spool_new(&opening.spool, context, NULL, error));
    const bale_open_call call = {&path, 1, NULL, opening.options};
    uint64_t stamp;
    bale_status status = open_path(array, group, &stamp, context, path, opening, error);
    if (status == BALE_OK && group && *group) {
        (*group)->holdings = bale_holdings_retain(holdings);
        (*group)->read_only = !opening.options->writable;
        (*group)->origin_length = strlen((*group)->prefix);
        if ((status = bale_origin_new(&(*group)->origin, context, &call, stamp, error)) !=
            BALE_OK) {
            bale_group_release(*group);
            *group = NULL;
        }
    } else if (status == BALE_OK && array) {
        bale_variable_hold(*array, holdings);
        status = bale_set_origin(array, &call, stamp, error);
    }
    bale_holdings_release(holdings);
    bale_spool_release(opening.spool);
    return status;
}

bale_status bale_open(bale_array **array, bale_context *context, const char *path,
                      const bale_open_options *options, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_TRY(bale_check_open_options(options, error));
    bool is_pattern = false;
    if (context && path)
        BALE_TRY(bale_needs_matching(&is_pattern, context, path, options, error));
    if (is_pattern)
        return bale_open_many(array, context, &path, 1, NULL, options, error);
    return open_alone(array, NULL, context, path, options, error);
}

bale_status bale_open_any(bale_array **array, bale_group **group, bale_context *context,
                          const char *path, const bale_open_options *options, bale_error *error) {
    BALE_OUTPUT(group, error);
    if (array)
        *array = NULL;
    BALE_TRY(bale_check_open_options(options, error));
    bool is_pattern = false;
    if (context && path)
        BALE_TRY(bale_needs_matching(&is_pattern, context, path, options, error));
    if (is_pattern)
        return bale_open_pattern(array, group, context, path, options, error);
    return open_alone(array, group, context, path, options, error);
}

bale_status bale_open_one_of_many(bale_array **array, bale_group **group, uint64_t *stamp,
                                  bale_context *context, const char *path,
                                  const bale_open_options *options, bale_spool *spool,
                                  bale_holdings **holdings, bale_error *error) {
    return open_path(
        array, group, stamp, context, path,
        (bale_opening){
            .one_of_many = true, .spool = spool, .holdings = holdings, .options = options},
        error);
}
