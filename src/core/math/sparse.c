/* Orders the nodes, and lays out the fronts. */
#include "core/math/sparse_impl.h"

#include <stdlib.h>

enum {
    LEAF_NODES = 4,
    MAX_BYTES = 2000000000
};

typedef struct placed {
    double along;
    int node;
} placed;

typedef struct planning {
    dn_context *context;
    dn_pool *pool;
    const vec3 *places;
    int *starts, *neighbours;
    int *marks, mark;
    placed *line;
    int *order, ordered;
    dn_sparse matrix;
    size_t tops[2], peaks[2]; /* of the two stacks of updates */
    size_t widest;            /* panel */
    DN_LIST(dn_block_place) blocks;
} planning;

static int compare_placed(const void *a, const void *b)
{
    const placed *first = a, *second = b;
    return first->along != second->along ? (first->along > second->along) - (first->along < second->along)
                                         : first->node - second->node;
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void sort_along(const planning *p, int *nodes, int count, vec3 direction)
{
    for (int i = 0; i < count; i++)
        p->line[i] = (placed){v3_dot(p->places[nodes[i]], direction), nodes[i]};
    qsort(p->line, (size_t)count, sizeof *p->line, compare_placed);
    for (int i = 0; i < count; i++)
        nodes[i] = p->line[i].node;
}

static bool touches_marked(const planning *p, int node)
{
    for (int i = p->starts[node]; i < p->starts[node + 1]; i++)
        if (p->marks[p->neighbours[i]] == p->mark)
            return true;
    return false;
}

/* Sorts the nodes, marks those before the cut, and counts those after it that touch them. A row of a grid is
 * kept whole. */
static int cut_across(planning *p, int *nodes, int count, vec3 direction, int *before)
{
    sort_along(p, nodes, count, direction);
    double tie = 1e-9 * (p->line[count - 1].along - p->line[0].along);
    int cut = count / 2, separators = 0;
    while (cut > 0 && p->line[cut].along - p->line[cut - 1].along <= tie)
        cut--;
    *before = 4 * cut < count ? count / 2 : cut;
    p->mark++;
    for (int i = 0; i < *before; i++)
        p->marks[nodes[i]] = p->mark;
    for (int i = *before; i < count; i++)
        separators += touches_marked(p, nodes[i]);
    return separators;
}

/* Leaves the nodes as one side, the other side and the separator. */
static void bisect(planning *p, int *nodes, int count, int sides[2])
{
    static const vec3 directions[] = {{{1, 0, 0}}, {{0, 1, 0}},  {{0, 0, 1}}, {{1, 1, 0}}, {{1, -1, 0}},
                                      {{1, 0, 1}}, {{1, 0, -1}}, {{0, 1, 1}}, {{0, 1, -1}}};
    int best = 0;
    double least = INFINITY;
    for (int i = 0; i < (int)(sizeof directions / sizeof *directions); i++) {
        int separators = cut_across(p, nodes, count, directions[i], sides);
        double cost = separators / (sides[0] * (count - sides[0] - separators + 0.5));
        if (cost < least) {
            least = cost;
            best = i;
        }
    }
    cut_across(p, nodes, count, directions[best], sides);
    sides[1] = 0;
    for (int i = sides[0]; i < count; i++) {
        int node = nodes[i];
        if (!touches_marked(p, node)) {
            nodes[i] = nodes[sides[0] + sides[1]];
            nodes[sides[0] + sides[1]++] = node;
        }
    }
}

/* Sorts a separator along its length, so that a child's share of them lies together. */
static void take_pivots(planning *p, int *nodes, int count, dn_front *front)
{
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < count; i++)
        box = dn_aabb_with(box, p->places[nodes[i]]);
    vec3 direction = v3(0, 0, 0);
    direction.at[v3_largest_axis(dn_aabb_sides(box))] = 1;
    sort_along(p, nodes, count, direction);
    front->first = 3 * p->ordered;
    front->pivots = 3 * count;
    for (int i = 0; i < count; i++) {
        p->matrix.front_of[p->ordered] = p->matrix.front_count;
        p->matrix.rank[nodes[i]] = p->ordered;
        p->order[p->ordered++] = nodes[i];
    }
}

static int dissect(planning *p, int *nodes, int count)
{
    if (count == 0)
        return -1;
    dn_front front = {.children = {-1, -1}};
    int sides[2] = {0, 0};
    if (count > LEAF_NODES) {
        dn_poll(p->context);
        bisect(p, nodes, count, sides);
        front.children[0] = dissect(p, nodes, sides[0]);
        front.children[1] = dissect(p, nodes + sides[0], sides[1]);
    }
    take_pivots(p, nodes + sides[0] + sides[1], count - sides[0] - sides[1], &front);
    p->matrix.fronts[p->matrix.front_count] = front;
    return p->matrix.front_count++;
}

static int boundary_count(const dn_front *front)
{
    return (front->rows - front->pivots) / 3;
}

/* Where a row of the whole matrix is in the front. */
static int row_in(const dn_front *front, int row)
{
    if (row < front->first + front->pivots)
        return row - front->first;
    const int *found =
        bsearch(&row, front->boundary, (size_t)boundary_count(front), sizeof row, compare_ints);
    return front->pivots + 3 * (int)(found - front->boundary);
}

static void add_to_boundary(planning *p, const dn_front *front, int row, int *rows, int *count)
{
    if (row >= front->first + front->pivots && p->marks[row / 3] != p->mark) {
        p->marks[row / 3] = p->mark;
        rows[(*count)++] = row;
    }
}

static void find_boundary(planning *p, dn_front *front, int *rows)
{
    int count = 0;
    p->mark++;
    for (int rank = front->first / 3; rank < (front->first + front->pivots) / 3; rank++)
        for (int i = p->starts[p->order[rank]]; i < p->starts[p->order[rank] + 1]; i++)
            add_to_boundary(p, front, 3 * p->matrix.rank[p->neighbours[i]], rows, &count);
    for (int k = 0; k < 2; k++)
        for (int i = 0; front->children[k] >= 0 && i < boundary_count(&p->matrix.fronts[front->children[k]]);
             i++)
            add_to_boundary(p, front, p->matrix.fronts[front->children[k]].boundary[i], rows, &count);
    qsort(rows, (size_t)count, sizeof *rows, compare_ints);
    front->boundary = DN_POOL_COPY(p->context, p->pool, rows, count);
    front->rows = front->pivots + 3 * count;
    front->stride = DN_WIDE * dn_wide_groups(front->rows + DN_WIDE - 1);
    front->update_stride = DN_WIDE * dn_wide_groups(3 * count + DN_WIDE - 1);
}

static void find_runs(const planning *p, const dn_front *parent, dn_front *child)
{
    DN_LIST(dn_front_run) runs = {0};
    for (int i = 0; i < boundary_count(child); i++) {
        int to = row_in(parent, child->boundary[i]);
        if (i > 0 && runs.items[runs.count - 1].to + runs.items[runs.count - 1].count == to)
            runs.items[runs.count - 1].count += 3;
        else
            DN_PUSH(p->context, runs, (dn_front_run){3 * i, to, 3});
    }
    child->runs = DN_POOL_COPY(p->context, p->pool, runs.items, runs.count);
    child->run_count = runs.count;
    dn_release(p->context, runs.items);
}

static int tiles_under(const dn_front *front, int column)
{
    return dn_wide_groups(front->rows) - (column + 3) / DN_WIDE;
}

static void list_blocks(planning *p, dn_front *front)
{
    front->first_block = p->blocks.count;
    for (int column = 0; column < front->pivots; column += 3) {
        int rank = (front->first + column) / 3, node = p->order[rank];
        p->matrix.first_blocks[rank] = p->blocks.count;
        p->matrix.tile_count += (size_t)tiles_under(front, column);
        p->mark++;
        DN_PUSH(p->context, p->blocks, (dn_block_place){column, column});
        for (int i = p->starts[node]; i < p->starts[node + 1]; i++) {
            int other = p->matrix.rank[p->neighbours[i]];
            if (other > rank && p->marks[other] != p->mark)
                DN_PUSH(p->context, p->blocks, (dn_block_place){row_in(front, 3 * other), column});
            p->marks[other] = p->mark;
        }
    }
    front->block_count = p->blocks.count - front->first_block;
}

/* Parents and children use different stacks, so a parent's update is made while theirs are read. Offsets in
 * the second are odd until its start is known. */
static void lay_out(planning *p, int index, int stack, int *rows)
{
    dn_front *front = &p->matrix.fronts[index];
    size_t children_start = p->tops[!stack];
    for (int k = 0; k < 2; k++)
        if (front->children[k] >= 0)
            lay_out(p, front->children[k], !stack, rows);
    find_boundary(p, front, rows);
    for (int k = 0; k < 2; k++)
        if (front->children[k] >= 0)
            find_runs(p, front, &p->matrix.fronts[front->children[k]]);
    list_blocks(p, front);
    front->update = p->tops[stack] + (size_t)stack;
    p->widest = (size_t)dn_max((double)p->widest, front->stride * (front->pivots + 1.0));
    p->tops[stack] += (size_t)front->update_stride * (size_t)(front->rows - front->pivots);
    p->peaks[stack] = p->tops[stack] > p->peaks[stack] ? p->tops[stack] : p->peaks[stack];
    p->tops[!stack] = children_start;
}

static void list_neighbours(planning *p, int count, const dn_links *links)
{
    p->starts = DN_NEW(p->context, int, count + 2);
    p->neighbours = DN_NEW(p->context, int, links->count);
    for (int i = 0; i < links->count; i++)
        p->starts[links->items[i] + 2]++;
    for (int i = 0; i < count; i++)
        p->starts[i + 2] += p->starts[i + 1];
    for (int i = 0; i < links->count; i++)
        p->neighbours[p->starts[links->items[i] + 1]++] = links->items[i ^ 1];
}

dn_sparse dn_sparse_plan(dn_context *context, dn_pool *pool, const vec3 *places, int count,
                         const dn_links *links)
{
    planning p = {.context = context,
                  .pool = pool,
                  .places = places,
                  .marks = DN_NEW(context, int, count),
                  .line = DN_NEW(context, placed, count),
                  .order = DN_NEW(context, int, count),
                  .matrix = {.count = count,
                             .rank = DN_POOL_NEW(context, pool, int, count),
                             .fronts = DN_NEW(context, dn_front, 2 * count),
                             .first_blocks = DN_POOL_NEW(context, pool, int, count),
                             .front_of = DN_POOL_NEW(context, pool, int, count)}};
    dn_sparse *matrix = &p.matrix;
    list_neighbours(&p, count, links);
    int *nodes = DN_NEW(context, int, count);
    for (int i = 0; i < count; i++)
        nodes[i] = i;
    lay_out(&p, dissect(&p, nodes, count), 0, nodes);
    if (matrix->tile_count * sizeof(dn_factor_tile) + (p.widest + p.peaks[0] + p.peaks[1]) * sizeof(double) >
        MAX_BYTES)
        dn_fail(context, DN_LIMIT_EXCEEDED, "the films' equations need over 2 GB; use fewer vertices");
    matrix->fronts = DN_POOL_COPY(context, pool, matrix->fronts, matrix->front_count);
    for (dn_front *front = matrix->fronts; front < matrix->fronts + matrix->front_count; front++)
        front->update += front->update % 2 ? p.peaks[0] - 1 : 0;
    matrix->places = dn_pool_adopt(context, pool, p.blocks.items);
    matrix->block_count = p.blocks.count;
    matrix->blocks = (wide(*)[3])DN_POOL_NEW(context, pool, wide, 3 * (size_t)p.blocks.count);
    matrix->tiles = DN_POOL_NEW(context, pool, dn_factor_tile, matrix->tile_count);
    matrix->panel = DN_POOL_NEW(context, pool, double, p.widest);
    matrix->updates = DN_POOL_NEW(context, pool, double, p.peaks[0] + p.peaks[1]);
    matrix->pivots = DN_POOL_NEW(context, pool, double, PIVOT_ENTRIES *count);
    return *matrix;
}

dn_slot dn_sparse_slot(const dn_sparse *matrix, int a, int b)
{
    bool is_lower = matrix->rank[a] >= matrix->rank[b];
    int row = matrix->rank[is_lower ? a : b], column = matrix->rank[is_lower ? b : a];
    int block = matrix->first_blocks[column],
        wanted = row_in(&matrix->fronts[matrix->front_of[column]], 3 * row);
    while (matrix->places[block].row != wanted)
        block++;
    return (dn_slot){block, !is_lower};
}

const dn_sparse_kernels *dn_sparse_plain(void)
{
    return &kernels;
}

const dn_sparse_kernels *dn_sparse_best(void)
{
    return dn_cpu_has_avx2() && dn_sparse_avx2() ? dn_sparse_avx2() : dn_sparse_plain();
}
