#include "formats/export/normals.h"

/* A vertex is shaded smoothly if every face round it is within 25 degrees of its normal. */
static const double min_smooth_cosine = 0.906;

/* Returns the face's normal, with twice its area as the length. */
static vec3 face_cross(const dn_asset_shape *shape, size_t face)
{
    const uint32_t *corners = shape->triangles + 3 * face;
    return dn_triangle_cross(shape->vertices[corners[0]], shape->vertices[corners[1]],
                             shape->vertices[corners[2]]);
}

static void put_normal(dn_writer *out, vec3 direction)
{
    vec3 normal = v3_length(direction) > 0 ? v3_normalize(direction) : v3(0, 0, 1);
    for (int axis = 0; axis < 3; axis++)
        normal.at[axis] = round(1e4 * normal.at[axis]) / 1e4;
    dn_put(out, "vn ");
    dn_put_floats(out, normal.at, 3, " ");
    dn_put(out, "\n");
}

/* Returns the normal of each vertex, or zero for one on a crease. */
static vec3 *smooth_normals(dn_context *context, const dn_asset_shape *shape)
{
    vec3 *normals = DN_NEW(context, vec3, shape->vertex_count);
    for (size_t face = 0; face < shape->triangle_count; face++) {
        vec3 cross = face_cross(shape, face);
        for (size_t i = 3 * face; i < 3 * face + 3; i++)
            normals[shape->triangles[i]] = v3_add(normals[shape->triangles[i]], cross);
    }
    for (size_t face = 0; face < shape->triangle_count; face++) {
        vec3 cross = face_cross(shape, face);
        for (size_t i = 3 * face; i < 3 * face + 3; i++) {
            vec3 *normal = &normals[shape->triangles[i]];
            if (v3_dot(*normal, cross) < min_smooth_cosine * v3_length(*normal) * v3_length(cross))
                *normal = v3(0, 0, 0);
        }
    }
    return normals;
}

void dn_put_obj_shaded_faces(dn_writer *out, const dn_asset_shape *shape)
{
    vec3 *normals = smooth_normals(out->context, shape);
    uint32_t *numbers = DN_NEW(out->context, uint32_t, shape->vertex_count), count = 0;
    for (size_t i = 0; i < shape->vertex_count; i++) {
        if (v3_length(normals[i]) > 0) {
            numbers[i] = ++count;
            put_normal(out, normals[i]);
        }
    }
    for (size_t face = 0; face < shape->triangle_count; face++) {
        const uint32_t *corners = shape->triangles + 3 * face;
        if (!numbers[corners[0]] || !numbers[corners[1]] || !numbers[corners[2]])
            put_normal(out, face_cross(shape, face));
    }
    for (size_t face = 0; face < shape->triangle_count; face++) {
        const uint32_t *corners = shape->triangles + 3 * face;
        count += !numbers[corners[0]] || !numbers[corners[1]] || !numbers[corners[2]];
        for (int k = 0; k < 3; k++) {
            dn_put(out, k == 0 ? "f " : " ");
            dn_put_count(out, corners[k] + 1);
            dn_put(out, "//");
            dn_put_count(out, numbers[corners[k]] ? numbers[corners[k]] : count);
        }
        dn_put(out, "\n");
    }
    dn_release(out->context, numbers);
    dn_release(out->context, normals);
}
