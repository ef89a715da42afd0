/* A gap counts as closed if a hull holds the centre of a ball that sticks in it. */
#include "colliders/task/closed.h"

#include "core/geometry/gaps.h"

#include <stdlib.h>

#define EXCESS_MARGIN 1.3 /* a ball is a little larger in the middle of a gap than where it sticks */

typedef struct lister {
    dn_context *context;
    const dn_compiled_task *compiled;
    dn_space space; /* the visual mesh's, with every gap open */
    dn_polytope *hulls;
    dn_aabb *boxes;
    int hull_count;
    double tolerance;
    dn_closed_list found;
} lister;

static bool is_in_a_hull(const lister *self, vec3 point)
{
    for (int i = 0; i < self->hull_count; i++)
        if (self->hulls[i].triangle_count > 0 && dn_aabb_distance2(self->boxes[i], point) == 0 &&
            dn_polytope_contains(&self->hulls[i], point, 1e-6))
            return true;
    return false;
}

static void add(lister *self, const dn_ball *ball, const char *why)
{
    dn_frame frame = self->space.frame;
    DN_PUSH(
        self->context, self->found,
        (dn_closed){dn_frame_to_world(frame, ball->centre), 2 * ball->nearest.distance * frame.unit, why});
}

static const char *why_closed(const lister *self, const dn_ball *ball)
{
    const dn_decomposition *decomposition = self->compiled->decomposition;
    double radius = ball->nearest.distance;
    if (radius <= self->tolerance)
        return "an opening that the tolerance bridges";
    if (2 * radius * self->space.frame.unit < decomposition->def.min_gap)
        return "an opening narrower than min_gap";
    if (dn_flood_grid_label(&self->space.grid, ball->centre, radius) == DN_NODE_ENCLOSED &&
        radius > DN_FLOOD_RADIUS)
        return "a hollow that is sealed, or nearly";
    dn_nearest nearest = dn_space_nearest(decomposition->space, ball->centre);
    double excess = dn_space_excess(decomposition->space, ball->centre, &nearest);
    if (self->compiled->has_outer_hulls && excess < radius)
        return "an opening inside an envelope";
    if (decomposition->def.max_hulls > 0)
        return "an opening that max_hulls leaves too few hulls for";
    if (excess <= dn_outward_tolerance(&decomposition->field, ball->centre))
        return "an opening that the tolerance bridges";
    return "an opening that the hulls close, past the tolerance";
}

/* A gap is placed at the ball nearest to its middle. */
static dn_ball middle_of(const dn_balls *gap)
{
    vec3 mean = v3(0, 0, 0);
    for (int i = 0; i < gap->count; i++)
        mean = v3_mul_add(mean, gap->items[i].centre, 1.0 / gap->count);
    dn_ball best = gap->items[0];
    for (int i = 1; i < gap->count; i++)
        if (v3_distance2(gap->items[i].centre, mean) < v3_distance2(best.centre, mean))
            best = gap->items[i];
    return best;
}

static void add_gaps(lister *self, double limit)
{
    dn_balls balls = dn_find_narrow_gaps(self->context, &self->space, limit);
    dn_balls wide = dn_find_wide_gaps(self->context, &self->space, limit);
    for (int i = 0; i < wide.count; i++)
        DN_PUSH(self->context, balls, wide.items[i]);
    int count = 0;
    for (int i = 0; i < balls.count; i++) {
        if (!is_in_a_hull(self, balls.items[i].centre))
            continue;
        dn_ball_centre(&self->space.bvh, &balls.items[i]);
        if (is_in_a_hull(self, balls.items[i].centre))
            balls.items[count++] = balls.items[i];
    }
    balls.count = count;
    dn_gaps gaps = dn_group_gaps(self->context, &self->space.bvh, balls);
    for (int i = 0; i < gaps.count; i++) {
        dn_ball ball = middle_of(&gaps.items[i]);
        add(self, &ball, why_closed(self, &ball));
    }
}

static void add_hollows(lister *self)
{
    const dn_octree *filled = self->space.filled;
    for (int i = 0; filled && i < filled->hollows.count; i++) {
        const dn_ball *widest = &filled->hollows.items[i].widest;
        if (is_in_a_hull(self, widest->centre))
            add(self, widest,
                filled->hollows.items[i].neck > self->tolerance
                    ? "a hollow behind an opening narrower than min_gap"
                    : "a hollow behind an opening that the tolerance bridges");
    }
}

/* A ball grows from each cavity's largest triangle. */
static void add_cavities(lister *self)
{
    const dn_mesh *mesh = self->space.mesh;
    int *largest = DN_NEW(self->context, int, mesh->component_count); /* 1 + a triangle */
    for (int t = 0; t < mesh->triangle_count; t++) {
        int *best = &largest[mesh->triangle_components[t]];
        if (dn_space_component(&self->space, t)->cavity &&
            (!*best ||
             v3_length(dn_mesh_area_normal(mesh, t)) > v3_length(dn_mesh_area_normal(mesh, *best - 1))))
            *best = t + 1;
    }
    for (int i = 0; i < mesh->component_count; i++) {
        if (!largest[i])
            continue;
        dn_triangle t = dn_bvh_triangle(&self->space.bvh, largest[i] - 1);
        dn_ball ball = dn_ball_at(&self->space.bvh, v3_mul_add(dn_triangle_centroid(&t),
                                                               v3_normalize(dn_triangle_normal(&t)), -1e-4));
        dn_ball_sticks(&self->space.bvh, &ball, 1);
        dn_ball_centre(&self->space.bvh, &ball);
        if (is_in_a_hull(self, ball.centre))
            add(self, &ball, "a sealed cavity");
    }
}

static int wider_first(const void *a, const void *b)
{
    const dn_closed *first = a, *second = b;
    double difference = second->width - first->width;
    for (int axis = 0; axis < 3 && difference == 0; axis++)
        difference = first->at.at[axis] - second->at.at[axis];
    return (difference > 0) - (difference < 0);
}

dn_closed_list dn_find_closed(dn_context *context, const dn_compiled_task *compiled,
                              const dn_collider *collider, const dn_task_result *checked)
{
    const dn_space *visual = compiled->subject->space;
    const dn_decomposition *decomposition = compiled->decomposition;
    lister self = {context,
                   compiled,
                   *visual,
                   dn_collider_in_frame(context, collider, visual->frame),
                   DN_NEW(context, dn_aabb, collider->pieces.count),
                   collider->pieces.count,
                   .tolerance = decomposition->field.rest.outward};
    self.space.subvoxel_gaps_are_open = true;
    for (int i = 0; i < self.hull_count; i++)
        self.boxes[i] = dn_aabb_of(self.hulls[i].vertices, self.hulls[i].vertex_count);
    /* The excess bounds the radius of a closed gap, unless an envelope holds it whole or the grid misses it.
     */
    double widest =
        dn_max(checked->whole_grade.excess_bound, decomposition->def.min_gap / 2) / visual->frame.unit;
    add_gaps(&self, compiled->has_outer_hulls ? 1 : EXCESS_MARGIN * dn_max(widest, DN_FLOOD_RADIUS));
    add_hollows(&self);
    add_cavities(&self);
    for (int i = 0; i < visual->mesh->hidden_faces.count; i++) {
        const dn_hidden_face *face = &visual->mesh->hidden_faces.items[i];
        /* The hulls may lie inside the mesh. */
        if (is_in_a_hull(&self, dn_frame_to_local(visual->frame, v3_mul_add(face->centre, face->normal,
                                                                            -2 * checked->grade.inward))) ||
            is_in_a_hull(&self, dn_frame_to_local(visual->frame, face->centre)))
            DN_PUSH(
                context, self.found,
                (dn_closed){face->centre, face->width, "a hidden back face that was left out of a solid"});
    }
    if (self.found.count > 1)
        qsort(self.found.items, (size_t)self.found.count, sizeof *self.found.items, wider_first);
    return self.found;
}
