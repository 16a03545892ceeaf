#include "codec/blosc_library.h"

#include "base/error.h"
#include "base/os/os.h"
#include "base/util.h"

#include <b2nd.h>
#include <pthread.h>
#include <snappy-c.h>
#include <stdio.h>
#include <stdlib.h>

/* C-Blosc2 calls these two in place of getenv and popen. So no BLOSC_* variable can change what
 * bale writes or make it print, and no file can start a process. */
char *bale_blosc_getenv(const char *name);
FILE *bale_blosc_popen(const char *command, const char *mode);

char *bale_blosc_getenv(const char *name) {
    (void)name;
    return NULL;
}

FILE *bale_blosc_popen(const char *command, const char *mode) {
    (void)command, (void)mode;
    return NULL;
}

static int encode_snappy(const uint8_t *input, int32_t size, uint8_t *output, int32_t room,
                         uint8_t meta, blosc2_cparams *parameters, const void *chunk) {
    (void)meta, (void)parameters, (void)chunk;
    size_t length = snappy_max_compressed_length((size_t)size);
    char *encoded = malloc(length); /* Snappy insists on room for its worst case */
    if (!encoded)
        return BLOSC2_ERROR_MEMORY_ALLOC;
    const bool fits =
        snappy_compress((const char *)input, (size_t)size, encoded, &length) == SNAPPY_OK &&
        length <= (size_t)room;
    if (fits)
        memcpy(output, encoded, length);
    free(encoded);
    return fits ? (int)length : 0;
}

static int decode_snappy(const uint8_t *input, int32_t size, uint8_t *output, int32_t room,
                         uint8_t meta, blosc2_dparams *parameters, const void *chunk) {
    (void)meta, (void)parameters, (void)chunk;
    size_t length = (size_t)room;
    const bool valid =
        snappy_uncompress((const char *)input, (size_t)size, (char *)output, &length) == SNAPPY_OK;
    return valid ? (int)length : BLOSC2_ERROR_DATA;
}

struct bale_blosc2_functions bale_blosc2;
static bool started;

#ifdef BALE_SYSTEM_BLOSC2
/* python-blosc2 may use the instance that bale links: it registers codecs there, and ends it. */
static bool load(void) {
    static bale_library library = {BALE_BLOSC2_LIBRARY, BALE_BLOSC2_FUNCTIONS(BALE_SYMBOL_NAME),
                                   &bale_blosc2};
    if (bale_library_load(&library, NULL) != BALE_OK)
        return false;
    bale_os_redirect_calls(bale_blosc2.blosc2_init, "getenv", bale_blosc_getenv);
    bale_os_redirect_calls(bale_blosc2.blosc2_init, "popen", bale_blosc_popen);
    return true;
}
#else
/* The build has renamed the two calls in the private copy. */
static bool load(void) {
#define ADDRESS(name) name,
    bale_blosc2 = (struct bale_blosc2_functions){BALE_BLOSC2_FUNCTIONS(ADDRESS)};
    return true;
}
#endif

static void start_once(void) {
    if (!(started = load()))
        return;
    bale_blosc2.blosc2_init();
    bale_blosc2.blosc2_register_codec(&(blosc2_codec){
        BALE_BLOSC_SNAPPY_ID, "snappy", BALE_BLOSC_SNAPPY_ID, 1, encode_snappy, decode_snappy});
}

static bool start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    return started;
}

blosc2_context *bale_blosc_compressor(const bale_blosc_header *header, int level,
                                      int64_t block_size, blosc2_schunk *owner) {
    if (!start())
        return NULL;
    blosc2_cparams parameters = BLOSC2_CPARAMS_DEFAULTS;
    parameters.compcode = header->codec;
    parameters.compcode_meta = header->codec_meta;
    parameters.clevel = (uint8_t)level;
    parameters.use_dict = header->more_flags & BALE_BLOSC_DICTIONARY;
    parameters.typesize = header->item_size;
    parameters.blocksize = (int32_t)block_size;
    parameters.splitmode =
        header->flags & BALE_BLOSC_UNSPLIT ? BLOSC_NEVER_SPLIT : BLOSC_ALWAYS_SPLIT;
    parameters.schunk = owner;
    memcpy(parameters.filters, header->filters, sizeof header->filters);
    memcpy(parameters.filters_meta, header->filter_meta, sizeof header->filter_meta);
    return bale_blosc2.blosc2_create_cctx(parameters);
}

blosc2_context *bale_blosc_decompressor(int item_size, blosc2_schunk *owner) {
    if (!start())
        return NULL;
    blosc2_dparams parameters = BLOSC2_DPARAMS_DEFAULTS;
    parameters.typesize = item_size;
    parameters.schunk = owner;
    return bale_blosc2.blosc2_create_dctx(parameters);
}

blosc2_schunk *bale_blosc_owner(const bale_blosc_geometry *geometry, int item_size) {
    if (!start())
        return NULL;
    int64_t shape[BALE_MAX_DIMS] = {0};
    int32_t block[BALE_MAX_DIMS] = {0};
    blosc2_cparams settings = BLOSC2_CPARAMS_DEFAULTS;
    settings.blocksize = settings.typesize = item_size;
    for (int axis = 0; axis < geometry->ndim; axis++)
        settings.blocksize *= block[axis] = (int32_t)(shape[axis] = geometry->block[axis]);
    blosc2_schunk *owner = bale_blosc2.blosc2_schunk_new(&(blosc2_storage){.cparams = &settings});
    uint8_t *metalayer = NULL;
    const int size =
        b2nd_serialize_meta((int8_t)geometry->ndim, shape, block, block, NULL, 0, &metalayer);
    if (owner && (size < 0 || bale_blosc2.blosc2_meta_add(owner, "b2nd", metalayer, size) < 0)) {
        bale_blosc2.blosc2_schunk_free(owner);
        owner = NULL;
    }
    free(metalayer);
    return owner;
}

bale_status bale_blosc_failure(int code, bale_error *error) {
    return BALE_FAIL(error,
                     code == BLOSC2_ERROR_MEMORY_ALLOC ? BALE_ERROR_MEMORY : BALE_ERROR_VALUE,
                     "C-Blosc2 failed: %s", blosc2_error_string(code));
}
