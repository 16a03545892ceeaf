/* Measuring, comparing, joining and searching strings. */
#include "kernel/strings.h"

#include "base/error.h"

/* Whether the code unit at `at` goes on with the character before it. */
static bool continues(const uint8_t *at, char kind) {
    return kind == 'T' ? (*at & 0xC0) == 0x80 : kind == 'W' && at[1] >> 2 == 0xDC >> 2;
}

static int64_t characters_in(const uint8_t *data, size_t size, const bale_dtype *dtype) {
    if (dtype->kind == 'S' || dtype->kind == 'U')
        return (int64_t)(dtype->kind == 'S' ? size : size / 4);
    int64_t count = 0;
    for (size_t at = 0; at < size; at += (size_t)dtype->word)
        count += !continues(data + at, dtype->kind);
    return count;
}

/* The place of the character with this number, or the end. */
static size_t place_of(bale_string string, int64_t number, const bale_dtype *dtype) {
    size_t at = 0;
    for (; at < string.size; at += (size_t)dtype->word)
        if (!continues(string.data + at, dtype->kind) && number-- == 0)
            break;
    return at;
}

bale_status bale_count_characters(void *out, const bale_input *in, size_t count,
                                  const bale_item_form *form, bale_error *error) {
    (void)error;
    for (size_t i = 0; i < count; i++) {
        const bale_string string = bale_input_string(in, form, 0, i);
        ((int64_t *)out)[i] = characters_in(string.data, string.size, form->in[0]);
    }
    return BALE_OK;
}

/* Code units in the order of the characters that they begin: surrogates last, and NUL second. */
BALE_INLINE uint64_t rank_of(uint64_t unit, char kind) {
    if (kind == 'W')
        return unit < 0xD800 ? unit : unit < 0xE000 ? unit + 0x2000 : unit - 0x800;
    return kind != 'T' || !unit ? unit : unit == BALE_PADDED_NUL ? 1 : unit + 1;
}

BALE_INLINE uint64_t unit_at(const uint8_t *at, size_t word) {
    return word == 4 ? bale_load_le(at, 4) : word == 2 ? bale_load_le(at, 2) : *at;
}

/* Padding comes before all else, so the ends of the strings need not be found. */
static int8_t order_of(const uint8_t *a, const uint8_t *b, const bale_item_form *form) {
    const bale_dtype *first = form->in[0], *second = form->in[1];
    const size_t size = (size_t)bale_min(first->size, second->size), word = (size_t)first->word;
    size_t at = 0;
    while (at + 8 <= size && bale_load_le(a + at, 8) == bale_load_le(b + at, 8))
        at += 8;
    while (at < size && a[at] == b[at])
        at++;
    if (at == size)
        return (int8_t)((memcmp(a + at, bale_zero_item(), (size_t)first->size - at) != 0) -
                        (memcmp(b + at, bale_zero_item(), (size_t)second->size - at) != 0));
    at &= ~(word - 1);
    return rank_of(unit_at(a + at, word), first->kind) < rank_of(unit_at(b + at, word), first->kind)
               ? -1
               : 1;
}

bale_status bale_compare_strings(void *out, const bale_input *in, size_t count,
                                 const bale_item_form *form, bale_error *error) {
    (void)error;
    for (size_t i = 0; i < count; i++)
        ((int8_t *)out)[i] = order_of(bale_input_item(&in[0], i, (size_t)form->in[0]->size),
                                      bale_input_item(&in[1], i, (size_t)form->in[1]->size), form);
    return BALE_OK;
}

bale_status bale_join_strings(void *out, const bale_input *in, size_t count,
                              const bale_item_form *form, bale_error *error) {
    const size_t size = (size_t)form->out->size;
    uint8_t *item = memset(out, 0, count * size);
    for (size_t i = 0; i < count; i++, item += size) {
        const bale_string a = bale_input_string(in, form, 0, i),
                          b = bale_input_string(in, form, 1, i);
        if (a.size + b.size > size)
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "add: a string of %zu bytes exceeds the limit of %zu", a.size + b.size,
                             size);
        memcpy(item, a.data, a.size);
        memcpy(item + a.size, b.data, b.size);
    }
    return BALE_OK;
}

/* Null if there is none. A match must start at a code unit. */
static const uint8_t *first_match(const uint8_t *at, const uint8_t *end, bale_string part,
                                  int word) {
    const uint8_t *found;
    while ((found = memmem(at, (size_t)(end - at), part.data, part.size)) &&
           (found - at) & (word - 1))
        at += bale_round_up(found - at, word);
    return found;
}

static const uint8_t *last_match(const uint8_t *start, const uint8_t *end, bale_string part,
                                 int word) {
    for (int64_t at = end - start - (int64_t)part.size; at >= 0; at -= word)
        if (memcmp(start + at, part.data, part.size) == 0)
            return start + at;
    return NULL;
}

static int64_t search(bale_string string, bale_string part, const int64_t bounds[2],
                      const bale_item_form *form) {
    const bale_dtype *dtype = form->in[0];
    const bale_search how = (bale_search)form->offset;
    const int64_t length = characters_in(string.data, string.size, dtype),
                  first = bounds[0] < 0 ? bale_max(bounds[0] + length, 0) : bounds[0],
                  last =
                      bounds[1] < 0 ? bale_max(bounds[1] + length, 0) : bale_min(bounds[1], length);
    const uint8_t *at = string.data + place_of(string, first, dtype),
                  *end =
                      string.data + (last == length ? string.size : place_of(string, last, dtype));
    if (first > last || (size_t)(end - at) < part.size)
        return how <= BALE_SEARCH_LAST ? -1 : 0;
    if (how >= BALE_SEARCH_START)
        return memcmp(how == BALE_SEARCH_START ? at : end - part.size, part.data, part.size) == 0;
    if (how <= BALE_SEARCH_LAST) {
        at = (how == BALE_SEARCH_FIRST ? first_match : last_match)(at, end, part, dtype->word);
        return at ? characters_in(string.data, (size_t)(at - string.data), dtype) : -1;
    }
    int64_t matches = part.size ? 0 : last - first + 1;
    for (; part.size && (at = first_match(at, end, part, dtype->word)); at += part.size)
        matches++;
    return matches;
}

bale_status bale_search_strings(void *out, const bale_input *in, size_t count,
                                const bale_item_form *form, bale_error *error) {
    (void)error;
    for (size_t i = 0; i < count; i++) {
        int64_t bounds[2];
        memcpy(bounds, bale_input_item(&in[2], i, sizeof bounds), sizeof bounds);
        ((int64_t *)out)[i] = search(bale_input_string(in, form, 0, i),
                                     bale_input_string(in, form, 1, i), bounds, form);
    }
    return BALE_OK;
}

BALE_INLINE void to_key(uint8_t *key, const bale_dtype *dtype, size_t word) {
    const char kind = dtype->kind;
    for (const uint8_t *end = key + dtype->size; key < end; key += word)
        bale_store_be(key, word, rank_of(bale_load_le(key, word), kind));
}

bale_status bale_insert_keys(void *out, const bale_input *in, size_t count,
                             const bale_item_form *form, bale_error *error) {
    const bale_dtype *dtype = form->in[1];
    BALE_TRY(bale_insert_items(out, in, count, form, error));
    for (size_t i = 0; i < count; i++) {
        uint8_t *key = (uint8_t *)out + i * (size_t)form->out->size + form->offset;
        if (dtype->word == 8)
            to_key(key, dtype, 8);
        else if (dtype->word == 4)
            to_key(key, dtype, 4);
        else if (dtype->word == 2)
            to_key(key, dtype, 2);
        else if (dtype->kind == 'T')
            to_key(key, dtype, 1);
    }
    return BALE_OK;
}
