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

/* Clips the first `count` triangles to the zone. A NULL zone is everywhere. */
dn_facets dn_zone_facets(dn_context *context, const dn_zone_def *zone, const dn_space *space, int count);

/* Returns false if none of the triangle is in the zone. A sphere is taken as a circumscribed polyhedron. */
bool dn_facet_polygon(const dn_zone_def *zone, const dn_space *space, int triangle, dn_polygon *polygon);

typedef struct dn_sample {
    vec3 at, normal;
} dn_sample;

typedef DN_LIST(dn_sample) dn_samples;

/* Samples `count` points, and keeps each side of them that has open space `height` above it. */
dn_samples dn_sample_zone(dn_context *context, const dn_zone_def *zone, const dn_space *space,
                          int triangle_count, int count, double height);

/* Returns points just past the zone's tolerance above its surface, and all through a box or sphere. */
dn_point_list dn_probe_zone(dn_context *context, const dn_zone_def *zone, const dn_space *space,
                            int triangle_count);

#endif
