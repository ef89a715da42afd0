/* Exact convex decomposition of a connected component with few planar faces, along the planes of those
 * faces.
 *
 * A part starts as all of space round a seed just under the surface. The nearest face that intrudes into
 * it cuts it, until none does. Parts are maximal, so they overlap. Coordinates are of about unit size. */
#ifndef DN_CORE_GEOMETRY_CONVEX_PARTS_H
#define DN_CORE_GEOMETRY_CONVEX_PARTS_H

#include "core/geometry/packed.h"
#include "core/geometry/triangle.h"

/* The coplanarity tolerance. It allows for coordinates saved with six digits. */
#define DN_FLATNESS 5e-5

typedef DN_LIST(dn_point_list) dn_point_lists;

/* Appends the vertices of each part. The triangles face outward. Returns false if more than `max_parts`
 * are needed. */
bool dn_find_convex_parts(dn_context *context, const dn_triangle *triangles, int count, int max_parts,
                          dn_point_lists *parts);

/* Appends the vertices of each set of coplanar triangles, for a component that has no inside. */
bool dn_find_flat_parts(dn_context *context, const dn_triangle *triangles, int count, int max_parts,
                        dn_point_lists *parts);

void dn_point_lists_release(dn_context *context, dn_point_lists *lists);

#endif
