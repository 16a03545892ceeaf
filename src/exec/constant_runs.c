#include "exec/constant_runs.h"

#include "array/chunked.h"
#include "kernel/pack_constant.h"

static bool has_constant_runs(const bale_array *array) {
    const bale_chunked *chunked = bale_as_chunked(array);
    return chunked && chunked->encoding.codec == BALE_CODEC_PACK && bale_is_real(array->dtype);
}

bool bale_program_memoizes(const bale_program *program) {
    bool can = program->source_count > 0 && program->root_count <= 1;
    for (int i = 0; can && i < program->source_count; i++)
        can = has_constant_runs(program->sources[i].array);
    for (int i = 0; can && i < program->instruction_count; i++)
        can = !program->instructions[i].udf;
    return can;
}

static bool peek(uint64_t *value, const bale_pack_reader *reader) {
    return reader && reader->stored >= BALE_RUN &&
           bale_pack_is_constant(value, &reader->cursor, reader->lane, reader->dtype->kind == 'b');
}

bale_run_kind bale_peek_run(bool *known, bale_scanner *scans, int count) {
    bool same = *known;
    for (int i = 0; i < count; i++) {
        uint64_t value;
        if (!peek(&value, scans[i].stream.packed))
            return BALE_RUN_VARIES;
        same &= value == scans[i].constant;
    }
    for (int i = 0; !same && i < count; i++)
        peek(&scans[i].constant, scans[i].stream.packed);
    *known = same;
    return same ? BALE_RUN_REPEATED : BALE_RUN_CONSTANT;
}

void bale_skip_run(bale_scanner *scans, int count) {
    for (int i = 0; i < count; i++)
        bale_pack_next(scans[i].stream.packed, NULL, BALE_RUN);
}
