#include "base/reserved.h"

#include "base/error.h"

#include <string.h>

enum { MAX_NESTING = 2 * BALE_MAX_EXPRESSION_DEPTH };

static bool is_zero(const char *bytes, size_t size) {
    uint32_t any = 0;
    for (size_t at = 0; at < size; at += sizeof any) {
        uint32_t word;
        memcpy(&word, bytes + at, sizeof word);
        any |= word;
    }
    return !any;
}

bale_status bale_check_reserved(const void *items, int64_t count, const bale_struct_layout *layout,
                                bale_error *error) {
    for (int64_t i = 0; items && i < count; i++)
        if (!is_zero((const char *)items + (size_t)i * layout->size + layout->reserved_offset,
                     layout->reserved_size))
            return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                             "`reserved` of %s is not zero: the struct was not initialized, or it "
                             "has a field that bale " BALE_VERSION " lacks",
                             layout->name);
    return BALE_OK;
}

bale_status bale_check_context_options(const bale_context_options *options, bale_error *error) {
    if (!options)
        return BALE_OK;
    BALE_TRY(BALE_CHECK_RESERVED(bale_context_options, options, 1, error));
    BALE_TRY(BALE_CHECK_RESERVED(bale_settings, &options->settings, 1, error));
    BALE_TRY(BALE_CHECK_RESERVED(bale_allocator, options->allocator, 1, error));
    return BALE_CHECK_RESERVED(bale_io, options->io, 1, error);
}

bale_status bale_check_remote_options(const bale_remote_options *options, bale_error *error) {
    BALE_TRY(BALE_CHECK_RESERVED(bale_remote_options, options, 1, error));
    return options ? BALE_CHECK_RESERVED(bale_s3_options, options->s3, 1, error) : BALE_OK;
}

bale_status bale_check_storages(const bale_storage *storages, int count, bale_error *error) {
    BALE_TRY(BALE_CHECK_RESERVED(bale_storage, storages, count, error));
    for (int i = 0; storages && i < count; i++)
        BALE_TRY(bale_check_remote_options(storages[i].remote, error));
    return BALE_OK;
}

bale_status bale_check_open_options(const bale_open_options *options, bale_error *error) {
    if (!options)
        return BALE_OK;
    BALE_TRY(BALE_CHECK_RESERVED(bale_open_options, options, 1, error));
    BALE_TRY(BALE_CHECK_RESERVED(bale_raw_options, options->raw, 1, error));
    BALE_TRY(BALE_CHECK_RESERVED(bale_table_options, options->table, 1, error));
    return bale_check_remote_options(options->remote, error);
}

bale_status bale_check_operands(const bale_operands *operands, bale_error *error) {
    if (!operands)
        return BALE_OK;
    BALE_TRY(BALE_CHECK_RESERVED(bale_operands, operands, 1, error));
    BALE_TRY(BALE_CHECK_RESERVED(bale_operand, operands->arrays, operands->array_count, error));
    return BALE_CHECK_RESERVED(bale_dataset_operand, operands->datasets, operands->dataset_count,
                               error);
}

static bale_status check_nested(const bale_argument *items, int64_t count, int nesting,
                                bale_error *error) {
    if (nesting > MAX_NESTING)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the lists of an argument nest too deeply");
    BALE_TRY(BALE_CHECK_RESERVED(bale_argument, items, count, error));
    for (int64_t i = 0; items && i < count; i++)
        if (items[i].type == BALE_ARGUMENT_LIST || items[i].type == BALE_ARGUMENT_SLICE ||
            items[i].type == BALE_ARGUMENT_DICT)
            BALE_TRY(check_nested(items[i].items, items[i].count, nesting + 1, error));
    return BALE_OK;
}

bale_status bale_check_arguments(const bale_argument *arguments, int64_t count, bale_error *error) {
    return check_nested(arguments, count, 0, error);
}
