/* Forms, damages and breaks adhesive bonds. A bond ties a vertex to an anchor in its substrate's frame. The
 * anchor is where the contact barrier lets the vertex rest, so the two do not fight. */
#include "sim/film/bonds.h"

#include "core/base/text.h"
#include "sim/film/bond_pressure.h"
#include "sim/film/ccd.h"
#include "sim/film/constraint_set.h"
#include "sim/film/pins.h"

#include <string.h>

/* A bond breaks at an opening of this many cells. The cohesive zone then spans several rows, and none snaps.
 */
#define FAILURE_OPENING_CELLS 5.0

static void coat_film(dn_context *context, dn_bonds *bonds, const dn_sheet *sheet, int index,
                      const char *prefix)
{
    const dn_film *film = &sheet->films[index];
    const dn_adhesive_def *def = &bonds->adhesives[index];
    int before = bonds->count;
    for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++) {
        if (!dn_is_in_box(sheet, i, def->low, def->high))
            continue;
        double cell = sqrt(6 * sheet->areas[i] / (sheet->first_fans[i + 1] - sheet->first_fans[i]));
        bonds->cohesions[i].failure_opening = FAILURE_OPENING_CELLS * cell;
        bonds->count++;
    }
    if (bonds->count == before)
        dn_refuse_empty_box(context, sheet, film,
                            dn_format(context, "%sadhesive.low and high take in", prefix));
}

dn_bonds *dn_bonds_build(dn_context *context, dn_pool *pool, const dn_films *films, const dn_films_def *def)
{
    dn_bonds *bonds = NULL;
    for (int i = 0; i < def->film_count; i++) {
        if (!def->films[i].adhesive)
            continue;
        if (!bonds) {
            bonds = DN_POOL_NEW(context, pool, dn_bonds, 1);
            bonds->adhesives = DN_POOL_NEW(context, pool, dn_adhesive_def, def->film_count);
            bonds->cohesions = DN_POOL_NEW(context, pool, dn_cohesive_zone, films->sheet.vertex_count);
            bonds->bearings = DN_POOL_NEW(context, pool, dn_bearing, films->sheet.vertex_count);
            bonds->are_holding = DN_POOL_NEW(context, pool, bool, films->obstacle_count);
        }
        bonds->adhesives[i] = dn_adhesive_def_resolve(context, def->films[i].adhesive, def->prefixes[i]);
        coat_film(context, bonds, &films->sheet, i, def->prefixes[i]);
    }
    return bonds;
}

static void form_bond(const dn_films *films, int vertex)
{
    const dn_bearing *bearing = &films->bonds->bearings[vertex];
    const dn_obstacle *substrate = bearing->substrate;
    const dn_film_def *def = &dn_film_of(&films->sheet, vertex)->def;
    dn_bond_state *bond = &films->bonds->states[vertex];
    vec3 rest = v3_mul_add(v3_of(films->positions[vertex]), bearing->normal,
                           dn_max(def->thickness / 2 + def->skin - bearing->height, 0)),
         local = dn_to_local(&substrate->frame, rest);
    int face = bearing->face >= 0 ? bearing->face : dn_obstacle_face_under(substrate, local);
    bond->bonded_to = (double)(substrate - films->obstacles) + 1;
    bond->face = face;
    bond->max_opening = 0;
    bond->anchor = v3_sub(local, v3_sub(dn_obstacle_bend(substrate, substrate->q, face, local), local));
    bond->normal = m3_mul_transposed(&substrate->frame.axes, bearing->normal);
}

void dn_bonds_start(dn_context *context, dn_films *films, const char *const *prefixes)
{
    dn_bonds *bonds = films->bonds;
    memcpy(films->x_iterate, films->x_feasible, (size_t)films->point_count * sizeof(wide));
    films->extra_margin = 1e-9; /* so that CCD keeps the pairs just beyond the skin */
    dn_constraint_set_warm_start(films);
    dn_films_ccd(films);
    films->extra_margin = 0;
    dn_bonds_find_bearings(films);
    for (int index = 0; index < films->sheet.film_count; index++) {
        const dn_film *film = &films->sheet.films[index];
        double wet_out = bonds->adhesives[index].wet_out;
        int count = 0;
        for (int i = film->first_vertex; wet_out > 0 && i < film->first_vertex + film->vertex_count; i++)
            if (dn_has_adhesive(bonds, i) && bonds->bearings[i].substrate) {
                form_bond(films, i);
                bonds->states[i].wet_out = wet_out;
                count++;
            }
        if (wet_out > 0 && count == 0)
            dn_fail(context, DN_INVALID_INPUT,
                    "%sadhesive.wet_out is %g, but the adhesive starts on no body or carton; put it within "
                    "two skins, %g m, of one, or give the other face",
                    prefixes[index], wet_out, 2 * film->def.skin);
    }
}

/* Returns the substrates' force on a film's adhesive face, less any compression. The bonds' sum alone would
 * be wrong, since a peel levers them against the contacts behind the front. */
static double peel_force(const dn_films *films, int film)
{
    const dn_bonds *bonds = films->bonds;
    const dn_film_constraint *first = films->constraints.items, *end = first + films->constraints.count;
    vec3 force = v3(0, 0, 0), normal = v3(0, 0, 0);
    memset(bonds->are_holding, 0, (size_t)films->obstacle_count * sizeof *bonds->are_holding);
    for (const dn_film_constraint *c = first; c < end; c++) {
        if (c->kind != DN_CONSTRAINT_BOND || films->sheet.film_of[c->vertices[0]] != film)
            continue;
        bonds->are_holding[c->attachments[1].obstacle - films->obstacles] = true;
        force = v3_add(force, dn_constraint_total_force(c));
    }
    for (const dn_film_constraint *c = first; c < end; c++) {
        if (c->kind != DN_CONSTRAINT_CONTACT || !c->attachments[1].obstacle ||
            films->sheet.film_of[c->vertices[0]] != film ||
            !bonds->are_holding[c->attachments[1].obstacle - films->obstacles])
            continue;
        force = v3_add(force, dn_constraint_total_force(c));
        normal = v3_mul_add(normal, c->normal, c->cache->now.normal_force);
    }
    double push = dn_max(v3_dot(force, normal), 0) / (v3_dot(normal, normal) + 1e-300);
    return v3_length(v3_mul_add(force, normal, -push));
}

static void damage_bonds(const dn_films *films)
{
    for (const dn_film_constraint *c = films->constraints.items;
         c < films->constraints.items + films->constraints.count; c++) {
        if (c->kind != DN_CONSTRAINT_BOND)
            continue;
        dn_bond_state *bond = &films->bonds->states[c->vertices[0]];
        double opening = v3_length(dn_bond_opening(c->slip, c->normal));
        bond->max_opening = dn_max(bond->max_opening, opening);
        if (opening >= c->cohesion->failure_opening)
            *bond = (dn_bond_state){0};
    }
}

/* An unbonded vertex loses its dwell, once unloaded, as fast as it gained it. Pressure heals a damaged bond.
 */
static void wet_vertex(const dn_films *films, const dn_adhesive_def *def, int vertex)
{
    const dn_bearing *bearing = &films->bonds->bearings[vertex];
    dn_bond_state *bond = &films->bonds->states[vertex];
    const dn_obstacle *bonded_to = dn_bond_substrate(films, vertex);
    if (bearing->dwell == 0 && !bonded_to) {
        bond->dwell = dn_max(bond->dwell - films->step, 0);
        bond->wet_out = bond->dwell > 0 ? bond->wet_out : 0;
    }
    if (bearing->dwell == 0 || (bonded_to && bonded_to != bearing->substrate))
        return;
    bond->dwell += bearing->dwell;
    bond->wet_out = 1 - (1 - bond->wet_out) * exp(-bearing->dose / def->wetting_dose);
    bond->max_opening = 0;
    if (!bonded_to && bond->dwell >= def->bond_time * (1 - 1e-9))
        form_bond(films, vertex);
}

void dn_bonds_commit(dn_films *films, double weight)
{
    dn_bonds *bonds = films->bonds;
    damage_bonds(films);
    dn_bonds_find_bearings(films);
    for (int index = 0; index < films->sheet.film_count; index++) {
        const dn_film *film = &films->sheet.films[index];
        if (bonds->adhesives[index].size == 0)
            continue;
        bonds->labels[index].peel_force += weight * peel_force(films, index);
        bonds->labels[index].roller_load += weight * dn_bonds_press(films, index);
        for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++)
            if (dn_has_adhesive(bonds, i))
                wet_vertex(films, &bonds->adhesives[index], i);
    }
}

void dn_bonds_describe(const dn_films *films, int film, dn_film_state *state)
{
    const dn_bonds *bonds = films->bonds;
    const dn_film *own = &films->sheet.films[film];
    double wetted = 0;
    for (int i = own->first_vertex; i < own->first_vertex + own->vertex_count; i++) {
        double area = dn_has_adhesive(bonds, i) ? films->sheet.areas[i] : 0;
        state->adhesive_area += area;
        if (dn_bond_substrate(films, i)) {
            state->bonded_area += area;
            wetted += area * bonds->states[i].wet_out;
        }
    }
    state->wet_out = wetted > 0 ? wetted / state->bonded_area : 0;
    state->roller_load = bonds->labels[film].roller_load;
    state->peel_force = bonds->labels[film].peel_force;
}
