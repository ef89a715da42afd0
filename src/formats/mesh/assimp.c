#include "formats/mesh/assimp.h"

#include "core/base/assert.h"
#include "formats/mesh/assembly.h"
#include "formats/mesh/limits.h"
#include "formats/mesh/polygon.h"
#include "formats/mesh/text.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <errno.h>
#include <string.h>

void dn_refuse_import(dn_reader *reader, const char *reason)
{
    DN_REFUSE(reader, DN_IMPORT_FAILURE("%.300s"),
              reader->format == DN_FORMAT_FBX ? "FBX" : "glTF with Draco compression", reason);
}

void dn_import_scene(dn_reader *reader)
{
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, 0);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_TEXTURES, 0);
    errno = 0; /* it may report a failed allocation as a fault of the file */
    reader->handles->scene =
        aiImportFileFromMemoryWithProperties(reader->bytes, (unsigned)reader->byte_count, 0,
                                             reader->format == DN_FORMAT_FBX ? "fbx" : "glb", settings);
    bool had_no_room = errno == ENOMEM;
    aiReleasePropertyStore(settings);
    if (reader->handles->scene && reader->handles->scene->mRootNode)
        return;
    if (had_no_room || strstr(aiGetErrorString(), "std::bad_alloc"))
        dn_fail(reader->context, DN_OUT_OF_MEMORY,
                "out of memory in assimp; allow more, or export it as OBJ or STL, which take less");
    dn_refuse_import(reader, *aiGetErrorString() ? aiGetErrorString() : "assimp gives no reason");
}

static bool find_setting(const struct aiMetadata *settings, const char *key, double *value)
{
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, key) != 0 || !entry->mData)
            continue;
        if (entry->mType == AI_INT32)
            *value = *(const int32_t *)entry->mData;
        else if (entry->mType == AI_FLOAT)
            *value = *(const float *)entry->mData;
        else if (entry->mType == AI_DOUBLE)
            *value = *(const double *)entry->mData;
        else
            continue;
        return true;
    }
    return false;
}

static dn_fbx_frame find_fbx_frame(const struct aiMetadata *settings)
{
    dn_fbx_frame frame = {.centimetres = 1, .axis = 1, .sign = 1};
    frame.states_unit = find_setting(settings, "UnitScaleFactor", &frame.centimetres);
    frame.states_up = find_setting(settings, "UpAxis", &frame.axis);
    find_setting(settings, "UpAxisSign", &frame.sign);
    return frame;
}

static dn_affine affine_of(const struct aiMatrix4x4 *m)
{
    return (dn_affine){
        {v3(m->a1, m->b1, m->c1), v3(m->a2, m->b2, m->c2), v3(m->a3, m->b3, m->c3), v3(m->a4, m->b4, m->c4)}};
}

static void add_mesh(dn_reader *reader, const struct aiMesh *mesh, const dn_affine *transform)
{
    const char *part = reader->objects.items[reader->objects.count - 1].name;
    uint32_t base = (uint32_t)reader->vertices.count, vertex_count = mesh->mVertices ? mesh->mNumVertices : 0;
    for (uint32_t i = 0; i < vertex_count; i++)
        DN_PUSH(reader->context, reader->vertices,
                dn_affine_apply(transform,
                                v3(mesh->mVertices[i].x, mesh->mVertices[i].y, mesh->mVertices[i].z), 1));

    bool mirrored = dn_affine_mirrors(transform);
    DN_LIST(uint32_t) corners = {0};
    for (unsigned f = 0; mesh->mFaces && f < mesh->mNumFaces; f++) {
        const struct aiFace *face = &mesh->mFaces[f];
        corners.count = 0;
        for (unsigned i = 0; i < face->mNumIndices; i++) {
            uint32_t index = face->mIndices[mirrored && i > 0 ? face->mNumIndices - i : i];
            if (index >= vertex_count)
                DN_REFUSE(reader,
                          "part \"%.100s\", face %u: index out of range, it names vertex %u of %u; export "
                          "the mesh again",
                          part, f, index, vertex_count);
            if (!dn_is_finite_point(reader->vertices.items[base + index]))
                DN_REFUSE(reader,
                          "part \"%.100s\", vertex %u: non-finite coordinate; repair that vertex or the "
                          "part's transform",
                          part, index);
            DN_PUSH(reader->context, corners, base + index);
        }
        dn_reader_add_polygon(reader, corners.items, corners.count);
    }
    dn_release(reader->context, corners.items);
}

/* assimp generates such names for what the file leaves unnamed. */
static bool is_generated_name(const char *name)
{
    return !name[0] || name[0] == '$';
}

typedef struct scene_size {
    double nodes, vertices, triangles; /* a polygon is one triangle, until it is split */
} scene_size;

static void count_node(dn_reader *reader, const struct aiNode *node, int depth, scene_size *size)
{
    const struct aiScene *scene = reader->handles->scene;
    dn_check_nodes(reader, size->nodes++, depth); /* the root may be assimp's own */
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        if (node->mMeshes[i] >= scene->mNumMeshes || !scene->mMeshes[node->mMeshes[i]])
            DN_REFUSE(reader, "node \"%.100s\" names a mesh that is missing; export the file again",
                      node->mName.data);
        size->triangles += scene->mMeshes[node->mMeshes[i]]->mNumFaces;
        size->vertices += scene->mMeshes[node->mMeshes[i]]->mNumVertices;
    }
    dn_check_triangle_count(reader, size->triangles);
    dn_check_vertex_count(reader, size->vertices);
    for (unsigned i = 0; i < node->mNumChildren; i++)
        count_node(reader, node->mChildren[i], depth + 1, size);
}

static void add_node(dn_reader *reader, const struct aiNode *node, const dn_affine *transform)
{
    const struct aiScene *scene = reader->handles->scene;
    dn_poll(reader->context);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = scene->mMeshes[node->mMeshes[i]];
        if (i == 0) { /* a node has a mesh for each material */
            const char *name = is_generated_name(node->mName.data) ? mesh->mName.data : node->mName.data;
            dn_reader_start_object(reader, &reader->objects, name,
                                   is_generated_name(name) ? 0 : strlen(name));
        }
        add_mesh(reader, mesh, transform);
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        dn_affine child_transform =
            dn_affine_compose(transform, affine_of(&node->mChildren[i]->mTransformation));
        add_node(reader, node->mChildren[i], &child_transform);
    }
}

dn_fbx_frame dn_flatten_scene(dn_reader *reader)
{
    const struct aiNode *root = reader->handles->scene->mRootNode;
    DN_ASSERT(root != NULL);
    scene_size size = {0};
    count_node(reader, root, 0, &size);
    DN_RESERVE(reader->context, reader->vertices, size.vertices);
    DN_RESERVE(reader->context, reader->triangles, size.triangles);

    add_node(reader, root, &DN_AFFINE_IDENTITY); /* the root holds only assimp's own change of frame */
    return find_fbx_frame(reader->handles->scene->mMetaData);
}
