/* The order is greedy: next comes the pair that takes the fewest multiplications, of those that
 * share a label. So "ij,jk,k" is two products with a vector, and none of the two matrices.
 *
 * A pair is a stack of matrix products, if each element is used often enough to repay BLAS's
 * packing. Otherwise it is a sum of elementwise products, which fuses with what is around it. */
#include "ops/linalg/contraction.h"

#include "base/util.h"
#include "ops/linalg/products.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"

/* Rows and columns for a matrix product; and the tensors among which a pair is looked for. */
enum { LEAST_SIDE = 4, CANDIDATES = 64 };

typedef bale_int128 label_set;

typedef struct network {
    bale_builder *in;
    int64_t lengths[BALE_LABELS];
    int64_t uses[BALE_LABELS]; /* by the tensors that are left, and the result */
    bale_subscripts order;     /* of all labels: the result's come first */
} network;

int bale_axis_with(const bale_subscripts *axes, int label) {
    const uint8_t *found = memchr(axes->labels, label, (size_t)axes->ndim);
    return found ? (int)(found - axes->labels) : -1;
}

static label_set set_of(const bale_subscripts *axes) {
    label_set set = 0;
    for (int axis = 0; axis < axes->ndim; axis++)
        set |= (label_set)1 << axes->labels[axis];
    return set;
}

/* Appends those of `from` that are in the set, and gives their volume. */
static int64_t pick(bale_subscripts *to, const network *self, const bale_subscripts *from,
                    label_set set) {
    int64_t volume = 1;
    for (int axis = 0; axis < from->ndim; axis++) {
        if (set >> from->labels[axis] & 1) {
            to->labels[to->ndim++] = from->labels[axis];
            volume = bale_size_mul(volume, self->lengths[from->labels[axis]]);
        }
    }
    return volume;
}

static void count_uses(network *self, const bale_subscripts *axes, int change) {
    for (int axis = 0; axis < axes->ndim; axis++)
        self->uses[axes->labels[axis]] += change;
}

/* A view with the axes `all`. Those that the tensor lacks have the length 1. */
static bale_array *arranged(bale_builder *in, const bale_tensor *tensor,
                            const bale_subscripts *all) {
    int order[BALE_MAX_DIMS], count = 0;
    bale_axes lacking = 0;
    if (!bale_build_allows(in, all->ndim))
        return bale_build_nothing(in);
    for (int axis = 0; axis < all->ndim; axis++) {
        const int own = bale_axis_with(&tensor->axes, all->labels[axis]);
        if (own >= 0)
            order[count++] = own;
        else
            lacking |= bale_axis_set(axis);
    }
    return bale_build_expand(in, bale_build_permute(in, tensor->array, order), lacking);
}

/* Sums over the labels that are not `kept`. */
static bale_tensor summed(const network *self, bale_tensor tensor, label_set kept) {
    bale_tensor result = {tensor.array};
    bale_axes axes = 0;
    pick(&result.axes, self, &tensor.axes, kept);
    for (int axis = 0; bale_build_ok(self->in) && axis < tensor.axes.ndim; axis++)
        axes |= kept >> tensor.axes.labels[axis] & 1 ? 0 : bale_axis_set(axis);
    if (axes)
        result.array = bale_build_cast(
            self->in, bale_build_reduced(self->in, "sum", tensor.array, axes), tensor.array->dtype);
    return result;
}

/* The axes `stack`, and then the others as rows and columns, each group in the order given. */
static bale_array *as_matrices(const network *self, const bale_tensor *tensor,
                               const bale_subscripts *stack, const bale_subscripts *rows,
                               const bale_subscripts *columns) {
    bale_subscripts all = *stack;
    const int64_t lengths[] = {pick(&all, self, rows, -1), pick(&all, self, columns, -1)};
    bale_array *array = arranged(self->in, tensor, &all);
    bale_extents shape = array->shape;
    shape.ndim = stack->ndim + 2;
    memcpy(shape.length + stack->ndim, lengths, sizeof lengths);
    return bale_build_reshape(self->in, array, &shape);
}

static bale_tensor multiplied(const network *self, bale_tensor a, bale_tensor b, label_set kept) {
    bale_builder *in = self->in;
    a = summed(self, a, kept | set_of(&b.axes));
    b = summed(self, b, kept | set_of(&a.axes));
    const label_set left = set_of(&a.axes), right = set_of(&b.axes);
    const bale_tensor *larger = bale_array_size(a.array) < bale_array_size(b.array) ? &b : &a;
    bale_subscripts stack = {0}, rows = {0}, columns = {0}, inner = {0};
    const int64_t m = pick(&rows, self, &a.axes, ~right), n = pick(&columns, self, &b.axes, ~left);
    const int64_t k = pick(&inner, self, &larger->axes, left & right & ~kept);
    bale_tensor result = {NULL};
    if (bale_min(m, n) < LEAST_SIDE || k < 2) {
        pick(&result.axes, self, &self->order, left | right);
        result.array = BALE_BINARY(in, multiply, arranged(in, &a, &result.axes),
                                   arranged(in, &b, &result.axes));
        return summed(self, result, kept);
    }
    pick(&stack, self, &larger->axes, left & right & kept);
    result.axes = stack;
    pick(&result.axes, self, &rows, -1);
    pick(&result.axes, self, &columns, -1);
    bale_extents shape = {0};
    for (; bale_build_allows(in, result.axes.ndim) && shape.ndim < result.axes.ndim; shape.ndim++)
        shape.length[shape.ndim] = self->lengths[result.axes.labels[shape.ndim]];
    bale_array *product = bale_build_matmul(in, as_matrices(self, &a, &stack, &rows, &inner),
                                            as_matrices(self, &b, &stack, &inner, &columns));
    result.array = bale_build_reshape(in, product, &shape);
    return result;
}

static void choose_pair(int64_t *pair, const network *self, const bale_tensor *tensors,
                        int64_t count) {
    int64_t least = INT64_MAX;
    bool linked = false;
    pair[0] = 0;
    pair[1] = 1;
    for (int64_t j = 1; j < bale_min(count, CANDIDATES); j++) {
        for (int64_t i = 0; i < j; i++) {
            const label_set left = set_of(&tensors[i].axes), right = set_of(&tensors[j].axes);
            const int64_t cost = pick(&(bale_subscripts){0}, self, &self->order, left | right);
            const bool shares = (left & right) != 0;
            if (shares != linked ? shares : cost < least) {
                pair[0] = i;
                pair[1] = j;
                least = cost;
                linked = shares;
            }
        }
    }
}

/* Drops the axes of length 1, so that nothing else has to mind broadcasting. */
static void enter(network *self, bale_tensor *tensor) {
    const bale_tensor given = *tensor;
    bale_axes units = 0;
    tensor->axes.ndim = 0;
    for (int axis = 0; axis < given.axes.ndim; axis++) {
        const uint8_t label = given.axes.labels[axis];
        if (given.array->shape.length[axis] == 1) {
            units |= bale_axis_set(axis);
            continue;
        }
        self->lengths[label] = given.array->shape.length[axis];
        tensor->axes.labels[tensor->axes.ndim++] = label;
        if (bale_axis_with(&self->order, label) < 0)
            self->order.labels[self->order.ndim++] = label;
    }
    tensor->array = bale_build_squeeze(self->in, given.array, units);
    count_uses(self, &tensor->axes, 1);
}

bale_array *bale_build_contraction(bale_builder *in, bale_tensor *tensors, int64_t count,
                                   const bale_subscripts *result) {
    network self = {in, .order = *result};
    count_uses(&self, result, 1);
    for (int64_t i = 0; i < count && bale_build_ok(in); i++)
        enter(&self, &tensors[i]);
    for (int64_t pair[2]; count > 1 && bale_build_ok(in); count--) {
        choose_pair(pair, &self, tensors, count);
        bale_tensor *a = &tensors[pair[0]], *b = &tensors[pair[1]];
        count_uses(&self, &a->axes, -1);
        count_uses(&self, &b->axes, -1);
        label_set kept = 0;
        for (int label = 0; label < BALE_LABELS; label++)
            kept |= (label_set)(self.uses[label] > 0) << label;
        *a = multiplied(&self, *a, *b, kept);
        count_uses(&self, &a->axes, 1);
        *b = tensors[count - 1];
    }
    const bale_tensor last = summed(&self, *tensors, set_of(result));
    return arranged(in, &last, result);
}
