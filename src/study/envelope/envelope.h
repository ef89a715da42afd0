/* Maps the wrench envelope of a grasp. dunnage/envelope.h defines the terms. */
#ifndef DN_STUDY_ENVELOPE_ENVELOPE_H
#define DN_STUDY_ENVELOPE_ENVELOPE_H

#include <dunnage/envelope.h>
#include <dunnage/world.h>

#include "core/base/parameter.h"
#include "core/base/text.h"
#include "core/base/threads.h"
#include "study/envelope/wrench.h"

enum {
    DN_MAX_ENVELOPE_ROWS = 128
};

#define DN_PATH_COUNT (DN_PATH_RIGID + 1)
#define DN_PROBE_OUTCOMES (DN_PROBE_UNHEALTHY + 1)
#define DN_MIN_DIRECTION 1e-100 /* the load of one that points somewhere */

/* Each ends with NULL. */
extern const char *const dn_wrench_axis_names[], *const dn_load_path_names[], *const dn_outcome_names[];

typedef struct dn_boundary_point {
    dn_probe_outcome outcome;
    double load;    /* N, on top of any preload. Unless the grasp failed, it bears at least this. */
    int first_cup;  /* the first to detach, or -1 */
    uint32_t flags; /* the dn_health_flag bits of an unhealthy outcome */
} dn_boundary_point;

typedef struct dn_envelope_ray {
    dn_wrench6 direction; /* a wrench whose load is 1 N */
    dn_boundary_point points[DN_PATH_COUNT];
} dn_envelope_ray;

typedef struct dn_envelope_slice {
    int axes[2];
    int *rays; /* in order round the origin */
    int count;
} dn_envelope_slice;

typedef struct dn_settled_grasp {
    const char *gripper, *carton;
    double time;        /* in the scene, s */
    dn_placement place; /* the carton's pose in the tool's frame */
    int cup_count, holding_cups;
    vec3 *cup_positions;
    vec3 cup_centre;     /* the mean of the cups that hold */
    double lever;        /* the root mean square distance of their lips from the tool's z axis, m */
    double suction;      /* the sum of their vacuum times their lip's area, N */
    double mass;         /* kg */
    vec3 centre_of_mass; /* in the tool's frame */
    dn_wrench6 weight;   /* with the tool turned as it was at that time */
} dn_settled_grasp;

/* The half-spaces normals[i] . wrench <= bounds[i]. A normal is scaled so that its bound is a load. */
typedef struct dn_wrench_polytope {
    dn_wrench6 normals[DN_MAX_ENVELOPE_ROWS];
    double bounds[DN_MAX_ENVELOPE_ROWS];
    int count; /* 0 if none was asked for */
    int vertex_count;
    int held_in_a_row; /* consecutive boundary wrenches that held, before the margin was taken */
    bool is_verified;
    double least_kept, median_kept;    /* fractions of the ramp's failure loads; NaN if it never fails */
    double path_scales[DN_PATH_COUNT]; /* on the bounds, to leave out each failure seen on that path */
} dn_wrench_polytope;

typedef struct dn_envelope_map {
    dn_envelope_def def; /* with its paths and its most load filled in */
    dn_settled_grasp grasp;
    dn_wrench6 preload;
    DN_LIST(dn_envelope_ray) rays;
    dn_envelope_slice *slices;
    int slice_count;
    dn_wrench_polytope polytope;
    dn_texts warnings;
} dn_envelope_map;

typedef enum dn_rig_kind {
    DN_RIG_PLAIN,
    DN_RIG_RIGID,
    DN_RIG_ROUGH, /* with longer substeps */
    DN_RIG_KINDS
} dn_rig_kind;

/* Holds what a context cannot, so it must live outside dn_run and be destroyed after it. */
typedef struct dn_envelope_worlds {
    dn_world *scene, *rigs[DN_RIG_KINDS][DN_MAX_THREADS];
} dn_envelope_worlds;

dn_table dn_envelope_table(void);

/* Refuses a def that is out of range, or that asks for nothing. */
void dn_envelope_def_check(dn_context *context, const dn_envelope_def *def);

/* Takes a checked def. Plays the scene for up to `steps` to find the grasp. The result lives in the context.
 */
dn_envelope_map *dn_map_envelope(dn_context *context, dn_envelope_worlds *worlds, const dn_world_def *scene,
                                 size_t steps, const dn_envelope_def *def);
void dn_envelope_worlds_destroy(dn_envelope_worlds *worlds);

/* Returns the whole wrench at a boundary point, with any preload. */
static inline dn_wrench6 dn_boundary_wrench(const dn_envelope_map *map, const dn_envelope_ray *ray,
                                            dn_load_path path)
{
    return dn_wrench_mul_add(path == DN_PATH_PRELOAD ? map->preload : (dn_wrench6){{0}}, ray->direction,
                             ray->points[path].load);
}

/* Returns the median ratio of a path's load to the ramp's, where both fail; NaN if they never do. */
double dn_path_load_ratio(dn_context *context, const dn_envelope_map *map, dn_load_path path);

/* Fills the same ratios in ascending order, and returns how many. The array needs room for one a ray. */
int dn_path_load_ratios(const dn_envelope_map *map, dn_load_path path, double *ratios);

/* Returns the factor by which the wrench can grow before it leaves the polytope. */
static inline double dn_polytope_safety_factor(const dn_wrench_polytope *polytope, dn_wrench6 wrench)
{
    double most = 0;
    for (int i = 0; i < polytope->count; i++)
        most = dn_max(most, dn_wrench_dot(polytope->normals[i], wrench) / polytope->bounds[i]);
    return most > 0 ? 1 / most : INFINITY;
}

static inline bool dn_has_path(const dn_envelope_map *map, int path)
{
    return map->def.paths >> path & 1;
}

static inline bool dn_is_failure(dn_probe_outcome outcome)
{
    return outcome <= DN_PROBE_PULL_OFF;
}

#endif
