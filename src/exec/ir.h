/* Describes a program for the compiler. */
#ifndef BALE_EXEC_IR_H
#define BALE_EXEC_IR_H

#include "exec/program.h"
#include "function/plugin.h"

/* Elements: enough to make up for a call, and few enough that the scratch stays in the L1 cache. */
enum { BALE_IR_SPAN = 4 * BALE_STRIP };

/* It has a step for each instruction. Free it even if this fails. */
bale_status bale_ir_make(bale_ir **ir, const bale_program *program, const bale_job *job);

#endif
