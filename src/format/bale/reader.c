/* Finds blocks through the index and the tables, reads them, and verifies their checksums.
 *
 * It expects the blocks of its user's region in order, or else those of the whole array. The longer
 * that has come true, the further it looks ahead: it reads expected blocks together where they
 * follow each other in the file, and has the system fetch later ones from the disk meanwhile. So a
 * scan makes few calls and never waits for one block at a time, and a few blocks cost no others. */
#include "array/block_walk.h"
#include "format/bale/version.h"

/* The bytes of one read: few enough to stay in the CPU's cache, or enough to be worth a request. */
#define LOCAL_READ (128 * BALE_KIB)
#define REMOTE_READ (4 * BALE_MIB)
#define TABLES_READ (128 * BALE_KIB)

/* How far the disk may be ahead, in bytes of elements; and the most that is asked for at once. */
#define LEAD (16 * BALE_MIB)
#define PREFETCH (2 * BALE_MIB)

/* For each block that came as expected, this many more are taken for certain. */
enum { TRUST = 16 };

/* Of the bytes of the file. */
typedef struct range {
    int64_t first, end;
} range;

/* Has the bytes of the file from `first` to `end`. */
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

    bale_block_walk expected;   /* at the next block; without a layout until there is a region */
    bool whole_chunks;          /* that region consists of such */
    int64_t streak;             /* of blocks that came as expected */
    bool sifts, strayed;        /* its user has asked for summaries; for a block not expected */
    bale_block_walk prefetched; /* `lead` blocks beyond that, unless that is 0 */
    int64_t lead;
    range asked;             /* by the last prefetch */
    int64_t calm, last_calm; /* for so many blocks, the system's cache is taken to have the file */
} reader;

static int64_t most_read(const bale_file *file) { return file->remote ? REMOTE_READ : LOCAL_READ; }

int64_t bale_indexed_reader_scratch(const bale_indexed *version) {
    const bale_stored_chunks *chunks = &version->chunks;
    const bale_layout *layout = &version->chunked.layout;
    const int64_t block = bale_block_limit(&version->chunked),
                  table = bale_table_size(chunks, layout->block_count);
    const int64_t blocks = bale_size_mul(layout->chunk_count * layout->block_count, block);
    return (int64_t)sizeof(reader) + BALE_MAX_HEIGHT * bale_page_head(BALE_FANOUT) +
           bale_max(bale_min(TABLES_READ, bale_min(layout->chunk_count, BALE_FANOUT) * table),
                    table) +
           bale_max(bale_min(most_read(chunks->file), blocks), block);
}

static bool holds(const window *self, bale_pointer piece) {
    return piece.offset >= self->first && piece.offset + piece.size <= self->end;
}

/* Fills the window with a piece, and with what follows it up to `end` if the file has that. */
static bale_status slide(window *self, bale_file *file, bale_pointer piece, int64_t end,
                         bale_error *error) {
    self->first = self->end = 0;
    BALE_TRY(bale_renew(&self->bytes, file->context, end - piece.offset, LOCAL_READ, error));
    bale_status status = bale_file_read(file, self->bytes, end - piece.offset, piece.offset, error);
    if (status == BALE_ERROR_CORRUPT && end > piece.offset + piece.size) {
        end = piece.offset + piece.size;
        status = bale_file_read(file, self->bytes, piece.size, piece.offset, error);
    }
    BALE_TRY(status);
    self->first = piece.offset;
    self->end = end;
    return BALE_OK;
}

/* Where the tables end that follow the run's first in the file, as far as one read takes them. */
static int64_t end_of_tables(const reader *self, bale_index_run run) {
    const int64_t most = !self->base.reader.small     ? TABLES_READ
                         : self->chunks->file->remote ? TABLES_READ / 8
                                                      : 0;
    int64_t end = run.tables->offset + run.tables->size;
    for (const bale_pointer *next = run.tables + 1;
         next < run.tables + run.count && (!next->size || next->offset == end) &&
         end + next->size - run.tables->offset <= most;
         next++)
        end += next->size;
    return end;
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
    BALE_TRY(bale_pointer_check(*run.tables, BALE_PAGE_TABLE,
                                bale_table_size(chunks, layout->block_count), error));
    if (!holds(&self->tables, *run.tables))
        BALE_TRY(slide(&self->tables, chunks->file, *run.tables, end_of_tables(self, run), error));
    const uint8_t *bytes = self->tables.bytes + (run.tables->offset - self->tables.first);
    BALE_TRY(bale_piece_verify(self->base.kernels, *run.tables, bytes, error));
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

/* Gives null for zeros. */
static bale_status find_block(bale_pointer *pointer, reader *self, int64_t chunk, int64_t block,
                              bale_error *error) {
    const bale_file_page *table;
    *pointer = (bale_pointer){0};
    BALE_TRY(bale_indexed_table(&table, &self->base.reader, chunk, error));
    const bool whole = table && table->count < self->base.array->layout.block_count;
    const bale_pointer found = table ? table->pointers[whole ? 0 : block] : *pointer;
    if (found.type == BALE_BLOCK_ZERO)
        return BALE_OK;
    const bale_status status = bale_block_fits(self->base.array, found.type, found.size, whole)
                                   ? bale_pointer_check(found, found.type, BALE_MAX_PIECE, error)
                                   : bale_malformed("pointer to the block", error);
    BALE_TRY(bale_blame_block(status, &self->base, chunk, block, error));
    *pointer = found;
    return BALE_OK;
}

/* Moves the walk on by up to `most_blocks`, while its blocks continue the range within
 * `most_bytes`. An empty range starts at the first. Returns how many they were. */
static int64_t extend(range *all, reader *self, bale_block_walk *walk, int64_t most_blocks,
                      int64_t most_bytes) {
    int64_t count = 0;
    for (bale_pointer next; count < most_blocks && walk->chunk >= 0 &&
                            find_block(&next, self, walk->chunk, walk->block, NULL) == BALE_OK;
         count++, bale_block_walk_next(walk)) {
        const int64_t end = next.offset + next.size;
        if (!all->end)
            *all = (range){next.offset, end};
        else if (next.offset == all->end && end - all->first <= most_bytes)
            all->end = end;
        else if (next.size && end != all->end) /* zeros, and a whole chunk's one piece, go on */
            break;
    }
    return count;
}

static void expect(bale_reader *base, const bale_region *region) {
    reader *self = (reader *)base;
    const bale_chunked *array = self->base.array;
    bale_block_walk_start(&self->expected, &array->layout, region);
    self->whole_chunks = true;
    for (int axis = 0; axis < array->layout.ndim; axis++) {
        const int64_t side = array->layout.chunk[axis],
                      end = region->start[axis] + region->count[axis];
        self->whole_chunks &= region->start[axis] % side == 0 &&
                              (end % side == 0 || end == array->array.shape.length[axis]);
    }
    self->lead = 0;
}

static void note_fetch(reader *self, int64_t chunk, int64_t block) {
    if (!self->expected.layout) {
        const bale_box whole = bale_whole_box(&self->base.array->array.shape);
        const bale_region region = bale_box_region(self->base.array->layout.ndim, &whole);
        expect(&self->base.reader, &region);
    }
    const bool foreseen = chunk == self->expected.chunk && block == self->expected.block;
    if (!foreseen)
        bale_block_walk_seek(&self->expected, chunk, block);
    bale_block_walk_next(&self->expected);
    self->strayed |= !foreseen;
    self->streak = foreseen ? self->streak + 1 : 1;
    self->lead = foreseen ? bale_max(self->lead - 1, 0) : 0;
    self->calm -= self->calm > 0;
}

/* Summaries may settle any block, so their user gets at most half as many again as it has taken.
 * From a server, where a request costs more than a few blocks, that starts with its first skip. */
static int64_t trusted_blocks(const reader *self) {
    const bool wary = self->sifts && (self->strayed || !self->chunks->file->remote);
    return wary ? (self->streak - 1) / 2 : (self->streak - 1) * TRUST;
}

/* What follows its blocks in the file is for other tasks. That is worth fetching along with them if
 * those come soon, as after whole chunks, or if memory can hold it until they do. */
static int64_t least_prefetch(const reader *self) {
    const bale_array *array = &self->base.array->array;
    bale_settings settings;
    bale_context_settings(&settings, array->context);
    const bool fits = bale_array_size(array) * array->dtype->size <= settings.memory;
    return self->base.reader.thorough && (self->whole_chunks || fits) ? PREFETCH / 2 : 0;
}

/* It backs off exponentially while the system has the file in its cache. */
static void prefetch(reader *self) {
    const int64_t wanted =
        bale_min(trusted_blocks(self), bale_ceil_div(LEAD, bale_block_limit(self->base.array)));
    if (self->calm || 2 * self->lead >= wanted || !bale_file_prefetches(self->chunks->file))
        return;
    if (!self->lead)
        self->prefetched = self->expected;
    const int64_t least = least_prefetch(self);
    for (int64_t count = 1; count && !self->calm; self->lead += count) {
        range next = {0};
        count = extend(&next, self, &self->prefetched, wanted - self->lead, PREFETCH);
        if (!next.end || (next.first >= self->asked.first && next.end <= self->asked.end))
            continue;
        self->asked = (range){next.first, bale_max(next.end, next.first + least)};
        const bool needed =
            bale_file_prefetch(self->chunks->file, next.first, self->asked.end - next.first);
        self->calm = self->last_calm = needed ? 0 : bale_min(2 * self->last_calm + 1, wanted);
    }
}

static bale_status read_block(const uint8_t **bytes, reader *self, bale_pointer pointer,
                              bale_error *error) {
    bale_file *file = self->chunks->file;
    if (!holds(&self->blocks, pointer)) {
        bale_block_walk walk = self->expected;
        range all = {pointer.offset, pointer.offset + pointer.size};
        extend(&all, self, &walk, trusted_blocks(self), most_read(file));
        prefetch(self);
        BALE_TRY(slide(&self->blocks, file, pointer, all.end, error));
    }
    *bytes = self->blocks.bytes + (pointer.offset - self->blocks.first);
    return bale_piece_verify(self->base.kernels, pointer, *bytes, error);
}

static bale_status fetch(bale_block_reader *base, int64_t chunk, int64_t block, bale_block *found,
                         bale_error *error) {
    reader *self = (reader *)base;
    bale_pointer pointer;
    BALE_TRY(find_block(&pointer, self, chunk, block, error));
    note_fetch(self, chunk, block);
    *found = (bale_block){NULL, (int32_t)pointer.size, (bale_block_form)pointer.type};
    const bale_status status =
        pointer.size ? read_block(&found->data, self, pointer, error) : BALE_OK;
    return status == BALE_OK ? BALE_OK : blame(self, status, chunk, block, error);
}

static bale_status summaries(bale_block_reader *base, int64_t chunk, int64_t first, int64_t count,
                             bale_summary *found, bale_error *error) {
    const bale_dtype *dtype = base->array->array.dtype;
    const bale_file_page *table;
    BALE_TRY(bale_indexed_table(&table, &base->reader, chunk, error));
    ((reader *)base)->sifts = true;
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
    self->base.reader.expect = expect;
    self->base.reader.close = close_reader;
    self->base.path = version->chunks.file->path;
    self->chunks = &version->chunks;
    self->chunk = -1;
    *out = &self->base.reader;
    return BALE_OK;
}
