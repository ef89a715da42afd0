#include "jobs/task_def.h"

#include "colliders/task/rows.h"
#include "core/base/sized.h"
#include "formats/task/task_file.h"
#include "formats/text/names.h"
#include "jobs/job.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>

void dn_image_def_init(dn_image_def *def, size_t size)
{
    dn_sized_init(def, size, &(dn_image_def){.size = sizeof *def});
}

void dn_task_def_init(dn_task_def *def, size_t size)
{
    dn_sized_init(def, size, &(dn_task_def){.size = sizeof *def});
}

static void add_prompt(dn_context *context, const dn_text_option *option, void *def, const char *text)
{
    const char *earlier = ((dn_task_def *)def)->prompt;
    dn_option_replace(context, option, def, earlier ? dn_format(context, "%s. %s", earlier, text) : text);
}

static void add_image(dn_context *context, const dn_text_option *option, void *def, const char *text)
{
    dn_image_def *image = DN_NEW(context, dn_image_def, 1);
    *image = (dn_image_def){sizeof *image, .name = text};
    dn_option_push(context, def, option->offset, (const void *)&image, sizeof(dn_image_def *));
}

#define TEXT(key, setter, field) DN_TEXT_OPTION(key, setter, dn_task_def, field)
#define FILE_OPTIONS                                                                                         \
    {TEXT("task", dn_option_replace, file), "FILE",                                                          \
     "Settings and interactions from a task.json; flags override it"},                                       \
    {                                                                                                        \
        TEXT("task_json", dn_option_replace, json), "TEXT"                                                   \
    }

static const dn_text_option collide_texts[] = {
    FILE_OPTIONS,
    {TEXT("prompt", add_prompt, prompt), "TEXT", "What the robot does with the object, in English"},
    {TEXT("image", add_image, images), "FILE",
     "A picture of it, painted over where detail matters; may be repeated"},
    {0},
};

static const dn_text_option check_texts[] = {FILE_OPTIONS, {0}};

static dn_table hull_table(void)
{
    static const dn_parameter rows[] = {
        {DN_FIELD(dn_task_def, hull_units, CHOICE), .choices = dn_unit_choices,
         .automatic = "their own or the mesh's, whichever fits", .meaning = "The unit of the hulls"},
        {DN_FIELD(dn_task_def, hull_up, CHOICE), .choices = dn_up_choices,
         .automatic = "their own or the mesh's, whichever fits", .meaning = "The hulls' axis to turn to z"},
    };
    return DN_TABLE(rows);
}

static bool is_any(const char *name)
{
    return name != NULL;
}

static bool bears_on_grade(const char *name)
{
    return strcmp(name, "tolerance") == 0 || strcmp(name, "inward") == 0 || strcmp(name, "min_gap") == 0 ||
           dn_table_find(dn_task_table(DN_TASK_SOURCE), name) >= 0;
}

const dn_option_set dn_collide_options = {"collide", sizeof(dn_task_def), is_any, collide_texts, NULL};
const dn_option_set dn_check_options = {"check", sizeof(dn_task_def), bears_on_grade, check_texts,
                                        hull_table};

static dn_settings valid_settings(dn_context *context, dn_table table, const void *def, const char *prefix)
{
    /* What a file calls "size" is `sides` in a def. */
    dn_parameter rows[DN_MAX_PARAMETERS];
    for (int i = 0; i < table.count; i++) {
        rows[i] = table.rows[i];
        rows[i].name = strcmp(rows[i].name, "size") == 0 ? "sides" : rows[i].name;
    }
    dn_require_valid(context, (dn_table){rows, table.count}, def, prefix);
    return dn_table_settings(table, def);
}

static void check_kind(dn_context *context, const char *prefix, int kind, int first, int end)
{
    if (kind < first || kind >= end)
        dn_fail(context, DN_INVALID_INPUT, "%skind is %d; give one from %d to %d", prefix, kind, first,
                end - 1);
}

static const char *copy_text(dn_context *context, const char *prefix, const char *name, const char *text)
{
    if (!text)
        dn_fail(context, DN_INVALID_INPUT, "%s%s is NULL; give text", prefix, name);
    return dn_name_as_utf8(context, text);
}

static dn_region region_from_def(dn_context *context, const dn_region_def *theirs, const char *prefix)
{
    dn_region_def def = {.size = sizeof def};
    dn_adopt_def(context, &def, theirs, prefix, "region");
    check_kind(context, prefix, (int)def.kind, DN_REGION_PART, DN_REGION_KINDS);
    return (dn_region){def.kind,
                       def.kind == DN_REGION_PART ? copy_text(context, prefix, "part", def.part) : NULL,
                       valid_settings(context, dn_region_table(def.kind), &def, prefix)};
}

static dn_task_shape shape_from_def(dn_context *context, const dn_task_shape_def *theirs, const char *prefix)
{
    dn_task_shape_def def = {.size = sizeof def};
    dn_adopt_def(context, &def, theirs, prefix, "task_shape");
    check_kind(context, prefix, (int)def.kind, DN_TASK_SHAPE_SPHERE, DN_TASK_SHAPE_KINDS);
    dn_task_shape shape = {def.kind,
                           .settings = valid_settings(context, dn_task_shape_table(def.kind), &def, prefix)};
    if (def.kind != DN_TASK_SHAPE_MESH)
        return shape;
    /* The path is made absolute, so that the task can be written anywhere. */
    char whole[PATH_MAX];
    if (!def.file || !realpath(def.file, whole))
        dn_fail(context, DN_INVALID_INPUT, "%sfile: cannot find %s; give the path of a mesh file", prefix,
                dn_name_as_label(context, def.file ? def.file : "NULL"));
    shape.file = dn_format(context, "%s", whole);
    return shape;
}

static dn_interaction interaction_from_def(dn_context *context, const dn_interaction_def *theirs,
                                           size_t index)
{
    const char *prefix = dn_format(context, "interactions[%zu].", index);
    dn_interaction_def def;
    dn_interaction_def_init(&def, sizeof def);
    dn_adopt_def(context, &def, theirs, prefix, "interaction");
    check_kind(context, prefix, (int)def.kind, 0, DN_INTERACTION_KINDS);
    dn_interaction interaction = {
        def.kind, .settings = valid_settings(context, dn_interaction_table(def.kind), &def, prefix),
        .why = def.why ? dn_name_as_utf8(context, def.why) : NULL};
    bool needs_region = dn_interaction_has_region(def.kind) && def.kind != DN_INTERACTION_ENVELOPE;
    if ((needs_region && !def.region) || (dn_interaction_has_shape(def.kind) && !def.shape))
        dn_fail(context, DN_INVALID_INPUT, "%s%s is NULL; this kind needs one", prefix,
                needs_region ? "region" : "shape");
    if (dn_interaction_has_region(def.kind) && def.region)
        interaction.region = region_from_def(context, def.region, dn_format(context, "%sregion.", prefix));
    if (dn_interaction_has_shape(def.kind))
        interaction.shape = shape_from_def(context, def.shape, dn_format(context, "%sshape.", prefix));
    if (def.kind == DN_INTERACTION_INSERT && def.blocks)
        interaction.blocks = shape_from_def(context, def.blocks, dn_format(context, "%sblocks.", prefix));
    return interaction;
}

static dn_task fields_of(dn_context *context, const dn_task_def *def)
{
    dn_collide_def collide;
    dn_error error;
    dn_require(context, dn_collide_def_adopt(&collide, def->collide, &error), &error);
    if (collide.zone_count > 0)
        dn_fail(context, DN_INVALID_INPUT, "a task has no zones; give each as a DN_INTERACTION_REGION");
    dn_mass_def mass = dn_task_mass(&(dn_task){0});
    mass.mass = def->mass != 0 ? def->mass : mass.mass;
    mass.density = def->density != 0 ? def->density : mass.density;
    const void *defs[DN_TASK_SECTIONS] = {&collide, &(dn_source_def){def->units, def->up}, &mass};
    dn_task task = {0};
    for (int section = 0; section < DN_TASK_SECTIONS; section++)
        task.sections[section] =
            valid_settings(context, dn_task_table((dn_task_section)section), defs[section], "");
    task.sections[DN_TASK_MASS].at[dn_table_find(dn_task_table(DN_TASK_MASS), "density")].stated =
        def->density != 0;
    return task;
}

static void state(dn_context *context, dn_task *task, const char *text)
{
    size_t length = strcspn(text, "=");
    const char *name = dn_format(context, "%.*s", (int)length, text);
    dn_texts names = {0};
    for (int section = 0; section < DN_TASK_SECTIONS; section++) {
        dn_table table = dn_task_table((dn_task_section)section);
        int row = dn_table_find(table, name);
        if (row >= 0 && text[length] == '=') {
            task->sections[section].at[row] = dn_option_read(context, &table.rows[row], text + length + 1);
            return;
        }
        for (row = 0; row < table.count; row++)
            DN_PUSH(context, names, table.rows[row].name);
    }
    dn_fail(context, DN_INVALID_INPUT, "\"%s\" is no setting; %s", dn_name_as_label(context, text),
            text[length] ? dn_suggest(context, name, names.items, names.count) : "write NAME=VALUE");
}

/* A def cannot tell a stated 32 from the default, so round_vertices carries that. */
static void bind_round_hulls(dn_task *task)
{
    dn_table table = dn_task_table(DN_TASK_COLLIDE);
    dn_setting *settings = task->sections[DN_TASK_COLLIDE].at;
    if (!dn_task_states(task, DN_TASK_COLLIDE, "round_vertices"))
        settings[dn_table_find(table, "round_vertices")] = settings[dn_table_find(table, "max_vertices")];
}

static void override(dn_context *context, dn_task *task, dn_task *overrides)
{
    bind_round_hulls(overrides);
    if (dn_task_states(overrides, DN_TASK_MASS, "mass") && dn_task_states(overrides, DN_TASK_MASS, "density"))
        dn_fail(context, DN_INVALID_INPUT, "--mass and --density are both given; keep one");
    dn_task_override(task, overrides);
}

dn_stated_task dn_task_from_def(dn_context *context, const dn_task_def *def, dn_json_file *file)
{
    dn_stated_task stated = {0};
    if (def->file || def->json) {
        *file = dn_json_file_or_text(def->file ? def->file : "<task>", def->json);
        file->limits = dn_task_list_limits;
        stated.file_task = dn_task_from_json(dn_json_load(context, file));
        bind_round_hulls(&stated.file_task);
        stated.task = stated.file_task;
    }
    dn_task fields = fields_of(context, def), settings = {0};
    override(context, &stated.task, &fields);
    dn_texts texts = dn_adopt_texts(context, def->settings, def->setting_count, "settings");
    for (int i = 0; i < texts.count; i++)
        state(context, &settings, texts.items[i]);
    override(context, &stated.task, &settings);

    const dn_interactions *own = &stated.file_task.interactions;
    if (def->interaction_count > (size_t)(DN_MAX_INTERACTIONS - own->count))
        dn_fail(context, DN_LIMIT_EXCEEDED, "there are over %d interactions; join neighbouring regions",
                DN_MAX_INTERACTIONS);
    dn_interactions all = {0};
    for (int i = 0; i < own->count; i++)
        DN_PUSH(context, all, own->items[i]);
    for (size_t i = 0; i < def->interaction_count; i++) {
        dn_interaction added =
            interaction_from_def(context, def->interactions ? def->interactions[i] : NULL, i);
        DN_PUSH(context, all, added);
    }
    stated.task.interactions = all;
    return stated;
}

typedef struct loading {
    dn_task_def *def;
    dn_json_file file;
} loading;

static void load(dn_context *context, void *argument)
{
    loading *self = argument;
    dn_task_from_def(context, self->def, &self->file);
    size_t size = self->file.root ? json_dumpb(self->file.root, NULL, 0, 0) : 0;
    char *text = DN_NEW(context, char, size + 1);
    if (size > 0 && json_dumpb(self->file.root, text, size, 0) == size) {
        dn_keep(context, text);
        self->def->json = text;
    }
}

dn_status dn_task_def_load(dn_task_def *def, const dn_run_def *run, dn_error *error)
{
    loading self = {.def = def};
    dn_status status = dn_run(run, load, &self, error);
    dn_json_unload(&self.file);
    return status;
}
