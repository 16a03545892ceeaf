/* Finds blocks through the index and the tables, reads them, and verifies their checksums.
 *
 * Pieces that follow each other in the file are read together, once the reader has shown that it
 * goes through them in order. So a scan makes few calls, and a few blocks cost no others. */
#include "format/bale/version.h"

/* The bytes of one read: few enough to stay in the CPU's cache, or enough to be worth a request. */
#define LOCAL_READ (128 * BALE_KIB)
#define REMOTE_READ (4 * BALE_MIB)
#define TABLES_READ (128 * BALE_KIB)

/* The bytes of the file from `first` to `end`. */
typedef struct window {
    uint8_t *bytes;
    int64_t first, end;
} window;

typedef struct reader {
    bale_block_reader base;
    const bale_stored_chunks *chunks;
    bale_index_path path;
    window tables, blocks;
    int64_t chunk; /* whose table is at hand; or -1 */
    const bale_file_page *table;
    int64_t next, streak; /* where the last block ended, and the bytes read in order up to there */
} reader;

static int64_t most_read(const bale_file *file) { return file->remote ? REMOTE_READ : LOCAL_READ; }

int64_t bale_indexed_reader_scratch(const bale_indexed *version) {
    const bale_chunked *array = &version->chunked;
    const int64_t block = bale_block_limit(array), blocks = array->layout.block_count;
    return (int64_t)sizeof(reader) + BALE_MAX_HEIGHT * bale_page_head(BALE_FANOUT) +
           bale_table_size(&version->chunks, blocks) + TABLES_READ +
           bale_clamp(most_read(version->chunks.file), block, blocks * block);
}

/* Gives the first of `count` pieces. Unless the window has that, it is read, with those that follow
 * it in the file as far as they fit in `most` bytes. */
static bale_status view(const uint8_t **bytes, window *self, const reader *owner,
                        const bale_pointer *pieces, int64_t count, int64_t most,
                        bale_error *error) {
    bale_file *file = owner->chunks->file;
    const int64_t first = pieces->offset;
    int64_t end = first + pieces->size;
    if (first < self->first || end > self->end) {
        const int64_t least = end;
        for (int64_t i = 1; i < count && (!pieces[i].size || pieces[i].offset == end) &&
                            end + pieces[i].size - first <= most;
             i++)
            end += pieces[i].size;
        self->first = self->end = 0;
        BALE_TRY(bale_grow(&self->bytes, file->context, end - first, error));
        bale_status status = bale_file_read(file, self->bytes, end - first, first, error);
        if (status == BALE_ERROR_CORRUPT && end > least) /* the file may end after the first */
            status = bale_file_read(file, self->bytes, (end = least) - first, first, error);
        BALE_TRY(status);
        self->first = first;
        self->end = end;
    }
    *bytes = self->bytes + (first - self->first);
    return bale_piece_verify(owner->base.kernels, *pieces, *bytes, error);
}

static bale_status load_table(reader *self, int64_t chunk, bale_error *error) {
    const bale_stored_chunks *chunks = self->chunks;
    const bale_layout *layout = &self->base.array->layout;
    bale_index_run run;
    self->table = NULL;
    BALE_TRY(bale_index_find(&run, &self->path, &chunks->index, chunks->file,
                             bale_slot_of(chunks, layout, chunk), error));
    if (!run.count || !run.tables->size)
        return BALE_OK;
    const uint8_t *bytes;
    const bool alone = self->base.reader.small && !chunks->file->remote;
    BALE_TRY(bale_pointer_check(*run.tables, BALE_PAGE_TABLE,
                                bale_table_size(chunks, layout->block_count), error));
    BALE_TRY(
        view(&bytes, &self->tables, self, run.tables, alone ? 1 : run.count, TABLES_READ, error));
    const bale_file_page *table = self->table = (const bale_file_page *)bytes;
    const bool sound = (table->count == 1 || table->count == layout->block_count) &&
                       run.tables->size == bale_table_size(chunks, table->count);
    return sound ? BALE_OK : bale_malformed("table of blocks", error);
}

/* bale only adds to a file. So if the description that led here has gone too, this is no damage. */
static bale_status blame(const reader *self, bale_status status, int64_t chunk, int64_t block,
                         bale_error *error) {
    const bale_stored_chunks *chunks = self->chunks;
    void *page = NULL;
    const bool replaced = status == BALE_ERROR_CORRUPT && chunks->origin.size &&
                          bale_piece_load(&page, chunks->file, chunks->origin, BALE_PAGE_ARRAY,
                                          NULL) == BALE_ERROR_CORRUPT;
    bale_free(page);
    if (replaced)
        return bale_file_was_changed(chunks->file->path, error);
    return block < 0 ? BALE_EXPLAIN(status, error, "read %s: chunk %lld", self->base.path,
                                    (long long)chunk)
                     : bale_blame_block(status, &self->base, chunk, block, error);
}

bale_status bale_indexed_table(const bale_file_page **table, bale_reader *base, int64_t chunk,
                               bale_error *error) {
    reader *self = (reader *)base;
    const bale_status status = chunk == self->chunk ? BALE_OK : load_table(self, chunk, error);
    self->chunk = status == BALE_OK ? chunk : -1;
    *table = self->table;
    return status == BALE_OK ? BALE_OK : blame(self, status, chunk, -1, error);
}

static bool suits(bale_pointer pointer, const bale_chunked *array, bool whole) {
    const int64_t item = array->array.dtype->size, limit = bale_block_limit(array);
    switch (pointer.type) {
    case BALE_BLOCK_CONSTANT:
        return pointer.size == item;
    case BALE_BLOCK_RAW:
        return pointer.size == array->layout.block_items * item && !whole;
    case BALE_BLOCK_PACK:
    case BALE_BLOCK_BLOSC:
        return pointer.size <= limit && !whole;
    case BALE_BLOCK_CHUNK:
        return pointer.size <= limit * array->layout.block_count;
    default:
        return false;
    }
}

static bale_status read_block(bale_block *found, reader *self, int64_t block, bale_error *error) {
    const bale_file_page *table = self->table;
    const bool whole = table && table->count < self->base.array->layout.block_count;
    const bale_pointer *pointer = table ? &table->pointers[whole ? 0 : block] : NULL;
    bale_file *file = self->chunks->file;
    *found = (bale_block){0};
    if (!pointer || pointer->type == BALE_BLOCK_ZERO)
        return BALE_OK;
    if (!suits(*pointer, self->base.array, whole))
        return bale_malformed("pointer to it", error);
    BALE_TRY(bale_pointer_check(*pointer, pointer->type, BALE_MAX_PIECE, error));
    if (pointer->offset != self->next)
        self->streak = 0;
    const int64_t ahead = bale_min(self->streak * (file->remote ? 16 : 1), most_read(file));
    self->streak += pointer->size;
    self->next = pointer->offset + pointer->size;
    *found = (bale_block){NULL, (int32_t)pointer->size, (bale_block_form)pointer->type};
    return view(&found->data, &self->blocks, self, pointer,
                table->pointers + table->count - pointer, ahead, error);
}

static bale_status fetch(bale_block_reader *base, int64_t chunk, int64_t block, bale_block *found,
                         bale_error *error) {
    const bale_file_page *table;
    BALE_TRY(bale_indexed_table(&table, &base->reader, chunk, error));
    const bale_status status = read_block(found, (reader *)base, block, error);
    return status == BALE_OK ? BALE_OK : blame((reader *)base, status, chunk, block, error);
}

static bale_status summaries(bale_block_reader *base, int64_t chunk, int64_t first, int64_t count,
                             bale_summary *found, bale_error *error) {
    const bale_dtype *dtype = base->array->array.dtype;
    const bale_file_page *table;
    BALE_TRY(bale_indexed_table(&table, &base->reader, chunk, error));
    const int64_t stride = table && table->count > 1 ? ((reader *)base)->chunks->summary_size : 0;
    if (table)
        bale_summaries_load(found,
                            (const uint8_t *)table + bale_page_head(table->count) + first * stride,
                            count, stride, dtype);
    for (int64_t i = 0; !table && i < count; i++)
        found[i] = bale_constant_summary(bale_zero_item(), dtype);
    return BALE_OK;
}

static void close_reader(bale_reader *base) {
    reader *self = (reader *)base;
    bale_index_path_free(&self->path);
    bale_free(self->tables.bytes);
    bale_free(self->blocks.bytes);
    bale_block_reader_free(&self->base);
}

bale_status bale_indexed_open(bale_reader **out, const bale_array *array,
                              const bale_kernels *kernels, bale_error *error) {
    const bale_indexed *version = (const bale_indexed *)array;
    reader *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    bale_block_reader_init(&self->base, &version->chunked, kernels);
    self->base.fetch = fetch;
    self->base.summaries = version->chunked.summarized ? summaries : NULL;
    self->base.reader.close = close_reader;
    self->base.path = version->chunks.file->path;
    self->chunks = &version->chunks;
    self->chunk = -1;
    *out = &self->base.reader;
    return BALE_OK;
}
