/* Plans from a reference image: segments it, estimates the camera pose, and back-projects each annotation. */
#include "colliders/image/reference.h"

#include "colliders/image/annotation_opening.h"
#include "colliders/image/annotation_surface.h"
#include "colliders/image/camera_pose_search.h"

enum {
    MAX_ANNOTATIONS = 8,
    BOXES_PER_ANNOTATION = 3,
    BOXES_WHEN_AMBIGUOUS = 8,
    MAX_PATHS = 8, /* per annotation */
    MAX_DRAWN_TRIANGLES = 40000
};

#define DRAWN_CELL 0.005 /* of the mesh's bounding radius: about a pixel */
#define FINE_TOLERANCE 0.5e-3

/* These are fractions of the mesh's longest side. */
#define FINEST 0.001
#define COARSEST 0.005
#define BOX_MARGIN 0.01
#define SAME_PLACE 0.03

#define HELD_FRACTION 0.9    /* of a symmetric pose's points, to select the same place */
#define SURFACE_FRACTION 0.4 /* of an annotation over an opening, to select the surface too */

typedef struct selection {
    dn_point_list points;
    dn_oriented_boxes boxes; /* of the best pose's points at first */
    dn_sphere_paths paths;
    bool is_ambiguous;
} selection;

/* Beside an opening, paint may only have spilt, and a ring only points. Paint that traces a loop is meant. */
static bool selects_surface(const dn_camera_view *view, const dn_annotation *annotation, dn_mask taken)
{
    int on_surface = 0, in_opening = 0;
    for (int i = 0; i < dn_mask_size(taken); i++) {
        on_surface += annotation->paint.at[i] && !taken.at[i] && view->raster.triangles[i] >= 0;
        in_opening += annotation->area.at[i] && !annotation->paint.at[i] && view->raster.triangles[i] < 0;
    }
    if (annotation->is_ring)
        return 2 * on_surface > annotation->paint_count &&
               in_opening > 0.8 * (annotation->area_count - annotation->paint_count);
    return on_surface > SURFACE_FRACTION * annotation->paint_count;
}

static void interpret(dn_context *context, const dn_camera_view *view, const dn_annotation *annotation,
                      bool is_best, selection *self)
{
    double size = dn_aabb_longest_side(view->subject->mesh->box);
    int old_points = self->points.count, old_paths = self->paths.count;
    dn_mask pixels = dn_mask_create(context, annotation->area.width, annotation->area.height);
    bool opens = dn_annotated_openings(context, view, annotation, pixels, &self->paths) > 0;
    if (!opens || selects_surface(view, annotation, pixels)) {
        for (int i = 0; i < dn_mask_size(pixels); i++)
            pixels.at[i] = opens ? annotation->paint.at[i] && !pixels.at[i] : annotation->area.at[i];
        dn_annotated_surface(context, view, pixels, &self->points);
    }
    dn_release(context, pixels.at);
    if (is_best) {
        self->boxes = dn_cover_with_boxes(context, self->points, BOX_MARGIN * size, BOXES_PER_ANNOTATION);
        return;
    }
    int held = 0;
    for (int i = old_points; i < self->points.count; i++)
        held += dn_boxes_contain(&self->boxes, self->points.items[i], SAME_PLACE * size);
    if (held >= HELD_FRACTION * (self->points.count - old_points))
        self->points.count = old_points;
    self->is_ambiguous |= self->points.count > old_points || self->paths.count > old_paths;
}

static void plan_path(dn_context *context, const dn_sphere_path *path, const char *source, dn_plan *plan)
{
    const char *why = path->name ? dn_format(context, "%s is on the opening of \"%s\"", source, path->name)
                                 : dn_format(context, "%s is on a gap that one can see through", source);
    dn_interaction *interaction =
        dn_plan_add(context, plan, path->ends_on_floor ? DN_INTERACTION_CONTAIN : DN_INTERACTION_INSERT, why);
    interaction->shape = dn_plan_sphere(path->diameter);
    if (!path->ends_on_floor)
        dn_plan_set_vector(interaction, "from", path->from);
    dn_plan_set_vector(interaction, path->ends_on_floor ? "at" : "to", path->to);
}

static void plan_selection(dn_context *context, selection *self, const char *source, double size,
                           dn_plan *plan)
{
    if (self->is_ambiguous) {
        self->boxes = dn_cover_with_boxes(context, self->points, BOX_MARGIN * size, BOXES_WHEN_AMBIGUOUS);
        DN_PUSH(
            context, plan->warnings,
            dn_format(context,
                      "The object looks the same from several sides, so %s could be in more than one place. "
                      "All are marked; delete those that you did not mean from task.json.",
                      source));
    }
    for (int i = 0; i < self->boxes.count; i++) {
        const dn_oriented_box *box = &self->boxes.items[i];
        dn_interaction *interaction = dn_plan_add(context, plan, DN_INTERACTION_REGION,
                                                  dn_format(context, "%s is on this surface", source));
        interaction->region = dn_plan_box_region(box->centre, box->size, &box->axes);
        dn_plan_set(interaction, "tolerance", dn_clamp(FINE_TOLERANCE, FINEST * size, COARSEST * size));
    }
    for (int i = 0; i < self->paths.count && i < MAX_PATHS; i++)
        plan_path(context, &self->paths.items[i], source, plan);
    if (self->paths.count > MAX_PATHS)
        DN_PUSH(context, plan->warnings,
                dn_format(context, "Only %d of the %d openings under %s are kept open; mark fewer at a time.",
                          MAX_PATHS, self->paths.count, source));
    if (self->boxes.count + self->paths.count == 0)
        DN_PUSH(context, plan->warnings,
                dn_format(context, "Not used: %s, which is on neither the object nor an opening.", source));
    dn_release(context, self->points.items);
}

static void plan_annotations(dn_context *context, dn_camera_view *view, const dn_camera_poses *poses,
                             dn_mask paint, const char *name, dn_plan *plan)
{
    int total;
    dn_annotations annotations = dn_find_annotations(context, paint, MAX_ANNOTATIONS, &total);
    if (total == 0) {
        DN_PUSH(context, plan->notes,
                dn_format(context,
                          "%s matches the mesh, but has no marks. Paint over what matters in a strong colour "
                          "that the object lacks.",
                          name));
        return;
    }
    if (total > annotations.count)
        DN_PUSH(context, plan->warnings,
                dn_format(context, "%s has %d marks, and only the largest %d are used.", name, total,
                          annotations.count));
    selection selections[MAX_ANNOTATIONS] = {0};
    view->raster = dn_raster_create(context, view->model, paint.width, paint.height);
    for (int pose = 0; pose < poses->count; pose++) {
        dn_poll(context);
        view->camera = poses->items[pose].camera;
        dn_raster_draw(&view->raster, view->model, &view->camera);
        for (int i = 0; i < annotations.count; i++)
            interpret(context, view, &annotations.items[i], pose == 0, &selections[i]);
    }
    dn_raster_release(context, &view->raster);
    for (int i = 0; i < annotations.count; i++) {
        const char *what = annotations.items[i].is_ring ? "ring" : "paint";
        const char *source = annotations.count == 1
                                 ? dn_format(context, "the %s in %s", what, name)
                                 : dn_format(context, "mark %d (%s) in %s", i + 1, what, name);
        plan_selection(context, &selections[i], source, dn_aabb_longest_side(view->subject->mesh->box), plan);
    }
}

void dn_plan_from_image(dn_context *context, dn_subject *subject, const dn_image *image, const char *name,
                        dn_plan *plan)
{
    dn_silhouette silhouettes[DN_MAX_SILHOUETTES];
    int count = dn_read_silhouettes(context, image, silhouettes);
    if (count == 0) {
        DN_PUSH(context, plan->warnings,
                dn_format(context,
                          "%s is not used: it shows no object. Show the whole of it, at least 100 pixels "
                          "across, on a plain or transparent background, with some of its outline unpainted.",
                          name));
        return;
    }
    dn_render_mesh model = dn_render_mesh_of(context, subject->mesh);
    if (model.triangle_count > MAX_DRAWN_TRIANGLES)
        dn_render_mesh_simplify(context, &model, DRAWN_CELL);
    dn_camera_poses best = dn_estimate_poses(context, silhouettes, &model);
    const dn_silhouette *chosen = silhouettes;
    for (int i = 1; i < count && !dn_pose_is_close(best.items); i++) {
        dn_camera_poses poses = dn_estimate_poses(context, &silhouettes[i], &model);
        if (dn_pose_cost(poses.items) < dn_pose_cost(best.items)) {
            best = poses;
            chosen = &silhouettes[i];
        }
    }
    if (dn_pose_matches(&best.items[0], chosen))
        plan_annotations(context, &(dn_camera_view){.subject = subject, .model = &model}, &best,
                         chosen->paint, name, plan);
    else
        DN_PUSH(
            context, plan->warnings,
            dn_format(context,
                      "%s does not match the mesh, and is not used: in the best view %.0f%% of the outline "
                      "is off. Show the whole object, alone, on a plain or transparent background.",
                      name, ceil(100 * best.items[0].outlier_fraction)));
}
