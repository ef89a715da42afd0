/* Follows the distance function's generalised gradient, the shortest vector in the hull of the contact
 * normals, to a mu-critical point (Chazal, Cohen-Steiner and Lieutier 2009). */
#include "core/geometry/ascent.h"

enum {
    MAX_CONTACTS = 12,
    MAX_STEPS = 48
};

#define MIN_SLOPE 0.17 /* that of a wedge of 20 degrees */

/* Steps, in radii. */
#define LONG_STEP 0.95
#define SHORT_STEP 0.25

static vec3 away_from(vec3 centre, const dn_nearest *contact)
{
    return v3_normalize(v3_sub(centre, contact->point));
}

/* Each trial that fails finds a contact, which shortens the gradient as in the Frank-Wolfe algorithm. */
static bool step(const dn_bvh *bvh, dn_ball *ball, double fraction)
{
    double length = fraction * ball->nearest.distance;
    vec3 gradient = away_from(ball->centre, &ball->nearest);
    for (int i = 0; i < MAX_CONTACTS && v3_length(gradient) > MIN_SLOPE; i++) {
        dn_ball trial = dn_ball_at(bvh, v3_mul_add(ball->centre, v3_normalize(gradient), length));
        if (trial.nearest.distance > ball->nearest.distance + MIN_SLOPE * length) {
            *ball = trial;
            return true;
        }
        vec3 change = v3_sub(away_from(ball->centre, &trial.nearest), gradient);
        double share = -v3_dot(gradient, change) / dn_max(v3_dot(change, change), 1e-30);
        gradient = v3_mul_add(gradient, change, dn_clamp(share, 0, 1));
    }
    return false;
}

bool dn_ball_grow(const dn_bvh *bvh, dn_ball *ball)
{
    double length = LONG_STEP * ball->nearest.distance;
    dn_ball trial =
        dn_ball_at(bvh, v3_mul_add(ball->centre, away_from(ball->centre, &ball->nearest), length));
    if (trial.nearest.distance <= ball->nearest.distance + length / 2)
        return step(bvh, ball, SHORT_STEP);
    *ball = trial;
    return true;
}

bool dn_ball_sticks(const dn_bvh *bvh, dn_ball *ball, double limit)
{
    for (int i = 0; i < MAX_STEPS && ball->nearest.distance < limit; i++)
        if (!dn_ball_grow(bvh, ball))
            return true;
    return false;
}

void dn_ball_centre(const dn_bvh *bvh, dn_ball *ball)
{
    for (int halvings = 1; halvings <= 4; halvings++)
        step(bvh, ball, ldexp(SHORT_STEP, -halvings));
}
