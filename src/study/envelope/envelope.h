/* The wrench envelope of a grasp: its failure boundary in wrench space, or limit surface. docs/grasps.md has
 * the method.
 *
 * A wrench is six numbers: the force and the torque that the carton puts on the tool, weight and all, in the
 * tool's frame and about its origin. A load is the length of one whose torque is divided by the lever, N. */
#ifndef DN_STUDY_ENVELOPE_ENVELOPE_H
#define DN_STUDY_ENVELOPE_ENVELOPE_H

#include <dunnage/world.h>

#include "core/base/parameter.h"
#include "core/base/text.h"
#include "core/base/threads.h"
#include "study/envelope/wrench.h"

enum {
    DN_MAX_ENVELOPE_ROWS = 128
};

typedef enum dn_load_path {
    DN_PATH_RAMP,
    DN_PATH_CHIRP,
    DN_PATH_PRELOAD,
    DN_PATH_CYCLES,
    DN_PATH_RIGID, /* the ramp, on a carton that does not bend */
    DN_PATH_COUNT
} dn_load_path;

typedef enum dn_outcome {
    DN_OUTCOME_SLIDE,
    DN_OUTCOME_PEEL,
    DN_OUTCOME_PULL_OFF,
    DN_OUTCOME_HOLDS,     /* to the end of the probe */
    DN_OUTCOME_UNHEALTHY, /* the model gave out while the grasp still held */
    DN_OUTCOME_COUNT
} dn_outcome;

/* Each ends with NULL. */
extern const char *const dn_wrench_axis_names[], *const dn_load_path_names[], *const dn_outcome_names[];

typedef struct dn_envelope_def {
    int directions; /* or -1 */
    int slice_points;
    int rows;
    double margin;
    double slip;       /* m */
    double most_load;  /* N, or 0 */
    double ramp_rate;  /* 1/s */
    double chirp_from; /* Hz */
    double chirp_to;
    double chirp_time; /* s */
    int cycles;
    double cycle_frequency; /* Hz */

    const char *gripper, *carton; /* NULL: the first that meet */
    unsigned paths;               /* a bit for each dn_load_path; 0 for all. The ramp is always run. */
    const dn_wrench6 *preload;    /* NULL: a pull of half what the grasp bears */
    const dn_wrench6 *own_directions;
    int own_direction_count;
    const int (*slices)[2];
    int slice_count;
} dn_envelope_def;

typedef struct dn_boundary_point {
    dn_outcome outcome;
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

enum {
    DN_ENVELOPE_PARAMETERS = 12
};
extern const dn_parameter dn_envelope_parameters[DN_ENVELOPE_PARAMETERS];

void dn_envelope_def_init(dn_envelope_def *def);

/* Plays the scene for up to `steps` to find the grasp. The result lives in the context. */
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

static inline bool dn_is_failure(dn_outcome outcome)
{
    return outcome <= DN_OUTCOME_PULL_OFF;
}

#endif
