/* Maps a wrench envelope: it chooses rays in wrench space, and probes along each on each load path. */
#include "study/envelope/envelope.h"

#include "core/base/sized.h"
#include "core/base/sort.h"
#include "core/math/random.h"
#include "study/envelope/polytope.h"
#include "study/envelope/probe.h"
#include "study/margin/grasp_failure.h"

enum {
    DEFAULT_DIRECTIONS = 24,
    CANDIDATES = 8, /* for each direction; the farthest from all rays so far is taken */
    MAX_RAYS = 20000
};

#define SUCTIONS_TRIED 2  /* the default of most_load, in suction forces */
#define MIN_SUCTIONS 0.01 /* and its limits */
#define MAX_SUCTIONS 100
#define LONGEST_CYCLING 600 /* s */
#define DEFAULT_PRELOAD 0.5 /* a fraction of the pull that the grasp bears */

const char *const dn_wrench_axis_names[] = {"fx", "fy", "fz", "tx", "ty", "tz", NULL};
const char *const dn_load_path_names[] = {"ramp", "chirp", "preload", "cycles", "rigid", NULL};
const char *const dn_outcome_names[] = {"slide", "peel", "pull-off", "holds", "unhealthy", NULL};

static const dn_parameter rows[] = {
    {DN_FIELD(dn_envelope_def, directions, INTEGER), .initial = {-1}, .high = 10000,
     .automatic = "24, or none with --direction or --slice",
     .meaning = "Directions in wrench space: both ways along each axis, and then evenly spread"},
    {DN_FIELD(dn_envelope_def, slice_points, INTEGER), .initial = {16}, .low = 4, .high = 720,
     .meaning = "Directions round each slice"},
    {DN_FIELD(dn_envelope_def, rows, INTEGER), .initial = {64}, .high = DN_MAX_ENVELOPE_ROWS,
     .meaning = "The most rows of the polytope, from 12 up; 0 for no polytope"},
    {DN_FIELD(dn_envelope_def, margin, NUMBER), .initial = {0.1}, .high = 0.9,
     .meaning = "The share by which the polytope is shrunk after it has been verified"},
    {DN_FIELD(dn_envelope_def, slip, LENGTH), .unit = "m", .initial = {DN_SLIDE}, .low = 1e-5, .high = 1,
     .meaning = "The cups' mean slip that ends a secure grasp"},
    {DN_FIELD(dn_envelope_def, most_load, NUMBER), .unit = "N", .low = 1e-3, .high = 1e6,
     .automatic = "twice the suction force", .meaning = "The load, in N, up to which a direction is tried"},
    {DN_FIELD(dn_envelope_def, ramp_rate, NUMBER), .unit = "1/s", .initial = {0.25}, .low = 0.001, .high = 1,
     .meaning = "The share by which a ramp's load grows in a second, near the boundary"},
    {DN_FIELD(dn_envelope_def, chirp_from, NUMBER), .unit = "Hz", .initial = {2}, .low = 0.01, .high = 200,
     .meaning = "The chirp's first frequency, in Hz"},
    {DN_FIELD(dn_envelope_def, chirp_to, NUMBER), .unit = "Hz", .initial = {20}, .low = 0.01, .high = 200,
     .meaning = "Its last frequency"},
    {DN_FIELD(dn_envelope_def, chirp_time, NUMBER), .unit = "s", .initial = {1}, .low = 0.01,
     .high = LONGEST_CYCLING, .meaning = "How long it lasts, in s"},
    {DN_FIELD(dn_envelope_def, cycles, INTEGER), .initial = {5}, .low = 1, .high = 10000,
     .meaning = "Load cycles that the grasp must survive"},
    {DN_FIELD(dn_envelope_def, cycle_frequency, NUMBER), .unit = "Hz", .initial = {4}, .low = 0.01,
     .high = 200, .meaning = "Their frequency, in Hz"},
};

dn_table dn_envelope_table(void)
{
    return DN_TABLE(rows);
}

void dn_envelope_def_init(dn_envelope_def *def, size_t size)
{
    dn_envelope_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(DN_TABLE(rows), &defaults);
    dn_sized_init(def, size, &defaults);
}

static void check_lists(dn_context *context, const dn_envelope_def *def)
{
    if ((def->own_direction_count > 0 && !def->own_directions) || (def->slice_count > 0 && !def->slices))
        dn_fail(context, DN_INVALID_INPUT, "own_directions or slices is NULL; give it, or a count of 0");
    for (size_t i = 0; i < def->own_direction_count; i++) {
        double load = dn_wrench_load(dn_wrench_at(def->own_directions, i), 1);
        if (!(load >= DN_MIN_DIRECTION && isfinite(load)))
            dn_fail(context, DN_INVALID_INPUT, "own_directions[%zu] points nowhere; give a finite one", i);
    }
    for (size_t i = 0; i < def->slice_count; i++) {
        unsigned first = (unsigned)def->slices[2 * i], second = (unsigned)def->slices[2 * i + 1];
        if (first == second || first >= DN_WRENCH_AXES || second >= DN_WRENCH_AXES)
            dn_fail(context, DN_INVALID_INPUT, "slices[%zu] needs two different axes, from 0 to 5", i);
    }
    if (def->preload && !isfinite(dn_wrench_load(dn_wrench_at(def->preload, 0), 1)))
        dn_fail(context, DN_INVALID_INPUT, "the preload is not finite; give six numbers");
    if (def->paths >> DN_PATH_COUNT)
        dn_fail(context, DN_INVALID_INPUT, "paths is %u; set bit 1 << dn_load_path for each", def->paths);
    if (def->directions == 0 && def->own_direction_count + def->slice_count == 0)
        dn_fail(context, DN_INVALID_INPUT,
                "--directions 0 leaves nothing to try; add --direction or --slice");
}

void dn_envelope_def_check(dn_context *context, const dn_envelope_def *def)
{
    dn_require_valid(context, DN_TABLE(rows), def, "");
    if (def->rows > 0 && def->rows < 2 * DN_WRENCH_AXES)
        dn_fail(context, DN_INVALID_INPUT, "rows is %d; give 12 or more, or 0 for no polytope", def->rows);
    if (def->cycles / def->cycle_frequency > LONGEST_CYCLING)
        dn_fail(context, DN_LIMIT_EXCEEDED, "%d cycles at %g Hz last over %d s; give fewer or faster ones",
                def->cycles, def->cycle_frequency, LONGEST_CYCLING);
    if (def->chirp_time * (def->chirp_from + def->chirp_to) < 2)
        dn_fail(context, DN_INVALID_INPUT,
                "a chirp from %g to %g Hz makes less than one cycle in %g s; give it more time",
                def->chirp_from, def->chirp_to, def->chirp_time);
    if (def->directions + (double)def->own_direction_count + (double)def->slice_count * def->slice_points >
        MAX_RAYS)
        dn_fail(context, DN_LIMIT_EXCEEDED, "there are over %d directions, with the slices'; give fewer",
                MAX_RAYS);
    check_lists(context, def);
}

static dn_wrench6 with_torque_times(dn_wrench6 wrench, double factor)
{
    return dn_wrench_from(v3_load(wrench.at), v3_scale(v3_load(wrench.at + 3), factor));
}

/* Until they are all chosen, the rays are unit vectors: their torques are divided by the lever. */
static double nearness(const dn_envelope_map *map, dn_wrench6 unit, int *nearest)
{
    double most = -2;
    for (int i = 0; i < map->rays.count; i++) {
        double cosine = dn_wrench_dot(map->rays.items[i].direction, unit);
        if (cosine > most) {
            most = cosine;
            *nearest = i;
        }
    }
    return most;
}

static int add_ray(dn_context *context, dn_envelope_map *map, dn_wrench6 unit)
{
    int nearest = 0;
    if (nearness(map, unit, &nearest) > 1 - 1e-12)
        return nearest;
    DN_PUSH(context, map->rays, (dn_envelope_ray){.direction = unit});
    return map->rays.count - 1;
}

/* Spreads the rays by Mitchell's best-candidate sampling. */
static void spread_rays(dn_context *context, dn_envelope_map *map, int count)
{
    uint64_t seed = 1;
    for (int i = 0; i < count; i++) {
        dn_wrench6 best = {{0}};
        double least = 2;
        if (i < 2 * DN_WRENCH_AXES)
            best.at[i / 2] = i % 2 ? -1 : 1;
        for (int tried = 0, nearest = 0; i >= 2 * DN_WRENCH_AXES && tried < CANDIDATES; tried++) {
            dn_wrench6 candidate = dn_random_unit_wrench(&seed);
            double near = nearness(map, candidate, &nearest);
            if (near < least) {
                least = near;
                best = candidate;
            }
        }
        add_ray(context, map, best);
        dn_poll(context);
    }
}

static dn_envelope_slice add_slice(dn_context *context, dn_envelope_map *map, const int axes[2])
{
    int count = map->def.slice_points;
    dn_envelope_slice slice = {{axes[0], axes[1]}, DN_NEW(context, int, count), count};
    for (int i = 0; i < count; i++) {
        dn_wrench6 unit = {{0}};
        double angle = 2 * DN_PI * i / count, parts[] = {cos(angle), sin(angle)};
        for (int k = 0; k < 2; k++)
            unit.at[axes[k]] = fabs(parts[k]) < 1e-9 ? 0 : parts[k];
        slice.rays[i] = add_ray(context, map, unit);
    }
    return slice;
}

static void choose_rays(dn_context *context, dn_envelope_map *map)
{
    static const int default_slices[][2] = {{0, 2}, {0, 4}, {3, 4}};
    const dn_envelope_def *def = &map->def;
    double lever = map->grasp.lever;
    bool is_told = def->own_direction_count > 0 || def->slice_count > 0;
    for (size_t i = 0; i < def->own_direction_count; i++) {
        dn_wrench6 given = dn_wrench_at(def->own_directions, i);
        add_ray(context, map,
                dn_wrench_scale(with_torque_times(given, 1 / lever), 1 / dn_wrench_load(given, lever)));
    }
    if (def->directions < 0)
        map->def.directions = is_told ? 0 : DEFAULT_DIRECTIONS;
    spread_rays(context, map, def->directions);
    map->slice_count =
        is_told ? (int)def->slice_count : (int)(sizeof default_slices / sizeof *default_slices);
    map->slices = DN_NEW(context, dn_envelope_slice, map->slice_count);
    for (int i = 0; i < map->slice_count; i++)
        map->slices[i] = add_slice(context, map, is_told ? def->slices + 2 * i : default_slices[i]);
    for (int i = 0; i < map->rays.count; i++)
        map->rays.items[i].direction = with_torque_times(map->rays.items[i].direction, lever);
}

typedef struct survey {
    dn_envelope_map *map;
    dn_envelope_rig plain, preloaded, rigid, rough;
    atomic_int finished;
} survey;

static void probe_ray(dn_context *context, int index, void *argument)
{
    survey *self = argument;
    const dn_envelope_map *map = self->map;
    dn_envelope_ray *ray = &map->rays.items[index];
    dn_progress(context, "probing", (map->def.rows > 0 ? 0.8 : 1) * self->finished / map->rays.count);
    const dn_envelope_rig *ramped[DN_PATH_COUNT] = {
        [DN_PATH_RAMP] = &self->plain, [DN_PATH_PRELOAD] = &self->preloaded, [DN_PATH_RIGID] = &self->rigid};
    for (dn_load_path path = 0; path < DN_PATH_COUNT; path++)
        if (dn_has_path(map, path))
            ray->points[path] = ramped[path] ? dn_probe_ramp(context, ramped[path], ray->direction)
                                             : dn_probe_vibration(context, &self->plain, ray->direction, path,
                                                                  ray->points[DN_PATH_RAMP]);
    self->finished++;
}

static void apply_preload(dn_context *context, survey *self)
{
    dn_envelope_map *map = self->map;
    dn_wrench6 pull = {{0, 0, -1}};
    map->preload =
        map->def.preload
            ? dn_wrench_at(map->def.preload, 0)
            : dn_wrench_scale(pull, DEFAULT_PRELOAD * dn_probe_ramp(context, &self->plain, pull).load);
    self->preloaded = self->plain;
    if (dn_rig_preload(context, &self->preloaded, map->preload))
        return;
    if (map->def.preload)
        dn_fail(context, DN_INVALID_INPUT,
                "the preload is more than the grasp bears, or than the most load, %.4g N; give a smaller one",
                map->def.most_load);
    map->def.paths &= ~(1U << DN_PATH_PRELOAD);
    DN_PUSH(context, map->warnings, "the grasp does not keep the default preload, so that path is left out");
}

/* A carton that swings slowly needs long ramps, but bears substeps that are longer by as much. */
static dn_envelope_rig roughen(dn_context *context, const dn_envelope_rig *plain, dn_envelope_worlds *worlds,
                               const dn_world_def *scene, const dn_settled_grasp *found)
{
    dn_world_def coarse = *scene;
    coarse.step = plain->world.step;
    coarse.substep = plain->world.substep * plain->pace;
    dn_envelope_rig rough = dn_rig_build(context, worlds, &coarse, plain->def, found, DN_RIG_ROUGH);
    return rough.grasp.holding_cups == plain->grasp.holding_cups ? rough : *plain;
}

static void build_rigs(dn_context *context, survey *self, dn_envelope_worlds *worlds,
                       const dn_world_def *scene, size_t steps)
{
    dn_envelope_map *map = self->map;
    dn_envelope_def *def = &map->def;
    dn_settled_grasp found = dn_find_grasp(context, worlds, scene, steps, def);
    self->plain = dn_rig_build(context, worlds, scene, def, &found, DN_RIG_PLAIN);
    map->grasp = self->plain.grasp;
    if (map->grasp.holding_cups == 0)
        dn_fail(context, DN_INVALID_INPUT,
                "the grasp at %g s does not last even with no load; put more cups on the carton, or give the "
                "pump more flow",
                found.time);
    if (def->most_load > MAX_SUCTIONS * map->grasp.suction)
        dn_fail(context, DN_LIMIT_EXCEEDED, "the most load is %g N; give up to %d suction forces, %.4g N",
                def->most_load, MAX_SUCTIONS, MAX_SUCTIONS * map->grasp.suction);
    if (def->most_load > 0 && def->most_load < MIN_SUCTIONS * map->grasp.suction)
        dn_fail(context, DN_INVALID_INPUT,
                "the most load is %g N; give at least %g%% of the suction force, %.4g N", def->most_load,
                100 * MIN_SUCTIONS, MIN_SUCTIONS * map->grasp.suction);
    def->most_load = def->most_load > 0 ? def->most_load : SUCTIONS_TRIED * map->grasp.suction;
    if (map->grasp.holding_cups != found.holding_cups)
        DN_PUSH(context, map->warnings,
                dn_format(context, "%d cups hold in the scene, but %d once the grasp has settled in the air",
                          found.holding_cups, map->grasp.holding_cups));
    if (dn_has_path(map, DN_PATH_PRELOAD))
        apply_preload(context, self);
    self->rough = def->rows > 0 && self->plain.pace > 1
                      ? roughen(context, &self->plain, worlds, scene, &found)
                      : self->plain;
    if (!dn_has_path(map, DN_PATH_RIGID))
        return;
    self->rigid = dn_rig_build(context, worlds, scene, def, &found, DN_RIG_RIGID);
    if (self->rigid.grasp.holding_cups == 0) {
        def->paths &= ~(1U << DN_PATH_RIGID);
        DN_PUSH(context, map->warnings, "the cups do not hold a rigid carton there, so it is left out");
    }
}

dn_envelope_map *dn_map_envelope(dn_context *context, dn_envelope_worlds *worlds, const dn_world_def *scene,
                                 size_t steps, const dn_envelope_def *def)
{
    dn_envelope_map *map = DN_NEW(context, dn_envelope_map, 1);
    map->def = *def;
    map->def.paths = def->paths ? def->paths | 1U << DN_PATH_RAMP | (def->preload ? 1U << DN_PATH_PRELOAD : 0)
                                : (1U << DN_PATH_COUNT) - 1;
    survey self = {.map = map};
    build_rigs(context, &self, worlds, scene, steps);
    choose_rays(context, map);
    dn_parallel_for(context, map->rays.count, probe_ray, &self);
    if (def->rows > 0)
        dn_fit_polytope(context, &self.plain, &self.rough, map);
    if (!dn_probe_hold(context, &self.plain, map->grasp.weight) &&
        dn_wrench_load(map->grasp.weight, map->grasp.lever) <= map->def.most_load)
        DN_PUSH(context, map->warnings, "the grasp does not bear the carton's own weight");
    else if (def->rows > 0 && dn_polytope_safety_factor(&map->polytope, map->grasp.weight) < 1)
        DN_PUSH(context, map->warnings, "the carton's own weight is outside the polytope");
    return map;
}

int dn_path_load_ratios(const dn_envelope_map *map, dn_load_path path, double *ratios)
{
    int count = 0;
    for (int i = 0; i < map->rays.count; i++) {
        const dn_boundary_point *points = map->rays.items[i].points, *ramp = &points[DN_PATH_RAMP];
        if (dn_is_failure(points[path].outcome) && dn_is_failure(ramp->outcome) && ramp->load > 0)
            ratios[count++] = points[path].load / ramp->load;
    }
    dn_sort_numbers(ratios, (size_t)count);
    return count;
}

double dn_path_load_ratio(dn_context *context, const dn_envelope_map *map, dn_load_path path)
{
    double *ratios = DN_NEW(context, double, map->rays.count);
    int count = dn_path_load_ratios(map, path, ratios);
    return count > 0 ? (ratios[(count - 1) / 2] + ratios[count / 2]) / 2 : NAN;
}

void dn_envelope_worlds_destroy(dn_envelope_worlds *worlds)
{
    dn_world_destroy(worlds->scene);
    for (int i = 0; i < DN_RIG_KINDS * DN_MAX_THREADS; i++)
        dn_world_destroy(worlds->rigs[i % DN_RIG_KINDS][i / DN_RIG_KINDS]);
    *worlds = (dn_envelope_worlds){0};
}
