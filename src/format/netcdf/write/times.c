/* Dates and spans of time as CF's numbers: int64 seconds, which all readers know, or the coarsest
 * finer unit that keeps every value. Bounds have no units of their own to readers of CF, so they
 * and their coordinate take the same. */
#include "format/netcdf/write/writer.h"

#include "ops/barrier.h"

static const char *const names[] = {"seconds", "milliseconds", "microseconds", "nanoseconds"};

static bale_array *in_steps(bale_builder *in, bale_array *times, int step) {
    const bale_dtype *dtype = NULL;
    return BALE_STEP(in, bale_time_dtype(&dtype, times->dtype->kind,
                                         (bale_time_unit)(BALE_UNIT_SECOND + step), 1, in->error))
               ? bale_build_cast(in, times, dtype)
               : times;
}

static bool always(bale_builder *in, bale_array *condition) {
    return !bale_array_size(condition) || bale_build_holds(in, condition);
}

/* An index into `names`. */
static int coarsest_step(bale_builder *in, bale_array *times) {
    int step = 0;
    while (BALE_UNIT_SECOND + step < (int)times->dtype->unit &&
           !always(in, BALE_BINARY(in, logical_or, BALE_UNARY(in, isnat, times),
                                   BALE_BINARY(in, equal, in_steps(in, times, step), times))))
        if (++step == BALE_COUNT(names)) {
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "NetCDF has no times finer than nanoseconds; round them");
            return 0;
        }
    return step;
}

static void encode(bale_builder *in, bale_hdf5_member *self, int step) {
    bale_array *times = in_steps(in, self->values, step);
    const bool is_date = times->dtype->kind == 'M';
    char units[64] = "";
    bale_text_append(units, sizeof units, "%s%s", names[step],
                     is_date ? " since 1970-01-01 00:00:00" : "");
    bale_hdf5_member_set(in, self, "units", json_object_new_string(units));
    bale_hdf5_member_set(
        in, self, is_date ? "calendar" : "dtype", /* the latter is xarray's */
        json_object_new_string(is_date ? "proleptic_gregorian" : times->dtype->name));
    json_object_object_del(self->attributes, "_FillValue");
    if (self->form == BALE_MEMBER_DENSE &&
        !always(in, BALE_UNARY(in, logical_not, BALE_UNARY(in, isnat, times))))
        bale_hdf5_member_set(in, self, "_FillValue", json_object_new_int64(INT64_MIN));
    self->values = bale_build_cast(in, times, BALE_INT64);
}

static bool has_times(const bale_hdf5_member *member) {
    return member->form && member->form != BALE_MEMBER_TEXT && bale_is_time(member->values->dtype);
}

static bale_hdf5_member *bounds_of(const bale_hdf5_writer *writer, const bale_hdf5_member *self) {
    const char *name = bale_json_text(self->attributes, "bounds");
    for (int64_t i = 0; name && i < writer->count; i++) {
        bale_hdf5_member *other = &writer->members[i];
        if (other != self && other->group == self->group && has_times(other) &&
            strcmp(other->name, name) == 0)
            return other;
    }
    return NULL;
}

/* Those that have bounds come first. */
void bale_netcdf_plan_times(bale_hdf5_writer *writer) {
    bale_builder *in = &writer->saving->in;
    for (int64_t i = 0; bale_build_ok(in) && i < 2 * writer->count; i++) {
        bale_hdf5_member *self = &writer->members[i % writer->count];
        bale_hdf5_member *bounds = has_times(self) ? bounds_of(writer, self) : NULL;
        if (!has_times(self) || (!bounds && i < writer->count))
            continue;
        const int step = (int)bale_max(coarsest_step(in, self->values),
                                       bounds ? coarsest_step(in, bounds->values) : 0);
        encode(in, self, step);
        if (bounds)
            encode(in, bounds, step);
        bale_hdf5_blame(in, self);
    }
}
