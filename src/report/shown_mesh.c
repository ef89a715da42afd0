#include "report/shown_mesh.h"

#include "core/geometry/mesh_weld.h"
#include "core/geometry/packed.h"
#include "core/geometry/triangle.h"

#define COARSENING 1.2 /* of a cell or an edge, each time that it gives too many triangles */

static dn_triangle triangle_at(const dn_shown_mesh *mesh, int index)
{
    const uint32_t *corners = mesh->corners + 3 * (size_t)index;
    return (dn_triangle){
        {mesh->vertices[corners[0]], mesh->vertices[corners[1]], mesh->vertices[corners[2]]}};
}

/* For each vertex, the first in its cell. */
static uint32_t *find_cells(dn_context *context, const dn_shown_mesh *mesh, double cell)
{
    vec3 *places = DN_NEW(context, vec3, mesh->vertex_count);
    for (int i = 0; i < mesh->vertex_count; i++)
        for (int axis = 0; axis < 3; axis++)
            places[i].at[axis] = floor((mesh->vertices[i].at[axis] - mesh->vertices[0].at[axis]) / cell);
    uint32_t *firsts = dn_weld_points(context, places->at, (size_t)mesh->vertex_count);
    dn_release(context, places);
    return firsts;
}

static bool spans_three(const uint32_t *firsts, const uint32_t *corners)
{
    uint32_t a = firsts[corners[0]], b = firsts[corners[1]], c = firsts[corners[2]];
    return a != b && b != c && c != a;
}

static dn_shown_mesh keep_firsts(dn_context *context, const dn_shown_mesh *mesh, const uint32_t *firsts)
{
    uint32_t *numbers = DN_NEW(context, uint32_t, mesh->vertex_count); /* from 1 */
    dn_point_list vertices = {0};
    dn_indices vertex_sources = {0}, triangle_sources = {0};
    DN_LIST(uint32_t) corners = {0};
    for (int i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *old = mesh->corners + 3 * (size_t)i;
        if (!spans_three(firsts, old))
            continue;
        DN_PUSH(context, triangle_sources, i);
        for (int k = 0; k < 3; k++) {
            uint32_t first = firsts[old[k]];
            if (numbers[first] == 0) {
                DN_PUSH(context, vertices, mesh->vertices[first]);
                DN_PUSH(context, vertex_sources, (int)first);
                numbers[first] = (uint32_t)vertices.count;
            }
            DN_PUSH(context, corners, numbers[first] - 1);
        }
    }
    dn_release(context, numbers);
    return (dn_shown_mesh){vertices.items,         vertices.count,       corners.items,
                           triangle_sources.count, vertex_sources.items, triangle_sources.items};
}

dn_shown_mesh dn_thin_mesh(dn_context *context, dn_shown_mesh mesh, int most)
{
    if (mesh.triangle_count <= most && mesh.vertex_count <= most)
        return mesh;
    double twice_area = 0, side = dn_aabb_longest_side(dn_aabb_of(mesh.vertices, mesh.vertex_count));
    for (int i = 0; i < mesh.triangle_count; i++) {
        dn_triangle t = triangle_at(&mesh, i);
        twice_area += v3_length(dn_triangle_normal(&t));
    }
    /* A few large triangles must not make the cells large, so the first guess is a small one. */
    double cell = dn_clamp(sqrt(twice_area / most), 1e-4 * side, side / sqrt(most));
    while (cell > 0 && cell < 4 * side) {
        dn_poll(context);
        uint32_t *firsts = find_cells(context, &mesh, cell);
        int count = 0;
        for (int i = 0; i < mesh.triangle_count; i++)
            count += spans_three(firsts, mesh.corners + 3 * (size_t)i);
        dn_shown_mesh thin = count <= most ? keep_firsts(context, &mesh, firsts) : mesh;
        dn_release(context, firsts);
        if (thin.triangle_count <= most && thin.vertex_count <= most)
            return thin;
        cell *= dn_max(COARSENING, sqrt((double)count / most));
    }
    return (dn_shown_mesh){0};
}

static bool halve_if_long(const dn_triangle *t, double edge, dn_triangle halves[2])
{
    dn_triangle turned = dn_triangle_on_longest_edge(t);
    vec3 a = turned.corner[0], b = turned.corner[1], c = turned.corner[2],
         middle = v3_scale(v3_add(a, b), 0.5); /* the same from either side */
    halves[0] = (dn_triangle){{a, middle, c}};
    halves[1] = (dn_triangle){{middle, b, c}};
    return v3_distance2(a, b) > edge * edge;
}

static void spend_cuts(const dn_triangle *t, double edge, int *left)
{
    dn_triangle halves[2];
    if (*left < 0 || !halve_if_long(t, edge, halves))
        return;
    --*left;
    spend_cuts(&halves[0], edge, left);
    spend_cuts(&halves[1], edge, left);
}

double dn_affordable_edge(const dn_shown_mesh *meshes, int count, double finest, int most)
{
    for (double edge = finest;;) {
        int left = most;
        for (const dn_shown_mesh *mesh = meshes; mesh < meshes + count; mesh++) {
            for (int i = 0; i < mesh->triangle_count && left >= 0; i++) {
                dn_triangle t = triangle_at(mesh, i);
                spend_cuts(&t, edge, &left);
            }
        }
        if (left >= 0)
            return edge;
        edge *= COARSENING;
    }
}

static void add_pieces(dn_context *context, const dn_triangle *t, double edge, dn_point_list *corners)
{
    dn_triangle halves[2];
    if (halve_if_long(t, edge, halves)) {
        add_pieces(context, &halves[0], edge, corners);
        add_pieces(context, &halves[1], edge, corners);
        return;
    }
    for (int k = 0; k < 3; k++)
        DN_PUSH(context, *corners, t->corner[k]);
}

dn_shown_mesh dn_subdivide_mesh(dn_context *context, dn_shown_mesh mesh, double edge)
{
    dn_point_list points = {0};
    dn_indices sources = {0};
    for (int i = 0; i < mesh.triangle_count; i++) {
        dn_triangle t = triangle_at(&mesh, i);
        add_pieces(context, &t, edge, &points);
        while (3 * sources.count < points.count)
            DN_PUSH(context, sources, dn_source_of(mesh.triangle_sources, i));
    }
    uint32_t *corners = dn_weld_points(context, (const double *)points.items, (size_t)points.count);
    int count = 0;
    for (int i = 0; i < points.count; i++) {
        bool is_first = corners[i] == (uint32_t)i;
        points.items[count] = points.items[i];
        corners[i] = is_first ? (uint32_t)count++ : corners[corners[i]];
    }
    return (dn_shown_mesh){points.items, count, corners, sources.count, NULL, sources.items};
}

size_t dn_shown_mesh_bytes(const dn_shown_mesh *mesh)
{
    return 12 * (size_t)mesh->vertex_count +
           (mesh->vertex_count > UINT16_MAX ? 12 : 6) * (size_t)mesh->triangle_count;
}

void dn_page_mesh(dn_page *page, const dn_shown_mesh *mesh, dn_page_precision precision)
{
    dn_page_numbers(page, "vertices", (const double *)mesh->vertices, (size_t)mesh->vertex_count, 3,
                    precision);
    dn_page_indices(page, "triangles", mesh->corners, 3 * (size_t)mesh->triangle_count);
}

void dn_page_region(dn_page *page, const char *key, const dn_shown_mesh *mesh, const bool *marks)
{
    DN_LIST(uint32_t) ends = {0};
    for (int i = 0; i <= mesh->triangle_count; i++) {
        bool is_marked = i < mesh->triangle_count && marks[dn_source_of(mesh->triangle_sources, i)];
        if (is_marked != (ends.count % 2 == 1))
            DN_PUSH(page->context, ends, (uint32_t)i);
    }
    if (dn_page_has_room(page, 4 * (size_t)ends.count))
        dn_page_indices(page, key, ends.items, (size_t)ends.count);
    dn_release(page->context, ends.items);
}
