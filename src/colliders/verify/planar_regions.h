/* Finds the planar regions of a mesh. Coordinates are those of a dn_space. */
#ifndef DN_COLLIDERS_VERIFY_PLANAR_REGIONS_H
#define DN_COLLIDERS_VERIFY_PLANAR_REGIONS_H

#include "core/geometry/free_space.h"

typedef struct dn_planar_region {
    dn_indices triangles;
    dn_plane plane;   /* faces as the triangles do */
    double low, high; /* the heights of its vertices */
    double area;
    bool is_facet; /* of a coarse round surface */
} dn_planar_region;

typedef DN_LIST(dn_planar_region) dn_planar_regions;

#define DN_PARALLEL_COSINE 0.9999

/* Returns how far a region's vertices may be from its plane. */
double dn_planar_roughness(const dn_space *space);

/* Returns the regions of the first `count` triangles, largest first. A piece of a smooth curved surface is no
 * region. */
dn_planar_regions dn_find_planar_regions(dn_context *context, const dn_space *space, int count);
void dn_planar_regions_release(dn_context *context, dn_planar_regions *regions);

#endif
