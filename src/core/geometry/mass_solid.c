/* Decides which open bodies are solids with holes and which are sheets. Each boundary loop is capped with
 * a triangle fan to its centre; the fans of a hairline crack cancel. A body is a sheet if it then encloses
 * nothing, or if it has a mouth that no other solid plugs: a wide hole, or the opening of a vessel. */
#include "core/geometry/mass_solid.h"

#include "core/geometry/mesh_boundary.h"

#include <string.h>

/* Thresholds on a hole's area over its body's. A cup's mouth is 0.1 to 0.5. */
#define SMALL_HOLE 0.05
#define HUGE_HOLE 0.3

/* A threshold on volume over the hole's area^1.5. A container with a mouth between those sizes has 0.5 or
 * more, and a thin-walled solid that lacks one face has much less. */
#define SHALLOW 0.2

/* A threshold on volume over area and radius: what single precision gives to a double-sided sheet. */
#define FLAT 2e-7

/* The narrowest bore, in metres and as a fraction of the mesh's longest side. A tube narrower than both
 * would weigh more as a sheet. */
#define MIN_BORE 4e-3
#define MIN_BORE_FRACTION 0.04

/* Thresholds on circularity: a hole's area over that of a circle with its perimeter. A rectangle of 5 by 1
 * has 0.44. */
#define SLIT 0.4
#define ROUND 0.9

/* How far a boundary loop may leave its plane, over the hole's width: at a tube's end, and in a wall. */
#define TUBE_END_WARP 0.25
#define PORT_WARP 0.01
#define MIN_PORT_AREA 0.003 /* fraction of its body's area */

#define MAX_CRACK_WIDTH 0.02 /* fraction of the width of the mouths on its two sides */
#define STEEP_COSINE 0.7     /* between a hole and an adjacent face that does not continue over it */
#define UPWARD_COSINE 0.5

enum {
    PROBES_PER_HOLE = 3,
    PLUG_ROUNDS = 4 /* a solid that is plugged may plug the next */
};

typedef struct hole {
    vec3 centre, area; /* the area points out of the body */
    double length;
    double steep_length; /* length of boundary where the wall meets the hole at an angle */
    double warp;         /* the loop's greatest distance from the hole's plane */
    int halfedge_count, body;
    int next;        /* 1 + the body's next mouth, or 0 */
    int hidden_face; /* 1 + its place among those, or 0 */
} hole;

typedef struct body_measure {
    vec3 origin;
    double area, volume, radius;
    int first_mouth; /* 1 + a hole, or 0 */
    int visited;     /* positive if it contains one of the mesh's visited points */
} body_measure;

typedef struct builder {
    dn_context *context;
    const dn_mesh *mesh;
    vec3 *vertices; /* the mesh's, then the holes' centres */
    uint32_t (*triangles)[3];
    int *triangle_bodies;
    int vertex_count, triangle_count;
    uint32_t *halfedge_holes;
    DN_LIST(hole) holes;
    DN_LIST(int) mouths; /* holes that are wide or are openings, and not known to be plugged */
    body_measure *bodies;
    bool *is_sheet;
    int *windings; /* winding numbers at the mouths' probes */
} builder;

static void find_holes(builder *b)
{
    const dn_mesh *mesh = b->mesh;
    b->halfedge_holes = dn_mesh_find_boundary_loops(b->context, mesh);
    for (int i = 0; i < mesh->boundary_halfedge_count; i++) {
        uint32_t halfedge = mesh->boundary_halfedges[i];
        if (i == 0 || b->halfedge_holes[i] == (uint32_t)i) { /* the first half-edge of its loop */
            b->halfedge_holes[i] = (uint32_t)b->holes.count;
            DN_PUSH(b->context, b->holes,
                    (hole){.body = mesh->components[mesh->triangle_components[halfedge / 3]].body});
        } else {
            b->halfedge_holes[i] = b->halfedge_holes[b->halfedge_holes[i]];
        }
        hole *h = &b->holes.items[b->halfedge_holes[i]];
        vec3 start = mesh->vertices[dn_halfedge_start(mesh, halfedge)],
             end = mesh->vertices[dn_halfedge_end(mesh, halfedge)];
        double length = v3_distance(start, end);
        h->length += length;
        h->halfedge_count++;
        if (h->length > 0)
            h->centre = v3_lerp(h->centre, v3_sub(v3_lerp(start, end, 0.5), dn_aabb_centre(mesh->box)),
                                length / h->length);
    }
}

/* Adds a triangle to the body, and returns its area vector. */
static vec3 add_triangle(builder *b, uint32_t first, uint32_t second, uint32_t third, int body)
{
    uint32_t *corners = b->triangles[b->triangle_count];
    corners[0] = first;
    corners[1] = second;
    corners[2] = third;
    b->triangle_bodies[b->triangle_count++] = body;
    vec3 area = v3_scale(dn_triangle_cross(b->vertices[first], b->vertices[second], b->vertices[third]), 0.5);
    body_measure *measure = &b->bodies[body];
    if (measure->area == 0)
        measure->origin = b->vertices[first];
    measure->volume += v3_dot(v3_sub(b->vertices[first], measure->origin), area) / 3;
    measure->radius = dn_max(measure->radius, v3_distance(b->vertices[second], measure->origin));
    return area;
}

static void build_capped_surface(builder *b)
{
    const dn_mesh *mesh = b->mesh;
    b->vertices = DN_NEW(b->context, vec3, mesh->vertex_count + b->holes.count);
    for (int i = 0; i < mesh->vertex_count; i++)
        b->vertices[b->vertex_count++] = v3_sub(mesh->vertices[i], dn_aabb_centre(mesh->box));
    for (int i = 0; i < b->holes.count; i++)
        b->vertices[b->vertex_count++] = b->holes.items[i].centre;

    size_t count = (size_t)mesh->triangle_count + (size_t)mesh->boundary_halfedge_count;
    b->triangles = dn_allocate(b->context, count, sizeof *b->triangles);
    b->triangle_bodies = DN_NEW(b->context, int, count);
    b->bodies = DN_NEW(b->context, body_measure, mesh->component_count);
    for (int t = 0; t < mesh->triangle_count; t++) {
        dn_component component = mesh->components[mesh->triangle_components[t]];
        const uint32_t *corners = mesh->triangles[t];
        vec3 area = add_triangle(b, corners[0], corners[component.cavity ? 2 : 1],
                                 corners[component.cavity ? 1 : 2], component.body);
        b->bodies[component.body].area += v3_length(area);
    }
    for (int i = 0; i < mesh->boundary_halfedge_count; i++) {
        hole *h = &b->holes.items[b->halfedge_holes[i]];
        uint32_t halfedge = mesh->boundary_halfedges[i],
                 centre = (uint32_t)mesh->vertex_count + b->halfedge_holes[i];
        h->area = v3_add(h->area, add_triangle(b, dn_halfedge_end(mesh, halfedge),
                                               dn_halfedge_start(mesh, halfedge), centre, h->body));
    }
}

static void measure_loops(builder *b)
{
    const dn_mesh *mesh = b->mesh;
    for (int i = 0; i < mesh->boundary_halfedge_count; i++) {
        hole *h = &b->holes.items[b->halfedge_holes[i]];
        uint32_t halfedge = mesh->boundary_halfedges[i];
        const uint32_t *wall = mesh->triangles[halfedge / 3];
        vec3 normal = v3_normalize(h->area), start = b->vertices[dn_halfedge_start(mesh, halfedge)];
        vec3 face_normal =
            dn_triangle_cross(b->vertices[wall[0]], b->vertices[wall[1]], b->vertices[wall[2]]);
        h->warp = dn_max(h->warp, fabs(v3_dot(v3_sub(start, h->centre), normal)));
        if (v3_dot(v3_normalize(face_normal), normal) < STEEP_COSINE)
            h->steep_length += v3_distance(start, b->vertices[dn_halfedge_end(mesh, halfedge)]);
    }
}

static void count_visited_crossing(int point, int triangle, int sign, void *argument)
{
    (void)point;
    builder *b = argument;
    b->bodies[b->triangle_bodies[triangle]].visited += sign;
}

static dn_surface_view capped_surface(const builder *b)
{
    return (dn_surface_view){b->vertices, b->triangles, b->vertex_count, b->triangle_count};
}

static void find_visited_bodies(builder *b)
{
    const dn_point_list *visited = &b->mesh->visited_points;
    if (visited->count == 0)
        return;
    vec3 *points = DN_NEW(b->context, vec3, visited->count);
    for (int i = 0; i < visited->count; i++)
        points[i] = v3_sub(visited->items[i], dn_aabb_centre(b->mesh->box));
    dn_visit_crossings(b->context, capped_surface(b), points, visited->count, count_visited_crossing, b);
    dn_release(b->context, points);
}

/* Returns whether a hole is deliberate, unlike a crack or a scan's ragged hole: a tube's end or a round
 * port. */
static bool is_opening(const builder *b, const hole *h)
{
    const body_measure *body = &b->bodies[h->body];
    double area = v3_length(h->area), width = 4 * area / h->length, roundness = DN_PI * width / h->length;
    if (body->visited > 0)
        width = sqrt(area); /* however ragged it is */
    if (!(width >= dn_min(MIN_BORE, MIN_BORE_FRACTION * dn_aabb_longest_side(b->mesh->box))))
        return false;
    bool ends_tube = h->halfedge_count > 3 && roundness > SLIT && h->steep_length > 0.9 * h->length &&
                     h->warp < TUBE_END_WARP * width;
    bool is_port = h->halfedge_count >= 8 && roundness > ROUND && h->warp < PORT_WARP * width &&
                   area > MIN_PORT_AREA * body->area;
    return ends_tube || is_port || body->visited > 0;
}

static bool is_wide(const hole *h, const body_measure *body)
{
    double area = v3_length(h->area), area_ratio = area / body->area;
    if (h->halfedge_count <= 3) /* one lost triangle, which is a third of a tetrahedron's other three */
        return area_ratio > 2 * HUGE_HOLE;
    if (area_ratio <= SMALL_HOLE || area_ratio > HUGE_HOLE)
        return area_ratio > HUGE_HOLE;
    return body->volume > SHALLOW * area * sqrt(area);
}

/* One narrow opening is taken for an omitted hidden face, unless it faces up or a task's shape goes in. */
static bool makes_sheet(const builder *b, const hole *h)
{
    const body_measure *body = &b->bodies[h->body];
    return is_wide(h, body) || body->visited > 0 || v3_normalize(h->area).z > UPWARD_COSINE;
}

static void flag_sheets(builder *b)
{
    for (int component = 0; component < b->mesh->component_count; component++) {
        const body_measure *body = &b->bodies[component];
        double volume = b->mesh->components[component].cavity ? -body->volume : body->volume;
        b->is_sheet[component] = volume <= FLAT * body->area * body->radius;
    }
    for (int i = 0; i < b->mouths.count; i++) {
        const hole *h = &b->holes.items[b->mouths.items[i]];
        b->is_sheet[h->body] |= makes_sheet(b, h);
    }
}

/* A tube with two narrow openings is a sheet too, though it has plugged the tubes that end in it. */
static dn_vessel_mouths flag_vessels(builder *b, dn_hidden_faces *hidden_faces)
{
    int *votes = DN_NEW(b->context, int, b->mesh->component_count);
    dn_vessel_mouths found = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < b->mouths.count; i++) {
            hole *h = &b->holes.items[b->mouths.items[i]];
            vec3 centre = v3_add(h->centre, dn_aabb_centre(b->mesh->box));
            if (pass == 0) {
                votes[h->body] += makes_sheet(b, h) ? 2 : 1;
            } else if (votes[h->body] >= 2) {
                b->is_sheet[h->body] = true;
                DN_PUSH(b->context, found,
                        (dn_vessel_mouth){centre, h->body,
                                          votes[h->body] == 2 && makes_sheet(b, h) &&
                                              !is_wide(h, &b->bodies[h->body])});
            } else if (!b->is_sheet[h->body]) {
                h->hidden_face = hidden_faces->count + 1;
                DN_PUSH(b->context, *hidden_faces,
                        (dn_hidden_face){centre, v3_normalize(h->area),
                                         .width = 4 * v3_length(h->area) / h->length});
            }
        }
    }
    for (int i = 0; hidden_faces->count > 0 && i < b->mesh->boundary_halfedge_count; i++) {
        int face = b->holes.items[b->halfedge_holes[i]].hidden_face;
        if (face > 0)
            DN_PUSH(b->context, hidden_faces->items[face - 1].halfedges, (int)b->mesh->boundary_halfedges[i]);
    }
    dn_release(b->context, votes);
    return found;
}

/* Returns whether the body has the same mouth reversed, as it does across a crack too wide to weld. */
static bool faces_mouth(const builder *b, int body, const hole *mouth)
{
    double area = v3_length(mouth->area);
    for (int i = b->bodies[body].first_mouth; i > 0 && body != mouth->body; i = b->holes.items[i - 1].next) {
        const hole *other = &b->holes.items[i - 1];
        if (v3_length(v3_add(other->area, mouth->area)) < 0.1 * area &&
            v3_distance(other->centre, mouth->centre) < MAX_CRACK_WIDTH * sqrt(area))
            return true;
    }
    return false;
}

static void count_solid_crossing(int probe, int triangle, int sign, void *argument)
{
    builder *b = argument;
    int body = b->triangle_bodies[triangle];
    if (!b->is_sheet[body] || faces_mouth(b, body, &b->holes.items[b->mouths.items[probe / PROBES_PER_HOLE]]))
        b->windings[probe] += sign;
}

/* Returns whether any mouth opens into a solid, or onto one. */
static bool drop_plugged_mouths(builder *b)
{
    static const double steps[PROBES_PER_HOLE] = {0.001, 0.01, 0.05}; /* fractions of the mouth's width */
    int probe_count = PROBES_PER_HOLE * b->mouths.count;
    vec3 *probes = DN_NEW(b->context, vec3, probe_count);
    for (int i = 0; i < probe_count; i++) {
        const hole *h = &b->holes.items[b->mouths.items[i / PROBES_PER_HOLE]];
        probes[i] = v3_mul_add(h->centre, v3_normalize(h->area),
                               steps[i % PROBES_PER_HOLE] * sqrt(v3_length(h->area)));
    }
    b->windings = DN_NEW(b->context, int, probe_count);
    dn_visit_crossings(b->context, capped_surface(b), probes, probe_count, count_solid_crossing, b);
    int before = b->mouths.count;
    b->mouths.count = 0;
    for (int mouth = 0; mouth < before; mouth++) {
        bool plugged = false;
        for (int i = 0; i < PROBES_PER_HOLE; i++)
            plugged |= b->windings[PROBES_PER_HOLE * mouth + i] > 0;
        if (!plugged)
            b->mouths.items[b->mouths.count++] = b->mouths.items[mouth];
    }
    dn_release(b->context, b->windings);
    dn_release(b->context, probes);
    return b->mouths.count < before;
}

dn_mass_solid dn_mass_solid_build(dn_context *context, const dn_mesh *mesh)
{
    builder b = {.context = context, .mesh = mesh, .is_sheet = DN_NEW(context, bool, mesh->component_count)};
    find_holes(&b);
    build_capped_surface(&b);
    measure_loops(&b);
    find_visited_bodies(&b);
    for (int i = 0; i < b.holes.count; i++) {
        hole *h = &b.holes.items[i];
        if (!is_wide(h, &b.bodies[h->body]) && !is_opening(&b, h))
            continue;
        DN_PUSH(context, b.mouths, i);
        h->next = b.bodies[h->body].first_mouth;
        b.bodies[h->body].first_mouth = i + 1;
    }
    flag_sheets(&b);
    for (int round = 0; round < PLUG_ROUNDS && drop_plugged_mouths(&b); round++)
        flag_sheets(&b);
    dn_hidden_faces hidden_faces = {0};
    dn_vessel_mouths mouths = flag_vessels(&b, &hidden_faces);

    int kept = 0;
    for (int t = 0; t < b.triangle_count; t++)
        if (!b.is_sheet[b.triangle_bodies[t]])
            memmove(b.triangles[kept++], b.triangles[t], sizeof *b.triangles);
    void *scratch[] = {b.triangle_bodies, b.halfedge_holes, b.holes.items, b.mouths.items, b.bodies};
    for (size_t i = 0; i < sizeof scratch / sizeof *scratch; i++)
        dn_release(context, scratch[i]);
    return (dn_mass_solid){{b.vertices, b.triangles, b.vertex_count, kept}, b.is_sheet, mouths, hidden_faces};
}

void dn_mass_solid_release(dn_context *context, dn_mass_solid *solid)
{
    for (int i = 0; i < solid->hidden_faces.count; i++)
        dn_release(context, solid->hidden_faces.items[i].halfedges.items);
    void *blocks[] = {(void *)solid->surface.vertices, (void *)solid->surface.triangles, solid->is_sheet,
                      solid->mouths.items, solid->hidden_faces.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        dn_release(context, blocks[i]);
}
