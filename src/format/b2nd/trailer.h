/* A frame's trailer: the attributes, a record of bale's own, and the fingerprint. */
#ifndef BALE_FORMAT_B2ND_TRAILER_H
#define BALE_FORMAT_B2ND_TRAILER_H

#include "format/b2nd/geometry.h"

enum { MIN_TRAILER = 12 + TRAILER_TAIL };

/* The record ends the trailer's values: a version, facts of the frame, and its shape. */
enum { RECORD_FACTS = 1 + 8 + 8 + 4 + 1 + 1 };

int64_t bale_trailer_bound(const bale_attributes *attributes);

/* Writes all but the fingerprint's checksums, and returns the size. */
int64_t bale_trailer_write(uint8_t *out, const bale_frame *frame,
                           const bale_attributes *attributes);

/* Takes the facts, which are the RECORD_FACTS bytes at `facts`. */
bale_status bale_trailer_read_facts(bale_frame *frame, const uint8_t *facts, bale_error *error);

/* Release the attributes even if this fails. */
bale_status bale_trailer_read_attributes(bale_attributes **attributes, bale_context *context,
                                         bale_fields trailer, bale_error *error);

#endif
