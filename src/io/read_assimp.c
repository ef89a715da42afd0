/* glTF, GLB, DAE, FBX and 3MF. assimp only parses; the nodes are multiplied out here, in double. */
#include "io/read_text.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <stdlib.h>
#include <string.h>

/* assimp picks a parser by extension, so it gets our decoded bytes under a name with the right one. */
typedef struct file_system {
    const dn_reader *reader;
    const char *alias;
} file_system;

typedef struct open_file {
    struct aiFile file;
    FILE *stream;
    size_t size;
} open_file;

typedef struct transform {
    vec3 columns[4];
} transform;

static FILE *stream_of(struct aiFile *file)
{
    return ((open_file *)file)->stream;
}

static size_t read_file(struct aiFile *file, char *buffer, size_t size, size_t count)
{
    return fread(buffer, size, count, stream_of(file));
}

static size_t tell_file(struct aiFile *file)
{
    return (size_t)ftell(stream_of(file));
}

static size_t size_file(struct aiFile *file)
{
    return ((open_file *)file)->size;
}

static enum aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    int whence = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseek(stream_of(file), (long)offset, whence) == 0 ? aiReturn_SUCCESS : aiReturn_FAILURE;
}

static FILE *open_stream(const file_system *system, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (strcmp(slash ? slash + 1 : path, system->alias) == 0)
        return fmemopen(system->reader->bytes, system->reader->byte_count, "rb");

    /* assimp sees no folder, so it names a side-car file as the mesh does. */
    const char *folder = system->reader->path;
    slash = strrchr(folder, '/');
    int folder_length = slash ? (int)(slash - folder) + 1 : 0;
    char whole[4096];
    if (snprintf(whole, sizeof whole, "%.*s%s", folder_length, folder, path) >= (int)sizeof whole)
        return NULL;
    FILE *stream = fopen(whole, "rb");
    dn_decode_uri(whole + folder_length);
    return stream ? stream : fopen(whole, "rb");
}

static struct aiFile *open_for_assimp(struct aiFileIO *io, const char *path, const char *mode)
{
    FILE *stream = mode[0] == 'r' ? open_stream((const file_system *)io->UserData, path) : NULL;
    if (!stream)
        return NULL;
    long size = fseek(stream, 0, SEEK_END) == 0 ? ftell(stream) : -1;
    open_file *opened = size >= 0 && fseek(stream, 0, SEEK_SET) == 0 ? malloc(sizeof *opened) : NULL;
    if (!opened) {
        fclose(stream);
        return NULL;
    }
    *opened = (open_file){
        {.ReadProc = read_file, .TellProc = tell_file, .FileSizeProc = size_file, .SeekProc = seek_file},
        stream,
        (size_t)size};
    return &opened->file;
}

static void close_for_assimp(struct aiFileIO *io, struct aiFile *file)
{
    (void)io;
    fclose(stream_of(file));
    free(file);
}

static void import_scene(dn_reader *reader)
{
    static const char extensions[][5] = {[DN_FORMAT_GLTF] = "gltf",
                                         [DN_FORMAT_GLB] = "glb",
                                         [DN_FORMAT_DAE] = "dae",
                                         [DN_FORMAT_FBX] = "fbx",
                                         [DN_FORMAT_3MF] = "3mf"};
    char alias[32];
    snprintf(alias, sizeof alias, "the-file.%s", extensions[reader->format]);
    file_system system = {reader, alias};
    struct aiFileIO io = {open_for_assimp, close_for_assimp, (aiUserData)&system};

    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, 1);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, 0);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_TEXTURES, 0);
    reader->handles->scene = aiImportFileExWithProperties(alias, 0, &io, settings);
    aiReleasePropertyStore(settings);
    if (!reader->handles->scene || !reader->handles->scene->mRootNode)
        DN_REFUSE(reader,
                  "cannot be read as %s (%.300s); it may be truncated or damaged, so copy it again, or "
                  "export it as OBJ or STL",
                  dn_format_name(reader->format), aiGetErrorString());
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

static void read_fbx_frame(dn_reader *reader)
{
    const struct aiMetadata *settings = reader->handles->scene->mMetaData;
    double centimetres = 1, axis = 1, sign = 1;
    reader->unit_source =
        find_setting(settings, "UnitScaleFactor", &centimetres) ? DN_FRAME_FILE : DN_FRAME_FORMAT;
    reader->up_source = find_setting(settings, "UpAxis", &axis) ? DN_FRAME_FILE : DN_FRAME_FORMAT;
    find_setting(settings, "UpAxisSign", &sign);
    if (!(centimetres > 1e-12 && centimetres < 1e12) || !(axis >= 0 && axis <= 2))
        DN_REFUSE(
            reader,
            "its UnitScaleFactor is %g and its UpAxis is %g; export it again, with a unit and an up axis",
            centimetres, axis);
    double scale = pow(10, 5 - floor(log10(centimetres))); /* six digits undo assimp's single precision */
    reader->unit = round(centimetres * scale) / (scale * 100);
    reader->up = (dn_up_axis)(DN_UP_X + (int)axis);
    reader->upside_down = sign < 0;
}

static vec3 apply(const transform *t, double x, double y, double z, double w)
{
    return v3_step(v3_step(v3_step(v3_scale(t->columns[0], x), t->columns[1], y), t->columns[2], z),
                   t->columns[3], w);
}

static transform compose(const transform *parent, const struct aiMatrix4x4 *m)
{
    return (transform){{apply(parent, m->a1, m->b1, m->c1, 0), apply(parent, m->a2, m->b2, m->c2, 0),
                        apply(parent, m->a3, m->b3, m->c3, 0), apply(parent, m->a4, m->b4, m->c4, 1)}};
}

static void add_mesh(dn_reader *reader, const struct aiMesh *mesh, const transform *place)
{
    const char *part = reader->objects.items[reader->objects.count - 1].name;
    uint32_t base = (uint32_t)reader->vertices.count, vertex_count = mesh->mVertices ? mesh->mNumVertices : 0;
    for (uint32_t i = 0; i < vertex_count; i++)
        DN_PUSH(reader->context, reader->vertices,
                apply(place, mesh->mVertices[i].x, mesh->mVertices[i].y, mesh->mVertices[i].z, 1));

    bool mirrored = v3_dot(place->columns[0], v3_cross(place->columns[1], place->columns[2])) < 0;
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

/* Names that assimp makes up for what the file leaves unnamed. */
static bool is_made_up(const char *name)
{
    return !name[0] || name[0] == '$' || strncmp(name, "nodes[", 6) == 0 || strncmp(name, "meshes[", 7) == 0;
}

static void add_node(dn_reader *reader, const struct aiNode *node, const transform *place)
{
    const struct aiScene *scene = reader->handles->scene;
    dn_poll(reader->context);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        if (node->mMeshes[i] >= scene->mNumMeshes || !scene->mMeshes[node->mMeshes[i]])
            DN_REFUSE(reader, "node \"%.100s\" names a mesh that is missing; export the file again",
                      node->mName.data);
        const struct aiMesh *mesh = scene->mMeshes[node->mMeshes[i]];
        if (i == 0) { /* a node has a mesh for each material */
            const char *name = is_made_up(node->mName.data) ? mesh->mName.data : node->mName.data;
            dn_reader_start_object(reader, &reader->objects, name, is_made_up(name) ? 0 : strlen(name));
        }
        add_mesh(reader, mesh, place);
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        transform child_place = compose(place, &node->mChildren[i]->mTransformation);
        add_node(reader, node->mChildren[i], &child_place);
    }
}

void dn_read_with_assimp(dn_reader *reader)
{
    bool is_gltf = reader->format == DN_FORMAT_GLTF || reader->format == DN_FORMAT_GLB;
    size_t promised = is_gltf ? dn_check_gltf(reader) : 0;
    if (reader->format == DN_FORMAT_DAE)
        dn_read_dae_frame(reader);
    if (reader->format == DN_FORMAT_3MF)
        dn_read_3mf_frame(reader);
    import_scene(reader);
    if (reader->format == DN_FORMAT_FBX)
        read_fbx_frame(reader);

    /* Only in glTF is the root a node of the file. Elsewhere it holds assimp's own change of frame. */
    const struct aiNode *root = reader->handles->scene->mRootNode;
    transform place = {{v3(1, 0, 0), v3(0, 1, 0), v3(0, 0, 1), v3(0, 0, 0)}};
    if (is_gltf)
        place = compose(&place, &root->mTransformation);
    add_node(reader, root, &place);
    aiReleaseImport(reader->handles->scene);
    reader->handles->scene = NULL;
    if (reader->format == DN_FORMAT_3MF)
        dn_read_3mf_names(reader);
    if ((size_t)reader->triangles.count < promised)
        DN_REFUSE(reader,
                  "index out of range: only %d of its %zu triangles name vertices that exist; export the "
                  "mesh again",
                  reader->triangles.count, promised);
}
