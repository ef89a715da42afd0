/* A wide face keeps its plane and its most prominent corners. Each ear that the others make is folded down
 * about its chord, just enough for an engine to take it for a face of its own. */
#include "colliders/decompose/wide_face.h"

#include "colliders/decompose/primitive_fit.h"

enum {
    KEPT_CORNERS = 18,
    MIN_CORNERS = 4,
    MAX_BEVELS = 12 /* of one hull */
};

/* MuJoCo merges triangles whose normals round to the same hundredth of a radian, in both polar angles. */
#define MERGE_ANGLE 0.015
#define FOLD 0.04 /* rad */

typedef struct corner {
    int vertex;
    double angle;
    bool is_kept;
} corner;

typedef struct face {
    vec3 normal;
    DN_LIST(corner) corners; /* counter-clockwise */
} face;

static void sort_corners(const dn_polytope *hull, face *found)
{
    corner *corners = found->corners.items;
    vec3 middle = v3(0, 0, 0);
    for (int i = 0; i < found->corners.count; i++)
        middle = v3_lerp(middle, hull->vertices[corners[i].vertex], 1.0 / (i + 1));
    mat3 axes = m3_with_z(found->normal);
    for (int i = 0; i < found->corners.count; i++) {
        corner next = corners[i];
        vec3 local = m3_mul_transposed(&axes, v3_sub(hull->vertices[next.vertex], middle));
        next.angle = atan2(local.y, local.x);
        int place = i;
        for (; place > 0 && corners[place - 1].angle > next.angle; place--)
            corners[place] = corners[place - 1];
        corners[place] = next;
    }
}

/* Returns a face with no corners if none is wide. */
static face find_wide_face(dn_context *context, const dn_polytope *hull)
{
    face found = {0};
    if (hull->vertex_count <= DN_MAX_FACE_CORNERS)
        return found;
    vec3 *normals = DN_NEW(context, vec3, hull->triangle_count);
    int *seen_from = DN_NEW(context, int, hull->vertex_count);
    for (int i = 0; i < hull->triangle_count; i++) {
        dn_triangle triangle = dn_polytope_triangle(hull, i);
        normals[i] = v3_normalize(dn_triangle_normal(&triangle));
    }
    for (int seed = 0; seed < hull->triangle_count && found.corners.count == 0; seed++) {
        found.normal = normals[seed];
        for (int i = 0; i < hull->triangle_count; i++) {
            for (int k = 0; k < 3 && v3_distance2(normals[i], found.normal) < MERGE_ANGLE * MERGE_ANGLE;
                 k++) {
                int vertex = (int)hull->triangles[i][k];
                if (seen_from[vertex] != seed + 1)
                    DN_PUSH(context, found.corners, (corner){vertex, 0, true});
                seen_from[vertex] = seed + 1;
            }
        }
        if (found.corners.count <= DN_MAX_FACE_CORNERS)
            found.corners.count = 0;
    }
    sort_corners(hull, &found);
    dn_release(context, normals);
    dn_release(context, seen_from);
    return found;
}

int dn_count_wide_hulls(dn_context *context, const dn_pieces *pieces)
{
    int count = 0;
    for (const dn_piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
        if (piece->primitive.kind != DN_HULL_MESH)
            continue;
        face found = find_wide_face(context, &piece->hull);
        count += found.corners.count > 0;
        dn_release(context, found.corners.items);
    }
    return count;
}

static vec3 kept_neighbour(const dn_polytope *hull, const face *wide, int from, int step)
{
    int count = wide->corners.count;
    do
        from = (from + step + count) % count;
    while (!wide->corners.items[from].is_kept);
    return hull->vertices[wide->corners.items[from].vertex];
}

/* Returns how far a corner lies outside the chord between the kept corners on either side. */
static double prominence(const dn_polytope *hull, const face *wide, int index)
{
    vec3 before = kept_neighbour(hull, wide, index, -1), after = kept_neighbour(hull, wide, index, 1);
    return v3_dot(v3_normalize(v3_cross(v3_sub(after, before), wide->normal)),
                  v3_sub(hull->vertices[wide->corners.items[index].vertex], before));
}

static void fold_ears(dn_polytope *hull, face *wide)
{
    corner *corners = wide->corners.items;
    /* A vertex inside the outline is in no ear, and stays on the face. */
    for (int kept = wide->corners.count, inside = 0; kept > MIN_CORNERS && kept + inside > KEPT_CORNERS;
         kept--) {
        int flattest = 0;
        double least = INFINITY;
        for (int i = 0; i < wide->corners.count; i++) {
            double height = corners[i].is_kept ? prominence(hull, wide, i) : INFINITY;
            if (height < least) {
                least = height;
                flattest = i;
            }
        }
        corners[flattest].is_kept = false;
        inside += least <= 0;
    }
    for (int i = 0; i < wide->corners.count; i++) {
        double drop = corners[i].is_kept ? 0 : FOLD * dn_max(prominence(hull, wide, i), 0);
        hull->vertices[corners[i].vertex] =
            v3_mul_add(hull->vertices[corners[i].vertex], wide->normal, -drop);
    }
}

/* Returns false if it had no wide face, or is left as it was. */
static bool bevel(dn_context *context, const dn_decomposition_input *input, dn_polytope *hull)
{
    dn_polytope bevelled = {0};
    for (int i = 0; i < MAX_BEVELS; i++) {
        face wide = find_wide_face(context, i == 0 ? hull : &bevelled);
        if (wide.corners.count > 0) {
            dn_polytope folded = i == 0 ? *hull : bevelled;
            folded.vertices =
                dn_duplicate(context, folded.vertices, (size_t)folded.vertex_count, sizeof(vec3));
            fold_ears(&folded, &wide);
            dn_polytope_release(context, &bevelled);
            bevelled = dn_polytope_of(context, folded.vertices, folded.vertex_count);
            dn_release(context, folded.vertices);
        }
        dn_release(context, wide.corners.items);
        if (wide.corners.count == 0)
            break;
    }
    bool admitted = dn_hull_is_admitted(context, input, &bevelled);
    if (admitted)
        *hull = bevelled;
    else
        dn_polytope_release(context, &bevelled);
    return admitted;
}

void dn_bevel_wide_faces(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces)
{
    if (pieces->count == 0)
        return;
    dn_pieces trial = {dn_duplicate(context, pieces->items, (size_t)pieces->count, sizeof(dn_piece)),
                       pieces->count, pieces->count};
    bool changed = false;
    for (int i = 0; i < trial.count; i++)
        if (trial.items[i].primitive.kind == DN_HULL_MESH)
            changed |= bevel(context, input, &trial.items[i].hull);
    bool holds = changed && dn_pieces_contain_mesh(context, input, &trial);
    for (int i = 0; i < trial.count; i++) {
        dn_polytope *hull = &pieces->items[i].hull, *bevelled = &trial.items[i].hull;
        if (hull->vertices != bevelled->vertices)
            dn_polytope_release(context, holds ? hull : bevelled);
        if (holds)
            *hull = *bevelled;
    }
    dn_release(context, trial.items);
}
