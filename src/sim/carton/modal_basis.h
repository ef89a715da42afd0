/* A carton's natural modes, and what one substep makes of them.
 *
 * The mass matrix couples the faces' coordinates q to the rigid ones. The natural modes of the free box
 * carry no momentum, so in their amplitudes it is diagonal and nothing is dropped. Each then also moves the
 * frame of the edges a little: the rows of `shapes` give that shift and turn, and then q. */
#ifndef DN_SIM_CARTON_MODAL_BASIS_H
#define DN_SIM_CARTON_MODAL_BASIS_H

#include "core/base/assert.h"
#include "core/math/dense.h"
#include "core/math/quat.h"
#include "sim/carton/panels.h"
#include "sim/model/shape.h"

enum {
    DN_RIGID = 6,         /* coordinates: a shift of the centre of mass, then a turn about it */
    DN_CELLS_PER_WAVE = 4 /* of a face that is cut into triangles */
};

typedef struct dn_modes {
    int waves, each, count; /* along a side, on a face, and in all */
    vec3 sides;
    double face_damping[DN_FACES]; /* times the root of a mass on a face, the damper that its ringing needs */
    uint64_t hash;                 /* of the shapes */
    double *shapes;                /* DN_RIGID + count rows of count */
    double *inertia_derivatives; /* 6 rows of count: how xx, yy, zz, yz, zx and xy of the inertia follow each
                                    mode */
    double *gravity_loads; /* 3 rows of count: the force on each mode of a fixed box, per unit of gravity */
    double *rates2;        /* the squares of the angular frequencies, ascending */
    double *damping;       /* 1/s */
    double *modal_masses;  /* of a mode in a substep: 1, and what keeps its frequency true */
    double *inverse_effective_mass; /* its change of speed for a unit impulse */
    double *grid_sines;             /* each wave, on each of the lines where dn_face_peak looks */
} dn_modes;

/* `def` is resolved. Both also give the mass of the whole. An outline has only the counts and the sides, and
 * is quick to make. */
dn_modes dn_modes_outline(const dn_carton_def *def, dn_mass *mass);
dn_modes dn_modes_build(dn_context *context, dn_pool *pool, const dn_carton_def *def, double substep,
                        dn_mass *mass);

static inline const double *dn_face_shapes(const dn_modes *modes, int face)
{
    DN_ASSERT(face >= 0 && face < DN_FACES);
    return modes->shapes + (DN_RIGID + (size_t)face * (size_t)modes->each) * (size_t)modes->count;
}

/* A face's q. */
static inline void dn_face_coordinates(const dn_modes *modes, const dn_dense_kernels *dense,
                                       const double *amplitudes, int face, double *q)
{
    dense->multiply(dn_face_shapes(modes, face), modes->each, modes->count, amplitudes, q);
}

/* Where the frame of a free carton's edges is, from that in which its bending carries no momentum. */
static inline dn_placement dn_frame_from_mean_axes(const dn_modes *modes, const dn_dense_kernels *dense,
                                                   dn_placement place, const double *amplitudes)
{
    if (modes->count == 0)
        return place;
    double shift[DN_RIGID];
    dense->multiply(modes->shapes, DN_RIGID, modes->count, amplitudes, shift);
    return (dn_placement){v3_add(place.position, q_apply(place.turn, v3_load(shift))),
                          q_times(place.turn, q_cayley(v3_load(shift + 3)))};
}

#include "sim/carton/deflection.h"

#endif
