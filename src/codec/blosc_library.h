/* bale's own C-Blosc2, which is a private copy or a second instance of the system's: starting it,
 * and making its contexts. */
#ifndef BALE_CODEC_BLOSC_LIBRARY_H
#define BALE_CODEC_BLOSC_LIBRARY_H

#include "base/library.h"
#include "codec/blosc.h"

#include <blosc2.h>

#define BALE_BLOSC2_FUNCTIONS(X)                                                                   \
    X(blosc2_init)                                                                                 \
    X(blosc2_register_codec)                                                                       \
    X(blosc2_create_cctx)                                                                          \
    X(blosc2_create_dctx)                                                                          \
    X(blosc2_free_ctx)                                                                             \
    X(blosc2_compress_ctx)                                                                         \
    X(blosc2_decompress_ctx)                                                                       \
    X(blosc2_schunk_new)                                                                           \
    X(blosc2_schunk_free)                                                                          \
    X(blosc2_meta_add)

/* Those that depend on the library's state. They are for what the functions below have made. */
extern struct bale_blosc2_functions { BALE_BLOSC2_FUNCTIONS(BALE_SYMBOL_POINTER) } bale_blosc2;

/* Without `block_size` the library chooses. `owner` may be null. Null on failure. */
blosc2_context *bale_blosc_compressor(const bale_blosc_header *header, int level,
                                      int64_t block_size, blosc2_schunk *owner);
blosc2_context *bale_blosc_decompressor(int item_size, blosc2_schunk *owner);

/* The codecs and filters beyond the standard ones look for the shape of a block in a super-chunk.
 * Null on failure. */
blosc2_schunk *bale_blosc_owner(const bale_blosc_geometry *geometry, int item_size);

/* That filter has a buffer of its own. */
static inline int64_t bale_bitshuffle_scratch(const bale_encoding *encoding, int64_t block_size) {
    for (int i = 0; i < BALE_MAX_FILTERS; i++)
        if (encoding->filters[i] == BALE_FILTER_BITSHUFFLE)
            return block_size;
    return 0;
}

/* For a code that C-Blosc2 returned. */
bale_status bale_blosc_failure(int code, bale_error *error);

#endif
