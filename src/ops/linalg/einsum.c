/* Reads the subscripts. A letter is its own label, and the axes of an ellipsis have 1, 2, ... from
 * the right. */
#include "ops/linalg/einsum.h"

#include "graph/convert.h"
#include "ops/linalg/contraction.h"
#include "ops/linalg/products.h"

static bool is_letter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

static int letters_in(const char *text) {
    int count = 0;
    for (; *text && *text != ',' && *text != '-'; text++)
        count += is_letter(*text);
    return count;
}

static void add_label(bale_builder *in, bale_subscripts *self, int label) {
    if (bale_build_allows(in, self->ndim + 1))
        self->labels[self->ndim++] = (uint8_t)label;
}

/* Reads up to a comma, an arrow or the end. An ellipsis stands for `hidden` axes. */
static bale_subscripts read_term(bale_builder *in, const char **text, int hidden) {
    bale_subscripts self = {0};
    bool seen = false;
    for (; **text && **text != ',' && strncmp(*text, "->", 2) != 0; ++*text) {
        if (is_letter(**text)) {
            add_label(in, &self, **text);
        } else if (!seen && strncmp(*text, "...", 3) == 0) {
            for (int label = hidden; label > 0; label--)
                add_label(in, &self, label);
            seen = true;
            *text += 2;
        } else if (**text != ' ') {
            BALE_REFUSE(in, BALE_ERROR_VALUE, "a subscript must be a letter, or one ellipsis");
        }
    }
    return self;
}

static bale_subscripts read_result(bale_builder *in, const char *text, const int *uses) {
    int hidden = 0;
    while (hidden < BALE_MAX_DIMS && uses[hidden + 1])
        hidden++;
    bale_subscripts self = {0};
    if (*text) {
        text += 2;
        self = read_term(in, &text, hidden);
    } else {
        self = read_term(in, &(const char *){"..."}, hidden);
        for (int label = 'A'; label <= 'z'; label++)
            if (uses[label] == 1)
                add_label(in, &self, label);
    }
    bool valid = !*text && (!hidden || bale_axis_with(&self, 1) >= 0);
    for (int axis = 0; axis < self.ndim; axis++)
        valid &= uses[self.labels[axis]] > 0 && bale_axis_with(&self, self.labels[axis]) == axis;
    if (!valid)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the result needs one term, with the operands' ellipsis and no new or repeated "
                    "subscript");
    return self;
}

/* Where a term has a label twice, takes the diagonal. That becomes the last axis. */
static void take_diagonals(bale_builder *in, bale_tensor *tensor, bool live) {
    for (int axis = 0; axis < tensor->axes.ndim && bale_build_ok(in); axis++) {
        const bale_subscripts given = tensor->axes;
        const int first = bale_axis_with(&given, given.labels[axis]);
        const int64_t *lengths = tensor->array->shape.length;
        if (first == axis)
            continue;
        if (lengths[first] != lengths[axis])
            BALE_REFUSE(in, BALE_ERROR_VALUE, "the diagonal '%c' has the lengths %lld and %lld",
                        given.labels[axis], (long long)lengths[first], (long long)lengths[axis]);
        tensor->array =
            (live ? bale_view_diagonal : bale_build_diagonal)(in, tensor->array, 0, first, axis);
        tensor->axes.ndim = 0;
        for (int i = 0; i < given.ndim; i++)
            if (i != first && i != axis)
                add_label(in, &tensor->axes, given.labels[i]);
        add_label(in, &tensor->axes, given.labels[axis]);
        axis = 0;
    }
}

/* `lengths` has those of the labels so far, and 1 for the others. */
static void match_lengths(bale_builder *in, int64_t *lengths, const bale_tensor *tensor) {
    for (int axis = 0; axis < tensor->axes.ndim && bale_build_ok(in); axis++) {
        const int label = tensor->axes.labels[axis];
        const int64_t length = tensor->array->shape.length[axis];
        if (length != 1 && lengths[label] != 1 && length != lengths[label])
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "the axes '%s' have the lengths %lld and %lld, which do not broadcast",
                        is_letter((char)label) ? (const char[]){(char)label, 0} : "...",
                        (long long)lengths[label], (long long)length);
        lengths[label] = length == 1 ? lengths[label] : length;
    }
}

static bale_array *rearranged(bale_builder *in, bale_tensor *tensor,
                              const bale_subscripts *result) {
    int order[BALE_MAX_DIMS] = {0};
    take_diagonals(in, tensor, true);
    for (int axis = 0; axis < result->ndim; axis++)
        order[axis] = bale_axis_with(&tensor->axes, result->labels[axis]);
    return bale_build_ok(in) ? bale_build_permute(in, tensor->array, order) : tensor->array;
}

bale_array *bale_build_einsum(bale_builder *in, const char *subscripts, bale_array *const *operands,
                              int64_t count) {
    const bool views = count == 1 && !bale_einsum_sums(subscripts);
    bale_tensor *tensors = bale_build_memory(in, count + 1, sizeof *tensors);
    int uses[BALE_LABELS] = {0};
    int64_t read = 0;
    for (bool more = true; tensors && more && read < count; read++) {
        const int ndim = operands[read]->shape.ndim;
        const bale_subscripts term = read_term(in, &subscripts, ndim - letters_in(subscripts));
        if (term.ndim != ndim)
            BALE_REFUSE(in, BALE_ERROR_VALUE, "operand %lld has %d dimensions, but %d subscripts",
                        (long long)read, ndim, term.ndim);
        for (int axis = 0; axis < term.ndim; axis++)
            uses[term.labels[axis]]++;
        tensors[read] = (bale_tensor){operands[read], term};
        more = *subscripts == ',';
        subscripts += more && read + 1 < count;
    }
    if (!tensors || !count || read < count || *subscripts == ',')
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "it needs one operand for each term");
    const bale_subscripts result = read_result(in, subscripts, uses);
    if (views)
        return rearranged(in, tensors, &result);
    const bale_dtype *dtype = operands[0]->dtype;
    for (int64_t i = 0; i < count; i++) {
        if (!bale_is_number(operands[i]->dtype))
            return BALE_REFUSE(in, BALE_ERROR_TYPE, "it takes numbers, not %s",
                               operands[i]->dtype->name);
        dtype = bale_build_promote(in, dtype, operands[i]->dtype);
    }
    int64_t lengths[BALE_LABELS];
    for (int label = 0; label < BALE_LABELS; label++)
        lengths[label] = 1;
    for (bale_tensor *tensor = tensors; tensor < tensors + count; tensor++) {
        take_diagonals(in, tensor, false);
        match_lengths(in, lengths, tensor);
        tensor->array = bale_build_cast(
            in, tensor->array, count > 1 && bale_is_small_float(dtype) ? BALE_FLOAT32 : dtype);
    }
    return bale_build_cast(in, bale_build_contraction(in, tensors, count, &result), dtype);
}

bool bale_einsum_sums(const char *subscripts) {
    const char *result = strstr(subscripts, "->");
    for (const char *at = subscripts; *at && at != result; at++)
        if (is_letter(*at) && (result ? !strchr(result, *at) : strchr(at + 1, *at) != NULL))
            return true;
    return false;
}
