/* Orients bodies outward by their signed volume. A closed component is a cavity if it lies wholly inside a
 * body that was wound the other way, so flipping a whole file changes nothing. */
#include "core/geometry/mesh_orient.h"

#include "core/geometry/ray_crossings.h"

#include <stdlib.h>

enum {
    SPREAD_PROBES = 48 /* per component, besides its six extreme vertices */
};

typedef struct body {
    dn_aabb box;
    vec3 apex; /* the volume is summed from here, which closes an open body with a cone */
    double boundary_length;
    double volume; /* six times the signed volume, with the file's winding */
    uint32_t outermost[6];
    int triangle_count, triangles_seen, probe_count;
    int container; /* the smallest body that encloses this one, or -1 */
} body;

typedef struct crossing {
    int component, body, probe, sign;
} crossing;

typedef struct nesting {
    dn_context *context;
    const dn_mesh *mesh;
    body *bodies;
    DN_LIST(vec3) probes;
    DN_LIST(int) probe_components;
    DN_LIST(crossing) crossings;
} nesting;

static int body_of(const dn_mesh *mesh, int triangle)
{
    return mesh->components[mesh->triangle_components[triangle]].body;
}

static void place_apexes(const dn_mesh *mesh, body *bodies)
{
    for (int t = 0; t < mesh->triangle_count; t++)
        if (bodies[body_of(mesh, t)].triangle_count++ == 0)
            bodies[body_of(mesh, t)].apex = dn_mesh_corner(mesh, t, 0);
    for (int i = 0; i < mesh->boundary_halfedge_count; i++) {
        uint32_t halfedge = mesh->boundary_halfedges[i];
        vec3 start = mesh->vertices[dn_halfedge_start(mesh, halfedge)],
             end = mesh->vertices[dn_halfedge_end(mesh, halfedge)];
        body *b = &bodies[body_of(mesh, (int)(halfedge / 3))];
        double length = v3_distance(start, end);
        b->boundary_length += length;
        if (b->boundary_length > 0)
            b->apex = v3_lerp(b->apex, v3_lerp(start, end, 0.5), length / b->boundary_length);
    }
}

static body *measure_bodies(dn_context *context, const dn_mesh *mesh, const bool *flipped)
{
    body *bodies = DN_NEW(context, body, mesh->component_count);
    place_apexes(mesh, bodies);
    for (int t = 0; t < mesh->triangle_count; t++) {
        body *b = &bodies[body_of(mesh, t)];
        vec3 first = dn_mesh_corner(mesh, t, 0);
        double volume = v3_dot(v3_sub(first, b->apex), dn_mesh_area_normal(mesh, t));
        b->volume += flipped[t] ? -volume : volume;
    }
    return bodies;
}

static void flip_triangles(dn_mesh *mesh, const bool *flipped)
{
    for (int t = 0; t < mesh->triangle_count; t++) {
        if (flipped[t]) {
            uint32_t second = mesh->triangles[t][1];
            mesh->triangles[t][1] = mesh->triangles[t][2];
            mesh->triangles[t][2] = second;
        }
    }
    for (int i = 0; i < mesh->boundary_halfedge_count; i++) {
        uint32_t triangle = mesh->boundary_halfedges[i] / 3, corner = mesh->boundary_halfedges[i] % 3;
        if (flipped[triangle])
            mesh->boundary_halfedges[i] = 3 * triangle + 2 - corner;
    }
}

static void find_boxes(const dn_mesh *mesh, body *bodies)
{
    for (int component = 0; component < mesh->component_count; component++) {
        bodies[component].box = dn_aabb_empty();
        bodies[component].container = -1;
    }
    for (uint32_t halfedge = 0; halfedge < 3 * (uint32_t)mesh->triangle_count; halfedge++) {
        body *b = &bodies[body_of(mesh, (int)(halfedge / 3))];
        uint32_t vertex = dn_halfedge_start(mesh, halfedge);
        for (int axis = 0; axis < 3; axis++) {
            if (mesh->vertices[vertex].at[axis] < b->box.low.at[axis])
                b->outermost[axis] = vertex;
            if (mesh->vertices[vertex].at[axis] > b->box.high.at[axis])
                b->outermost[axis + 3] = vertex;
        }
        b->box = dn_aabb_with(b->box, mesh->vertices[vertex]);
    }
}

static void add_probe(nesting *n, int component, vec3 point)
{
    DN_PUSH(n->context, n->probes, point);
    DN_PUSH(n->context, n->probe_components, component);
    n->bodies[component].probe_count++;
}

static void place_probes(nesting *n)
{
    const dn_mesh *mesh = n->mesh;
    for (int t = 0; t < mesh->triangle_count; t++) {
        int component = (int)mesh->triangle_components[t];
        if (!mesh->components[component].closed)
            continue;
        body *b = &n->bodies[component];
        for (int i = 0; i < 6 && b->triangles_seen == 0; i++)
            add_probe(n, component, mesh->vertices[b->outermost[i]]);
        if (b->triangles_seen++ % (b->triangle_count / SPREAD_PROBES + 1) == 0)
            add_probe(n, component,
                      dn_triangle_centre(dn_mesh_corner(mesh, t, 0), dn_mesh_corner(mesh, t, 1),
                                         dn_mesh_corner(mesh, t, 2)));
    }
}

static bool may_contain(const body *outer, const body *inner)
{
    for (int axis = 0; axis < 3; axis++)
        if (inner->box.low.at[axis] <= outer->box.low.at[axis] ||
            inner->box.high.at[axis] >= outer->box.high.at[axis])
            return false;
    return fabs(inner->volume) < fabs(outer->volume);
}

static void note_crossing(int probe, int triangle, int sign, void *argument)
{
    nesting *n = argument;
    int component = n->probe_components.items[probe], outer = body_of(n->mesh, triangle);
    if (may_contain(&n->bodies[outer], &n->bodies[component]))
        DN_PUSH(n->context, n->crossings, (crossing){component, outer, probe, sign});
}

static int compare_crossings(const void *left, const void *right)
{
    const crossing *a = left, *b = right;
    if (a->component != b->component)
        return a->component - b->component;
    return a->body != b->body ? a->body - b->body : a->probe - b->probe;
}

static void find_containers(nesting *n)
{
    crossing *crossings = n->crossings.items;
    int count = n->crossings.count, winding = 0, probes_inside = 0;
    if (count > 0)
        qsort(crossings, (size_t)count, sizeof *crossings, compare_crossings);
    for (int i = 0; i < count; i++) {
        crossing here = crossings[i], next = i + 1 < count ? crossings[i + 1] : (crossing){-1, -1, -1, 0};
        winding += here.sign;
        if (next.probe == here.probe && next.body == here.body)
            continue;
        probes_inside += winding > 0;
        winding = 0;
        if (next.component == here.component && next.body == here.body)
            continue;
        /* Some rays may escape through the holes of an open body. */
        body *inner = &n->bodies[here.component];
        int needed = n->mesh->components[here.body].closed ? inner->probe_count : inner->probe_count / 2 + 1;
        if (probes_inside >= needed && (inner->container < 0 || fabs(n->bodies[here.body].volume) <
                                                                    fabs(n->bodies[inner->container].volume)))
            inner->container = here.body;
        probes_inside = 0;
    }
}

/* Every second component in a nest of alternating windings is a cavity. */
static bool is_cavity(const body *bodies, int component)
{
    bool cavity = false;
    for (const body *b = &bodies[component]; b->container >= 0; b = &bodies[b->container]) {
        if ((b->volume < 0) == (bodies[b->container].volume < 0))
            break;
        cavity = !cavity;
    }
    return cavity;
}

static void flag_cavities(dn_context *context, dn_mesh *mesh, body *bodies)
{
    nesting n = {.context = context, .mesh = mesh, .bodies = bodies};
    find_boxes(mesh, bodies);
    place_probes(&n);
    dn_surface_view surface = {mesh->vertices, mesh->triangles, mesh->vertex_count, mesh->triangle_count};
    dn_visit_crossings(context, surface, n.probes.items, n.probes.count, note_crossing, &n);
    find_containers(&n);
    for (int component = 0; component < mesh->component_count; component++)
        mesh->components[component].cavity = is_cavity(bodies, component);
    dn_release(context, n.crossings.items);
    dn_release(context, n.probe_components.items);
    dn_release(context, n.probes.items);
}

void dn_mesh_orient_components(dn_context *context, dn_mesh *mesh, bool *flipped)
{
    body *bodies = measure_bodies(context, mesh, flipped);
    for (int t = 0; t < mesh->triangle_count; t++)
        flipped[t] ^= bodies[body_of(mesh, t)].volume < 0;
    flip_triangles(mesh, flipped);

    bool any_inward = false, any_outward = false;
    for (int component = 0; component < mesh->component_count; component++) {
        any_inward |= bodies[component].volume < 0;
        any_outward |= bodies[component].volume > 0;
    }
    if (any_inward && any_outward)
        flag_cavities(context, mesh, bodies);
    dn_release(context, bodies);
}
