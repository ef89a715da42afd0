/* Splits the profile at its deepest waists, until each slab is a primitive, a revolved hull, or a few sectors
 * round a bore. A polygon loses speed at each corner, so where it can, a cylinder carries the body. */
#include "colliders/decompose/round_cover.h"

#include "colliders/decompose/primitive_fit.h"
#include "colliders/decompose/revolve.h"
#include "colliders/decompose/rim.h"
#include "colliders/verify/excess.h"

enum {
    MIN_SECTORS = 3
};

#define MAX_CYLINDER_GROWTH 1.15 /* in volume, over the slab's convex hull */
#define MIN_ROLLER 0.4           /* its length, in radii */
#define SAME_DEPTH 1e-4          /* of a straight waist, which is split at its start */
#define OVERLAP 0.5              /* of a slab into the next, as a fraction of the tolerance */
#define MIN_LENGTH 1e-3          /* a shorter body is a sheet, which needs thickening */

typedef struct coverer {
    const dn_decomposition_input *input;
    dn_profile profile;
    bool rolls;
    int max_pieces;
    dn_pieces pieces;
} coverer;

/* Tries a sphere or a capsule on the whole body. Its profile sags between the vertices, as its outline does.
 */
static bool try_rounded_rod(dn_context *context, coverer *self, dn_slab whole)
{
    const dn_station *stations = self->profile.stations.items;
    double low = stations[whole.first].z, high = stations[whole.last].z, radius = self->profile.radius;
    bool is_ball = fabs(high - low - 2 * radius) < 2 * DN_ROUNDNESS * radius;
    if (!is_ball && high - low < 2 * radius)
        return false;
    dn_primitive rod =
        dn_profile_rod(&self->profile, is_ball ? DN_HULL_SPHERE : DN_HULL_CAPSULE, radius, low, high);
    if (is_ball) {
        rod.half.z = radius;
        if (fabs(low + high) < DN_ROUNDNESS * radius) /* the centroid is the better centre */
            rod.pose.position = self->profile.frame.position;
        rod.pose.rotation = (quat){.w = 1};
    }
    double growth = -INFINITY;
    for (int i = whole.first; i <= whole.last; i++) {
        double height =
            dn_primitive_height(&rod, dn_profile_point(&self->profile, stations[i].z, stations[i].outer, 0));
        if (fabs(height) > 2 * DN_ROUNDNESS * radius)
            return false;
        growth = dn_max(growth, height);
    }
    rod.half = v3_add(rod.half, v3(growth, growth, growth));
    return dn_try_primitive(context, self->input, rod, dn_slab_tolerance(self->input, whole), &self->pieces);
}

/* Returns how far a cylinder may run on past a station, hidden in the next slab. */
static double hidden_length(const dn_profile *profile, int end, int step, double radius, double most)
{
    const dn_station *stations = profile->stations.items;
    double length = 0;
    for (int i = end + step; i >= 0 && i < profile->stations.count && stations[i].outer > radius; i += step)
        length = fabs(stations[i].z - stations[end].z);
    return dn_min(length / 2, most);
}

static bool try_cylinder(dn_context *context, coverer *self, dn_slab slab)
{
    const dn_profile *profile = &self->profile;
    dn_stations outline = dn_slab_outline(context, slab, 0);
    double radius = 0, volume = 0;
    for (int i = 0; i + 1 < outline.count; i++) {
        dn_station a = outline.items[i], b = outline.items[i + 1];
        radius = dn_max(radius, dn_max(a.outer, b.outer));
        volume += (b.z - a.z) * (a.outer * a.outer + a.outer * b.outer + b.outer * b.outer) / 3;
    }
    double low = outline.items[0].z, high = outline.items[outline.count - 1].z;
    dn_release(context, outline.items);
    if (dn_min(high - low, radius) < MIN_LENGTH ||
        (high - low) * radius * radius > MAX_CYLINDER_GROWTH * volume)
        return false;
    dn_tolerance tolerance = dn_slab_tolerance(self->input, slab);
    double ends[2] = {low, high};
    for (int end = 0; end < 2; end++) {
        int step = 2 * end - 1, station = end ? slab.last : slab.first;
        dn_station rim = profile->stations.items[station];
        ends[end] += step * hidden_length(profile, station, step, radius, OVERLAP * tolerance.outward);
        /* Over a recessed end, the rim may stick out. */
        if (ends[end] == rim.z && (station == 0 || station == profile->stations.count - 1) &&
            dn_exceeds_tolerance(self->input, dn_profile_point(profile, rim.z, 0, 0), DN_BUDGET_VERIFIED))
            ends[end] -= step * 0.85 * dn_circle_tolerance(self->input, profile, rim.z, rim.outer).inward;
    }
    return ends[1] - ends[0] >= MIN_LENGTH &&
           dn_try_primitive(context, self->input,
                            dn_profile_rod(profile, DN_HULL_CYLINDER, radius, ends[0], ends[1]), tolerance,
                            &self->pieces);
}

static bool try_hull(dn_context *context, coverer *self, dn_slab slab, dn_rolling rolling, int sector,
                     int sectors)
{
    const dn_decomposition_input *input = self->input;
    dn_point_list points = {0};
    dn_revolve(context, input, slab, rolling, sector, sectors, &points);
    dn_piece piece = {.hull = dn_polytope_of(context, points.items, points.count)};
    int most = rolling == DN_ROLLING_APART ? input->max_vertices : input->round_vertices;
    bool kept = piece.hull.vertex_count <= most && dn_hull_is_admitted(context, input, &piece.hull);
    if (kept) {
        DN_PUSH(context, self->pieces, piece);
    } else {
        kept = piece.hull.vertex_count > most && rolling == DN_ROLLING_APART &&
               dn_try_piece(context, input, &points, &self->pieces);
        dn_polytope_release(context, &piece.hull);
    }
    dn_release(context, points.items);
    return kept;
}

static void keep_first(dn_context *context, dn_pieces *pieces, int count)
{
    while (pieces->count > count)
        dn_polytope_release(context, &pieces->items[--pieces->count].hull);
}

/* Covers the slab with one hull, or else with sectors. */
static bool try_hulls(dn_context *context, coverer *self, dn_slab slab, bool is_hollow)
{
    int before = self->pieces.count;
    dn_slab tread = slab;
    bool is_whole = slab.first == 0 && slab.last == self->profile.stations.count - 1;
    bool has_tread = self->rolls && dn_profile_tread(&self->profile, &tread.first, &tread.last);
    dn_rolling rolling = has_tread || is_whole ? DN_ROLLING_ON_IT : DN_ROLLING_APART;
    if (has_tread && before + 2 <= self->max_pieces &&
        dn_try_tread(context, self->input, &tread, is_hollow, &self->pieces)) {
        rolling = DN_ROLLING_SHIELDED;
        int overlap = (tread.last - tread.first) / 16;
        if (tread.first == slab.first)
            slab.first = tread.last - overlap;
        else if (tread.last == slab.last)
            slab.last = tread.first + overlap;
    }
    int carriers = self->pieces.count, most = is_hollow ? self->max_pieces - carriers : 1;
    for (int sectors = is_hollow ? MIN_SECTORS : 1; sectors <= most; sectors++) {
        int made = 0;
        while (made < sectors && try_hull(context, self, slab, rolling, made, sectors))
            made++;
        if (made == sectors)
            return true;
        keep_first(context, &self->pieces, carriers);
    }
    keep_first(context, &self->pieces, before);
    return false;
}

/* Returns the station that is deepest under the slab's convex outline, and whether that outline exceeds the
 * tolerance anywhere. */
static int find_waist(dn_context *context, const coverer *self, dn_slab slab, bool *must_split)
{
    const dn_station *stations = self->profile.stations.items;
    dn_stations outline = dn_slab_outline(context, slab, 0);
    int waist = -1;
    double deepest = 0;
    *must_split = false;
    for (int i = slab.first + 1, edge = 0; i < slab.last; i++) {
        while (edge + 2 < outline.count && outline.items[edge + 1].z < stations[i].z)
            edge++;
        dn_station a = outline.items[edge], b = outline.items[edge + 1];
        double radius = a.outer + (b.outer - a.outer) * (stations[i].z - a.z) / dn_max(b.z - a.z, 1e-9),
               depth = (radius - stations[i].outer) * (b.z - a.z) /
                       dn_max(hypot(b.z - a.z, b.outer - a.outer), 1e-9);
        if (depth > deepest + SAME_DEPTH) {
            deepest = depth;
            waist = i;
        }
        if (depth > self->input->field->finest * self->input->field->scale.outward / 2 && !*must_split)
            *must_split = dn_exceeds_tolerance(
                self->input, dn_profile_point(&self->profile, stations[i].z, radius, 0), DN_BUDGET_VERIFIED);
    }
    dn_release(context, outline.items);
    return deepest > self->input->field->finest * self->input->field->scale.outward / 4 ? waist : -1;
}

/* The foot of a step lies between two stations. This moves the lower one there. */
static void square_step(dn_profile *profile, int waist)
{
    dn_station *foot = &profile->stations.items[waist];
    for (int step = -1; step <= 1; step += 2)
        if (foot[step].outer - foot->outer > 4 * profile->spacing) {
            foot->z = foot[step].z;
            return;
        }
}

static bool has_hollow_end(const coverer *self, dn_slab slab)
{
    for (int end = 0; end < 2; end++) {
        double z = self->profile.stations.items[end ? slab.last : slab.first].z;
        if (dn_exceeds_tolerance(self->input, dn_profile_point(&self->profile, z, 0, 0), DN_BUDGET_VERIFIED))
            return true;
    }
    return false;
}

static bool cover_slab(dn_context *context, coverer *self, dn_slab slab)
{
    if (self->pieces.count >= self->max_pieces)
        return false;
    bool must_split, is_hollow = has_hollow_end(self, slab);
    int waist = find_waist(context, self, slab, &must_split);
    if (!must_split && self->input->primitives && try_cylinder(context, self, slab))
        return true;
    if (is_hollow && !self->rolls)
        return false;
    if (!must_split && try_hulls(context, self, slab, is_hollow))
        return true;
    if (waist < 0)
        return false;
    square_step(&self->profile, waist);
    return cover_slab(context, self, (dn_slab){&self->profile, slab.first, waist}) &&
           cover_slab(context, self, (dn_slab){&self->profile, waist, slab.last});
}

static double length_of(const dn_profile *profile)
{
    const dn_stations *stations = &profile->stations;
    return stations->count > 0 ? stations->items[stations->count - 1].z - stations->items[0].z : 0;
}

/* Releases the profile. */
static dn_pieces cover_profile(dn_context *context, const dn_decomposition_input *input, dn_profile profile,
                               int max_hulls)
{
    coverer self = {input, profile, dn_profile_rolls(&profile), (int)dn_min(max_hulls, DN_FEW_PIECES), {0}};
    dn_slab whole = {&self.profile, 0, profile.stations.count - 1};
    if ((input->primitives || input->round_vertices > input->max_vertices) &&
        length_of(&profile) > MIN_LENGTH && !(input->primitives && try_rounded_rod(context, &self, whole)) &&
        !cover_slab(context, &self, whole))
        dn_pieces_release(context, &self.pieces);
    for (int i = 0; i < self.pieces.count; i++)
        self.pieces.items[i].is_round = true;
    dn_release(context, profile.stations.items);
    return self.pieces;
}

static dn_pieces cover_mesh(dn_context *context, const dn_decomposition_input *input, bool only_a_roller)
{
    dn_profile profile = dn_profile_of_space(context, input->space);
    if (only_a_roller && !(dn_profile_rolls(&profile) && length_of(&profile) > MIN_ROLLER * profile.radius))
        profile.stations.count = 0;
    dn_pieces pieces = cover_profile(context, input, profile, input->max_hulls);
    if (pieces.count > 0 && !dn_pieces_contain_mesh(context, input, &pieces))
        dn_pieces_release(context, &pieces);
    return pieces;
}

dn_pieces dn_cover_round(dn_context *context, const dn_decomposition_input *input)
{
    return cover_mesh(context, input, false);
}

dn_pieces dn_cover_roller(dn_context *context, const dn_decomposition_input *input)
{
    return cover_mesh(context, input, true);
}

dn_pieces dn_cover_round_component(dn_context *context, const dn_decomposition_input *input,
                                   const dn_triangle *triangles, int count, int max_hulls)
{
    return cover_profile(context, input, dn_profile_of(context, triangles, count), max_hulls);
}
