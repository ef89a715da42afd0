#include "colliders/parts/openings.h"

#include "colliders/parts/cavities.h"
#include "colliders/parts/notches.h"
#include "colliders/parts/through_holes.h"

enum {
    MAX_VIEWS = 12
};

static void add_direction(vec3 directions[MAX_VIEWS], int *count, vec3 direction, double same)
{
    for (int i = 0; i < *count; i++)
        if (fabs(v3_dot(directions[i], direction)) > same)
            return;
    if (*count < MAX_VIEWS)
        directions[(*count)++] = direction;
}

void dn_find_openings(dn_context *context, const dn_body *body, dn_findings *found)
{
    vec3 directions[MAX_VIEWS] = {v3(0, 0, 1), v3(0, 1, 0), v3(1, 0, 0)};
    int count = 3;
    for (int i = 0; i < body->bore_axes.count; i++)
        add_direction(directions, &count, body->bore_axes.items[i], i == 0 ? 0.999999 : 0.99);
    for (int i = 0; i < body->flats.count; i++)
        add_direction(directions, &count, body->flats.items[i], 0.99);
    for (int i = 0; i < count; i++) {
        dn_view view = dn_view_draw(context, body, directions[i]);
        dn_point_list better_views = {0};
        dn_find_passages(context, body, &view, found, &better_views);
        for (int k = 0; k < better_views.count && i < 3; k++)
            add_direction(directions, &count, better_views.items[k], 0.99);
        dn_release(context, better_views.items);
        dn_find_hollows(context, body, &view, 1, found);
        dn_find_hollows(context, body, &view, -1, found);
        if (i < 3)
            dn_find_notches(context, body, &view, found);
        dn_view_release(context, &view);
    }
}
