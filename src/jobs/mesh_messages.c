#include "jobs/mesh_messages.h"

#include "formats/text/names.h"

#include <string.h>

void dn_report_warn(dn_context *context, dn_report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = dn_format_list(context, format, arguments);
    va_end(arguments);
    DN_PUSH(context, report->warnings, text);
}

void dn_warn_about_hulls(dn_context *context, dn_report *report, const dn_collide_def *def)
{
    dn_hull_stats tally = dn_hull_stats_of(report->collider);
    size_t total = tally.solid + tally.flat;
    if (tally.thickened > 0) {
        const char *least = dn_format(context, "%.3g", 1000 * tally.min_thickness);
        const char *most = dn_format(context, "%.3g", 1000 * tally.max_thickness);
        dn_report_warn(context, report, "Too flat for an engine, and thickened to %s mm: %zu of %zu hulls.",
                       strcmp(least, most) == 0 ? most : dn_format(context, "%s-%s", least, most),
                       tally.thickened, total);
    }
    if (tally.flat > 0)
        dn_report_warn(context, report,
                       "Flat, so refused by MuJoCo and left out of the grade: %zu of %zu hulls.", tally.flat,
                       total);
    if (tally.oblong > 0)
        dn_report_warn(context, report,
                       "Too oblong for PhysX on a GPU, which collides them on the CPU: %zu of %zu hulls. %s",
                       tally.oblong, total,
                       def->split_oblong ? "--split-oblong could not split them within the limits given."
                                         : "dunnage collide --split-oblong splits them.");
}

void dn_tell_of_openings(dn_context *context, dn_report *report, const dn_space *space)
{
    if (space->mesh->hidden_faces.count > 0) {
        vec3 at = space->mesh->hidden_faces.items[0].centre;
        dn_report_warn(
            context, report,
            "The opening at %s does not face up, so it is taken for a face that was left "
            "out of a solid. If it is the mouth of a vessel, set that upright with --up, or say what goes "
            "into it.",
            dn_place_text(context, at));
    }
    if (space->has_guessed_mouth)
        DN_PUSH(context, report->notes,
                dn_format(context,
                          "The opening at %s faces up, or the task reaches inside, so it is taken "
                          "for the mouth of a hollow vessel.",
                          dn_place_text(context, space->guessed_mouth)));
}

const char *dn_place_text(dn_context *context, vec3 at)
{
    for (int axis = 0; axis < 3; axis++)
        at.at[axis] = round(1e4 * at.at[axis]) / 10 + 0.0;
    return dn_format(context, "(%.1f, %.1f, %.1f) mm", at.x, at.y, at.z);
}

const char *dn_interaction_label(dn_context *context, const dn_interaction *interaction)
{
    const dn_region *region = &interaction->region;
    const char *object =
        region->kind == DN_REGION_PART ? dn_format(context, "\"%s\"", dn_name_as_label(context, region->part))
        : region->kind != DN_REGION_NONE               ? dn_region_name(region->kind)
        : interaction->kind == DN_INTERACTION_ENVELOPE ? "of the rest"
                                                       : dn_task_shape_name(interaction->shape.kind);
    return dn_format(context, "%s%s%s", dn_interaction_name(interaction->kind), *object ? " " : "", object);
}

/* Returns whether the limit is broken. */
static bool tell_if_broken(dn_context *context, dn_job *job, const char *name, double found, double bound,
                           const double at[3], double limit)
{
    if (bound <= limit)
        return false;
    if (found > limit)
        dn_job_tell(context, job, true, job->subject,
                    "%s is %.4g mm at (%.6g, %.6g, %.6g) m, over its tolerance of %.4g mm", name,
                    1000 * found, at[0], at[1], at[2], 1000 * limit);
    else
        dn_job_tell(context, job, true, job->subject,
                    "%s is between %.4g and %.4g mm, so not proved within its tolerance of %.4g mm", name,
                    1000 * found, 1000 * bound, 1000 * limit);
    return true;
}

static void tell_of_failures(dn_context *context, dn_job *job, const dn_collide_def *def)
{
    const dn_report *report = job->collider_report;
    const dn_grade *grade = &report->checked.grade;
    int told = 0, the_meshes = 0;
    for (int i = 0; i < report->task->interactions.count; i++) {
        const dn_check_result *check = &report->checked.results[i];
        if (check->passed)
            continue;
        dn_job_tell(context, job, true, job->subject, "interactions[%d], %s: %s%s", i,
                    dn_interaction_label(context, &report->task->interactions.items[i]),
                    check->mesh_at_fault ? "the visual mesh itself cannot keep this: " : "", check->message);
        told++;
        the_meshes += check->mesh_at_fault;
    }
    /* The largest error may lie in a coarser region, where it is allowed. */
    if (def->zone_count == 0 && report->checked.excess_is_required)
        told += tell_if_broken(context, job, "excess", grade->excess, grade->excess_bound, grade->excess_at,
                               grade->tolerance);
    if (def->zone_count == 0 && report->checked.missing_is_required)
        told += tell_if_broken(context, job, "missing", grade->missing, grade->missing_bound,
                               grade->missing_at, grade->inward);
    if (told == 0)
        dn_job_tell(context, job, true, job->subject,
                    "the tolerance is not kept everywhere; excess reaches %.4g mm and missing %.4g mm",
                    1000 * grade->excess, 1000 * grade->missing);
    if (report->asset && (told == 0 || told > the_meshes))
        dn_job_tell(context, job, true, job->subject, "the files hold the best cover found; raise %s",
                    def->max_hulls > 0 ? "--max-hulls or --tolerance"
                                       : "--tolerance, --inward or --max-vertices");
}

void dn_tell_of_collider(dn_context *context, dn_job *job, const dn_collide_def *def)
{
    const dn_texts *warnings = &job->collider_report->warnings;
    for (int i = 0; i < warnings->count; i++)
        dn_job_tell(context, job, false, job->subject, "warning: %s", warnings->items[i]);
    if (!job->passed)
        tell_of_failures(context, job, def);
}
