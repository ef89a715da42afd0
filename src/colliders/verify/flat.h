/* A flat is a planar surface that the hulls follow closely, because things rest on it or the object stands
 * on it. Its vertices are never inset below its plane, and keep-outs lie on it. Coordinates are those of a
 * dn_space. */
#ifndef DN_COLLIDERS_VERIFY_FLAT_H
#define DN_COLLIDERS_VERIFY_FLAT_H

#include "core/geometry/packed.h"

typedef struct dn_flat {
    dn_plane plane;  /* through its highest vertex */
    double depth;    /* of its lowest vertex */
    double gap;      /* from the plane up to the keep-outs */
    double headroom; /* and up to their top */
    int first_keep_out, keep_out_count;
    dn_quads outline; /* a pyramid on its convex hull */
    double outline_area;
    bool is_sheet;  /* free on both sides */
    bool is_whole;  /* one hull should contain it all, which leaves no seam */
    bool is_pinned; /* its vertices are not inset at all */
} dn_flat;

typedef DN_LIST(dn_flat) dn_flats;

static inline vec3 dn_plane_projection(dn_plane plane, vec3 point)
{
    return v3_mul_add(point, plane.normal, -dn_plane_distance(plane, point));
}

/* Sets the outline round points near the plane. Returns false if they are in one line. */
bool dn_flat_set_outline(dn_context *context, dn_flat *flat, const dn_point_list *points);

/* Returns about how far the point is outside the outline. */
double dn_flat_overhang(const dn_flat *flat, vec3 point);

/* Flats are matched by position and not by index, so they also apply to each part by itself. */
bool dn_flat_contains(const dn_flat *flat, vec3 point);
bool dn_flat_contains_all(const dn_flat *flat, const vec3 *points, int count);

/* Returns a vertex's inset `offset`, changed so that it stays in its flats. It is at most `max_length`. */
vec3 dn_offset_along_flats(const dn_flats *flats, vec3 vertex, vec3 offset, double max_length);

/* Returns a plane just over each flat that the points are all under. */
dn_quads dn_planes_over_flats(dn_context *context, const dn_flats *flats, const dn_point_list *points);

/* Returns how thick the points may be made, if they all lie in a flat; else infinity. */
double dn_max_thickness_in_flats(const dn_flats *flats, const dn_point_list *points);

#endif
