#include "geometry/space.h"

void dn_space_build(dn_context *context, dn_space *space, const dn_mesh *mesh, dn_frame frame)
{
    *space = (dn_space){.mesh = mesh, .frame = frame, .vertices = DN_NEW(context, vec3, mesh->vertex_count)};
    for (int i = 0; i < mesh->vertex_count; i++)
        space->vertices[i] = dn_frame_enter(frame, mesh->vertices[i]);
    space->box = dn_box_of(space->vertices, mesh->vertex_count);
    dn_bvh_build(context, &space->bvh, space->vertices, (const uint32_t(*)[3])mesh->triangles, NULL,
                 mesh->triangle_count);
    dn_reach_build(context, &space->reach, &space->bvh, space->box);
}

void dn_space_release(dn_context *context, dn_space *space)
{
    dn_reach_release(context, &space->reach);
    dn_bvh_release(context, &space->bvh);
    dn_release(context, space->vertices);
}

static bool behind_closed_face(const dn_space *space, vec3 point, const dn_nearest *nearest)
{
    if (!nearest->on_face || !dn_space_shell(space, nearest->triangle)->closed)
        return false;
    dn_triangle t = dn_bvh_triangle(&space->bvh, nearest->triangle);
    return v3_dot(dn_triangle_normal(&t), v3_sub(point, nearest->point)) < 0;
}

bool dn_space_is_open(const dn_space *space, vec3 point, const dn_nearest *nearest)
{
    if (dn_reach_joins_outside(&space->reach, point, nearest->distance))
        return true;
    if ((nearest->distance > DN_REACH_SURE_RADIUS && !space->narrow_ways_count) ||
        behind_closed_face(space, point, nearest))
        return false;
    return fabs(dn_bvh_winding(&space->bvh, point)) < 0.5;
}

double dn_space_excess(const dn_space *space, vec3 point, const dn_nearest *nearest)
{
    if (!dn_space_is_open(space, point, nearest))
        return 0;
    return dn_min(nearest->distance, dn_reach_widest_passage(&space->reach, point));
}
