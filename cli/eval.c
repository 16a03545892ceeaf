/* `bale eval`. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>

static bale_status print_result(const call *self, bale_array *array, bale_error *error) {
    const bale_dtype *dtype = self->storage.dtype ? self->storage.dtype : bale_dtype_of(array);
    bale_array *result;
    bale_status status = bale_astype(&result, array, dtype, error);
    if (status == BALE_OK)
        status = self->json ? print_array(result, true, error) : print_labelled(result, error);
    bale_release(result);
    return status;
}

/* Each under its name; for JSON, as the members of one object. */
static bale_status print_results(const call *self, bale_group *group, bale_error *error) {
    int64_t count;
    bale_bytes names;
    bale_status status = bale_group_list_as_added(&count, &names, group, error);
    const char *name = names.data;
    for (int64_t i = 0; status == BALE_OK && i < count; i++, name = next_text(name)) {
        bale_array *array;
        if ((status = bale_group_get(&array, NULL, group, name, error)) != BALE_OK)
            break;
        fputs(self->json ? (i ? "," : "{") : (i && bale_ndim(array) ? "\n" : ""), stdout);
        print_text(stdout, name, self->json);
        fputs(self->json ? ": " : bale_ndim(array) ? " =\n" : " = ", stdout);
        status = print_result(self, array, error);
        bale_release(array);
    }
    fputs(self->json && status == BALE_OK ? "}\n" : "", stdout);
    bale_bytes_release(&names);
    return status;
}

/* One of `array` and `group` is null. */
static bale_status deliver(const call *self, bale_array *array, bale_group *group,
                           bale_error *error) {
    if (self->show)
        return self->show(self, array, error);
    if (self->storage.path)
        return save_target(self, array, group, self->storage.path, error);
    return array ? print_result(self, array, error) : print_results(self, group, error);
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

/* Each list has room for all the arguments. */
typedef struct operands {
    bale_operand *arrays;
    bale_dataset_operand *datasets;
    size_t array_count, dataset_count;
} operands;

static bale_status add_operand(operands *to, const call *self, char *argument, bale_error *error) {
    char *value = strchr(argument, '=');
    *value++ = '\0';
    bale_number number;
    bale_array *array = NULL;
    bale_group *group = NULL;
    const bale_status status = parse_number(&number, value)
                                   ? bale_scalar(&array, self->context, NULL, number, error)
                                   : open_source(&array, &group, self, value, error);
    if (array)
        to->arrays[to->array_count++] = (bale_operand){argument, array};
    if (group)
        to->datasets[to->dataset_count++] = (bale_dataset_operand){argument, group};
    return status;
}

static bale_status evaluate(const call *self, const operands *given, bale_error *error) {
    const bale_operands all = {given->arrays, given->array_count, given->datasets,
                               given->dataset_count};
    bale_expression *expression;
    bale_array *array = NULL;
    bale_group *group = NULL;
    bale_status status = bale_prepare(&expression, self->context, self->arguments[0], error);
    if (status == BALE_OK)
        status = bale_bind_any(&array, self->show ? NULL : &group, expression, &all, error);
    if (status == BALE_OK)
        status = deliver(self, array, group, error);
    bale_release(array);
    bale_group_release(group);
    bale_expression_release(expression);
    return status;
}

bale_status run_eval(const call *self, bale_error *error) {
    operands given = {calloc((size_t)self->count, sizeof *given.arrays),
                      calloc((size_t)self->count, sizeof *given.datasets)};
    bale_status status = given.arrays && given.datasets
                             ? load_libraries(self, error)
                             : fail(error, BALE_ERROR_MEMORY, "out of memory");
    for (int i = 1; status == BALE_OK && given.arrays && given.datasets && i < self->count; i++)
        status = add_operand(&given, self, self->arguments[i], error);
    if (status == BALE_OK)
        status = evaluate(self, &given, error);
    for (size_t i = 0; i < given.array_count; i++)
        bale_release(given.arrays[i].array);
    for (size_t i = 0; i < given.dataset_count; i++)
        bale_group_release(given.datasets[i].group);
    free(given.arrays);
    free(given.datasets);
    return status;
}
