#include "formats/scene/object.h"

#include "core/base/assert.h"
#include "formats/scene/hulls.h"
#include "formats/scene/keys.h"
#include "formats/scene/trajectory.h"
#include "formats/scene/value.h"
#include "formats/text/names.h"
#include "sim/carton/parameters.h"
#include "sim/suction/parameters.h"

#include <jansson.h>
#include <string.h>

enum {
    MAX_ITEMS = 1000000, /* keyframes, events or points; the world may take fewer */
    SHAPE_COUNT = DN_SHAPE_HULLS + 1
};

const char *dn_scene_read_name(dn_json_node *object, dn_object_kind kind, int index)
{
    if (!json_is_object(object->value))
        dn_scene_refuse(*object, "an object, in { }");
    dn_json_node node = dn_json_member(*object, "name");
    if (!node.value)
        return dn_scene_default_name(object->context, kind, index);
    const char *name = json_is_string(node.value) ? dn_json_text(node) : "";
    if (!*name || strcmp(name, dn_name_as_label(node.context, name)) != 0)
        dn_scene_refuse(node, "text of 1 to 200 bytes, with no line breaks or other control characters");
    object->place = name;
    return name;
}

const dn_keyframe *dn_scene_read_drive(dn_json_node list, const double position[3], const double rotation[3],
                                       size_t *count)
{
    *count = (size_t)dn_scene_length(list, MAX_ITEMS);
    dn_keyframe *drive = DN_NEW(list.context, dn_keyframe, *count), last = {0};
    memcpy(last.position, position, sizeof last.position);
    memcpy(last.rotation, rotation, sizeof last.rotation);
    for (size_t i = 0; i < *count; i++) {
        last.time += 1;
        dn_scene_read_table(dn_json_element(list, (int)i), dn_keyframe_table(), NULL, &last);
        drive[i] = last;
    }
    return drive;
}

static const dn_chirp_def *read_chirp(dn_json_node node)
{
    if (!node.value)
        return NULL;
    dn_chirp_def *def = DN_NEW(node.context, dn_chirp_def, 1);
    dn_chirp_def_init(def, sizeof *def);
    dn_scene_read_table(node, dn_chirp_table(), DN_EXTRA_KEYS("mix"), def);
    dn_json_node mix = dn_json_member(node, "mix");
    dn_scene_read_table(mix, dn_chirp_mix_table(), NULL, def);
    bool moves = !mix.value;
    for (int axis = DN_AXIS_X; axis <= DN_AXIS_YAW; axis++)
        moves = moves || def->mix[axis] != 0;
    if (!moves)
        dn_scene_refuse(mix, "at least one axis a factor that is not 0, as in {\"x\": 1, \"yaw\": 5}");
    return def;
}

static void read_shape(dn_scene_file *file, dn_json_node body, dn_body_def *def)
{
    dn_json_node node = dn_json_member(body, "shape");
    const char *kinds[SHAPE_COUNT + 1] = {0};
    for (int kind = 0; kind < SHAPE_COUNT; kind++)
        kinds[kind] = dn_body_shape_name(kind);
    if (json_is_string(node.value) && strcmp(json_string_value(node.value), kinds[DN_SHAPE_HULLS]) != 0) {
        def->shape = dn_json_choose(node, kinds, DN_SHAPE_HULLS);
        return;
    }
    if (!node.value)
        return;
    if (json_object_size(node.value) != 1)
        dn_scene_refuse(node, "one of plane, box, sphere, capsule, cylinder and hulls, as in {\"sphere\": "
                              "{\"diameter\": 0.1}} or {\"hulls\": \"mug\"}");
    dn_scene_read_table(node, (dn_table){0}, kinds, def);
    for (def->shape = 0; !json_object_get(node.value, kinds[def->shape]);)
        def->shape++;
    node = dn_json_member(node, kinds[def->shape]);
    if (def->shape == DN_SHAPE_HULLS)
        dn_scene_read_hulls(file, node, def->mass == DN_AUTO && !dn_json_member(body, "density").value, def);
    else
        dn_scene_read_table(node, dn_body_shape_table((dn_shape_kind)def->shape), NULL, def);
}

const dn_body_def *dn_scene_read_body(dn_scene_file *file, dn_json_node node, int index)
{
    dn_body_def *def = DN_NEW(node.context, dn_body_def, 1);
    dn_body_def_init(def, sizeof *def);
    def->name = dn_scene_read_name(&node, DN_OBJECT_BODY, index);
    dn_scene_read_table(node, dn_body_table(), DN_EXTRA_KEYS("name", "shape", "drive", "chirp"), def);
    read_shape(file, node, def);
    if (!dn_json_member(node, "motion").value &&
        (def->mass != DN_AUTO || dn_json_member(node, "density").value))
        dn_scene_warn(node.context, file,
                      dn_format(node.context,
                                "%s has a mass or a density, but is static; for forces to move it, give it "
                                "\"motion\": \"dynamic\"",
                                def->name));
    def->drive =
        dn_scene_read_drive(dn_json_member(node, "drive"), def->position, def->rotation, &def->drive_count);
    def->chirp = read_chirp(dn_json_member(node, "chirp"));
    return def;
}

const dn_carton_def *dn_scene_read_carton(dn_json_node node, int index)
{
    dn_carton_def *def = DN_NEW(node.context, dn_carton_def, 1);
    dn_carton_def_init(def, sizeof *def);
    def->name = dn_scene_read_name(&node, DN_OBJECT_CARTON, index);
    dn_scene_read_table(node, dn_carton_table(), DN_EXTRA_KEYS("name", "board", "contents"), def);
    dn_scene_read_preset(dn_json_member(node, "board"), dn_board_table(), def);
    dn_scene_read_table(dn_json_member(node, "contents"), dn_contents_table(), NULL, def);
    return def;
}

static void read_cup_positions(dn_json_node list, dn_gripper_def *def)
{
    def->cup_position_count = (size_t)dn_scene_length(list, DN_MAX_CUPS);
    double *positions = DN_NEW(list.context, double, 3 * def->cup_position_count);
    for (size_t i = 0; i < def->cup_position_count; i++) {
        dn_json_node cup = dn_json_element(list, (int)i);
        size_t given = json_array_size(cup.value);
        if (given != 2 && given != 3)
            dn_scene_refuse(cup, "a cup's position, as [x, y] or [x, y, z]");
        dn_parameter place = {
            .type = DN_PARAMETER_LENGTH, .components = (int)given, .unit = "m", .low = -10, .high = 10};
        dn_scene_read_value(cup, &place, positions + 3 * i);
    }
    def->cup_positions = positions;
}

/* The table's `cups` is a grid, so a list of positions is read beside the table instead. */
static void read_gripper_table(dn_json_node node, dn_gripper_def *def)
{
    dn_json_node cups = dn_json_member(node, "cups");
    bool is_list = json_is_array(json_array_get(cups.value, 0));
    dn_table table = dn_gripper_table();
    dn_parameter rows[DN_MAX_PARAMETERS];
    DN_ASSERT(table.count <= DN_MAX_PARAMETERS);
    int count = 0;
    for (int row = 0; row < table.count; row++)
        if (!is_list || strcmp(table.rows[row].name, "cups") != 0)
            rows[count++] = table.rows[row];
    dn_scene_read_table(node, (dn_table){rows, count},
                        DN_EXTRA_KEYS("name", "drive", "chirp", "trajectory", "vacuum", "cup", "seal", "air",
                                      is_list ? "cups" : NULL),
                        def);
    if (is_list)
        read_cup_positions(cups, def);
}

typedef struct stated_event {
    double time;
    bool on, blow_off;
} stated_event;

static void read_vacuum(dn_json_node list, dn_gripper_def *def)
{
    static const dn_parameter rows[] = {{DN_FIELD(stated_event, time, NUMBER), .unit = "s", .high = 1e9},
                                        {DN_FIELD(stated_event, on, SWITCH)},
                                        {DN_FIELD(stated_event, blow_off, SWITCH)}};
    def->vacuum_count = (size_t)dn_scene_length(list, MAX_ITEMS);
    dn_vacuum_event *events = DN_NEW(list.context, dn_vacuum_event, def->vacuum_count);
    for (size_t i = 0; i < def->vacuum_count; i++) {
        dn_json_node node = dn_json_element(list, (int)i);
        stated_event event = {.on = !json_is_boolean(json_object_get(node.value, "blow_off"))};
        dn_scene_read_table(node, DN_TABLE(rows), NULL, &event);
        if (event.on && event.blow_off)
            dn_json_fail(node, "on and blow_off are both true; keep one");
        events[i] = (dn_vacuum_event){event.time, event.blow_off ? DN_VACUUM_BLOW_OFF
                                                  : event.on     ? DN_VACUUM_ON
                                                                 : DN_VACUUM_OFF};
    }
    def->vacuum = events;
}

static void read_pump_curve(dn_json_node list, dn_gripper_def *def)
{
    static const dn_parameter columns[] = {{.type = DN_PARAMETER_NUMBER, .unit = "Pa", .high = 101325},
                                           {.type = DN_PARAMETER_NUMBER, .unit = "m3/s", .high = 10}};
    if (!list.value)
        return;
    def->pump_point_count = (size_t)dn_scene_length(list, MAX_ITEMS);
    double *curve = DN_NEW(list.context, double, 2 * def->pump_point_count);
    for (size_t i = 0; i < def->pump_point_count; i++) {
        dn_json_node point = dn_json_element(list, (int)i);
        if (json_array_size(point.value) != 2 || !dn_json_element(point, 0).value ||
            !dn_json_element(point, 1).value)
            dn_scene_refuse(point, "a vacuum in Pa and a flow in m3/s, as in [20000, 0.00055]");
        for (int k = 0; k < 2; k++)
            dn_scene_read_value(dn_json_element(point, k), &columns[k], curve + 2 * i + k);
    }
    def->pump_curve = curve;
}

const dn_gripper_def *dn_scene_read_gripper(dn_scene_file *file, dn_json_node node, int index)
{
    dn_gripper_def *def = DN_NEW(node.context, dn_gripper_def, 1);
    dn_gripper_def_init(def, sizeof *def);
    def->name = dn_scene_read_name(&node, DN_OBJECT_GRIPPER, index);
    read_gripper_table(node, def);
    dn_scene_read_table(dn_json_member(node, "cup"), dn_cup_table(), NULL, def);
    dn_scene_read_table(dn_json_member(node, "seal"), dn_seal_table(), NULL, def);
    dn_json_node air = dn_json_member(node, "air");
    dn_scene_read_table(air, dn_air_table(), DN_EXTRA_KEYS("pump_curve"), def);
    if (air.value)
        read_pump_curve(dn_json_member(air, "pump_curve"), def);
    read_vacuum(dn_json_member(node, "vacuum"), def);
    def->drive =
        dn_scene_read_drive(dn_json_member(node, "drive"), def->position, def->rotation, &def->drive_count);
    def->chirp = read_chirp(dn_json_member(node, "chirp"));
    dn_scene_read_trajectory(file, dn_json_member(node, "trajectory"), def);
    return def;
}
