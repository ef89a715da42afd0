/* A cap is a fan about the opening's centre, or else is found by ear clipping. */
#include "core/geometry/mesh_caps.h"

#include "core/geometry/mass_solid.h"
#include "core/geometry/mesh_repair.h"

#include <string.h>

enum {
    MAX_CORNERS = 400 /* for ear clipping, which takes cubic time at worst */
};

static double turn(vec3 a, vec3 b, vec3 c, vec3 normal)
{
    return v3_dot(dn_triangle_cross(a, b, c), normal);
}

static bool is_star_shaped(const dn_mesh *mesh, const dn_hidden_face *face)
{
    double folded = 0;
    for (int i = 0; i < face->halfedges.count; i++) {
        uint32_t halfedge = (uint32_t)face->halfedges.items[i];
        folded -= dn_min(turn(mesh->vertices[dn_halfedge_end(mesh, halfedge)],
                              mesh->vertices[dn_halfedge_start(mesh, halfedge)], face->centre, face->normal),
                         0);
    }
    return folded < 1e-3 * face->width * face->width;
}

/* Returns the corners counter-clockwise about the normal. The loop may cross cracks, so each half-edge is
 * joined to the nearest. */
static dn_point_list outline_of(dn_context *context, const dn_mesh *mesh, const dn_hidden_face *face)
{
    dn_indices left = {0};
    dn_point_list corners = {0};
    dn_indices_copy(context, &left, &face->halfedges);
    for (vec3 at = face->centre; left.count > 0;) {
        int best = 0;
        for (int i = 1; i < left.count; i++)
            if (v3_distance2(mesh->vertices[dn_halfedge_end(mesh, (uint32_t)left.items[i])], at) <
                v3_distance2(mesh->vertices[dn_halfedge_end(mesh, (uint32_t)left.items[best])], at))
                best = i;
        at = mesh->vertices[dn_halfedge_start(mesh, (uint32_t)left.items[best])];
        DN_PUSH(context, corners, at);
        left.items[best] = left.items[--left.count];
    }
    dn_release(context, left.items);
    return corners;
}

static bool is_ear(const dn_point_list *corners, int first, vec3 normal)
{
    int count = corners->count;
    vec3 a = corners->items[first], b = corners->items[(first + 1) % count],
         c = corners->items[(first + 2) % count];
    bool is_empty = turn(a, b, c, normal) > 0;
    for (int i = 3; i < count && is_empty; i++) {
        vec3 p = corners->items[(first + i) % count];
        is_empty = turn(a, b, p, normal) < 0 || turn(b, c, p, normal) < 0 || turn(c, a, p, normal) < 0;
    }
    return is_empty;
}

static void clip_ears(dn_context *context, dn_point_list *corners, vec3 normal, uint32_t part,
                      dn_mesh_additions *added)
{
    for (int first = 0, misses = 0; corners->count >= 3 && misses < corners->count;
         first = (first + 1) % corners->count) {
        misses++;
        if (!is_ear(corners, first, normal))
            continue;
        int tip = (first + 1) % corners->count;
        vec3 *at = corners->items;
        DN_PUSH(context, *added,
                (dn_mesh_addition){{at[first], at[tip], at[(first + 2) % corners->count]}, part});
        memmove(at + tip, at + tip + 1, (size_t)(--corners->count - tip) * sizeof *at);
        misses = 0;
    }
}

/* Moves the face's centre onto the cap, if it might lie beside it. */
static void add_cap(dn_context *context, const dn_mesh *mesh, dn_hidden_face *face, dn_mesh_additions *added)
{
    uint32_t part = mesh->triangle_parts[face->halfedges.items[0] / 3];
    if (face->halfedges.count <= MAX_CORNERS && !is_star_shaped(mesh, face)) {
        dn_point_list corners = outline_of(context, mesh, face);
        int first = added->count;
        clip_ears(context, &corners, face->normal, part, added);
        double largest = 0;
        for (int i = first; i < added->count; i++) {
            const vec3 *ear = added->items[i].corner;
            if (turn(ear[0], ear[1], ear[2], face->normal) > largest) {
                largest = turn(ear[0], ear[1], ear[2], face->normal);
                face->centre = dn_triangle_centre(ear[0], ear[1], ear[2]);
            }
        }
        dn_release(context, corners.items);
        return;
    }
    for (int i = 0; i < face->halfedges.count; i++) {
        uint32_t halfedge = (uint32_t)face->halfedges.items[i];
        DN_PUSH(context, *added,
                (dn_mesh_addition){{mesh->vertices[dn_halfedge_end(mesh, halfedge)],
                                    mesh->vertices[dn_halfedge_start(mesh, halfedge)], face->centre},
                                   part});
    }
}

const dn_mesh *dn_mesh_capped(dn_context *context, const dn_mesh *mesh)
{
    if (mesh->open_edges == 0)
        return mesh;
    dn_mass_solid solid = dn_mass_solid_build(context, mesh);
    dn_mesh_additions added = {0};
    for (int i = 0; i < solid.hidden_faces.count; i++)
        add_cap(context, mesh, &solid.hidden_faces.items[i], &added);
    if (added.count > 0) {
        dn_mesh *capped = dn_mesh_extended(context, mesh, &added);
        capped->cap_triangles = (int)dn_max(capped->triangle_count - mesh->triangle_count, 0);
        capped->hidden_faces = solid.hidden_faces;
        solid.hidden_faces = (dn_hidden_faces){0};
        mesh = capped;
    }
    dn_release(context, added.items);
    dn_mass_solid_release(context, &solid);
    return mesh;
}
