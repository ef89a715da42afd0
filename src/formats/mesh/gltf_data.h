/* The JSON, buffers and accessors of a glTF 2.0 or GLB file. */
#ifndef DN_FORMATS_MESH_GLTF_DATA_H
#define DN_FORMATS_MESH_GLTF_DATA_H

#include "core/base/text.h"
#include "formats/mesh/assembly.h"

#include <jansson.h>

#define DN_DRACO "KHR_draco_mesh_compression"

enum {
    DN_GLB_JSON_START = 20,
    DN_GLTF_FLOAT = 5126
};

typedef struct dn_gltf_bytes {
    const char *at;
    size_t count;
} dn_gltf_bytes;

typedef struct dn_gltf {
    dn_reader *reader;
    const json_t *root;
    dn_gltf_bytes chunk;    /* a GLB's own buffer */
    dn_gltf_bytes *buffers; /* each is loaded at its first use */
} dn_gltf;

dn_gltf dn_open_gltf(dn_reader *reader);
void dn_close_gltf(dn_gltf *gltf);

/* Returns the files that hold its buffers. They need not exist. */
dn_texts dn_gltf_buffer_paths(dn_reader *reader);

/* These return `index` as a position in a top-level list, and the item there. An absent index is 0. */
size_t dn_gltf_index(const dn_gltf *gltf, const char *list, const json_t *index);
const json_t *dn_gltf_item(const dn_gltf *gltf, const char *list, const json_t *index);

/* Returns a member that must be a whole number. */
size_t dn_gltf_integer(const dn_gltf *gltf, const json_t *object, const char *key, size_t otherwise);
size_t dn_gltf_count(const dn_gltf *gltf, const json_t *accessor_index);

dn_gltf_bytes dn_gltf_buffer_view(dn_gltf *gltf, const json_t *index);

/* Returns the first `count` elements of an accessor, which must have that many, of `width` numbers each. */
double *dn_gltf_read_accessor(dn_gltf *gltf, const json_t *index, size_t count, size_t width);

static inline const json_t *dn_gltf_extension(const json_t *object, const char *name)
{
    return json_object_get(json_object_get(object, "extensions"), name);
}

static inline const json_t *dn_gltf_attribute(const json_t *object, const char *name)
{
    return json_object_get(json_object_get(object, "attributes"), name);
}

#endif
