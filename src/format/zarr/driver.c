/* A new store is staged whole: its documents and chunks go to a hidden folder, which is renamed. */
#include "format/saving.h"
#include "format/zarr/draft.h"
#include "format/zarr/hierarchy.h"
#include "format/zarr/turn.h"
#include "format/zarr/types.h"
#include "format/zarr/zarr.h"
#include "graph/text.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"
#include "store/tree.h"

/* A writer needs the store from its top, for the groups above. A commit that is half done may hide
 * the array, and is waited for or finished. */
static bale_status open_from_top(bale_opened *opened, bale_context *context,
                                 const bale_opening *opening, bale_error *error) {
    bale_store *store;
    bale_path key;
    bale_zarr_turn *turn = NULL;
    BALE_TRY(bale_store_open_top(&store, &key, context, opening->given, opening->options->remote,
                                 error));
    const bale_path prefix = bale_prefix_of(key.text);
    const bool unsettled = bale_zarr_is_unsettled(store, prefix.text);
    bale_status status =
        unsettled ? bale_zarr_turn_take(&turn, store, prefix.text, error) : BALE_OK;
    bale_zarr_turn_end(turn);
    if (status == BALE_OK && opening->options->writable) {
        status = bale_zarr_open(opened, store, prefix.text, opening->options, error);
    } else if (status == BALE_OK && unsettled) { /* a store remembers its first answers */
        bale_store *fresh = NULL;
        status = bale_store_open(&fresh, context, opening->given, opening->options->remote, error);
        if (status == BALE_OK)
            status = bale_zarr_open(opened, fresh, "", opening->options, error);
        bale_store_release(fresh);
    }
    bale_store_release(store);
    return status;
}

/* In a zip file, the root may lie in a folder. */
static bale_status open_store(bale_opened *opened, bale_store *store, const bale_opening *opening,
                              bale_error *error) {
    bale_path root = {""};
    if (opening->keys && !bale_zarr_find_root(&root, opening->keys))
        return BALE_OK;
    const bool has_turns =
        bale_store_can(store, BALE_STORE_WRITES) && !bale_store_can(store, BALE_STORE_PATHS);
    if (!has_turns || !opening->options->writable)
        BALE_TRY(bale_zarr_open(opened, store, root.text, opening->options, error));
    if (has_turns && !opened->array && !opened->dataset)
        return open_from_top(opened, store->context, opening, error);
    return opening->keys && !opened->array && !opened->dataset
               ? BALE_FAIL(error, BALE_ERROR_CORRUPT, "the Zarr store in it has no root")
               : BALE_OK;
}

static bale_status unlinked(bale_context *context, const char *link, bale_error *error) {
    return bale_zarr_update_parents(context, link, true, error);
}

/* An array of one value takes that as its fill value, and so needs no chunks. */
static bool find_constant(bale_builder *in, bale_value *constant, bale_array *values) {
    if (!bale_build_ok(in) || !values->uniform || !bale_array_size(values) ||
        bale_is_opaque(values->dtype))
        return false;
    for (int axis = 0; axis < values->shape.ndim; axis++)
        values = bale_build_range(in, values, axis, 0, 1);
    return bale_build_read(in, constant, values);
}

static bale_status storable(bale_array **values, const bale_content *item, int format,
                            bale_error *error) {
    bale_array *source = item->source.version;
    const bale_dtype *dtype;
    BALE_TRY(bale_zarr_storable(&dtype, item->storage.dtype, format, source->context, error));
    bale_builder in = {source->context, .error = error};
    return bale_build_finish(values, &in,
                             dtype->kind == 'T' ? bale_build_as_text(&in, source, 'T')
                                                : bale_build_cast(&in, source, dtype));
}

static void add_array(bale_saving *saving, const bale_content *item) {
    bale_builder *in = &saving->in;
    bale_zarr_staging *staging = saving->own;
    bale_storage storage = item->storage;
    bale_error cause;
    if (storable(&in->next, item, staging->storage.zarr_format, &cause) != BALE_OK) {
        if (item->name) {
            bale_error_prefix(&cause, "%s", item->name);
            cause.code =
                cause.code == BALE_ERROR_VALUE ? BALE_ERROR_TYPE : cause.code; /* a long string */
        }
        bale_saving_refuse(saving, item->name, &cause);
        return;
    }
    bale_array *values = bale_build_adopt(in, true);
    bale_value constant = {{0}};
    const bool uniform = find_constant(in, &constant, values);
    storage.dtype = values->dtype;
    bale_array *target = NULL;
    if (BALE_STEP(in,
                  bale_zarr_add_array(&target, staging, item->name ? item->name : "", item->source,
                                      &storage, uniform ? &constant : NULL, in->error)))
        bale_saving_fill(saving, target, values, item->name);
    bale_release(target);
    if (item->name)
        (void)BALE_EXPLAIN(in->status, in->error, "%s", item->name);
    if (saving->fill_count == BALE_FILL_WINDOW) /* so that a large group has few arrays open */
        bale_saving_flush(saving);
}

static void begin(bale_saving *saving) {
    bale_builder *in = &saving->in;
    const bale_saving *other = saving->earlier;
    while (other && (other->driver != saving->driver || other->store))
        other = other->earlier;
    bale_zarr_staging *staging = bale_build_memory(in, 1, sizeof *staging);
    if (!BALE_STEP(in, saving->store
                           ? bale_zarr_begin_in(staging, saving->store, saving->key, saving->member,
                                                &saving->storage, in->error)
                           : bale_zarr_begin(staging, in->context, saving->member, &saving->storage,
                                             other ? other->own : NULL, in->error)))
        return;
    saving->own = staging;
    for (const bale_content *item = saving->items;
         bale_build_ok(in) && item < saving->items + saving->count; item++) {
        if (item->source.version)
            add_array(saving, item);
        else
            bale_build_note(
                in, bale_zarr_add_group(staging, item->name, item->source.attributes, in->error));
    }
}

static void end(bale_saving *saving) {
    bale_builder *in = &saving->in;
    if (saving->own)
        bale_build_note(in, bale_zarr_end(saving->own, in->status, in->error));
}

const bale_driver bale_zarr_driver = {.name = "Zarr",
                                      .extension = ".zarr",
                                      .can = BALE_FORMAT_ATTRIBUTES | BALE_FORMAT_GROUPS |
                                             BALE_FORMAT_TREE | BALE_FORMAT_CHUNKS |
                                             BALE_FORMAT_SHARDS | BALE_FORMAT_CHANGES,
                                      .dtypes = BALE_DTYPES_ALL,
                                      .open_store = open_store,
                                      .documents = {"zarr.json", ".zarray", ".zgroup"},
                                      .summary = ".zmetadata",
                                      .remove = bale_zarr_remove,
                                      .remove_key = bale_zarr_remove_key,
                                      .unlinked = unlinked,
                                      .begin = begin,
                                      .end = end};
