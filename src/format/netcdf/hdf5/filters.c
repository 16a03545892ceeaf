/* Runs the codecs: a whole pipeline for a worker, or one at a time as HDF5's filters.
 *
 * Those filters only decode. They come before plugins, since importing netCDF4 points
 * HDF5_PLUGIN_PATH at some that are made for another HDF5. That of zstd claims to encode, or HDF5
 * would create no dataset with it. It is never asked to: the writer hands over chunks that are
 * compressed already. */
#include "format/netcdf/hdf5/codecs.h"

bool bale_hdf5_read_pipeline(bale_hdf5_pipeline *self, hid_t settings) {
    *self = (bale_hdf5_pipeline){bale_h5.H5Pget_nfilters(settings)};
    if (self->count < 0 || self->count > BALE_HDF5_MAX_FILTERS)
        return false;
    for (int i = 0; i < self->count; i++) {
        bale_hdf5_filter *filter = &self->filters[i];
        filter->codec = bale_hdf5_codec_of(
            bale_h5.H5Pget_filter2(settings, (unsigned)i, &(unsigned){0},
                                   &(size_t){BALE_HDF5_SETTINGS}, filter->settings, 0, NULL, NULL));
        if (!filter->codec)
            return false;
    }
    return true;
}

void bale_hdf5_decoder_free(bale_hdf5_decoder *self) {
    bale_zarr_tools_free(&self->tools);
    bale_free(self->spare[0]);
    bale_free(self->spare[1]);
    bale_free(self->block);
}

int64_t bale_hdf5_filtered_size(int64_t size) { return size + size / 16 + 4 * BALE_KIB; }

static bool only_checks(const bale_hdf5_filter *filter) {
    return filter->codec->id == H5Z_FILTER_FLETCHER32;
}

int64_t bale_hdf5_decoder_scratch(const bale_hdf5_pipeline *pipeline, int64_t size) {
    int64_t scratch = 0, spares = 0;
    for (int i = 0; i < pipeline->count; i++) {
        scratch += bale_min(pipeline->filters[i].codec->scratch, 4 * size + 512 * BALE_KIB);
        spares += i > 0 && !only_checks(&pipeline->filters[i]);
    }
    return scratch + bale_min(spares, 2) * bale_hdf5_filtered_size(size);
}

/* The last filter to be undone writes to the target, and those before it to the spares in turn. */
bale_status bale_hdf5_decode(uint8_t *target, int64_t size, bale_hdf5_decoder *self,
                             const bale_hdf5_pipeline *pipeline, uint32_t skipped,
                             bale_zarr_bytes stored, bale_error *error) {
    uint32_t applied = ~skipped & ((1U << pipeline->count) - 1);
    if (applied & 1 && pipeline->filters->codec->id == H5Z_FILTER_SHUFFLE &&
        pipeline->filters->settings[0] == 1)
        applied--; /* it did nothing, so the filter after it can write to the target */
    bale_hdf5_job job = {.decoder = self, .bytes = stored, .error = error};
    for (int i = pipeline->count - 1, turn = 0; i >= 0; i--) {
        if (!(applied >> i & 1))
            continue;
        job.filter = &pipeline->filters[i];
        job.target = target;
        job.room = size;
        if (applied & ((1U << i) - 1) && !only_checks(job.filter)) {
            job.room = bale_hdf5_filtered_size(size);
            BALE_TRY(bale_renew(&self->spare[turn], self->tools.context, job.room, 0, error));
            job.target = self->spare[turn];
        }
        BALE_TRY(job.filter->codec->undo(&job));
        turn ^= job.bytes.data == job.target;
    }
    if (job.bytes.size != size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it has %lld bytes in place of %lld",
                         (long long)job.bytes.size, (long long)size);
    if (job.bytes.data != target)
        memcpy(target, job.bytes.data, (size_t)size);
    return BALE_OK;
}

static struct {
    bale_context *context;
    bale_hdf5_chunk_sizes sizes;
} expected; /* guarded by the lock */

void bale_hdf5_expect_chunks(bale_context *context, bale_hdf5_chunk_sizes sizes) {
    expected.context = context;
    expected.sizes = sizes;
}

/* In the file, a string or a reference takes up to twice its bytes in memory. */
static size_t run(H5Z_filter_t id, unsigned flags, size_t count, const unsigned *settings,
                  size_t size, size_t *capacity, void **buffer) {
    if (!(flags & H5Z_FLAG_REVERSE) || size > INT32_MAX)
        return 0;
    bale_hdf5_filter filter = {bale_hdf5_codec_of(id)};
    for (size_t i = 0; i < count && i < BALE_HDF5_SETTINGS; i++)
        filter.settings[i] = settings[i];
    const int64_t room =
        bale_min(bale_hdf5_filtered_size(2 * bale_min(expected.sizes.most, INT32_MAX)), INT32_MAX);
    bale_hdf5_decoder decoder = {.tools.context = expected.context};
    bale_hdf5_job job = {&filter,
                         &decoder,
                         {*buffer, (int64_t)size},
                         bale_h5.H5allocate_memory((size_t)room, false),
                         room};
    const bool valid = job.target && filter.codec->undo(&job) == BALE_OK &&
                       job.bytes.size >= bale_max(expected.sizes.least, 1);
    bale_hdf5_decoder_free(&decoder);
    bale_h5.H5free_memory(valid ? *buffer : job.target);
    if (!valid)
        return 0;
    *buffer = job.target;
    *capacity = (size_t)room;
    return (size_t)job.bytes.size;
}

/* HDF5 does not tell a filter its own number. */
#define FILTERS(X) X(307) X(32000) X(32001) X(32004) X(32008) X(32015) X(32026)
#define DEFINE(id)                                                                                 \
    static size_t filter_##id(unsigned flags, size_t count, const unsigned *settings, size_t size, \
                              size_t *capacity, void **buffer) {                                   \
        return run(id, flags, count, settings, size, capacity, buffer);                            \
    }
#define ROW(id) {H5Z_CLASS_T_VERS, id, (id) == BALE_HDF5_ZSTD, 1, .filter = filter_##id},
FILTERS(DEFINE)

bale_status bale_hdf5_require_filter(H5Z_filter_t id, const char *name, bale_error *error) {
    static H5Z_class2_t own[] = {FILTERS(ROW)};
    if (bale_h5.H5Zget_filter_info(id, &(unsigned){0}) >= 0)
        return BALE_OK;
    for (int i = 0; i < BALE_COUNT(own); i++) {
        own[i].name = bale_hdf5_codec_of(own[i].id)->name;
        if (own[i].id == id)
            return bale_hdf5_checked(bale_h5.H5Zregister(&own[i]), error);
    }
    if (bale_h5.H5Zfilter_avail(id) > 0)
        return BALE_OK;
    return BALE_FAIL(
        error, BALE_ERROR_UNSUPPORTED,
        "it needs HDF5's filter %d (%.60s), for which there is no plugin in HDF5_PLUGIN_PATH", id,
        *name ? name : "unknown");
}
