/* Finding a method, and calling it. */
#include "api/method/method.h"

#include "api/lineage/lineage.h"
#include "kinds/dispatch.h"

extern const bale_method_row bale_reduction_methods[], bale_missing_methods[],
    bale_naming_methods[], bale_axis_methods[], bale_window_methods[], bale_grid_methods[],
    bale_selection_methods[], bale_date_methods[], bale_group_methods[];

static const bale_method_row *const lists[] = {
    bale_selection_methods, bale_date_methods,   bale_reduction_methods,
    bale_missing_methods,   bale_naming_methods, bale_axis_methods,
    bale_window_methods,    bale_grid_methods,   bale_group_methods,
};

static const bale_method_row *find_in(const bale_method_row *row, const char *name) {
    while (row->routine.name && strcmp(name, row->routine.name) != 0)
        row++;
    return row->routine.name ? row : NULL;
}

const bale_method_row *bale_find_method(const bale_class *type, const char *name) {
    const bale_method_row *row = type ? find_in(type->methods, name) : NULL;
    for (int i = 0; !type && !row && i < BALE_COUNT(lists); i++)
        row = find_in(lists[i], name);
    return row;
}

/* Whether a letter more, less or changed, or two swapped, are all that they differ by. */
static bool is_misspelling(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    if ((*a && strcmp(a + 1, b) == 0) || (*b && strcmp(a, b + 1) == 0))
        return true;
    return *a && *b &&
           (strcmp(a + 1, b + 1) == 0 ||
            (a[0] == b[1] && a[1] == b[0] && strcmp(a + 2, b + 2) == 0));
}

void bale_refuse_method(bale_builder *in, const bale_class *type, const char *name) {
    char known[640] = "";
    for (const bale_method_row *row = type ? type->methods : NULL; row && row->routine.name; row++)
        bale_text_append(known, sizeof known, "%s%s", *known ? ", " : "", row->routine.name);
    if (type)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "%s has no '%.60s'; it has %s", type->name, name, known);
    for (int i = 0; i < BALE_COUNT(lists); i++)
        for (const bale_method_row *row = lists[i]; row->routine.name; row++)
            if (is_misspelling(name, row->routine.name))
                BALE_REFUSE(in, BALE_ERROR_VALUE, "an array has no method '%.60s'; try '%s'", name,
                            row->routine.name);
    BALE_REFUSE(in, BALE_ERROR_VALUE, "an array has no method '%.60s'", name);
}

bale_term bale_invoke(bale_builder *in, const bale_term *self, const char *name,
                      const bale_argument *arguments, int64_t count) {
    const bale_method_row *row = bale_find_method(self->type, name);
    if (!row)
        bale_refuse_method(in, self->type, name);
    if (!row || !bale_build_ok(in))
        return (bale_term){bale_unlabelled(bale_build_nothing(in))};

    bale_term receiver = *self, result = *self;
    if (!self->type && bale_require_dense(in, self->array.data.values) && !row->nameless)
        bale_name_all_axes(in, &receiver.array.data);
    const bale_entry entry = {
        {row->routine.name, row->routine.signature ? row->routine.signature : ""},
        .variant = row->variant};
    bale_invocation call = {in, &entry};
    if (bale_match_arguments(&call, arguments, count))
        result = row->call(&call, &receiver);
    if (bale_is_given(&call, "keep_attrs") && !bale_get_flag(&call, "keep_attrs"))
        result.array.data.attributes = NULL;
    if (!bale_build_ok(in)) {
        bale_error_prefix(in->error, "%s", name);
        return (bale_term){bale_unlabelled(bale_build_nothing(in))};
    }
    if (!row->nameless || bale_has_dims(&result.array))
        result.array.spelling = BALE_BY_NAME;
    return result;
}

bale_status bale_call_method(bale_array **result, bale_array *array, const char *name,
                             const bale_argument *arguments, int64_t count, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(array, error);
    BALE_REQUIRE(name, error);
    if (count)
        BALE_REQUIRE(arguments, error);
    BALE_TRY(bale_check_arguments(arguments, count, error));
    bale_builder in = {array->context, .error = error};
    const bale_term self = {bale_labelled_of(&in, array)},
                    made = bale_invoke(&in, &self, name, arguments, count);
    if (made.type)
        BALE_REFUSE(&in, BALE_ERROR_TYPE, "%s gives no array; call it in an expression",
                    made.type->name);
    bale_array *handle = bale_build_handle(&in, &made.array);
    bale_lineage *lineage = bale_record_method(&in, array, name, arguments, count);
    return bale_with_lineage(result, bale_build_finish(result, &in, handle), lineage);
}
