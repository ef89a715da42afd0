#include "colliders/parts/aligned_mesh.h"

#include "core/base/union_find.h"
#include "core/geometry/mesh_edges.h"
#include "core/geometry/rounded_hull.h"
#include "core/math/random.h"

enum {
    BALLOTS = 768,
    SPREAD_SAMPLES = 16384
};

#define SAME_DIRECTION 0.9994 /* the cosine of two degrees */
#define MIN_FLAT 0.04         /* of the area */

/* Picks evenly by weight, so that the tessellation has no say. */
static int *pick_by_length(dn_context *context, const dn_point_list *votes, int count)
{
    double total = 0;
    for (int i = 0; i < votes->count; i++)
        total += v3_length(votes->items[i]);
    if (!votes->items || !(total > 0))
        return NULL;
    int *picks = DN_NEW(context, int, count), at = 0;
    double passed = v3_length(votes->items[0]);
    uint64_t random = 1;
    for (int i = 0; i < count; i++) {
        double wanted = (i + 0.01 + 0.98 * dn_random_share(&random)) * total / count;
        while (passed < wanted && at + 1 < votes->count)
            passed += v3_length(votes->items[++at]);
        picks[i] = at;
    }
    return picks;
}

static double agreement(vec3 a, vec3 b, bool is_signed)
{
    double cosine = is_signed ? v3_dot(a, b) : fabs(v3_dot(a, b));
    return (cosine - SAME_DIRECTION) / (1 - SAME_DIRECTION);
}

dn_point_list dn_common_directions(dn_context *context, const dn_point_list *votes, dn_vote_def def)
{
    dn_point_list common = {0};
    int *picks = votes->items ? pick_by_length(context, votes, BALLOTS) : NULL;
    if (!picks)
        return common;
    vec3 ballots[BALLOTS];
    double support[BALLOTS] = {0};
    for (int i = 0; i < BALLOTS; i++)
        ballots[i] = v3_unit(votes->items[picks[i]]);
    dn_release(context, picks);
    for (int i = 0; i < BALLOTS; i++)
        for (int k = 0; k < BALLOTS; k++) {
            double near = agreement(ballots[i], ballots[k], def.is_signed);
            if (near > 0) /* the bonus lets an exact plane beat its rounded border */
                support[i] += near + (near > 0.9999 ? 0.1 : 0);
        }
    while (common.count < def.most) {
        int best = 0;
        for (int i = 1; i < BALLOTS; i++)
            best = support[i] > support[best] ? i : best;
        if (support[best] < def.least_share * BALLOTS)
            break;
        DN_PUSH(context, common, ballots[best]);
        for (int i = 0; i < BALLOTS; i++)
            if (agreement(ballots[i], ballots[best], def.is_signed) > -5)
                support[i] = 0;
    }
    return common;
}

static dn_triangle mesh_triangle(const dn_mesh *mesh, int t)
{
    return (dn_triangle){
        {dn_mesh_corner(mesh, t, 0), dn_mesh_corner(mesh, t, 1), dn_mesh_corner(mesh, t, 2)}};
}

static dn_point_list sample_surface(dn_context *context, const dn_mesh *mesh, const dn_point_list *normals)
{
    dn_point_list samples = {0};
    int *picks = pick_by_length(context, normals, SPREAD_SAMPLES);
    for (int i = 0; picks && i < SPREAD_SAMPLES; i++) {
        /* The plastic number's sequence covers a triangle more evenly than random points do. */
        double a = sqrt(fmod(i * 0.7548776662466927, 1)), b = fmod(i * 0.5698402909980532, 1);
        dn_triangle t = mesh_triangle(mesh, picks[i]);
        DN_PUSH(context, samples, v3_mix(t.corner[0], v3_mix(t.corner[1], t.corner[2], b), a));
    }
    dn_release(context, picks);
    return samples;
}

/* Flat sides give exact axes where there are any; the spread of the surface gives the rest. */
static mat3 own_axes(const dn_point_list *flats, dn_point_list *samples, mat3 spread)
{
    if (flats->count == 0)
        return (mat3){{spread.axis[0], spread.axis[1], v3_cross(spread.axis[0], spread.axis[1])}};
    vec3 z = flats->items[0];
    for (int i = 0; i < samples->count; i++)
        samples->items[i] = v3_mul_add(samples->items[i], z, -v3_dot(samples->items[i], z));
    vec3 x = dn_principal_axes(samples->items, samples->count).axis[0];
    for (int i = flats->count - 1; i > 0; i--)
        if (fabs(v3_dot(flats->items[i], z)) < 0.02)
            x = flats->items[i];
    x = fabs(v3_dot(x, z)) < 0.5 ? v3_unit(v3_mul_add(x, z, -v3_dot(x, z))) : v3_perpendicular(z);
    return (mat3){{x, v3_cross(z, x), z}};
}

static void find_bore_axes(dn_context *context, dn_body *body)
{
    dn_edge_table table = dn_edge_table_build(context, body->mesh, NULL);
    dn_point_list votes = {0};
    for (int e = 0; e < table.edge_count; e++) {
        if (table.starts[e + 1] - table.starts[e] != 2)
            continue;
        const uint32_t *sides = &table.sides[table.starts[e]];
        dn_triangle a = dn_body_triangle(body, (int)(sides[0] / 3));
        dn_triangle b = dn_body_triangle(body, (int)(sides[1] / 3));
        vec3 edge = v3_sub(a.corner[(sides[0] + 1) % 3], a.corner[sides[0] % 3]);
        vec3 a_normal = v3_unit(dn_triangle_normal(&a)), b_normal = v3_unit(dn_triangle_normal(&b));
        double bend = -v3_dot(v3_cross(a_normal, b_normal), v3_unit(edge));
        if (bend > 0.005 && v3_dot(a_normal, b_normal) > 0.45)
            DN_PUSH(context, votes, v3_scale(edge, bend));
    }
    body->bore_axes = dn_common_directions(context, &votes, (dn_vote_def){.least_share = 0.04, .most = 6});
    dn_release(context, votes.items);
    dn_edge_table_release(context, &table);
}

/* An open mesh has no sure volume, so its surface stands in. */
static void weigh(dn_body *body)
{
    vec3 of_surface = {0}, of_solid = {0};
    double volume = 0;
    for (int i = 0; i < body->mesh->triangle_count; i++) {
        dn_triangle t = dn_body_triangle(body, i);
        vec3 normal = dn_triangle_normal(&t), middle = dn_triangle_middle(&t);
        double area = v3_length(normal) / 2, cone = v3_dot(normal, middle) / 6;
        cone = body->mesh->components[body->mesh->triangle_components[i]].cavity ? -cone : cone;
        body->area += area;
        volume += cone;
        of_surface = v3_mul_add(of_surface, middle, area);
        of_solid = v3_mul_add(of_solid, middle, 0.75 * cone);
    }
    bool solid = body->mesh->open_edges == 0 && volume > 1e-7;
    body->centre_of_mass = solid ? v3_scale(of_solid, 1 / volume) : v3_scale(of_surface, 1 / body->area);
}

static bool orient(dn_context *context, dn_body *body)
{
    dn_point_list normals = {0};
    for (int i = 0; i < body->mesh->triangle_count; i++) {
        dn_triangle t = mesh_triangle(body->mesh, i);
        DN_PUSH(context, normals, dn_triangle_normal(&t));
    }
    dn_point_list samples = sample_surface(context, body->mesh, &normals);
    if (samples.count > 0) {
        mat3 spread = dn_principal_axes(samples.items, samples.count);
        body->flats = dn_common_directions(context, &normals, (dn_vote_def){MIN_FLAT, 6, false});
        body->axes = own_axes(&body->flats, &samples, spread);
        body->longest_spread = m3_mul_transposed(&body->axes, spread.axis[0]);
        for (int i = 0; i < body->flats.count; i++)
            body->flats.items[i] = m3_mul_transposed(&body->axes, body->flats.items[i]);
    }
    dn_release(context, normals.items);
    dn_release(context, samples.items);
    return samples.count > 0;
}

bool dn_body_build(dn_context *context, dn_body *body, const dn_mesh *mesh)
{
    *body = (dn_body){.mesh = mesh};
    if (!orient(context, body))
        return false;
    body->vertices = DN_NEW(context, vec3, mesh->vertex_count);
    for (int i = 0; i < mesh->vertex_count; i++)
        body->vertices[i] = m3_mul_transposed(&body->axes, mesh->vertices[i]);
    body->frame = dn_frame_of(dn_box_of(body->vertices, mesh->vertex_count));
    for (int i = 0; i < mesh->vertex_count; i++)
        body->vertices[i] = dn_frame_enter(body->frame, body->vertices[i]);
    dn_bvh_build(context, &body->bvh, body->vertices, (const uint32_t(*)[3])mesh->triangles, NULL,
                 mesh->triangle_count);
    weigh(body);
    find_bore_axes(context, body);
    return true;
}

void dn_body_release(dn_context *context, dn_body *body)
{
    dn_bvh_release(context, &body->bvh);
    dn_release(context, body->vertices);
    dn_release(context, body->flats.items);
    dn_release(context, body->bore_axes.items);
}

/* Moeller and Trumbore 1997, with a margin so that no ray slips between two triangles. */
static double ray_to_triangle(const dn_triangle *t, vec3 from, vec3 direction)
{
    vec3 ab = v3_sub(t->corner[1], t->corner[0]), ac = v3_sub(t->corner[2], t->corner[0]);
    vec3 p = v3_cross(direction, ac), offset = v3_sub(from, t->corner[0]), q = v3_cross(offset, ab);
    double determinant = v3_dot(ab, p);
    if (fabs(determinant) < 1e-16)
        return INFINITY;
    double u = v3_dot(offset, p) / determinant, v = v3_dot(direction, q) / determinant;
    double distance = v3_dot(ac, q) / determinant;
    return u < -1e-7 || v < -1e-7 || u + v > 1 + 1e-7 || distance < 0 ? INFINITY : distance;
}

static bool ray_meets_child(const dn_bvh_node *node, unsigned lane, vec3 from, vec3 inverse, double most)
{
    vec3 low = dn_point_at(&node->low, lane), high = dn_point_at(&node->high, lane);
    double enter = 0, leave = most;
    for (int k = 0; k < 3; k++) {
        double a = (low.at[k] - 1e-6 - from.at[k]) * inverse.at[k];
        double b = (high.at[k] + 1e-6 - from.at[k]) * inverse.at[k];
        enter = dn_max(enter, dn_min(a, b));
        leave = dn_min(leave, dn_max(a, b));
    }
    return enter <= leave;
}

double dn_body_ray(const dn_body *body, vec3 from, vec3 direction, double most)
{
    const dn_bvh *bvh = &body->bvh;
    vec3 inverse;
    for (int k = 0; k < 3; k++)
        inverse.at[k] = fabs(direction.at[k]) > 1e-30 ? 1 / direction.at[k] : 1e30;
    int stack[DN_BVH_STACK] = {0}, depth = 1;
    while (depth > 0) {
        int node = stack[--depth];
        if (node >= 0) {
            for (unsigned lane = 0; lane < DN_LANES && bvh->nodes[node].children[lane] != 0; lane++)
                if (ray_meets_child(&bvh->nodes[node], lane, from, inverse, most))
                    stack[depth++] = bvh->nodes[node].children[lane];
            continue;
        }
        for (int slot = ~node * DN_LANES; slot < (~node + 1) * DN_LANES && slot < bvh->slot_count; slot++) {
            dn_triangle t = dn_bvh_triangle(bvh, bvh->slots[slot]);
            most = dn_min(most, ray_to_triangle(&t, from, direction));
        }
    }
    return most;
}

static dn_points8 segment(vec3 from, vec3 to)
{
    dn_points8 ends;
    dn_point_append(&ends, 0, from);
    dn_point_append(&ends, 1, to);
    return ends;
}

bool dn_body_passes(const dn_body *body, vec3 from, vec3 to, double radius)
{
    dn_points8 ends = segment(from, to);
    return dn_solid_clears_tree(&(dn_solid){&ends, 2, radius}, &body->bvh);
}

double dn_body_clearance(const dn_body *body, vec3 from, vec3 to, double most)
{
    dn_points8 ends = segment(from, to);
    return dn_solid_gap(&(dn_solid){&ends, 2, 0}, &body->bvh, most);
}

void dn_body_drop_scraps(dn_context *context, const dn_body *body, dn_indices *triangles)
{
    const dn_mesh *mesh = body->mesh;
    uint32_t *sets = dn_union_find_create(context, (size_t)mesh->vertex_count);
    double *areas = DN_NEW(context, double, mesh->vertex_count), largest = 0;
    bool *is_cut = DN_NEW(context, bool, mesh->vertex_count);
    for (int i = 0; i < triangles->count; i++)
        for (int k = 1; k < 3; k++)
            dn_union_find_join(sets, mesh->triangles[triangles->items[i]][0],
                               mesh->triangles[triangles->items[i]][k]);
    for (int t = 0, next = 0; t < mesh->triangle_count; t++) {
        if (next < triangles->count && triangles->items[next] == t) {
            dn_triangle triangle = dn_body_triangle(body, t);
            double *area = &areas[dn_union_find_root(sets, mesh->triangles[t][0])];
            *area += v3_length(dn_triangle_normal(&triangle));
            largest = dn_max(largest, *area);
            next++;
        } else {
            for (int k = 0; k < 3; k++)
                is_cut[dn_union_find_root(sets, mesh->triangles[t][k])] = true;
        }
    }
    int kept = 0;
    for (int i = 0; i < triangles->count; i++) {
        uint32_t set = dn_union_find_root(sets, mesh->triangles[triangles->items[i]][0]);
        if (!is_cut[set] || areas[set] > 0.1 * largest)
            triangles->items[kept++] = triangles->items[i];
    }
    triangles->count = kept;
    dn_release(context, sets);
    dn_release(context, areas);
    dn_release(context, is_cut);
}
