/* Points spread over the surface in a zone. Coordinates are a dn_space's. */
#ifndef DN_COLLIDERS_TASK_SAMPLES_H
#define DN_COLLIDERS_TASK_SAMPLES_H

#include <dunnage/collider.h>

#include "core/geometry/free_space.h"
#include "core/geometry/polygon.h"

/* The part of one triangle that is in a zone. */
typedef struct dn_facet {
    int triangle;
    double area;
} dn_facet;

typedef DN_LIST(dn_facet) dn_facets;

/* Of the first `count` triangles. A NULL zone is everywhere. */
dn_facets dn_zone_facets(dn_context *context, const dn_zone_def *zone, const dn_space *space, int count);

/* False if none of it is in the zone. A sphere is taken as a polyhedron round it. */
bool dn_facet_polygon(const dn_zone_def *zone, const dn_space *space, int triangle, dn_polygon *polygon);

typedef struct dn_sample {
    vec3 at, normal;
} dn_sample;

typedef DN_LIST(dn_sample) dn_samples;

/* From `count` places, each side that has open space `height` above it. */
dn_samples dn_sample_zone(dn_context *context, const dn_zone_def *zone, const dn_space *space,
                          int triangle_count, int count, double height);

/* Points just past the zone's tolerance above its surface, and all through a box or sphere. */
dn_point_list dn_probe_zone(dn_context *context, const dn_zone_def *zone, const dn_space *space,
                            int triangle_count);

#endif
