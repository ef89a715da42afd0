/* The dual simplex method, from the box's best corner. */
#include "core/math/linear_program.h"

#include "core/math/mat3.h"

enum {
    MAX_PIVOTS = 40
};

static double most_violated(const dn_plane *planes, int count, dn_aabb box, vec3 point, dn_plane *worst)
{
    double highest = -INFINITY;
    int index = 0;
    for (int i = 0; i < count; i++) {
        double height = dn_plane_distance(planes[i], point);
        index = height > highest ? i : index;
        highest = dn_max(height, highest);
    }
    if (count > 0)
        *worst = planes[index];
    for (int axis = 0; axis < 3; axis++) {
        if (point.at[axis] - box.high.at[axis] > highest) {
            highest = point.at[axis] - box.high.at[axis];
            *worst = (dn_plane){m3_identity().axis[axis], box.high.at[axis]};
        }
        if (box.low.at[axis] - point.at[axis] > highest) {
            highest = box.low.at[axis] - point.at[axis];
            *worst = dn_plane_flipped((dn_plane){m3_identity().axis[axis], box.low.at[axis]});
        }
    }
    return highest;
}

bool dn_minimise_linear(vec3 cost, const dn_plane *planes, int count, dn_aabb box, vec3 *point)
{
    /* The three edges that leave the current corner. The cost rises along each. */
    mat3 edges = m3_identity();
    for (int axis = 0; axis < 3; axis++) {
        point->at[axis] = cost.at[axis] >= 0 ? box.low.at[axis] : box.high.at[axis];
        edges.axis[axis].at[axis] = cost.at[axis] >= 0 ? 1 : -1;
    }
    for (int pivot = 0; pivot < MAX_PIVOTS; pivot++) {
        dn_plane plane = {0};
        double height = most_violated(planes, count, box, *point, &plane);
        if (height <= 1e-10)
            return true;
        vec3 slopes = m3_mul_transposed(&edges, plane.normal), rises = m3_mul_transposed(&edges, cost);
        int taken = -1;
        for (int i = 0; i < 3; i++)
            if (slopes.at[i] < -1e-11 &&
                (taken < 0 || rises.at[i] * slopes.at[taken] > rises.at[taken] * slopes.at[i]))
                taken = i;
        if (taken < 0)
            return false;
        double inverse = -1 / slopes.at[taken];
        *point = v3_mul_add(*point, edges.axis[taken], height * inverse);
        for (int i = 0; i < 3; i++)
            if (i != taken)
                edges.axis[i] =
                    v3_normalize(v3_mul_add(edges.axis[i], edges.axis[taken], slopes.at[i] * inverse));
    }
    return false;
}
