/* Offsets each vertex inward along its approximately angle-weighted normal. */
#include "colliders/decompose/inset.h"

enum {
    VERTICES_PER_TASK = 128,
    TRIES = 3
};

/* Longer offsets fold the surface over itself. */
#define MAX_OFFSET 0.05

typedef struct vertex_limit {
    double max_offset;
    bool on_open_component;
} vertex_limit;

typedef struct inset_work {
    const dn_space *space;
    const dn_constraints *constraints;
    const vertex_limit *limits;
    vec3 *offsets; /* initially the vertex normals */
} inset_work;

/* A good step ends inside the solid, and not much past the middle of the wall. */
static bool is_good_step(const dn_space *space, vec3 vertex, vec3 step, bool on_open_component)
{
    vec3 point = v3_add(vertex, step);
    double length = v3_length(step);
    dn_nearest nearest = dn_bvh_nearest(&space->bvh, point, 1.01 * length);
    if (nearest.triangle < 0 || nearest.distance < 0.4 * length)
        return false;
    dn_triangle t = dn_bvh_triangle(&space->bvh, nearest.triangle);
    if (!on_open_component &&
        v3_dot(v3_normalize(v3_sub(nearest.point, point)), v3_normalize(dn_triangle_normal(&t))) > 0.5)
        return true;
    return !dn_space_is_open(space, point, &nearest);
}

/* Beside a keep-out, a step straight away from it gives the hulls most room. On a rim it runs along the
 * surface. */
static bool step_from_keep_out(const inset_work *work, vec3 vertex, double length, vec3 *step)
{
    double min_gap = 4 * length;
    *step = v3(0, 0, 0);
    for (int i = 0; i < work->constraints->keep_outs.count; i++) {
        const dn_rounded_hull *solid = &work->constraints->keep_outs.items[i].solid;
        if (!work->constraints->keep_outs.items[i].is_passage)
            continue;
        dn_simplex simplex = {0};
        dn_gjk(work->space->bvh.kernels,
               &(dn_gjk_query){.cloud = dn_rounded_hull_core(solid), .centre = vertex, .accuracy = 1e-4},
               &simplex);
        double gap = v3_length(simplex.closest) - solid->radius;
        if (gap < min_gap) {
            min_gap = gap;
            *step = v3_scale(v3_normalize(simplex.closest), -length);
        }
    }
    if (v3_length(*step) == 0)
        return false;
    /* The far side of the wall may be inset as well. */
    vec3 beyond = v3_mul_add(vertex, *step, 2);
    dn_nearest nearest = dn_space_nearest(work->space, beyond);
    return nearest.distance < 0.02 * length || !dn_space_is_open(work->space, beyond, &nearest);
}

static vec3 inset_step(const inset_work *work, int vertex)
{
    const vertex_limit *limit = &work->limits[vertex];
    vec3 at = work->space->vertices[vertex], step;
    if (step_from_keep_out(work, at, limit->max_offset, &step))
        return step;
    step = v3_scale(v3_normalize(work->offsets[vertex]), -limit->max_offset);
    for (int try = 0; try < TRIES && v3_length(step) > 1e-5; try++, step = v3_scale(step, 0.5))
        if (is_good_step(work->space, at, step, limit->on_open_component))
            return step;
    return v3(0, 0, 0);
}

static void inset_vertices(dn_context *context, int task, void *argument)
{
    (void)context;
    const inset_work *work = argument;
    int first = task * VERTICES_PER_TASK;
    for (int i = first; i < first + VERTICES_PER_TASK && i < work->space->mesh->vertex_count; i++)
        work->offsets[i] = dn_offset_along_flats(&work->constraints->flats, work->space->vertices[i],
                                                 inset_step(work, i), work->limits[i].max_offset);
}

static bool enters_headroom(const dn_decomposition_input *input, const dn_flat *flat, const dn_triangle *t)
{
    dn_points8 corners;
    double low = INFINITY, high = -INFINITY;
    for (unsigned k = 0; k < 3; k++) {
        low = dn_min(low, dn_plane_distance(flat->plane, t->corner[k]));
        high = dn_max(high, dn_plane_distance(flat->plane, t->corner[k]));
    }
    double reach = flat->headroom + flat->gap;
    if (!(high > flat->gap / 2 && low < reach) &&
        !(flat->is_sheet && low < -flat->depth - flat->gap / 2 && high > -flat->depth - reach))
        return false;
    for (unsigned k = 0; k < 3; k++)
        dn_point_append(&corners, k, t->corner[k]);
    for (int i = 0; i < flat->keep_out_count; i++) {
        const dn_keep_out *keep_out = &input->constraints.keep_outs.items[flat->first_keep_out + i];
        if (!dn_rounded_hull_clears(input->kernels, &keep_out->solid, (dn_cloud){&corners, 1},
                                    1.9 * keep_out->margin))
            return true;
    }
    return false;
}

/* The headroom of a flat is clear of the mesh itself, but an inset triangle may lean into it. Undoes the
 * inset of those that do, and returns whether there were any. */
static bool clear_headroom(const dn_decomposition_input *input, vec3 *offsets)
{
    const dn_mesh *mesh = input->space->mesh;
    const dn_flats *flats = &input->constraints.flats;
    bool changed = false;
    for (int i = 0; i < mesh->triangle_count && flats->count > 0; i++) {
        dn_triangle t = dn_bvh_triangle(&input->space->bvh, i);
        bool is_inset = false, enters = false;
        for (int k = 0; k < 3; k++) {
            vec3 offset = offsets[mesh->triangles[i][k]];
            t.corner[k] = v3_add(t.corner[k], offset);
            is_inset |= v3_dot(offset, offset) > 0;
        }
        for (int k = 0; is_inset && !enters && k < flats->count; k++)
            enters = enters_headroom(input, &flats->items[k], &t);
        for (int k = 0; enters && k < 3; k++)
            offsets[mesh->triangles[i][k]] = v3(0, 0, 0);
        changed |= enters;
    }
    return changed;
}

vec3 *dn_inset_offsets(dn_context *context, const dn_decomposition_input *input)
{
    const dn_mesh *mesh = input->space->mesh;
    vec3 *offsets = DN_NEW(context, vec3, mesh->vertex_count);
    vertex_limit *limits = DN_NEW(context, vertex_limit, mesh->vertex_count);
    for (int i = 0; i < mesh->vertex_count; i++)
        limits[i].max_offset = INFINITY;
    for (int i = 0; i < mesh->triangle_count; i++) {
        dn_triangle t = dn_bvh_triangle(&input->space->bvh, i);
        vec3 middle = dn_triangle_centroid(&t), normal = v3_normalize(dn_triangle_normal(&t)), edges[3];
        dn_tolerance tolerance = dn_min_tolerance(input->field, middle, dn_triangle_radius(&t, middle));
        /* Between its vertices an inset triangle may leave the solid, so the outward tolerance limits it
         * too. */
        double max_offset = dn_min(dn_min(0.95 * tolerance.inward, 0.6 * tolerance.outward), MAX_OFFSET);
        for (int k = 0; k < 3; k++)
            edges[k] = v3_normalize(v3_sub(t.corner[(k + 1) % 3], t.corner[k]));
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = mesh->triangles[i][k];
            double angle_weight = v3_length(v3_add(edges[k], edges[(k + 2) % 3]));
            offsets[vertex] = v3_mul_add(offsets[vertex], normal, angle_weight);
            limits[vertex].max_offset = dn_min(limits[vertex].max_offset, max_offset);
            limits[vertex].on_open_component |= !dn_space_component(input->space, i)->closed;
        }
    }
    dn_parallel_for(context, (mesh->vertex_count + VERTICES_PER_TASK - 1) / VERTICES_PER_TASK, inset_vertices,
                    &(inset_work){input->space, &input->constraints, limits, offsets});
    while (clear_headroom(input, offsets))
        dn_poll(context);
    dn_release(context, limits);
    return offsets;
}
