/* The kernels themselves, compiled once for each instruction set. */
#include "math/dense.h"
#include "math/wide.h"

#include <stddef.h>

static inline double dot(const double *a, const double *b, int count)
{
    wide sums = wide_all(0);
    int i = 0;
    for (; i + DN_WIDE <= count; i += DN_WIDE)
        sums += wide_load(a + i) * wide_load(b + i);
    double sum = wide_sum(sums);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline void add_scaled(double *target, const double *source, double scale, int count)
{
    int i = 0;
    for (; i + DN_WIDE <= count; i += DN_WIDE)
        wide_store(target + i, wide_load(target + i) + wide_load(source + i) * scale);
    for (; i < count; i++)
        target[i] += source[i] * scale;
}

static void multiply(const double *matrix, int rows, int columns, const double *vector, double *result)
{
    for (int row = 0; row < rows; row++)
        result[row] = dot(matrix + (ptrdiff_t)row * columns, vector, columns);
}

static void add_transposed(const double *matrix, int rows, int columns, const double *vector, double *result)
{
    for (int row = 0; row < rows; row++)
        add_scaled(result, matrix + (ptrdiff_t)row * columns, vector[row], columns);
}

/* Column by column, so that the entries worked out together do not wait for each other. */
static bool factor(const dn_skyline *matrix)
{
    for (int j = 0, end = 0; j < matrix->count; j++) {
        double *pivot = matrix->rows[j];
        int first = matrix->first[j];
        double square = pivot[j] - dot(pivot + first, pivot + first, j - first);
        if (!(square > 0))
            return false;
        pivot[j] = 1 / sqrt(square);
        while (end < matrix->count && matrix->first[end] <= j)
            end++;
        for (int i = j + 1; i < end; i++) {
            double *row = matrix->rows[i];
            int shared = matrix->first[i];
            row[j] = (row[j] - dot(row + shared, pivot + shared, j - shared)) * pivot[j];
        }
    }
    return true;
}

static void solve(const dn_skyline *matrix, double *vector)
{
    for (int i = 0; i < matrix->count; i++) {
        int first = matrix->first[i];
        vector[i] =
            (vector[i] - dot(matrix->rows[i] + first, vector + first, i - first)) * matrix->rows[i][i];
    }
    for (int i = matrix->count - 1; i >= 0; i--) {
        int first = matrix->first[i];
        vector[i] *= matrix->rows[i][i];
        add_scaled(vector + first, matrix->rows[i] + first, -vector[i], i - first);
    }
}

static const dn_dense_kernels kernels = {multiply, add_transposed, factor, solve};
