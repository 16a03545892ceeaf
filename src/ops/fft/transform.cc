/* Compiled once for each instruction set, with KERNELS as the name of its table. */
#include "ops/fft/transform.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

namespace {

/* pocketfft's arrays come from the plan's room, and so from the context's allocator. The latest can
 * be given back at once; the others go when a batch is done. */
struct arena {
    char *top, *end, *latest;
};

thread_local arena *current;

/* Within the library, these hide the standard ones. */
namespace detail {

void *malloc(size_t size) {
    size = (size + 63) / 64 * 64;
    if (size > size_t(current->end - current->top))
        throw std::bad_alloc();
    current->latest = current->top;
    current->top += size;
    return current->latest;
}

void free(void *memory) {
    if (memory && memory == current->latest)
        current->top = current->latest;
}

} // namespace detail
} // namespace

/* In a namespace without a name, what is not used is not compiled, and the instruction sets share
 * no function. */
#define pocketfft
#define POCKETFFT_CACHE_SIZE 0
#define POCKETFFT_NO_MULTITHREADING
#if __has_include(<pocketfft.hpp>) /* Pythran's name for it */
#include <pocketfft.hpp>
#else
#include <pocketfft_hdronly.h>
#endif

struct bale_fft_plan {};

namespace {

using detail::cmplx;

#ifdef __AVX2__
constexpr int VECTOR_BYTES = 32;
#else
constexpr int VECTOR_BYTES = 16;
#endif

/* Twiddle factors are products of two that are computed: one from a table of this many. */
constexpr int FINE_TURNS = 32;

template <typename T, int N> struct pack_of {
    typedef T type __attribute__((vector_size(N * sizeof(T))));
    static void set(type &pack, int lane, T value) { pack[lane] = value; }
    static T get(const type &pack, int lane) { return pack[lane]; }
};

template <typename T> struct pack_of<T, 1> {
    typedef T type;
    static void set(T &pack, int, T value) { pack = value; }
    static T get(T pack, int) { return pack; }
};

/* A batch as `N` lanes. Where it has fewer, its last slice fills the rest. */
template <typename T, int N> struct lanes {
    using access = pack_of<T, N>;
    using pack = typename access::type;
    const uint8_t *from[N];
    uint8_t *to[N];
    int64_t turn[N], from_stride, to_stride;

    explicit lanes(const bale_fft_batch &batch)
        : from_stride(batch.from_stride), to_stride(batch.to_stride) {
        for (int lane = 0; lane < N; lane++) {
            const int slice = std::min(lane, batch.count - 1);
            from[lane] = batch.from[slice];
            to[lane] = batch.to[slice];
            turn[lane] = batch.turn[slice];
        }
    }

    /* Part 1 is the imaginary one. */
    pack load(int64_t index, size_t part = 0) const {
        pack values = {};
#pragma GCC unroll 8
        for (int lane = 0; lane < N; lane++) {
            T value;
            std::memcpy(&value, from[lane] + index * from_stride + part * sizeof value,
                        sizeof value);
            access::set(values, lane, value);
        }
        return values;
    }

    void store(int64_t index, pack values) const {
#pragma GCC unroll 8
        for (int lane = 0; lane < N; lane++) {
            const T value = access::get(values, lane);
            std::memcpy(to[lane] + index * to_stride, &value, sizeof value);
        }
    }

    void store(int64_t index, cmplx<pack> values) const {
#pragma GCC unroll 8
        for (int lane = 0; lane < N; lane++) {
            const T value[] = {access::get(values.r, lane), access::get(values.i, lane)};
            std::memcpy(to[lane] + index * to_stride, value, sizeof value);
        }
    }

    cmplx<pack> twiddle(int64_t index, const bale_transform &work) const {
        cmplx<pack> factors = {pack{}, pack{}};
        for (int lane = 0; lane < N; lane++) {
            int64_t steps = work.inverse ? index * turn[lane] : -index * turn[lane];
            steps -= 2 * steps / work.period * work.period;
            const double angle = 2 * M_PI * double(steps) / double(work.period);
            access::set(factors.r, lane, T(std::cos(angle)));
            access::set(factors.i, lane, T(std::sin(angle)));
        }
        return factors;
    }

    /* Stores a complex result, whose element `k` is `element(k)`. */
    template <typename F> void store_all(const bale_transform &work, F element) const {
        const int64_t count = work.wanted;
        if (!work.period) {
            for (int64_t k = 0; k < count; k++)
                store(k, element(k));
            return;
        }
        cmplx<pack> fine[FINE_TURNS];
        for (int k = 0; k < FINE_TURNS; k++)
            fine[k] = twiddle(k, work);
        for (int64_t first = 0; first < count; first += FINE_TURNS) {
            const cmplx<pack> coarse = twiddle(first, work);
            for (int64_t k = first; k < std::min(first + FINE_TURNS, count); k++)
                store(k, element(k) * (coarse * fine[k - first]));
        }
    }
};

/* An inverse transform is the forward one with both sides conjugated. Here and below, adding zero
 * leaves no negative zero, with which the phase of -1 would be -pi. */
template <typename T, int N>
void run_complex(const detail::pocketfft_c<T> &fft, const bale_transform &work,
                 const bale_fft_batch &batch) {
    using pack = typename lanes<T, N>::pack;
    const lanes<T, N> slices(batch);
    const T sign = work.inverse ? -1 : 1, scale = T(work.scale);
    detail::arr<cmplx<pack>> line{size_t(work.length)};
    cmplx<pack> *const x = line.data();
    for (int64_t i = 0, given = work.given; i < given; i++)
        x[i] = {slices.load(i), slices.load(i, 1) * sign};
    std::fill(x + work.given, x + work.length, cmplx<pack>{pack{}, pack{}});
    fft.exec(x, 1, true);
    slices.store_all(work, [=](int64_t k) {
        return cmplx<pack>{x[k].r * scale, x[k].i * (scale * sign) + T(0)};
    });
}

/* FFTPACK's form of half a spectrum is r0, r1, i1, r2, i2, ..., without the parts that are zero. */
template <typename T, int N>
void run_real(const detail::pocketfft_r<T> &fft, const bale_transform &work,
              const bale_fft_batch &batch) {
    using pack = typename lanes<T, N>::pack;
    const lanes<T, N> slices(batch);
    const int64_t n = work.length, given = work.given;
    const bool forward = work.type == BALE_FFT_FROM_REAL;
    const T sign = work.inverse == forward ? -1 : 1, scale = T(work.scale);
    detail::arr<pack> line{size_t(n + 2)};
    pack *const pairs = line.data(), *const x = pairs + 1;
    if (forward) {
        for (int64_t i = 0; i < given; i++)
            x[i] = slices.load(i);
        std::fill(x + given, x + n + 1, pack{});
        fft.exec(x, 1, true);
        pairs[0] = std::exchange(x[0], pack{});
        slices.store_all(work, [=](int64_t k) {
            const bool mirrored = 2 * k > n;
            const pack *pair = pairs + 2 * (mirrored ? n - k : k);
            return cmplx<pack>{pair[0] * scale,
                               pair[1] * (mirrored ? -scale * sign : scale * sign) + T(0)};
        });
    } else {
        for (int64_t k = 0; k < given; k++) {
            pairs[2 * k] = slices.load(k);
            pairs[2 * k + 1] = slices.load(k, 1) * sign;
        }
        std::fill(pairs + 2 * given, x + n + 1, pack{});
        x[0] = pairs[0];
        fft.exec(x, 1, false);
        for (int64_t i = 0; i < n; i++)
            slices.store(i, x[i] * scale);
    }
}

template <typename T> struct precision {
    static constexpr int N = VECTOR_BYTES / sizeof(T);
    std::unique_ptr<detail::pocketfft_c<T>> complex;
    std::unique_ptr<detail::pocketfft_r<T>> real;

    void open(const bale_transform &work) {
        if (work.type == BALE_FFT_COMPLEX)
            complex = std::make_unique<detail::pocketfft_c<T>>(size_t(work.length));
        else
            real = std::make_unique<detail::pocketfft_r<T>>(size_t(work.length));
    }

    void run(const bale_transform &work, const bale_fft_batch &batch) const {
        if (complex)
            (batch.count > 1 ? run_complex<T, N> : run_complex<T, 1>)(*complex, work, batch);
        else
            (batch.count > 1 ? run_real<T, N> : run_real<T, 1>)(*real, work, batch);
    }
};

struct plan : bale_fft_plan {
    bale_transform work;
    arena memory;
    precision<float> floats;
    precision<double> doubles;
};

/* A length with a large prime factor may be padded to `padded` for Bluestein's method. */
int64_t room_for(const bale_transform *work, int lanes) {
    const size_t n = size_t(work->length), factor = detail::util::largest_prime_factor(n);
    const size_t padded = factor * factor > n ? detail::util::good_size_cmplx(2 * n - 1) : 0;
    const size_t pair = work->single ? 8 : 16;
    const size_t item = padded || work->type == BALE_FFT_COMPLEX ? pair : pair / 2;
    const size_t tables = (n + 3 * padded) * item + 256 * size_t(std::sqrt(double(n)));
    return int64_t(tables + 2 * (n + padded) * item * size_t(lanes) + 8192);
}

bale_fft_plan *open_plan(const bale_transform *work, void *room, int64_t size) {
    plan *self = new (room) plan{};
    self->work = *work;
    self->memory = {reinterpret_cast<char *>(self + 1), static_cast<char *>(room) + size, nullptr};
    current = &self->memory;
    try {
        work->single ? self->floats.open(*work) : self->doubles.open(*work);
        return self;
    } catch (const std::bad_alloc &) {
        return nullptr;
    }
}

bool run_plan(bale_fft_plan *handle, const bale_fft_batch *batch) {
    plan *self = static_cast<plan *>(handle);
    arena rest = self->memory;
    current = &rest;
    try {
        self->work.single ? self->floats.run(self->work, *batch)
                          : self->doubles.run(self->work, *batch);
        return true;
    } catch (const std::bad_alloc &) {
        return false;
    }
}

void close_plan(bale_fft_plan *handle) {
    plan *self = static_cast<plan *>(handle);
    current = &self->memory;
    self->~plan();
}

} // namespace

const bale_fft_kernels KERNELS = {VECTOR_BYTES, room_for, open_plan, run_plan, close_plan};
