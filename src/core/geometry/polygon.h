/* A convex polygon in 3D, and its clipping by a plane. */
#ifndef DN_CORE_GEOMETRY_POLYGON_H
#define DN_CORE_GEOMETRY_POLYGON_H

#include "core/geometry/triangle.h"

enum {
    DN_POLYGON_CORNERS = 40
};

typedef struct dn_polygon {
    int count;
    vec3 corner[DN_POLYGON_CORNERS];
} dn_polygon;

void dn_polygon_from_triangle(dn_polygon *polygon, const dn_triangle *t);

/* Makes a square in the plane, centred on its point nearest to the origin. */
void dn_polygon_from_plane(dn_polygon *polygon, dn_plane plane, double half_side);

/* Keeps the part below the plane raised by `offset`, and returns whether there is one. A polygon with no
 * room for another corner stays whole. */
bool dn_polygon_clip(dn_polygon *polygon, dn_plane plane, double offset);

double dn_polygon_area(const dn_polygon *polygon);
vec3 dn_polygon_vertex_mean(const dn_polygon *polygon);
double dn_polygon_distance(const dn_polygon *polygon, vec3 point);

#endif
