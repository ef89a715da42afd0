/* A carton's modal basis: a floating frame of reference with free-free modes (mean axes).
 *
 * The mass matrix couples the face coordinates q to rigid motion. The natural modes of the free box carry no
 * momentum, so in their amplitudes it is diagonal and nothing is dropped. Each mode also moves the frame of
 * the edges a little. The rows of `shapes` give that translation and rotation, and then q. */
#ifndef DN_SIM_CARTON_MODAL_BASIS_H
#define DN_SIM_CARTON_MODAL_BASIS_H

#include "core/base/assert.h"
#include "core/math/dense.h"
#include "core/math/quat.h"
#include "sim/carton/panels.h"
#include "sim/model/shape.h"

enum {
    DN_RIGID_DOFS = 6,    /* rigid DOFs: translation of the centre of mass, then rotation about it */
    DN_CELLS_PER_WAVE = 4 /* when a face is triangulated */
};

typedef struct dn_modes {
    int waves, per_face, count; /* modes along a side, on a face, and in all */
    vec3 sides;
    double face_damping[DN_FACES];  /* N s/m per root kilogram that rests on the face */
    uint64_t hash;                  /* of the shapes */
    double *shapes;                 /* DN_RIGID_DOFS + count rows of count */
    double *inertia_derivatives;    /* 6 rows of count: d(xx, yy, zz, yz, zx, xy) / d(amplitude) */
    double *gravity_loads;          /* 3 rows of count: a fixed box's modal force per unit of gravity */
    double *eigenvalues;            /* the squared angular frequencies, ascending */
    double *damping;                /* 1/s */
    double *modal_masses;           /* in the discrete energy: 1, plus the frequency correction */
    double *inverse_effective_mass; /* a mode's change of velocity per unit impulse */
    double *grid_sines;             /* each sine on each grid line of dn_face_peak */
} dn_modes;

/* `def` must be resolved. Both functions also fill the carton's mass properties. An outline has only the
 * counts and the sides, and is quick to make. */
dn_modes dn_modes_outline(const dn_carton_def *def, dn_mass *mass);
dn_modes dn_modes_build(dn_context *context, dn_pool *pool, const dn_carton_def *def, double substep,
                        dn_mass *mass);

static inline const double *dn_face_shapes(const dn_modes *modes, int face)
{
    DN_ASSERT(face >= 0 && face < DN_FACES);
    return modes->shapes + (DN_RIGID_DOFS + (size_t)face * (size_t)modes->per_face) * (size_t)modes->count;
}

/* Fills a face's coordinates q from the modal amplitudes. */
static inline void dn_face_coordinates(const dn_modes *modes, const dn_dense_kernels *dense,
                                       const double *amplitudes, int face, double *q)
{
    dense->multiply(dn_face_shapes(modes, face), modes->per_face, modes->count, amplitudes, q);
}

/* Returns the pose of a free carton's edges, given the pose of its mean axes. */
static inline dn_placement dn_frame_from_mean_axes(const dn_modes *modes, const dn_dense_kernels *dense,
                                                   dn_placement place, const double *amplitudes)
{
    if (modes->count == 0)
        return place;
    double shift[DN_RIGID_DOFS];
    dense->multiply(modes->shapes, DN_RIGID_DOFS, modes->count, amplitudes, shift);
    return (dn_placement){v3_add(place.position, q_rotate(place.rotation, v3_load(shift))),
                          q_mul(place.rotation, q_cayley(v3_load(shift + 3)))};
}

#endif
