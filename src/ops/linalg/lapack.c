#include "ops/linalg/lapack.h"

#include "base/util.h"
#include "ops/linalg/blocked.h"
#include "ops/linalg/cancellation.h"
#include "ops/linalg/matrices.h"
#include "ops/linalg/openblas.h"

#include <complex.h>
#include <lapacke.h>
#include <limits.h>
#include <math.h>

#define SYMBOLS(X)                                                                                 \
    BALE_LAPACK_BOTH(X, geev)                                                                      \
    BALE_LAPACK_BOTH(X, geqrf)                                                                     \
    BALE_LAPACK_BOTH(X, geqrt)                                                                     \
    BALE_LAPACK_BOTH(X, gemqrt)                                                                    \
    BALE_LAPACK_BOTH(X, gesdd)                                                                     \
    X(BALE_BLAS(LAPACKE_dorgqr_work))                                                              \
    X(BALE_BLAS(LAPACKE_zungqr_work))                                                              \
    X(BALE_BLAS(LAPACKE_dsyevd_work))                                                              \
    X(BALE_BLAS(LAPACKE_zheevd_work))

static struct { SYMBOLS(BALE_SYMBOL_POINTER) } lapack;

/* Beyond this order, the work space of the decompositions is more than an int can count. */
enum { MOST_ORDER = 23000, QR_BLOCK = 32 };

/* OpenBLAS's factorizations and products each take a buffer under one lock. Up to these numbers of
 * elements, that costs more than the arithmetic of one of them, or of a blocked method. */
enum { TINY_MATRIX = 100, SMALL_MATRIX = 6400 };

static const char not_finite[] = "the matrix has a NaN or an infinity";

bale_status bale_problem_measure(bale_problem *problem, bale_method *method, bale_error *error) {
    static bale_library library = {BALE_OPENBLAS_LIBRARY, SYMBOLS(BALE_SYMBOL_NAME), &lapack};
    BALE_TRY(bale_matrices_prepare(BALE_FLOAT64, error));
    BALE_TRY(bale_openblas_load(&library, error));
    BALE_TRY(bale_blocked_prepare(error));
    BALE_TRY(bale_cancellation_prepare(error));
    method(problem);
    problem->room_size = problem->taken;
    problem->taken = 0;
    if (problem->too_large)
        return BALE_FAIL(error, BALE_ERROR_MEMORY, "a %d by %d matrix is too large for LAPACK",
                         problem->m, problem->n);
    return BALE_OK;
}

static int item_size(const bale_problem *p) { return p->is_complex ? 16 : 8; }
static int least_side(const bale_problem *p) { return p->m < p->n ? p->m : p->n; }

static void *take(bale_problem *p, int64_t count, int size) {
    uint8_t *taken = p->room ? p->room + p->taken : NULL;
    p->taken = bale_size_add(p->taken, bale_size_mul(bale_ceil_div(count, 64 / size), 64));
    return taken;
}

/* The rest of the room, for a routine that tells how much it wants. While that is asked, the
 * routine writes nothing but its answers. */
typedef struct space {
    void *work;
    int count;
    double answer[2];
} space;

static void open_space(space *self, bale_problem *p) {
    *self = (space){self->answer, -1, {0}};
    if (p->room) {
        self->work = p->room + p->taken;
        self->count = (int)((p->room_size - p->taken) / item_size(p));
    }
}

static const char *close_space(const space *self, bale_problem *p, int info, const char *failure) {
    p->too_large |= self->answer[0] < 0 || self->answer[0] > INT_MAX - 64;
    if (!p->room && !p->too_large)
        take(p, (int64_t)self->answer[0], item_size(p));
    return info ? failure : NULL;
}

/* LAPACK prints a complaint about such a matrix, or never ends. */
static bool can_iterate(bale_problem *p) {
    const int64_t count = p->room ? (int64_t)p->m * p->n * (1 + p->is_complex) : 0;
    int finite = 1;
    for (int64_t i = 0; i < count; i++)
        finite &= fabs(((const double *)p->a)[i]) < INFINITY;
    p->too_large = least_side(p) > MOST_ORDER;
    return finite && !p->too_large;
}

static bool is_tiny(const bale_problem *p) { return (int64_t)p->n * (p->n + p->k) <= TINY_MATRIX; }

const char *bale_cholesky_method(bale_problem *p) {
    p->contends = is_tiny(p);
    if (!p->room)
        return NULL;
    if (!bale_blocked_cholesky(p))
        return "the matrix is not positive definite";
    bale_complete_square((bale_matrix){p->a, p->n, p->option == 'U'}, p->n, item_size(p), true);
    return NULL;
}

const char *bale_solve_method(bale_problem *p) {
    p->contends = is_tiny(p);
    int *pivots = take(p, p->n, sizeof *pivots);
    return p->room && !bale_blocked_solve(p, pivots) ? "the matrix is singular" : NULL;
}

static void store(const bale_problem *p, void *place, double complex value) {
    memcpy(place, &value, (size_t)item_size(p));
}

/* The size is kept as a fraction and a power of two, so that it cannot overflow on the way. */
const char *bale_determinant_method(bale_problem *p) {
    p->contends = is_tiny(p);
    int *pivots = take(p, p->n, sizeof *pivots);
    if (!p->room)
        return NULL;
    const bool singular = !bale_blocked_lu(p, pivots);
    double complex sign = !singular;
    double fraction = !singular;
    int64_t power = 0;
    for (int64_t i = 0; i < p->n && !singular; i++) {
        const int64_t at = i * p->n + i;
        const double complex pivot =
            p->is_complex ? ((double complex *)p->a)[at] : ((double *)p->a)[at];
        const double size = cabs(pivot);
        int shifts[2] = {0};
        sign *= p->is_complex ? pivot / size : copysign(1, creal(pivot));
        sign = pivots[i] == i + 1 ? sign : -sign;
        fraction = frexp(fraction * frexp(size, &shifts[0]), &shifts[1]);
        power += shifts[0] + shifts[1];
    }
    const double size = ldexp(fraction, (int)bale_clamp(power, INT_MIN, INT_MAX));
    if (p->out[0]) {
        store(p, p->out[0], sign * size);
        return NULL;
    }
    store(p, p->out[1], sign);
    *(double *)p->out[2] = isnormal(size) ? log(size) : log(fraction) + (double)power * M_LN2;
    return NULL;
}

const char *bale_hermitian_method(bale_problem *p) {
    const int64_t n = p->n;
    if (p->room) /* the other half may hold anything */
        bale_complete_square((bale_matrix){p->a, n, p->option == 'U'}, n, item_size(p), true);
    if (!can_iterate(p))
        return not_finite;
    const char job = p->k ? 'V' : 'N';
    const int integer_count = (int)(3 + 5 * n), real_count = (int)(1 + (5 + 2L * p->k) * n);
    int integer_answer, *integers = take(p, integer_count, sizeof *integers);
    double real_answer, *reals = take(p, p->is_complex ? real_count : 0, sizeof *reals);
    space rest;
    open_space(&rest, p);
    integers = p->room ? integers : &integer_answer;
    const int info = p->is_complex
                         ? BALE_LAPACK(zheevd, job, p->option, p->n, p->a, p->n, p->out[0],
                                       rest.work, rest.count, p->room ? reals : &real_answer,
                                       real_count, integers, integer_count)
                         : BALE_LAPACK(dsyevd, job, p->option, p->n, p->a, p->n, p->out[0],
                                       rest.work, rest.count, integers, integer_count);
    return close_space(&rest, p, info, "the eigenvalues did not converge");
}

/* For a real matrix, the vectors of a conjugate pair come as a real and an imaginary column. */
static void join_pairs(const bale_problem *p, const double *values, const double *vectors) {
    const int64_t n = p->n;
    for (int64_t j = 0; j < n; j++) {
        const double imaginary = values[n + j];
        ((double complex *)p->out[0])[j] = __builtin_complex(values[j], imaginary);
        for (int64_t i = 0; p->k && i < n; i++) {
            const double *own = vectors + j * n + i;
            ((double complex *)p->out[1])[j * n + i] =
                imaginary > 0   ? __builtin_complex(own[0], own[n])
                : imaginary < 0 ? __builtin_complex(own[-n], -own[0])
                                : own[0];
        }
    }
}

const char *bale_eigen_method(bale_problem *p) {
    if (!can_iterate(p))
        return not_finite;
    const char job = p->k ? 'V' : 'N';
    double answer[2], *reals = take(p, 2L * p->n, sizeof *reals);
    double *vectors = take(p, p->is_complex ? 0 : (int64_t)p->n * p->k, sizeof *vectors);
    space rest;
    open_space(&rest, p);
    const int info =
        p->is_complex
            ? BALE_LAPACK(zgeev, 'N', job, p->n, p->a, p->n, p->out[0], NULL, 1, p->out[1], p->n,
                          rest.work, rest.count, p->room ? reals : answer)
            : BALE_LAPACK(dgeev, 'N', job, p->n, p->a, p->n, reals, p->room ? reals + p->n : NULL,
                          NULL, 1, vectors, p->n, rest.work, rest.count);
    if (p->room && !p->is_complex && info == 0)
        join_pairs(p, reals, vectors);
    return close_space(&rest, p, info, "the eigenvalues did not converge");
}

/* Copies `count` elements to the top of a column of `length`, with zeros below. */
static uint8_t *put_column(const bale_problem *p, void *matrix, int64_t column, int64_t length,
                           const void *from, int64_t count) {
    uint8_t *place = (uint8_t *)matrix + column * length * item_size(p);
    memset(place, 0, (size_t)(length * item_size(p)));
    return memcpy(place, from, (size_t)(count * item_size(p)));
}

/* Makes Q from the reflections of the plain form. */
static void expand_reflections(const bale_problem *p, void *scales, void *work) {
    memcpy(p->out[0], p->a, (size_t)p->m * (size_t)(least_side(p) * item_size(p)));
    if (p->is_complex)
        BALE_LAPACK(zungqr, p->m, p->k, least_side(p), p->out[0], p->m, scales, work, p->k);
    else
        BALE_LAPACK(dorgqr, p->m, p->k, least_side(p), p->out[0], p->m, scales, work, p->k);
}

/* Householder's method: plain for small matrices, and otherwise in the recursive form, which is
 * fast for tall ones too. */
const char *bale_qr_method(bale_problem *p) {
    const int least = least_side(p), block = (int)bale_min(least, QR_BLOCK);
    const int64_t size = item_size(p), rows = bale_max(least, p->k);
    void *triangles = take(p, (int64_t)block * least, item_size(p));
    void *work = take(p, block * bale_max(p->n, p->k), item_size(p));
    if (!p->room)
        return NULL;
    const bool plain = !p->b && p->m * bale_max(p->n, p->k) <= SMALL_MATRIX;
    if (plain)
        BALE_LAPACK_EITHER(p, geqrf, p->m, p->n, p->a, p->m, triangles, work, p->n);
    else
        BALE_LAPACK_EITHER(p, geqrt, p->m, p->n, block, p->a, p->m, triangles, block, work);
    for (int64_t j = 0; p->out[1] && j < p->n; j++)
        put_column(p, p->out[1], j, rows, (uint8_t *)p->a + j * p->m * size,
                   bale_min(j + 1, least));
    if (plain && p->k)
        expand_reflections(p, triangles, work);
    if (plain || !p->k)
        return NULL;
    for (int64_t j = 0; j < p->k; j++) {
        if (p->b)
            put_column(p, p->out[0], j, p->m, (uint8_t *)p->b + j * least * size, least);
        else
            store(p, put_column(p, p->out[0], j, p->m, p->a, 0) + j * size, 1);
    }
    BALE_LAPACK_EITHER(p, gemqrt, 'L', 'N', p->m, p->k, least, block, p->a, p->m, triangles, block,
                       p->out[0], p->m, work);
    return NULL;
}

const char *bale_svd_method(bale_problem *p) {
    if (!can_iterate(p))
        return not_finite;
    const int64_t least = least_side(p), most = bale_max(p->m, p->n);
    const int64_t real_count =
        p->option == 'N' ? 7 * least : least * bale_max(5 * least + 5, 2 * most + 2 * least + 1);
    const int vh_rows = p->option == 'A' ? p->n : (int)least;
    int *integers = take(p, 8 * least, sizeof *integers);
    double *reals = take(p, p->is_complex ? real_count : 0, sizeof *reals);
    space rest;
    open_space(&rest, p);
    const int info =
        p->is_complex
            ? BALE_LAPACK(zgesdd, p->option, p->m, p->n, p->a, p->m, p->out[1], p->out[0], p->m,
                          p->out[2], vh_rows, rest.work, rest.count, reals, integers)
            : BALE_LAPACK(dgesdd, p->option, p->m, p->n, p->a, p->m, p->out[1], p->out[0], p->m,
                          p->out[2], vh_rows, rest.work, rest.count, integers);
    return close_space(&rest, p, info, "the singular values did not converge");
}
