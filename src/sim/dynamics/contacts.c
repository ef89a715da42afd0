/* Penalty contact: an implicit spring and damper along the normal, and Coulomb friction on a tangential
 * spring, which gives true sticking. Adds the gradient and the Hessian through the contact Jacobian. */
#include "sim/dynamics/contacts.h"

#include "sim/dynamics/world.h"

/* A penetration deeper than this, in m, pushes no harder, so that it resolves without throwing anything. */
#define MAX_PENALTY_DEPTH 1e-3

static double dot6(const double *a, const double *b)
{
    return (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) + (a[3] * b[3] + a[4] * b[4] + a[5] * b[5]);
}

/* Returns the face modes' part of the change of normal velocity. */
static double bending_speed(const dn_contact_side *side, const double *delta_v)
{
    return !side->object || side->face < 0
               ? 0
               : dn_dot(side->modal_jacobian, delta_v + dn_face_offset(side->object, side->face),
                        side->object->modes.per_face);
}

/* Returns the relative velocity in the contact's axes, and fills each side's bending_speed. */
static vec3 relative_and_bending_velocity(const dn_contact *contact, const double *delta_v, double bending[2])
{
    vec3 velocity = contact->initial_velocity;
    for (int i = 0; i < 2; i++) {
        const dn_contact_side *side = &contact->sides[i];
        for (int k = 0; side->object && k < 3; k++)
            velocity.at[k] += dot6(side->jacobian[k], delta_v + side->object->offset);
        bending[i] = bending_speed(side, delta_v);
        velocity.x += bending[i];
    }
    return velocity;
}

static vec3 relative_velocity(const dn_contact *contact, const double *delta_v)
{
    double bending[2];
    return relative_and_bending_velocity(contact, delta_v, bending);
}

/* Adds J' times an impulse in the contact's axes, and each face's damping force over `time`. */
static void add_to_gradient(const dn_contact *contact, vec3 impulse, double time, double *gradient)
{
    for (const dn_contact_side *side = contact->sides; side < contact->sides + 2; side++) {
        if (!side->object)
            continue;
        double *restrict rigid = gradient + side->object->offset;
        DN_EACH (i, DN_RIGID_DOFS)
            rigid[i] += side->jacobian[0][i] * impulse.x + side->jacobian[1][i] * impulse.y +
                        side->jacobian[2][i] * impulse.z;
        if (side->face < 0)
            continue;
        double *restrict bending = gradient + dn_face_offset(side->object, side->face);
        double normal = impulse.x + time * side->damping_force;
        DN_EACH (i, side->object->modes.per_face)
            bending[i] += side->modal_jacobian[i] * normal;
    }
}

static void update_penalty_force(dn_contact *c, const double *delta_v, double horizon, double relaxation)
{
    double bending[2];
    vec3 velocity = c->velocity = relative_and_bending_velocity(c, delta_v, bending);
    for (int i = 0; i < 2; i++)
        c->sides[i].damping_force = c->sides[i].damping * (c->sides[i].speed + bending[i]);
    c->force.x = c->stiffness * dn_max(dn_min(-c->gap, MAX_PENALTY_DEPTH) - horizon * velocity.x, 0);
    c->friction_bound = relaxation == 1
                            ? c->friction * c->force.x
                            : c->friction_bound + relaxation * (c->friction * c->force.x - c->friction_bound);
    double y = -c->shear_stiffness * (c->shear.y + horizon * velocity.y),
           z = -c->shear_stiffness * (c->shear.z + horizon * velocity.z);
    double size2 = y * y + z * z;
    c->friction_scale = c->friction_bound == 0                          ? 0
                        : size2 > c->friction_bound * c->friction_bound ? c->friction_bound / sqrt(size2)
                                                                        : 1;
    c->force.y = c->friction_scale * y;
    c->force.z = c->friction_scale * z;
}

static bool is_loaded(const dn_contact *c)
{
    return c->force.x > 0 || c->friction_bound > 0 || c->sides[0].damping > 0 || c->sides[1].damping > 0;
}

/* Under-relaxes each Coulomb bound toward mu f_n: a `relaxation` of 1 updates it fully, and 0 freezes it. */
void dn_contacts_add_gradient(dn_world *world, double relaxation)
{
    DN_EACH (i, world->contact_count)
        update_penalty_force(&world->contacts[i], world->solver.delta_v,
                             world->substep + DN_CONTACT_DAMPING_TIME, relaxation);
    for (const dn_contact *c = world->contacts; c < world->contacts + world->contact_count; c++)
        if (is_loaded(c))
            add_to_gradient(c, v3_scale(c->force, -world->substep), world->substep, world->solver.gradient);
}

/* A run of the solver's DOFs, and the Jacobian's normal row over them. */
typedef struct jacobian_span {
    int offset, count;
    const double *values;
} jacobian_span;

static jacobian_span rigid_span(const dn_contact_side *side)
{
    return (jacobian_span){side->object->offset, DN_RIGID_DOFS, side->jacobian[0]};
}

static jacobian_span face_span(const dn_contact_side *side)
{
    return (jacobian_span){dn_face_offset(side->object, side->face), side->object->modes.per_face,
                           side->modal_jacobian};
}

/* Adds to the lower triangle, so `a` must be `b` or come after it. */
static inline void add_outer_product(double **rows, jacobian_span a, jacobian_span b, double weight)
{
    DN_EACH_ROW (i, a.count) {
        double *restrict row = rows[a.offset + i] + b.offset, scale = weight * a.values[i];
        DN_EACH_COLUMN (k, a.offset == b.offset ? i + 1 : b.count)
            row[k] += scale * b.values[k];
    }
}

/* A contact's stiffness along its axes. The normal is not coupled to the tangents. */
typedef struct contact_stiffness {
    double normal, yy, yz, zz;
} contact_stiffness;

/* A sliding contact has no stiffness along its slip direction. */
static contact_stiffness tangent_stiffness(const dn_contact *c, double scale)
{
    double normal = c->force.x > 0 ? scale * c->stiffness : 0,
           shear = scale * c->shear_stiffness * c->friction_scale;
    if (c->friction_scale == 1 || c->friction_scale == 0)
        return (contact_stiffness){normal, shear, 0, shear};
    double y = -c->force.z / c->friction_bound, z = c->force.y / c->friction_bound;
    return (contact_stiffness){normal, shear * y * y, shear * y * z, shear * z * z};
}

/* Adds J_a' K J_b. Side `b` must be `a` or come before it. */
static void add_hessian_block(double **rows, const dn_contact_side *a, const dn_contact_side *b,
                              contact_stiffness k, double substep)
{
    DN_EACH_ROW (i, DN_RIGID_DOFS) {
        double *restrict row = rows[a->object->offset + i] + b->object->offset;
        vec3 f = v3(k.normal * a->jacobian[0][i], k.yy * a->jacobian[1][i] + k.yz * a->jacobian[2][i],
                    k.yz * a->jacobian[1][i] + k.zz * a->jacobian[2][i]);
        DN_EACH_COLUMN (j, a == b ? i + 1 : DN_RIGID_DOFS)
            row[j] += f.x * b->jacobian[0][j] + f.y * b->jacobian[1][j] + f.z * b->jacobian[2][j];
    }
    if (a->face >= 0)
        add_outer_product(rows, face_span(a), rigid_span(b), k.normal);
    if (a != b && b->face >= 0)
        add_outer_product(rows, rigid_span(a), face_span(b), k.normal);
    if (a->face >= 0 && b->face >= 0)
        add_outer_product(rows, face_span(a), face_span(b), k.normal + (a == b ? substep * a->damping : 0));
}

void dn_contacts_add_hessian(const dn_world *world)
{
    double scale = world->substep * (world->substep + DN_CONTACT_DAMPING_TIME);
    for (const dn_contact *c = world->contacts; c < world->contacts + world->contact_count; c++) {
        if (!is_loaded(c))
            continue;
        contact_stiffness stiffness = tangent_stiffness(c, scale);
        for (const dn_contact_side *a = c->sides; a < c->sides + 2; a++)
            for (const dn_contact_side *b = c->sides; a->object && b < c->sides + 2; b++)
                if (b->object && b->object->offset <= a->object->offset)
                    add_hessian_block(world->solver.hessian.rows, a, b, stiffness, world->substep);
    }
}

/* Gauss-Jordan elimination without pivoting. Returns false if a pivot is not clearly positive, as when
 * friction jams. */
static bool solve_small(double system[DN_MAX_SLIDERS][DN_MAX_SLIDERS + 1], int count)
{
    for (int k = 0; k < count; k++) {
        if (!(system[k][k] > 0.1))
            return false;
        for (int i = 0; i < count; i++) {
            double factor = i == k ? 0 : system[i][k] / system[k][k];
            for (int j = k; j <= count; j++)
                system[i][j] -= factor * system[k][j];
        }
    }
    return true;
}

/* Sliding friction depends on the normal force, which the symmetric Hessian leaves out. The Woodbury identity
 * restores that term for the most loaded sliding contacts. */
void dn_contacts_correct_direction(const dn_world *world)
{
    const dn_solver *solver = &world->solver;
    const dn_contact *sliders[DN_MAX_SLIDERS + 1];
    int count = 0;
    for (const dn_contact *c = world->contacts; c < world->contacts + world->contact_count; c++) {
        if (c->force.x == 0 || c->friction_scale == 0 || c->friction_scale == 1)
            continue;
        int slot = count;
        for (; slot > 0 && sliders[slot - 1]->force.x < c->force.x; slot--)
            sliders[slot] = sliders[slot - 1];
        sliders[slot] = c;
        count += count < DN_MAX_SLIDERS;
    }
    double system[DN_MAX_SLIDERS][DN_MAX_SLIDERS + 1];
    for (int k = 0; k < count; k++) {
        const dn_contact *c = sliders[k];
        double *response = solver->responses + (size_t)k * (size_t)solver->size;
        double scale = world->substep * (world->substep + DN_CONTACT_DAMPING_TIME) * c->stiffness *
                       c->friction / c->friction_bound;
        dn_warp_zero(response, solver->size);
        add_to_gradient(c, v3(0, scale * c->force.y, scale * c->force.z), 0, response);
        dn_dense_of(world)->solve(&solver->hessian, response);
        for (int i = 0; i < count; i++)
            system[i][k] =
                (i == k) + relative_velocity(sliders[i], response).x - sliders[i]->initial_velocity.x;
        system[k][count] = relative_velocity(c, solver->direction).x - c->initial_velocity.x;
    }
    if (!solve_small(system, count))
        return;
    double weights[DN_MAX_SLIDERS];
    for (int k = 0; k < count; k++)
        weights[k] = -system[k][count] / system[k][k];
    dn_dense_of(world)->add_transposed(solver->responses, count, solver->size, weights, solver->direction);
}

void dn_contacts_commit(dn_world *world)
{
    DN_EACH (i, world->contact_count) {
        dn_contact *c = &world->contacts[i];
        if (c->force.x == 0)
            continue;
        vec3 velocity = relative_velocity(c, world->solver.delta_v);
        vec3 shear =
            v3(0, c->shear.y + world->substep * velocity.y, c->shear.z + world->substep * velocity.z);
        double max_shear = c->friction_bound / c->shear_stiffness, size = v3_length(shear);
        c->cache.shear = m3_mul(&c->axes, v3_scale(shear, size > max_shear ? max_shear / size : 1));
    }
    int count = 0;
    double factor = 1.0 / world->substeps;
    for (const dn_contact *c = world->contacts; c < world->contacts + world->contact_count; c++) {
        if (c->force.x == 0)
            continue;
        vec3 force = m3_mul(&c->axes, c->force);
        world->contact_caches[count++] = c->cache;
        for (int side = 0; side < 2; side++)
            c->objects[side]->state->contact_force =
                v3_mul_add(c->objects[side]->state->contact_force, force, side == 0 ? -factor : factor);
    }
    world->state->contact_count = count;
}
