/* A reducer whose state is one running value. It is included once for each, with:
 *   NAME       the prefix of the functions made here
 *   COMBINE    what combines two values, of either type below
 *   NEUTRAL    the value that COMBINE ignores
 *   State      the type of the running value
 *   Partial    a type that holds the result for one run
 *   LANES      how many partial results a row keeps; 1 where the order cannot matter
 *   TAKE       optional: what an element counts as
 *   BEST_ZERO  optional: the zero that wins a tie in a row or a merge, whatever their order
 *   ROWS_ONLY  optional: leaves out the function for columns */

#ifndef FEWEST_LANES
#define FEWEST_LANES 16

BALE_INLINE bool same_bits(T a, T b) {
    U x, y;
    memcpy(&x, &a, sizeof x);
    memcpy(&y, &b, sizeof y);
    return x == y;
}
#endif

#ifndef TAKE
#define TAKE clean
#endif

/* The result of combining a state and some elements, with the right sign if it is zero. */
BALE_INLINE State JOIN(NAME, _settle)(State result, State state, const T *x, size_t count) {
#ifdef BEST_ZERO
    if (result != 0 || same_bits(result, BEST_ZERO))
        return result;
    U found = same_bits(state, BEST_ZERO);
    for (size_t i = 0; i < count; i++)
        found |= same_bits(x[i], BEST_ZERO);
    return found ? BEST_ZERO : result;
#else
    (void)state, (void)x, (void)count;
    return result;
#endif
}

static void JOIN(NAME, _rows)(bale_states states, const void *data, size_t rows, size_t width,
                              bool first) {
    State *state = states.data;
    const T *x = data;
    for (size_t row = 0; row < rows; row++, x += width) {
        Partial total = NEUTRAL;
        size_t at = 0;
        if (LANES > 1 && width >= FEWEST_LANES) {
            Partial lane[LANES];
            for (size_t i = 0; i < LANES; i++)
                lane[i] = NEUTRAL;
            for (; at + LANES <= width; at += LANES) {
                ROLLED
                for (size_t i = 0; i < LANES; i++)
                    lane[i] = COMBINE(lane[i], (Partial)TAKE(x[at + i]));
            }
            UNROLLED
            for (size_t half = LANES / 2; half > 0; half /= 2) {
                for (size_t i = 0; i < half; i++)
                    lane[i] = COMBINE(lane[i], lane[i + half]);
                if (half < FEWEST_LANES || at + half > width)
                    continue;
                ROLLED
                for (size_t i = 0; i < half; i++)
                    lane[i] = COMBINE(lane[i], (Partial)TAKE(x[at + i]));
                at += half;
            }
            total = lane[0];
        }
        for (; at < width; at++)
            total = COMBINE(total, (Partial)TAKE(x[at]));
        const State before = first ? (State)total : state[row];
        state[row] =
            JOIN(NAME, _settle)(first ? before : COMBINE(before, (State)total), before, x, width);
    }
}

#ifndef ROWS_ONLY
static void JOIN(NAME, _columns)(bale_states states, const void *data, size_t rows, size_t width,
                                 bool first) {
    State *restrict state = states.data;
    const T *restrict x = data;
    for (size_t i = 0; first && i < width; i++)
        state[i] = (State)NEUTRAL;
    for (size_t row = 0; row < rows; row++, x += width)
        for (size_t i = 0; i < width; i++)
            state[i] = COMBINE(state[i], (State)TAKE(x[i]));
}
#endif

static void JOIN(NAME, _merge)(bale_states into, bale_states from, size_t count, double earlier,
                               double later) {
    (void)earlier, (void)later;
    State *restrict state = into.data;
    const State *restrict other = from.data;
    for (size_t i = 0; i < count; i++)
        state[i] = JOIN(NAME, _settle)(COMBINE(state[i], other[i]), state[i], NULL, 0);
}

#undef NAME
#undef COMBINE
#undef NEUTRAL
#undef State
#undef Partial
#undef LANES
#undef TAKE
#undef BEST_ZERO
#undef ROWS_ONLY
