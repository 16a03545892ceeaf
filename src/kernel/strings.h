/* The loops of text. Where one takes two strings, they are of one kind, and of any widths. */
#ifndef BALE_KERNEL_STRINGS_H
#define BALE_KERNEL_STRINGS_H

#include "base/unicode.h"
#include "kernel/items.h"

static inline bale_string bale_input_string(const bale_input *in, const bale_item_form *form,
                                            int which, size_t index) {
    return bale_string_in(bale_input_item(&in[which], index, (size_t)form->in[which]->size),
                          form->in[which]);
}

/* The int64 number of characters. */
bale_item_loop bale_count_characters;

/* An int8 that is -1, 0 or 1, by the order of code points. */
bale_item_loop bale_compare_strings;

/* It fails where the result has no room. */
bale_item_loop bale_join_strings;

typedef enum bale_search {
    BALE_SEARCH_FIRST,
    BALE_SEARCH_LAST,
    BALE_SEARCH_COUNT,
    BALE_SEARCH_START,
    BALE_SEARCH_END
} bale_search;

/* Python's find, rfind, count, startswith or endswith, as int64. The setting says which, and the
 * third input has the start and the end as two int64. */
bale_item_loop bale_search_strings;

/* As `bale_insert_items`, but it turns text or an unsigned integer into bytes of the same order. */
bale_item_loop bale_insert_keys;

/* The rest convert. Their second input is the int64 position that an error names. */

/* Text to text. The setting is the charset of bytes. */
bale_item_loop bale_recode_strings;

/* The int64 size of a string in the setting's charset. Any bytes are taken as ASCII. */
bale_item_loop bale_measure_strings;

/* Between text and numbers or times. */
bale_item_loop bale_spell_numbers, bale_parse_numbers;

#endif
