/* Builds the modal basis: assembles the mass matrix, moves to mean axes, and solves the eigenproblem. */
#include "sim/carton/modal_basis.h"

#include "core/math/random.h"

#include <stddef.h>
#include <string.h>

/* The upper half of the Gauss-Legendre rule on [-1, 1]. It integrates the products of nine waves to 0.01%. */
enum {
    NODES = 20
};
static const double nodes[NODES / 2][2] = {
    {0.0765265211334973, 0.1527533871307258}, {0.2277858511416451, 0.1491729864726037},
    {0.3737060887154195, 0.1420961093183820}, {0.5108670019508271, 0.1316886384491766},
    {0.6360536807265150, 0.1181945319615184}, {0.7463319064601508, 0.1019301198172404},
    {0.8391169718222188, 0.0832767415767048}, {0.9122344282513259, 0.0626720483341091},
    {0.9639719272779138, 0.0406014298003869}, {0.9931285991850949, 0.0176140071391521}};

/* A mass that is spread evenly over a rectangle of a face, and moves with it along the normal. */
typedef struct slab {
    int face;
    double mass;
    vec3 centre, sides;
    bool follows;
} slab;

/* The means along one axis of a slab: of each sine, of each sine times the position, and of each product of
 * sines. */
typedef struct wave_means {
    double plain[DN_MAX_WAVES], first_moments[DN_MAX_WAVES], products[DN_MAX_WAVES][DN_MAX_WAVES];
} wave_means;

static wave_means means_along(const dn_modes *modes, const slab *s, int axis, double origin)
{
    wave_means means = {0};
    for (int i = 0; i < NODES; i++) {
        double at = s->centre.at[axis] + (i % 2 ? 0.5 : -0.5) * nodes[i / 2][0] * s->sides.at[axis],
               weight = nodes[i / 2][1] / 2;
        dn_sine_table waves;
        dn_sine_table_at(at / modes->sides.at[axis] + 0.5, modes->waves, &waves);
        for (int m = 0; m < modes->waves; m++) {
            means.plain[m] += weight * waves.sine[m];
            means.first_moments[m] += weight * waves.sine[m] * (at - origin);
            for (int n = 0; n < modes->waves; n++)
                means.products[m][n] += weight * waves.sine[m] * waves.sine[n];
        }
    }
    return means;
}

/* The blocks of the mass matrix, in face coordinates. */
typedef struct mass_blocks {
    double *modal;               /* count by count */
    double *coupling;            /* DN_RIGID_DOFS by count: each coordinate's momentum */
    double *inertia_derivatives; /* 6 by count */
} mass_blocks;

static void add_slab(const dn_modes *modes, const slab *s, vec3 origin, const mass_blocks *blocks)
{
    int first = dn_face_axis(s->face, 0), second = dn_face_axis(s->face, 1), waves = modes->waves;
    wave_means u = means_along(modes, s, first, origin.at[first]),
               v = means_along(modes, s, second, origin.at[second]);
    vec3 normal = dn_face_normal(s->face);
    ptrdiff_t count = modes->count, start = (ptrdiff_t)s->face * modes->per_face;
    for (int i = 0; i < modes->per_face; i++) {
        int m = i / waves, n = i % waves;
        for (int k = 0; k < modes->per_face; k++)
            blocks->modal[(start + i) * count + start + k] +=
                s->mass * u.products[m][k / waves] * v.products[n][k % waves];
        double moved = s->mass * u.plain[m] * v.plain[n];
        vec3 lever = v3_scale(v3_sub(s->centre, origin), moved);
        lever.at[first] = s->mass * u.first_moments[m] * v.plain[n];
        lever.at[second] = s->mass * u.plain[m] * v.first_moments[n];
        for (int k = 0; k < 3; k++) {
            int next = (k + 1) % 3, last = (k + 2) % 3;
            blocks->coupling[k * count + start + i] += moved * normal.at[k];
            blocks->coupling[(3 + k) * count + start + i] += v3_cross(lever, normal).at[k];
            blocks->inertia_derivatives[k * count + start + i] +=
                2 * (v3_dot(lever, normal) - lever.at[k] * normal.at[k]);
            blocks->inertia_derivatives[(3 + k) * count + start + i] -=
                lever.at[next] * normal.at[last] + lever.at[last] * normal.at[next];
        }
    }
}

static dn_mass list_slabs(const dn_carton_def *def, slab slabs[DN_FACES + 1])
{
    vec3 sides = v3_load(def->sides);
    for (int face = 0; face < DN_FACES; face++) {
        slabs[face] = (slab){face, def->areal_mass * sides.x * sides.y * sides.z / sides.at[face / 2],
                             dn_face_point(sides, face, 0.5, 0.5), sides, true};
        slabs[face].sides.at[face / 2] = 0;
    }
    slabs[DN_FACES] = (slab){DN_FACE_MINUS_Z, def->contents_mass, v3_load(def->contents_centre),
                             v3_load(def->contents_sides), def->contents_support == DN_CONTENTS_ON_FLOOR};
    dn_mass whole = {0};
    for (const slab *s = slabs; s <= slabs + DN_FACES; s++) {
        whole.mass += s->mass;
        whole.centre = v3_mul_add(whole.centre, s->centre, s->mass);
        dn_inertia_add(&whole.inertia, s->mass, s->centre);
        for (int k = 0; k < 3; k++)
            dn_inertia_add(&whole.inertia, s->mass / 12, v3_scale(m3_identity().axis[k], s->sides.at[k]));
    }
    whole.centre = v3_scale(whole.centre, 1 / whole.mass);
    dn_inertia_add(&whole.inertia, -whole.mass, whole.centre);
    return whole;
}

/* Returns the frame motion that cancels each coordinate's momentum (the mean-axes condition). The modal mass
 * becomes its Schur complement. */
static double *move_to_mean_axes(dn_context *context, const dn_mass *mass, ptrdiff_t count,
                                 const mass_blocks *blocks)
{
    double *frame_motion = DN_NEW(context, double, DN_RIGID_DOFS *count);
    mat3 inverse = m3_inverse(&mass->inertia);
    for (ptrdiff_t i = 0; i < count; i++) {
        const double *c = blocks->coupling + i;
        vec3 turn = m3_mul(&inverse, v3(c[3 * count], c[4 * count], c[5 * count]));
        for (int k = 0; k < 3; k++) {
            frame_motion[k * count + i] = -c[k * count] / mass->mass;
            frame_motion[(3 + k) * count + i] = -turn.at[k];
        }
        for (ptrdiff_t j = 0; j < count; j++)
            for (int k = 0; k < DN_RIGID_DOFS; k++)
                blocks->modal[i * count + j] += frame_motion[k * count + i] * blocks->coupling[k * count + j];
    }
    /* The rotation of the frame also rotates the inertia. */
    for (ptrdiff_t i = 0; i < count; i++) {
        vec3 turn = v3(frame_motion[3 * count + i], frame_motion[4 * count + i], frame_motion[5 * count + i]),
             turned[3];
        for (int k = 0; k < 3; k++)
            turned[k] = v3_cross(turn, mass->inertia.axis[k]);
        for (int k = 0; k < 3; k++) {
            blocks->inertia_derivatives[k * count + i] += 2 * turned[k].at[k];
            blocks->inertia_derivatives[(3 + k) * count + i] +=
                turned[(k + 1) % 3].at[(k + 2) % 3] + turned[(k + 2) % 3].at[(k + 1) % 3];
        }
    }
    return frame_motion;
}

/* Applies forward substitution with the Cholesky factor to each row, or back substitution with its
 * transpose. */
static void substitute(const dn_skyline *factor, double *rows, bool transposed)
{
    int count = factor->count;
    for (double *x = rows; x < rows + (ptrdiff_t)count * count; x += count) {
        for (int i = 0; !transposed && i < count; i++) {
            for (int k = 0; k < i; k++)
                x[i] -= factor->rows[i][k] * x[k];
            x[i] *= factor->rows[i][i];
        }
        for (int i = count - 1; transposed && i >= 0; i--) {
            x[i] *= factor->rows[i][i];
            for (int k = 0; k < i; k++)
                x[k] -= factor->rows[i][k] * x[i];
        }
    }
}

/* Solves the generalised eigenproblem K x = w^2 M x. Leaves the eigenvalues on the diagonal of `stiffness`,
 * and returns the mass-normalised modes as rows. */
static double *solve_modes(dn_context *context, double *mass, double *stiffness, int count)
{
    ptrdiff_t n = count;
    dn_skyline factor = {count, DN_NEW(context, int, count), DN_NEW(context, double *, count)};
    for (int i = 0; i < count; i++)
        factor.rows[i] = mass + i * n;
    if (!dn_dense_best()->factor(&factor))
        dn_fail(context, DN_INVALID_INPUT,
                "a carton's board is too light beside its contents; raise areal_mass");
    substitute(&factor, stiffness, false);
    for (ptrdiff_t i = 0; i < n * n; i++) {
        double *here = stiffness + i, *there = stiffness + i % n * n + i / n, kept = *here;
        if (here < there) {
            *here = *there;
            *there = kept;
        }
    }
    substitute(&factor, stiffness, false);
    double *vectors = DN_NEW(context, double, n *n);
    dn_poll(context);
    dn_symmetric_eigen(stiffness, count, vectors);
    dn_poll(context);
    substitute(&factor, vectors, true);
    dn_release(context, factor.first);
    dn_release(context, factor.rows);
    return vectors;
}

/* Discretises a mode by Newmark's method, with a beta of its own. A quarter is always stable. This beta
 * starts at a twelfth, and makes the frequency exact up to a quarter of the substep rate. */
static void discretize_mode(dn_modes *modes, int index, double damping, double substep)
{
    double rate = sqrt(modes->eigenvalues[index]), phase = dn_clamp(rate * substep, 1e-2, DN_PI / 2),
           sine = sin(phase / 2);
    double exact = 0.25 / (sine * sine) - 1 / (phase * phase),
           turn2 = modes->eigenvalues[index] * substep * substep;
    double spread =
        rate * substep <= DN_PI / 2 ? exact * turn2 : exact * phase * phase + (turn2 - phase * phase) / 2.5;
    modes->damping[index] = 2 * damping * rate;
    modes->modal_masses[index] = 1 + spread - turn2 / 4;
    modes->inverse_effective_mass[index] = 1 / (1 + spread + substep * modes->damping[index] / 2);
}

static void store_sorted_modes(dn_context *context, dn_modes *modes, const double *vectors,
                               const double *diagonal, const double *frame_motion, const mass_blocks *blocks)
{
    ptrdiff_t count = modes->count;
    bool *taken = DN_NEW(context, bool, count);
    for (ptrdiff_t index = 0; index < count; index++) {
        ptrdiff_t lowest = -1;
        for (ptrdiff_t i = 0; i < count; i++)
            if (!taken[i] && (lowest < 0 || diagonal[i * (count + 1)] < diagonal[lowest * (count + 1)]))
                lowest = i;
        taken[lowest] = true;
        modes->eigenvalues[index] = diagonal[lowest * (count + 1)];
        const double *vector = vectors + lowest * count;
        for (ptrdiff_t i = 0; i < count; i++) {
            double q = modes->shapes[(DN_RIGID_DOFS + i) * count + index] = vector[i];
            uint64_t bits = 0;
            memcpy(&bits, &q, sizeof bits);
            modes->hash = dn_hash(modes->hash + bits);
            for (int k = 0; k < 6; k++) {
                modes->shapes[k * count + index] += frame_motion[k * count + i] * q;
                modes->inertia_derivatives[k * count + index] +=
                    blocks->inertia_derivatives[k * count + i] * q;
            }
            for (int k = 0; k < 3; k++)
                modes->gravity_loads[k * count + index] += blocks->coupling[k * count + i] * q;
        }
    }
    dn_release(context, taken);
}

dn_modes dn_modes_outline(const dn_carton_def *def, dn_mass *mass)
{
    slab slabs[DN_FACES + 1];
    *mass = list_slabs(def, slabs);
    return (dn_modes){.waves = def->modes,
                      .per_face = def->modes * def->modes,
                      .count = DN_FACES * def->modes * def->modes,
                      .sides = v3_load(def->sides)};
}

dn_modes dn_modes_build(dn_context *context, dn_pool *pool, const dn_carton_def *def, double substep,
                        dn_mass *mass)
{
    dn_modes modes = dn_modes_outline(def, mass);
    slab slabs[DN_FACES + 1];
    list_slabs(def, slabs);
    ptrdiff_t count = modes.count;
    if (count == 0)
        return modes;
    modes.shapes = DN_POOL_NEW(context, pool, double, (DN_RIGID_DOFS + count + 14) * count);
    modes.inertia_derivatives = modes.shapes + (DN_RIGID_DOFS + count) * count;
    modes.gravity_loads = modes.inertia_derivatives + 6 * count;
    modes.eigenvalues = modes.gravity_loads + 3 * count;
    modes.damping = modes.eigenvalues + count;
    modes.modal_masses = modes.damping + count;

    modes.inverse_effective_mass = modes.modal_masses + count;
    modes.grid_sines = modes.inverse_effective_mass + count;
    for (int line = 0; line < 2 * modes.waves - 1; line++) {
        dn_sine_table waves;
        dn_sine_table_at((line + 1.0) / (2 * modes.waves), modes.waves, &waves);
        memcpy(modes.grid_sines + line * modes.waves, waves.sine, (size_t)modes.waves * sizeof(double));
    }

    mass_blocks blocks = {DN_NEW(context, double, count *count),
                          DN_NEW(context, double, DN_RIGID_DOFS *count), DN_NEW(context, double, 6 * count)};
    for (const slab *s = slabs; s <= slabs + DN_FACES; s++)
        if (s->follows)
            add_slab(&modes, s, mass->centre, &blocks);
    double *frame_motion = def->fixed ? DN_NEW(context, double, DN_RIGID_DOFS *count)
                                      : move_to_mean_axes(context, mass, count, &blocks);
    double *stiffness = DN_NEW(context, double, count *count);
    dn_panel_stiffness(def, stiffness);
    for (int face = 0; face < DN_FACES; face++)
        modes.face_damping[face] = 2 * def->damping * sqrt(stiffness[face * modes.per_face * (count + 1)]);
    dn_poll(context);
    double *vectors = solve_modes(context, blocks.modal, stiffness, modes.count);
    store_sorted_modes(context, &modes, vectors, stiffness, frame_motion, &blocks);
    for (int i = 0; i < modes.count; i++)
        discretize_mode(&modes, i, def->damping, substep);
    void *scratch[] = {blocks.modal, blocks.coupling, blocks.inertia_derivatives,
                       frame_motion, stiffness,       vectors};
    for (size_t i = 0; i < sizeof scratch / sizeof *scratch; i++)
        dn_release(context, scratch[i]);
    return modes;
}
