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
    dn_constraint_set *touches = &films->touches;
    int spare = films->sheet.films[0].def.solver == DN_FILM_VBD ? SPARE_VBD_CONTACTS : SPARE_CONTACTS;
    touches->capacity = capacity > 0 ? capacity : CONTACTS_PER_VERTEX * films->sheet.vertex_count + spare;
    touches->fixed_count =
        films->pin_count + films->support_capacity + (films->bonds ? films->bonds->count : 0);
    touches->cache_capacity = touches->fixed_count + 3 * touches->capacity;
    for (int i = 0; i < films->obstacle_count; i++)
        touches->max_face_modes = (int)dn_max(touches->max_face_modes, films->obstacles[i].modes->each);
    size_t total = (size_t)touches->capacity + (size_t)touches->fixed_count;
    touches->items = DN_POOL_NEW(context, pool, dn_film_constraint, total);
    touches->modal_jacobian = DN_POOL_NEW(context, pool, double, 2 * total * (size_t)touches->max_face_modes);
    touches->caches = DN_POOL_NEW(context, pool, dn_constraint_cache, touches->cache_capacity);
    while (touches->slot_mask < 4 * touches->capacity)
        touches->slot_mask = 2 * touches->slot_mask + 1;
    touches->slots = DN_POOL_NEW(context, pool, int, touches->slot_mask + 1);
}

dn_constraint_cache *dn_constraint_set_find_cache(dn_constraint_set *touches, double key, bool adds)
{
    int slot = (int)(dn_hash((uint64_t)(int64_t)key) & (uint64_t)touches->slot_mask);
    for (; touches->slots[slot] != 0; slot = (slot + 1) & touches->slot_mask) {
        dn_constraint_cache *trial = &touches->caches[touches->slots[slot] - 1];
        if (trial->now.key != key)
            continue;
        if (trial->last_seen < touches->ccd_count - 1)
            trial->now = (dn_constraint_force){.key = key};
        return trial;
    }
    if (!adds || touches->cache_count == touches->cache_capacity)
        return NULL;
    touches->caches[touches->cache_count] = (dn_constraint_cache){.now.key = key, .slot = slot};
    touches->slots[slot] = ++touches->cache_count;
    return &touches->caches[touches->cache_count - 1];
}

void dn_touches_recall(dn_films *films)
{
    dn_constraint_set *touches = &films->touches;
    for (int i = touches->fixed_count; i < touches->cache_count; i++)
        touches->slots[touches->caches[i].slot] = 0;
    memset(touches->caches, 0, (size_t)films->pin_count * sizeof *touches->caches);
    for (int i = films->pin_count + films->support_capacity; i < touches->fixed_count; i++)
        touches->caches[i] = (dn_constraint_cache){0};
    touches->cache_count = touches->fixed_count;
    touches->ccd_count = touches->count = 0;
    for (int i = 0; i < films->support_count; i++) {
        const dn_support *support = &films->supports[i];
        double pressure = v3_dot(support->force, support->normal);
        vec3 friction = v3_mul_add(support->force, support->normal, -pressure);
        touches->caches[films->pin_count + i] =
            (dn_constraint_cache){.now = {0, pressure, friction}, .anchor = friction};
    }
    for (int i = 0; i < (int)films->memory->touch_count; i++) {
        const dn_constraint_force *saved = &films->touch_memories[i];
        dn_constraint_cache *trial = dn_constraint_set_find_cache(touches, saved->key, true);
        trial->now = *saved;
        trial->anchor = saved->friction;
    }
}

dn_film_constraint *dn_constraint_set_add(dn_constraint_set *touches, dn_film_constraint_kind kind,
                                          dn_constraint_cache *trial)
{
    if (kind == DN_TOUCH_SKIN && (!trial || touches->count == touches->capacity)) {
        touches->has_overflowed = true;
        return NULL;
    }
    DN_ASSERT(touches->count < touches->capacity + touches->fixed_count);
    dn_film_constraint *constraint = &touches->items[touches->count++];
    constraint->kind = kind;
    constraint->trial = trial;
    trial->last_seen = touches->ccd_count;
    constraint->first_count = constraint->count = 0;
    constraint->grips[0].obstacle = constraint->grips[1].obstacle = NULL;
    constraint->known_force = v3(0, 0, 0);
    constraint->has_curvature_stiffness = false;
    return constraint;
}

void dn_constraint_attach(const dn_constraint_set *touches, dn_film_constraint *constraint, int side,
                          dn_obstacle *obstacle, int face)
{
    size_t place = (size_t)(2 * (constraint - touches->items) + side) * (size_t)touches->max_face_modes;
    constraint->grips[side] =
        dn_attachment_at(obstacle, constraint->point, face, touches->modal_jacobian + place);
    obstacle->is_involved |= obstacle->count > 0;
}

static void add_pin(dn_films *films, int index)
{
    const dn_pin *pin = &films->pins[index];
    dn_film_constraint *constraint =
        dn_constraint_set_add(&films->touches, DN_CONSTRAINT_PIN, &films->touches.caches[index]);
    constraint->vertices[0] = pin->vertex;
    constraint->weights[0] = 1;
    constraint->first_count = constraint->count = 1;
    constraint->point = dn_pin_goal(pin);
    constraint->spring = pin->spring;
    constraint->slip = v3_sub(v3_of(films->target[pin->vertex]), constraint->point);
    if (pin->obstacle)
        dn_constraint_attach(&films->touches, constraint, 1, pin->obstacle, pin->face);
}

static void add_bonds(dn_films *films)
{
    dn_constraint_set *touches = &films->touches;
    dn_constraint_cache *trial = touches->caches + touches->fixed_count - films->bonds->count;
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        dn_obstacle *holder = dn_bond_substrate(films, i);
        if (!holder)
            continue;
        const dn_bond_memory *bond = &films->bonds->memories[i];
        dn_cohesive_zone *cohesion = &films->bonds->cohesions[i];
        cohesion->fracture_energy = films->bonds->adhesives[films->sheet.film_of[i]].peel_energy *
                                    bond->wet_out * films->sheet.areas[i];
        cohesion->max_opening = bond->max_opening;
        dn_film_constraint *constraint = dn_constraint_set_add(touches, DN_CONSTRAINT_BOND, trial++);
        constraint->vertices[0] = i;
        constraint->weights[0] = 1;
        constraint->first_count = constraint->count = 1;
        constraint->cohesion = cohesion;
        constraint->gap = 0;
        constraint->point =
            dn_to_world(&holder->frame, dn_obstacle_bend(holder, holder->q, (int)bond->face, bond->anchor));
        constraint->normal = m3_mul(&holder->frame.axes, bond->normal);
        constraint->slip = v3_sub(v3_of(films->target[i]), constraint->point);
        dn_constraint_attach(touches, constraint, 1, holder, (int)bond->face);
    }
}

static void add_support(dn_films *films, int index)
{
    const dn_support *support = &films->supports[index];
    dn_film_constraint *constraint = dn_constraint_set_add(&films->touches, DN_TOUCH_SUPPORT,
                                                           &films->touches.caches[films->pin_count + index]);
    constraint->point = support->point;
    constraint->normal = support->normal;
    constraint->known_force = support->force;
    constraint->friction = support->friction;
    constraint->spring =
        support->stiffness * dn_min(SUPPORT_TIME * SUPPORT_TIME / (films->step * films->step), 1);
    for (int side = 0; side < 2; side++)
        dn_constraint_attach(&films->touches, constraint, side, support->obstacles[side],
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
    dn_films_spread(films, films->unknowns);
    for (int i = 0; i < films->support_count; i++)
        if (films->supports[i].obstacles[0]->is_involved || films->supports[i].obstacles[1]->is_involved)
            add_support(films, i);
}

void dn_constraint_set_max_loads(const dn_constraint_set *touches, double *loads)
{
    for (const dn_film_constraint *c = touches->items; c < touches->items + touches->count; c++)
        for (int k = 0; k < c->count; k++)
            loads[c->vertices[k]] =
                dn_max(loads[c->vertices[k]], fabs(c->weights[k]) * c->trial->now.pressure);
}
