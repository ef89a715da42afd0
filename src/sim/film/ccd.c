/* Finds how much of the way from the safe points to the target is clear, and the touches at its end.
 *
 * A pair that is stopped on the way gives a touch of the place where it stopped, so the touch knows which
 * side is the right one even if the target is through to the other. */
#include "sim/film/ccd.h"

#include "sim/film/constraint_set.h"
#include "sim/film/feature_pair.h"
#include "sim/film/pins.h"

/* Of a pair's distance at the start, or of its distance at rest if that is less: it never comes nearer than
 * the first, and counts as stopped from the second. */
#define MIN_SHARE 0.2
#define STOPPED_SHARE 0.3
#define MIN_DISTANCE 1e-8 /* m */

/* Of their distance at rest. Two parts of one film push each other no farther apart. */
#define NEIGHBOUR_SHARE 0.5

#define SKIN_PRESSURE 3e3 /* Pa, that halves a skin */
#define KEEPING_SKINS 1.0 /* a touch that carries force is kept this far beyond its skin */

/* Times a vertex's inertia in a step: the stiffness that a new touch is solved with, on a body and on a film.
 */
#define MIN_SPRING 50.0
#define MIN_FILM_SPRING 10.0

typedef struct searching {
    dn_films *films;
    dn_clearance clearance;
    int film, other;
    dn_obstacle *obstacle; /* NULL if the other is a film */
    double offset, skin, friction;
    double softness; /* of a square metre */
} searching;

static void meet(searching *s, int film, dn_obstacle *obstacle, int other_film)
{
    const dn_film_def *def = &s->films->sheet.films[film].def,
                      *other = obstacle ? NULL : &s->films->sheet.films[other_film].def;
    s->film = film;
    s->obstacle = obstacle;
    s->other = obstacle ? (int)(obstacle - s->films->obstacles) : s->films->obstacle_count + other_film;
    s->offset = (def->thickness + (other ? other->thickness : 0)) / 2;
    s->skin = dn_max(def->skin, other ? other->skin : 0);
    s->friction = sqrt(def->friction * (other ? other->friction : obstacle->friction));
    s->softness =
        (def->thickness / def->youngs_modulus + (other ? other->thickness / other->youngs_modulus : 0)) / 2;
}

static double margin_of(const searching *s)
{
    return s->offset + (1 + KEEPING_SKINS) * s->skin + s->films->lookout;
}

/* A pair of features, and what was found of it. */
typedef struct finding {
    int parts[2];
    int points[DN_PAIR_POINTS], first_count, count;
    dn_approach approach;
    double distance; /* at the target, along that normal */
    double scale;    /* of the offset and the skin */
    bool is_stopped;
    double radius; /* of the second */
    vec3 axis;
} finding;

static void link_vertices(const searching *s, const finding *f, dn_film_constraint *touch)
{
    dn_films *films = s->films;
    wide start = wide_all(0), end = wide_all(0), slide = wide_all(0);
    double area = 0, mass = 0;
    int face = -1;
    for (int k = 0; k < f->count; k++) {
        int point = f->points[k];
        double weight = f->approach.weights[k];
        if (weight == 0)
            continue;
        if (point >= films->sheet.vertex_count) {
            if (s->obstacle->faces && s->obstacle->faces[point - s->obstacle->first_point] >= 0)
                face = s->obstacle->faces[point - s->obstacle->first_point];
            continue;
        }
        touch->vertices[touch->count] = point;
        touch->weights[touch->count++] = weight;
        slide += (films->target[point] - films->positions[point]) * weight;
        if (k >= f->first_count)
            continue;
        touch->first_count++;
        start += films->positions[point] * weight;
        end += films->target[point] * weight;
        area += weight * films->sheet.areas[point];
        mass += weight * dn_vertex_mass(&films->sheet, point);
    }
    touch->point = v3_of(end);
    touch->slide = v3_of(slide);
    touch->firmness = SKIN_PRESSURE * area;
    touch->softness = s->softness / area;
    touch->spring = (s->obstacle ? MIN_SPRING : MIN_FILM_SPRING) * mass / (films->step * films->step);
    if (!s->obstacle)
        return;
    if (s->obstacle->motion != DN_MOTION_STATIC)
        touch->slide =
            v3_sub(touch->point,
                   dn_to_world(&s->obstacle->frame, dn_to_local(&s->obstacle->start_frame, v3_of(start))));
    dn_touch_grip(&films->touches, touch, 1, s->obstacle, face);
    if (face >= 0)
        touch->slide = v3_sub(touch->slide, dn_grip_bulge(&touch->grips[1]));
}

/* An edge or a face that tilts on something round moves the touch along itself, which resists the tilt. */
static void set_rocking(const searching *s, const finding *f, dn_film_constraint *touch)
{
    vec3 sides[3];
    for (int k = 0; k < touch->count; k++)
        sides[k] = v3_of(s->films->target[touch->vertices[(k + 1) % touch->count]] -
                         s->films->target[touch->vertices[k]]);
    if (touch->count == 2) {
        vec3 across = v3_cross(sides[0], f->axis);
        double length2 = v3_dot(sides[0], sides[0]) + 1e-30;
        touch->rocking[0] =
            f->radius /
            (v3_dot(f->axis, f->axis) > 0 ? dn_max(v3_dot(across, across), 0.1 * length2) : length2);
    }
    for (int k = 0; touch->count == 3 && k < 3; k++) {
        vec3 normal = v3_cross(sides[0], sides[1]);
        touch->rocking[k] =
            -f->radius * v3_dot(sides[(k + 1) % 3], sides[(k + 2) % 3]) / (v3_dot(normal, normal) + 1e-60);
    }
    touch->is_rocking = touch->count > 1;
}

/* What is pinned to an obstacle cannot leave the skin, which would only fight the pin. */
static bool is_pinned(const searching *s, const finding *f)
{
    for (int k = 0; s->obstacle && k < f->first_count; k++)
        if (f->approach.weights[k] != 0 && !dn_is_pinned_to(s->films, f->points[k], s->obstacle))
            return false;
    return s->obstacle != NULL;
}

static void note(searching *s, const finding *f)
{
    dn_touches *touches = &s->films->touches;
    double offset = f->scale * s->offset, skin = is_pinned(s, f) ? 0 : f->scale * s->skin;
    if (f->distance < s->clearance.nearness * offset) {
        s->clearance.nearness = f->distance / offset;
        s->clearance.film = s->film;

        s->clearance.other = s->other;
    }
    if (!f->is_stopped && (f->distance > f->scale * margin_of(s) || f->approach.is_shared))
        return;
    bool is_in_skin = f->is_stopped || f->distance < offset + skin || s->films->lookout > 0;
    dn_constraint_cache *trial = dn_touches_find_trial(
        touches, (double)f->parts[0] * s->films->surfaces.parts.count + f->parts[1], is_in_skin);
    if (!is_in_skin && !(trial && trial->now.pressure > 0))
        return;
    dn_film_constraint *touch = dn_touches_add(touches, DN_TOUCH_SKIN, trial);
    if (!touch)
        return;
    touch->normal = f->approach.normal;
    touch->gap = f->distance - offset;
    touch->offset = offset;
    touch->skin = skin;
    touch->friction = s->friction;
    link_vertices(s, f, touch);
    if (touch->first_count == 0) /* the weights overflowed */
        touches->count--;
    else if (f->radius > 0)
        set_rocking(s, f, touch);
}

/* Neighbours in a fine mesh are within each other's skin at rest. */
static double scale_of(const searching *s, const dn_pair *pair, const finding *f)
{
    if (s->other != s->films->obstacle_count + s->film)
        return 1;
    vec3 points[DN_PAIR_POINTS];
    dn_approach rest;
    for (int k = 0; k < DN_PAIR_POINTS; k++)
        points[k] = s->films->sheet.rest[f->points[k < f->count ? k : 0]];
    dn_pair_nearest(pair, points, &rest);
    return dn_clamp(NEIGHBOUR_SHARE * rest.distance / (s->offset + s->skin), 1e-3, 1);
}

/* Takes the plane that parts them at `share` of the way for that of the target. */
static void carry_plane(const dn_pair *pair, const dn_approach *approach, double share, finding *f)
{
    f->approach = *approach;
    f->distance = approach->distance;
    for (int k = 0; k < pair->count; k++)
        f->distance +=
            (1 - share) * approach->weights[k] * v3_dot(approach->normal, v3_sub(pair->to[k], pair->from[k]));
}

static void follow_pair(searching *s, const dn_pair *pair, finding *f)
{
    dn_approach start;
    dn_pair_nearest(pair, pair->from, &start);
    double near = dn_min(start.distance, f->scale * (s->offset + s->skin)),
           least = dn_max(MIN_SHARE * near, dn_min(MIN_DISTANCE, 0.9 * near)),
           share = dn_pair_advance(pair, least, least + (STOPPED_SHARE - MIN_SHARE) * near / 2, &start);
    if (share == 1) {
        /* A touch that lasts the step must not face the way it does at a target that is through a neighbour.
         */
        if (s->films->lookout > 0 && dn_pair_parting(pair, pair->from, f->approach.normal) < least) {
            dn_pair_nearest(pair, pair->from, &start);
            carry_plane(pair, &start, 0, f);
        }
        return;
    }
    s->clearance.share = dn_min(s->clearance.share, share);
    f->is_stopped = true;
    carry_plane(pair, &start, share, f);
}

/* Whether a ball is nearest to the rim of this triangle, and nearer still to the next. If both pushed it, the
 * film would be bumpy. */
static bool does_a_neighbour_bear(const dn_films *films, const finding *f)
{
    const dn_sheet *sheet = &films->sheet;
    int ends[3] = {0}, count = 0;
    wide nearest = wide_all(0), normal = wide_of(f->approach.normal);
    for (int k = 0; k < 3; k++)
        if (f->approach.weights[k] != 0) {
            ends[count++] = f->points[k];
            nearest += films->target[f->points[k]] * f->approach.weights[k];
        }
    for (int i = sheet->first_fans[ends[0]]; count < 3 && i < sheet->first_fans[ends[0] + 1]; i++) {
        const int *corners = sheet->triangles[sheet->fans[i]];
        bool has_both = count == 1 || corners[0] == ends[1] || corners[1] == ends[1] || corners[2] == ends[1];
        for (int k = 0; has_both && k < 3; k++)
            if (wide_sum(normal * (films->target[corners[k]] - nearest)) < -MIN_DISTANCE)
                return true;
    }
    return false;
}

static void visit(const dn_sweep_query *query, int first, int second)
{
    searching *s = query->user;
    finding f = {.parts = {first, second}, .scale = 1};
    dn_pair pair;
    for (int side = 0; side < 2; side++) {
        const dn_span *span = &query->surfaces->parts.items[f.parts[side]];
        f.first_count = f.count;
        for (int k = 0; k < span->count; k++, f.count++) {
            f.points[f.count] = span->points[k];
            pair.from[f.count] = v3_of(s->films->safe[span->points[k]]);
            pair.to[f.count] = v3_of(s->films->target[span->points[k]]);
        }
    }
    pair.first_count = f.first_count;
    pair.count = f.count;
    pair.radius = query->other->radius;
    pair.is_barrel = query->other->kind == DN_SURFACE_BARREL;
    dn_pair_nearest(&pair, pair.to, &f.approach);
    f.distance = f.approach.distance;
    double parting = dn_min(f.distance, dn_pair_parting(&pair, pair.from, f.approach.normal));
    if (parting > query->margin)
        return;
    f.scale = scale_of(s, &pair, &f);
    if (!(parting > STOPPED_SHARE * f.scale * (s->offset + s->skin)) || pair.is_barrel)
        follow_pair(s, &pair, &f);
    f.radius = pair.radius;
    if (f.radius > 0 && f.first_count == 3 && !pair.is_barrel && !f.is_stopped)
        f.approach.is_shared = does_a_neighbour_bear(s->films, &f);
    if (f.radius > 0 && f.count - f.first_count == 2)
        f.axis = v3_unit(v3_sub(pair.to[f.count - 1], pair.to[f.count - 2]));
    note(s, &f);
}

/* A plane has no other side, so only the two ends matter. */
static void search_plane(searching *s)
{
    const dn_films *films = s->films;
    const dn_film *film = &films->sheet.films[s->film];
    int base = s->obstacle->first_point;
    wide before = films->safe[base + 1] - films->safe[base],
         after = films->target[base + 1] - films->target[base];
    for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++) {
        double end = wide_sum(after * (films->target[i] - films->target[base]));
        if (end > margin_of(s))
            continue;
        double start = wide_sum(before * (films->safe[i] - films->safe[base])),
               least = dn_max(MIN_SHARE * dn_min(start, s->offset + s->skin), MIN_DISTANCE);
        if (end < least)
            s->clearance.share =
                dn_min(s->clearance.share, start > least ? (start - least) / (start - end) : 0);
        note(s,
             &(finding){
                 {i, base}, {i}, 1, 1, {end, v3_of(after), {1}, false}, end, 1, .is_stopped = end < least});
    }
}

static void search_surface(searching *s, const dn_surface *other)
{
    const dn_surfaces *surfaces = &s->films->surfaces;
    s->films->kernels->find_pairs(&(dn_sweep_query){
        surfaces, &surfaces->all.items[s->film], other, margin_of(s),
        dn_min(NEIGHBOUR_SHARE, (s->offset + s->skin) / s->films->sheet.films[s->film].least_height), false,
        visit, s});
}

dn_clearance dn_films_ccd(dn_films *films)
{
    searching s = {.films = films, .clearance = {1, INFINITY, 0, 0}};
    const dn_surface *all = films->surfaces.all.items;
    int film_count = films->sheet.film_count;
    films->touches.count = 0;
    films->touches.has_overflowed = false;
    films->touches.search++;
    for (int i = 0; i < films->surfaces.all.count; i++)
        if (i < film_count || !dn_obstacle_is_still(&films->obstacles[all[i].owner]))
            films->kernels->refit(&films->surfaces, &all[i], films->safe, films->target);
    for (int film = 0; film < film_count; film++) {
        for (dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
            if (dn_obstacle_is_plane(o)) {
                meet(&s, film, o, -1);
                search_plane(&s);
            }
        for (int i = films->surfaces.all.count - 1; i >= film + !films->sheet.films[film].def.self_contact;
             i--) {
            meet(&s, film, i < film_count ? NULL : &films->obstacles[all[i].owner], i);
            search_surface(&s, &all[i]);
        }
    }
    dn_touches_add_pins_and_supports(films);
    return s.clearance;
}
