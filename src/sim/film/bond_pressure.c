/* Finds the pressure on adhesive. The load always comes from the contact solve. A rubber roller spreads it as
 * a Hertzian line contact, whose patch may be narrower than a cell. Anything else spreads it as the solve
 * did. */
#include "sim/film/bond_pressure.h"

#define RUBBER_POISSON 0.5
#define FACING_COSINE 0.5     /* a contact that is more oblique to a face is on the film's rim */
#define MIN_WEIGHT 0.2        /* a vertex with less weight in a contact does not lie on its obstacle */
#define PATCH_LOAD_RATIO 0.25 /* a neighbour with less of a vertex's load is outside its patch */
#define NEAR_SKINS 2.0        /* as far as CCD looks */

static vec3 normal_at(const dn_films *films, int vertex)
{
    const dn_sheet *sheet = &films->sheet;
    vec3 sum = v3(0, 0, 0);
    for (int i = sheet->first_fans[vertex]; i < sheet->first_fans[vertex + 1]; i++) {
        const int *corners = sheet->triangles[sheet->fans[i]];
        sum = v3_add(sum, dn_triangle_cross(v3_of(films->positions[corners[0]]),
                                            v3_of(films->positions[corners[1]]),
                                            v3_of(films->positions[corners[2]])));
    }
    return v3_scale(sum, 1 / (v3_length(sum) + 1e-300));
}

static void add_to_bearing(const dn_films *films, const dn_film_constraint *constraint, int place)
{
    int vertex = constraint->vertices[place];
    dn_bearing *bearing = &films->bonds->bearings[vertex];
    double weight = fabs(constraint->weights[place]),
           facing = copysign(1, constraint->weights[place]) * v3_dot(constraint->normal, bearing->outward);
    if (facing > FACING_COSINE)
        bearing->back_force += weight * constraint->cache->now.normal_force;
    if (facing > -FACING_COSINE || !constraint->attachments[1].obstacle)
        return;
    bearing->front_force += weight * constraint->cache->now.normal_force;
    double height = constraint->gap + constraint->offset;
    for (int k = 0; k < constraint->count; k++)
        height += constraint->weights[k] *
                  v3_dot(constraint->normal,
                         v3_of(films->positions[vertex] - films->positions[constraint->vertices[k]]));
    bool is_better = weight == bearing->weight ? height < bearing->height : weight > bearing->weight;
    if (!is_better || constraint->gap > NEAR_SKINS * dn_film_of(&films->sheet, vertex)->def.skin)
        return;
    bearing->substrate = constraint->attachments[1].obstacle;
    bearing->face = constraint->attachments[1].face;
    bearing->normal = constraint->normal;
    bearing->height = height;
    bearing->weight = weight;
}

/* Returns the point's offset from the axis or the centre of a round obstacle. It is zero for any other
 * obstacle, and over a cylinder's end. */
static vec3 radial_of(const dn_obstacle *obstacle, vec3 point)
{
    const dn_convex *piece = obstacle->shape->pieces;
    vec3 local = dn_to_local(&obstacle->frame, point);
    if (piece->radius == 0 || (piece->kind == DN_CONVEX_CYLINDER && hypot(local.x, local.y) < piece->radius))
        return v3(0, 0, 0);
    local.z =
        piece->kind == DN_CONVEX_CYLINDER ? 0 : local.z - dn_clamp(local.z, -piece->half.z, piece->half.z);
    return m3_mul(&obstacle->frame.axes, local);
}

void dn_bonds_find_bearings(const dn_films *films)
{
    const dn_bonds *bonds = films->bonds;
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        const dn_adhesive_def *def = &bonds->adhesives[films->sheet.film_of[i]];
        bonds->bearings[i] = (dn_bearing){.weight = MIN_WEIGHT};
        if (def->size > 0)
            bonds->bearings[i].outward =
                v3_scale(normal_at(films, i), def->face == DN_ADHESIVE_UPPER ? 1 : -1);
    }
    for (const dn_film_constraint *c = films->constraints.items;
         c < films->constraints.items + films->constraints.count; c++)
        for (int k = 0; c->kind == DN_CONSTRAINT_CONTACT && k < c->count; k++)
            add_to_bearing(films, c, k);
    /* An edge's contact has the normal at its middle, which differs from the normals at its ends. */
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        dn_bearing *bearing = &bonds->bearings[i];
        if (!bearing->substrate)
            continue;
        vec3 radial = radial_of(bearing->substrate, v3_of(films->positions[i]));
        double length = v3_length(radial);
        if (v3_dot(radial, bearing->normal) > FACING_COSINE * length) {
            bearing->normal = v3_scale(radial, 1 / length);
            bearing->height = length - bearing->substrate->shape->pieces->radius;
        }
    }
}

/* The nip of a rubber roller on one film. */
typedef struct nip {
    const dn_obstacle *roller;
    const dn_film *film;
    vec3 axis;
    double radius, half_length;
    double near; /* nothing farther from the axis is in contact, m */
    vec3 force, point;
    double line_load; /* N/m */
} nip;

static double compliance_of(const dn_obstacle *obstacle)
{
    return obstacle->rubber_modulus > 0 ? (1 - RUBBER_POISSON * RUBBER_POISSON) / obstacle->rubber_modulus
                                        : 0;
}

static double patch_half_width(double line_load, double curvature, double compliance)
{
    return sqrt(4 * line_load * compliance / (DN_PI * curvature));
}

static void gather_load(const dn_films *films, nip *n)
{
    double sum = 0;
    for (const dn_film_constraint *c = films->constraints.items;
         c < films->constraints.items + films->constraints.count; c++) {
        if (c->kind != DN_CONSTRAINT_CONTACT || c->attachments[1].obstacle != n->roller ||
            dn_film_of(&films->sheet, c->vertices[0]) != n->film ||
            v3_dot(c->normal, films->bonds->bearings[c->vertices[0]].outward) <= 0)
            continue;
        double normal_force = c->cache->now.normal_force;
        n->force = v3_mul_add(n->force, c->normal, normal_force);
        n->point = v3_mul_add(n->point, c->point, normal_force);
        sum += normal_force;
    }
    n->point = v3_scale(n->point, sum > 0 ? 1 / sum : 0);
}

static double distance_from_axis(const nip *n, vec3 point)
{
    return v3_length(v3_cross(v3_sub(point, n->roller->frame.position), n->axis));
}

/* Returns the length of the film's section under the roller, in the plane that is `offset` across from the
 * load. */
static double section_length(const dn_films *films, const nip *n, vec3 across, double offset)
{
    double length = 0;
    for (int i = n->film->first_triangle; i < n->film->first_triangle + n->film->triangle_count; i++) {
        vec3 cuts[2];
        int count = 0;
        for (int k = 0; k < 3; k++) {
            vec3 a = v3_of(films->positions[films->sheet.triangles[i][k]]),
                 b = v3_of(films->positions[films->sheet.triangles[i][(k + 1) % 3]]);
            double from = v3_dot(v3_sub(a, n->point), across) - offset,
                   to = v3_dot(v3_sub(b, n->point), across) - offset;
            if ((from < 0) != (to < 0) && count < 2)
                cuts[count++] = v3_lerp(a, b, from / (from - to));
        }
        if (count < 2 || distance_from_axis(n, v3_lerp(cuts[0], cuts[1], 0.5)) > n->near)
            continue;
        double ends[2];
        for (int k = 0; k < 2; k++)
            ends[k] = dn_clamp(v3_dot(v3_sub(cuts[k], n->roller->frame.position), n->axis), -n->half_length,
                               n->half_length);
        length += fabs(ends[1] - ends[0]);
    }
    return length;
}

/* On the film's rim, half of the patch is off it. So the width is the largest of three sections. */
static void find_line_load(const dn_films *films, nip *n)
{
    vec3 across = v3_cross(n->axis, n->force);
    double load = v3_length(across), width = 0;
    if (load <= FACING_COSINE * v3_length(n->force))
        return;
    double patch = patch_half_width(load / (2 * n->half_length), 1 / n->radius, compliance_of(n->roller));
    n->near += patch * patch / n->radius;
    for (int side = -1; side <= 1; side++)
        width = dn_max(width, section_length(films, n, v3_scale(across, 1 / load), side * patch / 2));
    n->line_load = width > 0 ? load / dn_max(width, patch) : 0;
}

/* Returns the substrate's curvature in a tangent direction, 1/m. */
static double curvature_of(const dn_bearing *bearing, vec3 point, vec3 direction)
{
    const dn_convex *piece = bearing->substrate->shape->pieces;
    vec3 radial = radial_of(bearing->substrate, point), axis = bearing->substrate->frame.axes.axis[2];
    if (v3_dot(radial, bearing->normal) <= FACING_COSINE * v3_length(radial))
        return 0;
    bool is_on_side = piece->half.z > 0 && fabs(v3_dot(radial, axis)) < 1e-9;
    return (1 - (is_on_side ? pow(v3_dot(direction, axis), 2) : 0)) / piece->radius;
}

/* Returns the integral of sqrt(1 - u^2) from 0. */
static double ellipse_integral(double u)
{
    return (u * sqrt(1 - u * u) + asin(u)) / 2;
}

/* Adds the dwell and the dose of a patch that moves evenly, in half widths, between two offsets. */
static void sweep_patch(dn_bearing *bearing, const double offsets[2], double peak, double threshold,
                        double step)
{
    if (peak <= threshold)
        return;
    double edge = sqrt(1 - threshold * threshold / (peak * peak)), travel_widths = offsets[1] - offsets[0],
           from = dn_clamp(offsets[0], -edge, edge), to = dn_clamp(offsets[1], -edge, edge);
    if (fabs(travel_widths) > 1e-6) {
        bearing->dwell += step * (to - from) / travel_widths;
        bearing->dose += step * peak * (ellipse_integral(to) - ellipse_integral(from)) / travel_widths;
    } else if (fabs(offsets[1]) < edge) {
        bearing->dwell += step;
        bearing->dose += step * peak * sqrt(1 - to * to);
    }
}

static void roll_vertex(const dn_films *films, const nip *n, int vertex, double threshold)
{
    dn_bearing *bearing = &films->bonds->bearings[vertex];
    const dn_obstacle *substrate = bearing->substrate;
    vec3 point = v3_of(films->positions[vertex]), direction = v3_cross(n->axis, bearing->normal);
    double cell = sqrt(films->sheet.areas[vertex]), distance = distance_from_axis(n, point),
           beyond = fabs(v3_dot(v3_sub(point, n->roller->frame.position), n->axis)) - n->half_length;
    if (!substrate || substrate == n->roller || v3_length(direction) < FACING_COSINE || beyond > 2 * cell ||
        distance > n->near + 2 * cell)
        return;
    bearing->is_rolled = true;
    direction = v3_normalize(direction);
    double curvature = curvature_of(bearing, point, direction),
           patch = patch_half_width(n->line_load, 1 / n->radius + curvature,
                                    compliance_of(n->roller) + compliance_of(substrate));
    /* The roller's centre as the substrate sees it, at both ends of the step. */
    const vec3 centres[2] = {
        dn_to_world(&substrate->frame, dn_to_local(&substrate->start_frame, n->roller->start_frame.position)),
        n->roller->frame.position};
    double offsets[2];
    for (int k = 0; k < 2; k++) {
        vec3 lever = v3_sub(centres[k], v3_mul_add(point, bearing->normal, -bearing->height));
        lever = v3_mul_add(lever, n->axis, -v3_dot(lever, n->axis));
        if (v3_dot(lever, bearing->normal) <= 0)
            return;
        offsets[k] = v3_dot(lever, direction) / ((1 + curvature * v3_dot(lever, bearing->normal)) * patch);
    }
    double travel = (offsets[1] - offsets[0]) * patch;
    if (beyond <= cell / 2 && distance <= n->near + (patch * patch + travel * travel) / n->radius)
        sweep_patch(bearing, offsets, 2 * n->line_load / (DN_PI * patch), threshold, films->step);
}

/* Only what is pressed from behind counts, and not what a peel levers down. */
static bool is_squeezed(const dn_bearing *bearing)
{
    return bearing->substrate && !bearing->is_rolled && bearing->back_force > 0;
}

/* Averages over the squeezed neighbours, since the solve divides a load unevenly between them. */
static double smoothed_pressure(const dn_films *films, int vertex)
{
    const dn_sheet *sheet = &films->sheet;
    const dn_bearing *bearings = films->bonds->bearings;
    double force = 0, area = 0;
    for (int i = 3 * sheet->first_fans[vertex]; i < 3 * sheet->first_fans[vertex + 1]; i++) {
        int near = sheet->triangles[sheet->fans[i / 3]][i % 3];
        if (is_squeezed(&bearings[near]) &&
            bearings[near].back_force >= PATCH_LOAD_RATIO * bearings[vertex].back_force) {
            force += bearings[near].front_force;
            area += sheet->areas[near];
        }
    }
    return force / area;
}

double dn_bonds_press(const dn_films *films, int film)
{
    const dn_film *own = &films->sheet.films[film];
    double threshold = films->bonds->adhesives[film].bond_pressure, max_line_load = 0;
    int end = own->first_vertex + own->vertex_count;
    for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++) {
        const dn_convex *piece = o->shape->pieces;
        if (compliance_of(o) == 0 || piece->radius == 0 || piece->half.z == 0)
            continue;
        nip n = {o,
                 own,
                 o->frame.axes.axis[2],
                 piece->radius,
                 piece->half.z,
                 .near = piece->radius + own->def.thickness / 2 + NEAR_SKINS * own->def.skin};
        gather_load(films, &n);
        find_line_load(films, &n);
        max_line_load = dn_max(max_line_load, n.line_load);
        for (int i = own->first_vertex; n.line_load > 0 && i < end; i++)
            roll_vertex(films, &n, i, threshold);
    }
    for (int i = own->first_vertex; i < end; i++) {
        dn_bearing *bearing = &films->bonds->bearings[i];
        double mean_pressure = is_squeezed(bearing) ? smoothed_pressure(films, i) : 0;
        if (mean_pressure >= threshold) {
            bearing->dwell = films->step;
            bearing->dose = mean_pressure * films->step;
        }
    }
    return max_line_load;
}
