#include "colliders/decompose/inset.h"

enum {
    VERTICES_PER_TASK = 128,
    TRIES = 3
};

/* Longer ones fold the surface over itself. */
#define LONGEST_SHIFT 0.05

typedef struct vertex_notes {
    double most;
    bool on_open_shell;
} vertex_notes;

typedef struct shifting {
    const dn_space *space;
    const dn_constraints *constraints;
    const vertex_notes *notes;
    vec3 *shifts; /* the normals at first */
} shifting;

/* Inside, and not much past the middle of the wall. */
static bool is_good_step(const dn_space *space, vec3 vertex, vec3 step, bool on_open_shell)
{
    vec3 point = v3_add(vertex, step);
    double length = v3_length(step);
    dn_nearest nearest = dn_bvh_nearest(&space->bvh, point, 1.01 * length);
    if (nearest.triangle < 0 || nearest.distance < 0.4 * length)
        return false;
    dn_triangle t = dn_bvh_triangle(&space->bvh, nearest.triangle);
    if (!on_open_shell &&
        v3_dot(v3_unit(v3_sub(nearest.point, point)), v3_unit(dn_triangle_normal(&t))) > 0.5)
        return true;
    return !dn_space_is_open(space, point, &nearest);
}

/* Beside a keep-out, straight away from it gives the hulls most room. On a rim that is along the surface. */
static bool step_from_keep_out(const shifting *job, vec3 vertex, double length, vec3 *step)
{
    double least = 4 * length;
    *step = v3(0, 0, 0);
    for (int i = 0; i < job->constraints->keep_outs.count; i++) {
        const dn_solid *solid = &job->constraints->keep_outs.items[i].solid;
        if (!job->constraints->keep_outs.items[i].is_passage)
            continue;
        dn_simplex simplex = {0};
        dn_gjk(job->space->bvh.kernels,
               &(dn_gap_query){.cloud = dn_solid_core(solid), .centre = vertex, .accuracy = 1e-4}, &simplex);
        double gap = v3_length(simplex.closest) - solid->radius;
        if (gap < least) {
            least = gap;
            *step = v3_scale(v3_unit(simplex.closest), -length);
        }
    }
    if (v3_length(*step) == 0)
        return false;
    /* The far side of the wall may be shifted as well. */
    vec3 beyond = v3_mul_add(vertex, *step, 2);
    dn_nearest nearest = dn_space_nearest(job->space, beyond);
    return nearest.distance < 0.02 * length || !dn_space_is_open(job->space, beyond, &nearest);
}

static void shift_vertices(dn_context *context, int task, void *argument)
{
    (void)context;
    const shifting *job = argument;
    int first = task * VERTICES_PER_TASK;
    for (int i = first; i < first + VERTICES_PER_TASK && i < job->space->mesh->vertex_count; i++) {
        vec3 step = v3_scale(v3_unit(job->shifts[i]), -job->notes[i].most);
        if (step_from_keep_out(job, job->space->vertices[i], job->notes[i].most, &job->shifts[i]))
            continue;
        job->shifts[i] = v3(0, 0, 0);
        for (int try = 0; try < TRIES && v3_length(step) > 1e-5; try++, step = v3_scale(step, 0.5)) {
            if (is_good_step(job->space, job->space->vertices[i], step, job->notes[i].on_open_shell)) {
                job->shifts[i] = step;
                break;
            }
        }
    }
}

vec3 *dn_vertex_shifts(dn_context *context, const dn_decomposition_input *job)
{
    const dn_mesh *mesh = job->space->mesh;
    vec3 *shifts = DN_NEW(context, vec3, mesh->vertex_count);
    vertex_notes *notes = DN_NEW(context, vertex_notes, mesh->vertex_count);
    for (int i = 0; i < mesh->vertex_count; i++)
        notes[i].most = INFINITY;
    for (int i = 0; i < mesh->triangle_count; i++) {
        dn_triangle t = dn_bvh_triangle(&job->space->bvh, i);
        vec3 middle = dn_triangle_middle(&t), normal = v3_unit(dn_triangle_normal(&t)), edges[3];
        dn_tolerance tolerance = dn_field_least(job->field, middle, dn_triangle_radius(&t, middle));
        /* Between its corners a moved triangle may leave the solid, so it must keep the outward one too. */
        double most = dn_min(dn_min(0.95 * tolerance.inward, 0.6 * tolerance.outward), LONGEST_SHIFT);
        for (int k = 0; k < 3; k++)
            edges[k] = v3_unit(v3_sub(t.corner[(k + 1) % 3], t.corner[k]));
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = mesh->triangles[i][k];
            double nearly_the_angle = v3_length(v3_add(edges[k], edges[(k + 2) % 3]));
            shifts[vertex] = v3_mul_add(shifts[vertex], normal, nearly_the_angle);
            notes[vertex].most = dn_min(notes[vertex].most, most);
            notes[vertex].on_open_shell |= !dn_space_component(job->space, i)->closed;
        }
    }
    dn_parallel_for(context, (mesh->vertex_count + VERTICES_PER_TASK - 1) / VERTICES_PER_TASK, shift_vertices,
                    &(shifting){job->space, &job->constraints, notes, shifts});
    dn_release(context, notes);
    return shifts;
}
