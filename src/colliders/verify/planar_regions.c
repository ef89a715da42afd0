/* Region growing with a refitted plane. */
#include "colliders/verify/planar_regions.h"

#include "core/geometry/convex_parts.h"
#include "core/math/mat3.h"

enum {
    MAX_REFITS = 10,
    TRIMS = 5
};

#define ROUGHNESS_M 4.5e-4  /* m */
#define MAX_ROUGHNESS 0.005 /* fraction of the longest side */
#define MIN_AREA 0.0025     /* fraction of its square */
#define FACET_COSINE 0.64   /* the facets of an octagon turn by less than this */

/* At twice the roughness, a piece of a cylinder is 1.41 times as large, and a piece of a sphere twice. */
#define MAX_SPREAD 1.25

/* In mean deviations, which makes it 4.8 standard deviations of Gaussian noise. */
#define OUTLIER 6.0

typedef struct grower {
    const dn_space *space;
    int *starts, *incident; /* the triangles at each vertex */
    vec3 *normals;          /* as long as the area */
    int *triangle_visits, *vertex_visits, visit;
    bool *tried, *taken;
} grower;

static grower grower_of(dn_context *context, const dn_space *space, int count)
{
    const dn_mesh *mesh = space->mesh;
    grower g = {.space = space,
                .starts = DN_NEW(context, int, mesh->vertex_count + 1),
                .incident = DN_NEW(context, int, 3 * count),
                .normals = DN_NEW(context, vec3, count),
                .triangle_visits = DN_NEW(context, int, count),
                .vertex_visits = DN_NEW(context, int, mesh->vertex_count),
                .tried = DN_NEW(context, bool, count),
                .taken = DN_NEW(context, bool, count)};
    for (int i = 0; i < 3 * count; i++)
        g.starts[mesh->triangles[i / 3][i % 3]]++;
    for (int i = 0; i < mesh->vertex_count; i++)
        g.starts[i + 1] += g.starts[i];
    for (int i = 0; i < 3 * count; i++)
        g.incident[--g.starts[mesh->triangles[i / 3][i % 3]]] = i / 3;
    for (int i = 0; i < count; i++) {
        dn_triangle t = dn_bvh_triangle(&space->bvh, i);
        g.normals[i] = v3_scale(dn_triangle_normal(&t), 0.5);
    }
    return g;
}

static double deviation(const grower *g, int triangle, dn_plane plane)
{
    dn_triangle t = dn_bvh_triangle(&g->space->bvh, triangle);
    double most = 0;
    for (int k = 0; k < 3; k++)
        most = dn_max(most, fabs(dn_plane_distance(plane, t.corner[k])));
    return most;
}

/* The sum of the normals depends only on the region's boundary, so noise cancels. */
static void fit_plane(const grower *g, dn_planar_region *region)
{
    vec3 normal = v3(0, 0, 0), centre = normal;
    double weight = 1e-300;
    for (int i = 0; i < region->triangles.count; i++) {
        dn_triangle t = dn_bvh_triangle(&g->space->bvh, region->triangles.items[i]);
        vec3 own = g->normals[region->triangles.items[i]];
        normal = v3_add(normal, own);
        centre = v3_mul_add(centre, dn_triangle_centroid(&t), v3_length(own));
        weight += v3_length(own);
    }
    region->area = v3_length(normal);
    region->plane = dn_plane_through(v3_scale(centre, 1 / weight), v3_normalize(normal));
}

/* Drops the triangles that stray from the plane. */
static void trim(const grower *g, dn_planar_region *region, double band)
{
    int kept = 0;
    for (int i = 0; i < region->triangles.count; i++)
        if (deviation(g, region->triangles.items[i], region->plane) <= band)
            region->triangles.items[kept++] = region->triangles.items[i];
    region->triangles.count = kept;
}

/* Adds the connected triangles that are within `band` of the plane, and refits it. */
static void flood(dn_context *context, grower *g, dn_planar_region *region, double band)
{
    dn_indices *members = &region->triangles;
    g->visit++;
    for (int i = 0; i < members->count; i++)
        g->triangle_visits[members->items[i]] = g->visit;
    for (int i = 0; i < 3 * members->count; i++) {
        uint32_t vertex = g->space->mesh->triangles[members->items[i / 3]][i % 3];
        if (g->vertex_visits[vertex] == g->visit)
            continue;
        g->vertex_visits[vertex] = g->visit;
        for (int k = g->starts[vertex]; k < g->starts[vertex + 1]; k++) {
            int next = g->incident[k];
            if (g->triangle_visits[next] == g->visit || g->taken[next])
                continue;
            g->triangle_visits[next] = g->visit;
            if (deviation(g, next, region->plane) > band)
                continue;
            /* Noise tips slivers any way. As seeds, they would flood the same triangles over again. */
            if (v3_dot(g->normals[next], region->plane.normal) >= 0.5 * v3_length(g->normals[next]))
                DN_PUSH(context, *members, next);
            else
                g->tried[next] = true;
        }
    }
    fit_plane(g, region);
}

static bool is_curved(dn_context *context, grower *g, const dn_planar_region *region, double roughness)
{
    dn_planar_region wider = {.plane = region->plane};
    dn_indices_copy(context, &wider.triangles, &region->triangles);
    flood(context, g, &wider, 2 * roughness);
    dn_release(context, wider.triangles.items);
    return wider.area > MAX_SPREAD * region->area;
}

/* A ragged boundary tilts the sum of the normals. This fits the corners by weighted least squares. */
static void level_plane(const grower *g, dn_planar_region *region)
{
    mat3 axes = m3_with_z(region->plane.normal), moments = {0};
    vec3 sums = v3(0, 0, 0);
    for (int i = 0; i < region->triangles.count; i++) {
        dn_triangle t = dn_bvh_triangle(&g->space->bvh, region->triangles.items[i]);
        double weight = v3_length(g->normals[region->triangles.items[i]]);
        for (int k = 0; k < 3; k++) {
            vec3 local = m3_mul_transposed(&axes, t.corner[k]), terms = v3(local.x, local.y, 1);
            sums = v3_mul_add(sums, terms, weight * local.z);
            for (int axis = 0; axis < 3; axis++)
                moments.axis[axis] = v3_mul_add(moments.axis[axis], terms, weight * terms.at[axis]);
        }
    }
    mat3 inverse = m3_inverse(&moments);
    vec3 fit = m3_mul(&inverse, sums);
    region->plane =
        dn_plane_through(v3_scale(axes.axis[2], fit.z), v3_normalize(m3_mul(&axes, v3(-fit.x, -fit.y, 1))));
}

/* Leaves out the start of each fillet, which would bias the plane. */
static void trim_outliers(const grower *g, dn_planar_region *region, double roughness)
{
    for (int round = 0; round < TRIMS && region->area >= MIN_AREA; round++) {
        level_plane(g, region);
        double sum = 0;
        for (int i = 0; i < region->triangles.count; i++) {
            int triangle = region->triangles.items[i];
            sum += v3_length(g->normals[triangle]) * deviation(g, triangle, region->plane);
        }
        trim(g, region, dn_clamp(OUTLIER * sum / region->area, DN_FLATNESS / 10, roughness));
        fit_plane(g, region);
    }
}

static void measure_heights(const grower *g, dn_planar_region *region)
{
    region->low = region->high = 0;
    for (int i = 0; i < 3 * region->triangles.count; i++) {
        uint32_t vertex = g->space->mesh->triangles[region->triangles.items[i / 3]][i % 3];
        double height = dn_plane_distance(region->plane, g->space->vertices[vertex]);
        region->low = dn_min(region->low, height);
        region->high = dn_max(region->high, height);
    }
}

static void grow(dn_context *context, grower *g, dn_planar_region *region, double roughness)
{
    fit_plane(g, region);
    double before = 0;
    for (int refit = 0; refit < MAX_REFITS && region->area > 1.1 * before; refit++) {
        before = region->area;
        trim(g, region, roughness);
        flood(context, g, region, roughness);
    }
}

/* A facet of a coarse round surface has others like it, at a small angle. */
static bool is_facet(const dn_planar_regions *regions, const dn_planar_region *region)
{
    int alike = 0;
    for (const dn_planar_region *other = regions->items; other < regions->items + regions->count; other++) {
        double cosine = v3_dot(region->plane.normal, other->plane.normal);
        alike += cosine > FACET_COSINE && cosine < DN_PARALLEL_COSINE && other->area > region->area / 2;
    }
    return alike >= 2;
}

double dn_planar_roughness(const dn_space *space)
{
    return dn_clamp(ROUGHNESS_M / space->frame.unit, DN_FLATNESS, MAX_ROUGHNESS);
}

dn_planar_regions dn_find_planar_regions(dn_context *context, const dn_space *space, int count)
{
    double roughness = dn_planar_roughness(space);
    grower g = grower_of(context, space, count);
    dn_planar_regions found = {0};
    dn_planar_region region = {0};
    for (int seed = 0; seed < count; seed++) {
        if (g.tried[seed])
            continue;
        dn_poll(context);
        region.triangles.count = 0;
        DN_PUSH(context, region.triangles, seed);
        grow(context, &g, &region, roughness);
        for (int i = 0; i < region.triangles.count; i++)
            g.tried[region.triangles.items[i]] = true;
        if (region.area < MIN_AREA || is_curved(context, &g, &region, roughness))
            continue;
        trim_outliers(&g, &region, roughness);
        if (region.area < MIN_AREA)
            continue;
        level_plane(&g, &region);
        measure_heights(&g, &region);
        for (int i = 0; i < region.triangles.count; i++)
            g.taken[region.triangles.items[i]] = true;
        DN_PUSH(context, found, region);
        int place = found.count - 1;
        for (; place > 0 && found.items[place - 1].area < region.area; place--)
            found.items[place] = found.items[place - 1];
        found.items[place] = region;
        region = (dn_planar_region){0};
    }
    for (int i = 0; i < found.count; i++)
        found.items[i].is_facet = is_facet(&found, &found.items[i]);
    void *scratch[] = {g.starts,        g.incident, g.normals, g.triangle_visits,
                       g.vertex_visits, g.tried,    g.taken,   region.triangles.items};
    for (size_t i = 0; i < sizeof scratch / sizeof *scratch; i++)
        dn_release(context, scratch[i]);
    return found;
}

void dn_planar_regions_release(dn_context *context, dn_planar_regions *regions)
{
    for (int i = 0; i < regions->count; i++)
        dn_release(context, regions->items[i].triangles.items);
    dn_release(context, regions->items);
}
