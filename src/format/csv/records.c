#include "format/csv/records.h"

#include "base/memory.h"

#define WINDOW (128 * BALE_KIB)
#define MAX_RECORD (64 * BALE_MIB)
#define MAX_QUOTED BALE_MIB
#define MAX_COLUMNS (1 << 20)

static bool is_line_end(char character) { return character == '\n' || character == '\r'; }

static bool is_padding(const bale_csv_records *self, char character) {
    return character == ' ' || (character == '\t' && self->delimiter != '\t');
}

static bool ends_cell(const bale_csv_records *self, char character) {
    return character == self->delimiter || is_line_end(character) ||
           (self->delimiter == ' ' && character == '\t');
}

/* The closing quote, or `end`. */
static const char *find_quote(const char *at, const char *end) {
    while ((at = memchr(at, '"', (size_t)(end - at))) && at + 1 < end && at[1] == '"')
        at += 2;
    return at ? at : end;
}

/* Gives where the cell ends. One with more after its closing quote is taken as it stands. */
static const char *cut_cell(bale_csv_cell *cell, const bale_csv_records *self, const char *at,
                            const char *end) {
    while (at < end && is_padding(self, *at))
        at++;
    const char *first = at, *quote = at < end && *at == '"' ? find_quote(at + 1, end) : NULL;
    for (at = quote ? quote : at; at < end && !ends_cell(self, *at);)
        at++;
    const char *last = at;
    while (last > first && is_padding(self, last[-1]))
        last--;
    const bool quoted = quote && quote + 1 == last;
    for (first += quoted, last -= quoted; quoted && first < last && *first == ' ';)
        first++;
    while (quoted && last > first && last[-1] == ' ')
        last--;
    *cell = (bale_csv_cell){first, (int)(last - first), quoted};
    while (self->delimiter == ' ' && at < end && is_padding(self, *at))
        at++;
    return at;
}

/* Sets `*whole` unless the record may go on beyond the buffer. */
static bale_status cut_record(bool *whole, bale_csv_records *self, bale_error *error) {
    const char *const first = self->buffer + self->at, *const end = self->buffer + self->size,
                      *at = first;
    const bool last = self->text.start == self->text.end;
    bool quotes = false;
    for (self->count = 0;; at += self->delimiter != ' ') {
        if (self->count == MAX_COLUMNS)
            return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                             "line %lld has more than the limit of %d columns",
                             (long long)self->next_line + 1, MAX_COLUMNS);
        if (self->count % 256 == 0)
            BALE_TRY(BALE_RESERVE(self->cells, self->text.file->context, self->count + 256, error));
        bale_csv_cell *cell = &self->cells[self->count++];
        at = cut_cell(cell, self, at, end);
        if (cell->size > MAX_QUOTED && (cell->quoted || *cell->text == '"'))
            return BALE_FAIL(
                error, BALE_ERROR_VALUE,
                "line %lld, column %d: a quote is not closed within the limit of 1 MiB",
                (long long)self->next_line + 1, self->count);
        quotes |= cell->quoted;
        if (at == end || is_line_end(*at))
            break;
    }
    if (!(*whole = last || end - at > 1))
        return BALE_OK;
    self->whole = (bale_csv_cell){first, (int)(at - first), false};
    self->offset = self->text.start - self->size + self->at;
    self->line = ++self->next_line;
    for (const char *inner = first; quotes && inner < at; inner++)
        self->next_line += *inner == '\n';
    at += at == end ? 0 : at + 1 < end && at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    self->at = at - self->buffer;
    return BALE_OK;
}

static bale_status refill(bale_csv_records *self, bale_error *error) {
    const int64_t kept = self->size - self->at;
    const int64_t room = MAX_RECORD + 2 - kept; /* with its line end */
    const int64_t more =
        bale_min(bale_min(bale_max(WINDOW, kept), room), self->text.end - self->text.start);
    if (room <= 0)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "line %lld has more than the limit of 64 MiB",
                         (long long)self->next_line + 1);
    if (kept)
        memmove(self->buffer, self->buffer + self->at, (size_t)kept);
    self->at = 0;
    self->size = kept;
    BALE_TRY(bale_grow(&self->buffer, self->text.file->context, kept + more, error));
    BALE_TRY(bale_file_read(self->text.file, self->buffer + kept, more, self->text.start, error));
    self->size += more;
    self->text.start += more;
    return BALE_OK;
}

bale_status bale_csv_next(bale_csv_records *self, bale_error *error) {
    for (bool whole = false;;) {
        self->count = 0;
        if (self->at < self->size)
            BALE_TRY(cut_record(&whole, self, error));
        if (whole || self->text.start == self->text.end)
            return BALE_OK;
        BALE_TRY(refill(self, error));
    }
}

void bale_csv_seek(bale_csv_records *self, int64_t offset) {
    self->at = offset - (self->text.start - self->size);
    if (self->at < 0 || self->at > self->size) {
        self->text.start = offset;
        self->at = self->size = 0;
    }
}

void bale_csv_records_free(bale_csv_records *self) {
    bale_free(self->cells);
    bale_free(self->buffer);
}

bool bale_csv_is_error(bale_csv_cell cell) {
    if (cell.size <= 3 || cell.text[0] != '#')
        return false;
    const char last = cell.text[cell.size - 1];
    return cell.text[1] >= 'A' && cell.text[1] <= 'Z' && cell.text[2] < 'a' &&
           (last == '!' || last == '?' || cell.size == 4);
}

bool bale_csv_is_comment(const bale_csv_records *self) {
    const bale_csv_cell *first = self->cells;
    return !first->quoted && first->size && first->text[0] == '#' && !bale_csv_is_error(*first);
}

/* In one column, a pair of quotes is how an empty cell differs from an empty line. */
bool bale_csv_is_blank(const bale_csv_records *self) {
    for (int i = 0; i < self->count; i++)
        if (self->cells[i].size && !(self->cells[i].size == 1 && self->cells[i].text[0] == '\x1a'))
            return bale_csv_is_comment(self);
    return self->count > 1 || !self->cells[0].quoted || self->delimiter != BALE_CSV_ONE_COLUMN;
}
