#include "colliders/image/reference.h"

#include "colliders/image/annotation_opening.h"
#include "colliders/image/annotation_surface.h"
#include "colliders/image/camera_pose_search.h"

enum {
    MAX_MARKS = 8,
    BOXES_A_MARK = 3,
    BOXES_WHEN_AMBIGUOUS = 8,
    MAX_PASSAGES = 8, /* of one mark */
    MAX_DRAWN_TRIANGLES = 40000
};

#define DRAWN_CELL 0.005 /* of the figure's radius: about a pixel */
#define FINE_TOLERANCE 0.5e-3

/* Shares of the mesh's longest side. */
#define FINEST 0.001
#define COARSEST 0.005
#define BOX_MARGIN 0.01
#define SAME_PLACE 0.03

#define HELD_SHARE 0.9    /* of a twin pose's points, for it to mean the same place */
#define SURFACE_SHARE 0.4 /* of a mark over an opening, for it to mean the surface too */

typedef struct meaning {
    dn_point_list points;
    dn_marked_boxes boxes; /* of the best pose's points at first */
    dn_passages passages;
    bool is_ambiguous;
} meaning;

/* Beside an opening, paint may only have spilt, and a ring only points. Paint that traces a loop is meant. */
static bool means_surface(const dn_sight *sight, const dn_annotation *mark, dn_mask taken)
{
    int on_surface = 0, in_opening = 0;
    for (int i = 0; i < dn_mask_size(taken); i++) {
        on_surface += mark->paint.at[i] && !taken.at[i] && sight->raster.triangles[i] >= 0;
        in_opening += mark->area.at[i] && !mark->paint.at[i] && sight->raster.triangles[i] < 0;
    }
    if (mark->is_ring)
        return 2 * on_surface > mark->paint_count &&
               in_opening > 0.8 * (mark->area_count - mark->paint_count);
    return on_surface > SURFACE_SHARE * mark->paint_count;
}

static void interpret(dn_context *context, const dn_sight *sight, const dn_annotation *mark, bool is_best,
                      meaning *self)
{
    double size = dn_box_longest_side(sight->subject->mesh->box);
    int old_points = self->points.count, old_passages = self->passages.count;
    dn_mask pixels = dn_mask_create(context, mark->area.width, mark->area.height);
    bool opens = dn_mark_openings(context, sight, mark, pixels, &self->passages) > 0;
    if (!opens || means_surface(sight, mark, pixels)) {
        for (int i = 0; i < dn_mask_size(pixels); i++)
            pixels.at[i] = opens ? mark->paint.at[i] && !pixels.at[i] : mark->area.at[i];
        dn_mark_surface(context, sight, pixels, &self->points);
    }
    dn_release(context, pixels.at);
    if (is_best) {
        self->boxes = dn_box_points(context, self->points, BOX_MARGIN * size, BOXES_A_MARK);
        return;
    }
    int held = 0;
    for (int i = old_points; i < self->points.count; i++)
        held += dn_boxes_hold(&self->boxes, self->points.items[i], SAME_PLACE * size);
    if (held >= HELD_SHARE * (self->points.count - old_points))
        self->points.count = old_points;
    self->is_ambiguous |= self->points.count > old_points || self->passages.count > old_passages;
}

static void plan_passage(dn_context *context, const dn_passage *passage, const char *source, dn_plan *plan)
{
    const char *why = passage->name
                          ? dn_format(context, "%s is on the opening of \"%s\"", source, passage->name)
                          : dn_format(context, "%s is on a gap that one can see through", source);
    dn_interaction *interaction =
        dn_plan_add(context, plan, passage->is_hollow ? DN_INTERACTION_CONTAIN : DN_INTERACTION_INSERT, why);
    interaction->shape = dn_plan_sphere(passage->diameter);
    if (!passage->is_hollow)
        dn_plan_set_vector(interaction, "from", passage->from);
    dn_plan_set_vector(interaction, passage->is_hollow ? "at" : "to", passage->to);
}

static void plan_meaning(dn_context *context, meaning *self, const char *source, double size, dn_plan *plan)
{
    if (self->is_ambiguous) {
        self->boxes = dn_box_points(context, self->points, BOX_MARGIN * size, BOXES_WHEN_AMBIGUOUS);
        DN_PUSH(
            context, plan->warnings,
            dn_format(context,
                      "The object looks the same from several sides, so %s could be in more than one place. "
                      "All are marked; delete those that you did not mean from task.json.",
                      source));
    }
    for (int i = 0; i < self->boxes.count; i++) {
        const dn_marked_box *box = &self->boxes.items[i];
        dn_interaction *interaction = dn_plan_add(context, plan, DN_INTERACTION_REGION,
                                                  dn_format(context, "%s is on this surface", source));
        interaction->region = dn_plan_box_region(box->centre, box->size, &box->axes);
        dn_plan_set(interaction, "tolerance", dn_clamp(FINE_TOLERANCE, FINEST * size, COARSEST * size));
    }
    for (int i = 0; i < self->passages.count && i < MAX_PASSAGES; i++)
        plan_passage(context, &self->passages.items[i], source, plan);
    if (self->passages.count > MAX_PASSAGES)
        DN_PUSH(context, plan->warnings,
                dn_format(context, "Only %d of the %d openings under %s are kept open; mark fewer at a time.",
                          MAX_PASSAGES, self->passages.count, source));
    if (self->boxes.count + self->passages.count == 0)
        DN_PUSH(context, plan->warnings,
                dn_format(context, "Not used: %s, which is on neither the object nor an opening.", source));
    dn_release(context, self->points.items);
}

static void plan_marks(dn_context *context, dn_sight *sight, const dn_poses *poses, dn_mask paint,
                       const char *name, dn_plan *plan)
{
    int total;
    dn_marks marks = dn_find_marks(context, paint, MAX_MARKS, &total);
    if (total == 0) {
        DN_PUSH(context, plan->notes,
                dn_format(context,
                          "%s matches the mesh, but has no marks. Paint over what matters in a strong colour "
                          "that the object lacks.",
                          name));
        return;
    }
    if (total > marks.count)
        DN_PUSH(context, plan->warnings,
                dn_format(context, "%s has %d marks, and only the largest %d are used.", name, total,
                          marks.count));
    meaning meanings[MAX_MARKS] = {0};
    sight->raster = dn_raster_create(context, sight->figure, paint.width, paint.height);
    for (int pose = 0; pose < poses->count; pose++) {
        dn_poll(context);
        sight->camera = poses->items[pose].camera;
        dn_raster_draw(&sight->raster, sight->figure, &sight->camera);
        for (int i = 0; i < marks.count; i++)
            interpret(context, sight, &marks.items[i], pose == 0, &meanings[i]);
    }
    dn_raster_release(context, &sight->raster);
    for (int i = 0; i < marks.count; i++) {
        const char *what = marks.items[i].is_ring ? "ring" : "paint";
        const char *source = marks.count == 1 ? dn_format(context, "the %s in %s", what, name)
                                              : dn_format(context, "mark %d (%s) in %s", i + 1, what, name);
        plan_meaning(context, &meanings[i], source, dn_box_longest_side(sight->subject->mesh->box), plan);
    }
}

void dn_plan_from_image(dn_context *context, dn_subject *subject, const dn_image *image, const char *name,
                        dn_plan *plan)
{
    dn_silhouette readings[DN_MAX_READINGS];
    int count = dn_read_silhouettes(context, image, readings);
    if (count == 0) {
        DN_PUSH(context, plan->warnings,
                dn_format(context,
                          "%s is not used: it shows no object. Show the whole of it, at least 100 pixels "
                          "across, on a plain or transparent background, with some of its outline unpainted.",
                          name));
        return;
    }
    dn_render_mesh figure = dn_figure_of(context, subject->mesh);
    if (figure.triangle_count > MAX_DRAWN_TRIANGLES)
        dn_figure_simplify(context, &figure, DRAWN_CELL);
    dn_poses best = dn_find_poses(context, readings, &figure);
    const dn_silhouette *chosen = readings;
    for (int i = 1; i < count && !dn_pose_is_close(best.items); i++) {
        dn_poses poses = dn_find_poses(context, &readings[i], &figure);
        if (dn_pose_doubt(poses.items) < dn_pose_doubt(best.items)) {
            best = poses;
            chosen = &readings[i];
        }
    }
    if (dn_pose_matches(&best.items[0], chosen))
        plan_marks(context, &(dn_sight){.subject = subject, .figure = &figure}, &best, chosen->paint, name,
                   plan);
    else
        DN_PUSH(
            context, plan->warnings,
            dn_format(context,
                      "%s does not match the mesh, and is not used: in the best view %.0f%% of the outline "
                      "is off. Show the whole object, alone, on a plain or transparent background.",
                      name, ceil(100 * best.items[0].stray)));
}
