#include "formats/mesh/dae.h"

#include "core/math/quat.h"
#include "formats/mesh/dae_mesh.h"

enum {
    MAX_CONTROLLERS = 8 /* in a chain; a skin on a morph makes two */
};

static void read_exactly(dn_dae *dae, const dn_xml_element *element, double *numbers, int count)
{
    dn_dae_numbers found = dn_dae_read_numbers(dae, element);
    if (found.count < count)
        DN_REFUSE_AT(dae, element, "<%s> has %d numbers; write %d", element->name, found.count, count);
    memcpy(numbers, found.items, (size_t)count * sizeof *numbers);
    dn_release(dae->reader->context, found.items);
}

static dn_affine matrix_in(dn_dae *dae, const dn_xml_element *element)
{
    double numbers[16];
    read_exactly(dae, element, numbers, 16);
    return dn_affine_load(numbers, 4, 1);
}

/* Returns the identity for any element but a transform. */
static dn_affine transform_in(dn_dae *dae, const dn_xml_element *element)
{
    dn_affine map = DN_AFFINE_IDENTITY;
    double n[9];
    if (dn_is_named(element, "matrix")) {
        map = matrix_in(dae, element);
    } else if (dn_is_named(element, "translate")) {
        read_exactly(dae, element, map.columns[3].at, 3);
    } else if (dn_is_named(element, "scale")) {
        read_exactly(dae, element, n, 3);
        for (int i = 0; i < 3; i++)
            map.columns[i].at[i] = n[i];
    } else if (dn_is_named(element, "rotate")) {
        read_exactly(dae, element, n, 4);
        double half = n[3] * M_PI / 360, length = v3_length(v3_load(n));
        for (int i = 0; i < 3 && length != 0; i++)
            map.columns[i] =
                q_rotate((quat){cos(half), v3_scale(v3_load(n), sin(half) / length)}, map.columns[i]);
    } else if (dn_is_named(element, "lookat")) {
        read_exactly(dae, element, n, 9); /* the eye, what it looks at, and up */
        vec3 back = v3_normalize(v3_sub(v3_load(n), v3_load(n + 3))),
             right = v3_normalize(v3_cross(v3_load(n + 6), back));
        map = (dn_affine){{right, v3_cross(back, right), back, v3_load(n)}};
    } else if (dn_is_named(element, "skew")) {
        read_exactly(dae, element, n, 7);
        if (n[0] != 0)
            DN_REFUSE_AT(dae, element, "<%s> is not read; export the scene with its transforms as matrices",
                         element->name);
    }
    return map;
}

static const dn_affine *local_transform(dn_dae *dae, dn_xml_element *node)
{
    if (node->user_data)
        return node->user_data;
    dn_affine *transform = node->user_data = DN_NEW(dae->reader->context, dn_affine, 1);
    *transform = DN_AFFINE_IDENTITY;
    for (const dn_xml_element *child = node->child; child; child = child->next)
        *transform = dn_affine_compose(transform, transform_in(dae, child));
    return transform;
}

/* Reads the words of a <source> of names, each with a terminator. Returns their number. */
static int read_names(dn_dae *dae, const dn_xml_element *source, const char ***names)
{
    const dn_xml_element *array = dn_child_named(source, "Name_array");
    array = array ? array : dn_child_named(source, "IDREF_array");
    array = array ? array : dn_child_named(source, "SIDREF_array");
    const char *text = array ? array->text : "";
    DN_LIST(const char *) words = {0};
    char *copy = dn_duplicate(dae->reader->context, text, strlen(text) + 1, 1), *rest;
    for (char *word = strtok_r(copy, DN_XML_BLANKS, &rest); word; word = strtok_r(NULL, DN_XML_BLANKS, &rest))
        DN_PUSH(dae->reader->context, words, word);
    *names = words.items;
    return words.count;
}

static bool is_in_skeleton(const dn_xml_element *node, const dn_xml_element *instance)
{
    DN_EACH_CHILD (skeleton, instance, "skeleton") {
        const char *id = skeleton->text + strspn(skeleton->text, DN_XML_BLANKS "#");
        size_t length = strcspn(id, DN_XML_BLANKS);
        for (const dn_xml_element *outer = node; outer; outer = outer->parent)
            if (strlen(dn_attribute(outer, "id")) == length &&
                strncmp(dn_attribute(outer, "id"), id, length) == 0)
                return true;
    }
    return false;
}

/* Copies of a skeleton share their sids. Some exporters name a joint by its id or its name. */
static dn_xml_element *find_joint(const dn_dae *dae, const dn_xml_element *instance, const char *name)
{
    const dn_dae_key *first = dn_dae_find(dae, "sid", name), *end = dae->keys.items + dae->keys.count;
    for (const dn_dae_key *key = first; key && key < end && strcmp(key->text, name) == 0; key++)
        if (strcmp(key->kind, "sid") == 0 && is_in_skeleton(key->element, instance))
            return key->element;
    const dn_dae_key *key = dn_dae_find(dae, "node", name);
    key = key ? key : first ? first : dn_dae_find(dae, "name", name);
    return key ? key->element : NULL;
}

static const dn_xml_element *needed_child(const dn_dae *dae, const dn_xml_element *parent, const char *name)
{
    const dn_xml_element *child = dn_child_named(parent, name);
    if (!child)
        DN_REFUSE_AT(dae, parent, "<%s> has no <%s>; export the file again", parent->name, name);
    return child;
}

/* After the joints comes the bind shape. A joint that was not exported stays as it was bound. */
static dn_affine *joint_transforms(dn_dae *dae, const dn_xml_element *skin, const dn_xml_element *instance,
                                   uint32_t *count)
{
    const dn_xml_element *list = needed_child(dae, skin, "joints"),
                         *matrix = dn_child_named(skin, "bind_shape_matrix");
    const dn_affine bind_shape = matrix ? matrix_in(dae, matrix) : DN_AFFINE_IDENTITY;
    const char **names;
    int name_count = read_names(dae, dn_dae_source(dae, list, "JOINT"), &names);
    dn_dae_numbers binds = dn_dae_read_source(dae, dn_dae_source(dae, list, "INV_BIND_MATRIX"), 16);
    *count = (uint32_t)(binds.count / 16);
    dn_affine *joints = DN_NEW(dae->reader->context, dn_affine, *count + 1);
    for (size_t i = 0; i <= *count; i++) {
        dn_poll(dae->reader->context);
        joints[i] = bind_shape;
        dn_xml_element *node =
            i < *count && name_count == (int)*count ? find_joint(dae, instance, names[i]) : NULL;
        if (node) {
            dn_affine bind = dn_affine_load(binds.items + 16 * i, 4, 1);
            joints[i] = dn_affine_compose(&bind, bind_shape);
        }
        for (; node && dn_is_named(node, "node"); node = node->parent)
            joints[i] = dn_affine_compose(local_transform(dae, node), joints[i]);
    }
    dn_release(dae->reader->context, binds.items);
    return joints;
}

static void apply_skin(dn_dae *dae, const dn_xml_element *skin, const dn_xml_element *instance, dn_soup *soup)
{
    uint32_t joint_count;
    dn_affine *joints = joint_transforms(dae, skin, instance, &joint_count);
    const dn_xml_element *table = needed_child(dae, skin, "vertex_weights");
    dn_dae_numbers weights = dn_dae_read_source(dae, dn_dae_source(dae, table, "WEIGHT"), 1);
    dn_dae_indices sizes = {0}, pairs = {0};
    dn_dae_read_indices(dae, dn_child_named(table, "vcount"), &sizes);
    dn_dae_read_indices(dae, dn_child_named(table, "v"), &pairs);
    size_t stride = dn_dae_stride(dae, table), at = 0;
    size_t joint_at = dn_dae_integer(dae, dn_dae_input(dae, table, "JOINT"), "offset", 0),
           weight_at = dn_dae_integer(dae, dn_dae_input(dae, table, "WEIGHT"), "offset", 0);
    for (int i = 0; i < soup->vertices.count; i++) {
        vec3 *point = &soup->vertices.items[i];
        dn_skin_blend blend = {0};
        for (uint32_t k = 0; i < sizes.count && k < sizes.items[i]; k++, at += stride) {
            if (at + stride > (size_t)pairs.count || pairs.items[at + weight_at] >= (uint32_t)weights.count)
                DN_REFUSE_AT(dae, table,
                             "index out of range in the weights of vertex %d; export the file again", i);
            uint32_t joint = pairs.items[at + joint_at];
            dn_blend_add(&blend, &joints[joint < joint_count ? joint : joint_count], *point,
                         weights.items[pairs.items[at + weight_at]]);
        }
        *point = dn_blend_point(blend, &joints[joint_count], *point);
    }
    if (dn_affine_mirrors(joints))
        dn_flip_winding(&soup->triangles, 0);
    void *blocks[] = {joints, weights.items, sizes.items, pairs.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        dn_release(dae->reader->context, blocks[i]);
}

static void apply_morph(dn_dae *dae, const dn_xml_element *morph, const dn_soup *base, dn_soup *soup)
{
    const dn_xml_element *targets = needed_child(dae, morph, "targets");
    const char **names;
    int count = read_names(dae, dn_dae_source(dae, targets, "MORPH_TARGET"), &names);
    dn_dae_numbers weights = dn_dae_read_source(dae, dn_dae_source(dae, targets, "MORPH_WEIGHT"), 1);
    double base_weight = dn_attribute_is(morph, "method", "RELATIVE") ? 0 : -1;
    for (int t = 0; t < count && t < weights.count; t++) {
        if (weights.items[t] == 0)
            continue;
        dn_poll(dae->reader->context);
        dn_xml_element *geometry = dn_dae_look_up(dae, "geometry", names[t]);
        const dn_soup *target = geometry ? dn_dae_geometry(dae, geometry) : NULL;
        if (!target || target->vertices.count != base->vertices.count)
            DN_REFUSE_AT(
                dae, targets,
                "the morph target \"%.100s\" is missing or has other vertices; export the file again",
                names[t]);
        for (int i = 0; i < base->vertices.count; i++) {
            vec3 move = v3_mul_add(target->vertices.items[i], base->vertices.items[i], base_weight);
            soup->vertices.items[i] = v3_mul_add(soup->vertices.items[i], move, weights.items[t]);
        }
    }
    dn_release(dae->reader->context, weights.items);
}

/* Sets the soup of `shown`, and its name if it has none. A skin's joints lead to the world, so it also resets
 * the transform. `depth` counts the controllers so far. */
static void find_shape(dn_dae *dae, const dn_xml_element *instance, const dn_xml_element *from, int depth,
                       dn_instance *shown)
{
    const char *attribute = depth == 0 ? "url" : "source", *url = dn_attribute(from, attribute);
    bool is_geometry = !dn_is_named(from, "instance_controller") && dn_dae_look_up(dae, "geometry", url);
    const dn_xml_element *controller = is_geometry ? NULL : dn_dae_look_up(dae, "controller", url);
    if (!controller) {
        dn_xml_element *geometry = dn_dae_follow(dae, from, attribute, "geometry");
        shown->soup = dn_dae_geometry(dae, geometry);
        shown->name = *shown->name ? shown->name : dn_attribute(geometry, "name");
        shown->name = *shown->name ? shown->name : dn_attribute(geometry, "id");
        return;
    }
    if (depth == MAX_CONTROLLERS)
        DN_REFUSE_AT(dae, from, "the controller \"%.100s\" is its own source; export the file again", url);
    const dn_xml_element *morph = dn_child_named(controller, "morph");
    const dn_xml_element *change = morph ? morph : needed_child(dae, controller, "skin");
    find_shape(dae, instance, change, depth + 1, shown);
    const dn_soup *base = shown->soup;
    dn_soup *soup = dn_assembly_new_soup(&dae->assembly);
    for (int i = 0; i < base->vertices.count; i++)
        DN_PUSH(dae->reader->context, soup->vertices, base->vertices.items[i]);
    for (int i = 0; i < base->triangles.count; i++)
        DN_PUSH(dae->reader->context, soup->triangles, base->triangles.items[i]);
    shown->soup = soup;
    if (morph) {
        apply_morph(dae, morph, base, soup);
    } else {
        apply_skin(dae, change, instance, soup);
        shown->transform = DN_AFFINE_IDENTITY;
    }
}

static dn_xml_element *instanced_node(const dn_dae *dae, const dn_xml_element *instance)
{
    const char *url = dn_attribute(instance, "url");
    dn_xml_element *node = dn_dae_look_up(dae, "node", url);
    node = node ? node : dn_dae_look_up(dae, "visual_scene", url);
    node = node ? node : dn_dae_look_up(dae, "name", url);
    return node ? node : dn_dae_follow(dae, instance, "url", "node");
}

static void add_node(dn_dae *dae, dn_xml_element *node, const dn_affine *outer, int depth)
{
    if (depth > 0)
        dn_assembly_visit(&dae->assembly, depth);
    dn_affine transform = dn_affine_compose(outer, *local_transform(dae, node));
    bool has_part = false;
    for (const dn_xml_element *child = node->child; child; child = child->next) {
        if (!dn_is_named(child, "instance_geometry") && !dn_is_named(child, "instance_controller"))
            continue;
        dn_instance shown = {dn_attribute(node, "name"), NULL, transform, has_part};
        find_shape(dae, child, child, 0, &shown);
        dn_assembly_add(&dae->assembly, shown);
        has_part = true;
    }
    DN_EACH_CHILD (child, node, "node")
        add_node(dae, child, &transform, depth + 1);
    DN_EACH_CHILD (instance, node, "instance_node")
        add_node(dae, instanced_node(dae, instance), &transform, depth + 1);
}

static void read_frame(dn_reader *reader, const dn_xml_element *asset)
{
    reader->up = DN_UP_Y;
    reader->unit_source = reader->up_source = DN_FRAME_FORMAT;
    const char *metres = dn_attribute(dn_child_named(asset, "unit"), "meter");
    if (*metres) {
        char mark;
        if (!dn_parse_number(metres + strspn(metres, DN_XML_BLANKS), &reader->unit, &mark) ||
            !(reader->unit > 0 && isfinite(reader->unit)))
            DN_REFUSE(reader, "<unit> has meter=\"%.40s\"; write a length above 0, such as 0.001", metres);
        reader->unit_source = DN_FRAME_FILE;
    }
    const dn_xml_element *up = dn_child_named(asset, "up_axis");
    const char *text = up ? up->text + strspn(up->text, DN_XML_BLANKS) : "";
    if (*text) {
        dn_slice axis = {text, strcspn(text, DN_XML_BLANKS)};
        if (!dn_slice_is(axis, "x_up") && !dn_slice_is(axis, "y_up") && !dn_slice_is(axis, "z_up"))
            DN_REFUSE(reader, "<up_axis> is \"%.*s\"; write X_UP, Y_UP or Z_UP", DN_QUOTE(axis));
        reader->up = dn_slice_is(axis, "x_up") ? DN_UP_X : dn_slice_is(axis, "y_up") ? DN_UP_Y : DN_UP_Z;
        reader->up_source = DN_FRAME_FILE;
    }
}

void dn_read_dae(dn_reader *reader)
{
    dn_dae dae = {.reader = reader, .assembly = {.reader = reader}};
    dn_open_dae(&dae);
    read_frame(reader, dn_child_named(dae.root, "asset"));
    const dn_xml_element *choice = dn_child_named(dn_child_named(dae.root, "scene"), "instance_visual_scene");
    dn_xml_element *scene =
        choice ? dn_dae_follow(&dae, choice, "url", "visual_scene")
               : dn_child_named(dn_child_named(dae.root, "library_visual_scenes"), "visual_scene");
    if (!scene)
        DN_REFUSE(reader, "it has no <visual_scene> that places its meshes; export the whole scene as DAE");
    add_node(&dae, scene, &DN_AFFINE_IDENTITY, 0);
    dn_scanner_finish(&(dn_scanner){.reader = reader, .comma_line = dae.comma_line});
    dn_assembly_finish(&dae.assembly);
    dn_release(reader->context, dae.keys.items);
    dn_release_xml_arena(reader, &dae.arena);
}
