/* The source is read once, for the finest level, in the pass that other outputs may share. Each
 * further level is then made from the stored one before it, while the group is still staged. All of
 * those together have at most as many elements as the first, and usually a third or a seventh.
 *
 * What has gone to a server is not fetched again. There, each level is first kept in memory or in a
 * temporary file. */
#include "format/zarr/pyramid.h"

#include "base/text.h"
#include "format/zarr/attributes.h"
#include "format/zarr/hierarchy.h"
#include "format/zarr/turn.h"
#include "ops/barrier.h"
#include "ops/blocks/halve.h"
#include "store/tree.h"

typedef struct pyramid {
    bale_driver driver; /* Zarr's, but for the steps below */
    const bale_driver *zarr;
    bale_pyramid_shape shape;
    bool keeps;         /* the levels cannot be read back */
    bale_array *latest; /* then, the values of the source or of the level last asked for */
    bale_array *targets[BALE_MAX_LEVELS];
    char names[BALE_MAX_LEVELS][4];
} pyramid;

static void ask_for_level(bale_saving *saving, int level, bool keeps) {
    pyramid *self = (pyramid *)saving->driver;
    bale_builder in = {saving->in.context, .error = saving->in.error};
    if (!bale_build_ok(&saving->in))
        return;
    bale_array *former = self->latest,
               *values = self->keeps ? former : bale_build_snapshot(&in, self->targets[level - 1]);
    values = bale_build_halved(&in, values, self->shape.halved[level], self->shape.picks);
    values = keeps ? bale_build_keep(&in, values) : values;
    if (bale_build_ok(&in))
        bale_saving_fill(saving, self->targets[level], values, self->names[level]);
    self->latest = NULL;
    bale_build_note(&saving->in,
                    bale_build_finish(self->keeps ? &self->latest : NULL, &in, values));
    bale_release(former);
}

/* Zarr asks for all levels to be filled. Those that have to wait for `end` are held back. */
static void begin(bale_saving *saving) {
    pyramid *self = (pyramid *)saving->driver;
    self->keeps = saving->store && self->shape.count > 1;
    self->zarr->begin(saving);
    const int64_t count = saving->fill_count;
    for (int64_t i = 0; i < count; i++)
        self->targets[i] = bale_retain(saving->fills[i].target);
    if (count && self->keeps)
        self->latest = bale_retain(saving->fills->values);
    while (saving->fill_count > !self->keeps) {
        const bale_fill *fill = &saving->fills[--saving->fill_count];
        bale_release(fill->target);
        bale_release(fill->values);
    }
}

static void preview(bale_saving *saving) {
    const pyramid *self = (const pyramid *)saving->driver;
    for (int level = !self->keeps; level < self->shape.count; level++)
        ask_for_level(saving, level, false);
}

static void end(bale_saving *saving) {
    pyramid *self = (pyramid *)saving->driver;
    for (int level = !self->keeps; level < self->shape.count; level++) {
        ask_for_level(saving, level, self->keeps);
        bale_saving_flush(saving);
    }
    for (int level = 0; level < self->shape.count; level++)
        bale_release(self->targets[level]);
    bale_release(self->latest);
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

static bale_status describe(bale_store *store, const char *prefix,
                            const bale_attributes *attributes, bool no_sync, bale_error *error) {
    bale_zarr_node node;
    bale_status status = bale_zarr_node_read(&node, store, prefix, 0, 0, error);
    if (status == BALE_OK && !node.is_group)
        status = BALE_FAIL(error, BALE_ERROR_VALUE, "%.800s is not a Zarr group",
                           bale_store_path(store, prefix).text);
    if (status == BALE_OK)
        status =
            bale_zarr_node_set_attributes(&node, store->context, NULL, attributes, NULL, error);
    if (status == BALE_OK)
        status = bale_zarr_node_write(&node, store, prefix, bale_zarr_durability(no_sync), error);
    bale_zarr_node_free(&node);
    return status;
}

static bale_status describe_in_store(const bale_saving *saving, const char *name,
                                     const bale_attributes *attributes, bale_error *error) {
    const bale_path prefix =
        bale_prefix_of(bale_zarr_key(bale_prefix_of(saving->key).text, name).text);
    bale_zarr_turn *turn;
    BALE_TRY(bale_zarr_turn_take(&turn, saving->store, prefix.text, error));
    bale_status status = describe(saving->store, prefix.text, attributes, false, error);
    if (status == BALE_OK)
        status = bale_zarr_amend_parents(saving->store, prefix.text, error);
    bale_zarr_turn_end(turn);
    return status;
}

bale_status bale_zarr_describe_group(const bale_saving *saving, const char *name,
                                     const bale_attributes *attributes, bale_error *error) {
    if (saving->store)
        return describe_in_store(saving, name, attributes, error);
    bale_context *context = saving->in.context;
    const bale_path folder = bale_path_join(saving->storage.path, name);
    bale_store *store;
    BALE_TRY(bale_store_of_folder(&store, context, folder.text, error));
    const bale_status status = describe(store, "", attributes, saving->storage.no_sync, error);
    bale_store_release(store);
    BALE_TRY(status);
    return bale_zarr_update_parents(context, folder.text, !saving->storage.no_sync, error);
}
