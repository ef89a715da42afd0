/* Approximate convex decomposition: convex hulls that stand for a mesh, within a certified error bound.
 * The two errors are one-sided Hausdorff distances, restricted to what can be reached from outside.
 *
 * excess   The radius of the largest ball that can come from outside, never touch the mesh, and
 *          reach a hull with its centre: how far the collider stands proud, or half the width of an
 *          opening that it closes. Filling a sealed cavity costs nothing.
 * missing  The largest distance from a reachable point of the mesh to the collider. */
#ifndef DUNNAGE_COLLIDER_H
#define DUNNAGE_COLLIDER_H

#include <dunnage/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dn_collider dn_collider;

/* The value of a number that the library is to derive, where a field allows it. */
#define DN_AUTO (-1.0)

typedef enum dn_zone_kind {
    DN_ZONE_BOX = 0,
    DN_ZONE_SPHERE = 1,
    DN_ZONE_TRIANGLES = 2 /* some of the mesh's triangles, and the space nearer to them than to the rest */
} dn_zone_kind;

/* A region with its own tolerances, finer or coarser than the rest. Where zones overlap the finer wins. */
typedef struct dn_zone_def {
    size_t size;
    dn_zone_kind kind;
    double centre[3];          /* box and sphere, m */
    double sides[3];           /* box, m */
    double rotation[4];        /* box, quaternion w x y z */
    double radius;             /* sphere, m */
    const uint32_t *triangles; /* indices into dn_mesh_info's triangles */
    size_t triangle_count;
    double tolerance; /* m; default DN_AUTO: that of the rest */
    double inward;    /* m; default DN_AUTO: a quarter of the zone's tolerance */
} dn_zone_def;

/* Whether boxes, spheres, capsules and cylinders may stand for hulls. */
typedef enum dn_primitives {
    DN_PRIMITIVES_ON = 0,
    DN_PRIMITIVES_OFF = 1
} dn_primitives;

typedef struct dn_collide_def {
    size_t size;
    double tolerance; /* bound on excess, m; default DN_AUTO: 2% of the longest side */
    double inward;    /* bound on missing, m; default DN_AUTO: a quarter of the tolerance */
    /* The default, 0, is no limit. With a tolerance, the result is the fewest hulls found within it, or
     * else the best cover of this size. With DN_AUTO, it is the best cover of this size. */
    int max_hulls;
    int max_vertices;  /* per hull, 8 to 255; default 32 */
    double effort;     /* scales the length of the search, 0 to 100; default 1 */
    bool keep_parts;   /* each hull stands for one named part; default false */
    bool split_oblong; /* split hulls too oblong for PhysX on a GPU; default false */
    const dn_zone_def *const *zones;
    size_t zone_count;
    dn_primitives primitives;
    double min_gap;     /* the smallest thing that the object meets, m; default 0 */
    int round_vertices; /* per hull of a round body, where max_vertices is left at 32; default 255 */
} dn_collide_def;

typedef enum dn_hull_kind {
    DN_HULL_MESH = 0,
    DN_HULL_BOX = 1,
    DN_HULL_SPHERE = 2,
    DN_HULL_CAPSULE = 3,
    DN_HULL_CYLINDER = 4
} dn_hull_kind;

/* The pointers live as long as the collider. A primitive has a mesh too, which is inscribed in it and which
 * max_vertices does not bind. The grade holds for both. */
typedef struct dn_hull_info {
    size_t size;
    const double *vertices; /* x y z per vertex, m; "%.15g" prints those of dn_collide exactly */
    size_t vertex_count;
    const uint32_t *triangles; /* counter-clockwise from outside; none if the points have no volume */
    size_t triangle_count;
    int part;         /* the mesh part it stands for under keep_parts, or -1 */
    double volume;    /* m3 */
    double thickened; /* the thickness given to a hull that was too flat for an engine, m, or 0 */
    bool oblong;      /* holds an axis-aligned box 200 inner radii long: PhysX collides it on the CPU */
    dn_hull_kind kind;
    double sides[3];       /* a primitive's whole extent on its own axes, m; a round one's axis is z */
    double position[3];    /* of its centre, m */
    double orientation[4]; /* w x y z */
} dn_hull_info;

/* The certified error bound. `excess` and `missing` are the largest values found, at the points given.
 * Branch and bound proves that the true ones are at most `excess_bound` and `missing_bound`. */
typedef struct dn_grade {
    size_t size;
    bool passed;      /* both errors are proved within their tolerances everywhere, zones included */
    double tolerance; /* outside the zones, m */
    double inward;
    double excess; /* m */
    double excess_bound;
    double excess_at[3];
    double missing; /* m */
    double missing_bound;
    double missing_at[3];
} dn_grade;

DN_API void dn_zone_def_init(dn_zone_def *def, size_t size);
DN_API void dn_collide_def_init(dn_collide_def *def, size_t size);

/* Runs the approximate convex decomposition, and grades the hulls as dn_collider_check does. `def` and
 * `grade` may be NULL. */
DN_API dn_status dn_collide(const dn_mesh *mesh, const dn_collide_def *def, const dn_run_def *run,
                            dn_collider **collider, dn_grade *grade, dn_error *error);

/* Wraps any tool's hulls: hull i is the convex hull of the next point_counts[i] points. */
DN_API dn_status dn_collider_create(const double *points, const size_t *point_counts, size_t hull_count,
                                    const dn_run_def *run, dn_collider **collider, dn_error *error);

/* Grades the hulls against the tolerances and zones of `def`. Hulls without volume are left out. */
DN_API dn_status dn_collider_check(const dn_collider *collider, const dn_mesh *mesh,
                                   const dn_collide_def *def, const dn_run_def *run, dn_grade *grade,
                                   dn_error *error);

DN_API size_t dn_collider_hull_count(const dn_collider *collider);
DN_API void dn_collider_get_hull(const dn_collider *collider, size_t index, dn_hull_info *info);
DN_API void dn_collider_destroy(dn_collider *collider);

#ifdef __cplusplus
}
#endif

#endif
