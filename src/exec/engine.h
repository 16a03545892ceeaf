/* Decides whether a program is interpreted or compiled, and has it compiled. */
#ifndef BALE_EXEC_ENGINE_H
#define BALE_EXEC_ENGINE_H

#include "exec/program.h"

/* For a program that has no worker yet. If it gets `code`, its
 * registers are numbered anew: only loads and roots keep one, and the code's scratch follows. */
bale_status bale_engine_choose(bale_program *program, const bale_job *job);

/* The most registers that it has afterwards. */
int64_t bale_engine_registers(const bale_program *program, const bale_job *job);

#endif
