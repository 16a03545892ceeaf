/* Describes a program for the compiler. */
#ifndef BALE_EXEC_IR_H
#define BALE_EXEC_IR_H

#include "exec/program.h"
#include "function/plugin.h"

/* It has a step for each instruction. Free it even if this fails. */
bale_status bale_ir_make(bale_ir **ir, const bale_program *program, const bale_job *job);

#endif
