/* The .npz files of scipy.sparse.save_npz. Their formats BSR and DIA are read as CSR. */
#include "format/npy/npz.h"

#include "kinds/sparse/sparse.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"

typedef struct reading {
    bale_builder *in;
    bale_dataset *dataset;
    bale_names names;
    bale_extents shape;
} reading;

static bale_array *member(const reading *self, const char *name) {
    bale_builder *in = self->in;
    if (!bale_names_have(&self->names, name))
        return BALE_REFUSE(in, BALE_ERROR_CORRUPT, "the sparse array in it lacks its '%s'", name);
    return BALE_MAKE(in, self->dataset->type->open(&in->next, self->dataset, name, in->error));
}

static bale_array *misfit(bale_builder *in) {
    return BALE_REFUSE(in, BALE_ERROR_CORRUPT, "the parts of its sparse array do not fit together");
}

static bale_composite *from_coo(const reading *self) {
    bale_builder *in = self->in;
    bale_points points = {self->shape, member(self, "data")};
    bale_array *coords = bale_names_have(&self->names, "coords") ? member(self, "coords") : NULL;
    const int ndim = self->shape.ndim;
    if (coords ? coords->shape.ndim != 2 || coords->shape.length[0] != ndim : ndim > 2)
        misfit(in);
    for (int axis = 0; axis < ndim; axis++)
        points.coords[axis] =
            coords ? bale_build_squeeze(in, bale_build_range(in, coords, 0, axis, axis + 1), 1)
                   : member(self, axis == ndim - 1 ? "col" : "row");
    return bale_import_points(in, BALE_COO, points, true);
}

static bale_composite *from_lines(const reading *self, bale_sparse_form form) {
    bale_array *parts[] = {member(self, "data"), member(self, "indices"), member(self, "indptr")};
    if (self->shape.ndim == 1)
        return bale_import_points(self->in, BALE_COO,
                                  (bale_points){self->shape, parts[0], {parts[1]}}, true);
    return bale_import_lines(self->in, form, &self->shape, parts);
}

/* The coordinates broadcast to the data. Its zeros, and what the mask leaves out, are dropped. */
static bale_composite *from_padded(const reading *self, bale_array *data, bale_array *const *coords,
                                   bale_array *mask) {
    bale_builder *in = self->in;
    mask = mask ? BALE_BINARY(in, logical_and, data, mask) : data;
    bale_points points = {self->shape, bale_build_keep(in, bale_build_choose(in, data, mask))};
    for (int axis = 0; axis < 2; axis++)
        points.coords[axis] =
            bale_build_choose(in, bale_build_broadcast(in, coords[axis], &data->shape), mask);
    return bale_import_points(in, BALE_CSR, points, true);
}

static bale_composite *from_bsr(const reading *self) {
    bale_builder *in = self->in;
    bale_array *data = member(self, "data"), *indices = member(self, "indices");
    const int64_t *block = data->shape.length;
    if (self->shape.ndim != 2 || data->shape.ndim != 3 || indices->shape.ndim != 1 ||
        !bale_is_integer(indices->dtype))
        return bale_as_sparse(misfit(in));
    bale_array *offsets =
        bale_build_checked_offsets(in, member(self, "indptr"), block[0], "indptr");
    bale_array *coords[] = {bale_build_row_numbers(in, offsets, block[0]),
                            bale_build_cast(in, indices, BALE_INT64)};
    for (int axis = 0; axis < 2; axis++)
        coords[axis] = BALE_BINARY(
            in, add,
            BALE_WITH(in, multiply, bale_build_align(in, coords[axis], 0, 3), block[axis + 1]),
            bale_build_counter(in, block[axis + 1], axis + 1, 3));
    return from_padded(self, data, coords, NULL);
}

static bale_composite *from_dia(const reading *self) {
    bale_builder *in = self->in;
    bale_array *data = member(self, "data"), *offsets = member(self, "offsets");
    if (self->shape.ndim != 2 || data->shape.ndim != 2 || offsets->shape.ndim != 1 ||
        !bale_is_integer(offsets->dtype))
        return bale_as_sparse(misfit(in));
    bale_array *columns = bale_build_counter(in, data->shape.length[1], 1, 2);
    bale_array *rows =
        BALE_BINARY(in, subtract, columns,
                    bale_build_align(in, bale_build_cast(in, offsets, BALE_INT64), 0, 2));
    bale_array *inside = BALE_BINARY(
        in, logical_and,
        BALE_WITH(in, less, bale_build_cast(in, rows, BALE_UINT64), self->shape.length[0]),
        BALE_WITH(in, less, columns, self->shape.length[1]));
    return from_padded(self, data, (bale_array *[]){rows, columns}, inside);
}

/* Whether the member "format" names one of SciPy's, as bytes or as text. */
static bool read_format(char name[4], const reading *self) {
    bale_array *format = member(self, "format");
    const bale_dtype *dtype = format->dtype;
    bale_value letters;
    if (format->shape.ndim || !bale_is_text(dtype) || dtype->size != 3 * dtype->word ||
        !bale_build_read(self->in, &letters, format))
        return false;
    for (int i = 0; i < 3; i++)
        name[i] = (char)letters.bytes[(ptrdiff_t)i * dtype->word];
    return strlen(name) == 3 && !strchr(name, ' ') && strstr("coo csr csc bsr dia", name);
}

/* Null if the file only has members of the same names. */
static bale_array *read_sparse(reading *self) {
    bale_builder *in = self->in;
    bale_array *shape = member(self, "shape");
    char name[4] = "";
    if (!read_format(name, self) || shape->shape.ndim != 1 || !bale_is_integer(shape->dtype))
        return NULL;
    if (!bale_build_allows(in, bale_array_size(shape)) ||
        !bale_build_read(in, self->shape.length, bale_build_cast(in, shape, BALE_INT64)))
        return NULL;
    self->shape.ndim = (int)bale_array_size(shape);
    return bale_sparse_finish(in, *name == 'b'   ? from_bsr(self)
                                  : *name == 'd' ? from_dia(self)
                                  : name[1] == 'o'
                                      ? from_coo(self)
                                      : from_lines(self, name[2] == 'r' ? BALE_CSR : BALE_CSC));
}

bale_status bale_open_scipy(bale_opened *opened, const char *path, bale_error *error) {
    bale_builder in = {opened->dataset->context, .error = error};
    reading self = {&in, opened->dataset, .names = {0}};
    bale_build_note(&in, self.dataset->type->list(&self.names, self.dataset, error));
    bale_names_sort(&self.names, 0);
    const bool likely = bale_names_have(&self.names, "format") &&
                        bale_names_have(&self.names, "shape") &&
                        bale_names_have(&self.names, "data");
    bale_array *sparse = likely ? read_sparse(&self) : NULL;
    bale_names_free(&self.names);
    if (!sparse)
        return bale_build_finish(NULL, &in, NULL);
    bale_dataset_release(opened->dataset);
    opened->dataset = NULL;
    return bale_hand_out_fixed(&opened->array, &in, sparse, path);
}

static bale_array *scalar(bale_builder *in, const bale_dtype *dtype, const void *item) {
    return bale_build_squeeze(in, bale_build_list(in, dtype, item, 1), 1);
}

/* SciPy lacks the 16-bit floats, and wants one dtype for all indices. */
void bale_add_scipy_members(bale_builder *in, bale_npz_members *members, bale_array *sparse) {
    const bale_composite *self = bale_as_sparse(sparse);
    const bale_form *form = &bale_sparse_type.forms[bale_form_of(self)];
    const int ndim = sparse->shape.ndim;
    const bale_dtype *letters,
        *index = bale_entry_count(self) > INT32_MAX ? BALE_INT64 : BALE_INT32;
    if (!BALE_STEP(in, bale_string_dtype(&letters, 'S', 3, in->error)))
        return;
    bale_points points = bale_sparse_points(in, self);
    for (int axis = 0; axis < ndim; axis++)
        index = points.shape.length[axis] > INT32_MAX ? BALE_INT64 : index;
    for (int axis = 0; axis < ndim; axis++)
        points.coords[axis] = bale_build_cast(in, points.coords[axis], index);
    bale_npz_add(in, members, "format", scalar(in, letters, form->name));
    bale_npz_add(in, members, "shape", bale_build_list(in, BALE_INT64, points.shape.length, ndim));
    bale_npz_add(in, members, "_is_array", scalar(in, BALE_BOOL, &(bool){true}));
    bale_npz_add(
        in, members, "data",
        bale_build_cast(in, points.values,
                        bale_is_small_float(sparse->dtype) ? BALE_FLOAT32 : sparse->dtype));
    const bool keyed = bale_form_of(self) == BALE_COO;
    if (keyed && ndim != 2)
        bale_npz_add(in, members, "coords", bale_build_stack(in, points.coords, ndim, 0));
    for (int i = 0; ndim == 2 && i < 2; i++)
        bale_npz_add(in, members,
                     !keyed ? form->parts[i + 1]
                     : i    ? "col"
                            : "row",
                     keyed ? points.coords[i] : bale_build_cast(in, sparse->inputs[i + 1], index));
}
