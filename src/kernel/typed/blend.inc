/* The kernel of a `bale_blend`. It is included once for each type of result, with:
 *   NAME  the prefix of the functions made here
 *   Out   the type of the results, and of all arithmetic but the difference */

BALE_INLINE Out JOIN(NAME, _one)(T a, T b, Out weight, bool same) {
    return (Out)a + (same ? weight : (Out)(b - a) * weight);
}

static void JOIN(NAME, _row)(Out *restrict out, const T *a, const T *b, Out weight, size_t width) {
    if (a == b)
        for (size_t i = 0; i < width; i++)
            out[i] = JOIN(NAME, _one)(a[i], a[i], weight, true);
    else
        for (size_t i = 0; i < width; i++)
            out[i] = JOIN(NAME, _one)(a[i], b[i], weight, false);
}

/* A group of columns keeps its taps in registers while it goes down a band of rows. */
static void JOIN(NAME, _columns)(Out *restrict out, const T *in, const bale_blend *work,
                                 size_t rows) {
    size_t at = 0;
    for (; at + GROUP <= work->count; at += GROUP) {
        const picker taps = picker_of(work->low + at, work->high + at);
        Out weight[GROUP];
        S same[GROUP];
        for (size_t i = 0; i < GROUP; i++) {
            weight[i] = (Out)work->weight[at + i];
            same[i] = work->low[at + i] == work->high[at + i];
        }
        for (size_t row = 0; row < rows; row++) {
            T a[GROUP], b[GROUP];
            pick(a, b, in + row * work->length, &taps);
            ROLLED
            for (size_t i = 0; i < GROUP; i++)
                out[row * work->count + at + i] = JOIN(NAME, _one)(a[i], b[i], weight[i], same[i]);
        }
    }
    for (size_t row = 0; row < rows; row++, in += work->length, out += work->count)
        for (size_t i = at; i < work->count; i++)
            out[i] = JOIN(NAME, _one)(in[work->low[i]], in[work->high[i]], (Out)work->weight[i],
                                      work->low[i] == work->high[i]);
}

static void NAME(void *results, const void *data, const bale_blend *work) {
    const size_t inner = work->inner, step = inner == 1 ? BAND : 1;
    for (size_t first = 0; first < work->outer; first += step) {
        const T *in = (const T *)data + first * work->length * inner;
        Out *out = (Out *)results + first * work->count * inner;
        if (inner == 1)
            JOIN(NAME, _columns)
        (out, in, work, work->outer - first < BAND ? work->outer - first : BAND);
        for (size_t i = 0; inner > 1 && i < work->count; i++)
            JOIN(NAME, _row)
        (out + i * inner, in + (size_t)work->low[i] * inner, in + (size_t)work->high[i] * inner,
         (Out)work->weight[i], inner);
    }
}

#undef NAME
#undef Out
