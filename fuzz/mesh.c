/* OBJ, STL and PLY are read, welded and mended. The other formats stop where assimp would begin. */
#include "geometry/mend.h"
#include "io/read_text.h"
#include "target.h"

typedef struct preview {
    const char *path;
    dn_read_handles handles;
    bool is_ours;
} preview;

static void check_before_assimp(dn_context *context, void *argument)
{
    preview *self = argument;
    dn_reader reader = {.context = context, .handles = &self->handles, .path = self->path};
    dn_reader_load(&reader);
    self->is_ours = reader.format <= DN_FORMAT_PLY;
    if (reader.format == DN_FORMAT_GLTF || reader.format == DN_FORMAT_GLB)
        dn_check_gltf(&reader);
    if (reader.format == DN_FORMAT_DAE) {
        dn_read_dae_frame(&reader);
        dn_check_dae(&reader);
    }
    if (reader.format == DN_FORMAT_3MF) {
        dn_read_3mf_frame(&reader);
        dn_reader_start_object(&reader, &reader.objects, "Object_1", 8);
        dn_read_3mf_names(&reader, dn_check_3mf_size(&reader));
    }
}

void fuzz_mesh(dn_context *context, fuzz_case *input)
{
    preview seen = {.path = input->path};
    dn_error error;
    fuzz_require(context, dn_read_run(NULL, check_before_assimp, &seen, &seen.handles, seen.path, &error),
                 &error);
    if (!seen.is_ours)
        return;
    if (fuzz_flag_values(context, input, "--as").count > 0) { /* as hulls */
        dn_collider *collider;
        fuzz_require(context, dn_collider_read(input->path, NULL, NULL, &collider, &error), &error);
        dn_collider_destroy(collider);
        return;
    }
    fuzz_require(context, dn_mesh_file_read(input->path, NULL, NULL, &input->mesh, &error), &error);
    dn_mesh_file_info info = {.size = sizeof info};
    dn_mesh_file_get_info(input->mesh, &info);
    const dn_mesh *mesh = dn_mesh_mended(context, info.mesh);
    for (int i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t corner = mesh->triangles[i / 3][i % 3];
        fuzz_check(corner < (uint32_t)mesh->vertex_count && dn_is_finite_point(mesh->vertices[corner]),
                   "each corner is a finite vertex", input->path);
    }
}
