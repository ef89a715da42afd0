/* Multifrontal sparse Cholesky factorisation of a matrix of 3 x 3 blocks on a fixed pattern: nested
 * dissection (George 1973) and dense fronts (Duff and Reid 1983). A node is one row of blocks.
 *
 * The factor is worked out in double precision and kept in single, which halves what a solve reads. Its error
 * is then the root of the condition number times 1e-7, which suits a preconditioner. */
#ifndef DN_CORE_MATH_SPARSE_H
#define DN_CORE_MATH_SPARSE_H

#include "core/base/pool.h"
#include "core/math/wide.h"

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
    int first_block, block_count;
    size_t update; /* an offset */
} dn_front;

/* The offset of a block in its front, in scalars. */
typedef struct dn_block_place {
    int row, column;
} dn_block_place;

/* Four rows of three columns. */
typedef float dn_factor_tile[3][DN_WIDE];

typedef struct dn_sparse {
    int count;
    int *rank;         /* of each node in the order of elimination */
    wide (*blocks)[3]; /* the matrix, as the columns of its lower blocks */
    int block_count;
    dn_block_place *places;
    int *first_blocks; /* of each rank's column; its diagonal block leads */
    dn_front *fronts;
    int front_count;
    int *front_of; /* by rank */
    double *panel, *updates;
    double *pivots; /* for each rank, the inverse of its diagonal block's factor */
    dn_factor_tile *tiles;
    size_t tile_count;
} dn_sparse;

/* A block of the matrix, which may be kept as its transpose. */
typedef struct dn_slot {
    int block;
    bool is_turned;
} dn_slot;

typedef struct dn_sparse_kernels {
    /* Finds L. False if the matrix is not positive definite. */
    bool (*factor)(const dn_sparse *matrix);
    /* Forward and back substitution, with L and with its transpose. Vectors are in the order of the ranks. */
    void (*forward)(const dn_sparse *matrix, double *vector);
    void (*backward)(const dn_sparse *matrix, double *vector);
} dn_sparse_kernels;

typedef DN_LIST(int) dn_links; /* two nodes each; repeats do no harm */

/* The places guide the cuts. */
dn_sparse dn_sparse_plan(dn_context *context, dn_pool *pool, const vec3 *places, int count,
                         const dn_links *links);

/* Finds the block in a's rows and b's columns. The two nodes are linked, or the same. */
dn_slot dn_sparse_slot(const dn_sparse *matrix, int a, int b);

static inline void dn_sparse_add(const dn_sparse *matrix, dn_slot slot, const wide block[3], double scale)
{
    wide columns[DN_WIDE] = {block[0], block[1], block[2], wide_all(0)};
    if (slot.is_turned)
        wide_transpose(columns);
    for (int k = 0; k < 3; k++)
        matrix->blocks[slot.block][k] += columns[k] * scale;
}

const dn_sparse_kernels *dn_sparse_plain(void);
const dn_sparse_kernels *dn_sparse_avx2(void); /* NULL in a build for another processor */
const dn_sparse_kernels *dn_sparse_best(void);

#endif
