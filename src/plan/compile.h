/* Makes the program of a fused expression. It reads no element. */
#ifndef BALE_PLAN_COMPILE_H
#define BALE_PLAN_COMPILE_H

#include "exec/program.h"

/* Compiles `root` down to stored arrays and to the results that the job's schedule has. With
 * `first_only`, the program is 0-d and computes the first element. Free it even if this fails. */
bale_status bale_program_compile(bale_program *program, const bale_job *job, bale_array *root,
                                 bool first_only);
/* The same for several roots of one shape. */
bale_status bale_program_compile_all(bale_program *program, const bale_job *job,
                                     bale_array *const *roots, int count);

/* For one root, of which nothing outside `part` will be computed. */
bale_status bale_program_compile_part(bale_program *program, const bale_job *job, bale_array *node,
                                      const bale_box *part);

#endif
