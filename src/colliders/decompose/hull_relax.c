/* Projected, over-relaxed iteration on the vertices of a hull. */
#include "colliders/decompose/hull_relax.h"

#include "core/base/assert.h"
#include "core/geometry/polytope.h"

enum {
    MAX_VERTICES = 255,
    MAX_PROJECTIONS = 8,
    MAX_STEPS = 400,
    STEPS_PER_JUMP = 40
};

typedef struct relaxation {
    const dn_decomposition_input *input;
    dn_cloud points;
    const dn_quads *limit_planes;
    double tolerance;
} relaxation;

/* Approximately projects a vertex onto its feasible region. */
static vec3 project_feasible(const relaxation *r, vec3 point)
{
    const dn_kernels *kernels = r->input->kernels;
    dn_nearest nearest = dn_space_nearest(r->input->space, point);
    double allowed = 0.975 * dn_outward_tolerance(r->input->field, point);
    if (nearest.distance > allowed && dn_space_is_open(r->input->space, point, &nearest))
        point = v3_lerp(nearest.point, point, allowed / nearest.distance);
    for (int i = 0; i < MAX_PROJECTIONS; i++) {
        int index = kernels->highest_plane(r->limit_planes->groups, dn_lane_groups(r->limit_planes->count),
                                           dn_quad_of(point, 0));
        if (index < 0)
            break;
        dn_plane plane = dn_quad_plane(dn_quad_at(r->limit_planes->groups, (unsigned)index));
        point = v3_mul_add(point, plane.normal, -dn_plane_distance(plane, point));
    }
    return point;
}

typedef struct violation {
    vec3 pushes[MAX_VERTICES];
    double loads[MAX_VERTICES];
    double worst; /* the height of the point that is farthest out */
    vec3 worst_at;
} violation;

/* The point highest above each face pushes it out. Its vertices divide the push by barycentric weights. */
static void measure_violation(const relaxation *r, const dn_polytope *hull, double margin, violation *s)
{
    DN_ASSERT(hull->vertex_count <= MAX_VERTICES);
    s->worst = -INFINITY;
    for (int i = 0; i < hull->vertex_count; i++) {
        s->pushes[i] = v3(0, 0, 0);
        s->loads[i] = 0;
    }
    for (int i = 0; i < hull->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(hull, i);
        dn_plane plane = dn_triangle_plane(&t);
        vec3 point = dn_cloud_support(r->input->kernels, r->points, plane.normal);
        double height = dn_plane_distance(plane, point), weights[3], sum = 1e-30;
        if (height > s->worst) {
            s->worst = height;
            s->worst_at = point;
        }
        if (height + margin <= 0)
            continue;
        for (int k = 0; k < 3; k++) {
            vec3 facing = dn_triangle_cross(point, t.corner[(k + 1) % 3], t.corner[(k + 2) % 3]);
            sum += weights[k] = dn_max(v3_dot(facing, plane.normal), 0);
        }
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = hull->triangles[i][k];
            s->pushes[vertex] =
                v3_mul_add(s->pushes[vertex], plane.normal, (height + margin) * weights[k] / sum);
            s->loads[vertex] += (height + margin) * weights[k] / sum;
        }
    }
}

static int least_loaded(const violation *s, int count)
{
    int lightest = 0;
    for (int i = 1; i < count; i++)
        if (s->loads[i] < s->loads[lightest])
            lightest = i;
    return lightest;
}

bool dn_relax_vertices(dn_context *context, const dn_decomposition_input *input, dn_cloud points,
                       const dn_quads *limit_planes, double tolerance, dn_point_list *vertices)
{
    const relaxation r = {input, points, limit_planes, tolerance};
    violation s;
    double best = INFINITY;
    for (int i = 0; i < vertices->count; i++)
        vertices->items[i] = project_feasible(&r, vertices->items[i]);
    for (int step = 1; step <= MAX_STEPS; step++) {
        dn_polytope hull = dn_polytope_of(context, vertices->items, vertices->count);
        if (hull.triangle_count == 0) {
            dn_polytope_release(context, &hull);
            break;
        }
        measure_violation(&r, &hull, 0.03 * tolerance, &s);
        best = dn_min(best, s.worst);
        /* The projection undoes most of a push, so the push is over-relaxed several times. */
        double over_relaxation = 6 - 4.8 * (step % STEPS_PER_JUMP) / STEPS_PER_JUMP;
        vertices->count = 0;
        for (int i = 0; i < hull.vertex_count; i++) {
            vec3 vertex = hull.vertices[i];
            double gain = dn_min(over_relaxation, 2 * tolerance / (s.loads[i] + 1e-30));
            if (s.worst > 0 && s.loads[i] > 0)
                vertex = project_feasible(&r, v3_mul_add(vertex, s.pushes[i], gain));
            DN_PUSH(context, *vertices, vertex);
        }
        dn_polytope_release(context, &hull);
        if (s.worst <= 0)
            return true;
        /* Sliding cannot carry a vertex past its neighbours, so the least loaded one is relocated
         * periodically. */
        if (vertices->count < input->max_vertices)
            DN_PUSH(context, *vertices, s.worst_at);
        else if (step % STEPS_PER_JUMP == 0)
            vertices->items[least_loaded(&s, vertices->count)] = s.worst_at;
        if (step > STEPS_PER_JUMP && best > 0.5 * tolerance)
            break;
    }
    return false;
}
