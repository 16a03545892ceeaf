#include "ops/linalg/blocked.h"

#include "base/util.h"
#include "ops/linalg/cancellation.h"
#include "ops/linalg/openblas.h"

#include <cblas.h>
#include <lapacke.h>

#define SYMBOLS(X)                                                                                 \
    BALE_LAPACK_BOTH(X, potrf)                                                                     \
    BALE_LAPACK_BOTH(X, getrf)                                                                     \
    BALE_LAPACK_BOTH(X, getrs)                                                                     \
    BALE_LAPACK_BOTH(X, gesv)                                                                      \
    BALE_LAPACK_BOTH(X, laswp)                                                                     \
    X(BALE_BLAS(cblas_dtrsm))                                                                      \
    X(BALE_BLAS(cblas_ztrsm))

static struct { SYMBOLS(BALE_SYMBOL_POINTER) } lapack;

/* A matrix up to the second order is one block. */
enum { BLOCK = 256, ONE_BLOCK = 1024 };

bale_status bale_blocked_prepare(bale_error *error) {
    static bale_library library = {BALE_OPENBLAS_LIBRARY, SYMBOLS(BALE_SYMBOL_NAME), &lapack};
    return bale_openblas_load(&library, error);
}

static void *at(const bale_problem *p, void *matrix, int64_t row, int64_t column) {
    return (uint8_t *)matrix + (column * p->n + row) * (p->is_complex ? 16 : 8);
}

static int block_from(const bale_problem *p, int first) {
    return p->n <= ONE_BLOCK ? p->n : (int)bale_min(BLOCK, p->n - first);
}

/* Solves for the block to the right of the diagonal one at `j`, or else for that below it. */
static void divide(const bale_problem *p, int j, int width, bool right, CBLAS_UPLO half,
                   CBLAS_TRANSPOSE option, CBLAS_DIAG diagonal) {
    const int rest = p->n - j - width, m = right ? width : rest, n = right ? rest : width;
    const CBLAS_SIDE side = right ? CblasLeft : CblasRight;
    void *triangle = at(p, p->a, j, j);
    void *block = right ? at(p, p->a, j, j + width) : at(p, p->a, j + width, j);
    if (p->is_complex)
        lapack.BALE_BLAS(cblas_ztrsm)(CblasColMajor, side, half, option, diagonal, m, n,
                                      (const double[]){1, 0}, triangle, p->n, block, p->n);
    else
        lapack.BALE_BLAS(cblas_dtrsm)(CblasColMajor, side, half, option, diagonal, m, n, 1,
                                      triangle, p->n, block, p->n);
}

/* Right-looking: each panel updates all that is to its right. */
bool bale_blocked_lu(const bale_problem *p, int *pivots) {
    const int n = p->n;
    for (int j = 0, end; j < n; j = end) {
        const int width = block_from(p, j);
        end = j + width;
        if (BALE_LAPACK_EITHER(p, getrf, n - j, width, at(p, p->a, j, j), n, pivots + j))
            return false;
        for (int i = j; i < end; i++)
            pivots[i] += j;
        if (j > 0)
            BALE_LAPACK_EITHER(p, laswp, j, p->a, n, j + 1, end, pivots, 1);
        if (end == n)
            break;
        BALE_LAPACK_EITHER(p, laswp, n - end, at(p, p->a, 0, end), n, j + 1, end, pivots, 1);
        divide(p, j, width, true, CblasLower, CblasNoTrans, CblasUnit);
        bale_subtract_product(p->is_complex, "NN", n - end, n - end, width, at(p, p->a, end, j),
                              at(p, p->a, j, end), at(p, p->a, end, end), n);
    }
    return true;
}

bool bale_blocked_solve(const bale_problem *p, int *pivots) {
    const int n = p->n, width = bale_strip_width((p->is_complex ? 4.0 : 1.0) * n * n);
    if (n <= ONE_BLOCK && p->k <= width)
        return BALE_LAPACK_EITHER(p, gesv, n, p->k, p->a, n, pivots, p->b, n) == 0;
    if (!bale_blocked_lu(p, pivots))
        return false;
    for (int64_t first = 0; first < p->k; first += width) {
        bale_checkpoint();
        BALE_LAPACK_EITHER(p, getrs, 'N', n, (int)bale_min(width, p->k - first), p->a, n, pivots,
                           at(p, p->b, 0, first), n);
    }
    return true;
}

/* Left-looking: each panel is updated by all before it. The other half of a diagonal block changes
 * too, but is never read. */
bool bale_blocked_cholesky(const bale_problem *p) {
    const int n = p->n;
    const bool upper = p->option == 'U';
    for (int j = 0, width; j < n; j += width) {
        width = block_from(p, j);
        void *done = upper ? at(p, p->a, 0, j) : at(p, p->a, j, 0), *corner = at(p, p->a, j, j);
        if (j > 0)
            bale_subtract_product(p->is_complex, upper ? "CN" : "NC", upper ? width : n - j,
                                  upper ? n - j : width, j, done, done, corner, n);
        if (BALE_LAPACK_EITHER(p, potrf, p->option, width, corner, n))
            return false;
        if (j + width < n)
            divide(p, j, width, upper, upper ? CblasUpper : CblasLower, CblasConjTrans,
                   CblasNonUnit);
    }
    return true;
}
