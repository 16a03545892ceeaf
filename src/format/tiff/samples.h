/* How the samples of a page become the elements of an array. */
#ifndef BALE_FORMAT_TIFF_SAMPLES_H
#define BALE_FORMAT_TIFF_SAMPLES_H

#include "format/tiff/client.h"

#include <bale/storage.h>

/* The smallest dtype that holds them exactly. */
bale_status bale_tiff_dtype(const bale_dtype **dtype, const bale_tiff_page *page,
                            bale_error *error);

/* Widens decoded rows of `width` samples in place, if they are narrower than `dtype`. With
 * `reversed`, integers start with their lowest byte. */
void bale_tiff_widen(uint8_t *data, const bale_tiff_page *page, const bale_dtype *dtype,
                     int64_t rows, int64_t width, bool reversed);

/* Adds the axes of a page, or of one of its pieces: at most four. */
void bale_tiff_add_page_axes(bale_extents *shape, const bale_tiff_page *page, bool piece);

/* Among `ndim` axes that end with those of a page; -1 if a pixel has one sample. */
int bale_tiff_sample_axis(const bale_tiff_page *page, int ndim);

/* The bytes of a page that is not compressed and has no tiles. */
int64_t bale_tiff_page_size(const bale_tiff_page *page);

/* The samples in a row of a piece. */
static inline int64_t bale_tiff_row_samples(const bale_tiff_page *page) {
    return (int64_t)page->piece_width * (page->planar == PLANARCONFIG_SEPARATE ? 1 : page->samples);
}

#endif
