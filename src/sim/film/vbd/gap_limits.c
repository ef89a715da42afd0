/* Keeps VBD from penetrating. A contact has no stiffness outside the skin, so a light vertex would step right
 * through it, and strain limiting would pull a taut sheet through an edge. Lower bounds on the contacts' gaps
 * prevent both. A gap is measured against the other side as that moves, for edges and faces as for vertices.
 * Inside the skin, only a last bound applies. */
#include "sim/film/vbd/gap_limits.h"

#define UNLOADED_DEPTH 2e-6 /* a contact that is pressed in no farther counts as unloaded, m */
#define PROJECTED_DEPTH 0.1 /* a fraction of the contact radius */
#define MAX_DEPTH 0.5 /* in skins; staying there takes hundreds of newtons, so this bound holds no load */
#define MIN_VIOLATION 1e-9 /* m */
#define MIN_FREEDOM 0.01   /* the sum of the squares of the weights that no pin holds */

enum {
    MAX_PASSES = 6
};

static double entry_of(const dn_vbd *vbd, const dn_film_constraint *constraint)
{
    return constraint->kind == DN_CONSTRAINT_CONTACT
               ? dn_film_of(&vbd->films->sheet, constraint->vertices[0])->def.contact_skin_entry
               : 0;
}

void dn_vbd_limit_entry(const dn_vbd *vbd, bool is_first)
{
    const dn_constraint_set *constraints = &vbd->films->constraints;
    for (int i = 0; i < constraints->count; i++) {
        const dn_film_constraint *constraint = &constraints->items[i];
        double entry = entry_of(vbd, constraint),
               gap = constraint->gap - (is_first ? v3_dot(constraint->normal, constraint->slip) : 0);
        bool is_outside = gap >= constraint->skin && constraint->cache->now.normal_force == 0;
        vbd->min_gaps[i] = entry == 0   ? -INFINITY
                           : is_outside ? constraint->skin - entry * (constraint->skin + constraint->offset)
                                        : (1 - MAX_DEPTH) * constraint->skin;
    }
}

void dn_vbd_limit_projection(const dn_vbd *vbd)
{
    const dn_constraint_set *constraints = &vbd->films->constraints;
    for (int i = 0; i < constraints->count; i++) {
        const dn_film_constraint *constraint = &constraints->items[i];
        vbd->min_gaps[i] = -INFINITY;
        if (entry_of(vbd, constraint) == 0)
            continue;
        vbd->min_gaps[i] = constraint->skin - PROJECTED_DEPTH * (constraint->skin + constraint->offset);
        /* A loaded contact needs its depth to carry that load, so it is never lifted above where it was. */
        if (dn_barrier_gap(constraint, constraint->cache->now.normal_force) <
            constraint->skin - UNLOADED_DEPTH)
            vbd->min_gaps[i] =
                dn_clamp(constraint->gap, (1 - MAX_DEPTH) * constraint->skin, vbd->min_gaps[i]);
    }
}

static double violation_of(const dn_vbd *vbd, int index)
{
    return vbd->min_gaps[index] - dn_vbd_gap(vbd, index);
}

/* Returns the most violated of the constraints that share a vertex with this one. */
static int deepest_beside(const dn_vbd *vbd, int index)
{
    const dn_film_constraint *constraint = &vbd->films->constraints.items[index];
    int deepest = index;
    for (int k = 0; k < constraint->count; k++)
        for (int i = vbd->constraints.first[constraint->vertices[k]];
             i < vbd->constraints.first[constraint->vertices[k] + 1]; i++)
            if (violation_of(vbd, vbd->constraints.items[i] / 4) > violation_of(vbd, deepest))
                deepest = vbd->constraints.items[i] / 4;
    return deepest;
}

static void push_out(const dn_vbd *vbd, int index)
{
    const dn_film_constraint *constraint = &vbd->films->constraints.items[index];
    double inverse_mass = 0, freedom = 0, violation = violation_of(vbd, index);
    for (int k = 0; k < constraint->count; k++) {
        inverse_mass +=
            constraint->weights[k] * constraint->weights[k] * vbd->inverse_masses[constraint->vertices[k]];
        freedom += constraint->weights[k] * constraint->weights[k] *
                   (vbd->inverse_masses[constraint->vertices[k]] > 0);
    }
    if (freedom < MIN_FREEDOM) {
        vbd->min_gaps[index] = -INFINITY;
        return;
    }
    for (int k = 0; k < constraint->count; k++)
        dn_vbd_move_vertex(vbd, constraint->vertices[k],
                           wide_of(constraint->normal) *
                               (violation * constraint->weights[k] *
                                vbd->inverse_masses[constraint->vertices[k]] / inverse_mass));
}

void dn_vbd_enforce_gap_limits(const dn_vbd *vbd)
{
    bool has_moved = true;
    for (int pass = 0; pass < MAX_PASSES && has_moved; pass++) {
        has_moved = false;
        for (int i = 0; i < vbd->films->constraints.count; i++)
            if (vbd->min_gaps[i] > -INFINITY && violation_of(vbd, i) > MIN_VIOLATION) {
                push_out(vbd, deepest_beside(vbd, i));
                has_moved = true;
            }
    }
}
