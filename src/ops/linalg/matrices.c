#include "ops/linalg/matrices.h"

#include "base/util.h"
#include "kernel/copy.h"
#include "ops/linalg/openblas.h"

#include <cblas.h>

#define SYMBOLS(X)                                                                                 \
    X(BALE_BLAS(openblas_set_num_threads))                                                         \
    X(BALE_BLAS(cblas_sgemm))                                                                      \
    X(BALE_BLAS(cblas_dgemm))                                                                      \
    X(BALE_BLAS(cblas_cgemm))                                                                      \
    X(BALE_BLAS(cblas_zgemm))                                                                      \
    X(BALE_BLAS(cblas_ssyrk))                                                                      \
    X(BALE_BLAS(cblas_dsyrk))                                                                      \
    X(BALE_BLAS(cblas_csyrk))                                                                      \
    X(BALE_BLAS(cblas_zsyrk))

static struct { SYMBOLS(BALE_SYMBOL_POINTER) } blas;

/* Nanoseconds between two chances to cancel, unless the depth is too small to cut. */
#define SLICE_COST 2e8

/* Nanoseconds of arithmetic that are not worth BLAS's packing and its lock. */
#define TINY_COST 20

enum { LEAST_SLICE = 256, SMALL_SQUARE = 8 };

static void start(void) { blas.BALE_BLAS(openblas_set_num_threads)(1); }

bale_status bale_matrices_prepare(const bale_dtype *dtype, bale_error *error) {
    static bale_library library = {BALE_OPENBLAS_LIBRARY, SYMBOLS(BALE_SYMBOL_NAME), &blas, start};
    return bale_is_integer(dtype) ? BALE_OK : bale_openblas_load(&library, error);
}

double bale_multiply_cost(const bale_dtype *dtype) {
    if (bale_is_integer(dtype))
        return dtype->size == 4 ? 0.05 : 0.3;
    return (dtype->kind == 'c' ? 0.008 : 0.004) * dtype->size;
}

static CBLAS_TRANSPOSE form_of(const bale_matrix *matrix) {
    return matrix->transposed ? CblasTrans : CblasNoTrans;
}

static void multiply_whole(bale_type type, const bale_multiplication *work) {
    const CBLAS_TRANSPOSE a_form = form_of(&work->a), b_form = form_of(&work->b);
    const int m = (int)work->rows, n = (int)work->columns, k = (int)work->depth;
    const int lda = (int)work->a.lead, ldb = (int)work->b.lead, ldc = (int)work->c.lead;
    void *a = work->a.data, *b = work->b.data, *c = work->c.data;
    if (type == BALE_TYPE_float32)
        blas.BALE_BLAS(cblas_sgemm)(CblasRowMajor, a_form, b_form, m, n, k, 1, a, lda, b, ldb,
                                    work->adds, c, ldc);
    else if (type == BALE_TYPE_float64)
        blas.BALE_BLAS(cblas_dgemm)(CblasRowMajor, a_form, b_form, m, n, k, 1, a, lda, b, ldb,
                                    work->adds, c, ldc);
    else if (type == BALE_TYPE_complex64)
        blas.BALE_BLAS(cblas_cgemm)(CblasRowMajor, a_form, b_form, m, n, k, (float[]){1, 0}, a, lda,
                                    b, ldb, (float[]){work->adds, 0}, c, ldc);
    else
        blas.BALE_BLAS(cblas_zgemm)(CblasRowMajor, a_form, b_form, m, n, k, (double[]){1, 0}, a,
                                    lda, b, ldb, (double[]){work->adds, 0}, c, ldc);
}

static void multiply_half(bale_type type, const bale_multiplication *work) {
    const CBLAS_TRANSPOSE form = form_of(&work->a);
    const int n = (int)work->rows, k = (int)work->depth;
    const int lda = (int)work->a.lead, ldc = (int)work->c.lead;
    void *a = work->a.data, *c = work->c.data;
    if (type == BALE_TYPE_float32)
        blas.BALE_BLAS(cblas_ssyrk)(CblasRowMajor, CblasUpper, form, n, k, 1, a, lda, work->adds, c,
                                    ldc);
    else if (type == BALE_TYPE_float64)
        blas.BALE_BLAS(cblas_dsyrk)(CblasRowMajor, CblasUpper, form, n, k, 1, a, lda, work->adds, c,
                                    ldc);
    else if (type == BALE_TYPE_complex64)
        blas.BALE_BLAS(cblas_csyrk)(CblasRowMajor, CblasUpper, form, n, k, (float[]){1, 0}, a, lda,
                                    (float[]){work->adds, 0}, c, ldc);
    else
        blas.BALE_BLAS(cblas_zsyrk)(CblasRowMajor, CblasUpper, form, n, k, (double[]){1, 0}, a, lda,
                                    (double[]){work->adds, 0}, c, ldc);
}

/* False unless one factor is a vector, and both that and the result are contiguous. */
static bool multiply_thin(const bale_product_kernels *kernels, const bale_multiplication *work,
                          int size) {
    const bool right = work->columns == 1;
    const bale_matrix *matrix = right ? &work->a : &work->b, *vector = right ? &work->b : &work->a;
    const int64_t count = work->rows * work->columns;
    if (!kernels->multiply || (!right && work->rows > 1) || (right && work->c.lead > 1) ||
        (vector->transposed != right && vector->lead > 1))
        return false;
    const int summed = matrix->transposed != right;
    const int64_t rows = summed ? count : work->depth, width = summed ? work->depth : count;
    const int64_t step = matrix->lead == width ? rows : 1;
    if (!work->adds)
        memset(work->c.data, 0, (size_t)(count * size));
    for (int64_t row = 0; row < rows; row += step)
        kernels->with_vector[summed](
            work->c.data + summed * row * size, matrix->data + row * matrix->lead * size,
            vector->data + !summed * row * size, (size_t)step, (size_t)width);
    return true;
}

bale_status bale_multiply_matrices(const bale_job *job, const bale_dtype *dtype,
                                   bale_multiplication work, bale_error *error) {
    const double layer = (double)work.rows * (double)work.columns * bale_multiply_cost(dtype);
    const bale_product_kernels *kernels = &job->kernels->products[dtype->type];
    const bool own =
        bale_is_integer(dtype) || (kernels->multiply && layer * (double)work.depth <= TINY_COST);
    int64_t left = work.depth;
    if (multiply_thin(kernels, &work, dtype->size))
        return BALE_OK;
    if (layer * (double)left > SLICE_COST)
        work.depth = bale_round_up((int64_t)(SLICE_COST / layer) + 1, LEAST_SLICE);
    for (;; work.adds = true) {
        work.depth = bale_min(work.depth, left);
        if (own)
            kernels->multiply(&work);
        else
            (work.half ? multiply_half : multiply_whole)(dtype->type, &work);
        if ((left -= work.depth) == 0)
            return BALE_OK;
        BALE_TRY(bale_job_check(job, error));
        work.a = bale_submatrix(work.a, 0, work.depth, dtype->size);
        work.b = bale_submatrix(work.b, work.depth, 0, dtype->size);
    }
}

void bale_complete_square(bale_matrix square, int64_t side, int item_size, bool zeros) {
    static bale_value zero;
    const int64_t across = square.transposed ? square.lead * item_size : item_size;
    const int64_t down = square.transposed ? item_size : square.lead * item_size;
    if (side <= SMALL_SQUARE) {
        for (int64_t row = 1; row < side; row++)
            for (int64_t column = 0; column < row; column++)
                memcpy(square.data + row * down + column * across,
                       zeros ? zero.bytes : square.data + column * down + row * across,
                       (size_t)item_size);
        return;
    }
    const int64_t half = side / 2;
    const bale_span above = {square.data + half * across, {across, down}};
    bale_copy_span(&(bale_span){square.data + half * down, {down, across}},
                   zeros ? &(bale_span){.data = zero.bytes} : &above, 2,
                   (int64_t[]){side - half, half}, item_size, false);
    bale_complete_square(square, half, item_size, zeros);
    bale_complete_square(bale_submatrix(square, half, half, item_size), side - half, item_size,
                         zeros);
}
