/* The functions that take each element from one of several arrays. */
#include "api/call/call.h"
#include "array/constant.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"

/* The items of "name", and then `last` unless it is null, all in their common dtype. Numbers count
 * as weak. Null after a failure. */
static bale_array **get_choices(int64_t *count, bale_invocation *call, const char *name,
                                bale_array *last) {
    bale_builder *in = call->in;
    const bale_argument *list = bale_parameter(call, name);
    bale_array **given = bale_get_arrays(count, call, name),
               **choices = bale_build_memory(in, *count + 1, sizeof *choices);
    if (!choices || *count == 0) {
        BALE_REFUSE(in, BALE_ERROR_VALUE, "there is nothing to choose from");
        return NULL;
    }
    for (int64_t i = 0; i < *count; i++)
        choices[i] = list->type == BALE_ARGUMENT_LIST && list->items[i].type == BALE_ARGUMENT_NUMBER
                         ? bale_as_operand(in, &list->items[i])
                         : given[i];
    choices[*count] = last ? last : choices[0];
    bale_array *model = NULL, *truth = bale_build_number(in, bale_bool(true));
    for (int weak = 0; weak < 2; weak++) {
        for (int64_t i = 0; i <= *count; i++) {
            if ((bale_weak_number(choices[i]) != NULL) != weak)
                continue;
            bale_array *one =
                weak ? choices[i]
                     : bale_build_full(in, choices[i]->dtype, &(bale_extents){0}, bale_int(0));
            model = BALE_WHERE(in, truth, model ? model : one, one);
        }
    }
    for (int64_t i = 0; model && i <= *count; i++)
        choices[i] = bale_build_cast(in, choices[i], model->dtype);
    return bale_build_ok(in) ? choices : NULL;
}

static bale_array *select_first(bale_invocation *call) {
    bale_builder *in = call->in;
    int64_t count, choice_count;
    bale_array **conditions = bale_get_arrays(&count, call, NULL);
    bale_array **choices = get_choices(&choice_count, call, "choicelist",
                                       bale_as_operand(in, bale_parameter(call, "default")));
    if (!choices || count != choice_count)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "give as many choices as conditions");
    bale_array *result = choices[count];
    for (int64_t i = count - 1; i >= 0; i--)
        result = conditions[i]->dtype == BALE_BOOL
                     ? BALE_WHERE(in, conditions[i], choices[i], result)
                     : BALE_REFUSE(in, BALE_ERROR_TYPE, "condition %lld has %s, not bools",
                                   (long long)i, conditions[i]->dtype->name);
    return result;
}

static bale_array *choose(bale_invocation *call) {
    bale_builder *in = call->in;
    int64_t count;
    bale_array **choices = get_choices(&count, call, "choices", NULL);
    if (!choices)
        return bale_build_nothing(in);
    bale_array *index =
        bale_build_in_mode(in, bale_get_array(call, NULL), count, bale_parameter(call, "mode"));
    bool is_table = true;
    for (int64_t i = 0; i < count; i++)
        is_table &= choices[i]->shape.ndim == 0;
    if (is_table)
        return bale_build_take(in, bale_build_stack(in, choices, count, 0), index, 0, false);
    bale_array *result = choices[0];
    for (int64_t i = count > 1; i < count; i++)
        result = BALE_WHERE(in, BALE_WITH(in, equal, index, i), choices[i], result);
    return result;
}

const bale_entry bale_choice_entries[] = {{{"select", "condlist, choicelist, default=0",
                                            "The choice of the first condition that is true."},
                                           BALE_ALL_KINDS(DENSIFY),
                                           select_first},
                                          {{"choose", "a, choices, out=None, mode='raise'",
                                            "The choice that each element is the number of."},
                                           BALE_ALL_KINDS(DENSIFY),
                                           choose,
                                           .labels = BALE_LABELS_SAME_AXES},
                                          {{NULL}}};
