/* The energy of stretching, four triangles at a time.
 *
 * A share of the stiffness acts both ways. The rest is a tension field (Pipkin 1986), which wrinkles instead
 * of pushing. Strain is Green's. */
#ifndef DN_SIM_FILM_MEMBRANE_H
#define DN_SIM_FILM_MEMBRANE_H

#include "sim/film/sheet.h"

/* A symmetric tensor in a triangle's plane: [mean + skew, shear; shear, mean - skew]. */
typedef struct dn_plane_tensor {
    wide mean, skew, shear;
} dn_plane_tensor;

typedef struct dn_membrane_elements {
    int corners[3][DN_WIDE];  /* rising */
    int edges[3][DN_WIDE];    /* of corners 0 1, 0 2 and 1 2 */
    wide along, lean, across; /* the plane's axes are along e1, and lean e1 + across e2, of the sides e */
    wide area;                /* 0 in a spare lane */
    wide bulk, shear_modulus; /* stress per strain of the mean, and of the other two, N/m */
    wide compression, damping;
    wide areal_mass, span; /* the span is that of the whole film, m */

    dn_plane_tensor before; /* the strain at the start of the step */
    wide damping_steps;     /* the damping, in steps */

    /* At the last points given. */
    wide3 axes[2];
    dn_plane_tensor tension;
    wide
        tangent[6]; /* of the tension by the strain: mean, skew and shear, and then the pairs 01, 02 and 12 */
} dn_membrane_elements;

typedef struct dn_membrane {
    dn_membrane_elements *groups;
    int group_count;
} dn_membrane;

dn_membrane dn_membrane_build(dn_context *context, dn_pool *pool, const dn_sheet *sheet);

/* Sets one lane to a triangle, with its corners in this order. The edges are left. */
void dn_membrane_set_element(dn_membrane_elements *p, int lane, const dn_sheet *sheet, int triangle,
                             const int corners[3]);

/* J, of the triangles from `first` to `end`. */
double dn_membrane_energy(const dn_membrane *membrane, const wide *points, int first, int end);

#endif
