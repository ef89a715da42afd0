#include "cli/main/print_collider.h"

#include "formats/text/names.h"
#include "jobs/mesh_messages.h"

#include <stdio.h>

enum {
    MAX_CLOSED_LINES = 5
};

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void print_error_measure(const char *name, double value, bool is_promised, const char *limit_name,
                                double limit, bool is_kept)
{
    printf("  %-8s %.3f mm", name, 1000 * value);
    if (is_promised)
        printf(" (%s %.3f mm%s)", limit_name, 1000 * limit,
               is_kept && value > limit ? ", and more where the task allows it" : "");
    printf("\n");
}

static void print_mass(const dn_report *report)
{
    const dn_inertia *inertia = &report->asset->inertia;
    bool is_default = !dn_task_states(report->task, DN_TASK_MASS, "mass") &&
                      !dn_task_states(report->task, DN_TASK_MASS, "density");
    printf("  mass     %.4g %s at %.5g kg/m3%s\n", inertia->mass * (inertia->mass < 1 ? 1000 : 1),
           inertia->mass < 1 ? "g" : "kg", inertia->density,
           is_default ? " (the default; set --mass or --density)" : "");
}

static const char *unit_text(dn_context *context, double metres)
{
    return dn_unit_name(metres) ? dn_unit_name(metres) : dn_format(context, "units of %g m", metres);
}

static void print_frame(dn_context *context, const dn_report *report)
{
    static const char *const sources[] = {"assumed", "by its format", "by the file", "as asked"};
    const dn_mesh_file_info *file = &report->file;
    vec3 sides = v3_scale(dn_aabb_sides(file->mesh->box), 1000);
    printf("  mesh     %.1f x %.1f x %.1f mm; read in %s (%s), %s up (%s)%s\n", sides.x, sides.y, sides.z,
           unit_text(context, file->unit), sources[file->unit_source], dn_up_name(file->up),
           sources[file->up_source], file->up == DN_UP_Z ? "" : ", turned to z up");
    const dn_read_def *hulls = report->hull_frame;
    if (hulls)
        printf("  hulls    read in %s, %s\n",
               hulls->unit == DN_AUTO ? "their own unit" : unit_text(context, hulls->unit),
               hulls->up == DN_UP_AUTO ? "with their own up axis"
                                       : dn_format(context, "%s up", dn_up_name(hulls->up)));
}

static void print_task(dn_context *context, const dn_report *report)
{
    for (int i = 0; i < report->task->interactions.count; i++) {
        const dn_interaction *interaction = &report->task->interactions.items[i];
        printf("  %-8s %s%s%s\n", report->checked.results[i].passed ? "kept" : "FAILED",
               dn_interaction_label(context, interaction), interaction->why ? ": " : "",
               dn_name_as_line(context, interaction->why ? interaction->why : ""));
        if (report->checked.results[i].partner)
            printf("           against the collider in %s/\n", report->checked.results[i].partner);
    }
    for (int i = 0; i < report->notes.count; i++)
        printf("  note     %s\n", dn_name_as_line(context, report->notes.items[i]));
    dn_writer words = dn_writer_in_memory(context);
    for (int i = 0; i < report->unused_words.count; i++)
        dn_put_format(&words, "%s%s", i == 0 ? "  unused   " : ", ", report->unused_words.items[i]);
    if (report->unused_words.count > 0)
        printf("%s\n", dn_name_as_line(context, dn_writer_text(&words)));
}

static void print_closed(dn_context *context, const dn_closed_list *closed)
{
    for (int i = 0; i < closed->count && i < MAX_CLOSED_LINES; i++)
        printf("  closed   %.1f mm wide at %s: %s\n", 1000 * closed->items[i].width,
               dn_place_text(context, closed->items[i].at), closed->items[i].why);
    if (closed->count > MAX_CLOSED_LINES)
        printf("           and %d more, none wider; report.json lists them\n",
               closed->count - MAX_CLOSED_LINES);
}

void print_collider(dn_context *context, const dn_report *report, const char *folder)
{
    const dn_task_result *checked = &report->checked;
    dn_hull_stats tally = dn_hull_stats_of(report->collider);
    printf("%s: %zu hull%s", dn_name_as_line(context, report->mesh_path), tally.solid, plural(tally.solid));
    for (int kind = DN_HULL_BOX, listed = 0; kind < DN_HULL_KINDS; kind++)
        if (tally.kinds[kind] > 0)
            printf("%s%zu %s%s%s", listed++ ? ", " : ", of which ", tally.kinds[kind],
                   dn_hull_kind_names[kind], kind == DN_HULL_BOX && tally.kinds[kind] > 1 ? "e" : "",
                   plural(tally.kinds[kind]));
    if (tally.kinds[DN_HULL_MESH] > 0)
        printf(", %zu vertices (at most %zu in one)", tally.hull_vertices, tally.max_vertices);
    printf(", %.2f s\n", report->wall_seconds);
    print_error_measure("excess", checked->grade.excess, checked->excess_is_required, "tolerance",
                        checked->grade.tolerance, checked->grade.passed);
    print_error_measure("missing", checked->grade.missing, checked->missing_is_required, "inward",
                        checked->grade.inward, checked->grade.passed);
    if (checked->has_outer_hulls)
        printf("           with each envelope taken as solid; inside them excess reaches %.3f mm\n",
               1000 * checked->whole_grade.excess);
    print_closed(context, &report->closed);
    print_task(context, report);
    if (report->asset)
        print_mass(report);
    else
        printf("  shapes   %zu flat, %zu oblong\n", tally.flat, tally.oblong);
    print_frame(context, report);
    if (folder)
        printf("  written  %s; open its report.html to see the hulls\n", folder);
}
