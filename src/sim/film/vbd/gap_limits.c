/* A touch has no stiffness until it is in the skin, so a light vertex would step right through that, and the
 * projection pulls a taut sheet over an edge. Both are held to floors on the touches' gaps. A gap is measured
 * against the other side as that moves, and an edge's or a face's touch has a floor as a vertex's does. In
 * the skin, only a last floor stops it. */
#include "sim/film/vbd/gap_limits.h"

#define LIGHT_TOUCH 2e-6    /* m: a touch that its force presses in no farther is not loaded */
#define PROJECTED_DEPTH 0.1 /* of the contact radius */
#define DEEPEST 0.5      /* of the skin. It takes hundreds of newtons to stay there, so this holds no load. */
#define MIN_EXCESS 1e-9  /* m */
#define MIN_FREEDOM 0.01 /* the sum of the squares of the weights that no pin holds */

enum {
    MAX_PASSES = 6
};

static double entry_of(const dn_vbd *vbd, const dn_film_constraint *touch)
{
    return touch->kind == DN_TOUCH_SKIN
               ? dn_film_of(&vbd->films->sheet, touch->vertices[0])->def.contact_skin_entry
               : 0;
}

void dn_vbd_limit_entry(const dn_vbd *vbd, bool is_first)
{
    const dn_touches *touches = &vbd->films->touches;
    for (int i = 0; i < touches->count; i++) {
        const dn_film_constraint *touch = &touches->items[i];
        double entry = entry_of(vbd, touch),
               gap = touch->gap - (is_first ? v3_dot(touch->normal, touch->slide) : 0);
        bool is_outside = gap >= touch->skin && touch->trial->now.pressure == 0;
        vbd->floors[i] = entry == 0   ? -INFINITY
                         : is_outside ? touch->skin - entry * (touch->skin + touch->offset)
                                      : (1 - DEEPEST) * touch->skin;
    }
}

void dn_vbd_limit_projection(const dn_vbd *vbd)
{
    const dn_touches *touches = &vbd->films->touches;
    for (int i = 0; i < touches->count; i++) {
        const dn_film_constraint *touch = &touches->items[i];
        vbd->floors[i] = -INFINITY;
        if (entry_of(vbd, touch) == 0)
            continue;
        vbd->floors[i] = touch->skin - PROJECTED_DEPTH * (touch->skin + touch->offset);
        /* A loaded one needs its depth to carry that load, so it is never lifted above where it was. */
        if (dn_touch_rest_gap(touch, touch->trial->now.pressure) < touch->skin - LIGHT_TOUCH)
            vbd->floors[i] = dn_clamp(touch->gap, (1 - DEEPEST) * touch->skin, vbd->floors[i]);
    }
}

static double excess_of(const dn_vbd *vbd, int touch)
{
    return vbd->floors[touch] - dn_vbd_gap(vbd, touch);
}

/* Among the touches of any of its vertices. */
static int deepest_beside(const dn_vbd *vbd, int index)
{
    const dn_film_constraint *touch = &vbd->films->touches.items[index];
    int deepest = index;
    for (int k = 0; k < touch->count; k++)
        for (int i = vbd->touches.first[touch->vertices[k]]; i < vbd->touches.first[touch->vertices[k] + 1];
             i++)
            if (excess_of(vbd, vbd->touches.items[i] / 4) > excess_of(vbd, deepest))
                deepest = vbd->touches.items[i] / 4;
    return deepest;
}

static void lift(const dn_vbd *vbd, int index)
{
    const dn_film_constraint *touch = &vbd->films->touches.items[index];
    double ease = 0, freedom = 0, excess = excess_of(vbd, index);
    for (int k = 0; k < touch->count; k++) {
        ease += touch->weights[k] * touch->weights[k] * vbd->eases[touch->vertices[k]];
        freedom += touch->weights[k] * touch->weights[k] * (vbd->eases[touch->vertices[k]] > 0);
    }
    if (freedom < MIN_FREEDOM) {
        vbd->floors[index] = -INFINITY;
        return;
    }
    for (int k = 0; k < touch->count; k++)
        dn_vbd_move_vertex(vbd, touch->vertices[k],
                           wide_of(touch->normal) *
                               (excess * touch->weights[k] * vbd->eases[touch->vertices[k]] / ease));
}

void dn_vbd_restore_floors(const dn_vbd *vbd)
{
    bool has_moved = true;
    for (int pass = 0; pass < MAX_PASSES && has_moved; pass++) {
        has_moved = false;
        for (int i = 0; i < vbd->films->touches.count; i++)
            if (vbd->floors[i] > -INFINITY && excess_of(vbd, i) > MIN_EXCESS) {
                lift(vbd, deepest_beside(vbd, i));
                has_moved = true;
            }
    }
}
