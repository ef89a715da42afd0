#include "report/part_views.h"

#include "colliders/parts/mask.h"
#include "colliders/parts/raster.h"
#include "colliders/task/region.h"
#include "report/canvas.h"
#include "report/png.h"

#include <string.h>

enum {
    SIDE = 640, /* pixels */
    OVERSAMPLING = 2,
    FINE_SIDE = SIDE * OVERSAMPLING,
    MIN_SHOWN = 12, /* pixels of a part, for it to get a label */
    MAX_LABELS = 40,
    BADGE_PLACES = 96
};

#define FILL 0.8
#define EDGE_STEP 0.03 /* in depth between two pixels, over the figure's radius, that is drawn as a line */

typedef struct viewpoint {
    const char *name;
    double azimuth, elevation; /* degrees; from -y toward +x, and upward */
} viewpoint;

static const viewpoint viewpoints[DN_PART_VIEWS] = {{"front", 20, 25}, {"right", 110, 25},
                                                    {"back", 200, 25}, {"left", 290, 25},
                                                    {"top", 10, 78},   {"bottom", 200, -60}};

typedef struct drawing {
    dn_part_catalogue *catalogue;
    dn_render_mesh figure;
    int *owners; /* for each triangle, the number of the part whose colour it takes, or 0 */
} drawing;

/* Hues a golden angle apart. */
static vec3 colour_of(int number)
{
    vec3 colour;
    for (int i = 0; i < 3; i++)
        colour.at[i] = 160 + 95 * cos(2.399963 * (number - 1) + 2 * DN_PI * i / 3);
    return colour;
}

/* Where parts share a triangle, a face gives way to any other kind, and a large part to a small one. */
static int *choose_owners(dn_context *context, const dn_part_catalogue *catalogue, int triangle_count)
{
    int *owners = DN_NEW(context, int, triangle_count);
    for (int i = 0; i < catalogue->parts.count; i++) {
        const dn_part *part = catalogue->parts.items[i].part;
        for (int k = 0; k < part->triangles.count; k++) {
            int *owner = &owners[part->triangles.items[k]];
            const dn_part *rival = *owner > 0 ? catalogue->parts.items[*owner - 1].part : NULL;
            if (!rival || (part->kind != DN_PART_FACE && part->triangles.count < rival->triangles.count))
                *owner = i + 1;
        }
    }
    return owners;
}

static dn_camera camera_at(const dn_render_mesh *figure, viewpoint place)
{
    double azimuth = place.azimuth * DN_PI / 180, elevation = place.elevation * DN_PI / 180;
    vec3 forward = v3(-sin(azimuth) * cos(elevation), cos(azimuth) * cos(elevation), -sin(elevation));
    vec3 right = v3(cos(azimuth), sin(azimuth), 0);
    mat3 axes = {{right, v3_cross(forward, right), forward}};
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < figure->vertex_count; i++)
        box = dn_aabb_with(box, m3_mul_transposed(&axes, figure->vertices[i]));
    vec3 middle = dn_aabb_centre(box), sides = dn_aabb_sides(box);
    return (dn_camera){.axes = axes,
                       .shift = {-middle.x, -middle.y},
                       .scale = FILL * FINE_SIDE / dn_max(dn_max(sides.x, sides.y), 1e-3),
                       .principal = {FINE_SIDE / 2.0, FINE_SIDE / 2.0}};
}

static vec3 shade(const drawing *self, const dn_raster *raster, const dn_camera *camera, int pixel)
{
    int triangle = raster->triangles[pixel];
    if (triangle < 0)
        return v3(255, 255, 255);
    vec3 normal = m3_mul_transposed(&camera->axes, dn_render_mesh_normal(&self->figure, triangle));
    double light = 0.6 + 0.4 * v3_dot(normal, v3(0.35, 0.55, 0.76)) * (normal.z > 0 ? 1 : -1);
    const int beside[4] = {pixel - 1, pixel + 1, pixel - FINE_SIDE, pixel + FINE_SIDE};
    for (int i = 0; i < 4; i++)
        if (raster->depths[beside[i]] > raster->depths[pixel] + EDGE_STEP)
            light = 0.25;
    int owner = self->owners[triangle];
    return v3_scale(owner > 0 ? self->catalogue->parts.items[owner - 1].colour : v3(215, 215, 215), light);
}

static int fine_pixel(int pixel, int sample)
{
    return (pixel / SIDE * OVERSAMPLING + sample / OVERSAMPLING) * FINE_SIDE + pixel % SIDE * OVERSAMPLING +
           sample % OVERSAMPLING;
}

/* The mouth of an opening, or else the pixel that is deepest within the part. -1 if it does not show. */
static int anchor_of(dn_context *context, const drawing *self, const dn_raster *raster,
                     const dn_camera *camera, const dn_numbered_part *numbered)
{
    const dn_part *part = numbered->part;
    for (int end = 0; part->opening.width > 0 && end <= part->opening.through; end++) {
        vec3 mouth = v3_mul_add(part->opening.mouth, part->direction, -end * part->opening.depth);
        vec3 seen = dn_camera_project(camera, dn_frame_to_local(self->figure.frame, mouth));
        int at = dn_raster_pixel(raster, seen);
        double facing = v3_dot(part->direction, camera->axes.axis[2]) * (end ? 1 : -1);
        if (at >= 0 && facing > 0.33 && seen.z < raster->depths[at] + EDGE_STEP / 4)
            return at / FINE_SIDE / OVERSAMPLING * SIDE + at % FINE_SIDE / OVERSAMPLING;
    }
    if (part->kind == DN_PART_LOOP)
        return -1;
    bool *is_member = DN_NEW(context, bool, self->figure.triangle_count + 1);
    for (int i = 0; i < part->triangles.count; i++)
        is_member[part->triangles.items[i] + 1] = true;
    dn_mask rest = dn_mask_create(context, SIDE, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++)
        rest.at[i] = !is_member[raster->triangles[fine_pixel(i, 0)] + 1];
    int best = -1;
    if (SIDE * SIDE - dn_mask_count(rest) >= MIN_SHOWN) {
        float *inward = dn_mask_distances(context, rest);
        for (int i = 0; i < SIDE * SIDE; i++)
            best = best < 0 || inward[i] > inward[best] ? i : best;
        dn_release(context, inward);
    }
    dn_release(context, rest.at);
    dn_release(context, is_member);
    return best;
}

/* Badges stand off from their anchors, so that a small part is not hidden, and from one another. */
static void draw_labels(const dn_part_catalogue *catalogue, dn_part_view *view)
{
    vec3 badges[MAX_LABELS];
    for (int i = 0; i < view->labels.count; i++) {
        vec3 anchor = v3(view->labels.items[i].x, view->labels.items[i].y, 0);
        double best = -INFINITY;
        badges[i] = anchor;
        for (int place = 0; place < BADGE_PLACES && best < 2.3 * DN_BADGE_RADIUS; place++) {
            double turn = 2.399963 * place - 0.8, reach = DN_BADGE_RADIUS * (2.6 + place / 12.0);
            vec3 at = v3_mul_add(anchor, v3(cos(turn), sin(turn), 0), reach);
            double room = 2 * dn_min(dn_min(at.x, SIDE - at.x), dn_min(at.y, SIDE - at.y));
            for (int k = 0; k < view->labels.count; k++) {
                const dn_view_label *other = &view->labels.items[k];
                room = dn_min(room, 1.5 * v3_distance(at, v3(other->x, other->y, 0)));
                room = k < i ? dn_min(room, v3_distance(at, badges[k])) : room;
            }
            if (room > best) {
                best = room;
                badges[i] = at;
            }
        }
        dn_draw_line(&view->image, badges[i], anchor);
    }
    for (int i = 0; i < view->labels.count; i++) {
        int number = view->labels.items[i].number;
        dn_draw_badge(&view->image, badges[i], number, catalogue->parts.items[number - 1].colour);
    }
}

static void draw_view(dn_context *context, int index, void *argument)
{
    const drawing *self = argument;
    dn_part_view *view = &self->catalogue->views[index];
    dn_camera camera = camera_at(&self->figure, viewpoints[index]);
    dn_raster raster = dn_raster_create(context, &self->figure, FINE_SIDE, FINE_SIDE);
    dn_raster_draw(&raster, &self->figure, &camera);
    view->name = viewpoints[index].name;
    view->from = v3_scale(camera.axes.axis[2], -1);
    view->image =
        (dn_image){SIDE, SIDE, dn_allocate(context, (size_t)SIDE * SIDE, sizeof *view->image.pixels)};
    for (int i = 0; i < SIDE * SIDE; i++) {
        vec3 sum = v3(0, 0, 0);
        for (int sample = 0; sample < OVERSAMPLING * OVERSAMPLING; sample++)
            sum = v3_add(sum, shade(self, &raster, &camera, fine_pixel(i, sample)));
        for (int channel = 0; channel < 3; channel++)
            view->image.pixels[i][channel] = (uint8_t)(sum.at[channel] / (OVERSAMPLING * OVERSAMPLING));
        view->image.pixels[i][3] = 255;
    }
    for (int i = 0; i < self->catalogue->parts.count && view->labels.count < MAX_LABELS; i++) {
        dn_poll(context);
        int anchor = anchor_of(context, self, &raster, &camera, &self->catalogue->parts.items[i]);
        if (anchor >= 0)
            DN_PUSH(context, view->labels, (dn_view_label){i + 1, anchor % SIDE, anchor / SIDE});
    }
    draw_labels(self->catalogue, view);
    dn_raster_release(context, &raster);
}

static const char *region_of(dn_context *context, const dn_mesh *mesh, const char *name)
{
    for (int i = 0; i < mesh->part_count; i++)
        if (strcmp(mesh->part_names[i], name) == 0)
            return dn_format(context, DN_FOUND_PREFIX "%s", name);
    return name;
}

dn_part_catalogue dn_catalogue_parts(dn_context *context, const dn_mesh *mesh, const dn_parts *parts,
                                     bool with_views)
{
    dn_part_catalogue catalogue = {.view_count = with_views ? DN_PART_VIEWS : 0};
    for (int i = 0; i < parts->count; i++)
        DN_PUSH(context, catalogue.parts,
                (dn_numbered_part){i + 1, &parts->items[i], region_of(context, mesh, parts->items[i].name),
                                   colour_of(i + 1)});
    if (with_views) {
        drawing self = {&catalogue, dn_render_mesh_of(context, mesh),
                        choose_owners(context, &catalogue, mesh->triangle_count)};
        dn_parallel_for(context, DN_PART_VIEWS, draw_view, &self);
        dn_release(context, self.owners);
    }
    return catalogue;
}

const char *dn_part_view_name(int index)
{
    return viewpoints[index].name;
}
