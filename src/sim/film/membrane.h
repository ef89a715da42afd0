/* The membrane (stretching) energy on constant-strain triangles, four at a time.
 *
 * A fraction of the stiffness is St. Venant-Kirchhoff, in Green strain. The rest is a tension field (Pipkin
 * 1986), which wrinkles instead of carrying compression. */
#ifndef DN_SIM_FILM_MEMBRANE_H
#define DN_SIM_FILM_MEMBRANE_H

#include "sim/film/sheet.h"

/* A symmetric tensor in a triangle's plane: [mean + skew, shear; shear, mean - skew]. */
typedef struct dn_plane_tensor {
    wide mean, skew, shear;
} dn_plane_tensor;

typedef struct dn_membrane_elements {
    int corners[3][DN_WIDE]; /* in ascending order */
    int edges[3][DN_WIDE];   /* between corners 0 1, 0 2 and 1 2 */
    wide along, lean,
        across; /* from the sides e1 and e2, the axes are `along` e1, and `lean` e1 + `across` e2 */
    wide area;  /* 0 in a spare lane */
    wide bulk, shear_modulus; /* the moduli of the mean strain and of the deviatoric strain, N/m */
    wide compression, damping;
    wide areal_mass, span; /* the span is that of the whole film, m */

    dn_plane_tensor before; /* the strain at the start of the step */
    wide damping_steps;     /* the Kelvin-Voigt retardation time over the step */

    /* These hold for the last points given. `axes` are the columns of the deformation gradient. */
    wide3 axes[2];
    dn_plane_tensor tension;
    wide tangent[6]; /* d tension / d strain: the diagonal, and then 01, 02 and 12 */
} dn_membrane_elements;

typedef struct dn_membrane {
    dn_membrane_elements *groups;
    int group_count;
} dn_membrane;

dn_membrane dn_membrane_build(dn_context *context, dn_pool *pool, const dn_sheet *sheet);

/* Sets one lane to a triangle, with its corners in this order. It does not set the edges. */
void dn_membrane_set_element(dn_membrane_elements *p, int lane, const dn_sheet *sheet, int triangle,
                             const int corners[3]);

/* Returns the energy of the triangles from `first` to `end`, J. */
double dn_membrane_energy(const dn_membrane *membrane, const wide *points, int first, int end);

#endif
