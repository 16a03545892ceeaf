/* The source is read once, for the finest level, in the pass that other outputs may share. Each
 * further level is then made from the stored one before it, while the group is still staged. All of
 * those together have at most as many elements as the first, and usually a third or a seventh. */
#include "format/zarr/pyramid.h"

#include "base/text.h"
#include "format/zarr/attributes.h"
#include "format/zarr/hierarchy.h"
#include "ops/blocks/halve.h"

typedef struct pyramid {
    bale_driver driver; /* Zarr's, but for the steps below */
    const bale_driver *zarr;
    bale_pyramid_shape shape;
    bale_array *targets[BALE_MAX_LEVELS];
    char names[BALE_MAX_LEVELS][4];
} pyramid;

/* Zarr asks for all levels to be filled. Those after the first are held back. */
static void begin(bale_saving *saving) {
    pyramid *self = (pyramid *)saving->driver;
    self->zarr->begin(saving);
    for (int64_t i = 0; i < saving->fill_count; i++) {
        self->targets[i] = i ? saving->fills[i].target : bale_retain(saving->fills[i].target);
        if (i)
            bale_release(saving->fills[i].values);
    }
    saving->fill_count = bale_min(saving->fill_count, 1);
}

static void ask_for_level(bale_saving *saving, int level) {
    const pyramid *self = (const pyramid *)saving->driver;
    bale_builder in = {saving->in.context, .error = saving->in.error};
    if (!bale_build_ok(&saving->in))
        return;
    bale_array *values = bale_build_halved(&in, bale_build_snapshot(&in, self->targets[level - 1]),
                                           self->shape.halved[level], self->shape.picks);
    if (bale_build_ok(&in))
        bale_saving_fill(saving, self->targets[level], values, self->names[level]);
    bale_build_note(&saving->in, bale_build_finish(NULL, &in, NULL));
}

static void preview(bale_saving *saving) {
    for (int level = 1; level < ((const pyramid *)saving->driver)->shape.count; level++)
        ask_for_level(saving, level);
}

static void end(bale_saving *saving) {
    pyramid *self = (pyramid *)saving->driver;
    for (int level = 1; level < self->shape.count; level++) {
        ask_for_level(saving, level);
        bale_saving_flush(saving);
    }
    for (int level = 0; level < self->shape.count; level++)
        bale_release(self->targets[level]);
    self->zarr->end(saving);
}

/* A viewer shows a small part of one plane, so chunks are square tiles of one time and channel.
 * They are as thick as the source's, or as it takes to make them worth a file. */
static bale_extents default_chunks(const bale_array *values, int first_spatial, int size) {
    enum { MOST_DEPTH = 64 };
    bale_settings settings;
    bale_context_settings(&settings, values->context);
    const int64_t items = bale_clamp(settings.memory / 256 / size, 16 * BALE_KIB, BALE_MIB);
    const int x = values->shape.ndim - 1, y = x - 1, z = y - 1;
    const int64_t *length = values->shape.length;
    const int64_t depth = z >= first_spatial && values->layout
                              ? bale_min(bale_min(values->layout->block[z], length[z]), MOST_DEPTH)
                              : 1;
    int64_t side = 16;
    while (side < bale_max(length[y], length[x]) &&
           bale_min(2 * side, length[y]) * bale_min(2 * side, length[x]) * depth <= items)
        side *= 2;
    bale_extents chunks = bale_shape_reduced(&values->shape, bale_all_axes(y));
    chunks.length[y] = bale_min(side, length[y]);
    chunks.length[x] = bale_min(side, length[x]);
    if (z >= first_spatial)
        chunks.length[z] =
            depth * bale_max(items / 4 / (depth * chunks.length[y] * chunks.length[x]), 1);
    return chunks;
}

/* Chunks and shards shrink to a level that is smaller than they are. */
static void fit_storage(bale_storage *storage, const bale_extents *shape) {
    for (int axis = 0; axis < shape->ndim; axis++) {
        int64_t *chunk = &storage->chunks.length[axis];
        const bool chunked = storage->chunks.ndim == shape->ndim && *chunk > 0;
        if (chunked && storage->shards[axis] % *chunk)
            continue; /* for Zarr to refuse */
        if (chunked)
            *chunk = bale_min(*chunk, shape->length[axis]);
        if (storage->shards[axis] >= shape->length[axis])
            storage->shards[axis] =
                (int32_t)bale_round_up(shape->length[axis], chunked ? *chunk : 1);
    }
}

void bale_saving_add_pyramid(bale_saving *saving, const bale_pyramid_shape *shape,
                             bale_state finest, bale_attributes *coarser, int first_spatial) {
    bale_builder *in = &saving->in;
    pyramid *self = bale_build_memory(in, 1, sizeof *self);
    if (!self)
        return;
    *self = (pyramid){*saving->driver, saving->driver, *shape};
    self->driver.begin = begin;
    self->driver.end = end;
    self->driver.preview = preview;
    saving->driver = &self->driver;
    bale_storage storage = saving->storage;
    bale_array *values = finest.version;
    storage.levels = shape->count;
    if (!storage.chunks.ndim && !storage.shards[0])
        storage.chunks = default_chunks(values, first_spatial,
                                        (storage.dtype ? storage.dtype : values->dtype)->size);
    for (int level = 0; bale_build_ok(in) && level < shape->count; level++) {
        /* After the first, only their shapes count. */
        values = bale_build_halved(in, values, shape->halved[level], true);
        fit_storage(&storage, &values->shape);
        bale_text_append(self->names[level], sizeof *self->names, "%d", level);
        bale_saving_add(saving, self->names[level],
                        (bale_state){values, level ? coarser : finest.attributes}, &storage);
    }
}

bale_status bale_zarr_describe_group(bale_context *context, const bale_storage *storage,
                                     const char *name, const bale_attributes *attributes,
                                     bale_error *error) {
    const bale_path folder = bale_path_join(storage->path, name);
    bale_store *store;
    bale_zarr_node node;
    BALE_TRY(bale_store_of_folder(&store, context, folder.text, error));
    bale_status status = bale_zarr_node_read(&node, store, "", 0, 0, error);
    if (status == BALE_OK && !node.is_group)
        status = BALE_FAIL(error, BALE_ERROR_VALUE, "%.800s is not a Zarr group", folder.text);
    if (status == BALE_OK)
        status = bale_zarr_node_set_attributes(&node, context, NULL, attributes, NULL, error);
    if (status == BALE_OK)
        status =
            bale_zarr_node_write(&node, store, "", bale_zarr_durability(storage->no_sync), error);
    bale_zarr_node_free(&node);
    bale_store_release(store);
    BALE_TRY(status);
    return bale_zarr_update_parents(context, folder.text, !storage->no_sync, error);
}
