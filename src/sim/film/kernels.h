/* The inner loops of films, in one version for each instruction set. Both give the same bits. */
#ifndef DN_SIM_FILM_KERNELS_H
#define DN_SIM_FILM_KERNELS_H

#include "core/math/sparse.h"
#include "sim/film/bending.h"
#include "sim/film/membrane.h"
#include "sim/film/surfaces.h"

typedef struct dn_film_kernels {
    /* These record the shape at the start of a step, for the damping. */
    void (*begin_membrane)(const dn_membrane *membrane, const wide *points, double step);
    void (*begin_bending)(const dn_bending *bending, const wide *points, double step);

    /* A tension doubles in an iteration if the film is too long by `length_scale`, m. Returns the largest
     * strain that the tensions do not account for. */
    double (*add_membrane_forces)(const dn_membrane *membrane, const wide *points,
                                  const dn_plane_tensor *tensions, double length_scale, wide *forces);
    void (*add_bending_forces)(const dn_bending *bending, const wide *points, wide *forces);

    /* These are linearized at the points that the forces were last found for. */
    void (*add_membrane_hessian)(const dn_membrane *membrane, const dn_plane_tensor *tensions,
                                 wide (*edge_blocks)[3]);
    void (*update_tensions)(const dn_membrane *membrane, const wide *moves, double length,
                            dn_plane_tensor *tensions);
    void (*multiply_bending_hessian)(const dn_bending *bending, const wide *moves, wide *sums);

    /* Subtracts each edge's block from the diagonal blocks of its ends, so that a translation gives no force.
     */
    void (*balance_blocks)(const dn_sheet *sheet, const dn_hessian_blocks *blocks);
    void (*multiply_blocks)(const dn_sheet *sheet, const dn_hessian_blocks *blocks, const wide *moves,
                            wide *result);

    /* Copies the blocks into the factor, and adds a spring along each edge unless `springs` is NULL. The
     * slots are the vertices', and then the edges'. */
    void (*copy_blocks)(const dn_sheet *sheet, const dn_hessian_blocks *blocks, const double *springs,
                        const dn_slot *slots, wide (*factor_blocks)[3]);

    /* These update a surface's BVH for a linear motion, and traverse two BVHs. */
    void (*refit)(const dn_surfaces *surfaces, const dn_surface *surface, const wide *from, const wide *to);
    void (*broad_phase)(const dn_broad_phase_query *query);
} dn_film_kernels;

const dn_film_kernels *dn_film_kernels_plain(void);
const dn_film_kernels *dn_film_kernels_avx2(void); /* NULL in a build for another processor */
const dn_film_kernels *dn_film_kernels_best(void);

#endif
