/* One frame: a world's surfaces as an OBJ file. */
#include "formats/export/asset.h"
#include "formats/trace/file.h"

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
