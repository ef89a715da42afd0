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

static void inset_vertices(dn_context *context, int task, void *argument)
{
    (void)context;
    const inset_work *work = argument;
    int first = task * VERTICES_PER_TASK;
    for (int i = first; i < first + VERTICES_PER_TASK && i < work->space->mesh->vertex_count; i++) {
        vec3 step = v3_scale(v3_normalize(work->offsets[i]), -work->limits[i].max_offset);
        if (step_from_keep_out(work, work->space->vertices[i], work->limits[i].max_offset, &work->offsets[i]))
            continue;
        work->offsets[i] = v3(0, 0, 0);
        for (int try = 0; try < TRIES && v3_length(step) > 1e-5; try++, step = v3_scale(step, 0.5)) {
            if (is_good_step(work->space, work->space->vertices[i], step,
                             work->limits[i].on_open_component)) {
                work->offsets[i] = step;
                break;
            }
        }
    }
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
    dn_release(context, limits);
    return offsets;
}
