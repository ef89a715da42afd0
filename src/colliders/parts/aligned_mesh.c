/* Canonical alignment by dominant face normals and principal component analysis (PCA), and ray and sphere
 * queries on the aligned mesh. */
#include "colliders/parts/aligned_mesh.h"

#include "core/base/assert.h"
#include "core/base/union_find.h"
#include "core/geometry/mesh_edges.h"
#include "core/geometry/rounded_hull.h"
#include "core/math/random.h"

enum {
    VOTE_SAMPLES = 768,
    PCA_SAMPLES = 16384
};

#define SAME_DIRECTION 0.9994 /* the cosine of two degrees */
#define MIN_FLAT 0.04         /* fraction of the surface area */

/* Stratified sampling, weighted by length, so that the result does not depend on the tessellation. */
static int *stratified_sample(dn_context *context, const dn_point_list *votes, int count)
{
    double total = 0;
    for (int i = 0; i < votes->count; i++)
        total += v3_length(votes->items[i]);
    if (!votes->items || !(total > 0))
        return NULL;
    int *picks = DN_NEW(context, int, count), at = 0;
    double cumulative = v3_length(votes->items[0]);
    uint64_t random = 1;
    for (int i = 0; i < count; i++) {
        double wanted = (i + 0.01 + 0.98 * dn_random_uniform(&random)) * total / count;
        while (cumulative < wanted && at + 1 < votes->count)
            cumulative += v3_length(votes->items[++at]);
        picks[i] = at;
    }
    return picks;
}

static double agreement(vec3 a, vec3 b, bool is_signed)
{
    double cosine = is_signed ? v3_dot(a, b) : fabs(v3_dot(a, b));
    return (cosine - SAME_DIRECTION) / (1 - SAME_DIRECTION);
}

dn_point_list dn_dominant_directions(dn_context *context, const dn_point_list *votes,
                                     dn_direction_vote_def def)
{
    dn_point_list common = {0};
    int *picks = votes->items ? stratified_sample(context, votes, VOTE_SAMPLES) : NULL;
    if (!picks)
        return common;
    vec3 samples[VOTE_SAMPLES];
    double support[VOTE_SAMPLES] = {0};
    for (int i = 0; i < VOTE_SAMPLES; i++)
        samples[i] = v3_normalize(votes->items[picks[i]]);
    dn_release(context, picks);
    for (int i = 0; i < VOTE_SAMPLES; i++)
        for (int k = 0; k < VOTE_SAMPLES; k++) {
            double near = agreement(samples[i], samples[k], def.is_signed);
            if (near > 0) /* the bonus lets an exact plane beat its rounded border */
                support[i] += near + (near > 0.9999 ? 0.1 : 0);
        }
    while (common.count < def.max_count) {
        int best = 0;
        for (int i = 1; i < VOTE_SAMPLES; i++)
            best = support[i] > support[best] ? i : best;
        if (support[best] < def.min_fraction * VOTE_SAMPLES)
            break;
        DN_PUSH(context, common, samples[best]);
        for (int i = 0; i < VOTE_SAMPLES; i++)
            if (agreement(samples[i], samples[best], def.is_signed) > -5)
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
    int *picks = stratified_sample(context, normals, PCA_SAMPLES);
    for (int i = 0; picks && i < PCA_SAMPLES; i++) {
        /* The plastic number's sequence covers a triangle more evenly than random points do. */
        double a = sqrt(fmod(i * 0.7548776662466927, 1)), b = fmod(i * 0.5698402909980532, 1);
        dn_triangle t = mesh_triangle(mesh, picks[i]);
        DN_PUSH(context, samples, v3_lerp(t.corner[0], v3_lerp(t.corner[1], t.corner[2], b), a));
    }
    dn_release(context, picks);
    return samples;
}

/* Flat sides give exact axes where there are any, and PCA of the surface gives the rest. */
static mat3 canonical_axes(const dn_point_list *flat_normals, dn_point_list *samples, mat3 pca)
{
    if (flat_normals->count == 0)
        return (mat3){{pca.axis[0], pca.axis[1], v3_cross(pca.axis[0], pca.axis[1])}};
    vec3 z = flat_normals->items[0];
    for (int i = 0; i < samples->count; i++)
        samples->items[i] = v3_mul_add(samples->items[i], z, -v3_dot(samples->items[i], z));
    vec3 x = dn_principal_axes(samples->items, samples->count).axis[0];
    for (int i = flat_normals->count - 1; i > 0; i--)
        if (fabs(v3_dot(flat_normals->items[i], z)) < 0.02)
            x = flat_normals->items[i];
    x = fabs(v3_dot(x, z)) < 0.5 ? v3_normalize(v3_mul_add(x, z, -v3_dot(x, z))) : v3_perpendicular(z);
    return (mat3){{x, v3_cross(z, x), z}};
}

static void find_bore_axes(dn_context *context, dn_aligned_mesh *aligned)
{
    dn_edge_table table = dn_edge_table_build(context, aligned->mesh, NULL);
    dn_point_list votes = {0};
    for (int e = 0; e < table.edge_count; e++) {
        if (table.starts[e + 1] - table.starts[e] != 2)
            continue;
        const uint32_t *sides = &table.halfedges[table.starts[e]];
        dn_triangle a = dn_aligned_triangle(aligned, (int)(sides[0] / 3));
        dn_triangle b = dn_aligned_triangle(aligned, (int)(sides[1] / 3));
        vec3 edge = v3_sub(a.corner[(sides[0] + 1) % 3], a.corner[sides[0] % 3]);
        vec3 a_normal = v3_normalize(dn_triangle_normal(&a)), b_normal = v3_normalize(dn_triangle_normal(&b));
        double bend = -v3_dot(v3_cross(a_normal, b_normal), v3_normalize(edge));
        if (bend > 0.005 && v3_dot(a_normal, b_normal) > 0.45)
            DN_PUSH(context, votes, v3_scale(edge, bend));
    }
    aligned->bore_axes = dn_dominant_directions(
        context, &votes, (dn_direction_vote_def){.min_fraction = 0.04, .max_count = 6});
    dn_release(context, votes.items);
    dn_edge_table_release(context, &table);
}

/* An open mesh has no reliable volume, so the centroid of its surface is used. */
static void measure_mass(dn_aligned_mesh *aligned)
{
    vec3 of_surface = {0}, of_solid = {0};
    double volume = 0;
    for (int i = 0; i < aligned->mesh->triangle_count; i++) {
        dn_triangle t = dn_aligned_triangle(aligned, i);
        vec3 normal = dn_triangle_normal(&t), middle = dn_triangle_centroid(&t);
        double area = v3_length(normal) / 2, cone = v3_dot(normal, middle) / 6;
        cone = aligned->mesh->components[aligned->mesh->triangle_components[i]].cavity ? -cone : cone;
        aligned->area += area;
        volume += cone;
        of_surface = v3_mul_add(of_surface, middle, area);
        of_solid = v3_mul_add(of_solid, middle, 0.75 * cone);
    }
    bool solid = aligned->mesh->open_edges == 0 && volume > 1e-7;
    aligned->centre_of_mass =
        solid ? v3_scale(of_solid, 1 / volume) : v3_scale(of_surface, 1 / aligned->area);
}

static bool orient(dn_context *context, dn_aligned_mesh *aligned)
{
    dn_point_list normals = {0};
    for (int i = 0; i < aligned->mesh->triangle_count; i++) {
        dn_triangle t = mesh_triangle(aligned->mesh, i);
        DN_PUSH(context, normals, dn_triangle_normal(&t));
    }
    dn_point_list samples = sample_surface(context, aligned->mesh, &normals);
    if (samples.count > 0) {
        mat3 pca = dn_principal_axes(samples.items, samples.count);
        aligned->flat_normals =
            dn_dominant_directions(context, &normals, (dn_direction_vote_def){MIN_FLAT, 6, false});
        aligned->axes = canonical_axes(&aligned->flat_normals, &samples, pca);
        aligned->principal_axis = m3_mul_transposed(&aligned->axes, pca.axis[0]);
        for (int i = 0; i < aligned->flat_normals.count; i++)
            aligned->flat_normals.items[i] =
                m3_mul_transposed(&aligned->axes, aligned->flat_normals.items[i]);
    }
    dn_release(context, normals.items);
    dn_release(context, samples.items);
    return samples.count > 0;
}

bool dn_aligned_mesh_build(dn_context *context, dn_aligned_mesh *aligned, const dn_mesh *mesh)
{
    *aligned = (dn_aligned_mesh){.mesh = mesh};
    if (!orient(context, aligned))
        return false;
    aligned->vertices = DN_NEW(context, vec3, mesh->vertex_count);
    for (int i = 0; i < mesh->vertex_count; i++)
        aligned->vertices[i] = m3_mul_transposed(&aligned->axes, mesh->vertices[i]);
    aligned->frame = dn_frame_of(dn_aabb_of(aligned->vertices, mesh->vertex_count));
    for (int i = 0; i < mesh->vertex_count; i++)
        aligned->vertices[i] = dn_frame_to_local(aligned->frame, aligned->vertices[i]);
    dn_bvh_build(context, &aligned->bvh, aligned->vertices, (const uint32_t(*)[3])mesh->triangles, NULL,
                 mesh->triangle_count);
    measure_mass(aligned);
    find_bore_axes(context, aligned);
    return true;
}

void dn_aligned_mesh_release(dn_context *context, dn_aligned_mesh *aligned)
{
    dn_bvh_release(context, &aligned->bvh);
    dn_release(context, aligned->vertices);
    dn_release(context, aligned->flat_normals.items);
    dn_release(context, aligned->bore_axes.items);
}

/* Ray-triangle intersection (Moeller and Trumbore 1997), with a margin so that no ray slips between two
 * triangles. */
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

static bool ray_hits_child_aabb(const dn_bvh_node *node, unsigned lane, vec3 from, vec3 inverse,
                                double max_distance)
{
    vec3 low = dn_point_at(&node->low, lane), high = dn_point_at(&node->high, lane);
    double enter = 0, leave = max_distance;
    for (int k = 0; k < 3; k++) {
        double a = (low.at[k] - 1e-6 - from.at[k]) * inverse.at[k];
        double b = (high.at[k] + 1e-6 - from.at[k]) * inverse.at[k];
        enter = dn_max(enter, dn_min(a, b));
        leave = dn_min(leave, dn_max(a, b));
    }
    return enter <= leave;
}

double dn_aligned_raycast(const dn_aligned_mesh *aligned, vec3 from, vec3 direction, double max_distance)
{
    const dn_bvh *bvh = &aligned->bvh;
    vec3 inverse;
    for (int k = 0; k < 3; k++)
        inverse.at[k] = fabs(direction.at[k]) > 1e-30 ? 1 / direction.at[k] : 1e30;
    int stack[DN_BVH_STACK] = {0}, depth = 1;
    while (depth > 0) {
        DN_ASSERT(depth <= DN_BVH_STACK);
        int node = stack[--depth];
        if (node >= 0) {
            for (unsigned lane = 0; lane < DN_LANES && bvh->nodes[node].children[lane] != 0; lane++)
                if (ray_hits_child_aabb(&bvh->nodes[node], lane, from, inverse, max_distance))
                    stack[depth++] = bvh->nodes[node].children[lane];
            continue;
        }
        for (int slot = ~node * DN_LANES; slot < (~node + 1) * DN_LANES && slot < bvh->slot_count; slot++) {
            dn_triangle t = dn_bvh_triangle(bvh, bvh->slots[slot]);
            max_distance = dn_min(max_distance, ray_to_triangle(&t, from, direction));
        }
    }
    return max_distance;
}

static dn_points8 segment(vec3 from, vec3 to)
{
    dn_points8 ends;
    dn_point_append(&ends, 0, from);
    dn_point_append(&ends, 1, to);
    return ends;
}

bool dn_aligned_sweep_is_clear(const dn_aligned_mesh *aligned, vec3 from, vec3 to, double radius)
{
    dn_points8 ends = segment(from, to);
    return dn_rounded_hull_clears_bvh(&(dn_rounded_hull){&ends, 2, radius}, &aligned->bvh);
}

double dn_aligned_clearance(const dn_aligned_mesh *aligned, vec3 from, vec3 to, double max_distance)
{
    dn_points8 ends = segment(from, to);
    return dn_rounded_hull_distance(&(dn_rounded_hull){&ends, 2, 0}, &aligned->bvh, max_distance);
}

void dn_drop_fragments(dn_context *context, const dn_aligned_mesh *aligned, dn_indices *triangles)
{
    const dn_mesh *mesh = aligned->mesh;
    uint32_t *sets = dn_union_find_create(context, (size_t)mesh->vertex_count);
    double *areas = DN_NEW(context, double, mesh->vertex_count), largest = 0;
    bool *is_cut = DN_NEW(context, bool, mesh->vertex_count);
    for (int i = 0; i < triangles->count; i++)
        for (int k = 1; k < 3; k++)
            dn_union_find_join(sets, mesh->triangles[triangles->items[i]][0],
                               mesh->triangles[triangles->items[i]][k]);
    for (int t = 0, next = 0; t < mesh->triangle_count; t++) {
        if (next < triangles->count && triangles->items[next] == t) {
            dn_triangle triangle = dn_aligned_triangle(aligned, t);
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
