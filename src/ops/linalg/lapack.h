/* LAPACK's work on one matrix in memory. As in NumPy, that is always in double precision. */
#ifndef BALE_OPS_LINALG_LAPACK_H
#define BALE_OPS_LINALG_LAPACK_H

#include "base/error.h"

enum { BALE_MOST_FACTORS = 3 };

/* All matrices are dense, column after column. */
typedef struct bale_problem {
    bool is_complex;
    int m, n, k; /* a has m rows and n columns; b, or the first result, has k columns */
    char option;
    void *a, *b, *out[BALE_MOST_FACTORS];

    /* A method takes what it needs from `room`. Without that it only counts. */
    uint8_t *room;
    int64_t room_size, taken;
    bool too_large; /* for LAPACK's integers */
    bool contends;  /* threads would only wait for each other */
} bale_problem;

/* Destroys `a` and `b`. Gives null, or why there is no result. */
typedef const char *bale_method(bale_problem *problem);

/* Loads LAPACK, and sets the `room_size` that the method needs. */
bale_status bale_problem_measure(bale_problem *problem, bale_method *method, bale_error *error);

/* Replaces a by the factor of the option, 'L' or 'U'. */
bale_method bale_cholesky_method;

/* Replaces b by the solution. */
bale_method bale_solve_method;

/* Gives the determinant; or second and third its sign, and the real logarithm of its size. */
bale_method bale_determinant_method;

/* Gives the real eigenvalues from the half 'L' or 'U'. Unless k is 0, the vectors replace a. */
bale_method bale_hermitian_method;

/* Gives complex eigenvalues, and vectors unless k is 0. */
bale_method bale_eigen_method;

/* Gives k columns of Q, and R with as many rows; with k = 0, R of the least size. If there is a b,
 * with the rows of that R, it gives Q b instead. */
bale_method bale_qr_method;

/* Gives U, the real values and Vh, as the option 'A' (all), 'S' (some) or 'N' (none) says. */
bale_method bale_svd_method;

#endif
