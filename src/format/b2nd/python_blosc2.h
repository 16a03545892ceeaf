/* What python-blosc2 keeps in frames besides plain arrays. Many of its objects have an array's
 * metalayer, and chunks that read as zeros, while their values are computed or lie elsewhere. */
#ifndef BALE_FORMAT_B2ND_PYTHON_BLOSC2_H
#define BALE_FORMAT_B2ND_PYTHON_BLOSC2_H

#include "format/b2nd/fields.h"
#include "format/b2nd/frame.h"

/* Refuses a frame that stands for such an object. `metalayers` is the header's map of them. */
bale_status bale_python_blosc2_check(bale_fields metalayers, bale_error *error);

/* Takes python-blosc2's records of its indexes out of the attributes, so that no copy claims them,
 * and makes the frame read-only while one of them is in use. */
bale_status bale_python_blosc2_sift(bale_frame *frame, bale_attributes **attributes,
                                    bale_context *context, bale_error *error);

#endif
