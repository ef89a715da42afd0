#include "cli/mesh_command.h"

#include "colliders/task/check.h"
#include "formats/mesh/unit_check.h"
#include "formats/text/json_out.h"
#include "formats/text/names.h"
#include "report/mesh_pages.h"
#include "report/page.h"

#include <stdio.h>
#include <string.h>

static void print_failure_as_json(dn_context *context, const mesh_job *job, const char *message)
{
    dn_writer text = dn_writer_in_memory(context);
    dn_json_out json = {.writer = &text};
    dn_json_open_file(&json, DN_REPORT_VERSION);
    dn_json_bool(&json, "passed", false);
    dn_json_string(&json, "error", message);
    dn_json_open(&json, "mesh", '{');
    dn_json_string(&json, "path", job->mesh_path);
    dn_json_close(&json, '}');
    dn_json_close(&json, '}');
    fputs(dn_writer_text(&text), job->screen->out);
}

exit_status run_job(dn_context *context, mesh_job *job, void (*body)(dn_context *context, void *job))
{
    const char *title = dn_name_as_label(context, dn_path_stem(context, job->mesh_path));
    job->screen = job->call->common.screen;
    job->run = watched_run(title, &job->call->common);
    job->cpu_start = cpu_seconds();
    job->wall_start = wall_seconds();
    dn_error error;
    dn_status status = dn_run(&job->run, body, job, &error);
    dn_output_close(&job->output);
    set_writing(job->screen, false);
    erase_progress(job->screen);
    if (job->screen->collider)
        *job->screen->collider = job->collider;
    else
        dn_collider_destroy(job->collider);
    dn_mesh_file_destroy(job->file);
    dn_mesh_file_destroy(job->partner_file);
    if (status == DN_OK)
        return job->passed ? EXIT_DONE : EXIT_CHECK_FAILED;
    print_failure(job->screen, job->mesh_path, &error);
    if (job->is_one_of_several && job->call->common.json)
        print_failure_as_json(context, job, error.message);
    return EXIT_BAD_INPUT;
}

void require(dn_context *context, dn_status status, const dn_error *error)
{
    if (status != DN_OK)
        dn_fail(context, status, "%s", error->message);
}

void add_warning(dn_context *context, dn_report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = dn_format_list(context, format, arguments);
    va_end(arguments);
    DN_PUSH(context, report->warnings, text);
}

void require_unit(dn_context *context, const dn_mesh_file *file, const char *path, const char *option)
{
    dn_mesh_file_info info = {.size = sizeof info};
    dn_mesh_file_get_info(file, &info);
    if (info.unit_source == DN_FRAME_ASSUMED)
        dn_check_unitless_length(context, dn_name_as_label(context, path),
                                 dn_aabb_longest_side(info.mesh->box), option);
}

void open_job_mesh(dn_context *context, mesh_job *job, dn_source_def source)
{
    dn_read_def def = dn_read_def_for(source);
    dn_error error;
    require(context, dn_mesh_file_open(job->mesh_path, job->call->mesh, &def, &job->run, &job->file, &error),
            &error);
    require_unit(context, job->file, job->mesh_path, "--units ");
}

void read_job_mesh(dn_context *context, mesh_job *job)
{
    const dn_task *task = &job->call->task;
    open_job_mesh(context, job, dn_task_source(task));

    dn_report *report = &job->report;
    *report = (dn_report){.mesh_path = job->mesh_path,
                          .file.size = sizeof report->file,
                          .task = &job->task,
                          .grade.size = sizeof report->grade};
    dn_mesh_file_get_info(job->file, &report->file);
    for (size_t i = 0; i < report->file.warning_count; i++)
        add_warning(context, report, "%s", report->file.warnings[i]);

    job->def = dn_task_collide_def(task, report->file.mesh);
    double longest_side = dn_aabb_longest_side(report->file.mesh->box);
    if (job->def.tolerance > longest_side)
        add_warning(
            context, report,
            "The tolerance, %g m, is larger than the mesh, %g m. A bare number is in metres; write 2mm "
            "or 2%% for others.",
            job->def.tolerance, longest_side);
}

static void warn_about_hulls(dn_context *context, mesh_job *job)
{
    dn_report *report = &job->report;
    dn_hull_stats tally = dn_hull_stats_of(job->collider);
    size_t total = tally.solid + tally.flat;
    if (tally.thickened > 0) {
        const char *least = dn_format(context, "%.3g", 1000 * tally.min_thickness);
        const char *most = dn_format(context, "%.3g", 1000 * tally.max_thickness);
        add_warning(context, report, "Too flat for an engine, and thickened to %s mm: %zu of %zu hulls.",
                    strcmp(least, most) == 0 ? most : dn_format(context, "%s-%s", least, most),
                    tally.thickened, total);
    }
    if (tally.flat > 0)
        add_warning(context, report,
                    "Flat, so refused by MuJoCo and left out of the grade: %zu of %zu hulls.", tally.flat,
                    total);
    if (tally.oblong > 0)
        add_warning(context, report,
                    "Too oblong for PhysX on a GPU, which collides them on the CPU: %zu of %zu hulls. %s",
                    tally.oblong, total,
                    job->def.split_oblong ? "--split-oblong could not split them within the limits given."
                                          : "dunnage collide --split-oblong splits them.");
}

void conclude_job(dn_context *context, mesh_job *job, bool enforces_default)
{
    dn_report *report = &job->report;
    const dn_grade *grade = &report->grade;
    const dn_collide_def *def = &job->def;
    dn_task_result checked = dn_task_check(context, &job->compiled, job->collider);
    report->grade = checked.grade;
    report->whole_grade = checked.whole_grade;
    report->checks = checked.results;
    report->has_outer_hulls = job->compiled.has_outer_hulls;
    report->collider = job->collider;
    report->excess_is_required = def->tolerance != DN_AUTO || (enforces_default && def->max_hulls == 0);
    report->missing_is_required = report->excess_is_required || def->inward != DN_AUTO;
    report->passed = report->excess_is_required ? grade->passed
                                                : grade->passed || !report->missing_is_required ||
                                                      grade->missing_bound <= grade->inward;
    for (int i = 0; i < job->task.interactions.count; i++)
        report->passed = report->passed && report->checks[i].passed;
    job->passed = report->passed;
    warn_about_hulls(context, job);
}

void stop_clocks(mesh_job *job)
{
    job->report.cpu_seconds = cpu_seconds() - job->cpu_start;
    job->report.wall_seconds = wall_seconds() - job->wall_start;
}

void approve_output(dn_context *context, mesh_job *job, const char *report_name)
{
    dn_output_check(context, &job->output, report_name);
    dn_output_check(context, &job->output, DN_PAGE_FILE);
    dn_output_approve(context, &job->output);
    dn_output_close(&job->output);
    set_writing(job->screen, false);
}

void write_reports(dn_context *context, mesh_job *job)
{
    dn_put_collider_page(dn_output_add(context, &job->output, DN_PAGE_FILE), &job->report, &job->compiled);
    stop_clocks(job);
    dn_put_report(dn_output_add(context, &job->output, "report.json"), &job->report);
    dn_output_commit(context, &job->output);
    dn_output_close(&job->output); /* before printing, which a closed pipe would end */
}
