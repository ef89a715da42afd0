/* Classifies points as free or solid by the flood fill, and by the winding number where that is unsure. */
#include "core/geometry/free_space.h"

#include "core/geometry/mass_solid.h"

/* Behind a hole too narrow for a sphere of this radius, space with a winding number near 1 is solid. */
#define LEAK_RADIUS 0.05
#define SURROUNDED_WINDING 0.94

/* A mouth's winding number is a half by itself, and more if another surface covers it. */
#define COVERED_MOUTH_WINDING 0.75

enum {
    LEAK_STRIDE = 9 /* nodes between the samples of the leak test */
};

/* Returns the BVH whose winding number tells what is solid, or NULL if no triangle bounds a solid. */
static const dn_bvh *solids_of(const dn_space *space)
{
    return !space->has_vessels ? &space->bvh : space->solids.slot_count > 0 ? &space->solids : NULL;
}

static bool is_surrounded(const dn_space *space, vec3 point)
{
    return solids_of(space) && dn_bvh_winding_exceeds(solids_of(space), point, SURROUNDED_WINDING);
}

/* A vessel's hollow has the winding number of a leaky solid, so vessels are left out of the inside test. A
 * vessel whose mouth is covered stays in, as part of a solid. */
static void exclude_vessels(dn_context *context, dn_space *space)
{
    const dn_mesh *mesh = space->mesh;
    dn_mass_solid solid = dn_mass_solid_build(context, mesh);
    bool *is_vessel = DN_NEW(context, bool, mesh->component_count);
    for (int i = 0; i < solid.mouths.count; i++) {
        vec3 mouth = dn_frame_to_local(space->frame, solid.mouths.items[i].centre);
        if (dn_bvh_winding_exceeds(&space->bvh, mouth, COVERED_MOUTH_WINDING))
            continue;
        space->has_vessels = is_vessel[solid.mouths.items[i].body] = true;
        space->has_guessed_mouth |= solid.mouths.items[i].is_guessed;
        if (solid.mouths.items[i].is_guessed)
            space->guessed_mouth = solid.mouths.items[i].centre;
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
    const dn_flood_grid *grid = &space->grid;
    for (int z = LEAK_STRIDE / 2; z < grid->size[2]; z += LEAK_STRIDE) {
        for (int y = LEAK_STRIDE / 2; y < grid->size[1]; y += LEAK_STRIDE) {
            /* The samples are staggered, so that axis-aligned walls are not missed. */
            for (int x = (y + 4 * z) / LEAK_STRIDE % LEAK_STRIDE; x < grid->size[0]; x += LEAK_STRIDE)
                if (grid->nodes[dn_flood_grid_index(grid, x, y, z)] == DN_NODE_OUTSIDE &&
                    is_surrounded(space, v3_mul_add(grid->origin, v3(x, y, z), DN_VOXEL_SIZE)))
                    return true;
        }
    }
    return false;
}

void dn_space_build(dn_context *context, dn_space *space, const dn_mesh *mesh, dn_frame frame)
{
    *space = (dn_space){.mesh = mesh,
                        .frame = frame,
                        .own_triangles = mesh->triangle_count - mesh->cap_triangles,
                        .vertices = DN_NEW(context, vec3, mesh->vertex_count)};
    for (int i = 0; i < mesh->vertex_count; i++)
        space->vertices[i] = dn_frame_to_local(frame, mesh->vertices[i]);
    space->box = dn_aabb_of(space->vertices, mesh->vertex_count);
    dn_bvh_build(context, &space->bvh, space->vertices, (const uint32_t(*)[3])mesh->triangles, NULL,
                 mesh->triangle_count);
    dn_flood_grid_build(context, &space->grid, &space->bvh, space->box);
    if (mesh->open_edges == 0)
        return;
    exclude_vessels(context, space);
    if (has_leak(space))
        dn_flood_grid_mark_sheltered(context, &space->grid, LEAK_RADIUS);
}

void dn_space_release(dn_context *context, dn_space *space)
{
    dn_flood_grid_release(context, &space->grid);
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

static bool is_free(const dn_space *space, vec3 point, const dn_nearest *nearest)
{
    int node = dn_flood_grid_label(&space->grid, point, nearest->distance);
    if (node != DN_NODE_ENCLOSED)
        return node == DN_NODE_OUTSIDE || !is_surrounded(space, point);
    if ((nearest->distance > DN_FLOOD_RADIUS && !space->subvoxel_gaps_are_open) ||
        behind_closed_face(space, point, nearest))
        return false;
    return !solids_of(space) || fabs(dn_bvh_winding(solids_of(space), point)) < 0.5;
}

bool dn_space_is_open(const dn_space *space, vec3 point, const dn_nearest *nearest)
{
    return is_free(space, point, nearest) && !dn_octree_is_in_hollow(space->filled, point);
}

double dn_space_excess(const dn_space *space, vec3 point, const dn_nearest *nearest)
{
    if (!dn_space_is_open(space, point, nearest))
        return 0;
    return dn_min(nearest->distance, dn_flood_grid_bottleneck(&space->grid, point));
}

/* An empty ball twice as wide as a neck stands out of it by about a quarter of the neck's radius, as does the
 * inner quarter of any. A ball under half as wide holds no excess that large. */
bool dn_space_may_leave_hollow(const dn_space *space, vec3 point, const dn_nearest *nearest, double radius)
{
    return radius > nearest->distance / 4 && nearest->distance > space->filled_excess / 2 &&
           nearest->distance < 2 * space->filled_excess && dn_octree_is_in_hollow(space->filled, point);
}
