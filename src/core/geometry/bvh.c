/* Builds the BVH top-down by median splits, and queries it for closest points and winding numbers. */
#include "core/geometry/bvh.h"

typedef struct item {
    float centre[3];
    int triangle;
} item;

typedef struct aggregate {
    dn_aabb box;
    vec3 area_vector, weighted_centre;
    double area;
} aggregate;

/* A subtree under construction. Its `capacity` in triangles is a power of eight. */
typedef struct subtree {
    dn_bvh *bvh;
    item *items;
    int first, count, capacity, node;
    aggregate children[DN_LANES];
} subtree;

static int widest_axis(const item *items, int count)
{
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < count; i += 1 + count / 256)
        box = dn_aabb_with(box, v3(items[i].centre[0], items[i].centre[1], items[i].centre[2]));
    return v3_largest_axis(dn_aabb_sides(box));
}

/* Moves the `rank` lowest items to the front, by Hoare's quickselect. */
static void quickselect(item *items, int count, int rank, int axis)
{
    for (int low = 0, high = count - 1; low < high;) {
        float a = items[low].centre[axis], b = items[high].centre[axis];
        float pivot = (float)dn_clamp(items[low + (high - low) / 2].centre[axis], dn_min(a, b), dn_max(a, b));
        int i = low, j = high;
        while (i <= j) {
            while (items[i].centre[axis] < pivot)
                i++;
            while (items[j].centre[axis] > pivot)
                j--;
            if (i <= j) {
                item swapped = items[i];
                items[i++] = items[j];
                items[j--] = swapped;
            }
        }
        if (j < rank)
            low = i;
        if (rank < i)
            high = j;
    }
}

static void partition_into_runs(item *items, int count, int run)
{
    if (count <= run)
        return;
    int half = (count + run - 1) / run / 2 * run;
    quickselect(items, count, half, widest_axis(items, count));
    partition_into_runs(items, half, run);
    partition_into_runs(items + half, count - half, run);
}

static void set_lane(dn_points8 *points, int lane, vec3 value)
{
    points->x[lane] = (float)value.x;
    points->y[lane] = (float)value.y;
    points->z[lane] = (float)value.z;
}

static void set_triangle(dn_bvh_leaf *leaf, int lane, const dn_triangle *triangle)
{
    dn_triangle t = dn_triangle_on_longest_edge(triangle);
    vec3 base = v3_sub(t.corner[1], t.corner[0]), apex = v3_sub(t.corner[2], t.corner[0]);
    vec3 along = v3_dot(base, base) > 0 ? v3_normalize(base) : v3(1, 0, 0), normal = v3_cross(along, apex);
    normal = v3_dot(normal, normal) > 1e-22 ? v3_normalize(normal) : v3_perpendicular(along);
    vec3 across = v3_cross(normal, along);
    set_lane(&leaf->origin, lane, t.corner[0]);
    set_lane(&leaf->along, lane, along);
    set_lane(&leaf->across, lane, across);
    set_lane(&leaf->normal, lane, normal);
    leaf->base[lane] = (float)v3_length(base);
    leaf->apex_x[lane] = (float)v3_dot(apex, along);
    leaf->apex_y[lane] = (float)v3_dot(apex, across);
    leaf->inverse_left2[lane] = (float)(1 / dn_max(v3_dot(apex, apex), 1e-20));
    leaf->inverse_right2[lane] = (float)(1 / dn_max(v3_distance2(apex, base), 1e-20));
}

static void merge_aggregate(aggregate *total, const aggregate *part)
{
    total->box = (dn_aabb){v3_min(total->box.low, part->box.low), v3_max(total->box.high, part->box.high)};
    total->area_vector = v3_add(total->area_vector, part->area_vector);
    total->weighted_centre = v3_add(total->weighted_centre, part->weighted_centre);
    total->area += part->area;
}

static aggregate build_leaf(dn_bvh *bvh, const item *items, int first, int count)
{
    aggregate total = {.box = dn_aabb_empty()};
    for (int lane = 0; lane < DN_LANES; lane++) {
        bvh->slots[first + lane] = items[first + (lane < count ? lane : 0)].triangle;
        dn_triangle t = dn_bvh_triangle(bvh, bvh->slots[first + lane]);
        set_triangle(&bvh->leaves[first / DN_LANES], lane, &t);
        vec3 area_vector = v3_scale(dn_triangle_normal(&t), 0.5);
        double area = v3_length(area_vector);
        if (lane < count)
            merge_aggregate(&total, &(aggregate){dn_aabb_of(t.corner, 3), area_vector,
                                                 v3_scale(dn_triangle_centroid(&t), area), area});
    }
    return total;
}

static int nodes_needed(int count, int capacity)
{
    int nodes = 0;
    for (; capacity > DN_LANES; capacity /= DN_LANES)
        nodes += (count + capacity - 1) / capacity;
    return nodes;
}

static aggregate build_node(dn_context *context, subtree *tree);

static void build_child(dn_context *context, int lane, void *argument)
{
    subtree *tree = argument;
    int run = tree->capacity / DN_LANES, left = tree->count - lane * run;
    subtree child = {.bvh = tree->bvh,
                     .items = tree->items,
                     .first = tree->first + lane * run,
                     .count = left < run ? left : run,
                     .capacity = run,
                     .node = tree->node + 1 + lane * nodes_needed(run, run)};
    bool is_leaf = run == DN_LANES;
    tree->bvh->nodes[tree->node].children[lane] = is_leaf ? ~(child.first / DN_LANES) : child.node;
    tree->children[lane] =
        is_leaf ? build_leaf(tree->bvh, tree->items, child.first, child.count) : build_node(context, &child);
}

static void set_dipole(dn_bvh_dipoles *dipoles, int lane, const aggregate *part)
{
    vec3 centre =
        part->area > 0 ? v3_scale(part->weighted_centre, 1 / part->area) : dn_aabb_centre(part->box);
    vec3 extent = v3_max(v3_sub(part->box.high, centre), v3_sub(centre, part->box.low));
    set_lane(&dipoles->areas, lane, part->area_vector);
    dn_quad_set(&dipoles->spheres, (unsigned)lane, dn_quad_of(centre, v3_length(extent)));
}

static aggregate build_node(dn_context *context, subtree *tree)
{
    int run = tree->capacity / DN_LANES, children = (tree->count + run - 1) / run;
    partition_into_runs(tree->items + tree->first, tree->count, run);
    dn_parallel_for(context, children, build_child, tree);
    dn_bvh_node *node = &tree->bvh->nodes[tree->node];
    aggregate total = {.box = dn_aabb_empty()};
    for (int lane = 0; lane < DN_LANES; lane++) {
        dn_aabb box = lane < children ? tree->children[lane].box : dn_aabb_empty();
        set_lane(&node->low, lane, box.low);
        set_lane(&node->high, lane, box.high);
        if (lane < children) {
            set_dipole(&tree->bvh->dipoles[tree->node], lane, &tree->children[lane]);
            merge_aggregate(&total, &tree->children[lane]);
        }
    }
    return total;
}

void dn_bvh_build(dn_context *context, dn_bvh *bvh, const vec3 *vertices, const uint32_t (*triangles)[3],
                  const int *subset, int count)
{
    subtree root = {.bvh = bvh, .items = DN_NEW(context, item, count), .count = count, .capacity = 64};
    while (root.capacity < count)
        root.capacity *= DN_LANES;
    int nodes = nodes_needed(count, root.capacity);
    *bvh = (dn_bvh){
        .kernels = dn_kernels_best(), .vertices = vertices, .triangles = triangles, .slot_count = count};
    bvh->slots = DN_NEW(context, int, count + DN_LANES);
    bvh->nodes = DN_NEW(context, dn_bvh_node, nodes);
    bvh->dipoles = DN_NEW(context, dn_bvh_dipoles, nodes);
    bvh->leaves = DN_NEW(context, dn_bvh_leaf, dn_lane_groups(count));
    for (int i = 0; i < count; i++) {
        int index = subset ? subset[i] : i;
        dn_triangle t = dn_bvh_triangle(bvh, index);
        dn_quad centre = dn_quad_of(dn_aabb_centre(dn_aabb_of(t.corner, 3)), 0);
        root.items[i] = (item){{centre.x, centre.y, centre.z}, index};
    }
    build_node(context, &root);
    dn_release(context, root.items);
}

void dn_bvh_release(dn_context *context, dn_bvh *bvh)
{
    dn_release(context, bvh->slots);
    dn_release(context, bvh->nodes);
    dn_release(context, bvh->dipoles);
    dn_release(context, bvh->leaves);
}

dn_nearest dn_bvh_nearest(const dn_bvh *bvh, vec3 point, double bound)
{
    int slot = bvh->kernels->nearest_triangle(bvh, dn_quad_of(point, bound));
    if (slot < 0)
        return (dn_nearest){.triangle = -1, .distance = bound};
    dn_triangle t = dn_bvh_triangle(bvh, bvh->slots[slot]);
    dn_closest closest = dn_triangle_closest_to(&t, point);
    return (dn_nearest){bvh->slots[slot], closest.used == 7, v3_add(point, closest.point),
                        v3_length(closest.point)};
}

double dn_bvh_winding(const dn_bvh *bvh, vec3 point)
{
    return bvh->kernels->winding(bvh, dn_quad_of(point, 0), 2);
}

bool dn_bvh_winding_exceeds(const dn_bvh *bvh, vec3 point, double threshold)
{
    double rough = fabs(dn_bvh_winding(bvh, point));
    return (fabs(rough - threshold) > 0.035
                ? rough
                : fabs(bvh->kernels->winding(bvh, dn_quad_of(point, 0), 4))) > threshold;
}
