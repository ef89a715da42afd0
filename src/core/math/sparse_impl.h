/* The kernels themselves, compiled once for each instruction set. They take three columns at a time, and
 * may run up to three rows into the padding. */
#include "core/math/sparse.h"
#include "core/math/wide.h"

#include <stddef.h>
#include <string.h>

enum {
    PIVOT_ENTRIES = 6,
    TILE_GROUPS = 3 /* with three columns, the sums fill the registers */
};

/* Three columns of a target, and the rows of the panel that stand for them. */
typedef struct product {
    const double *panel;
    ptrdiff_t stride;
    int depth;
    double *target;
    ptrdiff_t target_stride;
} product;

static inline __attribute__((always_inline)) void subtract_tile(const product *p, int row, int groups,
                                                                bool is_fresh)
{
    wide sums[3][TILE_GROUPS];
    for (int c = 0; c < 3; c++)
        for (int g = 0; g < groups; g++)
            sums[c][g] =
                is_fresh ? wide_all(0) : wide_load(p->target + c * p->target_stride + row + DN_WIDE * g);
    const double *column = p->panel;
    for (int k = 0; k < p->depth; k++, column += p->stride) {
        wide values[TILE_GROUPS];
        for (int g = 0; g < groups; g++)
            values[g] = wide_load(column + row + DN_WIDE * g);
        for (int c = 0; c < 3; c++)
            for (int g = 0; g < groups; g++)
                sums[c][g] -= values[g] * column[c];
    }
    for (int c = 0; c < 3; c++)
        for (int g = 0; g < groups; g++)
            wide_store(p->target + c * p->target_stride + row + DN_WIDE * g, sums[c][g]);
}

static inline __attribute__((always_inline)) void subtract_product(product p, int rows, bool is_fresh)
{
    int row = 0;
    for (; row + 2 * DN_WIDE < rows; row += TILE_GROUPS * DN_WIDE)
        subtract_tile(&p, row, TILE_GROUPS, is_fresh);
    if (row + DN_WIDE < rows)
        subtract_tile(&p, row, 2, is_fresh);
    else if (row < rows)
        subtract_tile(&p, row, 1, is_fresh);
}

static inline void add_rows(double *restrict to, ptrdiff_t to_stride, const double *restrict from,
                            ptrdiff_t from_stride, int count)
{
    int i = 0;
    for (; i + DN_WIDE <= count; i += DN_WIDE)
        for (int c = 0; c < 3; c++)
            wide_store(to + c * to_stride + i,
                       wide_load(to + c * to_stride + i) + wide_load(from + c * from_stride + i));
    for (; i < count; i++)
        for (int c = 0; c < 3; c++)
            to[c * to_stride + i] += from[c * from_stride + i];
}

/* Adds the columns of a child's update that fall from `first` to `end` of the parent's. */
static void add_update(const dn_sparse *matrix, const dn_front *child, int first, int end, double *target,
                       ptrdiff_t stride)
{
    const double *update = matrix->updates + child->update;
    for (const dn_front_run *run = child->runs; run < child->runs + child->run_count; run++) {
        for (int k = first > run->to ? first - run->to : 0; k < run->count && run->to + k < end; k += 3) {
            const double *from = update + (ptrdiff_t)(run->from + k) * child->update_stride;
            double *to = target + (run->to + k - first) * stride;
            add_rows(to + (run->to + k - first), stride, from + run->from + k, child->update_stride,
                     run->count - k);
            for (const dn_front_run *below = run + 1; below < child->runs + child->run_count; below++)
                add_rows(to + (below->to - first), stride, from + below->from, child->update_stride,
                         below->count);
        }
    }
}

static void add_children(const dn_sparse *matrix, const dn_front *front, int first, int end, double *target,
                         ptrdiff_t stride)
{
    for (int k = 0; k < 2; k++)
        if (front->children[k] >= 0)
            add_update(matrix, &matrix->fronts[front->children[k]], first, end, target, stride);
}

/* Takes the diagonal block out, so that the solves may start at a whole group of rows. */
static inline bool eliminate(double *a, ptrdiff_t stride, int rows, double *inverse)
{
    double *b = a + stride, *c = b + stride;
    double first = 1 / a[0], ba = a[1] * first, ca = a[2] * first;
    double second = 1 / (b[1] - ba * a[1]), cb = (b[2] - ca * a[1]) * second;
    double third = 1 / (c[2] - ca * a[2] - cb * (b[2] - ca * a[1]));
    if (!(first > 0 && second > 0 && third > 0))
        return false;
    first = sqrt(first);
    second = sqrt(second);
    third = sqrt(third);
    const double m[PIVOT_ENTRIES] = {first, -ba * second, second, (cb * ba - ca) * third, -cb * third, third};
    memcpy(inverse, m, sizeof m);
    for (int i = 0; i < rows; i += DN_WIDE) {
        wide x = wide_load(a + i), y = wide_load(b + i), z = wide_load(c + i);
        wide_store(a + i, x * m[0]);
        wide_store(b + i, x * m[1] + y * m[2]);
        wide_store(c + i, x * m[3] + y * m[4] + z * m[5]);
    }
    for (int i = 0; i < 3; i++)
        a[i] = b[i] = c[i] = 0;
    return true;
}

typedef float narrow __attribute__((vector_size(16), aligned(16), may_alias));

static inline wide widen(const float values[DN_WIDE])
{
#ifdef __AVX2__
    return _mm256_cvtps_pd(*(const narrow *)values);
#else
    return __builtin_convertvector(*(const narrow *)values, wide);
#endif
}

static inline void fill_panel(const dn_sparse *matrix, const dn_front *front)
{
    ptrdiff_t stride = front->stride;
    memset(matrix->panel, 0, (size_t)(stride * front->pivots) * sizeof(double));
    for (int i = front->first_block; i < front->first_block + front->block_count; i++)
        for (int k = 0; k < 3; k++)
            memcpy(matrix->panel + (matrix->places[i].column + k) * stride + matrix->places[i].row,
                   &matrix->blocks[i][k], 3 * sizeof(double));
}

static inline dn_factor_tile *keep_columns(const dn_front *front, const double *panel, dn_factor_tile *tile)
{
    for (int j = 0; j < front->pivots; j += 3, panel += 3 * front->stride)
        for (int i = (j + 3) / DN_WIDE * DN_WIDE; i < front->rows; i += DN_WIDE, tile++)
            for (int c = 0; c < 3; c++)
                *(narrow *)(*tile)[c] =
                    __builtin_convertvector(wide_load(panel + c * front->stride + i), narrow);
    return tile;
}

static bool factor(const dn_sparse *matrix)
{
    dn_factor_tile *tile = matrix->tiles;
    for (const dn_front *front = matrix->fronts; front < matrix->fronts + matrix->front_count; front++) {
        double *panel = matrix->panel, *update = matrix->updates + front->update;
        ptrdiff_t stride = front->stride, update_stride = front->update_stride;
        int pivots = front->pivots, rows = front->rows;
        fill_panel(matrix, front);
        add_children(matrix, front, 0, pivots, panel, stride);
        for (int j = 0; j < pivots; j += 3) {
            double *diagonal = panel + j * stride + j;
            if (j > 0)
                subtract_product((product){panel + j, stride, j, diagonal, stride}, rows - j, false);
            if (!eliminate(diagonal, stride, rows - j, matrix->pivots + 2 * (front->first + j)))
                return false;
        }
        for (int j = pivots; j < rows; j += 3)
            subtract_product((product){panel + j, stride, pivots, update + (j - pivots) * (update_stride + 1),
                                       update_stride},
                             rows - j, true);
        add_children(matrix, front, pivots, rows, update, update_stride);
        tile = keep_columns(front, panel, tile);
    }
    return true;
}

static void forward(const dn_sparse *matrix, double *vector)
{
    double *restrict local = matrix->panel;
    dn_factor_tile *tile = matrix->tiles;
    for (const dn_front *front = matrix->fronts; front < matrix->fronts + matrix->front_count; front++) {
        double *own = vector + front->first;
        const double *m = matrix->pivots + 2 * front->first;
        for (int i = 0; i < front->rows; i += DN_WIDE)
            wide_store(local + i, wide_all(0));
        for (int j = 0; j < front->pivots; j += 3, m += PIVOT_ENTRIES) {
            double x = own[j] + local[j], y = own[j + 1] + local[j + 1], z = own[j + 2] + local[j + 2];
            z = m[3] * x + m[4] * y + m[5] * z;
            y = m[1] * x + m[2] * y;
            x *= m[0];
            own[j] = x;
            own[j + 1] = y;
            own[j + 2] = z;
            for (int i = (j + 3) / DN_WIDE * DN_WIDE; i < front->rows; i += DN_WIDE, tile++)
                wide_store(local + i, wide_load(local + i) - (widen((*tile)[0]) * x + widen((*tile)[1]) * y +
                                                              widen((*tile)[2]) * z));
        }
        const int *row = front->boundary;
        for (int i = front->pivots; i < front->rows; i += 3, row++)
            for (int c = 0; c < 3; c++)
                vector[*row + c] += local[i + c];
    }
}

static void backward(const dn_sparse *matrix, double *vector)
{
    double *restrict local = matrix->panel;
    dn_factor_tile *tile = matrix->tiles + matrix->tile_count;
    for (int index = matrix->front_count - 1; index >= 0; index--) {
        const dn_front *front = &matrix->fronts[index];
        double *own = vector + front->first;
        int last = (front->rows - 1) / DN_WIDE * DN_WIDE;
        for (int i = 0; i < front->rows; i += DN_WIDE)
            wide_store(local + i, wide_all(0));
        const int *row = front->boundary;
        for (int i = front->pivots; i < front->rows; i += 3, row++)
            memcpy(local + i, vector + *row, 3 * sizeof *local);
        for (int j = front->pivots - 3; j >= 0; j -= 3) {
            const double *m = matrix->pivots + 2 * (front->first + j);
            wide sums[3] = {wide_all(0), wide_all(0), wide_all(0)};
            /* It works from the bottom, so that the rows just solved are needed last. */
            for (int i = last; i + DN_WIDE > j + 3; i -= DN_WIDE) {
                tile--;
                for (int c = 0; c < 3; c++)
                    sums[c] += widen((*tile)[c]) * wide_load(local + i);
            }
            wide known = wide_sums(sums[0], sums[1], sums[2], sums[2]);
            double x = own[j] - known[0], y = own[j + 1] - known[1], z = own[j + 2] - known[2];
            own[j] = local[j] = m[0] * x + m[1] * y + m[3] * z;
            own[j + 1] = local[j + 1] = m[2] * y + m[4] * z;
            own[j + 2] = local[j + 2] = m[5] * z;
        }
    }
}

static const dn_sparse_kernels kernels = {factor, forward, backward};
