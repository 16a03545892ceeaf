/* The elements of a coordinate, and the labels that are sought in it, in one form that compares. */
#ifndef BALE_LABEL_KEYS_H
#define BALE_LABEL_KEYS_H

#include "base/unicode.h"
#include "label/times.h"

typedef enum bale_key_kind { BALE_KEY_NUMBER, BALE_KEY_TIME, BALE_KEY_TEXT } bale_key_kind;

/* It has the members of its kind, and zeros in the others. */
typedef struct bale_label_key {
    long double number; /* which holds any int64 */
    bale_exact_time time;
    bale_exact_time length; /* of the period that a date as text covers */
    bale_string text;       /* in the page of its reader */
    bool missing;
} bale_label_key;

/* Reads a 1-D array as keys: whole if it is a small part of the budget, and else page by page. */
typedef struct bale_key_reader {
    bale_builder *in;
    bale_array *values;
    bale_key_kind kind;
    bale_time_encoding encoding; /* of times: the values' own, or that in which text is read */
    bale_calendar calendar;      /* of the keys */
    uint8_t *page;
    int64_t count, first, held, room;
} bale_key_reader;

/* Times are of the kind BALE_KEY_TIME if their units can be read. */
bale_key_reader bale_coordinate_keys(bale_builder *in, const bale_named *coordinate);

/* Labels of any shape, to be compared with a coordinate's keys. It fails if they cannot be. */
bale_key_reader bale_label_keys(const bale_key_reader *coordinate, const bale_named *labels,
                                const char *name);

/* A reader like `model`, of other values of that dtype; and one of int64 numbers. */
bale_key_reader bale_keys_like(const bale_key_reader *model, bale_array *values);
bale_key_reader bale_position_keys(bale_builder *in, bale_array *positions);

/* Its text lasts until the reader's next key. After a failure it is zero. */
bale_label_key bale_key_at(bale_key_reader *reader, int64_t index);

/* Below, at or above 0. Missing keys are equal, and come last. */
int bale_compare_keys(const bale_label_key *a, const bale_label_key *b);

/* For messages. */
const char *bale_key_text(const bale_key_reader *reader, const bale_label_key *key);

#endif
