/* The kernels themselves, compiled once for each instruction set. */
#include "core/math/dense.h"
#include "core/math/wide.h"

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

/* Takes four dot products at once, each to the same bits as alone. */
static inline wide dots(const double *const rows[DN_WIDE], const double *vector, int count)
{
    wide a = wide_all(0), b = a, c = a, d = a;
    int i = 0;
    for (; i + DN_WIDE <= count; i += DN_WIDE) {
        wide part = wide_load(vector + i);
        a += wide_load(rows[0] + i) * part;
        b += wide_load(rows[1] + i) * part;
        c += wide_load(rows[2] + i) * part;
        d += wide_load(rows[3] + i) * part;
    }
    wide sums = wide_sums(a, b, c, d);
    for (; i < count; i++)
        sums += (wide){rows[0][i], rows[1][i], rows[2][i], rows[3][i]} * vector[i];
    return sums;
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
    int row = 0;
    for (ptrdiff_t n = columns; row + DN_WIDE <= rows; row += DN_WIDE) {
        const double *first = matrix + row * n;
        wide_store(result + row,
                   dots((const double *[]){first, first + n, first + 2 * n, first + 3 * n}, vector, columns));
    }
    for (; row < rows; row++)
        result[row] = dot(matrix + (ptrdiff_t)row * columns, vector, columns);
}

static void add_transposed(const double *matrix, int rows, int columns, const double *vector, double *result)
{
    for (int row = 0; row < rows; row++)
        add_scaled(result, matrix + (ptrdiff_t)row * columns, vector[row], columns);
}

/* It goes column by column, so that the entries worked out together do not wait for each other. */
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
        int i = j + 1;
        for (; i + DN_WIDE <= end && matrix->first[i + DN_WIDE - 1] == first; i += DN_WIDE) {
            double *const *rows = matrix->rows + i;
            wide sums =
                dots((const double *[]){rows[0] + first, rows[1] + first, rows[2] + first, rows[3] + first},
                     pivot + first, j - first);
            for (int k = 0; k < DN_WIDE; k++)
                rows[k][j] = (rows[k][j] - sums[k]) * pivot[j];
        }
        for (; i < end; i++) {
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

static const dn_dense_kernels dense_kernels = {multiply, add_transposed, factor, solve};
