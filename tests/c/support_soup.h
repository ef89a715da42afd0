/* Builds test meshes out of simple solids, each with vertices of its own. */
#ifndef TESTS_SUPPORT_SOUP_H
#define TESTS_SUPPORT_SOUP_H

#include "core/geometry/mesh.h"

typedef struct soup {
    vec3 (*corners)[3];
    uint32_t *parts;
    int count, capacity;
    uint32_t part; /* of the triangles added next; below 4 */
} soup;

void soup_add_triangle(soup *s, vec3 a, vec3 b, vec3 c);
void soup_add_quad(soup *s, vec3 a, vec3 b, vec3 c, vec3 d);

/* Adds twelve triangles, two each for -x, +x, -y, +y, -z and +z. */
void soup_add_box(soup *s, vec3 low, vec3 high);

/* Adds the walls of a regular prism, then its two ends if `capped`. */
void soup_add_rod(soup *s, vec3 from, vec3 to, double radius, int sides, bool capped);

void soup_turn_over(soup *s, int first, int count);
void soup_remove(soup *s, int first, int count);

/* A fixed rotation about the origin that lines up with no axis. */
vec3 skewed(vec3 point);
void soup_pose(soup *s, vec3 shift); /* skews, then shifts */

dn_status soup_try_mesh(const soup *s, const dn_run_def *run, dn_mesh **mesh, dn_error *error);

/* Asserts success, and empties the soup. */
dn_mesh *soup_finish(soup *s);
void soup_clear(soup *s);

#define assert_within(value, expected, slack) check_within(value, expected, slack, __FILE__, __LINE__)
void check_within(double value, double expected, double slack, const char *file, int line);

#endif
