/* Zarr's codecs. Each turns bytes into bytes, whatever the format calls it, and a chain of them
 * turns the elements of a chunk, in C order and native bytes, into what is stored. */
#ifndef BALE_FORMAT_ZARR_CODEC_H
#define BALE_FORMAT_ZARR_CODEC_H

#include "base/json.h"
#include "base/memory.h"
#include "base/shape.h"
#include "codec/blosc.h"

enum { BALE_ZARR_MAX_STEPS = 12, BALE_ZARR_MAX_NESTING = 4 };

#define BALE_ZARR_PACK "bale.pack"

/* The most that a codec is given at once. */
#define BALE_ZARR_MAX_CHUNK (2000 * BALE_MIB)

typedef struct bale_zarr_bytes {
    const uint8_t *data;
    int64_t size;
} bale_zarr_bytes;

typedef struct bale_zarr_type {
    const bale_dtype *dtype;
    bool swapped;
} bale_zarr_type;

/* What lies between two steps. */
typedef struct bale_zarr_form {
    bale_zarr_type type;
    bale_extents shape;
    int64_t size; /* in bytes; unless `exact`, the most that it can be */
    bool exact;
} bale_zarr_form;

/* Takes the strings of any length that are decoded, whose elements are then the numbers that it
 * gives them, as int64. There is room for a chunk whose strings have `width` bytes on average. */
typedef struct bale_zarr_collector bale_zarr_collector;
struct bale_zarr_collector {
    bale_status (*collect)(int64_t *number, bale_zarr_collector *collector, const uint8_t *data,
                           int64_t size, bale_error *error);
    int64_t width;
};

/* One codec with its settings. */
typedef struct bale_zarr_step {
    const struct bale_zarr_codec *codec;
    bale_zarr_form plain, encoded;
    bool read_only;
    int level;
    bool flag; /* zstd adds a checksum; a checksum comes last; pack favors size */
    int order[BALE_MAX_DIMS];
    int item_size, shuffle, block_size;
    bale_codec inner; /* Blosc's */
    double scale, offset;
    const void *fill; /* the array's */
    struct bale_zarr_sharding *sharding;
    bale_zarr_collector *collector;
    struct bale_zarr_conversion *conversion; /* one allocation */
} bale_zarr_step;

/* A zeroed one is empty. */
typedef struct bale_zarr_chain {
    int count;
    bale_zarr_step *steps;
    bale_zarr_form plain, encoded;
} bale_zarr_chain;

/* What one thread needs to run chains. Set `context`, and leave the rest zero. */
typedef struct bale_zarr_tools {
    bale_context *context;
    int depth; /* of the shards that it is in */
    uint8_t *buffers[BALE_ZARR_MAX_NESTING + 1][2];
    struct ZSTD_DCtx_s *zstd_decoder;
    struct ZSTD_CCtx_s *zstd_encoder;
    struct libdeflate_decompressor *inflater;
    struct libdeflate_compressor *deflater;
    int deflater_level;
    bale_blosc_decoder blosc;
    uint8_t *pack;
} bale_zarr_tools;

/* What settings are read for. */
typedef struct bale_zarr_reading {
    bale_context *context;
    int format, depth;
    const void *fill;
    bale_zarr_collector *collector; /* may be null */
} bale_zarr_reading;

/* Replaces `bytes` by its outcome, which lies in `target` or within what it was. `target` has room
 * for the size of the form that the outcome has. */
typedef bale_status bale_zarr_work(bale_zarr_bytes *bytes, uint8_t *target,
                                   const bale_zarr_step *step, bale_zarr_tools *tools,
                                   bale_error *error);

typedef enum bale_zarr_role {
    BALE_ZARR_ON_ARRAYS,
    BALE_ZARR_SERIALIZER,
    BALE_ZARR_ON_BYTES
} bale_zarr_role;

/* The names that a codec has: in numcodecs, and so in version 2; and without a prefix in 3. */
enum { BALE_ZARR_NUMCODECS = 1, BALE_ZARR_CORE = 2 };

typedef struct bale_zarr_codec {
    const char *name;
    unsigned names;
    bale_zarr_role role;
    /* `step->encoded` starts as `step->plain`. `settings` may be null. A step that would do nothing
     * sets its codec to null. */
    bale_status (*configure)(bale_zarr_step *step, json_object *settings,
                             const bale_zarr_reading *reading, bale_error *error);
    bale_zarr_work *decode, *encode;
    int64_t (*scratch)(const bale_zarr_step *step,
                       bool encoding); /* optional: what its library uses */
    bool verifies;                     /* decoding needs no target */
} bale_zarr_codec;

/* Each list ends with a null name. */
extern const bale_zarr_codec bale_zarr_compressors[], bale_zarr_checksums[], bale_zarr_filters[],
    bale_zarr_arrangers[], bale_zarr_sharders[], bale_zarr_strings[], bale_zarr_packers[],
    bale_zarr_converters[];

static inline bale_status bale_zarr_bad_setting(const char *name, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its '%s' is missing or not valid", name);
}

/* `fallback` if there is no such setting, and otherwise the nearest from `low` to `high`. */
int bale_zarr_setting(json_object *settings, const char *name, int fallback, int low, int high);

/* The name and the settings of a codec, a grid or another of version 3's extensions. */
const char *bale_zarr_extension(json_object **settings, json_object *extension);

/* Whether a reader that does not know an extension may ignore it. */
bool bale_zarr_is_optional(json_object *extension);

/* Starts a chain for chunks of this shape. Free it even if anything fails. */
bale_status bale_zarr_chain_start(bale_zarr_chain *chain, bale_context *context,
                                  const bale_dtype *dtype, const bale_extents *shape,
                                  bale_error *error);

/* Adds a transposition, after which axis `i` is what was axis `order[i]`; or a change to big-endian
 * bytes. */
void bale_zarr_chain_transpose(bale_zarr_chain *chain, const int *order);
void bale_zarr_chain_swap(bale_zarr_chain *chain);

/* Adds a filter or compressor of version 2, and all of a list of version 3. */
bale_status bale_zarr_chain_add(bale_zarr_chain *chain, json_object *codec,
                                const bale_zarr_reading *reading, bale_error *error);
bale_status bale_zarr_chain_add_list(bale_zarr_chain *chain, json_object *codecs,
                                     const bale_zarr_reading *reading, bale_error *error);
void bale_zarr_chain_free(bale_zarr_chain *chain);

/* The name of a codec that can only decode with its settings; null if there is none. */
const char *bale_zarr_chain_read_only(const bale_zarr_chain *chain);

/* What running it may allocate. */
int64_t bale_zarr_chain_scratch(const bale_zarr_chain *chain, bool encoding);

/* The outcome lasts until the tools are used again. Decoding gives exactly the plain size. */
bale_status bale_zarr_decode(bale_zarr_bytes *bytes, const bale_zarr_chain *chain,
                             bale_zarr_tools *tools, bale_error *error);
bale_status bale_zarr_encode(bale_zarr_bytes *bytes, const bale_zarr_chain *chain,
                             bale_zarr_tools *tools, bale_error *error);

void bale_zarr_tools_free(bale_zarr_tools *tools);

#endif
