#include "support.h"

#include <math.h>

static bale_array *wave(void) {
    return evaluated("sin(a / 300).astype('float32')", counting(BALE_INT32, SHAPE(200, 300), NULL),
                     NULL);
}

static bale_array *stored(bale_info *info, bale_array *source, bale_storage storage) {
    bale_array *opened;
    storage.overwrite = true;
    OK(bale_save(source, "a.b2nd", &storage, &error));
    OK(bale_open(&opened, context, "a.b2nd", NULL, &error));
    bale_describe(info, opened);
    return kept(opened);
}

TEST(every_codec_and_filter_keeps_the_values_and_reports_its_settings) {
    bale_array *source = wave();
    for (bale_codec codec = BALE_CODEC_BLOSCLZ; codec <= BALE_CODEC_ZSTD; codec++)
        for (bale_filter filter = BALE_FILTER_SHUFFLE; filter <= BALE_FILTER_BYTEDELTA; filter++) {
            const bool trains = codec == BALE_CODEC_LZ4 || codec == BALE_CODEC_ZSTD;
            const bale_storage storage = {codec,
                                          codec == BALE_CODEC_SNAPPY ? 0 : 3,
                                          .blocks = {2, {10, 300}},
                                          .filters = {filter},
                                          .split =
                                              filter % 2 ? BALE_SPLIT_ALWAYS : BALE_SPLIT_NEVER,
                                          .dictionary = trains && filter < BALE_FILTER_DELTA};
            bale_info info;
            assert_true(value_of("all(a == b)", stored(&info, source, storage), source));
            assert_true(info.storage.codec == codec && info.storage.filters[0] == filter &&
                        info.storage.split == storage.split &&
                        info.storage.dictionary == storage.dictionary);
        }
}

TEST(lossy_settings_hold_their_bound_and_are_not_inherited) {
    bale_array *source = wave(), *copy, *specials;
    bale_info info;
    const double zfp_error =
        value_of("abs(a - b).max()",
                 stored(&info, source, (bale_storage){BALE_CODEC_ZFP, .tolerance = 0.01}), source);
    assert_true(zfp_error > 0 && zfp_error <= 0.01 && info.storage.tolerance == 0.01);
    bale_array *cut = stored(&info, source, (bale_storage){.keep_bits = 8});
    const double cut_error = value_of("abs(a - b).max()", cut, source);
    assert_true(cut_error > 0 && cut_error < 0x1p-8 && info.storage.keep_bits == 8);
    OK(bale_compute(&copy, cut, &(bale_storage){BALE_CODEC_SAME}, &error));
    bale_describe(&info, kept(copy));
    assert_int_equal(info.storage.keep_bits, 0);
    const uint32_t bits[] = {0x7F800001, 0x7F800000, 0x3FE00000};
    OK(bale_from_buffer(&specials, context, bits, sizeof bits, BALE_FLOAT32, SHAPE(3),
                        &(bale_storage){.keep_bits = 1}, &error));
    HOLDS(kept(specials), NAN, INFINITY, 1.5);
}

TEST(a_tolerance_holds_with_any_codec_and_is_stored) {
    bale_array *source = wave(), *specials;
    for (bale_codec codec = BALE_CODEC_AUTO; codec < BALE_CODEC_ZFP; codec++) {
        bale_info info;
        bale_array *near = stored(&info, source, (bale_storage){codec, .tolerance = 0.003});
        const double most = value_of("abs(a - b).max()", near, source);
        assert_true(most > 0.0015 && most <= 0.003 && info.storage.tolerance == 0.003);
    }
    const float values[] = {NAN, -INFINITY, 0, -9999, 1e20F, 1.1F, -0.9F};
    OK(bale_from_buffer(&specials, context, values, sizeof values, BALE_FLOAT32, SHAPE(7),
                        &(bale_storage){.tolerance = 1}, &error));
    HOLDS(kept(specials), NAN, -INFINITY, 0, -9999, 1e20F, 2, 0);
}

TEST(favoring_size_gives_a_smaller_file_than_favoring_speed) {
    bale_array *source = wave();
    bale_info fast, small;
    stored(&fast, source, (bale_storage){.favor = BALE_FAVOR_SPEED});
    assert_true(value_of("all(a == b)",
                         stored(&small, source, (bale_storage){.favor = BALE_FAVOR_SIZE}), source));
    assert_true(small.stored_bytes < fast.stored_bytes);
}

TEST(the_forward_compatible_mode_splits_only_where_blosc_would) {
    const struct {
        bale_storage storage;
        bale_split expected;
    } cases[] = {
        {{BALE_CODEC_LZ4}, BALE_SPLIT_ALWAYS},
        {{BALE_CODEC_ZSTD, 5}, BALE_SPLIT_ALWAYS},
        {{BALE_CODEC_ZSTD, 6}, BALE_SPLIT_NEVER},
        {{BALE_CODEC_ZLIB}, BALE_SPLIT_NEVER},
        {{BALE_CODEC_LZ4, .filters = {BALE_FILTER_BITSHUFFLE}}, BALE_SPLIT_NEVER},
        {{BALE_CODEC_LZ4, .blocks = {2, {1, 31}}}, BALE_SPLIT_NEVER},
    };
    bale_array *source = wave();
    for (size_t i = 0; i < COUNT(cases); i++) {
        bale_storage storage = cases[i].storage;
        bale_info info;
        storage.split = BALE_SPLIT_FORWARD_COMPAT;
        assert_true(value_of("all(a == b)", stored(&info, source, storage), source));
        assert_int_equal(info.storage.split, cases[i].expected);
    }
}

RUN_TESTS(CASE(the_forward_compatible_mode_splits_only_where_blosc_would),
          CASE(every_codec_and_filter_keeps_the_values_and_reports_its_settings),
          CASE(lossy_settings_hold_their_bound_and_are_not_inherited),
          CASE(a_tolerance_holds_with_any_codec_and_is_stored),
          CASE(favoring_size_gives_a_smaller_file_than_favoring_speed))
