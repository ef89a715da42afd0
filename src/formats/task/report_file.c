#include "formats/task/report_file.h"

#include "formats/text/json_out.h"

static dn_hull_info hull_at(const dn_collider *collider, size_t index)
{
    dn_hull_info hull = {.size = sizeof hull};
    dn_collider_get_hull(collider, index, &hull);
    return hull;
}

dn_hull_stats dn_hull_stats_of(const dn_collider *collider)
{
    dn_hull_stats tally = {.min_thickness = INFINITY};
    for (size_t i = 0; i < dn_collider_hull_count(collider); i++) {
        dn_hull_info hull = hull_at(collider, i);
        if (hull.triangle_count == 0) {
            tally.flat++;
            continue;
        }
        tally.solid++;
        tally.oblong += hull.oblong;
        tally.kinds[hull.kind]++;
        tally.hull_vertices += hull.kind == DN_HULL_MESH ? hull.vertex_count : 0;
        tally.vertices += hull.vertex_count;
        if (hull.kind <= DN_HULL_BOX && hull.vertex_count > tally.max_vertices)
            tally.max_vertices = hull.vertex_count;
        if (hull.thickened > 0) {
            tally.thickened++;
            tally.min_thickness = dn_min(tally.min_thickness, hull.thickened);
            tally.max_thickness = dn_max(tally.max_thickness, hull.thickened);
        }
    }
    return tally;
}

const char *dn_unit_name(double metres)
{
    static const char *const names[] = {"m", "cm", "mm", "in"};
    for (int unit = DN_METRES; unit <= DN_INCHES; unit++)
        if (fabs(metres / dn_length_in_metres(1, (dn_length_unit)unit, 0) - 1) < 1e-6)
            return names[unit];
    return NULL;
}

const char *dn_up_name(dn_up_axis up)
{
    static const char *const names[] = {"auto", "x", "y", "z"};
    return names[up];
}

static void put_errors(dn_json_out *json, const dn_grade *grade)
{
    dn_json_number(json, "excess", grade->excess);
    dn_json_number(json, "excess_bound", grade->excess_bound);
    dn_json_numbers(json, "excess_at", grade->excess_at, 3);
    dn_json_number(json, "missing", grade->missing);
    dn_json_number(json, "missing_bound", grade->missing_bound);
    dn_json_numbers(json, "missing_at", grade->missing_at, 3);
}

static void put_check_result(dn_json_out *json, const dn_interaction *interaction,
                             const dn_check_result *check)
{
    dn_json_open(json, NULL, '{');
    dn_json_string(json, "kind", dn_interaction_name(interaction->kind));
    dn_json_bool(json, "passed", check->passed);
    if (interaction->why)
        dn_json_string(json, "why", interaction->why);
    if (check->partner)
        dn_json_string(json, "partner", check->partner);
    if (!check->passed) {
        dn_json_string(json, "fault", check->mesh_at_fault ? "mesh" : "hulls");
        dn_json_string(json, "message", check->message);
        dn_json_numbers(json, "at", check->at.at, 3);
        dn_json_number(json, "by", check->by);
    }
    dn_json_close(json, '}');
}

static void put_grade(dn_json_out *json, const dn_report *report)
{
    dn_json_number(json, "tolerance",
                   report->checked.excess_is_required ? report->checked.grade.tolerance : NAN);
    dn_json_number(json, "inward", report->checked.missing_is_required ? report->checked.grade.inward : NAN);
    put_errors(json, &report->checked.whole_grade);
    if (report->checked.has_outer_hulls) {
        dn_json_open(json, "with_envelopes", '{');
        put_errors(json, &report->checked.grade);
        dn_json_close(json, '}');
    }
    dn_json_open(json, "interactions", '[');
    for (int i = 0; i < report->task->interactions.count; i++)
        put_check_result(json, &report->task->interactions.items[i], &report->checked.results[i]);
    dn_json_close(json, ']');
    dn_json_strings(json, "notes", report->notes.items, report->notes.count);
    dn_json_strings(json, "unused_words", report->unused_words.items, report->unused_words.count);
}

static void put_closed(dn_json_out *json, const dn_closed_list *closed)
{
    dn_json_open(json, "closed", '[');
    for (int i = 0; i < closed->count; i++) {
        dn_json_open(json, NULL, '{');
        dn_json_numbers(json, "at", closed->items[i].at.at, 3);
        dn_json_number(json, "width", closed->items[i].width);
        dn_json_string(json, "why", closed->items[i].why);
        dn_json_close(json, '}');
    }
    dn_json_close(json, ']');
}

static void put_inertia(dn_json_out *json, const dn_inertia *inertia)
{
    dn_json_number(json, "mass", inertia->mass);
    dn_json_number(json, "density", inertia->density);
    dn_json_number(json, "volume", inertia->volume);
    dn_json_numbers(json, "centre_of_mass", inertia->centre.at, 3);
    dn_json_open(json, "inertia", '[');
    for (int row = 0; row < 3; row++)
        dn_json_numbers(json, NULL, inertia->tensor[row], 3);
    dn_json_close(json, ']');
    dn_json_number(json, "sheet_thickness", inertia->sheet_thickness);
}

static void put_mesh(dn_json_out *json, const dn_report *report)
{
    static const char *const sources[] = {"assumed", "format", "file", "option"};
    const dn_mesh_file_info *file = &report->file;
    dn_json_open(json, "mesh", '{');
    dn_json_string(json, "path", report->mesh_path);
    dn_json_string(json, "format", file->format);
    dn_json_string(json, "units", dn_unit_name(file->unit));
    dn_json_number(json, "metres_per_unit", file->unit);
    dn_json_string(json, "units_from", sources[file->unit_source]);
    dn_json_string(json, "up", dn_up_name(file->up));
    dn_json_string(json, "up_from", sources[file->up_source]);
    dn_json_number(json, "triangles", file->mesh->triangle_count);
    dn_json_number(json, "open_edges", (double)file->mesh->open_edges);
    dn_json_numbers(json, "low", file->mesh->box.low.at, 3);
    dn_json_numbers(json, "high", file->mesh->box.high.at, 3);
    dn_json_number(json, "longest_side", dn_aabb_longest_side(file->mesh->box));
    dn_json_close(json, '}');
}

static void put_hull_list(dn_json_out *json, const dn_report *report)
{
    dn_json_open(json, "hull_list", '[');
    for (size_t i = 0; i < dn_collider_hull_count(report->collider); i++) {
        dn_hull_info hull = hull_at(report->collider, i);
        dn_json_open(json, NULL, '{');
        if (report->asset) {
            dn_json_string(json, "name", report->asset->hulls[i].label);
            dn_json_string(json, "file", report->asset->hulls[i].file);
            dn_json_string(json, "part", hull.part < 0 ? NULL : report->file.mesh->part_names[hull.part]);
            dn_json_number(json, "thickened", hull.thickened);
        }
        dn_json_number(json, "vertices", (double)hull.vertex_count);
        dn_json_number(json, "volume", hull.volume);
        dn_json_bool(json, "oblong", hull.oblong);
        dn_json_close(json, '}');
    }
    dn_json_close(json, ']');
}

/* The sizes are named as in a scene. */
static void put_shapes(dn_json_out *json, const dn_collider *collider)
{
    dn_json_open(json, "shapes", '[');
    for (size_t i = 0; i < dn_collider_hull_count(collider); i++) {
        dn_hull_info hull = hull_at(collider, i);
        dn_json_open(json, NULL, '{');
        dn_json_string(json, "kind", dn_hull_kind_names[hull.kind]);
        if (hull.kind == DN_HULL_BOX)
            dn_json_numbers(json, "sides", hull.sides, 3);
        else if (hull.kind != DN_HULL_MESH)
            dn_json_number(json, "diameter", hull.sides[0]);
        if (hull.kind == DN_HULL_CAPSULE || hull.kind == DN_HULL_CYLINDER)
            dn_json_number(json, "length", hull.sides[2]);
        if (hull.kind != DN_HULL_MESH) {
            dn_json_numbers(json, "position", hull.position, 3);
            dn_json_numbers(json, "orientation", hull.orientation, 4);
        }
        dn_json_close(json, '}');
    }
    dn_json_close(json, ']');
}

void dn_put_report(dn_writer *out, const dn_report *report)
{
    dn_json_out json = {.writer = out};
    dn_hull_stats tally = dn_hull_stats_of(report->collider);
    dn_json_open_file(&json, DN_REPORT_VERSION);
    dn_json_bool(&json, "passed", report->checked.passed);
    dn_json_number(&json, "hulls", (double)tally.solid);
    dn_json_number(&json, "vertices", (double)tally.vertices);
    dn_json_number(&json, "max_vertices", (double)tally.max_vertices);
    dn_json_number(&json, "flat_hulls", (double)tally.flat);
    dn_json_number(&json, "oblong_hulls", (double)tally.oblong);
    put_grade(&json, report);
    put_closed(&json, &report->closed);
    if (report->asset) {
        put_inertia(&json, &report->asset->inertia);
        dn_json_numbers(&json, "engine_origin", report->asset->origin.at, 3);
    }
    dn_json_strings(&json, "warnings", report->warnings.items, report->warnings.count);
    put_mesh(&json, report);
    if (report->hull_frame) {
        double unit = report->hull_frame->unit;
        dn_json_string(&json, "hull_units", unit == DN_AUTO ? "auto" : dn_unit_name(unit));
        dn_json_string(&json, "hull_up", dn_up_name(report->hull_frame->up));
    }
    put_hull_list(&json, report);
    put_shapes(&json, report->collider);
    dn_json_number(&json, "cpu_seconds", round(report->cpu_seconds * 1e6) / 1e6);
    dn_json_number(&json, "wall_seconds", round(report->wall_seconds * 1e6) / 1e6);
    dn_json_close(&json, '}');
}
