/* The list of touches, and what is remembered of each from one search and one step to the next. */
#include "sim/film/constraint_set.h"

#include "core/math/random.h"
#include "sim/film/bonds.h"
#include "sim/film/pins.h"

#include <string.h>

enum {
    TOUCHES_PER_VERTEX = 12,
    SPARE_TOUCHES = 1000,
    SPARE_VBD_TOUCHES = 4000 /* it also keeps those that are still ahead, which are many on a carton */
};

/* s. In a longer step a support is made no stiffer beside its mass than in this one, so that it settles. */
#define SUPPORT_TIME 0.0025

void dn_touches_build(dn_context *context, dn_pool *pool, dn_films *films, int capacity)
{
    dn_touches *touches = &films->touches;
    int spare = films->sheet.films[0].def.solver == DN_FILM_VBD ? SPARE_VBD_TOUCHES : SPARE_TOUCHES;
    touches->capacity = capacity > 0 ? capacity : TOUCHES_PER_VERTEX * films->sheet.vertex_count + spare;
    touches->fixed_count =
        films->pin_count + films->support_capacity + (films->bonds ? films->bonds->count : 0);
    touches->trial_capacity = touches->fixed_count + 3 * touches->capacity;
    for (int i = 0; i < films->obstacle_count; i++)
        touches->most_face_modes = (int)dn_max(touches->most_face_modes, films->obstacles[i].modes->each);
    size_t most = (size_t)touches->capacity + (size_t)touches->fixed_count;
    touches->items = DN_POOL_NEW(context, pool, dn_film_constraint, most);
    touches->shares = DN_POOL_NEW(context, pool, double, 2 * most * (size_t)touches->most_face_modes);
    touches->trials = DN_POOL_NEW(context, pool, dn_constraint_cache, touches->trial_capacity);
    while (touches->slot_mask < 4 * touches->capacity)
        touches->slot_mask = 2 * touches->slot_mask + 1;
    touches->slots = DN_POOL_NEW(context, pool, int, touches->slot_mask + 1);
}

dn_constraint_cache *dn_touches_find_trial(dn_touches *touches, double key, bool adds)
{
    int slot = (int)(dn_hash((uint64_t)(int64_t)key) & (uint64_t)touches->slot_mask);
    for (; touches->slots[slot] != 0; slot = (slot + 1) & touches->slot_mask) {
        dn_constraint_cache *trial = &touches->trials[touches->slots[slot] - 1];
        if (trial->now.key != key)
            continue;
        if (trial->seen < touches->search - 1)
            trial->now = (dn_touch_memory){.key = key};
        return trial;
    }
    if (!adds || touches->trial_count == touches->trial_capacity)
        return NULL;
    touches->trials[touches->trial_count] = (dn_constraint_cache){.now.key = key, .slot = slot};
    touches->slots[slot] = ++touches->trial_count;
    return &touches->trials[touches->trial_count - 1];
}

void dn_touches_recall(dn_films *films)
{
    dn_touches *touches = &films->touches;
    for (int i = touches->fixed_count; i < touches->trial_count; i++)
        touches->slots[touches->trials[i].slot] = 0;
    memset(touches->trials, 0, (size_t)films->pin_count * sizeof *touches->trials);
    for (int i = films->pin_count + films->support_capacity; i < touches->fixed_count; i++)
        touches->trials[i] = (dn_constraint_cache){0};
    touches->trial_count = touches->fixed_count;
    touches->search = touches->count = 0;
    for (int i = 0; i < films->support_count; i++) {
        const dn_support *support = &films->supports[i];
        double pressure = v3_dot(support->force, support->normal);
        vec3 friction = v3_mul_add(support->force, support->normal, -pressure);
        touches->trials[films->pin_count + i] =
            (dn_constraint_cache){.now = {0, pressure, friction}, .anchor = friction};
    }
    for (int i = 0; i < (int)films->memory->touch_count; i++) {
        const dn_touch_memory *memory = &films->touch_memories[i];
        dn_constraint_cache *trial = dn_touches_find_trial(touches, memory->key, true);
        trial->now = *memory;
        trial->anchor = memory->friction;
    }
}

dn_film_constraint *dn_touches_add(dn_touches *touches, dn_touch_kind kind, dn_constraint_cache *trial)
{
    if (kind == DN_TOUCH_SKIN && (!trial || touches->count == touches->capacity)) {
        touches->has_overflowed = true;
        return NULL;
    }
    dn_film_constraint *touch = &touches->items[touches->count++];
    touch->kind = kind;
    touch->trial = trial;
    trial->seen = touches->search;
    touch->first_count = touch->count = 0;
    touch->grips[0].obstacle = touch->grips[1].obstacle = NULL;
    touch->known_force = v3(0, 0, 0);
    touch->is_rocking = false;
    return touch;
}

void dn_touch_grip(const dn_touches *touches, dn_film_constraint *touch, int side, dn_obstacle *obstacle,
                   int face)
{
    size_t place = (size_t)(2 * (touch - touches->items) + side) * (size_t)touches->most_face_modes;
    touch->grips[side] = dn_grip_at(obstacle, touch->point, face, touches->shares + place);
    obstacle->is_involved |= obstacle->count > 0;
}

static void add_pin(dn_films *films, int index)
{
    const dn_pin *pin = &films->pins[index];
    dn_film_constraint *touch = dn_touches_add(&films->touches, DN_TOUCH_PIN, &films->touches.trials[index]);
    touch->vertices[0] = pin->vertex;
    touch->weights[0] = 1;
    touch->first_count = touch->count = 1;
    touch->point = dn_pin_goal(pin);
    touch->spring = pin->spring;
    touch->slide = v3_sub(v3_of(films->target[pin->vertex]), touch->point);
    if (pin->obstacle)
        dn_touch_grip(&films->touches, touch, 1, pin->obstacle, pin->face);
}

static void add_bonds(dn_films *films)
{
    dn_touches *touches = &films->touches;
    dn_constraint_cache *trial = touches->trials + touches->fixed_count - films->bonds->count;
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        dn_obstacle *holder = dn_bond_substrate(films, i);
        if (!holder)
            continue;
        const dn_bond_memory *bond = &films->bonds->memories[i];
        dn_cohesion *cohesion = &films->bonds->cohesions[i];
        cohesion->work = films->bonds->adhesives[films->sheet.film_of[i]].peel_energy * bond->wet_out *
                         films->sheet.areas[i];
        cohesion->widest = bond->widest;
        dn_film_constraint *touch = dn_touches_add(touches, DN_TOUCH_BOND, trial++);
        touch->vertices[0] = i;
        touch->weights[0] = 1;
        touch->first_count = touch->count = 1;
        touch->cohesion = cohesion;
        touch->gap = 0;
        touch->point =
            dn_to_world(&holder->frame, dn_obstacle_bend(holder, holder->q, (int)bond->face, bond->anchor));
        touch->normal = m3_mul(&holder->frame.axes, bond->normal);
        touch->slide = v3_sub(v3_of(films->target[i]), touch->point);
        dn_touch_grip(touches, touch, 1, holder, (int)bond->face);
    }
}

static void add_support(dn_films *films, int index)
{
    const dn_support *support = &films->supports[index];
    dn_film_constraint *touch =
        dn_touches_add(&films->touches, DN_TOUCH_SUPPORT, &films->touches.trials[films->pin_count + index]);
    touch->point = support->point;
    touch->normal = support->normal;
    touch->known_force = support->force;
    touch->friction = support->friction;
    touch->spring = support->stiffness * dn_min(SUPPORT_TIME * SUPPORT_TIME / (films->step * films->step), 1);
    for (int side = 0; side < 2; side++)
        dn_touch_grip(&films->touches, touch, side, support->obstacles[side], support->faces[side]);
    vec3 move = v3_of(dn_touch_move(touch, NULL));
    touch->gap = support->gap + v3_dot(move, touch->normal);
    touch->slide = v3_mul_add(move, support->velocity, films->step);
}

static bool spread_involvement(const dn_films *films)
{
    bool has_spread = false;
    for (const dn_support *s = films->supports; s < films->supports + films->support_count; s++)
        for (int side = 0; side < 2; side++)
            if (s->obstacles[side]->is_involved && !s->obstacles[!side]->is_involved &&
                s->obstacles[!side]->count > 0)
                has_spread = s->obstacles[!side]->is_involved = true;
    return has_spread;
}

void dn_touches_add_pins_and_supports(dn_films *films)
{
    for (int i = 0; i < films->pin_count; i++)
        if (films->pins[i].holds)
            add_pin(films, i);
    if (films->bonds)
        add_bonds(films);
    while (spread_involvement(films))
        ;
    for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
        if (o->is_involved)
            dn_obstacle_spread(o, films->dense, films->unknowns);
    for (int i = 0; i < films->support_count; i++)
        if (films->supports[i].obstacles[0]->is_involved || films->supports[i].obstacles[1]->is_involved)
            add_support(films, i);
}

void dn_touches_note_loads(const dn_touches *touches, double *loads)
{
    for (const dn_film_constraint *t = touches->items; t < touches->items + touches->count; t++)
        for (int k = 0; k < t->count; k++)
            loads[t->vertices[k]] =
                dn_max(loads[t->vertices[k]], fabs(t->weights[k]) * t->trial->now.pressure);
}
