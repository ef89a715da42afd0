/* Instancing: meshes, and the transforms that a file's scene graph gives them. All instances are counted
 * before any is copied, so that a refusal is quick. */
#ifndef DN_FORMATS_MESH_ASSEMBLY_H
#define DN_FORMATS_MESH_ASSEMBLY_H

#include "formats/mesh/soup.h"

typedef struct dn_affine {
    vec3 columns[4]; /* the last is the translation */
} dn_affine;

#define DN_AFFINE_IDENTITY ((dn_affine){{v3(1, 0, 0), v3(0, 1, 0), v3(0, 0, 1), v3(0, 0, 0)}})

/* `w` is 1 for a point, and 0 for a direction. */
static inline vec3 dn_affine_apply(const dn_affine *map, vec3 p, double w)
{
    const vec3 *c = map->columns;
    return v3_mul_add(v3_mul_add(v3_mul_add(v3_scale(c[0], p.x), c[1], p.y), c[2], p.z), c[3], w);
}

static inline bool dn_affine_mirrors(const dn_affine *map)
{
    return v3_dot(map->columns[0], v3_cross(map->columns[1], map->columns[2])) < 0;
}

/* Returns the transform that applies `inner` and then `outer`. */
dn_affine dn_affine_compose(const dn_affine *outer, dn_affine inner);

/* Row r of column c is numbers[r * row_step + c * column_step]. */
dn_affine dn_affine_load(const double *numbers, int row_step, int column_step);

typedef struct dn_soup {
    dn_soup_vertices vertices;
    dn_soup_triangles triangles;
} dn_soup;

typedef struct dn_instance {
    const char *name;
    const dn_soup *soup;
    dn_affine transform;
    bool continues_part; /* it belongs to the part before it */
} dn_instance;

typedef struct dn_assembly {
    dn_reader *reader;
    DN_LIST(dn_soup *) soups;
    DN_LIST(dn_instance) instances;
    double nodes, vertices, triangles;
} dn_assembly;

/* Returns an empty soup, which lasts until the assembly is finished. */
dn_soup *dn_assembly_new_soup(dn_assembly *assembly);

/* Counts a node, and polls. */
void dn_assembly_visit(dn_assembly *assembly, int depth);
void dn_assembly_add(dn_assembly *assembly, dn_instance instance);

/* Copies each instance into the reader. */
void dn_assembly_finish(dn_assembly *assembly);

/* This accumulates linear blend skinning. A joint's transform leads from the mesh to the world. */
typedef struct dn_skin_blend {
    vec3 sum;
    double weight;
} dn_skin_blend;

static inline void dn_blend_add(dn_skin_blend *blend, const dn_affine *joint, vec3 point, double weight)
{
    blend->sum = v3_mul_add(blend->sum, dn_affine_apply(joint, point, 1), weight);
    blend->weight += weight;
}

/* Rounded weights need not add up to one. A point that no joint holds goes to `otherwise`. */
static inline vec3 dn_blend_point(dn_skin_blend blend, const dn_affine *otherwise, vec3 point)
{
    return blend.weight != 0 ? v3_scale(blend.sum, 1 / blend.weight) : dn_affine_apply(otherwise, point, 1);
}

/* Returns the index of a triangle's corner in a fan or a strip. Every other triangle of a strip is
 * reversed. */
static inline size_t dn_strip_or_fan_index(bool is_fan, size_t triangle, size_t corner)
{
    if (is_fan)
        return corner == 0 ? 0 : triangle + corner;
    return triangle + (triangle % 2 == 1 && corner > 0 ? 3 - corner : corner);
}

/* Reverses the winding of the triangles from `first` on. */
void dn_flip_winding(dn_soup_triangles *triangles, int first);

#endif
