/* Chooses the directions of the height maps, and runs the opening detectors on each. */
#include "colliders/parts/openings.h"

#include "colliders/parts/cavities.h"
#include "colliders/parts/notches.h"
#include "colliders/parts/through_holes.h"

enum {
    MAX_DIRECTIONS = 12
};

static void add_direction(vec3 directions[MAX_DIRECTIONS], int *count, vec3 direction, double same)
{
    for (int i = 0; i < *count; i++)
        if (fabs(v3_dot(directions[i], direction)) > same)
            return;
    if (*count < MAX_DIRECTIONS)
        directions[(*count)++] = direction;
}

void dn_find_openings(dn_context *context, const dn_aligned_mesh *aligned, dn_part_candidates *candidates)
{
    vec3 directions[MAX_DIRECTIONS] = {v3(0, 0, 1), v3(0, 1, 0), v3(1, 0, 0)};
    int count = 3;
    for (int i = 0; i < aligned->bore_axes.count; i++)
        add_direction(directions, &count, aligned->bore_axes.items[i], i == 0 ? 0.999999 : 0.99);
    for (int i = 0; i < aligned->flat_normals.count; i++)
        add_direction(directions, &count, aligned->flat_normals.items[i], 0.99);
    for (int i = 0; i < count; i++) {
        dn_height_map map = dn_height_map_render(context, aligned, directions[i]);
        dn_point_list extra_directions = {0};
        dn_find_through_holes(context, aligned, &map, candidates, &extra_directions);
        for (int k = 0; k < extra_directions.count && i < 3; k++)
            add_direction(directions, &count, extra_directions.items[k], 0.99);
        dn_release(context, extra_directions.items);
        dn_find_cavities(context, aligned, &map, 1, candidates);
        dn_find_cavities(context, aligned, &map, -1, candidates);
        if (i < 3)
            dn_find_notches(context, aligned, &map, candidates);
        dn_height_map_release(context, &map);
    }
}
