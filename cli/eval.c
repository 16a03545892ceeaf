/* `bale eval`. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>

/* Releases `array`. */
static bale_status deliver(const call *self, bale_array *array, const char *path,
                           bale_error *error) {
    const bale_dtype *dtype = self->storage.dtype ? self->storage.dtype : bale_dtype_of(array);
    bale_array *result = NULL;
    bale_status status = self->show ? self->show(self, array, error)
                         : path     ? save_target(self, array, NULL, path, error)
                                    : bale_astype(&result, array, dtype, error);
    if (result)
        status = print_array(result, self->json, error);
    bale_release(result);
    bale_release(array);
    return status;
}

bale_status check_eval(const call *self, bale_error *error) {
    for (int i = 1; i < self->count; i++) {
        const char *equals = strchr(self->arguments[i], '=');
        if (!equals || equals == self->arguments[i] || !equals[1])
            return fail(error, BALE_ERROR_VALUE, "'%s' is not NAME=FILE or NAME=NUMBER",
                        self->arguments[i]);
    }
    if (self->storage_option && !self->storage.path)
        return fail(error, BALE_ERROR_VALUE, "%s needs -o FILE", self->storage_option);
    if (self->json && self->storage.path)
        return fail(error, BALE_ERROR_VALUE, "--json prints the values, so it cannot go with -o");
    return BALE_OK;
}

static bool parse_number(bale_number *number, const char *text) {
    *number = bale_bool(strcmp(text, "True") == 0);
    if (number->i || strcmp(text, "False") == 0)
        return true;
    return *text && !*bale_read_number(number, text, true);
}

static bale_status make_operand(bale_operand *operand, const call *self, char *argument,
                                bale_error *error) {
    char *value = strchr(argument, '=');
    *value++ = '\0';
    operand->name = argument;
    bale_number number;
    if (parse_number(&number, value))
        return bale_scalar(&operand->array, self->context, NULL, number, error);
    return open_source(&operand->array, NULL, self, value, error);
}

bale_status run_eval(const call *self, bale_error *error) {
    const size_t count = (size_t)self->count - 1;
    bale_operand *operands = calloc(count + 1, sizeof *operands);
    if (!operands)
        return fail(error, BALE_ERROR_MEMORY, "out of memory");
    bale_status status = load_libraries(self, error);
    for (size_t i = 0; status == BALE_OK && i < count; i++)
        status = make_operand(&operands[i], self, self->arguments[i + 1], error);
    bale_array *result;
    if (status == BALE_OK)
        status = bale_evaluate(&result, self->context, self->arguments[0], operands, count, error);
    if (status == BALE_OK)
        status = deliver(self, result, self->storage.path, error);
    for (size_t i = 0; i < count; i++)
        bale_release(operands[i].array);
    free(operands);
    return status;
}
