#include "formats/scene/keys.h"

#include "core/base/assert.h"
#include "sim/dynamics/parameters.h"

static const dn_parameter scene_rows[] = {
    {DN_FIELD(dn_scene, duration, NUMBER), .unit = "s", .initial = {1}, .low = 1e-6, .high = 1e6,
     .meaning = "How long the scene runs"},
};

static const dn_parameter option_rows[] = {
    {DN_FIELD(dn_trajectory_options, smoothing, NUMBER), .unit = "Hz", .initial = {DN_AUTO}, .high = 1e4,
     .automatic = "from the noise", .meaning = "Faster changes in the file are taken for noise; 0 for none"},
};

dn_table dn_scene_table(void)
{
    return DN_TABLE(scene_rows);
}

dn_table dn_scene_trajectory_table(void)
{
    return DN_TABLE(option_rows);
}

const char *dn_scene_list_name(dn_object_kind kind)
{
    DN_ASSERT((unsigned)kind <= DN_OBJECT_FILM);
    static const char *const names[] = {"bodies", "cartons", "grippers", "films"};
    return names[kind];
}

const char *dn_scene_default_name(dn_context *context, dn_object_kind kind, int index)
{
    static const char *const names[] = {"body", "carton", "gripper", "film"};
    return dn_format(context, "%s%d", names[kind], index);
}

dn_json_keys dn_scene_top_keys(dn_context *context)
{
    dn_json_keys keys = {0};
    DN_PUSH(context, keys, "version");
    DN_PUSH(context, keys, "generator");
    dn_json_allow(context, &keys, dn_scene_table());
    dn_json_allow(context, &keys, dn_world_table());
    for (dn_object_kind kind = DN_OBJECT_BODY; kind <= DN_OBJECT_FILM; kind++)
        DN_PUSH(context, keys, dn_scene_list_name(kind));
    DN_PUSH(context, keys, "loads");
    return keys;
}
