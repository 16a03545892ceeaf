/* Each label gets an axis of one large product, those of the result first. */
#include "ops/linalg/einsum.h"

#include "ops/reduce/statistics.h"

/* A letter is its own label. The axes of an ellipsis have 1, 2, ... from the right. */
enum { LABELS = 128 };

typedef struct term {
    int ndim;
    uint8_t labels[BALE_MAX_DIMS];
} term;

static bool is_letter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

static int letters_in(const char *text) {
    int count = 0;
    for (; *text && *text != ',' && *text != '-'; text++)
        count += is_letter(*text);
    return count;
}

static void add_label(bale_builder *in, term *self, int label) {
    if (memchr(self->labels, label, (size_t)self->ndim))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "a term repeats '%c'; take the diagonal first", label);
    else if (bale_build_allows(in, self->ndim + 1))
        self->labels[self->ndim++] = (uint8_t)label;
}

/* Reads up to a comma, an arrow or the end. An ellipsis stands for `hidden` axes. */
static term read_term(bale_builder *in, const char **text, int hidden) {
    term self = {0};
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

static term read_result(bale_builder *in, const char *text, const int *uses) {
    int hidden = 0;
    while (hidden < BALE_MAX_DIMS && uses[hidden + 1])
        hidden++;
    term self = {0};
    if (*text) {
        text += 2;
        self = read_term(in, &text, hidden);
    } else {
        self = read_term(in, &(const char *){"..."}, hidden);
        for (int label = 'A'; label <= 'z'; label++)
            if (uses[label] == 1)
                add_label(in, &self, label);
    }
    bool valid = !*text && (!hidden || memchr(self.labels, 1, (size_t)self.ndim));
    for (int axis = 0; axis < self.ndim; axis++)
        valid &= uses[self.labels[axis]] > 0;
    if (!valid)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the result needs one term, with the operands' ellipsis and no new subscript");
    return self;
}

/* Gives the operand the axes of `all`. */
static bale_array *spread(bale_builder *in, bale_array *operand, const term *own, const term *all) {
    int order[BALE_MAX_DIMS], count = 0;
    bale_axes lacking = 0;
    for (int axis = 0; axis < all->ndim; axis++) {
        const uint8_t *found = memchr(own->labels, all->labels[axis], (size_t)own->ndim);
        if (found)
            order[count++] = (int)(found - own->labels);
        else
            lacking |= bale_axis_set(axis);
    }
    return bale_build_expand(in, bale_build_permute(in, operand, order), lacking);
}

bale_array *bale_build_einsum(bale_builder *in, const char *subscripts, bale_array *const *operands,
                              int64_t count) {
    term *terms = bale_build_memory(in, count + 1, sizeof *terms);
    int uses[LABELS] = {0};
    int64_t read = 0;
    for (bool more = true; terms && more && read < count; read++) {
        const int ndim = operands[read]->shape.ndim;
        terms[read] = read_term(in, &subscripts, ndim - letters_in(subscripts));
        if (terms[read].ndim != ndim)
            BALE_REFUSE(in, BALE_ERROR_VALUE, "operand %lld has %d dimensions, but %d subscripts",
                        (long long)read, ndim, terms[read].ndim);
        for (int axis = 0; axis < terms[read].ndim; axis++)
            uses[terms[read].labels[axis]]++;
        more = *subscripts == ',';
        subscripts += more && read + 1 < count;
    }
    if (!terms || !count || read < count || *subscripts == ',')
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "it needs one operand for each term");
    term all = read_result(in, subscripts, uses);
    const int kept = all.ndim;
    for (int label = 1; label < LABELS; label++)
        if (uses[label] && !memchr(all.labels, label, (size_t)all.ndim))
            add_label(in, &all, label);
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    const bale_dtype *dtype = operands[0]->dtype;
    for (int64_t i = 0; i < count; i++)
        if (!strchr("biufc", operands[i]->dtype->kind))
            return BALE_REFUSE(in, BALE_ERROR_TYPE, "it takes numbers, not %s",
                               operands[i]->dtype->name);
    for (int64_t i = 1; i < count; i++)
        dtype = bale_promote(dtype, operands[i]->dtype);
    bale_array *product = NULL;
    for (int64_t i = 0; i < count; i++) {
        bale_array *factor = bale_build_cast(in, spread(in, operands[i], &terms[i], &all), dtype);
        product = product ? BALE_BINARY(in, multiply, product, factor) : factor;
    }
    return bale_build_cast(in, bale_build_reduced(in, "sum", product, ~bale_all_axes(kept)), dtype);
}
