/* Stable poses. A resting face is a side of the convex hull whose support polygon holds the centre of mass
 * with a margin. */
#include "colliders/parts/faces.h"

#include "core/geometry/quickhull.h"

enum {
    MAX_CANDIDATES = 16,
    MAX_FACES = 6,
    AZIMUTHS = 32
};

#define CONTACT_BAND 0.003 /* what is this near to the plane is in contact */
#define MIN_TILT 0.1       /* the tangent of the tilt that a face must come back from */

/* Returns the tangent of the smallest tilt that topples the object. `support` measures the size of its
 * support polygon. */
static double toppling_tilt(const dn_aligned_mesh *aligned, const dn_point_list *corners, dn_plane plane,
                            double *support)
{
    mat3 axes = m3_with_z(plane.normal);
    double margin = INFINITY, height = -dn_plane_distance(plane, aligned->centre_of_mass);
    dn_plane sides[AZIMUTHS];
    for (int k = 0; k < AZIMUTHS; k++)
        sides[k] = (dn_plane){
            m3_mul(&axes, v3(cos(2 * DN_PI * k / AZIMUTHS), sin(2 * DN_PI * k / AZIMUTHS), 0)), -INFINITY};
    for (int i = 0; i < corners->count; i++)
        for (int k = 0; k < AZIMUTHS && dn_plane_distance(plane, corners->items[i]) > -CONTACT_BAND / 3; k++)
            sides[k].offset = dn_max(sides[k].offset, v3_dot(sides[k].normal, corners->items[i]));
    *support = 0;
    for (int k = 0; k < AZIMUTHS; k++) {
        double reach = -dn_plane_distance(sides[k], aligned->centre_of_mass);
        margin = dn_min(margin, reach);
        *support += reach / AZIMUTHS;
    }
    *support *= margin;
    return margin / dn_max(height, 1e-9);
}

/* Lists the triangles that lie on the plane or, if the object stands on edges and points, those that touch
 * it. Returns the area of the former. */
static double list_contact(dn_context *context, const dn_aligned_mesh *aligned, dn_plane plane,
                           dn_indices *triangles)
{
    double area = 0;
    for (int needed = 3; needed > 0 && triangles->count == 0; needed--)
        for (int i = 0; i < aligned->mesh->triangle_count; i++) {
            dn_triangle t = dn_aligned_triangle(aligned, i);
            int touching = 0;
            for (int k = 0; k < 3; k++)
                touching += dn_plane_distance(plane, t.corner[k]) > -CONTACT_BAND;
            if (touching < needed)
                continue;
            DN_PUSH(context, *triangles, i);
            area += needed == 3 ? fabs(v3_dot(dn_triangle_normal(&t), plane.normal)) / 2 : 0;
        }
    return area;
}

static dn_point_list hull_sides(dn_context *context, const dn_aligned_mesh *aligned, dn_point_list *corners)
{
    dn_quickhull hull = {0};
    dn_point_list votes = {0};
    if (dn_quickhull_init(context, &hull, aligned->vertices, aligned->mesh->vertex_count, 1e-4)) {
        dn_quickhull_expand(context, &hull, 0);
        for (int i = 0; i < hull.faces.count; i++)
            if (hull.faces.items[i].alive)
                DN_PUSH(context, votes, v3_scale(hull.faces.items[i].plane.normal, hull.faces.items[i].area));
        for (int i = 0; i < hull.points.count; i++)
            if (hull.points.items[i].face >= 0)
                DN_PUSH(context, *corners, hull.points.items[i].at);
    } else { /* a sheet */
        DN_PUSH(context, votes, v3(0, 0, 1));
        DN_PUSH(context, votes, v3(0, 0, -1));
        for (int i = 0; i < aligned->mesh->vertex_count; i++)
            DN_PUSH(context, *corners, aligned->vertices[i]);
    }
    dn_point_list sides =
        dn_dominant_directions(context, &votes, (dn_direction_vote_def){0.012, MAX_CANDIDATES, true});
    dn_quickhull_release(context, &hull);
    dn_release(context, votes.items);
    return sides;
}

static const dn_part_candidate *main_container(const dn_part_candidates *candidates)
{
    const dn_part_candidate *best = NULL;
    for (int i = 0; i < candidates->count; i++)
        if (candidates->items[i].part.kind == DN_PART_CONTAINER &&
            (!best || candidates->items[i].score > best->score))
            best = &candidates->items[i];
    return best;
}

void dn_find_resting_faces(dn_context *context, const dn_aligned_mesh *aligned,
                           dn_part_candidates *candidates)
{
    const dn_part_candidate *container = main_container(candidates);
    vec3 mouth_side = container ? container->part.direction : v3(0, 0, 0);
    vec3 file_down = m3_mul_transposed(&aligned->axes, v3(0, 0, -1));
    dn_point_list corners = {0}, sides = hull_sides(context, aligned, &corners);
    for (int i = 0, count = 0; i < sides.count; i++) {
        dn_plane plane = {sides.items[i], -INFINITY};
        for (int k = 0; k < corners.count; k++)
            plane.offset = dn_max(plane.offset, v3_dot(plane.normal, corners.items[k]));
        double support, tilt = toppling_tilt(aligned, &corners, plane, &support);
        bool under_container = v3_dot(plane.normal, mouth_side) < -0.98;
        if (tilt < (under_container ? 0 : MIN_TILT) || (count >= MAX_FACES && !under_container))
            continue;
        dn_part part = {.kind = DN_PART_FACE, .direction = plane.normal};
        /* A designed base is flat, whereas an accidental one bears on a few points. */
        double score = support + 3 * list_contact(context, aligned, plane, &part.triangles);
        /* The side that is down in the file counts as flat, so that a table stays on its legs. */
        if (v3_dot(plane.normal, file_down) > 0.9998)
            score = 1.5 * dn_max(score, 13 * support);
        DN_PUSH(context, *candidates, (dn_part_candidate){part, under_container ? 100 + score : score});
        count++;
    }
    dn_release(context, corners.items);
    dn_release(context, sides.items);
}
