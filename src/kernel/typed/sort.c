/* Sorting keys and selecting among them, with no branch that depends on a single key. */
#include "kernel/typed/typed.h"

#ifdef __AVX2__
#include "kernel/typed/sort_vectors.h"
#endif

enum { FEW = 32, MOST_BITS = 11 };

/* Each key's place is the number of keys that come before it. That is quadratic, but it
 * vectorizes. */
BALE_INLINE void sort_by_counting(T *keys, uint32_t *order, size_t count, size_t width) {
    S own[FEW], place[FEW];
    uint32_t former[FEW];
    const T top = ~((T)-1 >> 1); /* vectors compare signed */
    for (size_t i = 0; i < width; i++)
        own[i] = place[i] = 0;
    for (size_t i = 0; i < count; i++)
        own[i] = (S)(keys[i] ^ top);
    for (S other = 0; other < (S)count; other++) {
        const S key = own[other];
        ROLLED
        for (S i = 0; i < (S)width; i++)
            place[i] += (key < own[i]) | ((key == own[i]) & (other < i));
    }
    for (size_t i = 0; i < count; i++)
        keys[place[i]] = (T)own[i] ^ top;
    for (size_t i = 0; order && i < count; i++)
        former[i] = order[i];
    for (size_t i = 0; order && i < count; i++)
        order[place[i]] = former[i];
}

static void sort_few(T *keys, uint32_t *order, size_t count) {
    if (count > 16)
        sort_by_counting(keys, order, count, FEW);
    else if (count > 8)
        sort_by_counting(keys, order, count, 16);
    else if (count > 1)
        sort_by_counting(keys, order, count, 8);
}

typedef struct items {
    T *keys;
    uint32_t *order;
} items;

/* A stable pass by one digit of `key - low`. Leaves in `ends` where each digit's keys end. */
static void distribute(items to, items from, size_t count, T low, int shift, int bits,
                       uint32_t *ends) {
    const T mask = ((T)1 << bits) - 1;
    memset(ends, 0, sizeof *ends << bits);
    for (size_t i = 0; i < count; i++)
        ends[(from.keys[i] - low) >> shift & mask]++;
    for (uint32_t digit = 0, total = 0; digit <= mask; digit++) {
        const uint32_t own = ends[digit];
        ends[digit] = total;
        total += own;
    }
    for (size_t i = 0; !from.order && i < count; i++)
        to.keys[ends[(from.keys[i] - low) >> shift & mask]++] = from.keys[i];
    for (size_t i = 0; from.order && i < count; i++) {
        const uint32_t at = ends[(from.keys[i] - low) >> shift & mask]++;
        to.keys[at] = from.keys[i];
        to.order[at] = from.order[i];
    }
}

static void copy_items(items to, items from, size_t count) {
    memcpy(to.keys, from.keys, count * sizeof(T));
    if (from.order)
        memcpy(to.order, from.order, count * sizeof(uint32_t));
}

static int bit_length(uint64_t x) { return 64 - __builtin_clzll(x); }

/* Less `least`, the keys differ only in the bits from `bottom` to just below `top`. False if they
 * are sorted already. */
static bool survey(T *least, int *bottom, int *top, const T *keys, size_t count) {
    T low = keys[0], high = low, descents = 0, varying = 0;
    for (size_t i = 1; i < count; i++) {
        low = keys[i] < low ? keys[i] : low;
        high = keys[i] > high ? keys[i] : high;
        descents += keys[i] < keys[i - 1];
        varying |= keys[i] ^ keys[i - 1];
    }
    if (!descents)
        return false;
    *least = low;
    *bottom = __builtin_ctzll(varying);
    *top = bit_length(high - low);
    return true;
}

/* Digits span only the bits in which the keys differ. If three cover them, they are taken from the
 * lowest up; otherwise the highest splits the keys into groups that are sorted on their own. */
static void sort_items(items own, items spare, size_t count) {
    if (count <= FEW) {
        sort_few(own.keys, own.order, count);
        return;
    }
    int bottom, top;
    T low;
    if (!survey(&low, &bottom, &top, own.keys, count))
        return;
    uint32_t ends[1 << MOST_BITS];
    const int bits = (int)bale_min(bit_length(count) - 2, MOST_BITS);
    const int passes = (top - bottom + bits - 1) / bits;
    if (passes <= 3) {
        const int each = (top - bottom + passes - 1) / passes;
        for (int pass = 0; pass < passes; pass++)
            distribute(pass % 2 ? own : spare, pass % 2 ? spare : own, count, low,
                       bottom + pass * each, each, ends);
        if (passes % 2)
            copy_items(own, spare, count);
        return;
    }
    distribute(spare, own, count, low, top - bits, bits, ends);
    copy_items(own, spare, count);
    for (uint32_t digit = 0, start = 0; start < count; start = ends[digit++])
        if (ends[digit] - start > 1)
            sort_items((items){own.keys + start, own.order ? own.order + start : NULL}, spare,
                       ends[digit] - start);
}

#ifdef __AVX2__
static T middle_of(const T *keys, size_t step) {
    const T a = keys[0], b = keys[step], c = keys[2 * step], low = a < b ? a : b,
            high = a < b ? b : a;
    const T capped = c < high ? c : high;
    return capped > low ? capped : low;
}

/* The keys move between `own` and `spare`, and end in `sorted`, which is one of the two. Ranges
 * that keep splitting badly go to the radix sort. */
static void quicksort(T *sorted, T *own, T *spare, size_t count, int splits_left) {
    if (count <= NETWORK) {
        sort_by_network(sorted, own, count);
        return;
    }
    if (splits_left == 0) {
        sort_items((items){own}, (items){spare}, count);
        memmove(sorted, own, count * sizeof(T));
        return;
    }
    const size_t step = count / 9;
    const T *first = own + step / 2;
    const T middles[] = {middle_of(first, 3 * step), middle_of(first + step, 3 * step),
                         middle_of(first + 2 * step, 3 * step)};
    const T pivot = middle_of(middles, 1);
    size_t below = partition(spare, own, count, pivot);
    if (below) {
        quicksort(sorted, spare, own, below, splits_left - 1);
    } else { /* the pivot is the least key, and all its copies are done */
        below = pivot == (T)-1 ? count : partition(spare, own, count, pivot + 1);
        memmove(sorted, spare, below * sizeof(T));
    }
    quicksort(sorted + below, spare + below, own + below, count - below, splits_left - 1);
}
#endif

static void sort(void *keys, uint32_t *order, size_t count, void *scratch) {
#ifdef __AVX2__
    /* The radix sort wins where the keys differ in few bits. */
    int bottom = 0, top = BITS;
    if (!order && count > 4 * NETWORK && !survey(&(T){0}, &bottom, &top, keys, count))
        return;
    if (!order && count > 4 && top - bottom > MOST_BITS * (BITS / 32)) {
        quicksort(keys, keys, scratch, count, 2 * bit_length(count));
        return;
    }
#endif
    for (size_t i = 0; order && i < count; i++)
        order[i] = (uint32_t)i;
    sort_items((items){keys, order},
               (items){scratch, order ? (uint32_t *)((T *)scratch + count) : NULL}, count);
}

static size_t count_up_to(const void *keys, size_t count, uint64_t limit) {
    const T *x = keys;
    T total = 0;
    UNROLLED
    for (size_t i = 0; i < count; i++)
        total += x[i] <= (T)limit;
    return total;
}

static uint64_t least_above(const void *keys, size_t count, uint64_t limit) {
    const T *x = keys, next = (T)limit + 1;
    T gap = (T)-1; /* the keys up to the limit wrap around, beyond all others */
    for (size_t i = 0; i < count; i++)
        gap = x[i] - next < gap ? x[i] - next : gap;
    return next + gap;
}

/* Copies the keys from `low` to just before `low + width`, which may be done in place. Most groups
 * of keys have none, and a vector tells. */
static size_t keep_between(T *kept, const T *keys, size_t count, T low, T width) {
    size_t total = 0, at = 0;
#ifdef __AVX2__
    enum { PER_VECTOR = 32 / sizeof(T) };
    typedef T Vector __attribute__((vector_size(32)));
    typedef float Signs __attribute__((vector_size(32)));
    for (; at + 8 * PER_VECTOR <= count; at += 8 * PER_VECTOR) {
        uint64_t inside = 0;
        UNROLLED
        for (size_t i = 0; i < 8; i++) {
            Vector x;
            memcpy(&x, keys + at + i * PER_VECTOR, sizeof x);
            inside |= (uint64_t)__builtin_ia32_movmskps256((Signs)(x - low < width)) << 8 * i;
        }
        for (inside &= BITS == 32 ? UINT64_MAX : UINT64_MAX / 3; inside; inside &= inside - 1)
            kept[total++] = keys[at + (size_t)__builtin_ctzll(inside) / (BITS / 32)];
    }
#endif
    for (; at < count; at++) {
        const T key = keys[at];
        kept[total] = key;
        total += key - low < width;
    }
    return total;
}

/* Counting finds the two neighbours in a small sorted sample that the answer lies between. Only the
 * keys between those go on to the next round. */
static uint64_t select_key(const void *keys, size_t count, size_t place, void *scratch) {
    const T *x = keys;
    T sample[FEW];
    uint32_t seed = 1;
    while (count > FEW) {
        const size_t size = count > 512 ? FEW - 1 : count > 96 ? 15 : 7;
        for (size_t i = 0; i < size; i++)
            sample[i] = x[(seed = seed * 1664525 + 1013904223) * count >> 32];
        sort_few(sample, NULL, size);
        size_t upper = 0, below = 0;
        for (size_t half = (size + 1) / 2; half > 0; half /= 2) {
            const size_t found = count_up_to(x, count, sample[upper + half - 1]);
            below = found <= place ? found : below;
            upper += found <= place ? half : 0;
        }
        const T low = upper ? sample[upper - 1] + 1 : 0, high = upper < size ? sample[upper] : 0;
        count = keep_between(scratch, x, count, low, high - low);
        place -= below;
        if (place >= count)
            return high;
        x = scratch;
    }
    memcpy(sample, x, count * sizeof(T));
    sort_few(sample, NULL, count);
    return sample[place];
}

INSTALLER(sort) {
    bale_key_kernels *own = &kernels->keys[THIS_TYPE];
    own->sort = sort;
    own->select = select_key;
    own->count_up_to = count_up_to;
    own->least_above = least_above;
#ifdef __AVX2__
    own->keep = keep;
#endif
}
