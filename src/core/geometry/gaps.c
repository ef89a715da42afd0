#include "core/geometry/gaps.h"

#include "core/base/union_find.h"
#include "core/math/random.h"

#include <stdlib.h>

enum {
    WIDE_SAMPLES = 96,
    NARROW_SAMPLES = 1500, /* of the triangles, unless that would take a longer stride than the next */
    MAX_STRIDE = 16,
    FAN_RAYS = 5,
    NEIGHBOURS = 6,
    MAX_MARCH = 64
};

/* A gap narrower than both of these is a crack: in metres, and as a fraction of the longest side. */
#define CRACK_WIDTH 5e-4
#define CRACK_FRACTION 0.005

#define OPEN_RADIUS 0.6 /* no gap holds such a ball */

typedef struct finder {
    dn_context *context;
    const dn_space *space;
    double least, limit;
    dn_balls found;
} finder;

static double crack_radius(const dn_space *space)
{
    return dn_min(CRACK_WIDTH / space->frame.unit, CRACK_FRACTION) / 2;
}

static void grow_from(finder *f, vec3 point, vec3 up)
{
    const dn_bvh *bvh = &f->space->bvh;
    if (dn_bvh_nearest(bvh, v3_mul_add(point, up, f->limit), 0.98 * f->limit).triangle < 0)
        return;
    /* It starts as the largest ball that fits, to within a factor of three. */
    double height = f->limit / 3;
    while (height > f->least &&
           dn_bvh_nearest(bvh, v3_mul_add(point, up, height), 0.9 * height).triangle >= 0)
        height /= 3;
    dn_ball ball = dn_ball_at(bvh, v3_mul_add(point, up, height));
    if (dn_ball_sticks(bvh, &ball, f->limit) && ball.nearest.distance > f->least &&
        dn_space_is_open(f->space, ball.centre, &ball.nearest))
        DN_PUSH(f->context, f->found, ball);
}

static void grow_from_triangle(finder *f, int index, double u, double v)
{
    dn_triangle t = dn_bvh_triangle(&f->space->bvh, index);
    vec3 normal = v3_normalize(dn_triangle_normal(&t));
    vec3 point = v3_lerp(t.corner[0], v3_lerp(t.corner[1], t.corner[2], v), u);
    if (v3_length(normal) < 0.5 || dn_space_component(f->space, index)->cavity)
        return;
    grow_from(f, point, normal);
    if (!dn_space_component(f->space, index)->closed)
        grow_from(f, point, v3_scale(normal, -1));
}

/* A countersunk hole is narrowest at a sharp edge, which no face's normal crosses. So balls grow from a fan
 * of directions at each convex edge, from the normal to the triangle's own plane. */
static void grow_from_edges(finder *f, int index)
{
    const dn_bvh *bvh = &f->space->bvh;
    dn_triangle t = dn_bvh_triangle(bvh, index);
    vec3 normal = v3_normalize(dn_triangle_normal(&t));
    for (int k = 0; k < 3 && v3_length(normal) > 0.5; k++) {
        vec3 middle = v3_lerp(t.corner[k], t.corner[(k + 1) % 3], 0.5);
        vec3 out = v3_normalize(v3_cross(v3_sub(t.corner[(k + 1) % 3], t.corner[k]), normal));
        for (int ray = 1; ray <= FAN_RAYS; ray++) {
            double angle = DN_PI / 2 * ray / FAN_RAYS;
            vec3 up = v3_mul_add(v3_scale(normal, cos(angle)), out, sin(angle));
            if (dn_bvh_nearest(bvh, v3_mul_add(middle, up, f->least), 0.995 * f->least).triangle >= 0)
                break;
            grow_from(f, middle, up);
        }
    }
}

static int larger_first(const void *a, const void *b)
{
    const dn_ball *first = a, *second = b;
    double difference = second->nearest.distance - first->nearest.distance;
    for (int axis = 0; axis < 3 && difference == 0; axis++)
        difference = second->centre.at[axis] - first->centre.at[axis];
    return (difference > 0) - (difference < 0);
}

dn_balls dn_find_wide_gaps(dn_context *context, const dn_space *space, double least)
{
    finder f = {context, space, least, .limit = OPEN_RADIUS};
    const dn_mesh *mesh = space->mesh;
    double area = 0, passed = 0;
    for (int t = 0; t < mesh->triangle_count; t++)
        area += v3_length(dn_mesh_area_normal(mesh, t));
    uint64_t random = 0;
    for (int t = 0, taken = 0; t < mesh->triangle_count && least < OPEN_RADIUS; t++) {
        passed += v3_length(dn_mesh_area_normal(mesh, t));
        for (; taken + 0.5 < WIDE_SAMPLES * passed / area; taken++) {
            double u = sqrt(dn_random_uniform(&random));
            grow_from_triangle(&f, t, u, dn_random_uniform(&random));
        }
    }
    if (f.found.count > 1)
        qsort(f.found.items, (size_t)f.found.count, sizeof *f.found.items, larger_first);
    return f.found;
}

dn_balls dn_find_narrow_gaps(dn_context *context, const dn_space *space, double limit)
{
    finder f = {context, space, crack_radius(space), .limit = dn_min(limit, OPEN_RADIUS)};
    const dn_mesh *mesh = space->mesh;
    if (f.limit <= f.least)
        return f.found;
    /* The sample of each stride is drawn at random, since triangles repeat in patterns. */
    uint64_t random = 0;
    int stride = (int)dn_min(1 + 1.0 * mesh->triangle_count / NARROW_SAMPLES, MAX_STRIDE);
    for (int first = 0; first + stride <= mesh->triangle_count; first += stride) {
        if (first / stride % 256 == 0)
            dn_poll(context);
        int triangle = first + dn_random_below(&random, stride);
        int before = f.found.count;
        grow_from_triangle(&f, triangle, 2.0 / 3, 0.5);
        if (f.found.count == before)
            grow_from_edges(&f, triangle);
    }
    return f.found;
}

/* Returns whether the way between two balls meets no wall and stays in a gap of about their size. */
static bool share_gap(const dn_bvh *bvh, const dn_ball *a, const dn_ball *b)
{
    double least = 0.3 * dn_min(a->nearest.distance, b->nearest.distance);
    double most = 1.25 * dn_max(a->nearest.distance, b->nearest.distance);
    double length = v3_distance(a->centre, b->centre), gone = a->nearest.distance;
    for (int i = 0; i < MAX_MARCH && gone < length - b->nearest.distance; i++) {
        double clearance = dn_bvh_nearest(bvh, v3_lerp(a->centre, b->centre, gone / length), most).distance;
        if (clearance < least || clearance >= most)
            return false;
        gone += dn_max(clearance, length / MAX_MARCH);
    }
    return true;
}

/* Lists the nearest of the first `count` balls, in order, and returns how many it lists. */
static int find_neighbours(const dn_ball *balls, int count, vec3 point, int nearest[NEIGHBOURS + 1])
{
    double distances[NEIGHBOURS + 1];
    int listed = 0;
    for (int i = 0; i < count; i++) {
        double distance = v3_distance2(balls[i].centre, point);
        int place = listed;
        for (; place > 0 && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            nearest[place] = nearest[place - 1];
        }
        distances[place] = distance;
        nearest[place] = i;
        listed += listed < NEIGHBOURS;
    }
    return listed;
}

dn_gaps dn_group_gaps(dn_context *context, const dn_bvh *bvh, dn_balls balls)
{
    dn_ball *kept = DN_NEW(context, dn_ball, balls.count);
    int count = 0, nearest[NEIGHBOURS + 1];
    for (int i = 0; i < balls.count; i++)
        if (find_neighbours(kept, count, balls.items[i].centre, nearest) == 0 ||
            v3_distance(kept[nearest[0]].centre, balls.items[i].centre) > balls.items[i].nearest.distance / 2)
            kept[count++] = balls.items[i];
    uint32_t *sets = dn_union_find_create(context, (size_t)count);
    for (int i = 0; i < count; i++) {
        dn_poll(context);
        for (int k = find_neighbours(kept, i, kept[i].centre, nearest) - 1; k >= 0; k--)
            if (dn_union_find_root(sets, (uint32_t)i) != dn_union_find_root(sets, (uint32_t)nearest[k]) &&
                share_gap(bvh, &kept[i], &kept[nearest[k]]))
                dn_union_find_join(sets, (uint32_t)i, (uint32_t)nearest[k]);
    }
    dn_gaps gaps = {0};
    int *gap_of = DN_NEW(context, int, count);
    for (int i = 0; i < count; i++) {
        uint32_t first = dn_union_find_root(sets, (uint32_t)i);
        if (first == (uint32_t)i) {
            gap_of[i] = gaps.count;
            DN_PUSH(context, gaps, (dn_balls){0});
        }
        DN_PUSH(context, gaps.items[gap_of[first]], kept[i]);
    }
    dn_release(context, gap_of);
    dn_release(context, sets);
    dn_release(context, kept);
    return gaps;
}
