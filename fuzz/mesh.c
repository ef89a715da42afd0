/* Meshes are read, welded and mended, but for those that would go to assimp. */
#include "core/geometry/mesh_repair.h"
#include "formats/mesh/text.h"
#include "target.h"

#include <minizip/zip.h>
#include <string.h>

typedef struct preview {
    const char *path;
    dn_read_handles handles;
    bool is_ours;
} preview;

static void look_at_file(dn_context *context, void *argument)
{
    preview *self = argument;
    dn_reader reader = {.context = context, .handles = &self->handles, .path = self->path};
    dn_reader_load(&reader);
    self->is_ours =
        reader.format != DN_FORMAT_FBX && !dn_find_bytes(reader.bytes, reader.byte_count, "draco");
}

void fuzz_mesh(dn_context *context, fuzz_case *input)
{
    fuzz_list_inputs(input->path, (dn_texts){0});
    preview seen = {.path = input->path};
    dn_error error;
    fuzz_require(context, dn_read_run(NULL, look_at_file, &seen, &seen.handles, seen.path, &error), &error);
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
    const dn_mesh *mesh = dn_mesh_repaired(context, info.mesh);
    for (int i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t corner = mesh->triangles[i / 3][i % 3];
        fuzz_check(corner < (uint32_t)mesh->vertex_count && dn_is_finite_point(mesh->vertices[corner]),
                   "each corner is a finite vertex", input->path);
    }
}

/* No changed archive would pass its checksums. So text stands for a package's parts, with a form feed after
 * each. */
void fuzz_3mf(dn_context *context, fuzz_case *input)
{
    static const char *const names[] = {"3D/3dmodel.model", "3D/b.model", "Metadata/model_settings.config"};
    const char *at = (const char *)input->bytes.at, *end = at + input->bytes.count;
    if (at < end && *at == '<') {
        zipFile archive = zipOpen(input->path, APPEND_STATUS_CREATE);
        for (size_t i = 0; i < sizeof names / sizeof *names && at < end; i++) {
            const char *stop = memchr(at, '\f', (size_t)(end - at));
            zipOpenNewFileInZip(archive, names[i], NULL, NULL, 0, NULL, 0, NULL, 0, 0);
            zipWriteInFileInZip(archive, at, (unsigned)((stop ? stop : end) - at));
            zipCloseFileInZip(archive);
            at = stop ? stop + 1 : end;
        }
        fuzz_check(zipClose(archive, NULL) == ZIP_OK, "the package is written", input->path);
    }
    fuzz_mesh(context, input);
}
