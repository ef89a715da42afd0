/* Quickhull, with a floating-point filter in front of exact integer predicates. */
#include "core/geometry/quickhull.h"

__extension__ typedef __int128 int128;

#define LATTICE 0x1p36

/* This bounds the rounding error of a height, given that no normal is worse conditioned than 1e3. */
#define FILTER_EPSILON 1e-10

static vec3 snap(vec3 point)
{
    const double shifter = 0x1.8p52 / LATTICE;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = (point.at[axis] + shifter) - shifter;
    return point;
}

static void exact_cross(vec3 a, vec3 b, int128 cross[3])
{
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        cross[i] = (int128)(int64_t)(a.at[j] * LATTICE) * (int64_t)(b.at[k] * LATTICE) -
                   (int128)(int64_t)(a.at[k] * LATTICE) * (int64_t)(b.at[j] * LATTICE);
    }
}

static bool orient3d_exact(vec3 a, vec3 b, vec3 c, vec3 point)
{
    int128 normal[3], height = 0;
    exact_cross(v3_sub(b, a), v3_sub(c, a), normal);
    for (int i = 0; i < 3; i++)
        height += normal[i] * (int64_t)((point.at[i] - a.at[i]) * LATTICE);
    return height > 0;
}

static vec3 accurate_cross(vec3 a, vec3 b)
{
    vec3 cross = v3_cross(a, b);
    if (v3_dot(cross, cross) > 1e-6 * v3_dot(a, a) * v3_dot(b, b))
        return cross;
    int128 exact[3];
    exact_cross(a, b, exact);
    return v3_scale(v3((double)exact[0], (double)exact[1], (double)exact[2]), 1 / (LATTICE * LATTICE));
}

static bool is_visible(const dn_quickhull *hull, const dn_quickhull_face *face, vec3 point)
{
    double height = dn_plane_distance(face->plane, point);
    if (fabs(height) > FILTER_EPSILON)
        return height > 0;
    const dn_quickhull_point *p = hull->points.items;
    return orient3d_exact(p[face->vertex[0]].at, p[face->vertex[1]].at, p[face->vertex[2]].at, point);
}

static int add_face(dn_context *context, dn_quickhull *hull, int a, int b, int c)
{
    dn_quickhull_point *p = hull->points.items;
    vec3 cross = accurate_cross(v3_sub(p[b].at, p[a].at), v3_sub(p[c].at, p[a].at));
    double length = v3_length(cross);
    dn_quickhull_face face = {.vertex = {a, b, c},
                              .plane = dn_plane_through(p[a].at, v3_scale(cross, 1 / length)),
                              .area = length / 2,
                              .outside_set = -1,
                              .alive = true};
    for (int i = 0; i < 3; i++) {
        hull->vertex_count += p[face.vertex[i]].face < 0;
        p[face.vertex[i]].face = hull->faces.count;
    }
    DN_PUSH(context, hull->faces, face);
    return hull->faces.count - 1;
}

/* Puts a point in the outside set of the face, from `first_face` on, that it is highest above. */
static void assign_to_outside_set(dn_quickhull *hull, int index, int first_face)
{
    dn_quickhull_point *point = &hull->points.items[index];
    dn_quickhull_face *best = NULL;
    double height = hull->slack;
    for (int i = first_face; i < hull->faces.count; i++) {
        double here = dn_plane_distance(hull->faces.items[i].plane, point->at);
        if (here > height) {
            height = here;
            best = &hull->faces.items[i];
        }
    }
    if (!best || (height <= FILTER_EPSILON && !is_visible(hull, best, point->at)))
        return;
    int *link = &best->outside_set;
    if (best->outside_set < 0 || height > best->outside_height)
        best->outside_height = height;
    else
        link = &hull->points.items[best->outside_set].next;
    point->next = *link;
    *link = index;
}

/* Returns the point farthest from `origin`, ignoring offsets along the two unit or zero vectors. */
static int farthest(const dn_quickhull *hull, vec3 origin, vec3 first, vec3 second, double *distance)
{
    int best = 0;
    double best_distance2 = -1;
    for (int i = 0; i < hull->points.count; i++) {
        vec3 offset = v3_sub(hull->points.items[i].at, origin);
        offset =
            v3_mul_add(v3_mul_add(offset, first, -v3_dot(offset, first)), second, -v3_dot(offset, second));
        if (v3_dot(offset, offset) > best_distance2) {
            best_distance2 = v3_dot(offset, offset);
            best = i;
        }
    }
    *distance = sqrt(best_distance2);
    return best;
}

static bool find_tetrahedron(const dn_quickhull *hull, int corner[4])
{
    const dn_quickhull_point *p = hull->points.items;
    const vec3 none = v3(0, 0, 0);
    double distance = 0;
    corner[0] = farthest(hull, p[0].at, none, none, &distance);
    vec3 origin = p[corner[0]].at;
    corner[1] = farthest(hull, origin, none, none, &distance);
    vec3 along = v3_sub(p[corner[1]].at, origin);
    corner[2] = farthest(hull, origin, v3_normalize(along), none, &distance);
    vec3 normal = v3_normalize(accurate_cross(along, v3_sub(p[corner[2]].at, origin)));
    along = v3_normalize(along);
    corner[3] = farthest(hull, origin, along, v3_cross(normal, along), &distance);
    if (distance <= FILTER_EPSILON || v3_dot(normal, normal) == 0)
        return false;
    if (v3_dot(normal, v3_sub(p[corner[3]].at, origin)) > 0) {
        int swapped = corner[1];
        corner[1] = corner[2];
        corner[2] = swapped;
    }
    return true;
}

bool dn_quickhull_init(dn_context *context, dn_quickhull *hull, const vec3 *points, int count, double slack)
{
    static const int corners[4][3] = {{0, 1, 2}, {1, 0, 3}, {2, 1, 3}, {0, 2, 3}};
    static const int neighbours[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    DN_RESERVE(context, hull->points, count);
    for (int i = 0; i < count; i++)
        hull->points.items[i] = (dn_quickhull_point){snap(points[i]), -1, -1};
    hull->points.count = count;
    hull->faces.count = hull->vertex_count = 0;
    hull->slack = slack;
    int corner[4];
    if (count < 4 || !find_tetrahedron(hull, corner))
        return false;
    for (int f = 0; f < 4; f++) {
        add_face(context, hull, corner[corners[f][0]], corner[corners[f][1]], corner[corners[f][2]]);
        for (int i = 0; i < 3; i++)
            hull->faces.items[f].neighbour[i] = neighbours[f][i];
    }
    for (int i = 0; i < count; i++)
        assign_to_outside_set(hull, i, 0);
    return true;
}

/* Deletes the faces visible from the point. Lists them, and the horizon's edges as 3 face + side. */
static void remove_visible_faces(dn_context *context, dn_quickhull *hull, vec3 point, int first)
{
    dn_quickhull_face *faces = hull->faces.items;
    hull->visit++;
    hull->visible.count = hull->horizon.count = 0;
    faces[first].alive = false;
    DN_PUSH(context, hull->visible, first);
    for (int i = 0; i < hull->visible.count; i++) {
        int index = hull->visible.items[i];
        for (int side = 0; side < 3; side++) {
            dn_quickhull_point *vertex = &hull->points.items[faces[index].vertex[side]];
            hull->vertex_count -= vertex->face >= 0;
            vertex->face = -1;
            dn_quickhull_face *other = &faces[faces[index].neighbour[side]];
            if (!other->alive)
                continue;
            if (other->visit != hull->visit && is_visible(hull, other, point)) {
                other->alive = false;
                DN_PUSH(context, hull->visible, faces[index].neighbour[side]);
            } else {
                other->visit = hull->visit;
                DN_PUSH(context, hull->horizon, 3 * index + side);
            }
        }
    }
}

static void join_horizon(dn_context *context, dn_quickhull *hull, int apex)
{
    int first_new = hull->faces.count;
    for (int i = 0; i < hull->horizon.count; i++) {
        const dn_quickhull_face *old = &hull->faces.items[hull->horizon.items[i] / 3];
        int side = hull->horizon.items[i] % 3;
        int from = old->vertex[side], to = old->vertex[(side + 1) % 3], outer = old->neighbour[side];
        int added = add_face(context, hull, from, to, apex);
        dn_quickhull_face *other = &hull->faces.items[outer];
        other->neighbour[other->vertex[0] == to ? 0 : other->vertex[1] == to ? 1 : 2] = added;
        hull->faces.items[added].neighbour[0] = outer;
    }
    dn_quickhull_face *faces = hull->faces.items;
    for (int i = first_new; i < hull->faces.count; i++)
        hull->points.items[faces[i].vertex[0]].face = i;
    for (int i = first_new; i < hull->faces.count; i++) {
        int following = hull->points.items[faces[i].vertex[1]].face;
        faces[i].neighbour[1] = following;
        faces[following].neighbour[2] = i;
    }
}

static void add_vertex(dn_context *context, dn_quickhull *hull, int apex, int face)
{
    int first_new = hull->faces.count;
    remove_visible_faces(context, hull, hull->points.items[apex].at, face);
    join_horizon(context, hull, apex);
    for (int i = 0; i < hull->visible.count; i++) {
        for (int index = hull->faces.items[hull->visible.items[i]].outside_set, next = 0; index >= 0;
             index = next) {
            next = hull->points.items[index].next;
            if (index != apex)
                assign_to_outside_set(hull, index, first_new);
        }
    }
}

void dn_quickhull_insert(dn_context *context, dn_quickhull *hull, vec3 point, int face)
{
    point = snap(point);
    if (!is_visible(hull, &hull->faces.items[face], point))
        return;
    DN_PUSH(context, hull->points, (dn_quickhull_point){point, -1, -1});
    add_vertex(context, hull, hull->points.count - 1, face);
}

bool dn_quickhull_expand(dn_context *context, dn_quickhull *hull, int max_vertices)
{
    for (int first = 0;;) {
        const dn_quickhull_face *faces = hull->faces.items;
        while (first < hull->faces.count && (!faces[first].alive || faces[first].outside_set < 0))
            first++;
        if (first == hull->faces.count)
            return true;
        if (max_vertices > 0 && hull->vertex_count >= max_vertices)
            return false;
        int best = first;
        for (int i = first + 1; max_vertices > 0 && i < hull->faces.count; i++)
            if (faces[i].alive && faces[i].outside_set >= 0 &&
                faces[i].outside_height > faces[best].outside_height)
                best = i;
        add_vertex(context, hull, faces[best].outside_set, best);
    }
}

void dn_quickhull_release(dn_context *context, dn_quickhull *hull)
{
    dn_release(context, hull->points.items);
    dn_release(context, hull->faces.items);
    dn_release(context, hull->visible.items);
    dn_release(context, hull->horizon.items);
    *hull = (dn_quickhull){0};
}

void dn_quickhull_vertices(dn_context *context, const dn_quickhull *hull, dn_point_list *vertices)
{
    vertices->count = 0;
    for (int i = 0; i < hull->points.count; i++)
        if (hull->points.items[i].face >= 0)
            DN_PUSH(context, *vertices, hull->points.items[i].at);
}
