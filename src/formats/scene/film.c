#include "formats/scene/film.h"

#include "formats/scene/mesh.h"
#include "formats/scene/object.h"
#include "formats/scene/value.h"
#include "sim/film/parameters.h"

static void read_pin_vertices(dn_json_node list, const dn_film_def *film, const dn_vertex_remap *remap,
                              dn_pin_def *def)
{
    def->vertex_count = (size_t)dn_scene_length(list, 3 * DN_MAX_FILM_VERTICES);
    if (def->vertex_count == 0)
        dn_scene_refuse(list, "the number of at least one vertex");
    double known = remap->new_index ? (double)remap->count
                   : film->vertices ? (double)film->vertex_count
                                    : (film->cells[0] + 1.0) * (film->cells[1] + 1.0);
    uint32_t *vertices = DN_NEW(list.context, uint32_t, def->vertex_count);
    for (size_t i = 0; i < def->vertex_count; i++) {
        dn_json_node node = dn_json_element(list, (int)i);
        uint32_t number = dn_scene_read_vertex_number(node, known);
        vertices[i] = remap->new_index ? remap->new_index[number] : number;
        if (vertices[i] == DN_UNUSED_VERTEX)
            dn_json_fail(node, "vertex %u is in no triangle; give another, counted from 0", number);
    }
    def->vertices = vertices;
}

static const dn_pin_def *read_pin(dn_json_node node, const dn_film_def *film, const dn_vertex_remap *remap,
                                  dn_texts holders)
{
    dn_pin_def *def = DN_NEW(node.context, dn_pin_def, 1);
    dn_pin_def_init(def, sizeof *def);
    dn_scene_read_table(node, dn_pin_table(), DN_EXTRA_KEYS("vertices", "to", "drive"), def);
    dn_json_node vertices = dn_json_member(node, "vertices"), to = dn_json_member(node, "to");
    bool has_box = dn_json_member(node, "low").value || dn_json_member(node, "high").value;
    if (has_box && vertices.value)
        dn_json_fail(node, "it has both vertices and a box from low to high; keep one");
    if (!has_box && !vertices.value)
        dn_json_fail(node, "it holds nothing; give vertices, or the corners low and high of a box");
    if (vertices.value)
        read_pin_vertices(vertices, film, remap, def);
    if (to.value && holders.count == 0)
        dn_json_fail(to, "there is nothing to pin it to; add a body or a carton, or leave this out");
    if (to.value)
        def->to = dn_scene_read_reference(to, holders, "a body or a carton");
    def->drive =
        dn_scene_read_drive(dn_json_member(node, "drive"), film->position, film->rotation, &def->drive_count);
    return def;
}

static void read_pins(dn_json_node list, const dn_world_def *world, const dn_vertex_remap *remap,
                      dn_film_def *def)
{
    def->pin_count = (size_t)dn_scene_length(list, DN_MAX_PINS);
    if (def->pin_count == 0)
        return;
    dn_texts holders = {0};
    for (size_t i = 0; i < world->body_count; i++)
        DN_PUSH(list.context, holders, world->bodies[i]->name);
    for (size_t i = 0; i < world->carton_count; i++)
        DN_PUSH(list.context, holders, world->cartons[i]->name);
    const dn_pin_def **pins = DN_NEW(list.context, const dn_pin_def *, def->pin_count);
    for (size_t i = 0; i < def->pin_count; i++)
        pins[i] = read_pin(dn_json_element(list, (int)i), def, remap, holders);
    def->pins = pins;
}

static const dn_adhesive_def *read_adhesive(dn_json_node node)
{
    if (!node.value)
        return NULL;
    dn_adhesive_def *def = DN_NEW(node.context, dn_adhesive_def, 1);
    dn_adhesive_def_init(def, sizeof *def);
    dn_scene_read_preset(node, dn_adhesive_table(), def);
    return def;
}

const dn_film_def *dn_scene_read_film(dn_scene_file *file, const dn_world_def *world, dn_json_node node,
                                      int index)
{
    dn_film_def *def = DN_NEW(node.context, dn_film_def, 1);
    dn_film_def_init(def, sizeof *def);
    def->name = dn_scene_read_name(&node, DN_OBJECT_FILM, index);
    dn_scene_read_table(node, dn_film_table(),
                        DN_EXTRA_KEYS("name", "mesh", "material", "air", "pins", "adhesive"), def);
    dn_scene_read_preset(dn_json_member(node, "material"), dn_film_material_table(), def);
    dn_scene_read_table(dn_json_member(node, "air"), dn_film_air_table(), NULL, def);
    def->adhesive = read_adhesive(dn_json_member(node, "adhesive"));
    dn_json_node mesh = dn_json_member(node, "mesh");
    for (const char *const *key = DN_EXTRA_KEYS("size", "cells"); mesh.value && *key; key++)
        if (dn_json_member(node, *key).value)
            dn_json_fail(
                node, "mesh replaces the grid, but %s is given too; leave one out, or set it to null", *key);
    dn_vertex_remap remap = mesh.value ? dn_scene_read_mesh(file, mesh, def) : (dn_vertex_remap){0};
    read_pins(dn_json_member(node, "pins"), world, &remap, def);
    return def;
}
