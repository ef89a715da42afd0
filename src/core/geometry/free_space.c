#include "core/geometry/free_space.h"

#include "core/geometry/mass_solid.h"

/* Behind a hole too narrow for a ball of this radius, what the surface all but surrounds is solid. */
#define LEAK_RADIUS 0.05
#define SURROUNDED 0.94

/* A mouth's winding number is a half by itself, and more if another surface covers it. */
#define COVERED_MOUTH 0.75

enum {
    LEAK_STRIDE = 9 /* nodes between the places where a leak is looked for */
};

/* The triangles whose winding number tells what is solid. NULL if there are none. */
static const dn_bvh *solids_of(const dn_space *space)
{
    return !space->has_vessels ? &space->bvh : space->solids.slot_count > 0 ? &space->solids : NULL;
}

static bool is_surrounded(const dn_space *space, vec3 point)
{
    return solids_of(space) && dn_bvh_winding_exceeds(solids_of(space), point, SURROUNDED);
}

/* A vessel surrounds its hollow as a solid that leaks does. One whose mouth is covered is part of a solid. */
static void set_vessels_aside(dn_context *context, dn_space *space)
{
    const dn_mesh *mesh = space->mesh;
    dn_mass_solid solid = dn_mass_solid_build(context, mesh);
    bool *is_vessel = DN_NEW(context, bool, mesh->component_count);
    for (int i = 0; i < solid.mouths.count; i++) {
        vec3 mouth = dn_frame_enter(space->frame, solid.mouths.items[i].centre);
        if (!dn_bvh_winding_exceeds(&space->bvh, mouth, COVERED_MOUTH))
            space->has_vessels = is_vessel[solid.mouths.items[i].body] = true;
    }
    dn_indices others = {0};
    for (int i = 0; space->has_vessels && i < mesh->triangle_count; i++)
        if (!is_vessel[dn_space_component(space, i)->body])
            DN_PUSH(context, others, i);
    if (others.count > 0)
        dn_bvh_build(context, &space->solids, space->vertices, space->bvh.triangles, others.items,
                     others.count);
    dn_release(context, others.items);
    dn_release(context, is_vessel);
    dn_mass_solid_release(context, &solid);
}

static bool has_leak(const dn_space *space)
{
    const dn_reach *reach = &space->reach;
    for (int z = LEAK_STRIDE / 2; z < reach->size[2]; z += LEAK_STRIDE) {
        for (int y = LEAK_STRIDE / 2; y < reach->size[1]; y += LEAK_STRIDE) {
            /* Staggered, so that walls along the axes are not missed. */
            for (int x = (y + 4 * z) / LEAK_STRIDE % LEAK_STRIDE; x < reach->size[0]; x += LEAK_STRIDE)
                if (reach->nodes[dn_reach_index(reach, x, y, z)] == DN_NODE_OUTSIDE &&
                    is_surrounded(space, v3_mul_add(reach->origin, v3(x, y, z), DN_REACH_PITCH)))
                    return true;
        }
    }
    return false;
}

void dn_space_build(dn_context *context, dn_space *space, const dn_mesh *mesh, dn_frame frame)
{
    *space = (dn_space){.mesh = mesh, .frame = frame, .vertices = DN_NEW(context, vec3, mesh->vertex_count)};
    for (int i = 0; i < mesh->vertex_count; i++)
        space->vertices[i] = dn_frame_enter(frame, mesh->vertices[i]);
    space->box = dn_box_of(space->vertices, mesh->vertex_count);
    dn_bvh_build(context, &space->bvh, space->vertices, (const uint32_t(*)[3])mesh->triangles, NULL,
                 mesh->triangle_count);
    dn_reach_build(context, &space->reach, &space->bvh, space->box);
    if (mesh->open_edges == 0)
        return;
    set_vessels_aside(context, space);
    if (has_leak(space))
        dn_reach_mark_sheltered(context, &space->reach, LEAK_RADIUS);
}

void dn_space_release(dn_context *context, dn_space *space)
{
    dn_reach_release(context, &space->reach);
    dn_bvh_release(context, &space->bvh);
    dn_bvh_release(context, &space->solids);
    dn_release(context, space->vertices);
}

static bool behind_closed_face(const dn_space *space, vec3 point, const dn_nearest *nearest)
{
    if (!nearest->on_face || !dn_space_component(space, nearest->triangle)->closed)
        return false;
    dn_triangle t = dn_bvh_triangle(&space->bvh, nearest->triangle);
    return v3_dot(dn_triangle_normal(&t), v3_sub(point, nearest->point)) < 0;
}

bool dn_space_is_open(const dn_space *space, vec3 point, const dn_nearest *nearest)
{
    int node = dn_reach_joined_node(&space->reach, point, nearest->distance);
    if (node != DN_NODE_ENCLOSED)
        return node == DN_NODE_OUTSIDE || !is_surrounded(space, point);
    if ((nearest->distance > DN_REACH_SURE_RADIUS && !space->narrow_ways_count) ||
        behind_closed_face(space, point, nearest))
        return false;
    return !solids_of(space) || fabs(dn_bvh_winding(solids_of(space), point)) < 0.5;
}

double dn_space_excess(const dn_space *space, vec3 point, const dn_nearest *nearest)
{
    if (!dn_space_is_open(space, point, nearest))
        return 0;
    return dn_min(nearest->distance, dn_reach_widest_passage(&space->reach, point));
}
