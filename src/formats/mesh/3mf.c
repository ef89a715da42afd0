#include "formats/mesh/3mf.h"

#include "formats/mesh/assembly.h"
#include "formats/mesh/slicer.h"
#include "formats/mesh/text.h"

#include <stdlib.h>

typedef struct object {
    uint32_t id;
    dn_xml_element *element;
    dn_xml_element *settings; /* the slicer's, or NULL */
    bool is_trimmed;          /* of the volumes that are not printed */
    char made_up_name[20];
} object;

typedef struct model {
    const char *name; /* of its part */
    dn_xml_element *root;
    double unit;             /* m */
    DN_LIST(object) objects; /* by id */
    dn_assembly *assembly;
} model;

typedef struct package {
    dn_reader *reader;
    dn_zip zip;
    dn_assembly assembly;
    double unit; /* of the root model */
} package;

/* Takes what `format` takes. */
#define REFUSE_AT(model, element, format, ...)                                                               \
    DN_REFUSE((model)->assembly->reader, "%.200s, line %ld: " format, (model)->name, (element)->line,        \
              __VA_ARGS__)

static uint32_t index_of(const model *self, const dn_xml_element *element, const char *name)
{
    uint32_t index;
    const char *text = dn_attribute(element, name), *end = dn_parse_index(text, &index);
    if (!end || *end)
        REFUSE_AT(self, element, "<%.40s> has %s=\"%.40s\", not a whole number; export the file again",
                  element->name, name, text);
    return index;
}

static void read_numbers(const model *self, const dn_xml_element *element, const char *name, double *numbers,
                         int count)
{
    const char *text = dn_attribute(element, name), *at = text;
    char mark;
    for (int i = 0; at && i < count; i++)
        at = i > 0 && *at != ' ' ? NULL : dn_parse_number(at + strspn(at, " "), &numbers[i], &mark);
    if (!at || at[strspn(at, " ")])
        REFUSE_AT(self, element, "<%.40s> has %s=\"%.100s\"; write %d finite number%s, as -1.25",
                  element->name, name, text, count, count == 1 ? "" : "s");
}

static dn_soup *soup_of(const model *self, dn_xml_element *mesh)
{
    if (!mesh->user_data)
        mesh->user_data = dn_assembly_new_soup(self->assembly);
    return mesh->user_data;
}

static void add_vertex(const model *self, const dn_xml_element *element, dn_soup *soup)
{
    vec3 point;
    for (int i = 0; i < 3; i++)
        read_numbers(self, element, (char[]){(char)('x' + i), 0}, &point.at[i], 1);
    DN_PUSH(self->assembly->reader->context, soup->vertices, point);
}

static void add_triangle(const model *self, const dn_xml_element *element, dn_soup *soup)
{
    dn_soup_triangle triangle;
    for (int i = 0; i < 3; i++) {
        triangle.corners[i] = index_of(self, element, (char[]){'v', (char)('1' + i), 0});
        if (triangle.corners[i] >= (uint32_t)soup->vertices.count)
            REFUSE_AT(self, element, "index out of range, it names vertex %u of %d; export the mesh again",
                      triangle.corners[i], soup->vertices.count);
    }
    DN_PUSH(self->assembly->reader->context, soup->triangles, triangle);
}

/* Vertices and triangles go straight to their mesh. */
static bool stays_in_tree(void *user, const dn_xml_element *element)
{
    dn_xml_element *list = element->parent, *mesh = list->parent;
    if (!mesh)
        return true;
    if (dn_is_named(list, "resources"))
        return dn_is_named(element, "object");
    if (!dn_is_named(mesh, "mesh"))
        return true;
    if (dn_is_named(element, "triangle") && dn_is_named(list, "triangles"))
        add_triangle(user, element, soup_of(user, mesh));
    else if (dn_is_named(element, "vertex") && dn_is_named(list, "vertices"))
        add_vertex(user, element, soup_of(user, mesh));
    return false;
}

static double unit_of(const model *self, double otherwise)
{
    static const struct {
        char name[12];
        double metres;
    } units[] = {{"micron", 1e-6}, {"millimeter", 0.001}, {"centimeter", 0.01},
                 {"inch", 0.0254}, {"foot", 0.3048},      {"meter", 1}};
    const char *unit = dn_attribute(self->root, "unit");
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (dn_attribute_is(self->root, "unit", units[i].name))
            return units[i].metres;
    if (*unit)
        REFUSE_AT(self, self->root,
                  "<model> has unit=\"%.40s\"; write micron, millimeter, centimeter, inch, foot or meter",
                  unit);
    return otherwise;
}

static void check_extensions(const model *self)
{
    /* Production is read, and the others leave the shape alone. */
    static const char harmless[][16] = {"/core/", "/production/", "/material/", "/slice/", "/trianglesets/"};
    const char *at = dn_attribute(self->root, "requiredextensions");
    for (size_t length; at += strspn(at, " "), (length = strcspn(at, " ")) > 0; at += length) {
        char key[80];
        snprintf(key, sizeof key, "xmlns:%.*s", (int)length, at);
        const char *uri = dn_attribute(self->root, key);
        bool is_honoured = false;
        for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++)
            is_honoured = is_honoured || strstr(uri, harmless[i]);
        if (!is_honoured)
            REFUSE_AT(
                self, self->root,
                "it needs the extension %.200s, which is not read; export it as a plain mesh, or as STL",
                *uri ? uri : key);
    }
}

static int compare_ids(const void *left, const void *right)
{
    uint32_t a = ((const object *)left)->id, b = ((const object *)right)->id;
    return (a > b) - (a < b);
}

static object *find_object(const model *self, uint32_t id)
{
    object *objects = self->objects.items;
    size_t count = (size_t)self->objects.count;
    return objects ? bsearch(&(object){.id = id}, objects, count, sizeof *objects, compare_ids) : NULL;
}

static void list_objects(model *self)
{
    DN_EACH_CHILD (element, dn_child_named(self->root, "resources"), "object") {
        object item = {.id = index_of(self, element, "id"), .element = element};
        snprintf(item.made_up_name, sizeof item.made_up_name, "Object_%u", item.id);
        DN_PUSH(self->assembly->reader->context, self->objects, item);
    }
    object *objects = self->objects.items;
    if (!objects)
        return;
    qsort(objects, (size_t)self->objects.count, sizeof *objects, compare_ids);
    for (int i = 1; i < self->objects.count; i++)
        if (objects[i].id == objects[i - 1].id)
            REFUSE_AT(self, objects[i].element, "two objects have the id %u; export the file again",
                      objects[i].id);
}

static model *model_at(package *self, const char *uri)
{
    dn_zip_part *part = dn_find_part(&self->zip, uri);
    if (!part)
        DN_REFUSE(self->reader, "the archive lacks its model %.200s; copy or export the file again", uri);
    if (part->user_data)
        return part->user_data;
    model *read = part->user_data = DN_NEW(self->reader->context, model, 1);
    *read = (model){.name = part->name, .assembly = &self->assembly};
    read->root = dn_read_part(&self->zip, part, stays_in_tree, read);
    if (!dn_is_named(read->root, "model"))
        DN_REFUSE(self->reader, "%.200s has no <model> element; copy or export the file again", part->name);
    read->unit = unit_of(read, self->unit);
    check_extensions(read);
    list_objects(read);
    return read;
}

/* PrusaSlicer joins an object's volumes in one mesh, and lists the triangles of each. */
static void trim_volumes(const model *owner, object *item, dn_soup *soup)
{
    dn_reader *reader = owner->assembly->reader;
    dn_soup_triangles *triangles = &soup->triangles;
    int *changes = NULL; /* at each triangle, in the number of unprinted volumes that hold it */
    for (dn_xml_element *volume = item->settings->child; volume; volume = volume->next) {
        if (!*dn_attribute(volume, "lastid") || dn_slicer_volume_is_solid(reader, volume))
            continue;
        const model settings = {.name = "the slicer's settings", .assembly = owner->assembly};
        uint32_t first = index_of(&settings, volume, "firstid"), last = index_of(&settings, volume, "lastid");
        if (first > last || last >= (uint32_t)triangles->count)
            REFUSE_AT(&settings, volume, "a volume has the triangles %u to %u of %d; save the project again",
                      first, last, triangles->count);
        changes = changes ? changes : DN_NEW(reader->context, int, triangles->count + 1);
        changes[first]++;
        changes[last + 1]--;
    }
    item->is_trimmed = true;
    if (!changes)
        return;
    int kept = 0;
    for (int i = 0, holders = 0; i < triangles->count; i++)
        if ((holders += changes[i]) == 0)
            triangles->items[kept++] = triangles->items[i];
    triangles->count = kept;
    soup->vertices.count = kept > 0 ? soup->vertices.count : 0;
    dn_release(reader->context, changes);
}

/* Bambu Studio lists a <part> for each component, in their order. Copies of one mesh share an id. */
static dn_xml_element *part_for(const dn_xml_element *component, dn_xml_element *expected,
                                const dn_xml_element *settings)
{
    const char *id = dn_attribute(component, "objectid");
    if (expected && dn_attribute_is(expected, "id", id))
        return expected;
    DN_EACH_CHILD (part, settings, "part")
        if (dn_attribute_is(part, "id", id))
            return part;
    return NULL;
}

static void check_shape(const model *owner, const dn_xml_element *element)
{
    if (dn_attribute_is(element, ":meshresolution", "lowres"))
        REFUSE_AT(
            owner, element,
            "the shape of object %.40s is in its slices, which are not read; export it at full resolution",
            dn_attribute(element, "id"));
    const dn_xml_element *other = dn_child_named(dn_child_named(element, "mesh"), "beamlattice");
    other = other ? other : dn_child_named(element, "booleanshape");
    other = other ? other : dn_child_named(element, "displacementmesh");
    other = other ? other : dn_child_named(element, "levelset");
    if (other)
        REFUSE_AT(owner, other, "<%s> is not read; export the object as a plain mesh, or as STL",
                  other->name);
}

/* An <item> or a <component> inherits this. */
typedef struct parent_state {
    const model *model;
    dn_affine transform; /* into the root model's unit */
    const char *name;
    int depth;
} parent_state;

static void instantiate_object(package *self, parent_state outer, const dn_xml_element *reference,
                               const dn_xml_element *part)
{
    dn_assembly_visit(&self->assembly, outer.depth + 1);
    const char *path = dn_attribute(reference, ":path");
    parent_state inner = {*path ? model_at(self, path) : outer.model, outer.transform, "", outer.depth + 1};
    uint32_t id = index_of(outer.model, reference, "objectid");
    object *item = find_object(inner.model, id);
    if (!item)
        REFUSE_AT(outer.model, reference, "it names object %u, which %.200s lacks; export the file again", id,
                  inner.model->name);
    const dn_xml_element *element = item->element;
    if ((part && !dn_slicer_volume_is_solid(self->reader, part)) || !dn_cura_object_is_solid(element) ||
        dn_attribute_is(element, "type", "support") || dn_attribute_is(element, "type", "solidsupport"))
        return;
    check_shape(inner.model, element);

    if (*dn_attribute(reference, "transform")) {
        double numbers[12];
        read_numbers(outer.model, reference, "transform", numbers, 12);
        inner.transform = dn_affine_compose(&outer.transform, dn_affine_load(numbers, 1, 3));
    }
    for (int i = 0; i < 3; i++)
        inner.transform.columns[i] =
            v3_scale(inner.transform.columns[i], inner.model->unit / outer.model->unit);
    const char *names[] = {dn_attribute(element, "name"), dn_slicer_name(part),
                           dn_slicer_name(item->settings), outer.name};
    for (size_t i = 0; i < sizeof names / sizeof *names && !*inner.name; i++)
        inner.name = names[i];

    dn_xml_element *mesh = dn_child_named(element, "mesh"),
                   *expected = dn_child_named(item->settings, "part");
    if (mesh && item->settings && !item->is_trimmed)
        trim_volumes(inner.model, item, soup_of(inner.model, mesh));
    if (mesh)
        dn_assembly_add(&self->assembly, (dn_instance){*inner.name ? inner.name : item->made_up_name,
                                                       soup_of(inner.model, mesh), inner.transform, false});
    DN_EACH_CHILD (component, dn_child_named(element, "components"), "component") {
        instantiate_object(self, inner, component, part_for(component, expected, item->settings));
        expected = expected ? dn_next_named(expected->next, "part") : NULL;
    }
}

static const char *root_model_uri(package *self)
{
    static const char usual[] = "3D/3dmodel.model";
    const dn_zip_part *list = dn_find_part(&self->zip, "_rels/.rels");
    const dn_xml_element *links = list ? dn_read_part(&self->zip, list, NULL, NULL) : NULL;
    DN_EACH_CHILD (link, links, "Relationship")
        if (dn_attribute_is(link, "Type", "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"))
            return dn_attribute(link, "Target");
    if (!dn_find_part(&self->zip, usual))
        DN_REFUSE(self->reader,
                  "this is a zip archive with no 3MF model; unpack it and name the mesh inside");
    return usual;
}

void dn_read_3mf(dn_reader *reader)
{
    package self = {reader, dn_open_zip(reader), {.reader = reader}, 0.001};
    const model *root = model_at(&self, root_model_uri(&self));
    reader->unit = self.unit = root->unit;
    reader->unit_source = *dn_attribute(root->root, "unit") ? DN_FRAME_FILE : DN_FRAME_FORMAT;
    reader->up_source = DN_FRAME_FORMAT;
    DN_EACH_CHILD (settings, dn_read_slicer_settings(&self.zip), "object") {
        uint32_t id;
        object *item = dn_parse_index(dn_attribute(settings, "id"), &id) ? find_object(root, id) : NULL;
        if (item)
            item->settings = settings;
    }
    DN_EACH_CHILD (item, dn_child_named(root->root, "build"), "item")
        instantiate_object(&self, (parent_state){root, DN_AFFINE_IDENTITY, "", 0}, item, NULL);
    if (self.assembly.vertices == 0)
        DN_REFUSE(reader, "empty file: its <build> has no solid mesh; save the project with its objects, not "
                          "as a sliced plate");
    dn_assembly_finish(&self.assembly);
    dn_close_zip(&self.zip);
}
