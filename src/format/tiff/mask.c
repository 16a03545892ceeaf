/* A block covers one block of the source. It is read into a plane for each band, and compared. */
#include "format/tiff/mask.h"

#include "array/chunked.h"
#include "base/memory.h"
#include "base/number.h"
#include "format/tiff/samples.h"

typedef struct mask {
    bale_chunked chunked;
    bale_array *source;
    bale_tiff_mask_rule rule;
    int page_axes;         /* how many come before those of a page */
    int axis, source_axis; /* of the samples; -1 if there is none */
    int64_t bands;         /* of the source */
    int64_t pixels;        /* of a block */
    int64_t mark_count;
    bale_tiff_mark marks[];
} mask;

typedef struct reader {
    bale_block_reader blocks;
    bale_reader *source;
    uint8_t *planes, *valid;
} reader;

/* Sets `valid`, whose elements are `step` apart, where the plane lacks the mark. Of a complex
 * number only the real part counts, as in GDAL. */
static void compare(uint8_t *valid, int64_t step, const uint8_t *plane, int64_t count,
                    const bale_dtype *dtype, const bale_tiff_mark *mark) {
    if (mark->set && dtype->size == 1) {
        for (int64_t i = 0; i < count; i++)
            valid[i * step] |= plane[i] != *mark->value.bytes;
        return;
    }
    const bale_number own = bale_number_load(dtype, &mark->value);
    for (int64_t i = 0; i < count; i++) {
        const bale_number number = bale_number_load(dtype, plane + i * dtype->size);
        valid[i * step] |=
            !mark->set || (bale_number_is_exact(own) ? number.u != own.u : number.f != own.f);
    }
}

/* Reads `count` bands from `first` on, for the pixels of `box`. */
static bale_status read_planes(reader *self, const bale_region *box, int64_t first, int64_t count,
                               bale_error *error) {
    const mask *array = (const mask *)self->blocks.array;
    const bale_layout *layout = &array->chunked.layout;
    const int64_t plane = array->pixels * array->source->dtype->size;
    BALE_TRY(bale_grow(&self->planes, array->source->context, count * plane, error));
    memset(self->planes, 0, (size_t)(count * plane));
    bale_region region = {0};
    bale_span span = {self->planes};
    int64_t stride = array->source->dtype->size;
    for (int to = array->source->shape.ndim - 1, from = layout->ndim - 1; to >= 0; to--) {
        const bool samples = to == array->source_axis;
        from -= !samples && from == array->axis;
        region.start[to] = samples ? first : box->start[from];
        region.count[to] = samples ? count : box->count[from];
        region.step[to] = 1;
        span.strides[to] = samples ? plane : stride;
        stride *= samples ? 1 : layout->block[from--];
    }
    return self->source->read(self->source, &region, &span, error);
}

static bale_status fetch(bale_block_reader *blocks, int64_t chunk, int64_t block, bale_block *found,
                         bale_error *error) {
    (void)block;
    reader *self = (reader *)blocks;
    const mask *array = (const mask *)blocks->array;
    const bale_layout *layout = &array->chunked.layout;
    const bale_extents *shape = &array->chunked.array.shape;
    const bale_dtype *dtype = array->source->dtype;
    int64_t cell[BALE_MAX_DIMS];
    bale_region box;
    bale_unravel(cell, layout->ndim, chunk, layout->chunk_grid);
    bale_layout_box(&box, layout, shape, cell, NULL);

    const int64_t start = array->axis < 0 ? 0 : box.start[array->axis],
                  step = array->axis < 0 ? 1 : box.count[array->axis];
    const bool own = array->rule == BALE_MASK_OWN_BAND, alpha = array->rule == BALE_MASK_LAST_BAND;
    const int64_t first = own     ? start
                          : alpha ? array->bands - 1
                                  : 0,
                  count = own     ? step
                          : alpha ? 1
                                  : array->bands;
    const int64_t marks =
        bale_flat_index(array->page_axes, box.start, shape->length) * array->bands;
    BALE_TRY(read_planes(self, &box, first, count, error));
    BALE_TRY(bale_grow(&self->valid, array->source->context, layout->block_items, error));
    memset(self->valid, 0, (size_t)layout->block_items);
    for (int64_t band = 0; band < step; band++) {
        for (int64_t i = own ? band : 0; i < (own ? band + 1 : count); i++) {
            bale_tiff_mark mark = array->mark_count
                                      ? array->marks[(marks + first + i) % array->mark_count]
                                      : (bale_tiff_mark){!alpha || start + band != first};
            compare(self->valid + band, step, self->planes + i * array->pixels * dtype->size,
                    array->pixels, dtype, &mark);
        }
    }
    *found = (bale_block){self->valid, (int32_t)layout->block_items, BALE_BLOCK_RAW};
    return BALE_OK;
}

static void close_reader(bale_reader *base) {
    reader *self = (reader *)base;
    if (self->source)
        self->source->close(self->source);
    bale_free(self->planes);
    bale_free(self->valid);
    bale_block_reader_free(&self->blocks);
}

static bale_status open_reader(bale_reader **out, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    const mask *own = (const mask *)array;
    reader *self;
    BALE_TRY(bale_require_budget(
        array->context, own->pixels * own->bands * own->source->dtype->size, "a mask", error));
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    bale_block_reader_init(&self->blocks, &own->chunked, kernels);
    self->blocks.reader.close = close_reader;
    self->blocks.fetch = fetch;
    self->blocks.path = "a mask";
    *out = &self->blocks.reader;
    return own->source->kind->open(&self->source, own->source, kernels, error);
}

static void traits(bale_traits *out, const bale_array *array) {
    const mask *self = (const mask *)array;
    bale_traits source;
    bale_array_traits(&source, self->source);
    bale_chunked_traits(out, array);
    out->remote = source.remote;
    out->scratch += source.scratch + self->pixels * self->bands * self->source->dtype->size;
}

static bale_status verify(const bale_array *array, bale_error *error) {
    const bale_array *source = ((const mask *)array)->source;
    return source->kind->verify(source, error);
}

static void describe(bale_info *info, bale_array *array) {
    bale_chunked_describe(info, (bale_chunked *)array);
}

static void destroy(bale_array *array) {
    bale_chunked_forget((bale_chunked *)array);
    bale_release(((mask *)array)->source);
}

static const bale_kind mask_kind = {.name = "tiff mask",
                                    .destroy = destroy,
                                    .describe = describe,
                                    .traits = traits,
                                    .open = open_reader,
                                    .verify = verify};

bale_status bale_tiff_mask_new(bale_array **valid, const bale_tiff_stack *image,
                               const bale_tiff_mask_source *source, bale_error *error) {
    const bale_array *array = source->array;
    bale_extents shape = image->axes.lengths;
    bale_tiff_add_page_axes(&shape, &image->page, false);
    const int axis = bale_tiff_sample_axis(&image->page, shape.ndim),
              source_axis = bale_tiff_sample_axis(source->page, array->shape.ndim);
    if (source_axis >= 0 && source->page->samples != image->page.samples)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it has %d bands, but its mask has %d",
                         image->page.samples, source->page->samples);
    if (axis >= 0 && (source_axis < 0 || source->rule == BALE_MASK_ANY_BAND))
        shape.length[axis] = 1;
    int64_t block[BALE_MAX_DIMS], pixels = 1;
    for (int to = 0, from = 0; to < shape.ndim; to++) {
        from += to != axis && from == source_axis;
        block[to] = to != axis             ? array->layout->block[from++]
                    : to == shape.ndim - 1 ? shape.length[to]
                                           : 1;
        pixels *= to == axis ? 1 : block[to];
    }
    bale_layout layout;
    bale_layout_foreign(&layout, &shape, block, block);
    if (layout.block_items > INT32_MAX)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "the pieces of its mask exceed the limit of 2000 MiB");
    const size_t marks = (size_t)source->mark_count * sizeof *source->marks;
    mask *self = bale_chunked_new(array->context, &mask_kind, sizeof *self + marks, BALE_BOOL,
                                  &shape, &layout, &(bale_encoding){BALE_CODEC_NONE}, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->source = bale_retain(source->array);
    self->rule = source->rule;
    self->page_axes = image->axes.lengths.ndim;
    self->axis = axis;
    self->source_axis = source_axis;
    self->bands = source->page->samples;
    self->pixels = pixels;
    self->mark_count = source->mark_count;
    if (marks)
        memcpy(self->marks, source->marks, marks);
    *valid = &self->chunked.array;
    return BALE_OK;
}
