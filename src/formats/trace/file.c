#include "formats/trace/file.h"

#include "formats/export/asset.h"
#include "sim/dynamics/size.h"
#include "sim/dynamics/world.h"

#include <math.h>
#include <string.h>

#define FIRST_COLUMN "time [s]"

enum {
    DIGITS = 10,
    POSE_COLUMNS = 7,
    WRENCH_COLUMNS = 6,
    FILM_COLUMNS = 16
};

/* One walk over the columns serves the header and the rows, so that they cannot disagree. */
typedef struct walk {
    dn_writer *out;
    bool is_header;
    const char *object;
    const char *other; /* what a film acts on, or NULL */
    int cup;           /* or -1 */
    size_t count;
} walk;

/* dn_format_real is slow below 1e-4, where much of a trace lies. */
static void put_number(dn_writer *out, double value)
{
    int exponent = 0;
    if (value != 0 && fabs(value) < 1e-4) {
        for (; fabs(value) < 1e-4; exponent += 4)
            value *= 1e4;
        for (; fabs(value) < 1; exponent++)
            value *= 10;
    }
    char text[DN_REAL_TEXT_SIZE];
    dn_put_bytes(out, text, dn_format_real(text, value, DIGITS));
    if (exponent > 0) {
        dn_put(out, "e-");
        dn_put_count(out, (size_t)exponent);
    }
}

static void put_name(dn_writer *out, const char *name)
{
    for (const char *c = name; *c; c++)
        dn_put_bytes(out, *c == '"' ? "\"\"" : c, *c == '"' ? 2 : 1);
}

/* A spreadsheet takes a cell that starts with = + - or @ for a formula, unless an apostrophe comes first. */
static void put_heading(const walk *self, const char *column)
{
    const char *name = self->object ? self->object : "", *other = self->other ? self->other : "";
    bool is_quoted = strpbrk(name, ",;\"") || strpbrk(other, ",;\"");
    char first = name[strspn(name, " ")];
    dn_put(self->out, is_quoted ? "\"" : "");
    dn_put(self->out, first && strchr("=+-@'", first) ? "'" : "");
    put_name(self->out, name);
    dn_put(self->out, *other ? ".on." : "");
    put_name(self->out, other);
    if (self->cup >= 0)
        dn_put_format(self->out, ".cup%d", self->cup);
    dn_put_format(self->out, "%s%s%s", *name ? "." : "", column, is_quoted ? "\"" : "");
}

static void put_cell(walk *self, const char *column, double value)
{
    if (self->count > 0)
        dn_put_bytes(self->out, ",", 1);
    if (self->is_header)
        put_heading(self, column);
    else
        put_number(self->out, value);
    self->count++;
}

static void put_cells(walk *self, const char *const *columns, const double *values)
{
    for (int i = 0; columns[i]; i++)
        put_cell(self, columns[i], values[i]);
}

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void walk_wrench(walk *self, const double force[3], const double torque[3])
{
    put_cells(self, COLUMNS("fx [N]", "fy [N]", "fz [N]"), force);
    put_cells(self, COLUMNS("tx [N m]", "ty [N m]", "tz [N m]"), torque);
}

static void walk_object(walk *self, const dn_world *world, int index, const dn_object_state *object)
{
    self->object = object->name;
    put_cells(self, COLUMNS("x [m]", "y [m]", "z [m]"), object->pose.position);
    put_cells(self, COLUMNS("qw [-]", "qx [-]", "qy [-]", "qz [-]"), object->pose.orientation);
    if (object->kind == DN_OBJECT_CARTON)
        put_cell(self, "deflection [m]", object->deflection);
    if (object->kind == DN_OBJECT_BODY)
        put_cells(self, COLUMNS("contact_fx [N]", "contact_fy [N]", "contact_fz [N]"), object->contact_force);
    dn_gripper_state tool = {.size = sizeof tool};
    if (!dn_world_get_gripper(world, index, &tool))
        return;
    walk_wrench(self, tool.force, tool.torque);
    put_cell(self, "valve [-]", tool.vacuum);
    put_cell(self, "manifold_vacuum [Pa]", tool.manifold_vacuum);
    put_cell(self, "slip [m]", tool.slip);
    put_cell(self, "holding [-]", (double)tool.holding_cups);
}

static void walk_cups(walk *self, const dn_world *world, int index, const dn_object_state *object)
{
    self->object = object->name;
    dn_cup_state cup = {.size = sizeof cup};
    for (self->cup = 0; dn_world_get_cup(world, index, (size_t)self->cup, &cup); self->cup++) {
        put_cell(self, "pressure [Pa]", -cup.vacuum);
        put_cell(self, "seal [-]", cup.seal);
    }
    self->cup = -1;
}

/* The kinds of object begin at these indices of the world. */
typedef struct layout {
    int first_tool, first_film, count;
} layout;

static layout layout_of(const dn_world *world)
{
    int count = (int)dn_world_object_count(world), first_film = count;
    while (dn_world_get_film(world, first_film - 1, &(dn_film_state){.size = sizeof(dn_film_state)}))
        first_film--;
    int first_tool = first_film;
    while (dn_world_get_gripper(world, first_tool - 1, &(dn_gripper_state){.size = sizeof(dn_gripper_state)}))
        first_tool--;
    return (layout){first_tool, first_film, count};
}

static bool has_room_for_pairs(layout objects)
{
    int films = objects.count - objects.first_film;
    return films * (objects.first_tool + films - 1) <= DN_MAX_TRACED_PAIRS;
}

static void walk_film(walk *self, const dn_world *world, int index, layout objects)
{
    dn_object_state object = {.size = sizeof object};
    dn_film_state film = {.size = sizeof film};
    dn_world_get_object(world, index, &object);
    dn_world_get_film(world, index, &film);
    self->object = object.name;
    put_cells(self, COLUMNS("x [m]", "y [m]", "z [m]"), object.centre_of_mass);
    put_cells(self, COLUMNS("vx [m/s]", "vy [m/s]", "vz [m/s]"), object.velocity);
    put_cell(self, "stretch [-]", film.stretch);
    put_cell(self, "depth [m]", film.depth);
    put_cell(self, "contacts [-]", (double)film.contact_count);
    put_cell(self, "iterations [-]", (double)film.iterations);
    put_cells(self, COLUMNS("pin_fx [N]", "pin_fy [N]", "pin_fz [N]"), film.pin_force);
    put_cells(self, COLUMNS("fx [N]", "fy [N]", "fz [N]"), object.contact_force);
    if (film.adhesive_area > 0)
        put_cells(self, COLUMNS("roller_load [N/m]", "bonded_area [m2]", "wet_out [-]", "peel_force [N]"),
                  (const double[]){film.roller_load, film.bonded_area, film.wet_out, film.peel_force});
    for (int other = 0; other < objects.count && has_room_for_pairs(objects); other++) {
        double force[3], torque[3];
        if (other == index || !dn_world_get_film_wrench(world, index, other, force, torque))
            continue;
        if (self->is_header && dn_world_get_object(world, other, &object))
            self->other = object.name;
        walk_wrench(self, force, torque);
    }
    self->other = NULL;
}

static void walk_columns(dn_writer *out, bool is_header, const dn_world *world, double time)
{
    walk self = {.out = out, .is_header = is_header, .cup = -1};
    put_cell(&self, FIRST_COLUMN, time);
    layout objects = layout_of(world);
    dn_object_state object = {.size = sizeof object};
    for (int i = 0; i < objects.first_film; i++) {
        int index = (objects.first_tool + i) % objects.first_film;
        dn_world_get_object(world, index, &object);
        if (object.kind != DN_OBJECT_BODY || object.motion != DN_MOTION_STATIC)
            walk_object(&self, world, index, &object);
    }
    for (int index = objects.first_film; index < objects.count; index++)
        walk_film(&self, world, index, objects);
    for (int index = objects.first_tool; index < objects.first_film; index++) {
        dn_world_get_object(world, index, &object);
        walk_cups(&self, world, index, &object);
    }
    dn_health health = {.size = sizeof health};
    dn_world_get_health(world, &health);
    self.object = NULL;
    put_cell(&self, "health [-]", health.state);
    dn_put(out, "\n");
}

bool dn_trace_has_film_pairs(const dn_world *world)
{
    return has_room_for_pairs(layout_of(world));
}

/* Counts what walk_columns would find, without the world, which may take long to build. */
double dn_trace_column_count(const dn_world_def *def)
{
    int solids = (int)(def->body_count + def->carton_count), films = (int)def->film_count;
    bool has_pairs = has_room_for_pairs((layout){solids, solids, solids + films});
    double count = 2 + (POSE_COLUMNS + 1) * (double)def->carton_count;
    for (size_t i = 0; i < def->body_count; i++)
        count += def->bodies[i]->motion == DN_MOTION_STATIC ? 0 : POSE_COLUMNS + 3;
    for (size_t i = 0; i < def->gripper_count; i++)
        count += POSE_COLUMNS + WRENCH_COLUMNS + 4 + 2 * dn_gripper_def_cup_count(def->grippers[i]);
    for (int i = 0; i < films; i++)
        count += FILM_COLUMNS + (def->films[i]->adhesive ? 4 : 0) +
                 (has_pairs ? WRENCH_COLUMNS * (solids + films - 1) : 0);
    return count;
}

void dn_put_trace_header(dn_writer *out, const dn_world *world)
{
    walk_columns(out, true, world, 0);
}

void dn_put_trace_row(dn_writer *out, const dn_world *world, double time)
{
    walk_columns(out, false, world, time);
}

static dn_vacuum valve_at(const dn_gripper *gripper, double time)
{
    int count = dn_gripper_events_until(gripper, time + 1e-9); /* a row's time is rounded */
    return count > 0 ? gripper->events[count - 1].vacuum : DN_VACUUM_OFF;
}

static void put_commands(dn_writer *out, bool is_header, const dn_world *world, double time)
{
    walk self = {.out = out, .is_header = is_header, .cup = -1};
    put_cell(&self, FIRST_COLUMN, time);
    for (int index = world->solid_count; index < world->rigid_count; index++) {
        const dn_object *tool = &world->objects[index];
        dn_placement place = dn_drive_at(&tool->drive, time);
        mat3 axes = q_axes(place.rotation);
        self.object = tool->name;
        put_cells(&self, COLUMNS("x [m]", "y [m]", "z [m]"), place.position.at);
        put_cell(&self, "qw [-]", place.rotation.w);
        put_cells(&self, COLUMNS("qx [-]", "qy [-]", "qz [-]"), place.rotation.v.at);
        put_cells(&self, COLUMNS("roll [deg]", "pitch [deg]", "yaw [deg]"), m3_to_degrees(&axes).at);
        put_cell(&self, "valve [-]", valve_at(tool->gripper, time));
    }
    dn_put(out, "\n");
}

void dn_add_trajectory(dn_context *context, dn_output *output, const dn_world *world, double rate,
                       size_t rows)
{
    dn_writer *out = dn_output_add(context, output, DN_TRAJECTORY_FILE);
    put_commands(out, true, world, 0);
    for (size_t row = 0; row < rows; row++) {
        put_commands(out, false, world, (double)row / rate);
        if (row % 4096 == 0)
            dn_poll(context);
    }
}

/* OBJ has no escapes: # would start a comment, and a backslash would join the next line. */
static void put_object_name(dn_writer *out, const char *name)
{
    dn_put(out, "o ");
    for (const char *c = name; *c; c++)
        dn_put_bytes(out, *c == '#' || *c == '\\' ? "_" : c, 1);
    dn_put(out, "\n");
}

const char *dn_frame_name(dn_context *context, size_t number)
{
    return dn_format(context, DN_FRAME_FOLDER "/%05zu.obj", number);
}

void dn_add_frame(dn_context *context, dn_output *output, const dn_world *world, size_t number)
{
    const char *name = dn_frame_name(context, number);
    dn_writer *out = dn_output_add(context, output, name);
    dn_put_obj_mark(out, name);
    size_t vertices_before = 0;
    dn_object_state object = {.size = sizeof object};
    for (int index = 0; dn_world_get_object(world, index, &object); index++) {
        dn_surface_info info = {.size = sizeof info};
        if (!dn_world_get_surface(world, index, &info, NULL, NULL) || info.vertex_count == 0)
            continue;
        vec3 *vertices = DN_NEW(context, vec3, info.vertex_count);
        uint32_t *triangles = DN_NEW(context, uint32_t, 3 * info.triangle_count);
        dn_world_get_surface(world, index, &info, (double *)vertices, triangles);
        put_object_name(out, object.name);
        dn_asset_shape shape = {.vertices = vertices,
                                .vertex_count = info.vertex_count,
                                .triangles = triangles,
                                .triangle_count = info.triangle_count};
        dn_put_obj_shape(out, &shape, v3(0, 0, 0), vertices_before);
        vertices_before += info.vertex_count;
        dn_release(context, vertices);
        dn_release(context, triangles);
    }
}
