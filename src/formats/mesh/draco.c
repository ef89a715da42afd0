#include "formats/mesh/draco.h"

#include "formats/mesh/child.h"
#include "formats/mesh/limits.h"

#include <string.h>

#define TRIANGLE_BYTES 4.0 /* in what assimp may take; Draco may pack one into far fewer */

typedef struct packed_mesh {
    dn_gltf_bytes bytes;
    size_t attribute, vertices, corners;
} packed_mesh;

typedef DN_LIST(packed_mesh) packed_meshes;

bool dn_needs_draco(const dn_gltf *gltf, const json_t *primitive)
{
    const json_t *positions = dn_gltf_attribute(primitive, "POSITION");
    return positions && dn_gltf_extension(primitive, DN_DRACO) &&
           !json_object_get(dn_gltf_item(gltf, "accessors", positions), "bufferView");
}

static packed_mesh describe(dn_gltf *gltf, const json_t *primitive)
{
    const json_t *draco = dn_gltf_extension(primitive, DN_DRACO),
                 *indices = json_object_get(primitive, "indices"),
                 *positions = dn_gltf_attribute(primitive, "POSITION");
    if (!indices || dn_gltf_integer(gltf, dn_gltf_item(gltf, "accessors", positions), "componentType", 0) !=
                        DN_GLTF_FLOAT)
        DN_REFUSE(gltf->reader, "it has " DN_DRACO " with quantized positions or with no indices; export it "
                                "without that compression");
    return (packed_mesh){dn_gltf_buffer_view(gltf, json_object_get(draco, "bufferView")),
                         dn_gltf_integer(gltf, json_object_get(draco, "attributes"), "POSITION", 0),
                         dn_gltf_count(gltf, positions), dn_gltf_count(gltf, indices)};
}

/* There must be room. */
#define WRITE(glb, ...) ((glb)->byte_count += (size_t)sprintf((glb)->bytes + (glb)->byte_count, __VA_ARGS__))

static void end_list(dn_reader *glb, const char *next)
{
    glb->byte_count--; /* the last comma */
    WRITE(glb, "%s", next);
}

static void write_json(dn_reader *glb, packed_meshes meshes)
{
    WRITE(glb, "{\"asset\":{\"version\":\"2.0\"},\"extensionsUsed\":[\"" DN_DRACO "\"],\"scene\":0,"
               "\"scenes\":[{\"nodes\":[");
    for (int i = 0; i < meshes.count; i++)
        WRITE(glb, "%d,", i);
    end_list(glb, "]}],\"nodes\":[");
    for (int i = 0; i < meshes.count; i++)
        WRITE(glb, "{\"mesh\":%d},", i);
    end_list(glb, "],\"meshes\":[");
    for (int i = 0; i < meshes.count; i++)
        WRITE(glb,
              "{\"primitives\":[{\"attributes\":{\"POSITION\":%d},\"indices\":%d,\"extensions\":{\"" DN_DRACO
              "\":{\"bufferView\":%d,\"attributes\":{\"POSITION\":%zu}}}}]},",
              2 * i, 2 * i + 1, i, meshes.items[i].attribute);
    end_list(glb, "],\"accessors\":[");
    for (int i = 0; i < meshes.count;
         i++) /* assimp 5.2 loses indices of 32 bits, so ask for 16 if they fit */
        WRITE(glb,
              "{\"componentType\":5126,\"type\":\"VEC3\",\"count\":%zu},"
              "{\"componentType\":%d,\"type\":\"SCALAR\",\"count\":%zu},",
              meshes.items[i].vertices, meshes.items[i].vertices <= UINT16_MAX + 1 ? 5123 : 5125,
              meshes.items[i].corners);
    end_list(glb, "],\"bufferViews\":[");
    size_t offset = 0;
    for (int i = 0; i < meshes.count; offset += meshes.items[i++].bytes.count)
        WRITE(glb, "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu},", offset,
              meshes.items[i].bytes.count);
    end_list(glb, "],\"buffers\":[");
    WRITE(glb, "{\"byteLength\":%zu}]}", offset);
    WRITE(glb, "%*s", (int)(-glb->byte_count % 4), "");
}

static void put_length(char *at, size_t length)
{
    for (int i = 0; i < 4; i++)
        at[i] = (char)(length >> 8 * i);
}

static void write_glb(dn_reader *glb, packed_meshes meshes, size_t packed_bytes)
{
    enum {
        JSON_BYTES = 512 /* for each mesh, and for the rest */
    };
    glb->bytes = DN_NEW(glb->context, char, packed_bytes + JSON_BYTES * ((size_t)meshes.count + 1));
    memcpy(glb->bytes, "glTF\2\0\0\0........JSON", glb->byte_count = DN_GLB_JSON_START);
    write_json(glb, meshes);
    put_length(glb->bytes + 12, glb->byte_count - DN_GLB_JSON_START);
    put_length(glb->bytes + glb->byte_count, packed_bytes);
    memcpy(glb->bytes + glb->byte_count + 4, "BIN", 4);
    glb->byte_count += 8;
    for (int i = 0; i < meshes.count; glb->byte_count += meshes.items[i++].bytes.count)
        memcpy(glb->bytes + glb->byte_count, meshes.items[i].bytes.at, meshes.items[i].bytes.count);
    put_length(glb->bytes + 8, glb->byte_count);
}

/* The first object is the reader's own, and the last marks the end. */
static dn_soup *take_soup(dn_assembly *assembly, const dn_reader *glb, int index)
{
    dn_soup *soup = dn_assembly_new_soup(assembly);
    dn_soup_object start = glb->objects.items[index + 1], end = glb->objects.items[index + 2];
    for (int i = start.first_vertex; i < end.first_vertex; i++)
        DN_PUSH(glb->context, soup->vertices, glb->vertices.items[i]);
    for (int i = start.first_triangle; i < end.first_triangle; i++) {
        dn_soup_triangle triangle = glb->triangles.items[i];
        for (int k = 0; k < 3; k++)
            if ((triangle.corners[k] -= (uint32_t)start.first_vertex) >= (uint32_t)soup->vertices.count)
                dn_refuse_import(assembly->reader, "a Draco mesh names a vertex of another");
        DN_PUSH(glb->context, soup->triangles, triangle);
    }
    return soup;
}

dn_soup **dn_decode_draco(dn_gltf *gltf, dn_assembly *assembly, int *firsts)
{
    dn_reader *reader = gltf->reader;
    packed_meshes packed = {0};
    size_t bytes = 0, vertices = 0, triangles = 0;
    const json_t *meshes = json_object_get(gltf->root, "meshes");
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        firsts[i] = packed.count;
        const json_t *primitives = json_object_get(json_array_get(meshes, i), "primitives");
        for (size_t k = 0; k < json_array_size(primitives); k++) {
            if (!dn_needs_draco(gltf, json_array_get(primitives, k)))
                continue;
            packed_mesh mesh = describe(gltf, json_array_get(primitives, k));
            dn_check_file_bytes(reader, bytes += mesh.bytes.count);
            dn_check_vertex_count(reader, (double)(vertices += mesh.vertices));
            triangles += mesh.corners / 3;
            dn_check_triangle_count(reader, (double)triangles);
            DN_PUSH(reader->context, packed, mesh);
        }
    }
    dn_reader glb = {reader->context, reader->handles, .format = reader->format};
    write_glb(&glb, packed, bytes);
    dn_reader_start_object(&glb, &glb.objects, "", 0);
    dn_read_with_assimp(&glb, (double)glb.byte_count + TRIANGLE_BYTES * (double)triangles);
    dn_reader_start_object(&glb, &glb.objects, "", 0);
    if (glb.objects.count != packed.count + 2 || (size_t)glb.triangles.count < triangles)
        dn_refuse_import(reader, "its Draco meshes have fewer triangles than it states");
    dn_soup **soups = DN_NEW(reader->context, dn_soup *, packed.count);
    for (int i = 0; i < packed.count; i++)
        soups[i] = take_soup(assembly, &glb, i);
    dn_release(reader->context, glb.bytes);
    dn_reader_release(&glb);
    return soups;
}
