/* The dense kernels, shared out over a warp. What they read may be a lane's own variables, and so may the
 * result of `multiply`. All else that they write is in the world's memory. */
#include "core/math/dense.h"
#include "core/math/warp.h"

enum {
    QUADS = DN_WARP / DN_QUAD,
    LOADS_AT_ONCE = 8 /* a load that misses the cache takes as long as a hundred multiplications */
};

static inline double load_if(const double *value, bool is_wanted)
{
    return is_wanted ? *value : 0;
}

static inline double quad_sum(double value)
{
    value += dn_warp_read(value, dn_warp_lane() ^ 1);
    return value + dn_warp_read(value, dn_warp_lane() ^ 2);
}

/* This lane's part of its quad's dot product. */
static inline double partial_dot(const double *a, const double *b, int count)
{
    double sum = 0;
#pragma nounroll
    for (int first = dn_warp_lane() % DN_QUAD; first < count; first += LOADS_AT_ONCE * DN_QUAD) {
        double products[LOADS_AT_ONCE];
        for (int k = 0; k < LOADS_AT_ONCE; k++) {
            int i = first + k * DN_QUAD;
            products[k] = load_if(a + i, i < count) * load_if(b + i, i < count);
        }
        for (int k = 0; k < LOADS_AT_ONCE; k++)
            sum += products[k];
    }
    return sum;
}

static void multiply(const double *matrix, int rows, int columns, const double *vector, double *result)
{
    if (rows == 1) {
        double sum = 0;
        DN_EACH (i, columns)
            sum += matrix[i] * vector[i];
        *result = dn_warp_sum(sum);
        return;
    }
    for (int first = 0; first < rows; first += QUADS) {
        int row = first + dn_warp_lane() / DN_QUAD;
        double sum = quad_sum(partial_dot(matrix + row * columns, vector, row < rows ? columns : 0));
        for (int k = 0; k < QUADS && first + k < rows; k++)
            result[first + k] = dn_warp_read(sum, k * DN_QUAD);
    }
}

static void add_transposed(const double *matrix, int rows, int columns, const double *vector, double *result)
{
    DN_EACH (column, columns) {
        double sum = result[column];
        for (int row = 0; row < rows; row++)
            sum += matrix[row * columns + column] * vector[row];
        result[column] = sum;
    }
}

/* One past the last row that has an entry in the column, looking from `end` on. */
static inline int end_of_column(const dn_skyline *matrix, int column, int end)
{
    for (unsigned inside = ~0U; end < matrix->count && inside; end += __builtin_popcount(inside)) {
        int row = end + dn_warp_lane();
        inside = dn_warp_vote(row < matrix->count && matrix->first[row] <= column);
    }
    return end;
}

/* It goes column by column, and each lane takes a row. */
static bool factor(const dn_skyline *matrix)
{
    for (int j = 0, end = 0; j < matrix->count; j++) {
        const double *pivot = matrix->rows[j];
        double inverse = 0;
        end = end_of_column(matrix, j, end);
        dn_warp_sync();
        for (int top = j; top < end; top += DN_WARP) {
            int i = top + dn_warp_lane(), first = i < end ? matrix->first[i] : j;
            double *row = matrix->rows[i < end ? i : j];
            double rest = row[j] - dn_dot(row + first, pivot + first, j - first);
            if (top == j) {
                double square = dn_warp_read(rest, 0);
                if (!(square > 0))
                    return false;
                inverse = 1 / sqrt(square);
            }
            if (i < end)
                row[j] = i == j ? inverse : rest * inverse;
        }
        dn_warp_sync();
    }
    return true;
}

/* It takes one row for each lane at a time. Each lane keeps its unknown in a register, and hands it round. */
static void solve(const dn_skyline *matrix, double *vector)
{
    int count = matrix->count, lane = dn_warp_fork();
    for (int top = 0; top < count; top += DN_WARP) {
        int size = count - top < DN_WARP ? count - top : DN_WARP, i = top + (lane < size ? lane : 0);
        const double *row = matrix->rows[i];
        int first = matrix->first[i];
        double rest = vector[i] - dn_dot(row + first, vector + first, top - first), inverse = row[i];
        for (int k = 0; k < size - 1; k++)
            rest -= load_if(row + top + k, k < lane && top + k >= first) * dn_warp_read(rest * inverse, k);
        if (lane < size)
            vector[i] = rest * inverse;
        dn_warp_sync();
    }
    for (int top = (count - 1) / DN_WARP * DN_WARP; top >= 0; top -= DN_WARP) {
        int size = count - top < DN_WARP ? count - top : DN_WARP, i = top + (lane < size ? lane : 0);
        double rest = vector[i], inverse = matrix->rows[i][i];
        for (int below = top + size; below < count && matrix->first[below] <= i; below++)
            rest -= matrix->rows[below][i] * vector[below];
        for (int k = size - 1; k > 0; k--)
            rest -= load_if(matrix->rows[top + k] + i, k > lane && matrix->first[top + k] <= i) *
                    dn_warp_read(rest * inverse, k);
        if (lane < size)
            vector[i] = rest * inverse;
        dn_warp_sync();
    }
}

static const dn_dense_kernels dense_kernels = {multiply, add_transposed, factor, solve};
