#include "report/mesh_pages.h"

#include "core/geometry/gaps.h"
#include "formats/task/task_file.h"
#include "formats/text/names.h"

enum {
    MAX_TRIANGLES = 100000, /* of the visual mesh */
    MESH_CUTS = 8000,       /* triangles added to carry colours */
    HULL_CUTS = 16000,
    MAX_PARTS = 200, /* of each origin */
    MAX_SOLIDS = 16, /* of an interaction */
    ROUND_DIRECTIONS = 150
};

#define FINEST_EDGE 0.02 /* of the longest side */
#define FINGER_LENGTH 4  /* that is drawn, in radii */

typedef struct picture {
    dn_page *page;
    dn_frame frame;
    const dn_mesh *mesh;
    dn_shown_mesh shown; /* of the mesh */
} picture;

static bool *mark_triangles(dn_context *context, const dn_mesh *mesh, const uint32_t *triangles, size_t count)
{
    bool *marks = DN_NEW(context, bool, mesh->triangle_count);
    for (size_t i = 0; i < count; i++)
        if (triangles[i] < (uint32_t)mesh->triangle_count) /* later ones are of envelopes */
            marks[triangles[i]] = true;
    return marks;
}

static void put_part(dn_page *page, const dn_shown_mesh *shown, const char *name, bool is_found, bool *marks)
{
    if (dn_page_has_room(page, 0)) {
        dn_json_open(&page->json, NULL, '{');
        dn_page_text(page, "name", name);
        dn_json_bool(&page->json, "found", is_found);
        dn_page_region(page, "region", shown, marks);
        dn_json_close(&page->json, '}');
    }
    dn_release(page->context, marks);
}

/* Those that were found, in their order, and then those that the file names. */
static void put_parts(dn_page *page, const dn_mesh *mesh, const dn_shown_mesh *shown, const dn_parts *found)
{
    dn_json_open(&page->json, "parts", '[');
    for (int i = 0; found && i < found->count && i < MAX_PARTS; i++) {
        const dn_indices *own = &found->items[i].triangles;
        put_part(page, shown, found->items[i].name, true,
                 mark_triangles(page->context, mesh, (const uint32_t *)own->items, (size_t)own->count));
    }
    for (int part = 0; part < mesh->part_count && part < MAX_PARTS; part++) {
        if (!*mesh->part_names[part])
            continue;
        bool *marks = DN_NEW(page->context, bool, mesh->triangle_count);
        for (int i = 0; i < mesh->triangle_count; i++)
            marks[i] = mesh->triangle_parts[i] == (uint32_t)part;
        put_part(page, shown, mesh->part_names[part], false, marks);
    }
    page->is_cut |= mesh->part_count > MAX_PARTS || (found && found->count > MAX_PARTS);
    dn_json_close(&page->json, ']');
}

static dn_shown_mesh shown_polytope(const dn_polytope *hull)
{
    return (dn_shown_mesh){.vertices = hull->vertices,
                           .vertex_count = hull->vertex_count,
                           .corners = (const uint32_t *)hull->triangles,
                           .triangle_count = hull->triangle_count};
}

dn_error_map dn_error_map_surfaces(dn_context *context, const dn_mesh *mesh, const dn_collider *collider,
                                   dn_frame frame)
{
    int count = collider->pieces.count;
    dn_shown_mesh thin = dn_thin_mesh(context, dn_shown_mesh_of(mesh), MAX_TRIANGLES);
    double edge = dn_affordable_edge(&thin, 1, FINEST_EDGE * frame.unit, MESH_CUTS);
    dn_error_map map = {.mesh.surface = dn_subdivide_mesh(context, thin, edge),
                        .kept_triangles = thin.triangle_count,
                        .hulls = DN_NEW(context, dn_graded_surface, count)};
    dn_shown_mesh *hulls = DN_NEW(context, dn_shown_mesh, count);
    for (int i = 0; i < count; i++)
        hulls[i] = shown_polytope(&collider->pieces.items[i].hull);
    edge = dn_affordable_edge(hulls, count, FINEST_EDGE * frame.unit, HULL_CUTS);
    for (int i = 0; i < count; i++) {
        dn_poll(context);
        map.hulls[i].surface = dn_subdivide_mesh(context, hulls[i], edge);
    }
    return map;
}

static void put_graded(dn_page *page, const dn_graded_surface *graded)
{
    size_t count = (size_t)graded->surface.vertex_count;
    dn_page_mesh(page, &graded->surface, DN_PAGE_COARSE);
    dn_page_numbers(page, "errors", graded->samples.errors, count, 1, DN_PAGE_COARSE);
    dn_page_numbers(page, "limits", graded->samples.limits, count, 1, DN_PAGE_COARSE);
}

static void put_hulls(dn_page *page, const dn_collider *collider, const dn_graded_surface *fine)
{
    dn_json_open(&page->json, "hulls", '[');
    for (int i = 0; i < collider->pieces.count; i++) {
        dn_poll(page->context);
        dn_shown_mesh hull = shown_polytope(&collider->pieces.items[i].hull);
        if (!dn_page_has_room(page, 2 * dn_shown_mesh_bytes(&fine[i].surface) + dn_shown_mesh_bytes(&hull)))
            break;
        dn_json_open(&page->json, NULL, '{');
        dn_page_mesh(page, &hull, DN_PAGE_FINE);
        dn_json_open(&page->json, "fine", '{');
        put_graded(page, &fine[i]);
        dn_json_close(&page->json, '}');
        dn_json_close(&page->json, '}');
    }
    dn_json_close(&page->json, ']');
}

/* All that is within `radius` of the hull of some points, which are in the frame. */
static void put_rounded(const picture *self, const vec3 *points, int count, double radius)
{
    vec3 outline[ROUND_DIRECTIONS];
    for (int i = 0; i < ROUND_DIRECTIONS; i++) {
        vec3 direction = dn_spiral_direction(i, ROUND_DIRECTIONS), best = points[0];
        for (int k = 1; k < count; k++)
            best = v3_dot(v3_sub(points[k], best), direction) > 0 ? points[k] : best;
        outline[i] = dn_frame_to_world(self->frame, v3_mul_add(best, direction, radius));
    }
    dn_polytope solid = dn_polytope_of(self->page->context, outline, ROUND_DIRECTIONS);
    dn_shown_mesh shown = shown_polytope(&solid);
    if (dn_page_has_room(self->page, dn_shown_mesh_bytes(&shown))) {
        dn_json_open(&self->page->json, NULL, '{');
        dn_page_mesh(self->page, &shown, DN_PAGE_COARSE);
        dn_json_close(&self->page->json, '}');
    }
    dn_polytope_release(self->page->context, &solid);
}

static void put_solid_zone(const picture *self, const dn_zone_def *zone)
{
    mat3 axes = m3_from_quaternion(zone->rotation);
    vec3 corners[8];
    bool is_box = zone->kind == DN_ZONE_BOX;
    for (int i = 0; i < 8; i++) {
        vec3 local = {{0}};
        for (int axis = 0; axis < 3 && is_box; axis++)
            local.at[axis] = ((i >> axis & 1) - 0.5) * zone->sides[axis];
        corners[i] = dn_frame_to_local(self->frame, v3_add(v3_load(zone->centre), m3_mul(&axes, local)));
    }
    put_rounded(self, corners, 8, is_box ? 0 : zone->radius / self->frame.unit);
}

/* The fingers, the way of what is inserted, or what is contained. */
static void put_partners(const picture *self, const dn_requirement *requirement)
{
    dn_context *context = self->page->context;
    dn_interaction_kind kind = requirement->interaction->kind;
    bool is_contained = kind == DN_INTERACTION_CONTAIN;
    int count = is_contained ? requirement->swept_shape.pieces.count : requirement->solids.count;
    for (int i = 0; i < count && i < MAX_SOLIDS; i++) {
        const dn_point_list *piece = is_contained ? &requirement->swept_shape.pieces.items[i] : NULL;
        const dn_rounded_hull *solid = piece ? NULL : &requirement->solids.items[i];
        int size = piece ? piece->count : solid->count;
        double radius = piece ? requirement->swept_shape.radius : solid->radius;
        vec3 *points = DN_NEW(context, vec3, size);
        for (int k = 0; k < size; k++)
            points[k] =
                piece ? v3_add(piece->items[k], requirement->end) : dn_point_at(solid->points, (unsigned)k);
        if (kind == DN_INTERACTION_GRASP && size == 2)
            points[1] =
                v3_mul_add(points[0], v3_normalize(v3_sub(points[1], points[0])), FINGER_LENGTH * radius);
        put_rounded(self, points, size, radius);
        dn_release(context, points);
    }
}

static void put_requirement(const picture *self, const dn_requirement *requirement)
{
    dn_page *page = self->page;
    const dn_zone_def *zone = requirement->zone;
    dn_json_open(&page->json, NULL, '{');
    dn_json_number(&page->json, "tolerance",
                   requirement->def.tolerance > 0 ? requirement->def.tolerance : NAN);
    dn_json_numbers(&page->json, "direction", requirement->def.direction, 3);
    if (zone && zone->kind == DN_ZONE_TRIANGLES) {
        bool *marks = mark_triangles(page->context, self->mesh, zone->triangles, zone->triangle_count);
        dn_page_region(page, "region", &self->shown, marks);
        dn_release(page->context, marks);
    }
    dn_json_open(&page->json, "zones", '[');
    if (zone && zone->kind != DN_ZONE_TRIANGLES)
        put_solid_zone(self, zone);
    dn_json_close(&page->json, ']');
    dn_json_open(&page->json, "partners", '[');
    put_partners(self, requirement);
    dn_json_close(&page->json, ']');
    dn_json_close(&page->json, '}');
}

void dn_put_collider_page(dn_writer *out, const dn_report *report, const dn_compiled_task *compiled,
                          const dn_error_map *errors)
{
    dn_context *context = out->context;
    dn_page *page = dn_page_create(context, "collider", dn_path_stem(context, report->mesh_path));
    dn_report timeless = *report;
    timeless.cpu_seconds = timeless.wall_seconds = NAN;
    dn_writer results = dn_writer_in_memory(context), task = results;
    dn_put_report(&results, &timeless);
    dn_page_json(page, "report", &results);
    dn_put_task(&task, report->task);
    dn_page_json(page, "task", &task);

    picture self = {page, compiled->decomposition->space->frame, report->file.mesh, errors->mesh.surface};
    dn_json_open(&page->json, "mesh", '{');
    dn_json_number(&page->json, "kept", errors->kept_triangles);
    put_graded(page, &errors->mesh);
    dn_json_close(&page->json, '}');
    put_hulls(page, report->collider, errors->hulls);
    dn_json_open(&page->json, "promises", '[');
    for (int i = 0; i < compiled->requirement_count && dn_page_has_room(page, 0); i++)
        put_requirement(&self, &compiled->requirements[i]);
    dn_json_close(&page->json, ']');
    put_parts(page, self.mesh, &self.shown, compiled->subject->parts);
    dn_put_page(out, page);
}

void dn_put_parts_page(dn_writer *out, const char *path, const dn_subject *subject, dn_writer *listing)
{
    dn_context *context = out->context;
    dn_page *page = dn_page_create(context, "parts", dn_path_stem(context, path));
    dn_page_json(page, "report", listing);
    dn_shown_mesh shown = dn_thin_mesh(context, dn_shown_mesh_of(subject->mesh), MAX_TRIANGLES);
    dn_json_open(&page->json, "mesh", '{');
    dn_json_number(&page->json, "kept", shown.triangle_count);
    dn_page_mesh(page, &shown, DN_PAGE_COARSE);
    dn_json_close(&page->json, '}');
    put_parts(page, subject->mesh, &shown, subject->parts);
    dn_put_page(out, page);
}
