#include "colliders/task/pair.h"

#include <string.h>

enum {
    GAP_LEVELS = 10
};

#define GAP_SHARE 0.45   /* of a gap between two copies, for the hulls of each */
#define LEVEL_RATIO 0.75 /* between the tolerances of successive zones */

/* The partner's point p is at axes (p - centre) + position, for a position from `from` to `to`. In metres. */
typedef struct placement {
    mat3 axes;
    vec3 centre, from, to;
} placement;

static const dn_mesh *partner_of(const dn_requirement *requirement)
{
    bool is_kept = requirement->interaction->kind == DN_INTERACTION_INSERT && requirement->mesh_result.passed;
    return is_kept ? requirement->interaction->shape.mesh : NULL;
}

static bool is_same_mesh(const dn_mesh *a, const dn_mesh *b)
{
    return a && b && a->vertex_count == b->vertex_count && a->triangle_count == b->triangle_count &&
           memcmp(a->vertices, b->vertices, (size_t)a->vertex_count * sizeof *a->vertices) == 0;
}

static placement placement_of(const dn_requirement *requirement)
{
    const dn_task_shape *shape = &requirement->interaction->shape;
    return (placement){m3_from_degrees(v3_load(dn_task_shape_resolve(shape, 0).rotation)),
                       dn_aabb_centre(shape->mesh->box), v3_load(requirement->def.from),
                       v3_load(requirement->def.to)};
}

/* Lowers each triangle's gap to its least distance from the other copy, as the one that moves and as the one
 * that stays. */
static void measure_gaps(dn_context *context, const dn_space *space, const dn_requirement *requirement,
                         double *gaps)
{
    const dn_mesh *mesh = space->mesh;
    placement place = placement_of(requirement);
    double play = requirement->def.play / space->frame.unit;
    for (int i = 0; i < 2 * mesh->triangle_count; i++) {
        dn_points8 swept;
        for (unsigned k = 0; k < 6; k++) {
            vec3 point = dn_mesh_corner(mesh, i / 2, (int)k / 2), position = k % 2 ? place.to : place.from;
            point = i % 2 ? v3_add(m3_mul(&place.axes, v3_sub(point, place.centre)), position)
                          : v3_add(m3_mul_transposed(&place.axes, v3_sub(point, position)), place.centre);
            dn_point_append(&swept, k, dn_frame_to_local(space->frame, point));
        }
        /* A surface that the other slides past or sits on has no gap to share, and the keep-outs hold it. */
        double gap = dn_rounded_hull_distance(&(dn_rounded_hull){&swept, 6, play}, &space->bvh, gaps[i / 2]);
        gaps[i / 2] = dn_min(gap, gaps[i / 2]);
        if (i % 256 == 0)
            dn_poll(context);
    }
}

dn_decomposition *dn_nesting_decomposition(dn_context *context, const dn_compiled_task *compiled)
{
    dn_decomposition *own = compiled->decomposition;
    const dn_space *space = compiled->subject->space;
    int count = space->mesh->triangle_count;
    double tolerance = own->field.rest.outward, *gaps = NULL;
    for (int i = 0; i < compiled->requirement_count && own->def.max_hulls == 0; i++) {
        if (!is_same_mesh(partner_of(&compiled->requirements[i]), compiled->subject->mesh))
            continue;
        if (!gaps) {
            gaps = DN_NEW(context, double, count);
            for (int k = 0; k < count; k++)
                gaps[k] = tolerance / GAP_SHARE;
        }
        measure_gaps(context, space, &compiled->requirements[i], gaps);
    }
    if (!gaps)
        return own;

    dn_indices levels[GAP_LEVELS] = {0};
    for (int i = 0; i < count; i++) {
        double level = ceil(log(GAP_SHARE * gaps[i] / tolerance) / log(LEVEL_RATIO) - 1e-6);
        if (level >= 1 && level < GAP_LEVELS)
            DN_PUSH(context, levels[(int)level], i);
    }
    dn_decomposition *finer = dn_duplicate(context, own, 1, sizeof *own);
    const dn_zone_def **zones = DN_NEW(context, const dn_zone_def *, own->def.zone_count + GAP_LEVELS);
    for (size_t i = 0; i < own->def.zone_count; i++)
        zones[i] = own->def.zones[i];
    for (int level = 1; level < GAP_LEVELS; level++)
        if (levels[level].count > 0)
            zones[finer->def.zone_count++] = dn_triangle_zone(
                context, &levels[level], tolerance * pow(LEVEL_RATIO, level) * space->frame.unit,
                own->field.rest.inward * space->frame.unit);
    finer->def.zones = zones;
    dn_tolerance_field_build(context, &finer->field, finer->space, &finer->def);
    finer->input.field = &finer->field;
    return finer;
}

/* The same insertion as the partner sees it: the hulls that come near it move the other way. */
static dn_interaction mirrored(dn_context *context, const dn_requirement *requirement,
                               const dn_collider *collider, double unit)
{
    placement place = placement_of(requirement);
    vec3 back = m3_mul_transposed(&place.axes, v3_sub(place.to, place.from));
    dn_aabb box = requirement->interaction->shape.mesh->box;
    dn_aabb near = dn_aabb_grown(box, requirement->def.play + dn_aabb_longest_side(box));
    dn_point_lists hulls = {0};
    for (int i = 0; i < collider->pieces.count; i++) {
        dn_polytope outer = collider->pieces.items[i].hull, *hull = &outer;
        outer.vertices = dn_duplicate(context, outer.vertices, (size_t)outer.vertex_count, sizeof(vec3));
        dn_primitive_circumscribe(&collider->pieces.items[i].primitive, &outer);
        dn_point_list points = {0};
        dn_aabb swept = dn_aabb_empty();
        for (int k = 0; k < hull->vertex_count; k++) {
            vec3 point = m3_mul_transposed(&place.axes, v3_sub(hull->vertices[k], place.to));
            DN_PUSH(context, points, point);
            swept = dn_aabb_with(dn_aabb_with(swept, v3_add(point, place.centre)),
                                 v3_add(v3_add(point, place.centre), back));
        }
        if (hulls.count == 0 || dn_aabbs_overlap(swept, near))
            DN_PUSH(context, hulls, points);
    }
    dn_interaction_def def = {.tolerance = DN_AUTO, .play = requirement->def.play};
    v3_store(def.from, v3_add(place.centre, back));
    v3_store(def.to, place.centre);
    return (dn_interaction){DN_INTERACTION_INSERT,
                            .shape = {DN_TASK_SHAPE_MESH, .hulls = hulls, .hull_unit = unit},
                            .settings = dn_table_settings(dn_interaction_table(DN_INTERACTION_INSERT), &def),
                            .why = "It goes into the object's collider."};
}

/* The partner takes the settings that bear on any mesh. */
static dn_task task_for_partner(const dn_task *task)
{
    dn_task own = {.sections[DN_TASK_COLLIDE] = task->sections[DN_TASK_COLLIDE]};
    own.sections[DN_TASK_COLLIDE].at[dn_table_find(dn_task_table(DN_TASK_COLLIDE), "max_hulls")] =
        (dn_setting){0};
    return own;
}

/* `copy` is the object's collider if the partner is the same mesh, and is tried first. */
static void decompose_partner(dn_context *context, dn_partner *partner, const dn_collider *copy)
{
    dn_compiled_task compiled = dn_task_compile(context, &partner->task, &partner->subject);
    dn_collide_def stated = dn_task_collide_def(&partner->task, partner->subject.mesh);
    compiled.decomposition->input.progress_from = 0.97;
    compiled.decomposition->input.progress_span = 0;
    /* The check sees only a round primitive's mesh, which is smaller. */
    for (int i = 0; copy && i < copy->pieces.count; i++)
        copy = dn_primitive_is_round(&copy->pieces.items[i].primitive) ? NULL : copy;
    partner->collider = copy;
    /* The copy has been held to its own task's tolerances. */
    if (copy)
        partner->checked = dn_check_requirements(
            context, &compiled, copy, &(dn_collide_def){.tolerance = DN_AUTO, .inward = DN_AUTO}, false);
    if (copy && partner->checked.passed)
        return;
    partner->collider = dn_decomposition_run(context, compiled.decomposition);
    partner->checked = dn_check_requirements(context, &compiled, partner->collider, &stated, true);
}

static void pass_on_failures(dn_context *context, const dn_partner *partner, dn_task_result *checked)
{
    for (int i = 0; i < partner->insertions.count; i++) {
        const dn_check_result *own = &partner->checked.results[i];
        if (own->passed && (partner->checked.passed || i > 0))
            continue;
        const char *why = own->passed ? "it does not keep its tolerance"
                                      : dn_format(context, "in its own frame, %s", own->message);
        checked->results[partner->insertions.items[i]] = (dn_check_result){
            .message =
                dn_format(context, "no collider of the partner was found that clears this one: %s", why),
            .partner = partner->name,
            .at = v3(NAN, NAN, NAN),
            .by = own->passed ? NAN : own->by};
        checked->passed = false;
    }
}

dn_partners dn_decompose_partners(dn_context *context, const dn_task *task, const dn_compiled_task *compiled,
                                  const dn_collider *collider, dn_task_result *checked)
{
    dn_partners partners = {0};
    for (int i = 0; i < compiled->requirement_count; i++) {
        const dn_mesh *mesh = partner_of(&compiled->requirements[i]);
        if (!mesh || !checked->results[i].passed)
            continue;
        int index = 0;
        while (index < partners.count && !is_same_mesh(partners.items[index].subject.mesh, mesh))
            index++;
        const char *name = index == 0 ? "partner" : dn_format(context, "partner_%d", index + 1);
        if (index == partners.count)
            DN_PUSH(context, partners,
                    (dn_partner){name, .task = task_for_partner(task), .subject.mesh = mesh});
        dn_partner *partner = &partners.items[index];
        dn_interaction insertion = mirrored(context, &compiled->requirements[i], collider,
                                            compiled->decomposition->space->frame.unit);
        checked->results[i].partner = name;
        DN_PUSH(context, partner->insertions, i);
        DN_PUSH(context, partner->task.interactions, insertion);
    }
    for (dn_partner *partner = partners.items; partner < partners.items + partners.count; partner++) {
        decompose_partner(context, partner,
                          is_same_mesh(partner->subject.mesh, compiled->subject->mesh) ? collider : NULL);
        pass_on_failures(context, partner, checked);
    }
    return partners;
}
