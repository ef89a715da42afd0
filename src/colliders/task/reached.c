#include "colliders/task/reached.h"

#include "colliders/task/samples.h"

enum {
    REGION_SAMPLES = 64
};

dn_rounded_hulls dn_list_reached(dn_context *context, const dn_task_scene *scene,
                                 const dn_requirement *requirements, int count)
{
    dn_rounded_hulls reached = {0};
    for (const dn_requirement *requirement = requirements; requirement < requirements + count;
         requirement++) {
        for (int i = 0; i < requirement->solids.count; i++)
            DN_PUSH(context, reached, requirement->solids.items[i]);
        if (requirement->interaction->kind != DN_INTERACTION_REGION ||
            requirement->def.tolerance > scene->tolerance)
            continue;
        double height = requirement->def.tolerance / scene->space->frame.unit;
        dn_samples samples = dn_sample_zone(context, requirement->zone, scene->space, scene->triangle_count,
                                            REGION_SAMPLES, height);
        for (int i = 0; i < samples.count; i++) {
            vec3 centre = v3_mul_add(samples.items[i].at, samples.items[i].normal, height);
            DN_PUSH(context, reached, dn_rounded_hull_of(context, &centre, 1, height / 2));
        }
        dn_release(context, samples.items);
    }
    return reached;
}
