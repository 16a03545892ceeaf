#include "exec/keep.h"

#include "array/kept.h"
#include "base/budget.h"
#include "graph/lens.h"
#include "graph/orient.h"

void bale_relieve_holders(bale_array *node, bale_array *result) {
    bale_array *holder, *version;
    while (node->history.holders && (holder = bale_take_holder(&version, node))) {
        bale_array *view = NULL;
        if (version == node)
            bale_variable_substitute(holder, version, result);
        else if (bale_graph_view(&view, result, &version->shape, &((bale_view *)version)->map,
                                 NULL) == BALE_OK)
            bale_variable_substitute(holder, version, view);
        bale_release(view);
        bale_release(version);
        bale_release(holder);
    }
}

void bale_keep(bale_array *node, bale_intermediate *values) {
    bale_kept *kept = node->history.result ? NULL : bale_kept_new(node, &values->array);
    if (!kept)
        return;
    bale_formula_strides(kept->strides, node);
    if (bale_shown_encoding(node))
        kept->encoding = *bale_shown_encoding(node);
    const bool fits = !values->held || bale_budget_keep(node->context, values->held);
    if (fits) {
        kept->held = values->held;
        values->held = 0;
    }
    if (fits && bale_offer_result(node, &kept->array))
        bale_relieve_holders(node, &kept->array);
    bale_release(&kept->array);
}
