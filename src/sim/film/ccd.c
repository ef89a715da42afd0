/* Continuous collision detection (CCD) by conservative advancement. It finds the earliest time of impact
 * between the feasible points and the iterate, and rebuilds the contact set.
 *
 * A pair that has an impact gives a contact linearized at that time. So the contact knows which side is the
 * right one, even if the iterate has tunnelled through to the other. */
#include "sim/film/ccd.h"

#include "core/base/assert.h"
#include "sim/film/constraint_set.h"
#include "sim/film/feature_pair.h"
#include "sim/film/pins.h"

/* These are fractions of a pair's distance at the start, or of its contact distance if that is less. The pair
 * never comes closer than the first, and is tested for an impact from the second. */
#define MIN_SEPARATION_RATIO 0.2
#define IMPACT_SEPARATION_RATIO 0.3
#define MIN_DISTANCE 1e-8 /* m */

/* Two parts of one film repel each other only within this fraction of their rest distance. */
#define NEIGHBOUR_RATIO 0.5

#define SKIN_PRESSURE 3e3  /* the pressure that halves the barrier's gap, Pa */
#define RETAINED_SKINS 1.0 /* a loaded contact is kept this many skins beyond its own */

/* A new contact's penalty stiffness, against a body and against a film, in multiples of a vertex's m / h^2.
 */
#define MIN_PENALTY 50.0
#define MIN_FILM_PENALTY 10.0

typedef struct ccd_context {
    dn_films *films;
    dn_ccd_result ccd;
    int film, other;
    dn_obstacle *obstacle; /* NULL if the other is a film */
    double offset, skin, friction;
    double compliance; /* for a square metre */
} ccd_context;

static void set_materials(ccd_context *s, int film, dn_obstacle *obstacle, int other_film)
{
    const dn_film_def *def = &s->films->sheet.films[film].def,
                      *other = obstacle ? NULL : &s->films->sheet.films[other_film].def;
    s->film = film;
    s->obstacle = obstacle;
    s->other = obstacle ? (int)(obstacle - s->films->obstacles) : s->films->obstacle_count + other_film;
    s->offset = (def->thickness + (other ? other->thickness : 0)) / 2;
    s->skin = dn_max(def->skin, other ? other->skin : 0);
    s->friction = sqrt(def->friction * (other ? other->friction : obstacle->friction));
    s->compliance =
        (def->thickness / def->youngs_modulus + (other ? other->thickness / other->youngs_modulus : 0)) / 2;
}

static double margin_of(const ccd_context *s)
{
    return s->offset + (1 + RETAINED_SKINS) * s->skin + s->films->extra_margin;
}

/* A pair of features from the broad phase, and what the narrow phase found. */
typedef struct candidate_pair {
    int parts[2];
    int points[DN_PAIR_POINTS], first_count, count;
    dn_closest_points closest;
    double distance; /* at the iterate, along that normal */
    double scale;    /* scales the offset and the skin */
    bool has_impact;
    double radius; /* the second feature's */
    vec3 axis;
} candidate_pair;

static void set_contact_vertices(const ccd_context *s, const candidate_pair *c,
                                 dn_film_constraint *constraint)
{
    dn_films *films = s->films;
    wide start = wide_all(0), end = wide_all(0), slip = wide_all(0);
    double area = 0, mass = 0;
    int face = -1;
    for (int k = 0; k < c->count; k++) {
        int point = c->points[k];
        double weight = c->closest.weights[k];
        if (weight == 0)
            continue;
        if (point >= films->sheet.vertex_count) {
            if (s->obstacle->faces && s->obstacle->faces[point - s->obstacle->first_point] >= 0)
                face = s->obstacle->faces[point - s->obstacle->first_point];
            continue;
        }
        DN_ASSERT(constraint->count < 4);
        constraint->vertices[constraint->count] = point;
        constraint->weights[constraint->count++] = weight;
        slip += (films->x_iterate[point] - films->positions[point]) * weight;
        if (k >= c->first_count)
            continue;
        constraint->first_count++;
        start += films->positions[point] * weight;
        end += films->x_iterate[point] * weight;
        area += weight * films->sheet.areas[point];
        mass += weight * dn_vertex_mass(&films->sheet, point);
    }
    constraint->point = v3_of(end);
    constraint->slip = v3_of(slip);
    constraint->barrier_force = SKIN_PRESSURE * area;
    constraint->compliance = s->compliance / area;
    constraint->spring = (s->obstacle ? MIN_PENALTY : MIN_FILM_PENALTY) * mass / (films->step * films->step);
    if (!s->obstacle)
        return;
    if (s->obstacle->motion != DN_MOTION_STATIC)
        constraint->slip =
            v3_sub(constraint->point,
                   dn_to_world(&s->obstacle->frame, dn_to_local(&s->obstacle->start_frame, v3_of(start))));
    dn_constraint_attach(&films->constraints, constraint, 1, s->obstacle, face);
    if (face >= 0)
        constraint->slip = v3_sub(constraint->slip, dn_attachment_deflection(&constraint->attachments[1]));
}

/* When an edge or a face tilts on a round obstacle, the contact point moves along it. That resists the tilt,
 * as a geometric stiffness. */
static void set_curvature_stiffness(const ccd_context *s, const candidate_pair *c,
                                    dn_film_constraint *constraint)
{
    vec3 sides[3];
    for (int k = 0; k < constraint->count; k++)
        sides[k] = v3_of(s->films->x_iterate[constraint->vertices[(k + 1) % constraint->count]] -
                         s->films->x_iterate[constraint->vertices[k]]);
    if (constraint->count == 2) {
        vec3 across = v3_cross(sides[0], c->axis);
        double length2 = v3_dot(sides[0], sides[0]) + 1e-30;
        constraint->curvature_stiffness[0] =
            c->radius /
            (v3_dot(c->axis, c->axis) > 0 ? dn_max(v3_dot(across, across), 0.1 * length2) : length2);
    }
    for (int k = 0; constraint->count == 3 && k < 3; k++) {
        vec3 normal = v3_cross(sides[0], sides[1]);
        constraint->curvature_stiffness[k] =
            -c->radius * v3_dot(sides[(k + 1) % 3], sides[(k + 2) % 3]) / (v3_dot(normal, normal) + 1e-60);
    }
    constraint->has_curvature_stiffness = constraint->count > 1;
}

/* A vertex that is pinned to an obstacle cannot leave the skin, so the barrier would only fight the pin. */
static bool is_pinned(const ccd_context *s, const candidate_pair *c)
{
    for (int k = 0; s->obstacle && k < c->first_count; k++)
        if (c->closest.weights[k] != 0 && !dn_is_pinned_to(s->films, c->points[k], s->obstacle))
            return false;
    return s->obstacle != NULL;
}

static void add_contact(ccd_context *s, const candidate_pair *c)
{
    dn_constraint_set *constraints = &s->films->constraints;
    double offset = c->scale * s->offset, skin = is_pinned(s, c) ? 0 : c->scale * s->skin;
    if (c->distance < s->ccd.distance_ratio * offset) {
        s->ccd.distance_ratio = c->distance / offset;
        s->ccd.film = s->film;
        s->ccd.other = s->other;
    }
    if (!c->has_impact && (c->distance > c->scale * margin_of(s) || c->closest.is_duplicate))
        return;
    bool is_in_skin = c->has_impact || c->distance < offset + skin || s->films->extra_margin > 0;
    dn_constraint_cache *cache = dn_constraint_set_find_cache(
        constraints, (double)c->parts[0] * s->films->surfaces.parts.count + c->parts[1], is_in_skin);
    if (!is_in_skin && !(cache && cache->now.normal_force > 0))
        return;
    dn_film_constraint *constraint = dn_constraint_set_add(constraints, DN_CONSTRAINT_CONTACT, cache);
    if (!constraint)
        return;
    constraint->normal = c->closest.normal;
    constraint->gap = c->distance - offset;
    constraint->offset = offset;
    constraint->skin = skin;
    constraint->friction = s->friction;
    set_contact_vertices(s, c, constraint);
    if (constraint->first_count == 0) /* the weights overflowed */
        constraints->count--;
    else if (c->radius > 0)
        set_curvature_stiffness(s, c, constraint);
}

/* Returns the scale on a self-contact's distances, since neighbours in a fine mesh are within each other's
 * skin at rest. */
static double scale_of(const ccd_context *s, const dn_feature_pair *pair, const candidate_pair *c)
{
    if (s->other != s->films->obstacle_count + s->film)
        return 1;
    vec3 points[DN_PAIR_POINTS];
    dn_closest_points rest;
    for (int k = 0; k < DN_PAIR_POINTS; k++)
        points[k] = s->films->sheet.rest[c->points[k < c->count ? k : 0]];
    dn_pair_closest_points(pair, points, &rest);
    return dn_clamp(NEIGHBOUR_RATIO * rest.distance / (s->offset + s->skin), 1e-3, 1);
}

/* Measures the iterate's distance from the plane that separates the pair at this time. */
static void linearize_gap(const dn_feature_pair *pair, const dn_closest_points *closest,
                          double time_of_impact, candidate_pair *c)
{
    c->closest = *closest;
    c->distance = closest->distance;
    for (int k = 0; k < pair->count; k++)
        c->distance += (1 - time_of_impact) * closest->weights[k] *
                       v3_dot(closest->normal, v3_sub(pair->to[k], pair->from[k]));
}

static void find_time_of_impact(ccd_context *s, const dn_feature_pair *pair, candidate_pair *c)
{
    dn_closest_points start;
    dn_pair_closest_points(pair, pair->from, &start);
    double near = dn_min(start.distance, c->scale * (s->offset + s->skin)),
           min_distance = dn_max(MIN_SEPARATION_RATIO * near, dn_min(MIN_DISTANCE, 0.9 * near)),
           time_of_impact = dn_pair_time_of_impact(
               pair, min_distance, min_distance + (IMPACT_SEPARATION_RATIO - MIN_SEPARATION_RATIO) * near / 2,
               &start);
    if (time_of_impact == 1) {
        /* A contact that lasts the whole step must not take its normal from an iterate that has passed
         * through a neighbour. */
        if (s->films->extra_margin > 0 &&
            dn_pair_separation(pair, pair->from, c->closest.normal) < min_distance) {
            dn_pair_closest_points(pair, pair->from, &start);
            linearize_gap(pair, &start, 0, c);
        }
        return;
    }
    s->ccd.time_of_impact = dn_min(s->ccd.time_of_impact, time_of_impact);
    c->has_impact = true;
    linearize_gap(pair, &start, time_of_impact, c);
}

/* Returns whether a sphere is closest to this triangle's boundary, and closer still to a neighbour. If both
 * pushed it, the film would be bumpy. */
static bool is_neighbour_nearer(const dn_films *films, const candidate_pair *c)
{
    const dn_sheet *sheet = &films->sheet;
    int ends[3] = {0}, count = 0;
    wide nearest = wide_all(0), normal = wide_of(c->closest.normal);
    for (int k = 0; k < 3; k++)
        if (c->closest.weights[k] != 0) {
            ends[count++] = c->points[k];
            nearest += films->x_iterate[c->points[k]] * c->closest.weights[k];
        }
    for (int i = sheet->first_fans[ends[0]]; count < 3 && i < sheet->first_fans[ends[0] + 1]; i++) {
        const int *corners = sheet->triangles[sheet->fans[i]];
        bool has_both = count == 1 || corners[0] == ends[1] || corners[1] == ends[1] || corners[2] == ends[1];
        for (int k = 0; has_both && k < 3; k++)
            if (wide_sum(normal * (films->x_iterate[corners[k]] - nearest)) < -MIN_DISTANCE)
                return true;
    }
    return false;
}

static void narrow_phase(const dn_broad_phase_query *query, int first, int second)
{
    ccd_context *s = query->user;
    candidate_pair c = {.parts = {first, second}, .scale = 1};
    dn_feature_pair pair;
    for (int side = 0; side < 2; side++) {
        const dn_mesh_feature *span = &query->surfaces->parts.items[c.parts[side]];
        c.first_count = c.count;
        for (int k = 0; k < span->count; k++, c.count++) {
            DN_ASSERT(c.count < DN_PAIR_POINTS);
            c.points[c.count] = span->points[k];
            pair.from[c.count] = v3_of(s->films->x_feasible[span->points[k]]);
            pair.to[c.count] = v3_of(s->films->x_iterate[span->points[k]]);
        }
    }
    pair.first_count = c.first_count;
    pair.count = c.count;
    pair.radius = query->other->radius;
    pair.is_cylinder = query->other->kind == DN_SURFACE_CYLINDER;
    dn_pair_closest_points(&pair, pair.to, &c.closest);
    c.distance = c.closest.distance;
    double separation = dn_min(c.distance, dn_pair_separation(&pair, pair.from, c.closest.normal));
    if (separation > query->margin)
        return;
    c.scale = scale_of(s, &pair, &c);
    if (!(separation > IMPACT_SEPARATION_RATIO * c.scale * (s->offset + s->skin)) || pair.is_cylinder)
        find_time_of_impact(s, &pair, &c);
    c.radius = pair.radius;
    if (c.radius > 0 && c.first_count == 3 && !pair.is_cylinder && !c.has_impact)
        c.closest.is_duplicate = is_neighbour_nearer(s->films, &c);
    if (c.radius > 0 && c.count - c.first_count == 2)
        c.axis = v3_normalize(v3_sub(pair.to[c.count - 1], pair.to[c.count - 2]));
    add_contact(s, &c);
}

/* A half-space cannot be tunnelled through, so only the two ends of the motion matter. */
static void ccd_against_plane(ccd_context *s)
{
    const dn_films *films = s->films;
    const dn_film *film = &films->sheet.films[s->film];
    int base = s->obstacle->first_point;
    wide before = films->x_feasible[base + 1] - films->x_feasible[base],
         after = films->x_iterate[base + 1] - films->x_iterate[base];
    for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++) {
        double end = wide_sum(after * (films->x_iterate[i] - films->x_iterate[base]));
        if (end > margin_of(s))
            continue;
        double start = wide_sum(before * (films->x_feasible[i] - films->x_feasible[base])),
               min_distance = dn_max(MIN_SEPARATION_RATIO * dn_min(start, s->offset + s->skin), MIN_DISTANCE);
        if (end < min_distance)
            s->ccd.time_of_impact = dn_min(s->ccd.time_of_impact,
                                           start > min_distance ? (start - min_distance) / (start - end) : 0);
        add_contact(s, &(candidate_pair){{i, base},
                                         {i},
                                         1,
                                         1,
                                         {end, v3_of(after), {1}, false},
                                         end,
                                         1,
                                         .has_impact = end < min_distance});
    }
}

static void ccd_against_surface(ccd_context *s, const dn_surface *other)
{
    const dn_surfaces *surfaces = &s->films->surfaces;
    s->films->kernels->broad_phase(&(dn_broad_phase_query){
        surfaces, &surfaces->all.items[s->film], other, margin_of(s),
        dn_min(NEIGHBOUR_RATIO, (s->offset + s->skin) / s->films->sheet.films[s->film].min_height), false,
        narrow_phase, s});
}

dn_ccd_result dn_films_ccd(dn_films *films)
{
    ccd_context s = {.films = films, .ccd = {1, INFINITY, 0, 0}};
    const dn_surface *all = films->surfaces.all.items;
    int film_count = films->sheet.film_count;
    films->constraints.count = 0;
    films->constraints.has_overflowed = false;
    films->constraints.ccd_count++;
    for (int i = 0; i < films->surfaces.all.count; i++)
        if (i < film_count || !dn_obstacle_is_static(&films->obstacles[all[i].owner]))
            films->kernels->refit(&films->surfaces, &all[i], films->x_feasible, films->x_iterate);
    for (int film = 0; film < film_count; film++) {
        for (dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
            if (dn_obstacle_is_plane(o)) {
                set_materials(&s, film, o, -1);
                ccd_against_plane(&s);
            }
        for (int i = films->surfaces.all.count - 1; i >= film + !films->sheet.films[film].def.self_contact;
             i--) {
            set_materials(&s, film, i < film_count ? NULL : &films->obstacles[all[i].owner], i);
            ccd_against_surface(&s, &all[i]);
        }
    }
    dn_constraint_set_add_fixed(films);
    return s.ccd;
}
