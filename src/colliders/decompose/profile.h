/* Finds the axis about which some triangles have a round outline, and their profile as a solid of
 * revolution. Coordinates are those of a dn_space. */
#ifndef DN_COLLIDERS_DECOMPOSE_PROFILE_H
#define DN_COLLIDERS_DECOMPOSE_PROFILE_H

#include "core/geometry/free_space.h"
#include "core/geometry/primitive.h"

/* An outline is round if its radius varies by less than this fraction. That of a polygon of 16 sides does,
 * and that of one of 12 does not. */
#define DN_ROUNDNESS 0.025

typedef struct dn_station {
    double z;
    double outer, inner; /* the greatest and the least radius of the surface there */
} dn_station;

typedef DN_LIST(dn_station) dn_stations;

typedef struct dn_profile {
    dn_transform frame;   /* its z is the axis, and its origin is level with the surface's centroid */
    dn_stations stations; /* in rising z; none if the outline is not round */
    double radius;        /* the greatest */
    double roughness;     /* the range of the outline's radius, as a fraction */
    double spacing;       /* no two stations are farther apart */
} dn_profile;

dn_profile dn_profile_of(dn_context *context, const dn_triangle *triangles, int count);
dn_profile dn_profile_of_space(dn_context *context, const dn_space *space);

/* Narrows a range of stations to the first and the last that have about the greatest radius: the tread.
 * Returns false if none has. */
bool dn_profile_tread(const dn_profile *profile, int *first, int *last);

/* Returns whether the body lies on its tread with its axis level, as a can or a wheel does. */
bool dn_profile_rolls(const dn_profile *profile);

static inline vec3 dn_profile_point(const dn_profile *profile, double z, double radius, double angle)
{
    return dn_to_world(&profile->frame, v3(radius * cos(angle), radius * sin(angle), z));
}

static inline dn_primitive dn_profile_rod(const dn_profile *profile, dn_hull_kind kind, double radius,
                                          double low, double high)
{
    return (dn_primitive){
        kind,
        v3(radius, radius, (high - low) / 2),
        {dn_profile_point(profile, (low + high) / 2, 0, 0), q_from_axes(&profile->frame.axes)}};
}

#endif
