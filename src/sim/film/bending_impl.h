/* The bending forces and their Gauss-Newton Hessian, compiled once for each instruction set. */
#ifndef DN_SIM_FILM_BENDING_IMPL_H
#define DN_SIM_FILM_BENDING_IMPL_H

#include "sim/film/bending.h"

static void begin_bending(const dn_bending *bending, const wide *points, double step)
{
    for (dn_hinges *h = bending->hinges; h < bending->hinges + bending->hinge_groups; h++) {
        h->before = dn_hinge_angles(h, points, NULL);
        h->damping_steps = h->damping / step;
    }
}

/* Adds the gradient of the energy that the scratch angles have. */
static inline void scatter_moments(const dn_bending *bending, wide *sums)
{
    const double *angles = (const double *)bending->angles;
    double *moments = (double *)bending->moments;
    for (int i = 0; i < bending->hinge_groups; i++)
        bending->moments[i] = wide_all(0);
    for (const dn_plates *p = bending->plates; p < bending->plates + bending->plate_groups; p++) {
        wide a = wide_gather(angles, p->edges[0]), b = wide_gather(angles, p->edges[1]),
             c = wide_gather(angles, p->edges[2]);
        for (int k = 0; k < 3; k++) {
            wide moment = p->stiffness[k][0] * a + p->stiffness[k][1] * b + p->stiffness[k][2] * c;
            for (int lane = 0; lane < DN_WIDE; lane++)
                moments[p->edges[k][lane]] += moment[lane];
        }
    }
    for (int i = 0; i < bending->hinge_groups; i++)
        for (int k = 0; k < 4; k++)
            wide3_scatter(sums, bending->hinges[i].vertices[k],
                          wide3_scale(bending->hinges[i].gradients[k], bending->moments[i]));
}

static void add_bending_forces(const dn_bending *bending, const wide *points, wide *forces)
{
    dn_bending_find_angles(bending, points);
    scatter_moments(bending, forces);
}

static void multiply_bending_hessian(const dn_bending *bending, const wide *moves, wide *sums)
{
    for (int i = 0; i < bending->hinge_groups; i++) {
        const dn_hinges *h = &bending->hinges[i];
        wide change = wide_all(0);
        for (int k = 0; k < 4; k++)
            change += wide3_dot(h->gradients[k], wide3_gather(moves, h->vertices[k]));
        bending->angles[i] = (1 + h->damping_steps) * change;
    }
    scatter_moments(bending, sums);
}

#endif
