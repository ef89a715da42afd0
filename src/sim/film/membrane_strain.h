/* The membrane's Green strain and its constitutive laws. */
#ifndef DN_SIM_FILM_MEMBRANE_STRAIN_H
#define DN_SIM_FILM_MEMBRANE_STRAIN_H

#include "sim/film/membrane.h"

static inline void dn_deformation_gradient(const dn_membrane_elements *p, const wide *points, wide3 axes[2])
{
    wide3 origin = wide3_gather(points, p->corners[0]),
          first = wide3_sub(wide3_gather(points, p->corners[1]), origin),
          second = wide3_sub(wide3_gather(points, p->corners[2]), origin);
    axes[0] = wide3_scale(first, p->along);
    axes[1] = wide3_step(wide3_scale(first, p->lean), second, p->across);
}

static inline dn_plane_tensor dn_green_strain(const wide3 axes[2])
{
    wide first = wide3_dot(axes[0], axes[0]), second = wide3_dot(axes[1], axes[1]);
    return (dn_plane_tensor){(first + second - 2) * 0.25, (first - second) * 0.25,
                             wide3_dot(axes[0], axes[1]) * 0.5};
}

static inline dn_plane_tensor tensor_step(dn_plane_tensor a, dn_plane_tensor b, wide s)
{
    return (dn_plane_tensor){a.mean + s * b.mean, a.skew + s * b.skew, a.shear + s * b.shear};
}

static inline dn_plane_tensor tensor_scale(dn_plane_tensor a, wide s)
{
    return (dn_plane_tensor){s * a.mean, s * a.skew, s * a.shear};
}

/* Returns the strain plus the retardation time times its rate (Kelvin-Voigt damping). */
static inline dn_plane_tensor dn_damped_strain(const dn_membrane_elements *p, const wide3 axes[2])
{
    return tensor_step(tensor_scale(dn_green_strain(axes), 1 + p->damping_steps), p->before,
                       -p->damping_steps);
}

static inline dn_plane_tensor dn_elastic_stress(const dn_membrane_elements *p, dn_plane_tensor strain)
{
    return (dn_plane_tensor){p->bulk * strain.mean, p->shear_modulus * strain.skew,
                             p->shear_modulus * strain.shear};
}

/* Returns the radius of Mohr's circle, which is kept above zero. */
static inline wide dn_tensor_radius(dn_plane_tensor t)
{
    return wide_sqrt(t.skew * t.skew + t.shear * t.shear + 1e-60);
}

/* Returns the stress of a taut, wrinkled or slack triangle. A wrinkled one carries E t times its larger
 * principal strain. */
static inline dn_plane_tensor dn_tension_field(const dn_membrane_elements *p, dn_plane_tensor strain)
{
    wide radius = dn_tensor_radius(strain), mean = p->bulk * strain.mean, spread = p->shear_modulus * radius;
    wide half = p->bulk * p->shear_modulus / (p->bulk + p->shear_modulus) *
                wide_max(strain.mean + radius, wide_all(0));
    wide scale = wide_if_less(mean, spread, half / radius, p->shear_modulus);
    return (dn_plane_tensor){wide_if_less(mean, spread, half, mean), scale * strain.skew,
                             scale * strain.shear};
}

#endif
