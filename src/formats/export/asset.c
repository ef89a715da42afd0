#include "formats/export/asset.h"

#include <dunnage/collider_files.h>

#include "core/base/sized.h"
#include "core/math/mat3.h"
#include "formats/export/mjcf.h"
#include "formats/export/normals.h"
#include "formats/export/urdf_sdf.h"
#include "formats/export/usd.h"
#include "formats/text/names.h"

/* Nearer than this many times its size, a float holds an asset to 1e-5 of that size. */
static const double far_ratio = 100;

static const struct {
    const char *name;
    void (*put)(dn_writer *, const dn_asset *);
} engine_files[] = {{"model.xml", dn_put_mjcf},
                    {"model.urdf", dn_put_urdf},
                    {"model.sdf", dn_put_sdf},
                    {"model.usda", dn_put_usda}};

enum {
    ENGINE_COUNT = sizeof engine_files / sizeof engine_files[0]
};

/* Chooses a round point near the centre of a box that is far from the origin. */
static void choose_origin(dn_asset *asset, dn_aabb box)
{
    double size = dn_aabb_longest_side(box);
    vec3 centre = dn_aabb_centre(box);
    asset->is_far = fabs(centre.at[v3_largest_axis(centre)]) > far_ratio * size;
    double step = exp2(floor(log2(size))); /* a power of two is exact in binary and short in decimal */
    for (int axis = 0; asset->is_far && axis < 3; axis++)
        asset->origin.at[axis] = round(centre.at[axis] / step) * step;
}

static dn_asset_shape describe_visual(const dn_mesh *mesh, bool is_far)
{
    return (dn_asset_shape){.label = "visual",
                            .identifier = "visual",
                            .file = "visual.obj",
                            .engine_file = is_far ? "local/visual.obj" : "visual.obj",
                            .vertices = mesh->vertices,
                            .vertex_count = (size_t)mesh->vertex_count,
                            .triangles = (const uint32_t *)mesh->triangles,
                            .triangle_count = (size_t)mesh->triangle_count};
}

/* MuJoCo refuses a mesh of less than 1e-15 m3, unless marked as a shell, which 3.2 does not know. */
static const double min_thickness = 1e-5;          /* m */
static const double min_thickness_fraction = 1e-4; /* of the longest side */

/* Returns a flat shape extruded into a thin slab, or nothing if it is not flat. */
static dn_asset_shape describe_slab(dn_context *context, dn_asset_shape shape)
{
    size_t count = shape.vertex_count, corner_count = 3 * shape.triangle_count;
    double side = dn_aabb_longest_side(dn_aabb_of(shape.vertices, (int)count));
    double thickness = dn_max(min_thickness, min_thickness_fraction * side);
    vec3 normal = dn_principal_axes(shape.vertices, (int)count).axis[2];
    for (size_t i = 0; i < count; i++)
        if (fabs(v3_dot(normal, v3_sub(shape.vertices[i], shape.vertices[0]))) > thickness / 2)
            return (dn_asset_shape){0};
    vec3 *vertices = DN_NEW(context, vec3, 2 * count);
    for (size_t i = 0; i < count; i++) {
        vertices[i] = shape.vertices[i];
        vertices[count + i] = v3_mul_add(shape.vertices[i], normal, thickness);
    }
    uint32_t *corners = DN_NEW(context, uint32_t, 2 * corner_count);
    for (size_t i = 0; i < corner_count; i++) {
        corners[i] = shape.triangles[i];
        corners[2 * corner_count - 1 - i] = (uint32_t)count + shape.triangles[i];
    }
    shape.file = shape.engine_file = "local/visual_slab.obj";
    shape.vertices = vertices;
    shape.vertex_count *= 2;
    shape.triangles = corners;
    shape.triangle_count *= 2;
    return shape;
}

/* The hull's number ends its name, which keeps names apart whatever the parts are called. */
static dn_asset_shape describe_hull(dn_context *context, const dn_hull_info *hull, int number,
                                    const dn_mesh *mesh, bool is_far)
{
    bool is_named = hull->part >= 0 && hull->part < mesh->part_count && *mesh->part_names[hull->part];
    const char *part = is_named ? mesh->part_names[hull->part] : "hull";
    const char *identifier =
        dn_format(context, "%s_%03d", dn_name_as_identifier(context, part, "part"), number);
    return (dn_asset_shape){
        .label = dn_format(context, "%s_%03d", dn_name_as_label(context, part), number),
        .identifier = identifier,
        .file = dn_format(context, "hulls/%s.obj", identifier),
        .engine_file = dn_format(context, "%s/%s.obj", is_far ? "local" : "hulls", identifier),
        .vertices = (const vec3 *)hull->vertices,
        .vertex_count = hull->vertex_count,
        .triangles = hull->triangles,
        .triangle_count = hull->triangle_count,
        .is_oblong = hull->oblong,
        .primitive = {hull->kind,
                      v3_scale(v3_load(hull->sides), 0.5),
                      {v3_load(hull->position), {hull->orientation[0], v3_load(hull->orientation + 1)}}}};
}

dn_asset dn_asset_describe(dn_context *context, const dn_collider *collider, const dn_mesh *mesh,
                           const char *name, dn_mass_def mass, const dn_run_def *run)
{
    /* MJCF, URDF and SDFormat all reserve "world". */
    name = !name || !*name ? "object" : strcmp(name, "world") == 0 ? "world_object" : name;
    dn_asset asset = {.label = dn_name_as_label(context, name),
                      .identifier = dn_name_as_identifier(context, name, "object"),
                      .inertia = dn_inertia_of(context, mesh, mass, run)};
    choose_origin(&asset, mesh->box);
    asset.visual = describe_visual(mesh, asset.is_far);
    asset.slab = describe_slab(context, asset.visual);
    asset.hulls = DN_NEW(context, dn_asset_shape, dn_collider_hull_count(collider));
    for (size_t i = 0; i < dn_collider_hull_count(collider); i++) {
        dn_hull_info hull = {.size = sizeof hull};
        dn_collider_get_hull(collider, i, &hull);
        if (hull.triangle_count == 0)
            dn_fail(context, DN_INVALID_INPUT, "hull %zu has no volume, and engines refuse it; leave it out",
                    i);
        asset.hulls[asset.hull_count++] = describe_hull(context, &hull, (int)i, mesh, asset.is_far);
    }
    return asset;
}

static void put_obj_vertices(dn_writer *out, const dn_asset_shape *shape, vec3 origin)
{
    for (size_t i = 0; i < shape->vertex_count; i++) {
        vec3 vertex = v3_sub(shape->vertices[i], origin);
        dn_put(out, "v ");
        dn_put_reals(out, vertex.at, 3, " ");
        dn_put(out, "\n");
    }
}

void dn_put_obj_shape(dn_writer *out, const dn_asset_shape *shape, vec3 origin, size_t vertices_before)
{
    put_obj_vertices(out, shape, origin);
    for (size_t i = 0; i < 3 * shape->triangle_count; i++) {
        dn_put(out, i % 3 == 0 ? "f " : " ");
        dn_put_count(out, vertices_before + shape->triangles[i] + 1);
        if (i % 3 == 2)
            dn_put(out, "\n");
    }
}

/* OBJ has no escapes, and # would start a comment. */
static void put_object_line(dn_writer *out, const char *label)
{
    dn_put(out, "o ");
    for (const char *c = label; *c; c++)
        dn_put_bytes(out, *c == '#' ? "_" : c, 1);
    dn_put(out, "\n");
}

static dn_writer *add_obj(dn_context *context, dn_output *output, const char *name)
{
    dn_writer *out = dn_output_add(context, output, name);
    dn_put_obj_mark(out, name);
    return out;
}

/* Each file has one object, even the visual mesh's, since MuJoCo takes the faces of the first alone. */
static void write_shape(dn_context *context, const dn_asset *asset, const dn_asset_shape *shape,
                        dn_output *output)
{
    for (int local = 0; local <= asset->is_far; local++) {
        dn_writer *out = add_obj(context, output, local ? shape->engine_file : shape->file);
        put_object_line(out, shape->label);
        vec3 origin = local ? asset->origin : v3(0, 0, 0);
        if (shape == &asset->visual) {
            put_obj_vertices(out, shape, origin);
            dn_put_obj_shaded_faces(out, shape);
        } else {
            dn_put_obj_shape(out, shape, origin, 0);
        }
    }
}

void dn_asset_check_output(dn_context *context, dn_output *output)
{
    dn_output_check(context, output, "hulls.obj");
    dn_output_check(context, output, "visual.obj");
    for (int i = 0; i < ENGINE_COUNT; i++)
        dn_output_check(context, output, engine_files[i].name);
}

void dn_asset_write(dn_context *context, const dn_asset *asset, dn_output *output)
{
    dn_progress(context, "writing", 0);
    dn_output_sweep(context, output, "hulls");
    dn_output_sweep(context, output, "local");
    for (int i = 0; i < asset->hull_count; i++)
        write_shape(context, asset, &asset->hulls[i], output);

    dn_writer *all = add_obj(context, output, "hulls.obj");
    size_t vertices_before = 0;
    for (int i = 0; i < asset->hull_count; i++) {
        put_object_line(all, asset->hulls[i].label);
        dn_put_obj_shape(all, &asset->hulls[i], v3(0, 0, 0), vertices_before);
        vertices_before += asset->hulls[i].vertex_count;
    }
    write_shape(context, asset, &asset->visual, output);
    if (asset->slab.vertices)
        dn_put_obj_shape(add_obj(context, output, asset->slab.file), &asset->slab, asset->origin, 0);
    dn_progress(context, "writing", 0.5);
    for (int i = 0; i < ENGINE_COUNT; i++)
        engine_files[i].put(dn_output_add(context, output, engine_files[i].name), asset);
}

void dn_write_def_init(dn_write_def *def, size_t size)
{
    dn_mass_def mass = dn_task_mass(&(dn_task){0});
    dn_sized_init(def, size, &(dn_write_def){sizeof *def, "object", mass.mass, mass.density, false});
}

typedef struct write_call {
    const dn_collider *collider;
    const dn_mesh *mesh;
    const char *name;
    dn_mass_def mass;
    const dn_run_def *run;
    dn_output output;
} write_call;

static void write_collider(dn_context *context, void *argument)
{
    write_call *call = argument;
    dn_asset asset =
        dn_asset_describe(context, call->collider, call->mesh, call->name, call->mass, call->run);
    dn_output_open(context, &call->output);
    dn_asset_write(context, &asset, &call->output);
    dn_output_commit(context, &call->output);
}

dn_status dn_collider_write(const dn_collider *collider, const dn_mesh *mesh, const char *folder,
                            const dn_write_def *def, const dn_run_def *run, dn_error *error)
{
    if (!collider || !mesh || !folder)
        return dn_error_set(error, DN_INVALID_INPUT, "collider, mesh and folder must not be NULL");
    dn_write_def settings;
    dn_write_def_init(&settings, sizeof settings);
    dn_sized_copy(&settings, def);
    write_call call = {collider,      mesh,
                       settings.name, {settings.mass, settings.density},
                       run,           {.folder = folder, .force = settings.force}};
    dn_status status = dn_table_validate(dn_task_table(DN_TASK_MASS), &call.mass, "", error);
    if (status == DN_OK)
        status = dn_run(run, write_collider, &call, error);
    dn_output_close(&call.output);
    return status;
}
