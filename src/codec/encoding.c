#include "codec/encoding.h"

#include "base/error.h"
#include "base/util.h"

#include <math.h>

/* Bytes. A block has too few of wider elements for pack's runs. */
enum { WIDEST_FOR_PACK = 256 };

/* Blosc adds this to the precision that it is given. */
static int zfp_base_precision(int ndim) { return 3 + 2 * ndim; }

bool bale_storage_has_encoding(const bale_storage *storage) {
    return storage->codec > BALE_CODEC_NONE || storage->level || storage->favor ||
           storage->filters[0] || storage->split || storage->dictionary || storage->keep_bits ||
           storage->tolerance != 0 || storage->precision || storage->rate != 0;
}

/* Within 10 to the power of plus or minus this, a step is a normal number of the dtype. */
static int tolerance_reach(const bale_dtype *dtype) { return dtype->size == 4 ? 30 : 300; }

static bool takes_tolerance(const bale_dtype *dtype, double tolerance) {
    return dtype->kind == 'f' && !bale_is_small_float(dtype) && tolerance > 0 &&
           fabs(log10(tolerance)) <= tolerance_reach(dtype);
}

/* Twice the tolerance, cut to a few bits so that its small multiples are exact. Pack stores the
 * multipliers. Other codecs see bytes, and gain most from the zeros that a power of two leaves. */
double bale_encoding_step(const bale_encoding *encoding, const bale_dtype *dtype) {
    if (!takes_tolerance(dtype, encoding->tolerance))
        return 0;
    const int bits = encoding->codec == BALE_CODEC_PACK || encoding->repacked ? 8 : 1;
    int exponent;
    const double fraction = frexp(2 * encoding->tolerance, &exponent);
    return ldexp(floor(ldexp(fraction, bits)), exponent - bits);
}

static bale_status check_tolerance(const bale_storage *storage, const bale_dtype *dtype,
                                   bale_error *error) {
    if (storage->precision || storage->rate != 0)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "precision and rate are for the codec 'zfp'");
    if (storage->tolerance == 0)
        return BALE_OK;
    if (dtype->kind != 'f' || bale_is_small_float(dtype))
        return BALE_FAIL(error, BALE_ERROR_TYPE, "a tolerance is for float32 and float64, not %s",
                         dtype->name);
    if (storage->keep_bits)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "keep_bits would break the tolerance; give one of them");
    if (!takes_tolerance(dtype, storage->tolerance))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the tolerance must be from 1e-%d to 1e%d for %s",
                         tolerance_reach(dtype), tolerance_reach(dtype), dtype->name);
    return BALE_OK;
}

static bale_status check_ranges(const bale_storage *storage, const bale_dtype *dtype,
                                bale_error *error) {
    if ((unsigned)storage->codec >= BALE_CODEC_OTHER ||
        (unsigned)storage->favor > BALE_FAVOR_SIZE ||
        (unsigned)storage->split > BALE_SPLIT_FORWARD_COMPAT)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the codec, favor or split mode is unknown");
    if (storage->level < 0 || storage->level > 9)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the level must be from 1 to 9; the codec 'none' turns compression off");
    if ((storage->keep_bits || storage->codec == BALE_CODEC_ZFP) && dtype->kind != 'f')
        return BALE_FAIL(error, BALE_ERROR_TYPE, "keep_bits and zfp are for floats, not for %s",
                         dtype->name);
    if (storage->codec == BALE_CODEC_ZFP && bale_is_small_float(dtype))
        return BALE_FAIL(error, BALE_ERROR_TYPE, "zfp takes float32 and float64, not %s",
                         dtype->name);
    const int mantissa = bale_mantissa_bits(dtype);
    if (storage->keep_bits < 0 || storage->keep_bits > mantissa)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "keep_bits must be from 1 to %d for %s", mantissa,
                         dtype->name);
    if (storage->codec != BALE_CODEC_ZFP)
        return check_tolerance(storage, dtype, error);
    if ((storage->tolerance != 0) + (storage->precision != 0) + (storage->rate != 0) != 1)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the codec 'zfp' needs exactly one of tolerance, precision and rate");
    return BALE_OK;
}

/* Each setting is rounded to one that Blosc can record, toward a smaller error or size. */
static bale_status resolve_zfp(bale_encoding *encoding, const bale_storage *storage, int bits,
                               int ndim, bale_error *error) {
    if (ndim < 1 || ndim > 4)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "zfp takes 1 to 4 dimensions, not %d", ndim);
    if (storage->tolerance != 0) {
        if (!(storage->tolerance >= 1e-127 && storage->tolerance <= 1e127))
            return BALE_FAIL(error, BALE_ERROR_VALUE, "the tolerance must be from 1e-127 to 1e127");
        encoding->zfp_mode = BALE_ZFP_TOLERANCE;
        encoding->zfp_parameter = (int)floor(log10(storage->tolerance));
    } else if (storage->precision) {
        if (storage->precision < zfp_base_precision(ndim) || storage->precision > bits)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "the precision must be from %d to %d here",
                             zfp_base_precision(ndim), bits);
        encoding->zfp_mode = BALE_ZFP_PRECISION;
        encoding->zfp_parameter = storage->precision - zfp_base_precision(ndim);
    } else {
        if (!(storage->rate >= 1 && storage->rate <= bits))
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "the rate must be from 1 to %d bits per element", bits);
        encoding->zfp_mode = BALE_ZFP_RATE;
        encoding->zfp_parameter = (int)(100 * storage->rate / bits + 1e-9);
    }
    return BALE_OK;
}

static bale_status resolve_filters(bale_encoding *encoding, const bale_storage *storage,
                                   bale_error *error) {
    int count = 0;
    for (int i = 0; i < BALE_MAX_FILTERS && storage->filters[i]; i++) {
        const bale_filter filter = storage->filters[i];
        if ((unsigned)filter > BALE_FILTER_BYTEDELTA)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "unknown filter %d", filter);
        if (filter == BALE_FILTER_DELTA && count)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "delta must be the first filter");
        if (filter != BALE_FILTER_NONE)
            encoding->filters[count++] = filter;
    }
    const bale_codec codec = encoding->codec;
    const bool bytewise = bale_codec_is_blosc(codec) && codec != BALE_CODEC_ZFP;
    if (!bytewise && (count || storage->split == BALE_SPLIT_ALWAYS))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the codec '%s' takes no filters or split mode",
                         bale_codec_name(codec));
    if (storage->dictionary && codec != BALE_CODEC_LZ4 && codec != BALE_CODEC_LZ4HC &&
        codec != BALE_CODEC_ZSTD)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "only lz4, lz4hc and zstd take a dictionary");
    if (bytewise && !storage->filters[0])
        encoding->filters[count++] = BALE_FILTER_SHUFFLE;
    const bool planar = count > (encoding->filters[0] == BALE_FILTER_DELTA);
    encoding->split = storage->split ? storage->split == BALE_SPLIT_ALWAYS : planar;
    encoding->dictionary = storage->dictionary;
    return BALE_OK;
}

bale_status bale_encoding_resolve(bale_encoding *encoding, const bale_storage *storage,
                                  const bale_encoding *source, const bale_dtype *dtype, int ndim,
                                  bool in_file, bale_error *error) {
    BALE_TRY(check_ranges(storage, dtype, error));
    const bool detailed =
        storage->level || storage->filters[0] || storage->split || storage->dictionary;
    /* A file stays readable by other tools unless the caller names a codec that is not. */
    const bool same =
        storage->codec == BALE_CODEC_SAME && !storage->favor && storage->tolerance == 0 && source &&
        source->codec < BALE_CODEC_ZFP && (!detailed || bale_codec_is_blosc(source->codec)) &&
        !(in_file && (source->codec == BALE_CODEC_PACK || source->codec == BALE_CODEC_SNAPPY));
    if (same && !detailed) {
        *encoding = *source;
        encoding->keep_bits = storage->keep_bits;
        encoding->tolerance = 0;
        return BALE_OK;
    }
    *encoding = (bale_encoding){same ? source->codec : storage->codec, storage->level,
                                .keep_bits = storage->keep_bits, .favor = storage->favor};
    if (encoding->codec <= BALE_CODEC_SAME) {
        const bool small = storage->favor == BALE_FAVOR_SIZE;
        const bool packs = !in_file && !detailed && dtype->size <= WIDEST_FOR_PACK,
                   rounds = storage->tolerance != 0;
        encoding->untuned = !detailed && (in_file || (small && !rounds));
        encoding->codec = packs ? BALE_CODEC_PACK : small ? BALE_CODEC_ZSTD : BALE_CODEC_LZ4;
    }
    if (!bale_codec_is_blosc(encoding->codec))
        encoding->level = 0;
    else if (!encoding->level)
        encoding->level =
            encoding->codec == BALE_CODEC_ZSTD && storage->favor != BALE_FAVOR_SIZE ? 1 : 5;
    if (encoding->codec == BALE_CODEC_ZFP)
        BALE_TRY(resolve_zfp(encoding, storage, 8 * dtype->size, ndim, error));
    else
        encoding->tolerance = storage->tolerance;
    return resolve_filters(encoding, storage, error);
}

bool bale_blosc_would_split(const bale_encoding *encoding, const bale_dtype *dtype,
                            int64_t block_items) {
    enum { MOST_PLANES = 16, LEAST_ITEMS = 32, HIGHEST_ZSTD_LEVEL = 5 };
    bool shuffled = false;
    for (int i = 0; i < BALE_MAX_FILTERS; i++)
        shuffled |= encoding->filters[i] == BALE_FILTER_SHUFFLE;
    const bale_codec codec = encoding->codec;
    return shuffled && dtype->size <= MOST_PLANES && block_items >= LEAST_ITEMS &&
           (codec == BALE_CODEC_BLOSCLZ || codec == BALE_CODEC_LZ4 ||
            (codec == BALE_CODEC_ZSTD && encoding->level <= HIGHEST_ZSTD_LEVEL));
}

void bale_encoding_fit(bale_encoding *encoding, const bale_storage *storage,
                       const bale_dtype *dtype, int64_t block_items) {
    if (storage->split == BALE_SPLIT_FORWARD_COMPAT)
        encoding->split = bale_blosc_would_split(encoding, dtype, block_items);
}

void bale_encoding_export(bale_storage *storage, const bale_encoding *encoding,
                          const bale_dtype *dtype, int ndim) {
    storage->codec = encoding->codec;
    storage->level = encoding->level;
    storage->favor = encoding->favor;
    memcpy(storage->filters, encoding->filters, sizeof storage->filters);
    if (!storage->filters[0])
        storage->filters[0] = BALE_FILTER_NONE;
    storage->split = encoding->split ? BALE_SPLIT_ALWAYS : BALE_SPLIT_NEVER;
    storage->dictionary = encoding->dictionary;
    storage->keep_bits = encoding->keep_bits;
    storage->tolerance = encoding->tolerance;
    if (encoding->codec != BALE_CODEC_ZFP)
        return;
    if (encoding->zfp_mode == BALE_ZFP_TOLERANCE)
        storage->tolerance = pow(10, encoding->zfp_parameter);
    else if (encoding->zfp_mode == BALE_ZFP_PRECISION)
        storage->precision = encoding->zfp_parameter + zfp_base_precision(ndim);
    else
        storage->rate = encoding->zfp_parameter * 8.0 * dtype->size / 100;
}
