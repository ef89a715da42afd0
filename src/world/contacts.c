/* The forces of contacts: a stiff spring and damper, taken at the end of the substep, and Coulomb's
 * friction on a spring that really sticks. */
#include "world/world.h"

#include <string.h>

/* m. A deeper overlap pushes no harder, so that it ends without throwing anything. */
#define FIRMEST_DEPTH 1e-3

static double dot6(const double *a, const double *b)
{
    return (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) + (a[3] * b[3] + a[4] * b[4] + a[5] * b[5]);
}

static vec3 speeds_after(const dn_contact *contact, const double *change)
{
    vec3 speeds = contact->speeds;
    for (const dn_contact_side *side = contact->sides; side < contact->sides + 2; side++) {
        if (!side->object)
            continue;
        for (int k = 0; k < 3; k++)
            speeds.at[k] += dot6(side->rows[k], change + side->object->offset);
        const double *bending = side->face >= 0 ? change + dn_face_offset(side->object, side->face) : NULL;
        for (int i = 0; bending && i < side->object->modes.each; i++)
            speeds.x += side->shares[i] * bending[i];
    }
    return speeds;
}

static void add_to_gradient(const dn_contact *contact, vec3 f, double *gradient)
{
    for (const dn_contact_side *side = contact->sides; side < contact->sides + 2; side++) {
        if (!side->object)
            continue;
        for (int i = 0; i < DN_RIGID; i++)
            gradient[side->object->offset + i] +=
                side->rows[0][i] * f.x + side->rows[1][i] * f.y + side->rows[2][i] * f.z;
        double *bending = side->face >= 0 ? gradient + dn_face_offset(side->object, side->face) : NULL;
        for (int i = 0; bending && i < side->object->modes.each; i++)
            bending[i] += side->shares[i] * f.x;
    }
}

static void add_drag(const dn_world *world, const dn_contact_side *side)
{
    int first = dn_face_offset(side->object, side->face), count = side->object->modes.each;
    double faster = 0;
    world->dense->multiply(side->shares, 1, count, world->solver.change + first, &faster);
    double impulse = world->substep * side->drag * (side->speed + faster);
    world->dense->add_transposed(side->shares, 1, count, &impulse, world->solver.gradient + first);
}

/* Each limit of friction goes `limit_share` of the way to what the normal force now gives. */
void dn_contacts_respond(dn_world *world, double limit_share)
{
    double ahead = world->substep + DN_CONTACT_DELAY;
    for (dn_contact *c = world->contacts; c < world->contacts + world->contact_count; c++) {
        for (int side = 0; side < 2; side++)
            if (c->sides[side].drag > 0)
                add_drag(world, &c->sides[side]);
        c->now_speeds = speeds_after(c, world->solver.change);
        c->force.x = c->stiffness * dn_max(dn_min(-c->gap, FIRMEST_DEPTH) - ahead * c->now_speeds.x, 0);
        c->limit = limit_share == 1 ? c->friction * c->force.x
                                    : c->limit + limit_share * (c->friction * c->force.x - c->limit);
        double y = -c->shear_stiffness * (c->shear.y + ahead * c->now_speeds.y),
               z = -c->shear_stiffness * (c->shear.z + ahead * c->now_speeds.z);
        double size2 = y * y + z * z;
        c->slid_share = c->limit == 0 ? 0 : size2 > c->limit * c->limit ? c->limit / sqrt(size2) : 1;
        c->force.y = c->slid_share * y, c->force.z = c->slid_share * z;
        if (c->force.x > 0 || c->limit > 0)
            add_to_gradient(c, v3_scale(c->force, -world->substep), world->solver.gradient);
    }
}

/* Some of the solver's coordinates, and a row over them. */
typedef struct run {
    int offset, count;
    const double *values;
} run;

/* Adds the row times its own transpose. The runs do not overlap. */
static void add_square(double **rows, const run *runs, int count, double weight)
{
    for (const run *a = runs; a < runs + count; a++) {
        for (const run *b = runs; b < runs + count; b++) {
            for (int i = 0; b->offset <= a->offset && i < a->count; i++) {
                double *restrict row = rows[a->offset + i] + b->offset, scale = weight * a->values[i];
                for (int k = 0, end = a == b ? i + 1 : b->count; k < end; k++)
                    row[k] += scale * b->values[k];
            }
        }
    }
}

static void add_direction(const dn_contact *contact, vec3 direction, double weight, double **rows)
{
    run runs[4];
    double values[2][DN_RIGID];
    int count = 0;
    for (int k = 0; k < 2; k++) {
        const dn_contact_side *side = &contact->sides[k];
        if (!side->object)
            continue;
        for (int i = 0; i < DN_RIGID; i++)
            values[k][i] = direction.x * side->rows[0][i] + direction.y * side->rows[1][i] +
                           direction.z * side->rows[2][i];
        runs[count++] = (run){side->object->offset, DN_RIGID, values[k]};
        if (side->face >= 0 && direction.x != 0)
            runs[count++] =
                (run){dn_face_offset(side->object, side->face), side->object->modes.each, side->shares};
    }
    add_square(rows, runs, count, weight);
}

/* A contact that slides has no stiffness along its sliding. */
void dn_contacts_add_stiffness(const dn_world *world)
{
    double scale = world->substep * (world->substep + DN_CONTACT_DELAY), **rows = world->solver.matrix.rows;
    for (const dn_contact *c = world->contacts; c < world->contacts + world->contact_count; c++) {
        for (const dn_contact_side *side = c->sides; side < c->sides + 2; side++)
            if (side->drag > 0)
                add_square(
                    rows,
                    &(run){dn_face_offset(side->object, side->face), side->object->modes.each, side->shares},
                    1, world->substep * side->drag);
        if (c->force.x > 0)
            add_direction(c, v3(1, 0, 0), scale * c->stiffness, rows);
        if (c->slid_share == 1) {
            add_direction(c, v3(0, 1, 0), scale * c->shear_stiffness, rows);
            add_direction(c, v3(0, 0, 1), scale * c->shear_stiffness, rows);
        } else if (c->slid_share > 0) {
            add_direction(c, v3(0, -c->force.z / c->limit, c->force.y / c->limit),
                          scale * c->shear_stiffness * c->slid_share, rows);
        }
    }
}

/* Gauss's elimination in the given order. False if friction jams, so that a pivot is not clearly positive. */
static bool solve_small(double system[DN_MOST_SLIDERS][DN_MOST_SLIDERS + 1], int count)
{
    for (int k = 0; k < count; k++) {
        if (!(system[k][k] > 0.1))
            return false;
        for (int i = 0; i < count; i++) {
            double share = i == k ? 0 : system[i][k] / system[k][k];
            for (int j = k; j <= count; j++)
                system[i][j] -= share * system[k][j];
        }
    }
    return true;
}

/* A sliding contact's friction follows its normal force, which the symmetric matrix leaves out. Woodbury's
 * identity puts that back for the most loaded ones. */
void dn_contacts_correct_direction(const dn_world *world)
{
    const dn_solver *solver = &world->solver;
    const dn_contact *sliders[DN_MOST_SLIDERS + 1];
    int count = 0;
    for (const dn_contact *c = world->contacts; c < world->contacts + world->contact_count; c++) {
        if (c->force.x == 0 || c->slid_share == 0 || c->slid_share == 1)
            continue;
        int place = count;
        for (; place > 0 && sliders[place - 1]->force.x < c->force.x; place--)
            sliders[place] = sliders[place - 1];
        sliders[place] = c;
        count += count < DN_MOST_SLIDERS;
    }
    double system[DN_MOST_SLIDERS][DN_MOST_SLIDERS + 1];
    for (int k = 0; k < count; k++) {
        const dn_contact *c = sliders[k];
        double *response = solver->responses + (size_t)k * (size_t)solver->size;
        double scale =
            world->substep * (world->substep + DN_CONTACT_DELAY) * c->stiffness * c->friction / c->limit;
        memset(response, 0, (size_t)solver->size * sizeof *response);
        add_to_gradient(c, v3(0, scale * c->force.y, scale * c->force.z), response);
        world->dense->solve(&solver->matrix, response);
        for (int i = 0; i < count; i++)
            system[i][k] = (i == k) + speeds_after(sliders[i], response).x - sliders[i]->speeds.x;
        system[k][count] = speeds_after(c, solver->direction).x - c->speeds.x;
    }
    if (!solve_small(system, count))
        return;
    double weights[DN_MOST_SLIDERS];
    for (int k = 0; k < count; k++)
        weights[k] = -system[k][count] / system[k][k];
    world->dense->add_transposed(solver->responses, count, solver->size, weights, solver->direction);
}

void dn_contacts_commit(dn_world *world)
{
    int count = 0;
    for (dn_contact *c = world->contacts; c < world->contacts + world->contact_count; c++) {
        if (c->force.x == 0)
            continue;
        vec3 speeds = speeds_after(c, world->solver.change), force = m3_apply(&c->axes, c->force);
        vec3 shear = v3(0, c->shear.y + world->substep * speeds.y, c->shear.z + world->substep * speeds.z);
        double most = c->limit / c->shear_stiffness, size = v3_length(shear);
        c->memory.shear = m3_apply(&c->axes, v3_scale(shear, size > most ? most / size : 1));
        world->contact_memories[count++] = c->memory;
        for (int side = 0; side < 2; side++)
            c->objects[side]->memory->contact_force = v3_step(c->objects[side]->memory->contact_force, force,
                                                              (side == 0 ? -1.0 : 1.0) / world->substeps);
    }
    world->memory->contact_count = count;
}
