#include "formats/scene/numbers.h"

#include "sim/carton/parameters.h"
#include "sim/dynamics/parameters.h"
#include "sim/film/parameters.h"
#include "sim/suction/parameters.h"

#include <math.h>

enum {
    MAX_LISTED = 1000 /* keyframes, events or loads of one list */
};

typedef struct lister {
    dn_context *context;
    const char *path; /* the file's, for messages */
    dn_scene_numbers numbers;
} lister;

static void add_table(lister *self, const char *prefix, dn_table table, const void *def)
{
    for (const dn_parameter *row = table.rows; def && row < table.rows + table.count; row++) {
        if (row->type == DN_PARAMETER_SWITCH || row->type == DN_PARAMETER_CHOICE)
            continue;
        for (int i = 0; i < dn_parameter_count(row); i++) {
            const void *field = (const char *)def + row->offset;
            bool is_whole = row->type == DN_PARAMETER_INTEGER;
            double value = is_whole ? ((const int *)field)[i] : ((const double *)field)[i];
            const char *path = row->components ? dn_format(self->context, "%s%s[%d]", prefix, row->name, i)
                                               : dn_format(self->context, "%s%s", prefix, row->name);
            DN_PUSH(self->context, self->numbers,
                    (dn_scene_number){path, row->unit, value >= row->low && value <= row->high ? value : NAN,
                                      row->low, row->high, is_whole});
        }
    }
}

static void add_group(lister *self, const char *name, const char *group, dn_table table, const void *def)
{
    add_table(self, dn_format(self->context, "%s.%s", name, group), table, def);
}

static void add_drive(lister *self, const char *name, const dn_keyframe *drive, size_t count,
                      const dn_chirp_def *chirp)
{
    for (size_t i = 0; i < count && i < MAX_LISTED; i++)
        add_group(self, name, dn_format(self->context, "drive[%zu].", i), dn_keyframe_table(), &drive[i]);
    add_group(self, name, "chirp.", dn_chirp_table(), chirp);
}

static void add_gripper(lister *self, const dn_gripper_def *def)
{
    static const dn_parameter event_rows[] = {
        {DN_FIELD(dn_vacuum_event, time, NUMBER), .unit = "s", .high = 1e9}};
    add_group(self, def->name, "", dn_gripper_table(), def);
    add_group(self, def->name, "cup.", dn_cup_table(), def);
    add_group(self, def->name, "seal.", dn_seal_table(), def);
    dn_gripper_def resolved = *def;
    resolved.ejectors = dn_gripper_ejectors(def);
    add_group(self, def->name, "air.", dn_air_table(), &resolved);
    for (size_t i = 0; i < def->vacuum_count && i < MAX_LISTED; i++)
        add_group(self, def->name, dn_format(self->context, "vacuum[%zu].", i), DN_TABLE(event_rows),
                  &def->vacuum[i]);
    add_drive(self, def->name, def->drive, def->drive_count, def->chirp);
}

static void add_carton(lister *self, dn_carton_def def)
{
    dn_carton_def_resolve(self->context, &def, dn_format(self->context, "%s: %s.", self->path, def.name));
    add_group(self, def.name, "", dn_carton_table(), &def);
    add_group(self, def.name, "board.", dn_board_table(), &def);
    add_group(self, def.name, "contents.", dn_contents_table(), &def);
}

static void add_body(lister *self, const dn_body_def *def)
{
    add_group(self, def->name, "", dn_body_table(), def);
    add_group(self, def->name, dn_format(self->context, "shape.%s.", dn_body_shape_name(def->shape)),
              dn_body_shape_table((dn_shape_kind)def->shape), def);
    add_drive(self, def->name, def->drive, def->drive_count, def->chirp);
}

static void add_film(lister *self, dn_film_def def)
{
    dn_film_def_resolve(self->context, &def, dn_format(self->context, "%s: %s.", self->path, def.name));
    add_group(self, def.name, "", dn_film_table(), &def);
    add_group(self, def.name, "material.", dn_film_material_table(), &def);
    add_group(self, def.name, "air.", dn_film_air_table(), &def);
    if (!def.adhesive)
        return;
    dn_adhesive_def adhesive = dn_adhesive_def_resolve(
        self->context, def.adhesive, dn_format(self->context, "%s: %s.", self->path, def.name));
    add_group(self, def.name, "adhesive.", dn_adhesive_table(), &adhesive);
}

dn_scene_numbers dn_scene_list_numbers(dn_context *context, const dn_scene *scene, const char *path)
{
    const dn_world_def *world = &scene->world;
    lister self = {.context = context, .path = path};
    add_table(&self, "", dn_world_table(), world);
    for (size_t i = 0; i < world->gripper_count; i++)
        add_gripper(&self, world->grippers[i]);
    for (size_t i = 0; i < world->carton_count; i++)
        add_carton(&self, *world->cartons[i]);
    for (size_t i = 0; i < world->body_count; i++)
        add_body(&self, world->bodies[i]);
    for (size_t i = 0; i < world->film_count; i++)
        add_film(&self, *world->films[i]);
    for (size_t i = 0; i < world->load_count && i < MAX_LISTED; i++)
        add_table(&self, dn_format(context, "loads[%zu].", i), dn_load_table(), world->loads[i]);
    return self.numbers;
}

/* Returns whether the typed path is the listed one, with any index written as .2 or as [2]. */
static bool is_same_path(const char *listed, const char *typed)
{
    bool is_dotted = false;
    for (; *listed; listed++) {
        if (*listed == '[')
            is_dotted = *typed == '.';
        if (*listed == ']' && is_dotted)
            continue;
        if (*typed != (*listed == '[' && is_dotted ? '.' : *listed))
            return false;
        typed++;
    }
    return !*typed;
}

const dn_scene_number *dn_scene_find_number(const dn_scene_numbers *numbers, const char *path)
{
    for (int i = 0; i < numbers->count; i++)
        if (is_same_path(numbers->items[i].path, path))
            return &numbers->items[i];
    return NULL;
}
