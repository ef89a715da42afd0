/* The bending energy of a discrete shell: D / 2 times the square of the change of curvature.
 *
 * A triangle's curvature comes from the dihedral angles at its three edges (Grinspun, Gingold, Reisman and
 * Zorin 2006). Unlike that of single hinges, it does not depend on the mesh's orientation. A thin sheet bends
 * one way at a time, so Poisson's ratio enters through D alone. */
#ifndef DN_SIM_FILM_BENDING_H
#define DN_SIM_FILM_BENDING_H

#include "sim/film/sheet.h"

/* The hinges of four edges. At a rim, and in a spare lane, no triangle uses the angle. */
typedef struct dn_hinges {
    int vertices[4][DN_WIDE]; /* the ends, and the corners that face it */
    wide rest_angle;
    wide min_areas[2]; /* (2 area)^2 of each wing, below which its gradient stops growing */
    wide damping;
    wide before, damping_steps; /* the angle at the start of the step; damping time over the step */
    wide3 gradients[4];         /* the angle's, at the last points given */
} dn_hinges;

/* The bending elements of four triangles. */
typedef struct dn_plates {
    int edges[3][DN_WIDE];
    wide stiffness[3][3]; /* moment per angle */
} dn_plates;

typedef struct dn_bending {
    dn_hinges *hinges;
    dn_plates *plates;
    int hinge_groups, plate_groups;
    wide *angles, *moments; /* scratch */
} dn_bending;

/* `pin_numbers` has each vertex's pin, or 0. A triangle whose corners all have the same pin is clamped. */
dn_bending dn_bending_build(dn_context *context, dn_pool *pool, const dn_sheet *sheet,
                            const int *pin_numbers);

void dn_bending_set_clamps(const dn_bending *bending, const dn_sheet *sheet, const int *pin_numbers);

/* An orthotropic plate's rigidities, N m. A fold in the rest shape has the spring `crease`, N m per m per
 * rad. */
typedef struct dn_plate_law {
    vec3 axes[2];
    double d11, d22, d12, d66, crease;
} dn_plate_law;

/* The triangle must have no edge on a rim, and no clamp. */
void dn_bending_set_law(const dn_bending *bending, const dn_sheet *sheet, int triangle,
                        const dn_plate_law *law);

/* Returns the energy of the triangles from `first` to `end`, J. */
double dn_bending_energy(const dn_bending *bending, const wide *points, int first, int end);

/* Returns atan2(sine, cosine) to 1e-9, by a series in the tangent of an eighth of the angle. `size` is their
 * hypotenuse. */
static inline wide dn_wide_angle(wide cosine, wide sine, wide size)
{
    wide run = size + cosine, rise = sine + wide_where_less(run, size * 1e-12 + 1e-200, size + 1e-100);
    for (int i = 0; i < 2; i++)
        run += wide_sqrt(run * run + rise * rise);
    wide t = rise / run, t2 = t * t, t4 = t2 * t2, t8 = t4 * t4;
    wide low = (1 - t2 * (1.0 / 3)) + t4 * (1.0 / 5 - t2 * (1.0 / 7)),
         middle = (1.0 / 9 - t2 * (1.0 / 11)) + t4 * (1.0 / 13 - t2 * (1.0 / 15)),
         high = (1.0 / 17 - t2 * (1.0 / 19)) + t4 * (1.0 / 21 - t2 * (1.0 / 23));
    return 8 * t * (low + t8 * (middle + t8 * high));
}

/* Returns the dihedral angles, from -pi to pi. One is positive if its wings fold toward the normal of (first
 * end, second end, first wing). `gradients` may be NULL. */
static inline __attribute__((always_inline)) wide dn_hinge_angles(const dn_hinges *h, const wide *points,
                                                                  wide3 gradients[4])
{
    wide3 origin = wide3_gather(points, h->vertices[0]),
          edge = wide3_sub(wide3_gather(points, h->vertices[1]), origin),
          left = wide3_sub(wide3_gather(points, h->vertices[2]), origin),
          right = wide3_sub(wide3_gather(points, h->vertices[3]), origin);
    wide3 left_normal = wide3_cross(edge, left), right_normal = wide3_cross(right, edge);
    wide length2 = wide3_dot(edge, edge) + 1e-60, length = wide_sqrt(length2),
         left2 = wide3_dot(left_normal, left_normal), right2 = wide3_dot(right_normal, right_normal);
    if (gradients) {
        gradients[2] = wide3_scale(left_normal, length / wide_max(left2, h->min_areas[0]));
        gradients[3] = wide3_scale(right_normal, length / wide_max(right2, h->min_areas[1]));
        wide inverse = -1 / length2;
        gradients[1] = wide3_step(wide3_scale(gradients[2], wide3_dot(left, edge) * inverse), gradients[3],
                                  wide3_dot(right, edge) * inverse);
        gradients[0] =
            wide3_sub(wide3_sub(wide3_scale(gradients[1], wide_all(-1)), gradients[2]), gradients[3]);
    }
    return dn_wide_angle(wide3_dot(left_normal, right_normal), length * wide3_dot(left_normal, right),
                         wide_sqrt(left2 * right2));
}

/* Sets the gradients, and sets the scratch angles to the rest angles less the damped angles. */
static inline void dn_bending_find_angles(const dn_bending *bending, const wide *points)
{
    for (int i = 0; i < bending->hinge_groups; i++) {
        dn_hinges *h = &bending->hinges[i];
        wide change = dn_hinge_angles(h, points, h->gradients) - h->before;
        /* An iterate may fold a hinge through itself. */
        change += wide_where_less(change, wide_all(-DN_PI), wide_all(2 * DN_PI)) -
                  wide_where_less(wide_all(DN_PI), change, wide_all(2 * DN_PI));
        bending->angles[i] = h->rest_angle - h->before - (1 + h->damping_steps) * change;
    }
}

#endif
