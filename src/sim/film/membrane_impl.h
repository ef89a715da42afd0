/* The membrane's forces and Hessian, compiled once for each instruction set.
 *
 * A film is a million times stiffer than its inertia, so the stretch that a linear step leaves in a rotating
 * triangle would swamp all else. The tension is therefore an unknown of its own, as in the method of
 * multipliers (augmented Lagrangian). Each iteration moves it toward what the strain gives, and the faster
 * the larger it is. */
#include "sim/film/membrane_strain.h"

/* A tension counts as no less than what gives the whole film this acceleration, m/s2. */
#define MIN_ACCELERATION 9.0

/* A triangle that is within this fraction of the slack from taut is given the stiffness of a taut one. */
#define NEARLY_TAUT 0.5

static void begin_membrane(const dn_membrane *membrane, const wide *points, double step)
{
    for (dn_membrane_elements *p = membrane->groups; p < membrane->groups + membrane->group_count; p++) {
        dn_deformation_gradient(p, points, p->axes);
        p->before = dn_green_strain(p->axes);
        p->damping_steps = p->damping / step;
    }
}

static inline void set_tangent(dn_membrane_elements *p, dn_plane_tensor strain, wide scale)
{
    wide radius = dn_tensor_radius(strain), inverse = 1 / radius, c = strain.skew * inverse,
         s = strain.shear * inverse, mean = p->bulk * strain.mean, spread = p->shear_modulus * radius;
    wide pulled = wide_where_less(-radius, strain.mean,
                                  scale * p->bulk * p->shear_modulus / (p->bulk + p->shear_modulus)),
         turned = pulled * (strain.mean + radius) * inverse;
    p->tangent[0] = wide_if_less(mean, spread, pulled, scale * p->bulk);
    p->tangent[1] = wide_if_less(mean, spread, pulled * c * c + turned * s * s, scale * p->shear_modulus);
    p->tangent[2] = wide_if_less(mean, spread, pulled * s * s + turned * c * c, scale * p->shear_modulus);
    p->tangent[3] = wide_where_less(mean, spread, pulled * c);
    p->tangent[4] = wide_where_less(mean, spread, pulled * s);
    p->tangent[5] = wide_where_less(mean, spread, (pulled - turned) * c * s);
}

static inline void add_corner_forces(const dn_membrane_elements *p, dn_plane_tensor stress, wide *forces)
{
    stress = tensor_scale(stress, -p->area);
    wide3 first = wide3_step(wide3_scale(p->axes[0], stress.mean + stress.skew), p->axes[1], stress.shear),
          second = wide3_step(wide3_scale(p->axes[1], stress.mean - stress.skew), p->axes[0], stress.shear);
    wide3 on_1 = wide3_step(wide3_scale(first, p->along), second, p->lean),
          on_2 = wide3_scale(second, p->across);
    wide3_scatter(forces, p->corners[0], wide3_sub(wide3_scale(on_1, wide_all(-1)), on_2));
    wide3_scatter(forces, p->corners[1], on_1);
    wide3_scatter(forces, p->corners[2], on_2);
}

static double add_membrane_forces(const dn_membrane *membrane, const wide *points,
                                  const dn_plane_tensor *tensions, double length_scale, wide *forces)
{
    wide worst = wide_all(0);
    for (int i = 0; i < membrane->group_count; i++) {
        dn_membrane_elements *p = &membrane->groups[i];
        dn_deformation_gradient(p, points, p->axes);
        dn_plane_tensor strain = dn_damped_strain(p, p->axes), known = tensions[i];
        wide slack = length_scale / p->span;
        wide relaxation =
            wide_min((known.mean + dn_tensor_radius(known) + MIN_ACCELERATION * p->areal_mass * p->span) /
                         (slack * p->shear_modulus),
                     wide_all(1));
        dn_plane_tensor held = {known.mean / p->bulk, known.skew / p->shear_modulus,
                                known.shear / p->shear_modulus},
                        excess = tensor_step(strain, held, wide_all(-1)),
                        trial_strain = tensor_step(held, excess, relaxation);
        worst = wide_max(worst, excess.mean + dn_tensor_radius(excess));
        p->tension = dn_tension_field(p, trial_strain);
        trial_strain.mean += relaxation * NEARLY_TAUT * slack;
        set_tangent(p, trial_strain, relaxation * (1 + p->damping_steps));
        dn_plane_tensor both_ways = dn_elastic_stress(p, strain);
        add_corner_forces(
            p, tensor_step(tensor_scale(p->tension, 1 - p->compression), both_ways, p->compression), forces);
    }
    return wide_most(worst);
}

/* The Hessian of the energy in the strain's components xx, yy and xy. */
typedef struct moduli {
    wide xx, yy, xy, xx_yy, xx_xy, yy_xy;
} moduli;

static inline moduli moduli_of(const dn_membrane_elements *p)
{
    wide pulled = (1 - p->compression) * p->area / 2,
         both = p->compression * (1 + p->damping_steps) * p->area / 2;
    wide mean = pulled * p->tangent[0] + both * p->bulk,
         skew = pulled * p->tangent[1] + both * p->shear_modulus, mixed = 2 * pulled * p->tangent[3];
    return (moduli){mean + skew + mixed,
                    mean + skew - mixed,
                    pulled * p->tangent[2] + both * p->shear_modulus,
                    mean - skew,
                    pulled * (p->tangent[4] + p->tangent[5]),
                    pulled * (p->tangent[4] - p->tangent[5])};
}

/* Adds the Hessian block of the two corners whose shape functions have the gradients a and b. */
static inline void add_block(const dn_membrane_elements *p, const moduli *m, dn_plane_tensor stress,
                             const wide a[2], const wide b[2], const int edges[DN_WIDE], wide (*blocks)[3])
{
    wide uu = a[0] * b[0], uv = a[0] * b[1], vu = a[1] * b[0], vv = a[1] * b[1];
    wide first = m->xx * uu + m->xx_xy * (uv + vu) + m->xy * vv,
         second = m->xy * uu + m->yy_xy * (uv + vu) + m->yy * vv, shared = m->xx_xy * uu + m->yy_xy * vv;
    wide3 left = wide3_step(wide3_scale(p->axes[0], first), p->axes[1], shared + m->xx_yy * vu + m->xy * uv),
          right =
              wide3_step(wide3_scale(p->axes[1], second), p->axes[0], shared + m->xx_yy * uv + m->xy * vu);
    wide geometric = stress.mean * (uu + vv) + stress.skew * (uu - vv) + stress.shear * (uv + vu);
    wide3 columns[3] = {wide3_step(wide3_scale(left, p->axes[0].x), right, p->axes[1].x),
                        wide3_step(wide3_scale(left, p->axes[0].y), right, p->axes[1].y),
                        wide3_step(wide3_scale(left, p->axes[0].z), right, p->axes[1].z)};
    columns[0].x += geometric;
    columns[1].y += geometric;
    columns[2].z += geometric;
    const int places[DN_WIDE] = {3 * edges[0], 3 * edges[1], 3 * edges[2], 3 * edges[3]};
    for (int k = 0; k < 3; k++)
        wide3_scatter((wide *)blocks + k, places, columns[k]);
}

static void add_membrane_hessian(const dn_membrane *membrane, const dn_plane_tensor *tensions,
                                 wide (*edge_blocks)[3])
{
    for (int i = 0; i < membrane->group_count; i++) {
        const dn_membrane_elements *p = &membrane->groups[i];
        moduli m = moduli_of(p);
        dn_plane_tensor stress = tensor_scale(tensions[i], p->area);
        const wide gradients[3][2] = {
            {-p->along, -p->lean - p->across}, {p->along, p->lean}, {wide_all(0), p->across}};
        for (int k = 0; k < 3; k++)
            add_block(p, &m, stress, gradients[k / 2], gradients[k == 0 ? 1 : 2], p->edges[k], edge_blocks);
    }
}

/* Returns the nearest positive semidefinite tensor, which has no compression in any direction. */
static inline dn_plane_tensor project_to_psd(dn_plane_tensor t)
{
    wide radius = dn_tensor_radius(t), half = wide_max(t.mean + radius, wide_all(0)) / 2,
         relaxation = wide_if_less(t.mean, radius, half / radius, wide_all(1));
    return (dn_plane_tensor){wide_if_less(t.mean, radius, half, t.mean), relaxation * t.skew,
                             relaxation * t.shear};
}

static void update_tensions(const dn_membrane *membrane, const wide *moves, double length,
                            dn_plane_tensor *tensions)
{
    for (int i = 0; i < membrane->group_count; i++) {
        const dn_membrane_elements *p = &membrane->groups[i];
        const wide *h = p->tangent;
        wide3 turns[2];
        dn_deformation_gradient(p, moves, turns);
        wide first = wide3_dot(p->axes[0], turns[0]) / 2, second = wide3_dot(p->axes[1], turns[1]) / 2;
        dn_plane_tensor e = {first + second, first - second,
                             (wide3_dot(p->axes[0], turns[1]) + wide3_dot(p->axes[1], turns[0])) / 2};
        dn_plane_tensor next = {p->tension.mean + h[0] * e.mean + h[3] * e.skew + h[4] * e.shear,
                                p->tension.skew + h[3] * e.mean + h[1] * e.skew + h[5] * e.shear,
                                p->tension.shear + h[4] * e.mean + h[5] * e.skew + h[2] * e.shear};
        tensions[i] = project_to_psd(
            tensor_step(tensor_scale(tensions[i], wide_all(1 - length)), next, wide_all(length)));
    }
}
