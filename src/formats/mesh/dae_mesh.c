#include "formats/mesh/dae_mesh.h"

#include "formats/mesh/polygon.h"

typedef struct mesh_reader {
    dn_dae *dae;
    dn_reader polygons;    /* only its vertices and triangles are used */
    size_t offset, stride; /* of the vertex among a corner's indices */
    dn_dae_indices corners, sizes;
} mesh_reader;

/* Leaves only the vertex of each corner. */
static void read_corners(mesh_reader *self, const dn_xml_element *list)
{
    dn_dae_indices *corners = &self->corners;
    dn_dae_read_indices(self->dae, list, corners);
    if ((size_t)corners->count % self->stride != 0)
        DN_REFUSE_AT(self->dae, list, "<p> has %d indices, but each corner takes %zu; export the mesh again",
                     corners->count, self->stride);
    corners->count = (int)((size_t)corners->count / self->stride);
    for (int i = 0; i < corners->count; i++) {
        corners->items[i] = corners->items[(size_t)i * self->stride + self->offset];
        if (corners->items[i] >= (uint32_t)self->polygons.vertices.count)
            DN_REFUSE_AT(self->dae, list,
                         "index out of range, it names vertex %d of %d; export the mesh again",
                         (int)corners->items[i], self->polygons.vertices.count);
    }
}

static void add_list(mesh_reader *self, const dn_xml_element *primitive, bool has_sizes)
{
    const dn_dae_indices *corners = &self->corners;
    int first = 0, faces = 0;
    dn_dae_read_indices(self->dae, has_sizes ? dn_child_named(primitive, "vcount") : NULL, &self->sizes);
    DN_EACH_CHILD (list, primitive, "p") {
        read_corners(self, list);
        for (first = 0; has_sizes ? faces < self->sizes.count : first < corners->count; faces++) {
            uint32_t size = has_sizes ? self->sizes.items[faces] : 3;
            if (size > (uint32_t)(corners->count - first))
                break;
            if (size >= 3)
                dn_reader_add_polygon(&self->polygons, corners->items + first, (int)size);
            first += (int)size;
        }
        if (first < corners->count)
            DN_REFUSE_AT(self->dae, list, "<p> has %d corners, but its faces take %d; export the mesh again",
                         corners->count, first);
    }
    uint32_t declared = dn_dae_integer(self->dae, primitive, "count", 0);
    if ((uint32_t)faces < declared)
        DN_REFUSE_AT(self->dae, primitive,
                     "truncated, <%s> promises %u faces, %d present; export the mesh again", primitive->name,
                     declared, faces);
}

static void add_runs(mesh_reader *self, const dn_xml_element *primitive, bool is_fan)
{
    DN_EACH_CHILD (list, primitive, "p") {
        read_corners(self, list);
        for (size_t t = 0; t + 2 < (size_t)self->corners.count; t++) {
            uint32_t triangle[3];
            for (size_t k = 0; k < 3; k++)
                triangle[k] = self->corners.items[dn_strip_or_fan_index(is_fan, t, k)];
            dn_reader_add_polygon(&self->polygons, triangle, 3);
        }
    }
}

static void add_polygons(mesh_reader *self, const dn_xml_element *primitive)
{
    const dn_xml_element *holed = dn_child_named(primitive, "ph");
    if (holed)
        DN_REFUSE_AT(self->dae, holed,
                     "a polygon has holes (<%s>); export the mesh with its faces triangulated", holed->name);
    DN_EACH_CHILD (list, primitive, "p") {
        read_corners(self, list);
        if (self->corners.count >= 3)
            dn_reader_add_polygon(&self->polygons, self->corners.items, self->corners.count);
    }
}

static void add_primitive(mesh_reader *self, const dn_xml_element *primitive)
{
    bool is_list = dn_is_named(primitive, "triangles") || dn_is_named(primitive, "polylist");
    bool is_run = dn_is_named(primitive, "trifans") || dn_is_named(primitive, "tristrips");
    if (!is_list && !is_run && !dn_is_named(primitive, "polygons"))
        return;
    if (dn_dae_integer(self->dae, primitive, "count", 0) == 0 && !dn_child_named(primitive, "input"))
        return;
    self->offset = dn_dae_integer(self->dae, dn_dae_input(self->dae, primitive, "VERTEX"), "offset", 0);
    self->stride = dn_dae_stride(self->dae, primitive);
    if (is_list)
        add_list(self, primitive, dn_is_named(primitive, "polylist"));
    else if (is_run)
        add_runs(self, primitive, dn_is_named(primitive, "trifans"));
    else
        add_polygons(self, primitive);
}

const dn_soup *dn_dae_geometry(dn_dae *dae, dn_xml_element *geometry)
{
    if (geometry->user_data)
        return geometry->user_data;
    dn_context *context = dae->reader->context;
    dn_soup *soup = geometry->user_data = dn_assembly_new_soup(&dae->assembly);
    const dn_xml_element *mesh = dn_child_named(geometry, "mesh"),
                         *vertices = dn_child_named(mesh, "vertices");
    if (dn_child_named(geometry, "brep"))
        DN_REFUSE_AT(dae, geometry,
                     "<geometry> \"%.100s\" is a B-rep, which has no triangles; export it as a mesh",
                     dn_attribute(geometry, "id"));
    if (!mesh)
        return soup;
    if (vertices && dn_next_named(vertices->next, "vertices"))
        DN_REFUSE_AT(dae, mesh, "<%s> has several <vertices>; export each as a mesh of its own", mesh->name);
    mesh_reader self = {.dae = dae, .polygons = {.context = context}};
    dn_dae_numbers numbers = {0};
    if (vertices)
        numbers = dn_dae_read_source(dae, dn_dae_source(dae, vertices, "POSITION"), 3);
    DN_RESERVE(context, self.polygons.vertices, numbers.count / 3);
    for (int i = 0; i < numbers.count; i += 3)
        DN_PUSH(context, self.polygons.vertices, v3_load(numbers.items + i));
    dn_release(context, numbers.items);
    for (const dn_xml_element *primitive = mesh->child; primitive; primitive = primitive->next)
        add_primitive(&self, primitive);
    *soup = (dn_soup){self.polygons.vertices, self.polygons.triangles};
    dn_release(context, self.corners.items);
    dn_release(context, self.sizes.items);
    return soup;
}
