/* Which attributes are still true of a result.
 *
 * Each function has a level, which says what its values have in common with its operand's. Each
 * attribute needs some level, and is dropped below that. Of several operands, only the attributes
 * that they agree on are kept. A plain number says nothing where it is one of the values, as in
 * `maximum(t, 0)`, but it may be in any unit where it is added, so `t - 273.15` keeps none. */
#include "label/labelled.h"

#include "base/util.h"

typedef enum level {
    NOTHING,       /* all functions that are not listed */
    SAME_UNITS,    /* `units`, unless they count from a date */
    SAME_QUANTITY, /* all that is not listed below: `long_name`, `standard_name`, `calendar`... */
    SOME_VALUES,   /* what says how numbers are stored, and which can occur */
    ALL_VALUES     /* statistics of the values */
} level;

#define STATISTICS                                                                                 \
    "actual_range", "actual_min", "actual_max", "STATISTICS_MINIMUM", "STATISTICS_MAXIMUM",        \
        "STATISTICS_MEAN", "STATISTICS_STDDEV", "STATISTICS_VALID_PERCENT"

static const char *const statistics[] = {STATISTICS, NULL};
static const char *const of_values[] = {
    STATISTICS,      "_FillValue",          "missing_value", "nodata",
    "scale_factor",  "add_offset",          "_Unsigned",     "valid_range",
    "valid_min",     "valid_max",           "flag_values",   "flag_masks",
    "flag_meanings", "ancillary_variables", "cell_measures", NULL};

static const struct function {
    const char *name;
    level level;
    const char *cell_method; /* CF's name for it, as a reduction */
} functions[] = {
    {"add", SAME_UNITS},
    {"subtract", SAME_UNITS},
    {"negative", SAME_UNITS},
    {"absolute", SAME_UNITS},
    {"fabs", SAME_UNITS},
    {"hypot", SAME_UNITS},
    {"diff", SAME_UNITS},
    {"cumsum", SAME_UNITS},
    {"cumulative_sum", SAME_UNITS},
    {"sum", SAME_UNITS, "sum"},
    {"std", SAME_UNITS, "standard_deviation"},
    {"ptp", SAME_UNITS, "range"},
    {"mean", SAME_QUANTITY, "mean"},
    {"average", SAME_QUANTITY, "mean"},
    {"median", SAME_QUANTITY, "median"},
    {"min", SAME_QUANTITY, "minimum"},
    {"amin", SAME_QUANTITY, "minimum"},
    {"max", SAME_QUANTITY, "maximum"},
    {"amax", SAME_QUANTITY, "maximum"},
    {"quantile", SAME_QUANTITY},
    {"percentile", SAME_QUANTITY},
    {"minimum", SAME_QUANTITY},
    {"maximum", SAME_QUANTITY},
    {"fmin", SAME_QUANTITY},
    {"fmax", SAME_QUANTITY},
    {"clip", SAME_QUANTITY},
    {"where", SAME_QUANTITY},
    {"nan_to_num", SAME_QUANTITY},
    {"fillna", SAME_QUANTITY},
    {"ffill", SAME_QUANTITY},
    {"bfill", SAME_QUANTITY},
    {"shift", SAME_QUANTITY},
    {"interp", SAME_QUANTITY},
    {"first", SAME_QUANTITY},
    {"last", SAME_QUANTITY},
    {"astype", SAME_QUANTITY},
    {"round", SAME_QUANTITY},
    {"around", SAME_QUANTITY},
    {"rint", SAME_QUANTITY},
    {"floor", SAME_QUANTITY},
    {"ceil", SAME_QUANTITY},
    {"trunc", SAME_QUANTITY},
    {"pad", SAME_QUANTITY},
    {"concatenate", SAME_QUANTITY},
    {"ndimage.gaussian_filter", SAME_UNITS},
    {"ndimage.gaussian_filter1d", SAME_UNITS},
    {"ndimage.white_tophat", SAME_UNITS},
    {"ndimage.black_tophat", SAME_UNITS},
    {"ndimage.uniform_filter", SAME_QUANTITY},
    {"ndimage.uniform_filter1d", SAME_QUANTITY},
    {"ndimage.minimum_filter", SAME_QUANTITY},
    {"ndimage.minimum_filter1d", SAME_QUANTITY},
    {"ndimage.maximum_filter", SAME_QUANTITY},
    {"ndimage.maximum_filter1d", SAME_QUANTITY},
    {"ndimage.median_filter", SAME_QUANTITY},
    {"ndimage.percentile_filter", SAME_QUANTITY},
    {"ndimage.rank_filter", SAME_QUANTITY},
    {"ndimage.grey_erosion", SAME_QUANTITY},
    {"ndimage.grey_dilation", SAME_QUANTITY},
    {"ndimage.grey_opening", SAME_QUANTITY},
    {"ndimage.grey_closing", SAME_QUANTITY},
    {"ndimage.zoom", SAME_QUANTITY},
    {"ndimage.shift", SAME_QUANTITY},
    {"ndimage.rotate", SAME_QUANTITY},
    {"take", SOME_VALUES},
    {"delete", SOME_VALUES},
    {"take_along_axis", SOME_VALUES},
    {"compress", SOME_VALUES},
    {"repeat", SOME_VALUES},
    {"tile", ALL_VALUES},
    {"array", SAME_QUANTITY},
    {"sort", ALL_VALUES},
    {"partition", ALL_VALUES},
    {"positive", ALL_VALUES},
    {"copy", ALL_VALUES},
};

static const struct function *find_function(const char *name) {
    static const struct function unlisted = {"", NOTHING};
    name += strncmp(name, "nan", 3) == 0 && name[3] != '_' ? 3 : 0;
    for (const struct function *row = functions; row < functions + BALE_COUNT(functions); row++)
        if (*row->name == *name && strcmp(row->name, name) == 0)
            return row;
    return &unlisted;
}

static bale_attributes *only_units(bale_builder *in, bale_attributes *attributes) {
    const char *units = bale_text_attribute(in, attributes, "units");
    if (!units || strcasestr(units, " since "))
        return NULL;
    bale_attributes *list;
    if (!BALE_STEP(in, bale_attributes_new(&list, in->context, 1, in->error)))
        return NULL;
    bale_attributes_share(list, (bale_attribute *)bale_attributes_find(attributes, "units"));
    return bale_build_attributes(in, list);
}

/* The attributes of numbers that are still packed describe what those stand for. */
static bool is_packed(const bale_attributes *attributes) {
    return bale_attributes_find(attributes, "scale_factor") ||
           bale_attributes_find(attributes, "add_offset");
}

static bool has_quantity(const bale_dtype *dtype) {
    return dtype->kind != 'b' && !bale_is_opaque(dtype);
}

bale_attributes *bale_result_attributes(bale_builder *in, const bale_labelled *operands,
                                        int64_t count, const bale_array *values,
                                        const char *function) {
    bool any = false;
    for (int64_t i = 0; i < count; i++)
        any |= operands[i].data.attributes != NULL;
    const level kept = any ? find_function(function)->level : NOTHING;
    bale_attributes *common = NULL;
    bool first = true;
    for (int64_t i = count == 3 && strcmp(function, "where") == 0; kept && i < count; i++) {
        const bale_named *data = &operands[i].data;
        if (!data->values ||
            (kept > SAME_UNITS && !data->attributes && data->values->shape.ndim == 0))
            continue;
        if (kept < SOME_VALUES &&
            (is_packed(data->attributes) ||
             has_quantity(values->dtype) != has_quantity(data->values->dtype)))
            return NULL;
        common = first ? data->attributes : bale_common_attributes(in, common, data->attributes);
        first = false;
    }
    if (kept == SAME_UNITS)
        return only_units(in, common);
    return kept == ALL_VALUES
               ? common
               : bale_without_attributes(in, common, kept == SOME_VALUES ? statistics : of_values);
}

/* `cell_methods` lists how each cell's value came about, in order: "area: mean time: maximum". It
 * is dropped where it cannot say so. An axis that is gone goes by its standard name. */
static bale_attributes *with_cell_method(bale_builder *in, bale_attributes *attributes,
                                         const bale_labelled *array, bale_axes axes, bool gone,
                                         const char *function) {
    const char *method = attributes ? find_function(function)->cell_method : NULL, *added = "";
    for (int axis = 0; method && axis < array->data.values->shape.ndim; axis++) {
        if (!bale_has_axis(axes, axis))
            continue;
        const bale_coordinate *index = gone ? bale_index_of(array, axis) : NULL;
        const char *name =
            index ? bale_text_attribute(in, index->named.attributes, "standard_name") : NULL;
        name = name ? name : array->data.dims[axis];
        if (name)
            added = bale_build_format(in, "%s%s: ", added, name);
        else
            method = NULL;
    }
    if (!method || !*added)
        return bale_with_text(in, attributes, "cell_methods", NULL);
    added = bale_build_format(in, "%s%s", added, method);
    const char *former = bale_text_attribute(in, array->data.attributes, "cell_methods");
    const size_t length = former ? strlen(former) : 0, more = strlen(added);
    if (length >= more && former && strcmp(former + length - more, added) == 0)
        added = former;
    else if (length)
        added = bale_build_format(in, "%s %s", former, added);
    return bale_with_text(in, attributes, "cell_methods", added);
}

bale_labelled bale_labelled_mapped(bale_builder *in, const bale_labelled *array, bale_array *values,
                                   const char *function) {
    if (!bale_build_ok(in))
        return bale_unlabelled(bale_build_nothing(in));
    bale_labelled result = *array;
    result.data.values = values;
    result.data.attributes = bale_result_attributes(in, array, 1, values, function);
    if (result.data.attributes && find_function(function)->cell_method) /* over some window */
        result.data.attributes = bale_with_text(in, result.data.attributes, "cell_methods", NULL);
    return result;
}

static bale_labelled summarized(bale_builder *in, const bale_labelled *array, bale_array *values,
                                bale_axes axes, bool gone, const char *function) {
    if (!bale_build_ok(in))
        return bale_unlabelled(bale_build_nothing(in));
    bale_labelled result = *array;
    result.data = (bale_named){array->data.name, values};
    result.data.attributes = with_cell_method(
        in, bale_result_attributes(in, array, 1, values, function), array, axes, gone, function);
    for (int axis = 0, to = 0; axis < array->data.values->shape.ndim; axis++) {
        if (bale_has_axis(axes, axis))
            bale_drop_coordinates_along(in, &result, array->data.dims[axis]);
        if (!gone || !bale_has_axis(axes, axis))
            result.data.dims[to++] = array->data.dims[axis];
    }
    return result;
}

bale_labelled bale_labelled_reduced(bale_builder *in, const bale_labelled *array,
                                    bale_array *values, bale_axes axes, const char *function) {
    return summarized(in, array, values, axes, true, function);
}

bale_labelled bale_labelled_aggregated(bale_builder *in, const bale_labelled *array,
                                       bale_array *values, int axis, const char *function) {
    return summarized(in, array, values, bale_axis_set(axis), false, function);
}

bale_labelled bale_labelled_reduced_by_position(bale_builder *in, const bale_labelled *array,
                                                bale_array *values, bale_axes axes, bool keepdims,
                                                const char *function) {
    const int ndim = array->data.values->shape.ndim;
    axes &= bale_all_axes(ndim);
    const int kept = ndim - (keepdims ? 0 : __builtin_popcount(axes)),
              added = values->shape.ndim - kept;
    if (added < 0)
        return bale_unlabelled(values);
    bale_labelled result = summarized(in, array, values, axes, !keepdims, function);
    memmove(result.data.dims + added, result.data.dims, (size_t)kept * sizeof(char *));
    memset(result.data.dims, 0, (size_t)added * sizeof(char *));
    bale_spell_by_position(&result);
    return result;
}
