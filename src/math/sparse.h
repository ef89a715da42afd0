/* Cholesky's factor of a sparse matrix of 3 x 3 blocks on a fixed pattern: nested dissection (George 1973)
 * and dense fronts (Duff and Reid 1983). A node is one row of blocks. */
#ifndef DN_MATH_SPARSE_H
#define DN_MATH_SPARSE_H

#include "base/pool.h"
#include "math/vec3.h"

/* Rows of a child's update that lie together in its parent's front. */
typedef struct dn_front_run {
    int from, to, count;
} dn_front_run;

/* Its rows are its pivots and then its boundary. Columns are `stride` apart, and padded with zeros. */
typedef struct dn_front {
    int first, pivots, rows; /* in numbers, not nodes */
    int stride, update_stride;
    const int *boundary; /* the first row of each of its nodes in the whole matrix, rising */
    int children[2];     /* or -1 */
    const dn_front_run *runs;
    int run_count;
    size_t panel, update; /* offsets */
} dn_front;

typedef struct dn_sparse {
    int count;
    int *rank; /* of each node in the order of elimination */
    dn_front *fronts;
    int front_count;
    int *front_of; /* by rank */
    double *panels, *updates, *scratch;
    double *pivots; /* for each rank, the inverse of its diagonal block's factor */
    size_t panel_count;
    double flops; /* of one factorisation */
} dn_sparse;

/* Entry (i, j) of a block is at panels[offset + i * row_step + j * column_step]. */
typedef struct dn_slot {
    size_t offset;
    int row_step, column_step;
} dn_slot;

typedef struct dn_sparse_kernels {
    /* The panels hold the matrix, and then its factor L. False if it is not positive definite. */
    bool (*factor)(const dn_sparse *matrix);
    /* Divide by L and by its transpose. Vectors are in the order of the ranks. */
    void (*forward)(const dn_sparse *matrix, double *vector);
    void (*backward)(const dn_sparse *matrix, double *vector);
} dn_sparse_kernels;

typedef DN_LIST(int) dn_links; /* two nodes each; repeats do no harm */

/* The places guide the cuts. */
dn_sparse dn_sparse_plan(dn_context *context, dn_pool *pool, const vec3 *places, int count,
                         const dn_links *links);

/* Of the block in a's rows and b's columns. They are linked, or the same. */
dn_slot dn_sparse_slot(const dn_sparse *matrix, int a, int b);

const dn_sparse_kernels *dn_sparse_plain(void);
const dn_sparse_kernels *dn_sparse_avx2(void); /* NULL in a build for another processor */
const dn_sparse_kernels *dn_sparse_best(void);

#endif
