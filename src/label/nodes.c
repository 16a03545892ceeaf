/* Finding the layers between which a place lies. */
#include "label/interp.h"

#include <math.h>
#include <stdlib.h>

static int compare(const void *first, const void *second) {
    const double a = ((const bale_node *)first)->at, b = ((const bale_node *)second)->at;
    return (a > b) - (a < b);
}

bale_nodes bale_sorted_nodes(bale_builder *in, const bale_positions *positions, const char *name) {
    bale_node *all = bale_build_memory(in, positions->count + 2, sizeof *all);
    if (!all)
        return (bale_nodes){NULL};
    bale_nodes nodes = {all + 1, positions->count};
    bool sound = nodes.count > 0;
    for (int64_t i = 0; i < nodes.count; i++) {
        nodes.all[i] = (bale_node){positions->at[i], i};
        sound &= isfinite(positions->at[i]) != 0;
    }
    if (!sound)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "'%s' is empty, or has missing values", name);
    else
        qsort(nodes.all, (size_t)nodes.count, sizeof *all, compare);
    for (int64_t i = 1; i < nodes.count; i++)
        if (nodes.all[i].at == nodes.all[i - 1].at)
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "'%s' has the same value at the positions %lld and %lld; leave one out "
                        "with isel",
                        name, (long long)nodes.all[i - 1].layer, (long long)nodes.all[i].layer);
    return bale_build_ok(in) ? nodes : (bale_nodes){NULL};
}

static bale_tap only(bale_node node) { return (bale_tap){node.layer, node.layer, -0.0}; }

bale_tap bale_tap_at(const bale_nodes *nodes, double at, const bale_interpolation *options,
                     bale_on_node rule) {
    int64_t first = 0, last = nodes->count - 1;
    while (last - first > 1) {
        const int64_t middle = first + (last - first) / 2;
        const double node = nodes->all[middle].at;
        *(node < at || (node == at && rule == BALE_WITH_NEXT) ? &first : &last) = middle;
    }
    const bale_node low = nodes->all[first], high = nodes->all[last];
    const bale_node nearer = at <= low.at / 2 + high.at / 2 ? low : high;
    /* Float32 coordinates, and sums of steps, miss the nodes that they mean by a little. */
    const double slack =
        options->regrids ? fmin(0x1p-22 * fmax(fabs(at), 1), (high.at - low.at) / 100) : 0;
    if (rule == BALE_ALONE && fabs(at - nearer.at) <= slack)
        return only(nearer);
    if (options->extrapolates ? isnan(at) : !(at >= low.at && at <= high.at))
        return (bale_tap){nearer.layer, nearer.layer, NAN};
    if (options->nearest || (low.layer == high.layer && first < last))
        return only(nearer);
    return (bale_tap){low.layer, high.layer,
                      first < last ? (at - low.at) / (high.at - low.at) : NAN};
}
