/* glTF, GLB, DAE, FBX and 3MF. assimp only parses; the nodes are multiplied out here, in double. */
#include "io/read_child.h"
#include "io/read_text.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* What is packed weighs more than its bytes, in what assimp may take to read it. */
#define FBX_PACKING 4.0
#define GLTF_TRIANGLE_BYTES 4.0 /* with Draco, a file may hold far fewer */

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

/* Opening a pipe would wait for ever. */
static FILE *open_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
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
    FILE *stream = open_regular(whole);
    dn_decode_uri(whole + folder_length);
    return stream ? stream : open_regular(whole);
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

void dn_refuse_import(dn_reader *reader, const char *reason)
{
    DN_REFUSE(reader, DN_IMPORT_FAILURE("%.300s"), dn_format_name(reader->format), reason);
}

void dn_import_scene(dn_reader *reader)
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
    errno = 0; /* its XML parser reports a failed allocation as malformed text, or not at all */
    reader->handles->scene = aiImportFileExWithProperties(alias, 0, &io, settings);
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

static void take_fbx_frame(dn_reader *reader, dn_fbx_frame frame)
{
    double centimetres = frame.centimetres, axis = frame.axis;
    reader->unit_source = frame.states_unit ? DN_FRAME_FILE : DN_FRAME_FORMAT;
    reader->up_source = frame.states_up ? DN_FRAME_FILE : DN_FRAME_FORMAT;
    if (!(centimetres > 1e-12 && centimetres < 1e12) || !(axis >= 0 && axis <= 2))
        DN_REFUSE(
            reader,
            "its UnitScaleFactor is %g and its UpAxis is %g; export it again, with a unit and an up axis",
            centimetres, axis);
    double scale = pow(10, 5 - floor(log10(centimetres))); /* six digits undo assimp's single precision */
    reader->unit = round(centimetres * scale) / (scale * 100);
    reader->up = (dn_up_axis)(DN_UP_X + (int)axis);
    reader->upside_down = frame.sign < 0;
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

static void add_node(dn_reader *reader, const struct aiNode *node, const transform *place)
{
    const struct aiScene *scene = reader->handles->scene;
    dn_poll(reader->context);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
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

static bool is_gltf(const dn_reader *reader)
{
    return reader->format == DN_FORMAT_GLTF || reader->format == DN_FORMAT_GLB;
}

dn_fbx_frame dn_copy_scene(dn_reader *reader)
{
    const struct aiNode *root = reader->handles->scene->mRootNode;
    scene_size size = {0};
    count_node(reader, root, 0, &size);
    DN_RESERVE(reader->context, reader->vertices, size.vertices);
    DN_RESERVE(reader->context, reader->triangles, size.triangles);

    /* Only in glTF is the root a node of the file. Elsewhere it holds assimp's own change of frame. */
    transform place = {{v3(1, 0, 0), v3(0, 1, 0), v3(0, 0, 1), v3(0, 0, 0)}};
    if (is_gltf(reader))
        place = compose(&place, &root->mTransformation);
    add_node(reader, root, &place);
    return find_fbx_frame(reader->handles->scene->mMetaData);
}

static dn_fbx_frame import(dn_reader *reader, double weight)
{
    dn_fbx_frame frame;
    if (dn_import_in_child(reader, weight, &frame))
        return frame;
    dn_import_scene(reader);
    frame = dn_copy_scene(reader);
    aiReleaseImport(reader->handles->scene);
    reader->handles->scene = NULL;
    return frame;
}

void dn_read_with_assimp(dn_reader *reader)
{
    double bytes = (double)reader->byte_count;
    if (is_gltf(reader)) {
        dn_gltf_size size = dn_check_gltf(reader);
        import(reader, bytes + size.buffer_bytes + GLTF_TRIANGLE_BYTES * size.triangles);
        if (reader->triangles.count < size.triangles)
            DN_REFUSE(
                reader,
                "index out of range: only %d of its %.0f triangles name vertices that exist; export the "
                "mesh again",
                reader->triangles.count, size.triangles);
    } else if (reader->format == DN_FORMAT_DAE) {
        dn_read_dae_frame(reader);
        dn_check_dae(reader);
        import(reader, bytes);
    } else if (reader->format == DN_FORMAT_3MF) {
        dn_read_3mf_frame(reader);
        size_t model_bytes = dn_check_3mf_size(reader);
        import(reader, bytes + (double)model_bytes);
        dn_read_3mf_names(reader, model_bytes);
    } else {
        take_fbx_frame(reader, import(reader, FBX_PACKING * bytes));
    }
}
