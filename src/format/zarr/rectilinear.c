/* An axis is kept as runs of chunks of one length: [[4, 2], 3] is 4, 4 and 3. Plans see a regular
 * grid of the longest chunks. A read decodes each chunk that it meets, by codecs set up for that
 * chunk's shape. */
#include "format/zarr/rectilinear.h"

#include "array/boxes.h"
#include "array/pieces.h"
#include "kernel/copy.h"

typedef struct run {
    int64_t start, chunk; /* its first element and its first chunk */
    int64_t length;
} run;

typedef struct bale_zarr_rectilinear {
    run *runs[BALE_MAX_DIMS];
    int64_t counts[BALE_MAX_DIMS];
    char *codecs; /* as text, since threads cannot share what json-c has parsed */
} rectilinear;

static int64_t positive(json_object *number) {
    return json_object_is_type(number, json_type_int) ? bale_max(json_object_get_int64(number), 0)
                                                      : 0;
}

/* Chunks beyond the end of the axis are dropped. */
static bale_status take_axis(bale_zarr_metadata *metadata, int axis, json_object *given,
                             bale_error *error) {
    rectilinear *self = metadata->rectilinear;
    const bool listed = json_object_is_type(given, json_type_array);
    const int64_t count = listed ? (int64_t)json_object_array_length(given) : 1,
                  extent = metadata->shape.length[axis];
    BALE_TRY(BALE_NEW(self->runs[axis], bale_owner_of(self), count, error));
    run next = {0};
    metadata->chunk.length[axis] = 1;
    for (int64_t i = 0; i < count && next.start < extent; i++) {
        json_object *entry = listed ? json_object_array_get_idx(given, (size_t)i) : given;
        const bool pair =
            json_object_is_type(entry, json_type_array) && json_object_array_length(entry) == 2;
        const int64_t repeats = pair     ? positive(json_object_array_get_idx(entry, 1))
                                : listed ? 1
                                         : extent;
        next.length = positive(pair ? json_object_array_get_idx(entry, 0) : entry);
        if (!next.length || !repeats)
            break;
        self->runs[axis][self->counts[axis]++] = next;
        metadata->chunk.length[axis] = bale_max(metadata->chunk.length[axis], next.length);
        next.start = bale_size_add(next.start, bale_size_mul(next.length, repeats));
        next.chunk = bale_size_add(next.chunk, repeats);
    }
    return next.start >= extent ? BALE_OK : bale_zarr_bad_setting("chunk_shapes", error);
}

bale_status bale_zarr_take_rectilinear(bale_zarr_metadata *metadata, json_object *settings,
                                       json_object *codecs, bale_error *error) {
    bale_context *context = bale_owner_of(metadata);
    json_object *axes = bale_json_get(settings, "chunk_shapes");
    const char *kind = bale_json_text(settings, "kind"), *text = json_object_to_json_string(codecs);
    const int ndim = metadata->chunk.ndim = metadata->shape.ndim;
    if (!kind || strcmp(kind, "inline") != 0)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "bale has only the kind 'inline' of the chunk grid 'rectilinear'");
    if (!json_object_is_type(axes, json_type_array) ||
        json_object_array_length(axes) != (size_t)ndim)
        return bale_zarr_bad_setting("chunk_shapes", error);
    BALE_TRY(bale_allocated(text, error));
    BALE_TRY(BALE_NEW(metadata->rectilinear, context, 1, error));
    for (int axis = 0; axis < ndim; axis++)
        BALE_TRY(take_axis(metadata, axis, json_object_array_get_idx(axes, (size_t)axis), error));
    return bale_copy_text(&metadata->rectilinear->codecs, context, text, error);
}

void bale_zarr_rectilinear_free(rectilinear *self) {
    if (!self)
        return;
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++)
        bale_free(self->runs[axis]);
    bale_free(self->codecs);
    bale_free(self);
}

typedef struct uneven {
    bale_boxes boxes;
    bale_zarr *version;
} uneven;

/* One read's way through the chunks. */
typedef struct visit {
    const bale_zarr *version;
    json_object *codecs;
    bale_zarr_chain chain; /* for the shape of the last chunk */
    bale_zarr_tools tools;
    bale_object object;
    int64_t index[BALE_MAX_DIMS], start[BALE_MAX_DIMS]; /* of the chunk */
    bale_extents shape;
} visit;

/* Moves to the chunk that has the element `at` of an axis. */
static void seek(visit *self, int axis, int64_t at) {
    const rectilinear *grid = self->version->metadata->rectilinear;
    const run *found = grid->runs[axis];
    for (int64_t count = grid->counts[axis]; count > 1; count -= count / 2)
        found += found[count / 2].start <= at ? count / 2 : 0;
    const int64_t within = (at - found->start) / found->length;
    self->index[axis] = found->chunk + within;
    self->start[axis] = found->start + within * found->length;
    self->shape.length[axis] = found->length;
}

static bool next_chunk(visit *self, const bale_box *box) {
    for (int axis = self->shape.ndim - 1; axis >= 0; axis--) {
        const int64_t end = bale_size_add(self->start[axis], self->shape.length[axis]);
        const bool more = end < box->start[axis] + box->count[axis];
        seek(self, axis, more ? end : box->start[axis]);
        if (more)
            return true;
    }
    return false;
}

/* Gives the chunk's elements; with strides of zero, if it is left out. */
static bale_status decode(bale_span *elements, visit *self, const char *key, bale_error *error) {
    const bale_zarr_metadata *metadata = self->version->metadata;
    bale_context *context = self->tools.context;
    const bale_request request = {key, BALE_WHOLE, bale_zarr_most_stored(metadata)};
    *elements = (bale_span){metadata->fill};
    BALE_TRY(bale_zarr_get(&self->object, self->version, &request, error));
    if (!self->object.found)
        return BALE_OK;
    if (!self->chain.steps || !bale_shape_equal(&self->chain.plain.shape, &self->shape)) {
        bale_zarr_chain_free(&self->chain);
        BALE_TRY(
            bale_zarr_chain_start(&self->chain, context, metadata->dtype, &self->shape, error));
        const bale_zarr_reading reading = bale_zarr_reading_of(metadata);
        BALE_TRY(bale_zarr_chain_add_list(&self->chain, self->codecs, &reading, error));
    }
    bale_zarr_bytes bytes = {self->object.data, self->object.size};
    BALE_TRY(bale_zarr_decode(&bytes, &self->chain, &self->tools, error));
    elements->data = (uint8_t *)bytes.data;
    bale_c_strides(elements->strides, self->shape.ndim, self->shape.length, metadata->dtype->size);
    return BALE_OK;
}

static bale_status copy_chunk(visit *self, void *buffer, const bale_box *box, bale_error *error) {
    const bale_zarr_metadata *metadata = self->version->metadata;
    const bale_zarr_chunk_key key = bale_zarr_key_of(metadata, self->index);
    bale_span from, to = {buffer};
    const bale_status status = decode(&from, self, key.text, error);
    BALE_TRY(BALE_EXPLAIN(status, error, "read %s: chunk %s", self->version->path, key.text));
    int64_t count[BALE_MAX_DIMS];
    bale_c_strides(to.strides, self->shape.ndim, box->count, metadata->dtype->size);
    for (int axis = 0; axis < self->shape.ndim; axis++) {
        const int64_t first = bale_max(box->start[axis], self->start[axis]),
                      in_box = first - box->start[axis], in_chunk = first - self->start[axis];
        count[axis] = bale_min(box->count[axis] - in_box, self->shape.length[axis] - in_chunk);
        from.data += in_chunk * from.strides[axis];
        to.data += in_box * to.strides[axis];
    }
    bale_copy_span(&to, &from, self->shape.ndim, count, metadata->dtype->size, false);
    return BALE_OK;
}

static bale_status read_box(const bale_boxes *array, void *buffer, const bale_box *box,
                            bale_error *error) {
    const bale_zarr *version = ((const uneven *)array)->version;
    visit self = {version, json_tokener_parse(version->metadata->rectilinear->codecs),
                  .tools = {array->array.context}, .shape = {array->array.shape.ndim}};
    for (int axis = 0; axis < self.shape.ndim; axis++)
        seek(&self, axis, box->start[axis]);
    bale_status status = bale_allocated(self.codecs, error);
    while (status == BALE_OK && (status = copy_chunk(&self, buffer, box, error)) == BALE_OK &&
           next_chunk(&self, box))
        continue;
    json_object_put(self.codecs);
    bale_zarr_chain_free(&self.chain);
    bale_zarr_tools_free(&self.tools);
    bale_free(self.object.data);
    return status;
}

static bale_array *version_of(const bale_array *array) {
    return &((const uneven *)array)->version->chunked.array;
}

static void destroy(bale_array *array) { bale_release(version_of(array)); }

static void describe(bale_info *info, bale_array *array) {
    bale_zarr_kind.describe(info, version_of(array));
    info->stored_bytes = 0;
}

static void traits(bale_traits *out, const bale_array *array) {
    bale_boxes_traits(out, array);
    out->remote = ((const uneven *)array)->version->site.store->remote;
}

static bale_status verify(const bale_array *array, bale_error *error) {
    return bale_zarr_kind.verify(version_of(array), error);
}

static uint64_t name_commit(const bale_array *array, uint64_t name) {
    return bale_zarr_kind.commit(version_of(array), name);
}

bale_status bale_zarr_rectilinear_array(bale_array **array, bale_zarr *version, bale_error *error) {
    static const bale_kind kind = {.name = "zarr",
                                   .destroy = destroy,
                                   .describe = describe,
                                   .traits = traits,
                                   .open = bale_boxes_open,
                                   .verify = verify,
                                   .commit = name_commit};
    bale_array *model = &version->chunked.array;
    uneven *self =
        bale_array_new(model->context, &kind, sizeof *self, model->dtype, &model->shape, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->version = (bale_zarr *)bale_retain(model);
    bale_boxes_lay_out(&self->boxes, version->metadata->chunk.length);
    self->boxes.read = read_box;
    self->boxes.allowance = bale_zarr_reader_scratch(version->metadata);
    *array = &self->boxes.array;
    return BALE_OK;
}
