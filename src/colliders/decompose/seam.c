/* A vertex at a seam slides on, away from another vertex and into the neighbour. Any vertex v may move to
 * v + t (v - u), for a point u of the hull, and the new hull still contains the old. */
#include "colliders/decompose/seam.h"

#include "colliders/verify/excess.h"

enum {
    TRIES = 4
};

#define OVERLAP 0.004     /* m; MuJoCo's default contact lets a body sink 2 to 3 mm at 0.3 m/s */
#define MAX_OVERLAP 0.1   /* of the longest side */
#define NEAR_FRACTION 0.3 /* of the tolerance: a vertex this near another hull is at a seam */
#define RISE_FRACTION 0.1 /* of the tolerance: how far a vertex may rise over an exposed face */
#define MAX_SLOPE 0.1     /* at which it may do so */
#define MAX_PASSAGE 0.8   /* of the way through the neighbour, so that its far side gains no contacts */

typedef struct neighbour {
    dn_aabb box;
    dn_plane *planes;
    int count;
} neighbour;

typedef struct seam_work {
    const dn_decomposition_input *input;
    const dn_pieces *pieces;
    neighbour *hulls;
    dn_polytope *extended; /* empty where a piece stays */
} seam_work;

/* One hull, among those that are near it. */
typedef struct extension {
    const dn_decomposition_input *input;
    const dn_polytope *hull;
    const dn_plane *planes;
    DN_LIST(const neighbour *) others;
    double *headrooms; /* how far each face may rise: infinite if it is buried, and NaN until it is needed */
} extension;

double dn_seam_overlap(const dn_decomposition_input *input)
{
    return dn_min(OVERLAP / input->space->frame.unit, MAX_OVERLAP);
}

static double height_over(const neighbour *hull, vec3 point, double enough)
{
    double height = -INFINITY;
    for (int i = 0; i < hull->count && height <= enough; i++)
        height = dn_max(height, dn_plane_distance(hull->planes[i], point));
    return height;
}

static bool is_buried(const extension *self, vec3 point)
{
    for (int i = 0; i < self->others.count; i++)
        if (height_over(self->others.items[i], point, 0) <= 0)
            return true;
    dn_nearest nearest = dn_space_nearest(self->input->space, point);
    return !dn_space_is_open(self->input->space, point, &nearest);
}

static double headroom_of(const extension *self, int face, double tolerance)
{
    dn_triangle t = dn_polytope_triangle(self->hull, face);
    vec3 centre = dn_triangle_centre(t.corner[0], t.corner[1], t.corner[2]);
    double lift = dn_min(NEAR_FRACTION * tolerance, dn_seam_overlap(self->input) / 8);
    bool buried = true;
    for (int k = 0; k < 4 && buried; k++) {
        vec3 sample = k == 0 ? centre : v3_lerp(centre, t.corner[k - 1], 0.5);
        buried = is_buried(self, v3_mul_add(sample, self->planes[face].normal, lift));
    }
    double headroom = buried ? INFINITY : RISE_FRACTION * tolerance;
    for (int k = 0; k < 3 && !buried; k++) {
        vec3 middle = v3_lerp(t.corner[k], t.corner[(k + 1) % 3], 0.5);
        dn_nearest nearest = dn_space_nearest(self->input->space, middle);
        headroom = dn_min(headroom, DN_BUDGET_SPHERES * tolerance -
                                        dn_space_excess(self->input->space, middle, &nearest));
    }
    return dn_max(headroom, 0);
}

/* Returns how far a point can go before it is `slack` above one of the hull's planes. */
static double passage(const neighbour *hull, vec3 from, vec3 direction, double slack)
{
    double distance = INFINITY;
    for (int i = 0; i < hull->count; i++) {
        double rate = v3_dot(hull->planes[i].normal, direction),
               height = dn_plane_distance(hull->planes[i], from);
        if (rate > 1e-6)
            distance = dn_min(distance, (dn_max(height, 0) + slack * (rate < MAX_SLOPE) - height) / rate);
    }
    return distance;
}

static bool has_corner(const uint32_t corners[3], int vertex)
{
    return corners[0] == (uint32_t)vertex || corners[1] == (uint32_t)vertex || corners[2] == (uint32_t)vertex;
}

/* Returns the slide along one direction, and sets how far it takes the vertex past the buried faces. */
static vec3 slide_along(const extension *self, int vertex, vec3 direction, double tolerance, double *gain)
{
    vec3 point = self->hull->vertices[vertex];
    double length = 0, rise = RISE_FRACTION * tolerance, advance = 0;
    for (int i = 0; i < self->others.count; i++)
        if (height_over(self->others.items[i], point, NEAR_FRACTION * tolerance) <= NEAR_FRACTION * tolerance)
            length = dn_max(length, MAX_PASSAGE * passage(self->others.items[i], point, direction, rise));
    length = dn_min(length, dn_seam_overlap(self->input));
    for (int face = 0; face < self->hull->triangle_count && length > 0; face++) {
        double rate = v3_dot(self->planes[face].normal, direction);
        if (rate <= 1e-6 || !has_corner(self->hull->triangles[face], vertex))
            continue;
        if (isnan(self->headrooms[face]))
            self->headrooms[face] = headroom_of(self, face, tolerance);
        if (isinf(self->headrooms[face]))
            advance = dn_max(advance, rate);
        else
            length = rate > MAX_SLOPE ? 0 : dn_min(length, self->headrooms[face] / rate);
    }
    *gain = length * advance;
    return v3_scale(direction, length);
}

static vec3 best_slide(const extension *self, int vertex)
{
    const dn_polytope *hull = self->hull;
    double tolerance = dn_outward_tolerance(self->input->field, hull->vertices[vertex]);
    double best_gain = dn_seam_overlap(self->input) / 16;
    vec3 best = {{0}};
    for (int other = 0; other < hull->vertex_count; other++) {
        if (other == vertex)
            continue;
        vec3 away = v3_sub(hull->vertices[vertex], hull->vertices[other]);
        double gain;
        vec3 slide = slide_along(self, vertex, v3_normalize(away), tolerance, &gain);
        if (gain > best_gain) {
            best_gain = gain;
            best = slide;
        }
    }
    return best;
}

/* Shortens the slide that is most to blame for a violation: the one that lifts the faces nearest to it. */
static void take_back(const dn_polytope *hull, const dn_polytope *extended, vec3 violation, vec3 *slides)
{
    int blamed = 0;
    double most = 0;
    dn_plane face = {.offset = INFINITY};
    for (int i = 0; i < extended->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(extended, i);
        dn_plane plane = dn_triangle_plane(&t);
        face = dn_plane_distance(plane, violation) > dn_plane_distance(face, violation) ? plane : face;
    }
    for (int i = 0; i < hull->vertex_count; i++) {
        bool is_corner = dn_plane_distance(face, v3_add(hull->vertices[i], slides[i])) > -1e-6;
        double lift = is_corner ? v3_dot(face.normal, slides[i]) : 0;
        blamed = lift > most ? i : blamed;
        most = dn_max(most, lift);
    }
    if (most > 0)
        slides[blamed] = v3_scale(slides[blamed], 0.3);
}

static bool has_triangle(const dn_polytope *hull, const dn_triangle *wanted)
{
    for (int i = 0; i < hull->triangle_count; i++) {
        int shared = 0;
        for (int k = 0; k < 9 && shared >= k / 3; k++)
            shared += v3_distance2(hull->vertices[hull->triangles[i][k / 3]], wanted->corner[k % 3]) == 0;
        if (shared == 3)
            return true;
    }
    return false;
}

/* Marks the faces that the hull had before. */
static bool *mark_verified(dn_context *context, const extension *self, const dn_polytope *extended)
{
    bool *marks = DN_NEW(context, bool, extended->triangle_count);
    for (int i = 0; i < extended->triangle_count; i++) {
        dn_triangle face = dn_polytope_triangle(extended, i);
        marks[i] = has_triangle(self->hull, &face);
    }
    return marks;
}

/* Returns the extended hull, or an empty one after shortening the slides. */
static dn_polytope try_slides(dn_context *context, const extension *self, vec3 *slides)
{
    const dn_decomposition_input *input = self->input;
    const dn_polytope *hull = self->hull;
    vec3 *moved = DN_NEW(context, vec3, hull->vertex_count);
    for (int i = 0; i < hull->vertex_count; i++)
        moved[i] = v3_add(hull->vertices[i], slides[i]);
    dn_polytope extended = dn_polytope_of(context, moved, hull->vertex_count);
    dn_point_list violations = {0};
    bool is_admitted = extended.triangle_count > 0 &&
                       dn_constraints_admit_points(context, &input->constraints, moved, hull->vertex_count);
    bool *is_verified = mark_verified(context, self, &extended);
    if (is_admitted)
        dn_find_new_excess(context, input, &extended, is_verified, DN_BUDGET_VERIFIED, &violations);
    for (int i = 0; i < violations.count; i++)
        take_back(hull, &extended, violations.items[i], slides);
    for (int i = 0; i < hull->vertex_count && !is_admitted; i++)
        slides[i] = v3_scale(slides[i], 0.5);
    if (!is_admitted || violations.count > 0)
        dn_polytope_release(context, &extended);
    dn_release(context, violations.items);
    dn_release(context, is_verified);
    dn_release(context, moved);
    return extended;
}

static void extend_piece(dn_context *context, int index, void *argument)
{
    const seam_work *work = argument;
    if (work->pieces->items[index].is_round)
        return;
    const dn_polytope *hull = &work->pieces->items[index].hull;
    extension self = {work->input, hull, .planes = work->hulls[index].planes};
    for (int i = 0; i < work->pieces->count; i++)
        if (i != index && dn_aabbs_overlap(work->hulls[index].box, work->hulls[i].box))
            DN_PUSH(context, self.others, &work->hulls[i]);
    if (self.others.count == 0)
        return;
    self.headrooms = DN_NEW(context, double, hull->triangle_count);
    for (int i = 0; i < hull->triangle_count; i++)
        self.headrooms[i] = NAN;
    vec3 *slides = DN_NEW(context, vec3, hull->vertex_count);
    bool moves = false;
    for (int i = 0; i < hull->vertex_count; i++) {
        slides[i] = best_slide(&self, i);
        moves |= v3_length(slides[i]) > 0;
    }
    for (int try = 0; moves && try < TRIES && work->extended[index].vertex_count == 0; try++)
        work->extended[index] = try_slides(context, &self, slides);
    dn_release(context, slides);
    dn_release(context, self.headrooms);
    dn_release(context, (void *)self.others.items);
}

static neighbour neighbour_of(dn_context *context, const dn_polytope *hull, double margin)
{
    neighbour result = {dn_aabb_grown(dn_aabb_of(hull->vertices, hull->vertex_count), margin),
                        DN_NEW(context, dn_plane, hull->triangle_count), hull->triangle_count};
    for (int i = 0; i < hull->triangle_count; i++) {
        dn_triangle face = dn_polytope_triangle(hull, i);
        result.planes[i] = dn_triangle_plane(&face);
    }
    return result;
}

void dn_overlap_seams(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces)
{
    seam_work work = {input, pieces, DN_NEW(context, neighbour, pieces->count),
                      DN_NEW(context, dn_polytope, pieces->count)};
    for (int i = 0; i < pieces->count; i++)
        work.hulls[i] = neighbour_of(context, &pieces->items[i].hull, dn_seam_overlap(input) / 8);
    dn_parallel_for(context, pieces->count, extend_piece, &work);
    for (int i = 0; i < pieces->count; i++) {
        dn_release(context, work.hulls[i].planes);
        if (work.extended[i].vertex_count == 0)
            continue;
        dn_polytope_release(context, &pieces->items[i].hull);
        pieces->items[i].hull = work.extended[i];
    }
    dn_release(context, work.hulls);
    dn_release(context, work.extended);
}
