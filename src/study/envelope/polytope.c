/* Fits an inner polytope to the ramp's failure boundary, by cutting planes.
 *
 * It starts as the box of the reach along each axis. The vertices that stand farthest out are cut off by
 * planes tangent to the boundary. Then vertices and points of faces are tested, and the rows at each one that
 * fails are tightened, until many in a row hold.
 *
 * Points here have their torque about the centre of the cups, and each axis in units of its reach, so that an
 * off-centre or a narrow grasp is as well conditioned as any other. */
#include "study/envelope/polytope.h"

#include "core/base/sort.h"
#include "core/math/random.h"
#include "study/envelope/probe.h"
#include "study/envelope/vertices.h"

enum {
    AXES = DN_WRENCH_AXES,
    FZ = 2,
    BOX_ROWS = 2 * AXES,
    SCOUTS = 12, /* vertices measured in a round of cutting */
    CUTS = 4,    /* of those, the most that are cut off */
    TRIES = 32,  /* in a round of verifying */
    CLEAN_ROUNDS = 4,
    PATIENT_ROUNDS = 12, /* after which a failure also shrinks the whole */
    MAX_ROUNDS = 60
};

#define TANGENT_ANGLE 0.15 /* rad, between the probes that give a plane */
#define TIGHTENING 0.95    /* the most that is kept of a point that failed */
#define MIN_SIDEWAYS 0.3   /* the part of a row's height that is not pull, from which it is tilted */
#define SHRINKING 0.97
#define MIN_REACH 1e-4 /* a fraction of the suction force */

typedef struct sample {
    dn_wrench6 point;
    double room; /* the fraction of it that the grasp bears */
} sample;

typedef struct fitting {
    const dn_envelope_rig *rig, *rough;
    double units[AXES];
    dn_polytope6 solid;
    uint64_t seed;
    sample samples[TRIES > CUTS *AXES ? TRIES : CUTS *AXES];
} fitting;

static dn_wrench6 wrench_at(const fitting *self, dn_wrench6 point)
{
    for (int k = 0; k < AXES; k++)
        point.at[k] *= self->units[k];
    vec3 force = v3_load(point.at);
    return dn_wrench_from(force, v3_add(v3_load(point.at + 3), v3_cross(self->rig->grasp.cup_centre, force)));
}

static dn_wrench6 point_at(const fitting *self, dn_wrench6 wrench)
{
    vec3 force = v3_load(wrench.at);
    dn_wrench6 point =
        dn_wrench_from(force, v3_sub(v3_load(wrench.at + 3), v3_cross(self->rig->grasp.cup_centre, force)));
    for (int k = 0; k < AXES; k++)
        point.at[k] /= self->units[k];
    return point;
}

static double gauge(const dn_polytope6 *solid, dn_wrench6 point)
{
    double most = 0;
    for (int i = 0; i < solid->count; i++)
        most = dn_max(most, dn_wrench_dot(solid->rows[i], point));
    return most;
}

static void measure(dn_context *context, int index, void *argument)
{
    fitting *self = argument;
    const dn_settled_grasp *grasp = &self->rig->grasp;
    dn_wrench6 wrench = wrench_at(self, self->samples[index].point);
    double load = dn_wrench_load(wrench, grasp->lever),
           reach = dn_probe_ramp(context, self->rough, dn_wrench_scale(wrench, 1 / load)).load;
    self->samples[index].room = dn_max(reach, MIN_REACH * grasp->suction) / load;
}

static void try_sample(dn_context *context, int index, void *argument)
{
    fitting *self = argument;
    sample *tried = &self->samples[index];
    tried->room = 1;
    if (dn_probe_hold(context, self->rig, wrench_at(self, tried->point)))
        return;
    measure(context, index, self);
    tried->room = dn_min(tried->room * SHRINKING, TIGHTENING);
}

/* A push may reach no farther than a pull, which saves the rows for where the grasp is weak. */
static void start_with_box(dn_context *context, fitting *self)
{
    for (int i = 0; i < BOX_ROWS; i++) {
        self->units[i / 2] = 1;
        self->samples[i].point.at[i / 2] = i % 2 ? -1 : 1;
    }
    dn_parallel_for(context, BOX_ROWS, measure, self);
    sample *push = self->samples + 2 * (size_t)FZ, *pull = push + 1;
    push->room = dn_min(push->room, pull->room);
    for (int i = 0; i < BOX_ROWS; i++) {
        self->units[i / 2] = dn_min(self->samples[i].room, self->samples[i ^ 1].room);
        self->solid.rows[i] =
            dn_wrench_scale(self->samples[i].point, self->units[i / 2] / self->samples[i].room);
    }
    self->solid.count = BOX_ROWS;
}

/* Half the time, the vertex is the farthest in some direction, as a planner's optimum is. */
static dn_wrench6 random_vertex(fitting *self)
{
    const dn_polytope6_vertex *vertices = self->solid.vertices.items;
    int best = dn_random_below(&self->seed, self->solid.vertices.count);
    if (dn_random_below(&self->seed, 2) == 0)
        return vertices[best].point;
    dn_wrench6 along = dn_random_unit_wrench(&self->seed);
    for (int i = 0; i < self->solid.vertices.count; i++)
        if (dn_wrench_dot(along, vertices[i].point) > dn_wrench_dot(along, vertices[best].point))
            best = i;
    return vertices[best].point;
}

static dn_wrench6 unit_of(dn_wrench6 point)
{
    return dn_wrench_scale(point, 1 / sqrt(dn_wrench_dot(point, point)));
}

/* Finds five orthonormal vectors perpendicular to `along`. They are random, which keeps the rows in general
 * position. */
static void find_tangents(fitting *self, dn_wrench6 along, dn_wrench6 tangents[AXES - 1])
{
    for (int i = 0; i < AXES - 1; i++) {
        dn_wrench6 next = dn_random_unit_wrench(&self->seed);
        next = dn_wrench_mul_add(next, along, -dn_wrench_dot(next, along));
        for (int k = 0; k < i; k++)
            next = dn_wrench_mul_add(next, tangents[k], -dn_wrench_dot(next, tangents[k]));
        tangents[i] = unit_of(next);
    }
}

/* Adds the plane through the boundary under the vertex and under five points beside it. */
static void add_cutting_plane(dn_context *context, fitting *self, sample vertex)
{
    dn_wrench6 edge = dn_wrench_scale(vertex.point, vertex.room), tangents[AXES - 1];
    double length = sqrt(dn_wrench_dot(edge, edge));
    find_tangents(self, unit_of(edge), tangents);
    for (int i = 0; i < AXES - 1; i++)
        self->samples[i].point = dn_wrench_mul_add(edge, tangents[i], TANGENT_ANGLE * length);
    dn_parallel_for(context, AXES - 1, measure, self);
    dn_wrench6 row = dn_wrench_scale(edge, 1 / (length * length));
    for (int i = 0; i < AXES - 1; i++) {
        double slope =
            (1 / self->samples[i].room - 1) / TANGENT_ANGLE + 1e-6 * dn_random_uniform(&self->seed);
        row = dn_wrench_mul_add(row, tangents[i], dn_clamp(slope, -1, 1) / length);
    }
    self->solid.rows[self->solid.count++] = row;
}

static void cut_to_shape(dn_context *context, fitting *self, int rows)
{
    for (int before = 0; self->solid.count < rows && self->solid.count > before;) {
        before = self->solid.count;
        dn_progress(context, "cutting the polytope", 0.8 + 0.1 * before / rows);
        dn_enumerate_vertices(context, &self->solid);
        sample scouts[SCOUTS];
        for (int i = 0; i < SCOUTS; i++)
            self->samples[i].point = random_vertex(self);
        dn_parallel_for(context, SCOUTS, measure, self);
        for (int i = 0; i < SCOUTS; i++)
            scouts[i] = self->samples[i];
        while (self->solid.count < rows && self->solid.count < before + CUTS) {
            int worst = -1;
            double least = SHRINKING;
            for (int i = 0; i < SCOUTS; i++) {
                double room = scouts[i].room * gauge(&self->solid, scouts[i].point);
                if (room < least) {
                    least = room;
                    worst = i;
                }
            }
            if (worst < 0)
                break;
            add_cutting_plane(context, self, scouts[worst]);
        }
    }
}

/* Tightens the rows that the point is nearest to, so that only `room` of it is left inside. The boundary is a
 * rounded cone about the pull, and vertices stand out sideways; so a row is tilted to keep its reach there.
 */
static void tighten_rows(dn_polytope6 *solid, const dn_polytope6 *before, sample failed)
{
    double most = gauge(before, failed.point);
    for (int i = 0; i < solid->count; i++) {
        dn_wrench6 *row = &solid->rows[i];
        double height = failed.room * dn_wrench_dot(*row, failed.point), pull = row->at[FZ],
               sideways = height - failed.room * pull * failed.point.at[FZ];
        if (height >= 1 || dn_wrench_dot(before->rows[i], failed.point) < (1 - 1e-6) * most)
            continue;
        bool tilts = sideways > MIN_SIDEWAYS;
        *row = dn_wrench_scale(*row, 1 + (1 - height) / (tilts ? sideways : height));
        row->at[FZ] = tilts ? pull : row->at[FZ];
        solid->applied = 0;
    }
}

/* Moves the nearest row in past each point of the ramp's boundary that is inside. */
static void exclude_failures(fitting *self, const dn_envelope_map *map)
{
    dn_polytope6 *solid = &self->solid;
    for (const dn_envelope_ray *ray = map->rays.items; ray < map->rays.items + map->rays.count; ray++) {
        double load = dn_max(ray->points[DN_PATH_RAMP].load, MIN_REACH * map->grasp.suction);
        dn_wrench6 point = point_at(self, dn_wrench_scale(ray->direction, load));
        double height = gauge(solid, point);
        for (int i = 0; height < 1 && i < solid->count; i++)
            if (dn_wrench_dot(solid->rows[i], point) == height) {
                solid->rows[i] = dn_wrench_scale(solid->rows[i], 1 / height);
                solid->applied = 0;
            }
    }
}

/* Vertices are the hardest test of a convex boundary, and points of faces find where it is hollow. */
static bool verify_once(dn_context *context, fitting *self)
{
    dn_enumerate_vertices(context, &self->solid);
    for (int i = 0; i < TRIES; i++) {
        dn_wrench6 point = i % 4 == 3 ? dn_random_unit_wrench(&self->seed) : random_vertex(self);
        self->samples[i].point = dn_wrench_scale(point, 1 / gauge(&self->solid, point));
    }
    dn_parallel_for(context, TRIES, try_sample, self);
    dn_polytope6 before = self->solid;
    bool is_clean = true;
    for (int i = 0; i < TRIES; i++)
        if (self->samples[i].room < 1) {
            tighten_rows(&self->solid, &before, self->samples[i]);
            is_clean = false;
        }
    return is_clean;
}

/* Returns how many rounds in a row were clean at the end. */
static int verify(dn_context *context, fitting *self, const dn_envelope_map *map)
{
    int clean = 0;
    for (int round = 0; clean < CLEAN_ROUNDS && round < MAX_ROUNDS; round++) {
        dn_progress(context, "verifying the polytope", 0.9 + 0.1 * round / (round + PATIENT_ROUNDS));
        exclude_failures(self, map);
        clean = verify_once(context, self) ? clean + 1 : 0;
        for (int i = 0; clean == 0 && round >= PATIENT_ROUNDS && i < self->solid.count; i++)
            self->solid.rows[i] = dn_wrench_scale(self->solid.rows[i], 1 / SHRINKING);
    }
    dn_enumerate_vertices(context, &self->solid);
    return clean;
}

/* Leaves out the rows that no vertex is on. */
static void take_rows(const fitting *self, double margin, dn_wrench_polytope *polytope)
{
    uint64_t used[2] = {0};
    for (int i = 0; i < self->solid.vertices.count; i++) {
        used[0] |= self->solid.vertices.items[i].rows[0];
        used[1] |= self->solid.vertices.items[i].rows[1];
    }
    for (int i = 0; i < self->solid.count; i++) {
        if (!(used[i / 64] >> i % 64 & 1))
            continue;
        dn_wrench6 normal;
        for (int k = 0; k < AXES; k++) {
            dn_wrench6 axis = {{0}};
            axis.at[k] = 1;
            normal.at[k] = dn_wrench_dot(self->solid.rows[i], point_at(self, axis));
        }
        double length = dn_wrench_load(normal, 1 / self->rig->grasp.lever);
        polytope->normals[polytope->count] = dn_wrench_scale(normal, 1 / length);
        polytope->bounds[polytope->count++] = (1 - margin) / length;
    }
    polytope->vertex_count = self->solid.vertices.count;
}

static void compare_with_rays(dn_context *context, dn_envelope_map *map)
{
    dn_wrench_polytope *polytope = &map->polytope;
    double *kept = DN_NEW(context, double, map->rays.count);
    int count = 0;
    for (dn_load_path path = 0; path < DN_PATH_COUNT; path++) {
        polytope->path_scales[path] = 1;
        for (int i = 0; dn_has_path(map, path) && i < map->rays.count; i++) {
            const dn_envelope_ray *ray = &map->rays.items[i];
            double room = dn_polytope_safety_factor(polytope, dn_boundary_wrench(map, ray, path));
            if (ray->points[path].outcome != DN_PROBE_HOLDS)
                polytope->path_scales[path] = dn_min(polytope->path_scales[path], 1 / room);
            if (path == DN_PATH_RAMP && dn_is_failure(ray->points[path].outcome) && isfinite(room))
                kept[count++] = room;
        }
    }
    dn_sort_numbers(kept, (size_t)count);
    polytope->least_kept = count > 0 ? kept[0] : NAN;
    polytope->median_kept = count > 0 ? kept[count / 2] : NAN;
}

void dn_fit_polytope(dn_context *context, const dn_envelope_rig *rig, const dn_envelope_rig *rough,
                     dn_envelope_map *map)
{
    fitting *self = DN_NEW(context, fitting, 1);
    dn_envelope_rig strict[] = {*rig, *rough};
    strict[0].is_strict = strict[1].is_strict = true;
    self->rig = &strict[0];
    self->rough = &strict[1];
    self->seed = 2;
    start_with_box(context, self);
    cut_to_shape(context, self, map->def.rows);
    int clean = verify(context, self, map);
    map->polytope.held_in_a_row = clean * TRIES;
    map->polytope.is_verified = clean == CLEAN_ROUNDS;
    take_rows(self, map->def.margin, &map->polytope);
    compare_with_rays(context, map);
    if (!map->polytope.is_verified)
        DN_PUSH(context, map->warnings,
                "wrenches on the polytope kept failing as it shrank; do not rely on it");
}
