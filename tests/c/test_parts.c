/* Part segmentation on the example meshes and on single components like a scan's, each in random poses and
 * sizes. */
#include "colliders/parts/parts.h"
#include "core/geometry/rounded_hull.h"
#include "core/math/random.h"
#include "support_check.h"
#include "support_context.h"
#include "support_soup.h"

#include <dunnage/mesh_file.h>

#include <stdio.h>
#include <string.h>

enum {
    POSES = 3
};

/* A mesh and its parts. What is asserted is first taken back to the pose and size of `original`. */
typedef struct posed {
    const dn_mesh *original;
    dn_mesh *mesh;
    mat3 rotation;
    double scale;
    vec3 shift;
    dn_parts parts;
} posed;

static vec3 unposed(const posed *p, vec3 point)
{
    return v3_scale(m3_mul_transposed(&p->rotation, v3_sub(point, p->shift)), 1 / p->scale);
}

static double cosine(const posed *p, const dn_part *part, vec3 direction)
{
    return v3_dot(m3_mul_transposed(&p->rotation, part->direction), direction);
}

static void assert_ball_passes(dn_context *context, const posed *p, const dn_part *part)
{
    const dn_opening *o = &part->opening;
    double unit = dn_aabb_longest_side(p->mesh->box);
    vec3 *vertices = DN_NEW(context, vec3, p->mesh->vertex_count);
    for (int i = 0; i < p->mesh->vertex_count; i++)
        vertices[i] = v3_scale(v3_sub(p->mesh->vertices[i], o->mouth), 1 / unit);
    dn_bvh bvh;
    dn_bvh_build(context, &bvh, vertices, (const uint32_t(*)[3])p->mesh->triangles, NULL,
                 p->mesh->triangle_count);
    double end = o->through ? -o->depth : o->width / 2 - o->depth;
    vec3 path[2] = {v3_scale(part->direction, dn_max(end, 0) / unit), v3_scale(part->direction, end / unit)};
    dn_rounded_hull ball = dn_rounded_hull_of(context, path, 2, o->width / 2 / unit);
    assert_true(o->width > 0 && o->length >= o->width && o->depth > 0);
    assert_true(dn_rounded_hull_clears_bvh(&ball, &bvh));
}

/* Drops the names, and checks what holds for every part. */
static posed analyse(dn_context *context, const dn_mesh *mesh, int pose)
{
    uint64_t random = (uint64_t)pose;
    posed p = {.original = mesh, .rotation = m3_from_degrees(v3_scale(dn_random_vector(&random), 180))};
    p.scale = pow(100, pose % 3 - 1);
    p.shift = v3_scale(dn_random_vector(&random), p.scale);
    vec3 *vertices = DN_NEW(context, vec3, mesh->vertex_count);
    for (int i = 0; i < mesh->vertex_count; i++)
        vertices[i] = v3_mul_add(p.shift, m3_mul(&p.rotation, mesh->vertices[i]), p.scale);
    p.mesh = dn_mesh_build(context, &(dn_mesh_def){.size = sizeof(dn_mesh_def),
                                                   .vertices = vertices->at,
                                                   .vertex_count = (size_t)mesh->vertex_count,
                                                   .triangles = mesh->triangles[0],
                                                   .triangle_count = (size_t)mesh->triangle_count});
    assert_int_equal(p.mesh->triangle_count, mesh->triangle_count);
    p.parts = dn_find_parts(context, p.mesh);
    for (int i = 0; i < p.parts.count; i++) {
        const dn_part *part = &p.parts.items[i];
        assert_true(part->triangles.count > 0 && (i == 0 || part[-1].kind <= part->kind));
        for (int k = 1; k < part->triangles.count; k++)
            assert_true(part->triangles.items[k - 1] < part->triangles.items[k]);
        assert_true(part->size.x >= part->size.y && part->size.y >= part->size.z);
        assert_within(v3_length(part->direction), 1, 1e-9);
        if (part->kind >= DN_PART_LOOP && part->kind <= DN_PART_SLOT)
            assert_ball_passes(context, &p, part);
    }
    return p;
}

/* The names of all parts but the faces. */
static void assert_parts(const posed *p, const char *expected)
{
    char names[512] = "";
    for (int i = 0; i < p->parts.count && p->parts.items[i].kind != DN_PART_FACE; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? " " : "",
                 p->parts.items[i].name);
    assert_string_equal(names, expected);
}

static const dn_part *named(const posed *p, const char *name)
{
    const dn_part *part = NULL;
    for (int i = 0; i < p->parts.count; i++)
        part = strcmp(p->parts.items[i].name, name) == 0 ? &p->parts.items[i] : part;
    assert_non_null(part);
    return part;
}

static void assert_spans(const posed *p, const char *name, int axis, double low, double high, double slack)
{
    const dn_part *part = named(p, name);
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < 3 * part->triangles.count; i++)
        box = dn_aabb_with(box, dn_mesh_corner(p->original, part->triangles.items[i / 3], i % 3));
    assert_within(box.low.at[axis], low, slack);
    assert_within(box.high.at[axis], high, slack);
}

/* The found handle has nothing but triangles of the file's parts with this in their name, and most of them.
 */
static void assert_handle_is(const posed *p, const char *word, double min_fraction)
{
    const dn_mesh *mesh = p->original;
    const dn_indices *found = &named(p, "handle")->triangles;
    int expected = 0;
    for (int i = 0; i < mesh->triangle_count; i++)
        expected += strstr(mesh->part_names[mesh->triangle_parts[i]], word) != NULL;
    for (int i = 0; i < found->count; i++)
        assert_non_null(strstr(mesh->part_names[mesh->triangle_parts[found->items[i]]], word));
    assert_true(found->count >= min_fraction * expected);
}

static void in_each_pose(dn_context *context, const char *name, void (*check)(const posed *))
{
    char path[1024];
    snprintf(path, sizeof path, DN_TEST_DATA "/tasks/%s", name);
    dn_mesh_file *file;
    dn_mesh_file_info info = {.size = sizeof info};
    assert_int_equal(dn_mesh_file_read(path, NULL, NULL, &file, NULL), DN_OK);
    dn_mesh_file_get_info(file, &info);
    for (int pose = 0; pose < POSES; pose++) {
        posed p = analyse(context, info.mesh, pose);
        check(&p);
    }
    dn_mesh_file_destroy(file);
}

static void check_whisk(const posed *p)
{
    assert_parts(p, "handle cluster");
    assert_handle_is(p, "handle", 1);
}

static void check_mug(const posed *p)
{
    assert_parts(p, "handle loop container");
    assert_handle_is(p, "handle", 0.9);
    assert_within(named(p, "container")->opening.width / p->scale, 0.075, 0.0005);
    assert_spans(p, "container", 2, 0.004, 0.095, 1e-6);
    assert_true(cosine(p, named(p, "face"), v3(0, 0, -1)) > 0.9999);
}

static void check_plate(const posed *p)
{
    assert_parts(p, "hole");
    const dn_part *hole = named(p, "hole");
    vec3 mouth = unposed(p, hole->opening.mouth);
    assert_true(hole->opening.through && fabs(cosine(p, hole, v3(0, 0, 1))) > 0.999999);
    assert_within(hole->opening.width / p->scale, 0.01, 0.00005);
    assert_within(hole->opening.depth / p->scale, 0.01, 0.00005);
    assert_within(hypot(mouth.x, mouth.y), 0, 0.00001);
}

static void check_drawer(const posed *p)
{
    assert_parts(p, "handle loop container");
    assert_within(named(p, "handle")->size.x / p->scale, 0.16, 0.001);
    assert_true(named(p, "handle")->size.y / p->scale < 0.05);
    assert_true(cosine(p, named(p, "face"), v3(0, 0, -1)) > 0.9999);
}

static void the_examples_have_their_parts_in_any_pose(dn_context *context)
{
    in_each_pose(context, "whisk.obj", check_whisk);
    in_each_pose(context, "mug.obj", check_mug);
    in_each_pose(context, "plate.obj", check_plate);
    in_each_pose(context, "drawer.obj", check_drawer);
}

/* Shapes as signed distances, within the cube from -1 to 1. */
typedef double (*field)(vec3 p);

static double rod(vec3 p, vec3 a, vec3 b, double radius)
{
    vec3 ab = v3_sub(b, a);
    return v3_distance(p, v3_mul_add(a, ab, dn_clamp(v3_dot(v3_sub(p, a), ab) / v3_dot(ab, ab), 0, 1))) -
           radius;
}

static double block(vec3 p, vec3 centre, vec3 half)
{
    return dn_max(fabs(p.x - centre.x) - half.x,
                  dn_max(fabs(p.y - centre.y) - half.y, fabs(p.z - centre.z) - half.z));
}

static double drum(vec3 p, double x, double radius, double low, double high)
{
    return dn_max(sqrt((p.x - x) * (p.x - x) + p.y * p.y) - radius, dn_max(low - p.z, p.z - high));
}

/* A torus about the y axis. */
static double ring(vec3 p, vec3 centre, double radius, double wire)
{
    p = v3_sub(p, centre);
    return v3_length(v3(sqrt(p.x * p.x + p.z * p.z) - radius, p.y, 0)) - wire;
}

static double ball(vec3 p)
{
    return v3_length(p) - 0.8;
}

static double bare_ring(vec3 p)
{
    return ring(p, v3(0, 0, 0), 0.7, 0.12);
}

static double cup(vec3 p)
{
    double outside = dn_min(drum(p, -0.3, 0.55, -0.6, 0.6), ring(p, v3(0.35, 0, 0.1), 0.33, 0.07));
    return dn_max(outside, -drum(p, -0.3, 0.47, -0.5, 1));
}

static double pot(vec3 p)
{
    double ears = dn_min(ring(v3(p.x, p.z, p.y), v3(0.6, 0.2, 0), 0.22, 0.05),
                         ring(v3(p.x, p.z, p.y), v3(-0.6, 0.2, 0), 0.22, 0.05));
    return dn_max(dn_min(drum(p, 0, 0.55, -0.4, 0.4), ears), -drum(p, 0, 0.47, -0.3, 1));
}

static double pan(vec3 p)
{
    double outside = dn_min(drum(p, -0.5, 0.42, -0.2, 0.1), rod(p, v3(-0.1, 0, 0), v3(0.85, 0, 0.25), 0.06));
    return dn_max(outside, -drum(p, -0.5, 0.35, -0.13, 1));
}

static double flask(vec3 p)
{
    double outside = dn_min(drum(p, 0, 0.45, -0.9, 0.4), drum(p, 0, 0.2, 0, 0.8));
    return dn_max(outside, -dn_min(drum(p, 0, 0.38, -0.8, 0.3), drum(p, 0, 0.13, 0, 1)));
}

static double hammer(vec3 p)
{
    return dn_min(rod(p, v3(-0.85, 0, 0), v3(0.7, 0, 0), 0.08),
                  block(p, v3(0.75, 0.05, 0), v3(0.13, 0.35, 0.13)));
}

static double screwdriver(vec3 p)
{
    return dn_min(rod(p, v3(-0.8, 0, 0), v3(-0.25, 0, 0), 0.13), rod(p, v3(-0.3, 0, 0), v3(0.9, 0, 0), 0.04));
}

static double table_fork(vec3 p)
{
    double distance =
        dn_min(rod(p, v3(-0.88, 0, 0), v3(0.2, 0, 0), 0.07), block(p, v3(0.3, 0, 0), v3(0.1, 0.28, 0.04)));
    for (int i = 0; i < 4; i++)
        distance = dn_min(distance, rod(p, v3(0.3, 0.16 * i - 0.24, 0), v3(0.9, 0.16 * i - 0.24, 0), 0.04));
    return distance;
}

static double lid(vec3 p)
{
    return dn_min(dn_min(drum(p, 0, 0.85, -0.1, 0), drum(p, 0, 0.07, -0.05, 0.25)),
                  v3_distance(p, v3(0, 0, 0.3)) - 0.16);
}

static double clevis(vec3 p)
{
    return dn_max(block(p, v3(0, 0, 0), v3(0.8, 0.5, 0.3)), -block(p, v3(0.7, 0, 0), v3(0.5, 0.15, 1)));
}

static double socket_block(vec3 p)
{
    return dn_max(block(p, v3(0, 0, 0), v3(0.8, 0.6, 0.4)), -drum(p, 0.3, 0.2, -0.1, 1));
}

/* Always from the inner end, so that neighbouring cells get the very same point. */
static vec3 crossing(const vec3 *points, const double *values, int in, int out)
{
    return v3_lerp(points[in], points[out], values[in] / (values[in] - values[out]));
}

static void add_tetrahedron(soup *s, const vec3 *points, const double *values, const int corners[4])
{
    int in[4], out[4], ins = 0, outs = 0;
    for (int k = 0; k < 4; k++)
        *(values[corners[k]] < 0 ? &in[ins++] : &out[outs++]) = corners[k];
    vec3 cut[4];
    for (int k = 0; k < ins * outs; k++)
        cut[k] = crossing(points, values, in[k / outs], out[k % outs]);
    for (int k = 0; k + 2 < ins * outs; k++)
        soup_add_triangle(s, cut[k], cut[k + 1], cut[k + 2]);
}

/* Meshes one component by marching tetrahedra. */
static dn_mesh *scan(field shape)
{
    enum {
        CELLS = 48
    };
    static const int tetrahedra[6][4] = {{0, 1, 3, 7}, {0, 1, 5, 7}, {0, 2, 3, 7},
                                         {0, 2, 6, 7}, {0, 4, 5, 7}, {0, 4, 6, 7}};
    soup s = {0};
    for (int cell = 0; cell < CELLS * CELLS * CELLS; cell++) {
        int at[3] = {cell % CELLS, cell / CELLS % CELLS, cell / CELLS / CELLS};
        vec3 points[8];
        double values[8];
        for (int k = 0; k < 8; k++) {
            for (int axis = 0; axis < 3; axis++)
                points[k].at[axis] = 2.0 * (at[axis] + (k >> axis & 1)) / CELLS - 1.00137;
            values[k] = shape(points[k]);
        }
        for (int k = 0; k < 6; k++)
            add_tetrahedron(&s, points, values, tetrahedra[k]);
    }
    dn_mesh *mesh = soup_finish(&s);
    assert_int_equal(mesh->component_count, 1);
    return mesh;
}

typedef struct specimen {
    field shape;
    const char *parts;
    const char *main_part; /* which runs from `low` to `high` along `axis` */
    double low, high;
    int axis;
    bool upright; /* it stands on -z */
} specimen;

static void single_components_have_their_parts(dn_context *context)
{
    const specimen specimens[] = {
        {ball, "", NULL, 0, 0, 0, false},
        {bare_ring, "loop", "loop", -0.82, 0.82, 0, false},
        {cup, "handle loop container", "handle", 0.25, 0.75, 0, true},
        {pot, "handle handle_2 loop loop_2 container", "container", -0.3, 0.4, 2, true},
        {pan, "handle container", "handle", -0.08, 0.91, 0, true},
        {flask, "container", "container", -0.8, 0.8, 2, true},
        {hammer, "handle", "handle", -0.93, 0.62, 0, false},
        {screwdriver, "handle", "handle", -0.93, -0.15, 0, false},
        {table_fork, "handle cluster", "handle", -0.95, 0.2, 0, false},
        {lid, "handle", "handle", 0, 0.46, 2, true},
        {clevis, "slot", "slot", 0.2, 0.8, 0, false},
        {socket_block, "hole", "hole", -0.1, 0.4, 2, false},
    };
    for (int i = 0; i < (int)(sizeof specimens / sizeof *specimens); i++) {
        const specimen *s = &specimens[i];
        dn_mesh *mesh = scan(s->shape);
        posed p = analyse(context, mesh, i);
        assert_parts(&p, s->parts);
        if (s->main_part)
            assert_spans(&p, s->main_part, s->axis, s->low, s->high, 0.06);
        else
            assert_int_equal(p.parts.count, 0);
        if (s->upright)
            assert_true(cosine(&p, named(&p, "face"), v3(0, 0, -1)) > 0.999);
        dn_mesh_destroy(mesh);
    }
}

static void plain_things_have_only_faces(dn_context *context)
{
    const vec3 sides[] = {v3(1, 1, 1), v3(3, 2, 1), v3(1, 1, 0.01), v3(1, 0.08, 0.05)};
    for (int i = 0; i < 4; i++) {
        soup s = {0};
        soup_add_box(&s, v3(0, 0, 0), sides[i]);
        dn_mesh *mesh = soup_finish(&s);
        posed p = analyse(context, mesh, i);
        assert_parts(&p, "");
        assert_int_equal(named(&p, "face")->triangles.count, 2);
        assert_true(i == 0 ? p.parts.count == 6 : fabs(cosine(&p, named(&p, "face"), v3(0, 0, 1))) > 0.9999);
        dn_mesh_destroy(mesh);
    }
}

static void sheets_hold_and_stand_too(dn_context *context)
{
    soup s = {0};
    soup_add_box(&s, v3(0, 0, 0), v3(3, 2, 1));
    soup_remove(&s, 10, 2);
    dn_mesh *tray = soup_finish(&s);
    posed p = analyse(context, tray, 1);
    assert_parts(&p, "container");
    assert_within(named(&p, "container")->opening.width / p.scale, 2, 0.02);
    assert_true(cosine(&p, named(&p, "face"), v3(0, 0, -1)) > 0.9999);
    dn_mesh_destroy(tray);

    soup_add_triangle(&s, v3(0, 0, 0), v3(1, 0, 0), v3(0, 1, 0));
    dn_mesh *triangle = soup_finish(&s);
    p = analyse(context, triangle, 2);
    assert_parts(&p, "");
    assert_int_equal(p.parts.count, 2);
    dn_mesh_destroy(triangle);
}

static void a_gear_has_teeth_and_a_prism_has_none(dn_context *context)
{
    for (int toothed = 0; toothed < 2; toothed++) {
        soup s = {0};
        soup_add_rod(&s, v3(0, 0, 0), v3(0, 0, 0.3), 1, toothed ? 48 : 8, true);
        for (int i = 0; i < 16 * toothed; i++) {
            vec3 foot = v3(1.05 * cos(i * DN_PI / 8), 1.05 * sin(i * DN_PI / 8), 0);
            soup_add_rod(&s, foot, v3(foot.x, foot.y, 0.3), 0.11, 8, true);
        }
        dn_mesh *mesh = soup_finish(&s);
        posed p = analyse(context, mesh, 4);
        assert_parts(&p, toothed ? "cluster" : "");
        dn_mesh_destroy(mesh);
    }
}

static double pegboard(vec3 p)
{
    double distance = block(p, v3(0, 0, 0), v3(0.92, 0.7, 0.2));
    for (int row = 0; row < 3; row++)
        for (int i = 0; i < 4; i++)
            distance =
                dn_max(distance, -drum(v3(p.x, p.y - 0.32 * (row - 1), p.z), 0.4 * i - 0.6, 0.12, -1, 1));
    return distance;
}

static void rows_of_holes_are_no_cluster(dn_context *context)
{
    dn_mesh *mesh = scan(pegboard);
    posed p = analyse(context, mesh, 5);
    assert_parts(&p, "hole hole_2 hole_3 hole_4 hole_5 hole_6 hole_7 hole_8 hole_9 hole_10 hole_11 hole_12");
    dn_mesh_destroy(mesh);
}

static void missing_triangles_change_no_part(dn_context *context)
{
    dn_mesh *whole = scan(cup);
    soup s = {0};
    uint64_t random = 1;
    for (int i = 0; i < whole->triangle_count; i++)
        if (dn_random_below(&random, 20) != 0)
            soup_add_triangle(&s, dn_mesh_corner(whole, i, 0), dn_mesh_corner(whole, i, 1),
                              dn_mesh_corner(whole, i, 2));
    dn_mesh *torn = soup_finish(&s);
    posed p = analyse(context, torn, 6);
    assert_parts(&p, "handle loop container");
    assert_spans(&p, "handle", 0, 0.25, 0.75, 0.06);
    dn_mesh_destroy(whole);
    dn_mesh_destroy(torn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_unit_test(the_examples_have_their_parts_in_any_pose),
        context_unit_test(single_components_have_their_parts),
        context_unit_test(plain_things_have_only_faces),
        context_unit_test(sheets_hold_and_stand_too),
        context_unit_test(a_gear_has_teeth_and_a_prism_has_none),
        context_unit_test(rows_of_holes_are_no_cluster),
        context_unit_test(missing_triangles_change_no_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
