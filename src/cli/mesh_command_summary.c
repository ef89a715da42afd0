#include "cli/mesh_command_summary.h"

#include "cli/mesh_command.h"
#include "formats/text/names.h"

#include <stdio.h>

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void print_error_measure(FILE *out, const char *name, double value, bool is_promised,
                                const char *limit_name, double limit, bool is_kept)
{
    fprintf(out, "  %-8s %.3f mm", name, 1000 * value);
    if (is_promised)
        fprintf(out, " (%s %.3f mm%s)", limit_name, 1000 * limit,
                is_kept && value > limit ? ", and more where the task allows it" : "");
    fprintf(out, "\n");
}

static void print_mass(FILE *out, const dn_report *report)
{
    const dn_inertia *inertia = &report->asset->inertia;
    bool is_default = !dn_task_states(report->task, DN_TASK_MASS, "mass") &&
                      !dn_task_states(report->task, DN_TASK_MASS, "density");
    fprintf(out, "  mass     %.4g %s at %.5g kg/m3%s\n", inertia->mass * (inertia->mass < 1 ? 1000 : 1),
            inertia->mass < 1 ? "g" : "kg", inertia->density,
            is_default ? " (the default; set --mass or --density)" : "");
}

static const char *unit_text(dn_context *context, double metres)
{
    return dn_unit_name(metres) ? dn_unit_name(metres) : dn_format(context, "units of %g m", metres);
}

static void print_frame(dn_context *context, FILE *out, const dn_report *report)
{
    static const char *const sources[] = {"assumed", "by its format", "by the file", "as asked"};
    const dn_mesh_file_info *file = &report->file;
    vec3 sides = v3_scale(dn_aabb_sides(file->mesh->box), 1000);
    fprintf(out, "  mesh     %.1f x %.1f x %.1f mm; read in %s (%s), %s up (%s)%s\n", sides.x, sides.y,
            sides.z, unit_text(context, file->unit), sources[file->unit_source], dn_up_name(file->up),
            sources[file->up_source], file->up == DN_UP_Z ? "" : ", turned to z up");
    const dn_read_def *hulls = report->hull_frame;
    if (hulls)
        fprintf(out, "  hulls    read in %s, %s\n",
                hulls->unit == DN_AUTO ? "their own unit" : unit_text(context, hulls->unit),
                hulls->up == DN_UP_AUTO ? "with their own up axis"
                                        : dn_format(context, "%s up", dn_up_name(hulls->up)));
}

/* As in: grasp "handle". */
static const char *describe(dn_context *context, const dn_interaction *interaction)
{
    const dn_region *region = &interaction->region;
    const char *object =
        region->kind == DN_REGION_PART ? dn_format(context, "\"%s\"", dn_name_as_label(context, region->part))
        : region->kind != DN_REGION_NONE               ? dn_region_name(region->kind)
        : interaction->kind == DN_INTERACTION_ENVELOPE ? "of the rest"
                                                       : dn_task_shape_name(interaction->shape.kind);
    return dn_format(context, "%s%s%s", dn_interaction_name(interaction->kind), *object ? " " : "", object);
}

static void print_task(dn_context *context, FILE *out, const dn_report *report)
{
    for (int i = 0; i < report->task->interactions.count; i++) {
        const dn_interaction *interaction = &report->task->interactions.items[i];
        fprintf(out, "  %-8s %s%s%s\n", report->checks[i].passed ? "kept" : "FAILED",
                describe(context, interaction), interaction->why ? ": " : "",
                dn_name_as_line(context, interaction->why ? interaction->why : ""));
    }
    for (int i = 0; i < report->notes.count; i++)
        fprintf(out, "  note     %s\n", dn_name_as_line(context, report->notes.items[i]));
    dn_writer words = dn_writer_in_memory(context);
    for (int i = 0; i < report->unused_words.count; i++)
        dn_put_format(&words, "%s%s", i == 0 ? "  unused   " : ", ", report->unused_words.items[i]);
    if (report->unused_words.count > 0)
        fprintf(out, "%s\n", dn_name_as_line(context, dn_writer_text(&words)));
}

static void print_summary(dn_context *context, const mesh_job *job)
{
    const dn_report *report = &job->report;
    dn_hull_stats tally = dn_hull_stats_of(report->collider);
    fprintf(job->screen->out, "%s: %zu hull%s, %zu vertices (at most %zu in one), %.2f s\n",
            dn_name_as_line(context, job->mesh_path), tally.solid, plural(tally.solid), tally.vertices,
            tally.max_vertices, report->wall_seconds);
    print_error_measure(job->screen->out, "excess", report->grade.excess, report->excess_is_required,
                        "tolerance", report->grade.tolerance, report->grade.passed);
    print_error_measure(job->screen->out, "missing", report->grade.missing, report->missing_is_required,
                        "inward", report->grade.inward, report->grade.passed);
    if (report->has_outer_hulls)
        fprintf(job->screen->out,
                "           with each envelope taken as solid; inside them excess reaches %.3f mm\n",
                1000 * report->whole_grade.excess);
    print_task(context, job->screen->out, report);
    if (report->asset)
        print_mass(job->screen->out, report);
    else
        fprintf(job->screen->out, "  shapes   %zu flat, %zu oblong\n", tally.flat, tally.oblong);
    print_frame(context, job->screen->out, report);
    if (job->output.folder)
        fprintf(job->screen->out, "  written  %s; open its report.html to see the hulls\n",
                dn_name_as_line(context, job->output.folder));
}

/* Returns whether the limit is broken. */
static bool print_if_broken(dn_context *context, const mesh_job *job, const char *name, double found,
                            double bound, const double at[3], double limit)
{
    if (bound <= limit)
        return false;
    print_problem(
        job->screen, job->mesh_path,
        found > limit
            ? dn_format(context, "%s is %.4g mm at (%.6g, %.6g, %.6g) m, over its tolerance of %.4g mm", name,
                        1000 * found, at[0], at[1], at[2], 1000 * limit)
            : dn_format(context,
                        "%s is between %.4g and %.4g mm, so not proved within its tolerance of %.4g mm", name,
                        1000 * found, 1000 * bound, 1000 * limit));
    return true;
}

static void print_failed_checks(dn_context *context, const mesh_job *job)
{
    const dn_report *report = &job->report;
    const dn_grade *grade = &report->grade;
    int told = 0, the_meshes = 0;
    for (int i = 0; i < report->task->interactions.count; i++) {
        const dn_check_result *check = &report->checks[i];
        if (check->passed)
            continue;
        print_problem(job->screen, job->mesh_path,
                      dn_format(context, "interactions[%d], %s: %s%s", i,
                                describe(context, &report->task->interactions.items[i]),
                                check->mesh_at_fault ? "the visual mesh itself cannot keep this: " : "",
                                check->message));
        told++;
        the_meshes += check->mesh_at_fault;
    }
    /* The largest error may lie in a coarser region, where it is allowed. */
    bool in_one_field = job->compiled.decomposition->def.zone_count == 0;
    if (in_one_field && report->excess_is_required)
        told += print_if_broken(context, job, "excess", grade->excess, grade->excess_bound, grade->excess_at,
                                grade->tolerance);
    if (in_one_field && report->missing_is_required)
        told += print_if_broken(context, job, "missing", grade->missing, grade->missing_bound,
                                grade->missing_at, grade->inward);
    if (told == 0)
        print_problem(
            job->screen, job->mesh_path,
            dn_format(context,
                      "the tolerance is not kept everywhere; excess reaches %.4g mm and missing %.4g mm",
                      1000 * grade->excess, 1000 * grade->missing));
    if (report->asset && (told == 0 || told > the_meshes))
        print_problem(
            job->screen, job->mesh_path,
            job->def.max_hulls > 0
                ? "the files hold the best cover found; raise --max-hulls or --tolerance"
                : "the files hold the best cover found; raise --tolerance, --inward or --max-vertices");
}

void print_job(dn_context *context, mesh_job *job)
{
    const common_options *options = &job->call->common;
    erase_progress(job->screen);
    if (options->json) {
        dn_writer text = dn_writer_in_memory(context);
        dn_put_report(&text, &job->report);
        fputs(dn_writer_text(&text), job->screen->out);
    } else if (!options->quiet) {
        print_summary(context, job);
    }
    for (int i = 0; !options->quiet && i < job->report.warnings.count; i++)
        print_problem(job->screen, job->mesh_path,
                      dn_format(context, "warning: %s", job->report.warnings.items[i]));
    if (!job->report.passed)
        print_failed_checks(context, job);
}
