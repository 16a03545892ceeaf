#include "format/tiff/samples.h"

#include "base/error.h"
#include "base/number.h"

#include <math.h>

bale_status bale_tiff_dtype(const bale_dtype **dtype, const bale_tiff_page *page,
                            bale_error *error) {
    const int bits = page->bits;
    size_t size = 1;
    while ((int)size * 8 < bits)
        size *= 2;
    const char *sort = "integers";
    switch (page->format) {
    case SAMPLEFORMAT_IEEEFP:
        *dtype = bits == 24 || bits == (int)size * 8 ? bale_dtype_find('f', size) : NULL;
        sort = "floats";
        break;
    case SAMPLEFORMAT_COMPLEXINT:
        *dtype = bits == 32 || bits == 64 ? bale_dtype_find('c', 2 * size) : NULL;
        sort = "complex integers";
        break;
    case SAMPLEFORMAT_COMPLEXIEEEFP:
        *dtype = bits == 64 || bits == 128 ? bale_dtype_find('c', size) : NULL;
        sort = "complex numbers";
        break;
    default:
        *dtype = bits == 1 ? BALE_BOOL
                           : bale_dtype_find(page->format == SAMPLEFORMAT_INT ? 'i' : 'u', size);
    }
    return *dtype && bits ? BALE_OK
                          : BALE_FAIL(error, BALE_ERROR_TYPE,
                                      "it has %s of %d bits, which bale lacks", sort, bits);
}

/* Integers start with their highest bit. libtiff has put other numbers into the machine's order. */
static uint64_t take_bits(const uint8_t *row, int64_t index, int bits, bool packed) {
    const int64_t start = index * bits, end = start + bits;
    if (!packed)
        return bale_load_le(row + start / 8, (size_t)bits / 8);
    bale_int128 value = 0;
    for (int64_t at = start / 8; at * 8 < end; at++)
        value = value << 8 | row[at];
    return (uint64_t)(value >> (-end & 7)) & (UINT64_MAX >> (64 - bits));
}

/* A sign, 7 bits of exponent and 16 of fraction. */
static double float24(uint64_t bits) {
    const int exponent = (int)(bits >> 16 & 127), fraction = (int)(bits & 0xFFFF);
    const double size = exponent == 127 ? (fraction ? NAN : INFINITY)
                        : exponent      ? ldexp(0x10000 + fraction, exponent - 79)
                                        : ldexp(fraction, -78);
    return bits >> 23 ? -size : size;
}

/* Each row starts at a byte. Going from the end overwrites nothing that is still to be read. */
void bale_tiff_widen(uint8_t *data, const bale_tiff_page *page, const bale_dtype *dtype,
                     int64_t rows, int64_t width, bool reversed) {
    if (page->bits == 8 * dtype->size)
        return;
    const int parts = dtype->kind == 'c' ? 2 : 1, bits = page->bits / parts, spare = 64 - bits;
    const bale_dtype *part = parts == 2 ? bale_part_dtype(dtype) : dtype;
    width *= parts;
    const int64_t row_bytes = bale_ceil_div(width * bits, 8);
    for (int64_t row = rows - 1; row >= 0; row--) {
        const uint8_t *from = data + row * row_bytes;
        uint8_t *to = data + row * width * part->size;
        for (int64_t i = width - 1; bits == 1 && i >= 0; i--)
            to[i] = from[i / 8] >> (7 - i % 8) & 1;
        for (int64_t i = width - 1; bits > 1 && i >= 0; i--) {
            const uint64_t value = take_bits(from, i, bits, part->kind != 'f' && !reversed);
            const int64_t with_sign = (int64_t)(value << spare) >> spare;
            if (part->kind == 'f')
                bale_store_real(to + i * part->size, part,
                                parts == 2 ? (double)with_sign : float24(value));
            else
                bale_store_le(to + i * part->size, (size_t)part->size,
                              part->kind == 'i' ? (uint64_t)with_sign : value);
        }
    }
}

void bale_tiff_add_page_axes(bale_extents *shape, const bale_tiff_page *page, bool piece) {
    const bool planes = page->planar == PLANARCONFIG_SEPARATE;
    if (page->samples > 1 && planes)
        shape->length[shape->ndim++] = piece ? 1 : page->samples;
    if (page->depth > 1)
        shape->length[shape->ndim++] = piece ? page->piece_depth : page->depth;
    shape->length[shape->ndim++] = piece ? page->piece_height : page->height;
    shape->length[shape->ndim++] = piece ? page->piece_width : page->width;
    if (page->samples > 1 && !planes)
        shape->length[shape->ndim++] = page->samples;
}

int bale_tiff_sample_axis(const bale_tiff_page *page, int ndim) {
    return page->samples < 2                       ? -1
           : page->planar == PLANARCONFIG_SEPARATE ? ndim - 3 - (page->depth > 1)
                                                   : ndim - 1;
}

int64_t bale_tiff_page_size(const bale_tiff_page *page) {
    const int64_t planes = page->planar == PLANARCONFIG_SEPARATE ? page->samples : 1;
    return bale_size_mul(bale_size_mul(planes * page->depth, page->height),
                         bale_ceil_div(bale_size_mul(bale_tiff_row_samples(page), page->bits), 8));
}
