#include "support_soup.h"

#include "support_check.h"

#include <stdlib.h>
#include <string.h>

void soup_add_triangle(soup *s, vec3 a, vec3 b, vec3 c)
{
    if (s->count == s->capacity) {
        s->capacity = 2 * s->capacity + 64;
        s->corners = realloc(s->corners, (size_t)s->capacity * sizeof *s->corners);
        s->parts = realloc(s->parts, (size_t)s->capacity * sizeof *s->parts);
        assert_true(s->corners && s->parts);
    }
    memcpy(s->corners[s->count], (vec3[]){a, b, c}, sizeof *s->corners);
    s->parts[s->count++] = s->part;
}

void soup_add_quad(soup *s, vec3 a, vec3 b, vec3 c, vec3 d)
{
    soup_add_triangle(s, a, b, c);
    soup_add_triangle(s, a, c, d);
}

void soup_add_box(soup *s, vec3 low, vec3 high)
{
    static const int faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    vec3 p[8];
    for (int i = 0; i < 8; i++)
        p[i] = v3(i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z);
    for (int f = 0; f < 6; f++)
        soup_add_quad(s, p[faces[f][0]], p[faces[f][1]], p[faces[f][2]], p[faces[f][3]]);
}

static vec3 spoke(vec3 axis, double radius, int index, int sides)
{
    vec3 u = v3_perpendicular(axis), v = v3_cross(axis, u);
    double angle = 2 * DN_PI * (index % sides) / sides;
    return v3_mul_add(v3_scale(u, radius * cos(angle)), v, radius * sin(angle));
}

void soup_add_rod(soup *s, vec3 from, vec3 to, double radius, int sides, bool capped)
{
    vec3 axis = v3_normalize(v3_sub(to, from));
    for (int i = 0; i < sides; i++) {
        vec3 a = spoke(axis, radius, i, sides), b = spoke(axis, radius, i + 1, sides);
        soup_add_quad(s, v3_add(from, a), v3_add(from, b), v3_add(to, b), v3_add(to, a));
    }
    for (int i = 0; capped && i < 2 * sides; i++) {
        vec3 end = i < sides ? from : to;
        soup_add_triangle(s, end, v3_add(end, spoke(axis, radius, i + (i < sides), sides)),
                          v3_add(end, spoke(axis, radius, i + (i >= sides), sides)));
    }
}

void soup_turn_over(soup *s, int first, int count)
{
    for (int t = first; t < first + count; t++) {
        vec3 second = s->corners[t][1];
        s->corners[t][1] = s->corners[t][2];
        s->corners[t][2] = second;
    }
}

void soup_remove(soup *s, int first, int count)
{
    s->count -= count;
    memmove(s->corners + first, s->corners + first + count, (size_t)(s->count - first) * sizeof *s->corners);
    memmove(s->parts + first, s->parts + first + count, (size_t)(s->count - first) * sizeof *s->parts);
}

vec3 skewed(vec3 point)
{
    vec3 axis = v3_normalize(v3(1, -2, 3));
    double angle = 0.9;
    return v3_mul_add(v3_mul_add(v3_scale(point, cos(angle)), v3_cross(axis, point), sin(angle)), axis,
                      v3_dot(axis, point) * (1 - cos(angle)));
}

void soup_pose(soup *s, vec3 shift)
{
    for (int t = 0; t < s->count; t++)
        for (int i = 0; i < 3; i++)
            s->corners[t][i] = v3_add(skewed(s->corners[t][i]), shift);
}

dn_status soup_try_mesh(const soup *s, const dn_run_def *run, dn_mesh **mesh, dn_error *error)
{
    uint32_t *indices = calloc(3 * (size_t)s->count + 1, sizeof *indices);
    for (int i = 0; i < 3 * s->count; i++)
        indices[i] = (uint32_t)i;
    dn_mesh_def def;
    dn_mesh_def_init(&def, sizeof def);
    def.vertices = (const double *)s->corners;
    def.vertex_count = 3 * (size_t)s->count;
    def.triangles = indices;
    def.triangle_count = (size_t)s->count;
    def.triangle_parts = s->parts;
    def.part_names = (const char *[]){"a", "b", "c", "d"};
    def.part_count = 4;
    dn_status status = dn_mesh_create(&def, run, mesh, error);
    free(indices);
    return status;
}

void soup_clear(soup *s)
{
    free(s->corners);
    free(s->parts);
    *s = (soup){0};
}

dn_mesh *soup_finish(soup *s)
{
    dn_mesh *mesh;
    dn_error error;
    if (soup_try_mesh(s, NULL, &mesh, &error) != DN_OK)
        fail_msg("%s", error.message);
    soup_clear(s);
    return mesh;
}

void check_within(double value, double expected, double slack, const char *file, int line)
{
    if (!(fabs(value - expected) <= slack))
        fail_msg("%s:%d: %.12g is not within %g of %.12g", file, line, value, slack, expected);
}
