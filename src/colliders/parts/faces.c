/* A resting face is a side of the convex hull that has the centre of mass well within its support. */
#include "colliders/parts/faces.h"

#include "core/geometry/quickhull.h"

enum {
    MAX_CANDIDATES = 16,
    MAX_FACES = 6,
    BEARINGS = 32
};

#define CONTACT_BAND 0.003 /* what is this near to the ground bears on it */
#define MIN_TILT 0.1       /* the tangent of the tilt that a face must come back from */

/* The tangent of the least tilt that topples the body, and the breadth of its support. */
static double toppling_tilt(const dn_body *body, const dn_point_list *corners, dn_plane ground,
                            double *support)
{
    mat3 axes = m3_with_z(ground.normal);
    double margin = INFINITY, height = -dn_plane_height(ground, body->centre_of_mass);
    dn_plane sides[BEARINGS];
    for (int k = 0; k < BEARINGS; k++)
        sides[k] = (dn_plane){
            m3_mul(&axes, v3(cos(2 * DN_PI * k / BEARINGS), sin(2 * DN_PI * k / BEARINGS), 0)), -INFINITY};
    for (int i = 0; i < corners->count; i++)
        for (int k = 0; k < BEARINGS && dn_plane_height(ground, corners->items[i]) > -CONTACT_BAND / 3; k++)
            sides[k].offset = dn_max(sides[k].offset, v3_dot(sides[k].normal, corners->items[i]));
    *support = 0;
    for (int k = 0; k < BEARINGS; k++) {
        double reach = -dn_plane_height(sides[k], body->centre_of_mass);
        margin = dn_min(margin, reach);
        *support += reach / BEARINGS;
    }
    *support *= margin;
    return margin / dn_max(height, 1e-9);
}

/* The triangles that lie on the ground or, if it stands on edges and points, those that touch it. Returns
 * the area of the former. */
static double list_contact(dn_context *context, const dn_body *body, dn_plane ground, dn_indices *triangles)
{
    double area = 0;
    for (int needed = 3; needed > 0 && triangles->count == 0; needed--)
        for (int i = 0; i < body->mesh->triangle_count; i++) {
            dn_triangle t = dn_body_triangle(body, i);
            int touching = 0;
            for (int k = 0; k < 3; k++)
                touching += dn_plane_height(ground, t.corner[k]) > -CONTACT_BAND;
            if (touching < needed)
                continue;
            DN_PUSH(context, *triangles, i);
            area += needed == 3 ? fabs(v3_dot(dn_triangle_normal(&t), ground.normal)) / 2 : 0;
        }
    return area;
}

static dn_point_list hull_sides(dn_context *context, const dn_body *body, dn_point_list *corners)
{
    dn_hull hull = {0};
    dn_point_list votes = {0};
    if (dn_hull_start(context, &hull, body->vertices, body->mesh->vertex_count, 1e-4)) {
        dn_hull_expand(context, &hull, 0);
        for (int i = 0; i < hull.faces.count; i++)
            if (hull.faces.items[i].alive)
                DN_PUSH(context, votes, v3_scale(hull.faces.items[i].plane.normal, hull.faces.items[i].area));
        for (int i = 0; i < hull.points.count; i++)
            if (hull.points.items[i].face >= 0)
                DN_PUSH(context, *corners, hull.points.items[i].at);
    } else { /* a sheet */
        DN_PUSH(context, votes, v3(0, 0, 1));
        DN_PUSH(context, votes, v3(0, 0, -1));
        for (int i = 0; i < body->mesh->vertex_count; i++)
            DN_PUSH(context, *corners, body->vertices[i]);
    }
    dn_point_list sides = dn_common_directions(context, &votes, (dn_vote_def){0.012, MAX_CANDIDATES, true});
    dn_hull_release(context, &hull);
    dn_release(context, votes.items);
    return sides;
}

static const dn_finding *main_container(const dn_findings *found)
{
    const dn_finding *best = NULL;
    for (int i = 0; i < found->count; i++)
        if (found->items[i].part.kind == DN_PART_CONTAINER && (!best || found->items[i].rank > best->rank))
            best = &found->items[i];
    return best;
}

void dn_find_faces(dn_context *context, const dn_body *body, dn_findings *found)
{
    const dn_finding *container = main_container(found);
    vec3 mouth_side = container ? container->part.direction : v3(0, 0, 0);
    vec3 file_down = m3_mul_transposed(&body->axes, v3(0, 0, -1));
    dn_point_list corners = {0}, sides = hull_sides(context, body, &corners);
    for (int i = 0, count = 0; i < sides.count; i++) {
        dn_plane ground = {sides.items[i], -INFINITY};
        for (int k = 0; k < corners.count; k++)
            ground.offset = dn_max(ground.offset, v3_dot(ground.normal, corners.items[k]));
        double support, tilt = toppling_tilt(body, &corners, ground, &support);
        bool under_container = v3_dot(ground.normal, mouth_side) < -0.98;
        if (tilt < (under_container ? 0 : MIN_TILT) || (count >= MAX_FACES && !under_container))
            continue;
        dn_part part = {.kind = DN_PART_FACE, .direction = ground.normal};
        /* A made base is flat, where a chance one bears on a few points. */
        double rank = support + 3 * list_contact(context, body, ground, &part.triangles);
        /* The side that is down in the file counts as flat, so that a table stays on its legs. */
        if (v3_dot(ground.normal, file_down) > 0.9998)
            rank = 1.5 * dn_max(rank, 13 * support);
        DN_PUSH(context, *found, (dn_finding){part, under_container ? 100 + rank : rank});
        count++;
    }
    dn_release(context, corners.items);
    dn_release(context, sides.items);
}
