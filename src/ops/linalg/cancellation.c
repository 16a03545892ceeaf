/* LAPACK has no way to be stopped. But its routines allocate nothing and take no locks, so they can
 * be left by `longjmp` anywhere but inside BLAS. In bale's own instance of the library, two
 * functions that they call are therefore replaced by ones with a checkpoint:
 *
 *   - `lsame`, which compares options, and which each reflection and each sweep of rotations calls;
 *   - `gemm`, the one call that can itself take long. It is cut into strips of columns.
 *
 * OpenBLAS has its own LU and Cholesky, which call neither. For those there is blocked.c. */
#include "ops/linalg/cancellation.h"

#include "base/os/os.h"
#include "base/util.h"
#include "ops/linalg/openblas.h"

#include <math.h>
#include <setjmp.h>

/* Fortran's interface: all by address, and then the lengths of the strings. */
typedef void gemm(const char *a_option, const char *b_option, const int *m, const int *n,
                  const int *k, const void *alpha, const void *a, const int *a_lead, const void *b,
                  const int *b_lead, const void *beta, void *c, const int *c_lead);
gemm BALE_BLAS(dgemm_), BALE_BLAS(zgemm_);
int BALE_BLAS(lsame_)(const char *a, const char *b, size_t a_length, size_t b_length);
void BALE_BLAS(dgesdd_)(void); /* never called: it tells which library has LAPACK */

#define SYMBOLS(X)                                                                                 \
    X(BALE_BLAS(dgemm_)) X(BALE_BLAS(zgemm_)) X(BALE_BLAS(lsame_)) X(BALE_BLAS(dgesdd_))

static struct { SYMBOLS(BALE_SYMBOL_POINTER) } original;

/* A matrix of fewer elements is done in a moment. A narrower strip would slow BLAS down. */
enum { WATCHED_ITEMS = 128 * 128, LEAST_STRIP = 192, COMPARISONS_PER_CHECK = 16 };

#define STRIP_MULTIPLICATIONS 2e9

static _Thread_local struct watch {
    jmp_buf exit;
    const bale_job *job;
    bale_error *error;
    unsigned comparisons;
} * watch;

void bale_checkpoint(void) {
    struct watch *self = watch;
    watch = NULL; /* the caller's function may use another context */
    if (self && bale_job_check(self->job, self->error) != BALE_OK)
        longjmp(self->exit, 1);
    watch = self;
}

int bale_strip_width(double multiplications) {
    return (int)fmax(STRIP_MULTIPLICATIONS / fmax(multiplications, 1), LEAST_STRIP);
}

static int watched_lsame(const char *a, const char *b, size_t a_length, size_t b_length) {
    if (watch && ++watch->comparisons % COMPARISONS_PER_CHECK == 0)
        bale_checkpoint();
    return original.BALE_BLAS(lsame_)(a, b, a_length, b_length);
}

static void in_strips(bool is_complex, const char *a_option, const char *b_option, const int *m,
                      const int *n, const int *k, const void *alpha, const void *a,
                      const int *a_lead, const void *b, const int *b_lead, const void *beta,
                      void *c, const int *c_lead) {
    const int64_t size = is_complex ? 16 : 8, b_step = (*b_option | 32) == 'n' ? *b_lead : 1;
    const int width = bale_strip_width((is_complex ? 4.0 : 1.0) * *m * *k);
    for (int64_t first = 0; first < *n; first += width) {
        const int columns = (int)bale_min(width, *n - first);
        bale_checkpoint();
        (is_complex ? original.BALE_BLAS(zgemm_) : original.BALE_BLAS(dgemm_))(
            a_option, b_option, m, &columns, k, alpha, a, a_lead,
            (const uint8_t *)b + first * b_step * size, b_lead, beta,
            (uint8_t *)c + first * *c_lead * size, c_lead);
    }
}

static void watched_dgemm(const char *a_option, const char *b_option, const int *m, const int *n,
                          const int *k, const void *alpha, const void *a, const int *a_lead,
                          const void *b, const int *b_lead, const void *beta, void *c,
                          const int *c_lead) {
    in_strips(false, a_option, b_option, m, n, k, alpha, a, a_lead, b, b_lead, beta, c, c_lead);
}

static void watched_zgemm(const char *a_option, const char *b_option, const int *m, const int *n,
                          const int *k, const void *alpha, const void *a, const int *a_lead,
                          const void *b, const int *b_lead, const void *beta, void *c,
                          const int *c_lead) {
    in_strips(true, a_option, b_option, m, n, k, alpha, a, a_lead, b, b_lead, beta, c, c_lead);
}

void bale_subtract_product(bool is_complex, const char *options, int m, int n, int k, const void *a,
                           const void *b, void *c, int lead) {
    static const double minus_one[] = {-1, 0}, one[] = {1, 0};
    in_strips(is_complex, options, options + 1, &m, &n, &k, minus_one, a, &lead, b, &lead, one, c,
              &lead);
}

static void start(void) {
    const void *lapack = original.BALE_BLAS(dgesdd_);
    bale_os_redirect_calls(lapack, BALE_SYMBOL_NAME(BALE_BLAS(lsame_)), watched_lsame);
    bale_os_redirect_calls(lapack, BALE_SYMBOL_NAME(BALE_BLAS(dgemm_)), watched_dgemm);
    bale_os_redirect_calls(lapack, BALE_SYMBOL_NAME(BALE_BLAS(zgemm_)), watched_zgemm);
}

bale_status bale_cancellation_prepare(bale_error *error) {
    static bale_library library = {BALE_OPENBLAS_LIBRARY, SYMBOLS(BALE_SYMBOL_NAME), &original,
                                   start};
    return bale_openblas_load(&library, error);
}

bale_status bale_run_method(const char **failure, bale_method *method, bale_problem *problem,
                            const bale_job *job, bale_error *error) {
    if (problem->m * bale_max(problem->n, problem->k) < WATCHED_ITEMS) {
        *failure = method(problem);
        return BALE_OK;
    }
    struct watch self = {.job = job, .error = error};
    if (setjmp(self.exit))
        return BALE_ERROR_CANCELLED;
    watch = &self;
    *failure = method(problem);
    watch = NULL;
    return BALE_OK;
}
