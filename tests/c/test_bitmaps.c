/* pack stores bool as bitmaps, which shrink where a mask is sparse, nearly full or smooth. */
#include "codec/pack.h"
#include "support.h"

enum { MAX_ITEMS = 6000 };

/* Stretches of rare trues, rare falses, rare changes or noise; a few have other bytes than 1. */
static void make_mask(uint8_t *mask, int64_t count) {
    for (int64_t at = 0; at < count;) {
        const int64_t style = random_below(3), rarity = 1 << random_below(12);
        const uint8_t truth = random_below(8) ? 1 : (uint8_t)(1 + random_below(255));
        bool value = false;
        for (int64_t end = at + 1 + random_below(3000); at < end && at < count; at++) {
            const bool event = random_below(rarity) == 0;
            value = style == 0 ? event : style == 1 ? !event : value != event;
            mask[at] = value ? truth : 0;
        }
    }
}

TEST(any_mask_comes_back_and_is_counted) {
    static uint8_t mask[MAX_ITEMS], back[MAX_ITEMS];
    for (int trial = 0; trial < 300; trial++) {
        const int64_t count = 1 + random_below(MAX_ITEMS), start = random_below(count);
        make_mask(mask, count);
        int64_t trues = 0, first = 0, bytes = 0;
        for (int64_t i = count - 1; i >= 0; i--) {
            trues += mask[i] != 0;
            first = mask[i] ? i : first;
        }
        for (bale_isa writer = BALE_ISA_SCALAR; writer <= BALE_ISA_AVX512; writer++) {
            bale_array *array;
            bale_info info;
            use_settings((bale_settings){.isa = writer});
            OK(bale_from_buffer(&array, context, mask, (size_t)count, BALE_BOOL, 1, &count, NULL,
                                &error));
            bale_describe(&info, array);
            bytes = bytes ? bytes : info.stored_bytes;
            assert_int_equal(info.stored_bytes, bytes);
            use_settings((bale_settings){.isa = writer % BALE_ISA_AVX512 + 1});
            OK(bale_read(back, sizeof back, array, &start, NULL, &error));
            assert_memory_equal(back, mask + start, (size_t)(count - start));
            assert_int_equal(value_of("sum(a)", array, NULL), trues);
            assert_int_equal(value_of("argmax(a)", array, NULL), first);
            assert_int_equal(value_of("any(a)", array, NULL), trues > 0);
            assert_int_equal(value_of("all(a)", array, NULL), trues == count);
            bale_release(array);
        }
    }
}

static double bits_for_an_element(const char *text) {
    bale_array *stored;
    bale_info info;
    OK(bale_compute(&stored, evaluated(text, counting(BALE_INT64, SHAPE(200000), NULL), NULL), NULL,
                    &error));
    bale_describe(&info, kept(stored));
    return 8.0 * (double)info.stored_bytes / (double)bale_nbytes(stored);
}

TEST(masks_take_at_most_a_bit_for_an_element) {
    assert_true(bits_for_an_element("a * a % 1009 < 500") < 1.05);
    assert_true(bits_for_an_element("a % 500 == 0") < 0.1);
    assert_true(bits_for_an_element("a % 500 != 0") < 0.1);
    assert_true(bits_for_an_element("a % 1000 < 400") < 0.1);
    assert_true(bits_for_an_element("a < 102400") < 0.04);
}

/* One run of 70 elements, from its record. */
static bool decodes(uint8_t *values, const uint8_t *record, size_t size) {
    uint8_t bytes[256] = {0};
    bale_store_le((uint8_t *)memcpy(bytes, record, size) + size + 4, 4, 70);
    bale_pack_reader reader;
    return bale_pack_open(&reader, &(bale_block){bytes, (int32_t)size + 8}, BALE_BOOL, 70,
                          bale_kernels_for(BALE_ISA_SCALAR)) &&
           bale_pack_next(&reader, values, 70);
}

TEST(a_record_means_what_the_format_says_unless_it_is_cut_short) {
    const uint8_t changes[] = {0x85, 3, 0, 0x02, 0x01, 0x04, 0x08}; /* at 10 and at 67 */
    uint8_t values[BALE_RUN];
    assert_true(decodes(values, changes, sizeof changes));
    for (int i = 0; i < 70; i++)
        assert_int_equal(values[i], i >= 10 && i < 67);
    for (size_t size = 0; size < sizeof changes; size++)
        assert_false(decodes(values, changes, size));
    assert_false(decodes(values, (uint8_t[]){0x86, 0, 0}, 3));
    assert_false(decodes(values, (uint8_t[16]){0x82}, 16));
}

RUN_TESTS(CASE(any_mask_comes_back_and_is_counted), CASE(masks_take_at_most_a_bit_for_an_element),
          CASE(a_record_means_what_the_format_says_unless_it_is_cut_short))
