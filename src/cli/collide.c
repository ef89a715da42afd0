#include "cli/collide.h"

#include "cli/mesh_command.h"
#include "cli/mesh_command_summary.h"
#include "cli/mesh_command_task.h"
#include "formats/task/task_file.h"
#include "formats/text/names.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define TASK_FILE "task.json"

static char *text_of(dn_context *context, const dn_task *task)
{
    dn_writer text = dn_writer_in_memory(context);
    dn_put_task(&text, task);
    return dn_writer_text(&text);
}

/* Returns whether to write the task. The folder's own, given as --task, stays as the user left it, unless
 * the flags add to it: it would then not be the task of these hulls. */
static bool open_output(dn_context *context, mesh_job *job)
{
    const invocation *call = job->call;
    dn_output *output = &job->output;
    dn_output_open(context, output);
    bool is_whole = call->task_path && !call->prompt && call->images.count == 0 &&
                    strcmp(text_of(context, &call->task), text_of(context, &call->file_task)) == 0;
    bool writes_task = !is_whole || !dn_output_keep(output, TASK_FILE, call->task_path);
    if (writes_task && call->task_path)
        dn_output_extend(output, TASK_FILE, call->task_path);
    if (writes_task)
        dn_output_check(context, output, TASK_FILE);
    dn_asset_check_output(context, output);
    dn_output_sweep(context, output, "hulls");
    dn_output_sweep(context, output, "local");
    /* Their number is not known yet, and one that stayed would be taken for part of the collider. */
    dn_output_check_all(context, output, "hulls", "hull_[0-9][0-9][0-9].obj");
    dn_output_check(context, output, "hulls/hull_000.obj");
    return writes_task;
}

static void warn_about_hidden_faces(dn_context *context, dn_report *report, const dn_space *space)
{
    if (space->has_hidden_face)
        add_warning(
            context, report,
            "The opening at (%.4g, %.4g, %.4g) m does not face up, so it is taken for a face that was left "
            "out of a solid. If it is the mouth of a vessel, set that upright with --up, or say what goes "
            "into it.",
            space->hidden_face.x, space->hidden_face.y, space->hidden_face.z);
}

static void warn_about_asset(dn_context *context, dn_report *report)
{
    const dn_asset *asset = report->asset;
    if (asset->inertia.sheet_thickness > 0)
        add_warning(context, report,
                    "Surfaces that enclose nothing count as %.3g mm thick for mass and inertia.%s",
                    1000 * asset->inertia.sheet_thickness,
                    dn_task_states(report->task, DN_TASK_MASS, "mass") ? "" : " --mass sets the real mass.");
    if (asset->is_far)
        add_warning(
            context, report,
            "The mesh is %.0f m from its origin, and stays there. Engines hold vertices as floats, so "
            "their files use the copies in local/, placed at (%.9g, %.9g, %.9g).",
            v3_length(asset->origin), asset->origin.x, asset->origin.y, asset->origin.z);
}

static void write_files(dn_context *context, mesh_job *job, const char *task_text)
{
    set_writing(job->screen, true);
    bool writes_task = open_output(context, job);
    dn_asset_write(context, job->report.asset, &job->output);
    if (writes_task)
        dn_put(dn_output_add(context, &job->output, TASK_FILE), task_text);
    write_reports(context, job);
}

static void collide_one(dn_context *context, void *argument)
{
    mesh_job *job = argument;
    dn_report *report = &job->report;
    const dn_task *task = &job->task;
    read_job_mesh(context, job);
    if (job->output.folder) {
        set_writing(job->screen, true);
        open_output(context, job);
        approve_output(context, job, "report.json");
    }
    assemble_task(context, job);

    dn_collider *collider = dn_decomposition_run(context, job->compiled.decomposition);
    dn_collider_keep(context, collider);
    job->collider = collider;
    conclude_job(context, job, true);
    dn_asset *asset = DN_NEW(context, dn_asset, 1);
    /* Several meshes have a folder each, whose names differ even where the files' do not. */
    const char *name =
        job->is_one_of_several ? strrchr(job->output.folder, '/') + 1 : dn_path_stem(context, job->mesh_path);
    *asset =
        dn_asset_describe(context, job->collider, job->subject.mesh, name, dn_task_mass(task), &job->run);
    report->asset = asset;
    warn_about_asset(context, report);
    warn_about_hidden_faces(context, report, job->subject.space);

    char *task_text = text_of(context, task);
    if (job->output.folder)
        write_files(context, job, task_text);
    else
        stop_clocks(job);
    print_job(context, job);
    if (job->screen->task) {
        dn_keep(context, task_text);
        *job->screen->task = task_text;
    }
}

static bool is_among(const char *name, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (strcasecmp(name, names[i]) == 0) /* some file systems ignore case */
            return true;
    return false;
}

/* Each mesh's stem. A repeated one gains a number that no other mesh's stem has. */
static const char **folder_names(dn_context *context, const char *const *paths, int count)
{
    const char **names = DN_NEW(context, const char *, count);
    for (int i = 0; i < count; i++) {
        const char *stem = dn_path_stem(context, paths[i]);
        names[i] = stem[strspn(stem, ".")] == '\0' ? "object" : stem;
    }
    for (int i = 1; i < count; i++) {
        if (!is_among(names[i], names, i))
            continue;
        const char *name = names[i];
        for (int number = 2; is_among(name, names, count); number++)
            name = dn_format(context, "%s_%d", names[i], number);
        names[i] = name;
    }
    return names;
}

/* Several meshes get a folder each, within `folder`. */
static exit_status collide_meshes(dn_context *context, const invocation *call, const char *folder)
{
    const char *const *paths = call->operands.items;
    int count = call->operands.count;
    const char **names = folder_names(context, paths, count);
    const char *separator = !folder || folder[strlen(folder) - 1] == '/' ? "" : "/";
    bool prints_list = count > 1 && call->common.json;
    exit_status worst = EXIT_DONE;
    for (int i = 0; i < count && (i == 0 || !is_stopped(call->common.screen)); i++) {
        if (prints_list)
            fputs(i == 0 ? "[\n" : ",\n", call->common.screen->out);
        mesh_job job = {.call = call,
                        .mesh_path = paths[i],
                        .is_one_of_several = count > 1,
                        .output = {.folder = count > 1
                                                 ? dn_format(context, "%s%s%s", folder, separator, names[i])
                                                 : folder,
                                   .inputs = paths,
                                   .input_count = count,
                                   .force = call->common.force}};
        exit_status status = run_job(context, &job, collide_one);
        worst = status > worst ? status : worst;
    }
    if (prints_list)
        fputs("]\n", call->common.screen->out);
    return worst;
}

static exit_status run_collide(dn_context *context, const invocation *call)
{
    /* A caller in the same process takes the hulls themselves. */
    if (!call->output_folder && !call->common.screen->collider)
        dn_fail(context, DN_INVALID_INPUT, "collide needs a folder to write in; add -o DIR");
    return collide_meshes(context, call, call->output_folder);
}

const command collide_command = {
    .name = "collide",
    .operands = "MESH... -o DIR",
    .summary = "Make verified convex colliders, with files for MuJoCo, URDF, SDFormat and USD",
    .details = "Reads OBJ, STL, PLY, glTF, GLB, DAE, FBX and 3MF. Writes metres, z up.",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .output_help = "Where to write; several meshes get a folder each",
    .takes_task = true,
    .takes_plans = true,
    .run = run_collide,
};
