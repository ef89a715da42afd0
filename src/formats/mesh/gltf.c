#include "formats/mesh/gltf.h"

#include "core/math/quat.h"
#include "formats/mesh/draco.h"
#include "formats/mesh/limits.h"

enum {
    MODE_TRIANGLES = 4,
    MODE_STRIP = 5,
    MODE_FAN = 6
};

/* Joints whose transforms of a mesh agree to this fraction of its size move it rigidly. */
#define RIGID_TOLERANCE 1e-3

typedef struct scene {
    dn_reader *reader;
    dn_gltf gltf;
    dn_assembly assembly;
    size_t *parents; /* of each node, plus one */
    dn_soup **plain; /* each mesh, once a node has used it as it is */
    dn_soup **draco;
    int *draco_firsts;
} scene;

/* A node poses its mesh with these morph weights and joints. */
typedef struct pose {
    const json_t *weights;
    dn_affine transform;
    dn_affine *joints; /* NULL without a skin */
    size_t joint_count;
} pose;

static dn_affine affine_of(const double *translation, const double *rotation, const double *scale)
{
    quat q = {rotation[3], v3_load(rotation)};
    q = q.w != 0 || v3_dot(q.v, q.v) > 0 ? q_normalize(q) : (quat){1, q.v};
    dn_affine map = DN_AFFINE_IDENTITY;
    for (int i = 0; i < 3; i++)
        map.columns[i] = v3_scale(q_rotate(q, map.columns[i]), scale[i]);
    map.columns[3] = v3_load(translation);
    return map;
}

static const char *name_of(const json_t *object)
{
    const char *name = json_string_value(json_object_get(object, "name"));
    return name ? name : "";
}

/* Leaves `numbers` alone, and returns false, if the node has no such key. */
static bool read_list(const scene *self, const json_t *node, const char *key, double *numbers, size_t count)
{
    const json_t *list = json_object_get(node, key);
    for (size_t i = 0; list && i < count; i++) {
        if (json_array_size(list) != count || !json_is_number(json_array_get(list, i)))
            DN_REFUSE(self->reader, "the \"%s\" of node \"%.100s\" is not %zu numbers; export the file again",
                      key, name_of(node), count);
        numbers[i] = json_number_value(json_array_get(list, i));
    }
    return list != NULL;
}

static dn_affine local_transform(const scene *self, const json_t *node)
{
    double matrix[16], translation[] = {0, 0, 0}, rotation[] = {0, 0, 0, 1}, scale[] = {1, 1, 1};
    if (read_list(self, node, "matrix", matrix, 16))
        return dn_affine_load(matrix, 1, 4);
    read_list(self, node, "translation", translation, 3);
    read_list(self, node, "rotation", rotation, 4);
    read_list(self, node, "scale", scale, 3);
    return affine_of(translation, rotation, scale);
}

static void find_parents(scene *self)
{
    const json_t *nodes = json_object_get(self->gltf.root, "nodes");
    self->parents = DN_NEW(self->reader->context, size_t, json_array_size(nodes));
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *children = json_object_get(json_array_get(nodes, i), "children");
        for (size_t k = 0; k < json_array_size(children); k++)
            self->parents[dn_gltf_index(&self->gltf, "nodes", json_array_get(children, k))] = i + 1;
    }
}

static dn_affine world_transform(scene *self, const json_t *index)
{
    if (!self->parents)
        find_parents(self);
    dn_poll(self->reader->context);
    const json_t *nodes = json_object_get(self->gltf.root, "nodes");
    dn_affine transform = DN_AFFINE_IDENTITY;
    int depth = 0;
    for (size_t at = dn_gltf_index(&self->gltf, "nodes", index) + 1; at > 0; at = self->parents[at - 1]) {
        dn_check_nodes(self->reader, 0, ++depth);
        dn_affine own = local_transform(self, json_array_get(nodes, at - 1));
        transform = dn_affine_compose(&own, transform);
    }
    return transform;
}

static void joint_transforms(scene *self, const json_t *skin, pose *posed)
{
    const json_t *joints = json_object_get(skin, "joints"),
                 *binds = json_object_get(skin, "inverseBindMatrices");
    posed->joint_count = json_array_size(joints);
    if (posed->joint_count == 0)
        DN_REFUSE(self->reader, "skin \"%.100s\" has no joints; export the file again", name_of(skin));
    posed->joints = DN_NEW(self->reader->context, dn_affine, posed->joint_count);
    double *matrices = binds ? dn_gltf_read_accessor(&self->gltf, binds, posed->joint_count, 16) : NULL;
    for (size_t i = 0; i < posed->joint_count; i++) {
        dn_affine joint = world_transform(self, json_array_get(joints, i));
        posed->joints[i] =
            matrices ? dn_affine_compose(&joint, dn_affine_load(matrices + 16 * i, 1, 4)) : joint;
    }
    dn_release(self->reader->context, matrices);
}

static void morph(scene *self, const json_t *primitive, const json_t *weights, vec3 *points, size_t count)
{
    const json_t *targets = json_object_get(primitive, "targets");
    for (size_t t = 0; t < json_array_size(targets); t++) {
        const json_t *accessor = json_object_get(json_array_get(targets, t), "POSITION");
        double weight = json_number_value(json_array_get(weights, t));
        if (!accessor || weight == 0)
            continue;
        double *moves = dn_gltf_read_accessor(&self->gltf, accessor, count, 3);
        for (size_t i = 0; i < count; i++)
            points[i] = v3_mul_add(points[i], v3_load(moves + 3 * i), weight);
        dn_release(self->reader->context, moves);
    }
}

/* Returns whether the primitive has that set of four joints a vertex. */
static bool blend_set(scene *self, const json_t *primitive, int set, const pose *posed, const vec3 *points,
                      dn_skin_blend *blends, size_t count)
{
    char joints_key[24], weights_key[24];
    snprintf(joints_key, sizeof joints_key, "JOINTS_%d", set);
    snprintf(weights_key, sizeof weights_key, "WEIGHTS_%d", set);
    if (!dn_gltf_attribute(primitive, joints_key) || !dn_gltf_attribute(primitive, weights_key))
        return false;
    double *joints = dn_gltf_read_accessor(&self->gltf, dn_gltf_attribute(primitive, joints_key), count, 4);
    double *weights = dn_gltf_read_accessor(&self->gltf, dn_gltf_attribute(primitive, weights_key), count, 4);
    for (size_t i = 0; i < 4 * count; i++) {
        if (weights[i] == 0)
            continue;
        if (!(joints[i] >= 0 && joints[i] < (double)posed->joint_count))
            DN_REFUSE(self->reader,
                      "index out of range: vertex %zu names joint %g of %zu; export the file again", i / 4,
                      joints[i], posed->joint_count);
        dn_blend_add(&blends[i / 4], &posed->joints[(size_t)joints[i]], points[i / 4], weights[i]);
    }
    dn_release(self->reader->context, joints);
    dn_release(self->reader->context, weights);
    return true;
}

/* The weights in a Draco mesh are out of reach. They do not matter in the pose in which it was bound. */
static void check_rigid(scene *self, const pose *posed, const vec3 *points, size_t count)
{
    dn_aabb box = dn_aabb_of(points, (int)count);
    double size = v3_length(dn_affine_apply(&posed->joints[0], dn_aabb_sides(box), 0));
    for (size_t i = 0; count > 0 && i < 8 * posed->joint_count; i++) {
        vec3 corner = v3((i & 1 ? box.low : box.high).x, (i & 2 ? box.low : box.high).y,
                         (i & 4 ? box.low : box.high).z);
        if (v3_distance(dn_affine_apply(&posed->joints[i / 8], corner, 1),
                        dn_affine_apply(&posed->joints[0], corner, 1)) > RIGID_TOLERANCE * size)
            DN_REFUSE(self->reader, "it has " DN_DRACO " with a posed skin; export it without that "
                                    "compression, or with the pose applied");
    }
}

/* The joints lead to the world, so the node's own transform is ignored. Returns whether they mirror the
 * mesh. */
static bool skin(scene *self, const json_t *primitive, const pose *posed, vec3 *points, size_t count)
{
    const dn_affine *whole = dn_gltf_attribute(primitive, "JOINTS_0") ? posed->joints : &posed->transform;
    dn_skin_blend *blends = DN_NEW(self->reader->context, dn_skin_blend, count);
    if (whole == posed->joints && dn_needs_draco(&self->gltf, primitive))
        check_rigid(self, posed, points, count);
    else
        for (int set = 0; blend_set(self, primitive, set, posed, points, blends, count);)
            set++;
    for (size_t i = 0; i < count; i++)
        points[i] = dn_blend_point(blends[i], whole, points[i]);
    dn_release(self->reader->context, blends);
    return dn_affine_mirrors(whole);
}

static void add_stored(scene *self, const json_t *primitive, dn_soup *soup)
{
    dn_reader *reader = self->reader;
    const json_t *positions = dn_gltf_attribute(primitive, "POSITION"),
                 *indices = json_object_get(primitive, "indices");
    size_t mode = dn_gltf_integer(&self->gltf, primitive, "mode", MODE_TRIANGLES);
    size_t count = dn_gltf_count(&self->gltf, positions), base = (size_t)soup->vertices.count;
    size_t corners = indices ? dn_gltf_count(&self->gltf, indices) : count;
    size_t triangles = mode < MODE_TRIANGLES || mode > MODE_FAN || corners < 3 ? 0
                       : mode == MODE_TRIANGLES                                ? corners / 3
                                                                               : corners - 2;
    dn_check_triangle_count(reader, self->assembly.triangles + soup->triangles.count + (double)triangles);
    dn_check_vertex_count(reader, self->assembly.vertices + (double)(base + count));
    const json_t *accessor = dn_gltf_item(&self->gltf, "accessors", positions);
    if (!json_object_get(accessor, "bufferView") && !json_object_get(accessor, "sparse"))
        DN_REFUSE(reader, "accessor %g holds no positions; export the file again, without compression",
                  json_number_value(positions));

    double *numbers = dn_gltf_read_accessor(&self->gltf, positions, count, 3);
    DN_RESERVE(reader->context, soup->vertices, base + count);
    for (size_t i = 0; i < count; i++)
        DN_PUSH(reader->context, soup->vertices, v3_load(numbers + 3 * i));
    dn_release(reader->context, numbers);

    numbers = indices && triangles > 0 ? dn_gltf_read_accessor(&self->gltf, indices, corners, 1) : NULL;
    DN_RESERVE(reader->context, soup->triangles, (size_t)soup->triangles.count + triangles);
    for (size_t t = 0; t < triangles; t++) {
        dn_soup_triangle triangle;
        for (size_t k = 0; k < 3; k++) {
            size_t at = mode == MODE_TRIANGLES ? 3 * t + k : dn_strip_or_fan_index(mode == MODE_FAN, t, k);
            double index = numbers ? numbers[at] : (double)at;
            if (!(index >= 0 && index < (double)count))
                DN_REFUSE(
                    reader,
                    "accessor %g, triangle %zu: index out of range, it names vertex %.0f of %zu; export "
                    "the mesh again",
                    json_number_value(indices), t, index, count);
            triangle.corners[k] = (uint32_t)(base + (size_t)index);
        }
        DN_PUSH(reader->context, soup->triangles, triangle);
    }
    dn_release(reader->context, numbers);
}

static void add_decoded(scene *self, size_t mesh, int rank, dn_soup *soup)
{
    if (!self->draco)
        self->draco = dn_decode_draco(&self->gltf, &self->assembly, self->draco_firsts);
    const dn_soup *decoded = self->draco[self->draco_firsts[mesh] + rank];
    uint32_t base = (uint32_t)soup->vertices.count;
    for (int i = 0; i < decoded->vertices.count; i++)
        DN_PUSH(self->reader->context, soup->vertices, decoded->vertices.items[i]);
    for (int i = 0; i < decoded->triangles.count; i++) {
        const uint32_t *corners = decoded->triangles.items[i].corners;
        DN_PUSH(self->reader->context, soup->triangles,
                (dn_soup_triangle){{base + corners[0], base + corners[1], base + corners[2]}});
    }
}

static dn_soup *pose_mesh(scene *self, const json_t *index, const pose *posed)
{
    const json_t *primitives = json_object_get(dn_gltf_item(&self->gltf, "meshes", index), "primitives");
    dn_soup *soup = dn_assembly_new_soup(&self->assembly);
    int decoded = 0;
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const json_t *primitive = json_array_get(primitives, i);
        int first_vertex = soup->vertices.count, first_triangle = soup->triangles.count;
        if (dn_needs_draco(&self->gltf, primitive))
            add_decoded(self, dn_gltf_index(&self->gltf, "meshes", index), decoded++, soup);
        else if (dn_gltf_attribute(primitive, "POSITION"))
            add_stored(self, primitive, soup);
        size_t count = (size_t)(soup->vertices.count - first_vertex);
        if (count == 0)
            continue;
        morph(self, primitive, posed->weights, soup->vertices.items + first_vertex, count);
        if (posed->joints && skin(self, primitive, posed, soup->vertices.items + first_vertex, count))
            dn_flip_winding(&soup->triangles, first_triangle);
    }
    return soup;
}

static void add_instances(scene *self, const json_t *instancing, dn_instance instance)
{
    static const char keys[][12] = {"TRANSLATION", "ROTATION", "SCALE"};
    static const double unmoved[][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    static const size_t widths[] = {3, 4, 3};
    const json_t *any = json_object_iter_value(json_object_iter(json_object_get(instancing, "attributes")));
    size_t count = any ? dn_gltf_count(&self->gltf, any) : 1;
    dn_check_nodes(self->reader, self->assembly.instances.count + (double)count, 0);
    double *lists[3];
    for (int k = 0; k < 3; k++) {
        const json_t *accessor = dn_gltf_attribute(instancing, keys[k]);
        lists[k] = accessor ? dn_gltf_read_accessor(&self->gltf, accessor, count, widths[k]) : NULL;
    }
    const dn_affine transform = instance.transform;
    for (size_t i = 0; i < count; i++) {
        const double *own[3];
        for (int k = 0; k < 3; k++)
            own[k] = lists[k] ? lists[k] + i * widths[k] : unmoved[k];
        instance.transform = dn_affine_compose(&transform, affine_of(own[0], own[1], own[2]));
        dn_assembly_add(&self->assembly, instance);
    }
    for (int k = 0; k < 3; k++)
        dn_release(self->reader->context, lists[k]);
}

static void add_mesh(scene *self, const json_t *node, dn_affine transform)
{
    const json_t *index = json_object_get(node, "mesh"), *mesh = dn_gltf_item(&self->gltf, "meshes", index),
                 *skin_index = json_object_get(node, "skin"), *weights = json_object_get(node, "weights");
    pose posed = {.weights = weights ? weights : json_object_get(mesh, "weights"), .transform = transform};
    if (skin_index)
        joint_transforms(self, dn_gltf_item(&self->gltf, "skins", skin_index), &posed);
    dn_soup *own = NULL;
    dn_soup **soup = skin_index || weights ? &own : &self->plain[dn_gltf_index(&self->gltf, "meshes", index)];
    if (!*soup)
        *soup = pose_mesh(self, index, &posed);
    dn_release(self->reader->context, posed.joints);
    add_instances(self, dn_gltf_extension(node, "EXT_mesh_gpu_instancing"),
                  (dn_instance){name_of(*name_of(node) ? node : mesh), *soup,
                                skin_index ? DN_AFFINE_IDENTITY : transform, false});
}

static void add_nodes(scene *self, const json_t *nodes, const dn_affine *outer, int depth)
{
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        dn_assembly_visit(&self->assembly, depth);
        const json_t *node = dn_gltf_item(&self->gltf, "nodes", json_array_get(nodes, i));
        if (json_is_false(json_object_get(dn_gltf_extension(node, "KHR_node_visibility"), "visible")))
            continue;
        dn_affine transform = dn_affine_compose(outer, local_transform(self, node));
        if (json_object_get(node, "mesh"))
            add_mesh(self, node, transform);
        add_nodes(self, json_object_get(node, "children"), &transform, depth + 1);
    }
}

void dn_read_gltf(dn_reader *reader)
{
    reader->up = DN_UP_Y;
    reader->unit_source = reader->up_source = DN_FRAME_FORMAT;
    scene self = {reader, dn_open_gltf(reader), .assembly = {.reader = reader}};
    const json_t *root = self.gltf.root;
    if (json_array_size(json_object_get(root, "scenes")) == 0)
        DN_REFUSE(reader, "it has no scene that places its meshes; export the whole scene as glTF");
    size_t mesh_count = json_array_size(json_object_get(root, "meshes"));
    self.plain = DN_NEW(reader->context, dn_soup *, mesh_count);
    self.draco_firsts = DN_NEW(reader->context, int, mesh_count);
    const json_t *shown = dn_gltf_item(&self.gltf, "scenes", json_object_get(root, "scene"));
    add_nodes(&self, json_object_get(shown, "nodes"), &DN_AFFINE_IDENTITY, 1);
    dn_assembly_finish(&self.assembly);
    dn_close_gltf(&self.gltf);
}
