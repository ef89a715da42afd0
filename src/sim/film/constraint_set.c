/* The films' constraint set, and the hash table that carries forces across CCD passes and steps. */
#include "sim/film/constraint_set.h"

#include "core/base/assert.h"
#include "core/math/random.h"
#include "sim/film/bonds.h"
#include "sim/film/pins.h"

#include <string.h>

enum {
    CONTACTS_PER_VERTEX = 12,
    SPARE_CONTACTS = 1000,
    SPARE_VBD_CONTACTS =
        4000 /* VBD also keeps the contacts that are still ahead, which are many on a carton */
};

/* In a step longer than this, s, a support's stiffness shrinks with the inertia's, so that the solve
 * converges. */
#define SUPPORT_TIME 0.0025

void dn_constraint_set_build(dn_context *context, dn_pool *pool, dn_films *films, int capacity)
{
    dn_constraint_set *constraints = &films->constraints;
    int spare = films->sheet.films[0].def.solver == DN_FILM_VBD ? SPARE_VBD_CONTACTS : SPARE_CONTACTS;
    constraints->capacity = capacity > 0 ? capacity : CONTACTS_PER_VERTEX * films->sheet.vertex_count + spare;
    constraints->fixed_count =
        films->pin_count + films->support_capacity + (films->bonds ? films->bonds->count : 0);
    constraints->cache_capacity = constraints->fixed_count + 3 * constraints->capacity;
    for (int i = 0; i < films->obstacle_count; i++)
        constraints->max_face_modes =
            (int)dn_max(constraints->max_face_modes, films->obstacles[i].modes->per_face);
    size_t total = (size_t)constraints->capacity + (size_t)constraints->fixed_count;
    constraints->items = DN_POOL_NEW(context, pool, dn_film_constraint, total);
    constraints->modal_jacobian =
        DN_POOL_NEW(context, pool, double, 2 * total * (size_t)constraints->max_face_modes);
    constraints->caches = DN_POOL_NEW(context, pool, dn_constraint_cache, constraints->cache_capacity);
    while (constraints->slot_mask < 4 * constraints->capacity)
        constraints->slot_mask = 2 * constraints->slot_mask + 1;
    constraints->slots = DN_POOL_NEW(context, pool, int, constraints->slot_mask + 1);
}

dn_constraint_cache *dn_constraint_set_find_cache(dn_constraint_set *constraints, double key, bool adds)
{
    int slot = (int)(dn_hash((uint64_t)(int64_t)key) & (uint64_t)constraints->slot_mask);
    for (; constraints->slots[slot] != 0; slot = (slot + 1) & constraints->slot_mask) {
        dn_constraint_cache *cache = &constraints->caches[constraints->slots[slot] - 1];
        if (cache->now.key != key)
            continue;
        if (cache->last_seen < constraints->ccd_count - 1)
            cache->now = (dn_constraint_force){.key = key};
        return cache;
    }
    if (!adds || constraints->cache_count == constraints->cache_capacity)
        return NULL;
    constraints->caches[constraints->cache_count] = (dn_constraint_cache){.now.key = key, .slot = slot};
    constraints->slots[slot] = ++constraints->cache_count;
    return &constraints->caches[constraints->cache_count - 1];
}

void dn_constraint_set_warm_start(dn_films *films)
{
    dn_constraint_set *constraints = &films->constraints;
    for (int i = constraints->fixed_count; i < constraints->cache_count; i++)
        constraints->slots[constraints->caches[i].slot] = 0;
    memset(constraints->caches, 0, (size_t)films->pin_count * sizeof *constraints->caches);
    for (int i = films->pin_count + films->support_capacity; i < constraints->fixed_count; i++)
        constraints->caches[i] = (dn_constraint_cache){0};
    constraints->cache_count = constraints->fixed_count;
    constraints->ccd_count = constraints->count = 0;
    for (int i = 0; i < films->support_count; i++) {
        const dn_support *support = &films->supports[i];
        double normal_force = v3_dot(support->force, support->normal);
        vec3 friction = v3_mul_add(support->force, support->normal, -normal_force);
        constraints->caches[films->pin_count + i] =
            (dn_constraint_cache){.now = {0, normal_force, friction}, .anchor = friction};
    }
    for (int i = 0; i < (int)films->stats->contact_count; i++) {
        const dn_constraint_force *saved = &films->contact_forces[i];
        dn_constraint_cache *cache = dn_constraint_set_find_cache(constraints, saved->key, true);
        cache->now = *saved;
        cache->anchor = saved->friction;
    }
}

dn_film_constraint *dn_constraint_set_add(dn_constraint_set *constraints, dn_film_constraint_kind kind,
                                          dn_constraint_cache *cache)
{
    if (kind == DN_CONSTRAINT_CONTACT && (!cache || constraints->count == constraints->capacity)) {
        constraints->has_overflowed = true;
        return NULL;
    }
    DN_ASSERT(constraints->count < constraints->capacity + constraints->fixed_count);
    dn_film_constraint *constraint = &constraints->items[constraints->count++];
    constraint->kind = kind;
    constraint->cache = cache;
    cache->last_seen = constraints->ccd_count;
    constraint->first_count = constraint->count = 0;
    constraint->attachments[0].obstacle = constraint->attachments[1].obstacle = NULL;
    constraint->known_force = v3(0, 0, 0);
    constraint->has_curvature_stiffness = false;
    return constraint;
}

void dn_constraint_attach(const dn_constraint_set *constraints, dn_film_constraint *constraint, int side,
                          dn_obstacle *obstacle, int face)
{
    size_t place =
        (size_t)(2 * (constraint - constraints->items) + side) * (size_t)constraints->max_face_modes;
    constraint->attachments[side] =
        dn_attachment_at(obstacle, constraint->point, face, constraints->modal_jacobian + place);
    obstacle->is_involved |= obstacle->count > 0;
}

static void add_pin(dn_films *films, int index)
{
    const dn_pin *pin = &films->pins[index];
    dn_film_constraint *constraint =
        dn_constraint_set_add(&films->constraints, DN_CONSTRAINT_PIN, &films->constraints.caches[index]);
    constraint->vertices[0] = pin->vertex;
    constraint->weights[0] = 1;
    constraint->first_count = constraint->count = 1;
    constraint->point = dn_pin_goal(pin);
    constraint->spring = pin->spring;
    constraint->slip = v3_sub(v3_of(films->x_iterate[pin->vertex]), constraint->point);
    if (pin->obstacle)
        dn_constraint_attach(&films->constraints, constraint, 1, pin->obstacle, pin->face);
}

static void add_bonds(dn_films *films)
{
    dn_constraint_set *constraints = &films->constraints;
    dn_constraint_cache *cache = constraints->caches + constraints->fixed_count - films->bonds->count;
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        dn_obstacle *bonded_to = dn_bond_substrate(films, i);
        if (!bonded_to)
            continue;
        const dn_bond_state *bond = &films->bonds->states[i];
        dn_cohesive_zone *cohesion = &films->bonds->cohesions[i];
        cohesion->fracture_energy = films->bonds->adhesives[films->sheet.film_of[i]].peel_energy *
                                    bond->wet_out * films->sheet.areas[i];
        cohesion->max_opening = bond->max_opening;
        dn_film_constraint *constraint = dn_constraint_set_add(constraints, DN_CONSTRAINT_BOND, cache++);
        constraint->vertices[0] = i;
        constraint->weights[0] = 1;
        constraint->first_count = constraint->count = 1;
        constraint->cohesion = cohesion;
        constraint->gap = 0;
        constraint->point = dn_to_world(
            &bonded_to->frame, dn_obstacle_bend(bonded_to, bonded_to->q, (int)bond->face, bond->anchor));
        constraint->normal = m3_mul(&bonded_to->frame.axes, bond->normal);
        constraint->slip = v3_sub(v3_of(films->x_iterate[i]), constraint->point);
        dn_constraint_attach(constraints, constraint, 1, bonded_to, (int)bond->face);
    }
}

static void add_support(dn_films *films, int index)
{
    const dn_support *support = &films->supports[index];
    dn_film_constraint *constraint = dn_constraint_set_add(
        &films->constraints, DN_CONSTRAINT_SUPPORT, &films->constraints.caches[films->pin_count + index]);
    constraint->point = support->point;
    constraint->normal = support->normal;
    constraint->known_force = support->force;
    constraint->friction = support->friction;
    constraint->spring =
        support->stiffness * dn_min(SUPPORT_TIME * SUPPORT_TIME / (films->step * films->step), 1);
    for (int side = 0; side < 2; side++)
        dn_constraint_attach(&films->constraints, constraint, side, support->obstacles[side],
                             support->faces[side]);
    vec3 move = v3_of(dn_constraint_relative_move(constraint, NULL));
    constraint->gap = support->gap + v3_dot(move, constraint->normal);
    constraint->slip = v3_mul_add(move, support->velocity, films->step);
}

static bool propagate_coupling(const dn_films *films)
{
    bool has_spread = false;
    for (const dn_support *s = films->supports; s < films->supports + films->support_count; s++)
        for (int side = 0; side < 2; side++)
            if (s->obstacles[side]->is_involved && !s->obstacles[!side]->is_involved &&
                s->obstacles[!side]->count > 0)
                has_spread = s->obstacles[!side]->is_involved = true;
    return has_spread;
}

void dn_constraint_set_add_fixed(dn_films *films)
{
    for (int i = 0; i < films->pin_count; i++)
        if (films->pins[i].holds)
            add_pin(films, i);
    if (films->bonds)
        add_bonds(films);
    while (propagate_coupling(films))
        ;
    dn_films_spread(films, films->dofs);
    for (int i = 0; i < films->support_count; i++)
        if (films->supports[i].obstacles[0]->is_involved || films->supports[i].obstacles[1]->is_involved)
            add_support(films, i);
}

void dn_constraint_set_max_loads(const dn_constraint_set *constraints, double *loads)
{
    for (const dn_film_constraint *c = constraints->items; c < constraints->items + constraints->count; c++)
        for (int k = 0; k < c->count; k++)
            loads[c->vertices[k]] =
                dn_max(loads[c->vertices[k]], fabs(c->weights[k]) * c->cache->now.normal_force);
}
