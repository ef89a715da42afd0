/* Dense linear algebra in double precision. Matrices are row-major. */
#ifndef DN_CORE_MATH_DENSE_H
#define DN_CORE_MATH_DENSE_H

#include "core/math/mat3.h"

#include <stdbool.h>

/* Skyline storage: the lower triangle of a symmetric matrix, of which row i holds the columns from first[i]
 * to i. Its Cholesky factor has the same profile. `first` never falls from one row to the next. */
typedef struct dn_skyline {
    int count;
    int *first;
    double **rows; /* rows[i][j] is the entry in column j */
} dn_skyline;

typedef struct dn_dense_kernels {
    /* result = matrix vector */
    void (*multiply)(const double *matrix, int rows, int columns, const double *vector, double *result);
    /* result += transpose(matrix) vector */
    void (*add_transposed)(const double *matrix, int rows, int columns, const double *vector, double *result);
    /* Cholesky factorisation in place, with the diagonal inverted. Returns false if the matrix is not
     * positive definite. */
    bool (*factor)(const dn_skyline *matrix);
    void (*solve)(const dn_skyline *factor, double *vector);
} dn_dense_kernels;

const dn_dense_kernels *dn_dense_plain(void);
const dn_dense_kernels *dn_dense_avx2(void); /* NULL in a build for another processor */
const dn_dense_kernels *dn_dense_best(void);

static inline double dn_dot(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The Jacobi eigenvalue algorithm: diagonalises a symmetric matrix in place. Row i of `vectors` is the
 * eigenvector of its i-th diagonal entry, and together they are a rotation. */
void dn_symmetric_eigen(double *matrix, int count, double *vectors);

#endif
