/* What a name stands for: an operand, or else a constant, a dtype or `xr`. */
#include "api/expression/value.h"
#include "array/constant.h"

#include <math.h>
#include <stdlib.h>

typedef struct name_key {
    const char *text;
    size_t length;
} name_key;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const bale_name *)a)->name, ((const bale_name *)b)->name);
}

static int compare_to_key(const void *key, const void *operand) {
    const name_key *name = key;
    const char *other = ((const bale_name *)operand)->name;
    const int order = strncmp(name->text, other, name->length);
    return order ? order : -(other[name->length] != '\0');
}

static void add_name(bale_binding *binding, bale_name name) {
    bale_builder *in = binding->in;
    if (!name.name || (!name.array && !name.group))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "an operand's name or array is null");
    else if ((name.array ? name.array->context : name.group->context) != in->context)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "operand '%.100s' belongs to another context", name.name);
    else if (name.array)
        name.value = bale_bound_array(bale_build_snapshot(in, name.array));
    if (bale_build_ok(in))
        binding->names[binding->name_count++] = name;
}

void bale_open_scope(bale_binding *binding, const bale_operands *given) {
    bale_builder *in = binding->in;
    bale_name *names = binding->names = bale_build_memory(
        in, bale_size_add((int64_t)given->array_count, (int64_t)given->dataset_count),
        sizeof *names);
    for (size_t i = 0; names && i < given->array_count; i++)
        add_name(binding, (bale_name){given->arrays[i].name, given->arrays[i].array});
    for (size_t i = 0; names && i < given->dataset_count; i++)
        add_name(binding, (bale_name){given->datasets[i].name, .group = given->datasets[i].group});
    if (!names)
        return;
    qsort(names, binding->name_count, sizeof *names, compare_names);
    for (size_t i = 1; i < binding->name_count; i++)
        if (compare_names(&names[i - 1], &names[i]) == 0)
            BALE_REFUSE(in, BALE_ERROR_VALUE, "operand '%.100s' is given twice", names[i].name);
}

static bool bind_built_in(bale_bound *value, const char *name) {
    static const struct {
        const char *name;
        double value;
    } constants[] = {{"pi", M_PI}, {"e", M_E}, {"inf", INFINITY}, {"nan", NAN}};
    for (int i = 0; i < BALE_COUNT(constants); i++)
        if (strcmp(name, constants[i].name) == 0)
            *value = bale_bound_literal((bale_literal){BALE_NUMBER_FLOAT, 0, constants[i].value});
    static const bale_term module = {.type = &bale_xarray_module};
    if (strcmp(name, "xr") == 0 || strcmp(name, "xarray") == 0)
        value->term = &module;
    const bale_dtype *dtype;
    if (strlen(name) > 2 && bale_parse_dtype(&dtype, name, NULL) == BALE_OK)
        value->argument = (bale_argument){BALE_ARGUMENT_TEXT, .text = dtype->name};
    return value->term || value->argument.type != BALE_ARGUMENT_NONE ||
           strcmp(name, "newaxis") == 0;
}

/* Labels are looked for only in the operands that the text names. */
static bale_bound use(bale_binding *binding, bale_name *operand) {
    if (operand->used)
        return operand->value;
    operand->used = true;
    binding->untraced |= operand->group != NULL;
    const bale_number *weak =
        operand->group ? NULL : bale_weak_number(operand->value.argument.array);
    if (operand->group)
        operand->value = bale_bind_dataset(binding->in, operand->group);
    else if (weak && weak->type != BALE_NUMBER_HUGE)
        operand->value = bale_bound_literal(bale_literal_from_number(*weak));
    else if (bale_may_have_labels(operand->array))
        operand->value = bale_bound_handle(binding->in, operand->array);
    return operand->value;
}

bale_bound bale_bind_name(bale_binding *binding, const bale_syntax *node) {
    const char *text = binding->expression->text;
    const name_key key = {text + node->token.at, (size_t)node->token.length};
    const size_t count = binding->name_count;
    bale_name *operand = bsearch(&key, binding->names, count, sizeof *operand, compare_to_key);
    if (operand && node->type == BALE_SYNTAX_NAME)
        return use(binding, operand);
    const bale_word name = bale_word_of(text, &node->token);
    bale_bound value = {0};
    if (bind_built_in(&value, name.text))
        return value;
    char list[400] = "";
    for (size_t i = 0; i < count && i < 20; i++)
        bale_text_append(list, sizeof list, "%s%.40s", i ? ", " : "", binding->names[i].name);
    BALE_REFUSE(binding->in, BALE_ERROR_VALUE, "unknown name '%s' at column %d; %s%s%s", name.text,
                bale_column(text, node->token.at),
                count ? "the operands are " : "there are no operands", list,
                count > 20 ? ", ..." : "");
    return value;
}
