/* Plans a pipelined operator. */
#ifndef BALE_PLAN_PIPELINED_H
#define BALE_PLAN_PIPELINED_H

#include "exec/buffered.h"
#include "plan/input.h"

/* `size` bytes that start with a pipelined operator, whose inputs are made for what the operation
 * needs of its inputs. Hand it to `bale_pipelined_finish` even if this fails. */
bale_status bale_pipelined_new(bale_pipelined **pipelined, size_t size, bale_job *job,
                               bale_array *node, const bale_box *needed);

/* Takes over the pipelined operator, which may be null. Gives it as the result if `status` is
 * BALE_OK; or a copy of it, if it rests on so many others that reading it again and again would be
 * slow. */
bale_status bale_pipelined_finish(bale_array **result, bale_pipelined *pipelined,
                                  const bale_box *needed, bale_status status);

/* Those two, with the operation's `plan` in between. */
bale_status bale_plan_pipelined(bale_array **result, size_t size, bale_job *job, bale_array *node,
                                const bale_box *needed,
                                bale_status (*plan)(bale_pipelined *pipelined,
                                                    const bale_box *needed));

/* The same for one whose inputs are all 1-D, and read through `bale_pipelined_buffers`. */
bale_status bale_plan_buffered(bale_array **result, bale_job *job, bale_array *node,
                               const bale_box *needed, bale_pipelined_reading *read);

/* The part of that which makes room for the buffers. */
bale_status bale_pipelined_add_buffers(bale_pipelined *pipelined);

/* For a region that is too large: calls `read` for each of its halves along `axis`. */
bale_status bale_read_in_halves(bale_pipelined_reading *read, bale_pipelined_reader *reader,
                                const bale_region *region, const bale_span *target, int axis,
                                bale_error *error);

/* Whether `test` holds for some array that the program reads, itself or through pipelined
 * operators. */
bool bale_program_reads(const bale_program *program,
                        bool (*test)(const bale_array *array, const void *user), const void *user);

/* Whether some of it cannot be read, because no one needs it. */
bool bale_program_is_partial(const bale_program *program);

/* Whether some values can make it fail, or reach a function of the caller's. */
bool bale_program_may_refuse(const bale_program *program);

#endif
