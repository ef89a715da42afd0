/* Builds the broad phase's bounding volume hierarchies, top down. */
#include "sim/film/surfaces.h"

#include <stdlib.h>

typedef struct sorted_leaf {
    double along;
    vec3 centre;
    int leaf;
} sorted_leaf;

typedef struct face_side {
    int ends[2], face;
} face_side;

static int compare_leaves(const void *a, const void *b)
{
    const sorted_leaf *first = a, *second = b;
    return first->along != second->along ? (first->along > second->along) - (first->along < second->along)
                                         : first->leaf - second->leaf;
}

static int compare_sides(const void *a, const void *b)
{
    const face_side *first = a, *second = b;
    for (int k = 0; k < 2; k++)
        if (first->ends[k] != second->ends[k])
            return first->ends[k] - second->ends[k];
    return first->face - second->face;
}

void dn_surfaces_begin(dn_context *context, dn_surfaces *surfaces, int point_count, vec3 origin)
{
    *surfaces = (dn_surfaces){.origin = origin};
    for (int i = 0; i < point_count; i++)
        DN_PUSH(context, surfaces->parts, (dn_mesh_feature){{i, i, i}, 1});
}

static void add_edges(dn_context *context, dn_surfaces *surfaces, const dn_surface_def *def,
                      dn_surface_leaf *leaves)
{
    face_side *sides = DN_NEW(context, face_side, 3 * def->face_count);
    int count = 0, first = def->surface.first_point;
    for (int i = 0; i < def->face_count; i++) {
        const dn_mesh_feature *face = &def->faces[i];
        for (int k = 0; k < (face->count == 3 ? 3 : face->count - 1); k++) {
            int a = first + face->points[k], b = first + face->points[(k + 1) % 3];
            if (!def->flat_sides || !(def->flat_sides[i] >> k & 1))
                sides[count++] = (face_side){{a < b ? a : b, a < b ? b : a}, i};
        }
    }
    qsort(sides, (size_t)count, sizeof *sides, compare_sides);
    for (const face_side *s = sides; s < sides + count; s++) {
        if (s > sides && s[-1].ends[0] == s->ends[0] && s[-1].ends[1] == s->ends[1])
            continue;
        leaves[s->face].edges[leaves[s->face].edge_count++] = surfaces->parts.count;
        DN_PUSH(context, surfaces->parts, (dn_mesh_feature){{s->ends[0], s->ends[1], s->ends[1]}, 2});
    }
    dn_release(context, sides);
}

/* Splits near the middle, at the widest gap between leaves, so that a grid is split along its lines. */
static void build_bvh(dn_context *context, dn_surfaces *surfaces, sorted_leaf *leaves, int count,
                      double leaf_size)
{
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < count; i++)
        box = dn_aabb_with(box, leaves[i].centre);
    int index = surfaces->nodes.count, axis = v3_largest_axis(dn_aabb_sides(box)), cut = count / 2;
    DN_PUSH(context, surfaces->nodes,
            (dn_surface_node){~leaves->leaf, (float)(v3_length(dn_aabb_sides(box)) + leaf_size), false});
    if (count == 1)
        return;
    for (int i = 0; i < count; i++)
        leaves[i].along = leaves[i].centre.at[axis];
    qsort(leaves, (size_t)count, sizeof *leaves, compare_leaves);
    double best = 0;
    for (int i = (count + 3) / 4; i <= count - (count + 3) / 4; i++) {
        double score = (leaves[i].along - leaves[i - 1].along) * i * (count - i);
        if (score > best) {
            best = score;
            cut = i;
        }
    }
    build_bvh(context, surfaces, leaves, cut, leaf_size);
    surfaces->nodes.items[index].right = surfaces->nodes.count;
    build_bvh(context, surfaces, leaves + cut, count - cut, leaf_size);
}

void dn_surfaces_add(dn_context *context, dn_surfaces *surfaces, const dn_surface_def *def)
{
    dn_surface surface = def->surface;
    sorted_leaf *sorted = DN_NEW(context, sorted_leaf, def->face_count);
    bool *is_owned = DN_NEW(context, bool, surface.point_count);
    int first_leaf = surface.first_leaf = surfaces->leaves.count;
    double leaf_size = 0;
    for (int i = 0; i < def->face_count; i++) {
        dn_mesh_feature face = def->faces[i];
        dn_surface_leaf leaf = {.face = surfaces->parts.count};
        dn_aabb box = dn_aabb_empty();
        for (int k = 0; k < 3; k++) {
            int point = face.points[k];
            box = dn_aabb_with(box, def->points[point]);
            face.points[k] += surface.first_point;
            if (!is_owned[point]) {
                is_owned[point] = true;
                leaf.points[leaf.point_count++] = face.points[k];
            }
        }
        sorted[i] = (sorted_leaf){0, dn_aabb_centre(box), first_leaf + i};
        leaf_size += (v3_length(dn_aabb_sides(box)) + 2 * surface.radius) / def->face_count;
        DN_PUSH(context, surfaces->parts, face);
        DN_PUSH(context, surfaces->leaves, leaf);
    }
    add_edges(context, surfaces, def, surfaces->leaves.items + first_leaf);
    surface.root = surfaces->nodes.count;
    surface.node_count = 2 * def->face_count - 1;
    build_bvh(context, surfaces, sorted, def->face_count, leaf_size);
    DN_PUSH(context, surfaces->all, surface);
    dn_release(context, is_owned);
    dn_release(context, sorted);
}

/* Returns the area, negative if the faces look down. */
static double mark_rectangles(const dn_surfaces *surfaces, int index, const vec3 *rest, dn_aabb *box)
{
    const dn_surface *film = &surfaces->all.items[surfaces->all.count - 1];
    dn_surface_node *node = &surfaces->nodes.items[index];
    if (node->right < 0) {
        const int *points = surfaces->parts.items[surfaces->leaves.items[~node->right].face].points;
        vec3 first = v3_sub(rest[points[1]], rest[points[0]]),
             second = v3_sub(rest[points[2]], rest[points[0]]);
        double twice = v3_cross(first, second).z, scale = twice == 0 ? 0 : 1 / twice;
        for (int k = 0; k < DN_LANES; k++) {
            film->weights[~node->right - film->first_leaf][0][k] =
                (float)(scale * (k < 4 ? second.y : -second.x));
            film->weights[~node->right - film->first_leaf][1][k] =
                (float)(scale * (k < 4 ? -first.y : first.x));
        }
        *box = dn_aabb_with(dn_aabb_with(dn_aabb_of(&rest[points[0]], 1), rest[points[1]]), rest[points[2]]);
        return twice / 2;
    }
    dn_aabb right;
    double area = mark_rectangles(surfaces, index + 1, rest, box);
    area += mark_rectangles(surfaces, node->right, rest, &right);
    *box = dn_aabb_with(dn_aabb_with(*box, right.low), right.high);
    vec3 sides = dn_aabb_sides(*box);
    node->is_rectangle = sides.z == 0 && fabs(fabs(area) - sides.x * sides.y) < 1e-9 * fabs(area);
    return area;
}

/* A slit has no area, but a segment across it leaves the film. So every boundary edge must lie on the
 * bounding box. */
static bool is_full_rectangle(const dn_surfaces *surfaces, const dn_surface *film, const vec3 *rest)
{
    dn_aabb box = dn_aabb_of(rest + film->first_point, film->point_count);
    int faces = surfaces->leaves.count - film->first_leaf, edges = 0, rims = 0;
    for (const dn_surface_leaf *leaf = surfaces->leaves.items + film->first_leaf;
         leaf < surfaces->leaves.items + surfaces->leaves.count; leaf++) {
        for (int k = 0; k < leaf->edge_count; k++, edges++) {
            const int *ends = surfaces->parts.items[leaf->edges[k]].points;
            for (int axis = 0; axis < 2; axis++) {
                double place = rest[ends[0]].at[axis];
                rims += place == rest[ends[1]].at[axis] &&
                        (place == box.low.at[axis] || place == box.high.at[axis]);
            }
        }
    }
    return box.low.z == box.high.z && 2 * edges - 3 * faces == rims;
}

void dn_surfaces_find_rectangles(dn_context *context, dn_pool *pool, dn_surfaces *surfaces, const vec3 *rest)
{
    dn_surface *film = &surfaces->all.items[surfaces->all.count - 1];
    if (!is_full_rectangle(surfaces, film, rest))
        return;
    dn_aabb box;
    film->gradients = DN_POOL_NEW(context, pool, dn_gradient_bounds, film->node_count);
    film->weights = (lanes(*)[2])DN_POOL_NEW(context, pool, lanes, film->node_count + 1);
    mark_rectangles(surfaces, film->root, rest, &box);
}

void dn_surfaces_end(dn_context *context, dn_pool *pool, dn_surfaces *surfaces, int point_count)
{
    dn_pool_adopt(context, pool, surfaces->all.items);
    dn_pool_adopt(context, pool, surfaces->parts.items);
    dn_pool_adopt(context, pool, surfaces->leaves.items);
    dn_pool_adopt(context, pool, surfaces->nodes.items);
    surfaces->bounds = DN_POOL_NEW(context, pool, dn_swept_kdop, surfaces->nodes.count);
    surfaces->projections = (lanes(*)[2])DN_POOL_NEW(context, pool, lanes, 2 * point_count);
}
