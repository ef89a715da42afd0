/* Each vertex of the profile's convex outline becomes a regular polygon. The outline's simplification and the
 * polygons' sides share the inward tolerance. */
#include "colliders/decompose/revolve.h"

enum {
    PROBES = 4, /* round a circle */
    TOLERANCE_STRIDE = 32,
    MIN_SIDES = 6,
    MAX_SIDES = 256
};

/* These are fractions of the inward tolerance. */
#define OUTLINE_SLACK 0.35
#define SAG 0.55
#define CLEARANCE 0.15 /* of a shielded hull */
#define BORE_SLACK 0.7

#define SWELL 0.4           /* fraction of the outward tolerance */
#define SECTOR_OVERLAP 0.02 /* rad */

/* Returns how far `b` lies outside the chord from `a` to `c`. */
static double bulge(dn_station a, dn_station b, dn_station c)
{
    double length = hypot(c.z - a.z, c.outer - a.outer);
    return length > 0 ? ((c.z - a.z) * (b.outer - a.outer) - (c.outer - a.outer) * (b.z - a.z)) / length : 0;
}

/* Quickhull in the plane, which is also the simplification of Douglas and Peucker. */
static void add_bulges(dn_context *context, const dn_station *first, const dn_station *last, double slack,
                       dn_stations *outline)
{
    const dn_station *farthest = NULL;
    double greatest = slack;
    for (const dn_station *station = first + 1; station < last; station++) {
        double height = bulge(*first, *station, *last);
        if (height > greatest) {
            greatest = height;
            farthest = station;
        }
    }
    if (!farthest)
        return;
    add_bulges(context, first, farthest, slack, outline);
    DN_PUSH(context, *outline, *farthest);
    add_bulges(context, farthest, last, slack, outline);
}

dn_stations dn_slab_outline(dn_context *context, dn_slab slab, double slack)
{
    const dn_station *stations = slab.profile->stations.items;
    dn_stations outline = {0};
    DN_PUSH(context, outline, stations[slab.first]);
    add_bulges(context, stations + slab.first, stations + slab.last, slack, &outline);
    DN_PUSH(context, outline, stations[slab.last]);
    int kept = 1; /* the farthest from a chord may be in the middle of an edge that is parallel to it */
    for (int i = 1; i < outline.count; i++)
        if (i + 1 == outline.count ||
            bulge(outline.items[kept - 1], outline.items[i], outline.items[i + 1]) > slack / 16)
            outline.items[kept++] = outline.items[i];
    outline.count = kept;
    return outline;
}

static dn_tolerance finer(dn_tolerance a, dn_tolerance b)
{
    return (dn_tolerance){dn_min(a.outward, b.outward), dn_min(a.inward, b.inward)};
}

dn_tolerance dn_circle_tolerance(const dn_decomposition_input *input, const dn_profile *profile, double z,
                                 double radius)
{
    dn_tolerance least = {INFINITY, INFINITY};
    for (int k = 0; k < PROBES; k++)
        least =
            finer(least, dn_min_tolerance(input->field,
                                          dn_profile_point(profile, z, radius, 2 * DN_PI * k / PROBES), 0));
    return least;
}

dn_tolerance dn_slab_tolerance(const dn_decomposition_input *input, dn_slab slab)
{
    const dn_station *stations = slab.profile->stations.items;
    dn_tolerance least =
        dn_circle_tolerance(input, slab.profile, stations[slab.last].z, stations[slab.last].outer);
    for (int i = slab.first; i < slab.last; i += TOLERANCE_STRIDE)
        least = finer(least, dn_circle_tolerance(input, slab.profile, stations[i].z, stations[i].outer));
    return least;
}

typedef struct lathe {
    const dn_profile *profile;
    double from, to; /* rad */
    bool is_whole;
    dn_point_list *points;
} lathe;

/* All sectors take their points from one polygon, so that they meet without a step. */
static void add_polygon(dn_context *context, const lathe *self, double z, double radius, int sides)
{
    double step = 2 * DN_PI / sides;
    for (int k = (int)ceil(self->from / step); k * step < self->to - 1e-9; k++)
        DN_PUSH(context, *self->points, dn_profile_point(self->profile, z, radius, k * step));
    for (int end = 0; end < 2 && !self->is_whole; end++) {
        double angle = end ? self->to : self->from, off_middle = angle - (floor(angle / step) + 0.5) * step;
        DN_PUSH(context, *self->points,
                dn_profile_point(self->profile, z, radius * cos(step / 2) / cos(off_middle), angle));
    }
}

/* The bore's outline is that of its negative radius. Where the axis is in the solid, there is no bore. */
static void add_bore(dn_context *context, const dn_decomposition_input *input, const lathe *self,
                     dn_slab slab)
{
    int count = slab.last - slab.first + 1;
    dn_profile bore = {.stations = {DN_NEW(context, dn_station, count), count, count}};
    double inward = dn_slab_tolerance(input, slab).inward;
    for (int i = slab.first; i <= slab.last; i++) {
        dn_station station = slab.profile->stations.items[i];
        vec3 centre = dn_profile_point(slab.profile, station.z, 0, 0);
        dn_nearest nearest = dn_space_nearest(input->space, centre);
        bool is_open =
            nearest.distance > slab.profile->spacing && dn_space_is_open(input->space, centre, &nearest);
        double wall = station.outer - station.inner;
        station.outer = is_open ? -station.inner - dn_min(BORE_SLACK * inward, wall / 4) : 0;
        bore.stations.items[i - slab.first] = station;
    }
    dn_stations outline =
        dn_slab_outline(context, (dn_slab){&bore, 0, bore.stations.count - 1}, (0.9 - BORE_SLACK) * inward);
    for (int i = 0; i < 2 * outline.count; i++)
        DN_PUSH(context, *self->points,
                dn_profile_point(self->profile, outline.items[i / 2].z, -outline.items[i / 2].outer,
                                 i % 2 ? self->to : self->from));
    dn_release(context, outline.items);
    dn_release(context, bore.stations.items);
}

/* Finds the two vertices of the outline that the body lies on: the ends of its tread, or else those of its
 * longest edge. A crowned tread is made straight. */
static void find_rims(const dn_profile *profile, dn_stations *outline, int rims[2])
{
    dn_profile turned = *profile;
    turned.stations = *outline;
    rims[0] = 0;
    rims[1] = outline->count - 1;
    if (dn_profile_rolls(profile) && dn_profile_tread(&turned, &rims[0], &rims[1])) {
        outline->items[rims[0]].outer = outline->items[rims[1]].outer = profile->radius;
        return;
    }
    const dn_station *vertex = outline->items;
    rims[0] = 0;
    for (int i = 1; i + 1 < outline->count; i++)
        if (vertex[i + 1].z - vertex[i].z > vertex[rims[0] + 1].z - vertex[rims[0]].z)
            rims[0] = i;
    rims[1] = rims[0] + 1;
}

void dn_revolve(dn_context *context, const dn_decomposition_input *input, dn_slab slab, dn_rolling rolling,
                int sector, int sectors, dn_point_list *points)
{
    const dn_profile *profile = slab.profile;
    double overlap = sectors > 1 ? SECTOR_OVERLAP : 0;
    lathe self = {profile, 2 * DN_PI * sector / sectors - overlap,
                  2 * DN_PI * (sector + 1) / sectors + overlap, sectors == 1, points};
    if (sectors > 1)
        add_bore(context, input, &self, slab);
    dn_stations outline =
        dn_slab_outline(context, slab, OUTLINE_SLACK * dn_slab_tolerance(input, slab).inward);
    int ends[2] = {0, 0}, fine = 0;
    if (rolling == DN_ROLLING_ON_IT)
        find_rims(profile, &outline, ends);
    dn_station a = outline.items[ends[0]], b = outline.items[ends[1]], rims[2];
    for (int i = 0; i < outline.count; i++) {
        dn_station station = outline.items[i];
        dn_tolerance tolerance = dn_circle_tolerance(input, profile, station.z, station.outer);
        double least = station.outer - SAG * tolerance.inward,
               radius = station.outer + SWELL * tolerance.outward * (rolling != DN_ROLLING_APART);
        if (least <= 0) {
            DN_PUSH(context, *points, dn_profile_point(profile, station.z, 0, 0));
            continue;
        }
        if (rolling == DN_ROLLING_ON_IT && (i == ends[0] || i == ends[1])) {
            rims[fine++] = station;
            continue;
        }
        if (rolling != DN_ROLLING_APART) {
            double ground = rolling == DN_ROLLING_SHIELDED
                                ? profile->radius
                                : a.outer + (b.outer - a.outer) * (station.z - a.z) / dn_max(b.z - a.z, 1e-9);
            radius = dn_min(radius, dn_max(ground, station.outer) - CLEARANCE * tolerance.inward);
        }
        add_polygon(context, &self, station.z, radius,
                    (int)ceil(dn_clamp(DN_PI / acos(least / radius), MIN_SIDES, MAX_SIDES)));
    }
    int each = fine > 0 ? (input->round_vertices - points->count) / fine : 0;
    double sides = sectors == 1 ? each : (each - 3) * 2 * DN_PI / (self.to - self.from);
    for (int i = 0; i < fine; i++)
        add_polygon(context, &self, rims[i].z, rims[i].outer,
                    4 * (int)(dn_clamp(sides, 8, sectors == 1 ? MAX_SIDES / 2 : DN_RIM_SIDES) / 4));
    dn_release(context, outline.items);
}
