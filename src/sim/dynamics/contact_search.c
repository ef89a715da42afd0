/* Collision detection, or the contact search: an all-pairs broad phase on AABBs, and a narrow phase on convex
 * pieces. A contact on a carton's face is offset by the face's deflection. Each new contact gets its
 * Jacobian, its penalty stiffness, and a warm start for its friction. */
#include "sim/dynamics/contact_search.h"

#include "core/base/assert.h"
#include "sim/carton/deflection.h"
#include "sim/collision/contact_manifold.h"
#include "sim/dynamics/health.h"
#include "sim/dynamics/world.h"

/* The penalty spring has this natural frequency, in rad/s, with the heavier object on it, and half of it
 * sideways. A carton's face is no stiffer than the board under a fingertip. */
#define CONTACT_FREQUENCY 2000.0
#define FACE_STIFFNESS 1e6 /* N/m */

#define CONTACT_MARGIN 5e-4      /* m: objects at rest that are nearer get a speculative contact */
#define WARM_START_DISTANCE 0.02 /* m: a contact this near a cached one inherits its friction state */
#define RESTING_GAP 5e-5         /* m */
#define EDGE_FRACTION 1e-4       /* of a face's side */

typedef struct shape_pair {
    dn_world *world;
    dn_object *objects[2];
    const dn_convex *pieces[2];
    dn_manifold manifold;
    int faces[2]; /* the faces that bend, or -1 */
    double key, margin;
    int first_cache, end_cache;
    int candidate_count;
} shape_pair;

/* A point that may become a contact. Each lane holds one, so that a warp tries many at once. */
typedef struct candidate {
    vec3 point; /* on the second shape */
    double gap; /* between the undeformed shapes, until the deflection is applied */
    vec3 normal;
    vec3 locals[2]; /* the point on each side, in that object's frame */
    int faces[2];   /* the faces that bend there, or -1 */
} candidate;

static vec3 velocity_at(const dn_object *object, vec3 point)
{
    return v3_add(object->velocity, v3_cross(object->angular_velocity, v3_sub(point, object->centre)));
}

static bool is_inside_face(const dn_modes *modes, int face, vec3 local)
{
    for (int which = 0; which < 2; which++)
        if (fabs(local.at[dn_face_axis(face, which)]) >
            (0.5 - EDGE_FRACTION) * modes->sides.at[dn_face_axis(face, which)])
            return false;
    return true;
}

/* Returns the absolute cosine between the contact normal and the normal of a side's feature. */
static double normal_alignment(const shape_pair *pair, int side)
{
    return fabs(v3_dot(pair->manifold.normal, pair->manifold.features[side].normal));
}

static void find_face(const shape_pair *pair, int side, candidate *c)
{
    const dn_object *object = pair->objects[side];
    c->locals[side] =
        dn_to_local(&object->frame, v3_mul_add(c->point, pair->manifold.normal, side == 0 ? -c->gap : 0));
    c->faces[side] =
        pair->faces[side] >= 0 && is_inside_face(&object->modes, pair->faces[side], c->locals[side])
            ? pair->faces[side]
            : -1;
}

/* Subtracts the face's deflection from the gap. Unless a flat face lies against it, its slope also tilts the
 * normal. */
static void apply_deflection(const shape_pair *pair, int side, candidate *c)
{
    dn_object *object = pair->objects[side];
    if (!dn_warp_vote(c->faces[side] >= 0))
        return;
    const double *q = dn_object_q(object, dn_dense_of(pair->world), pair->faces[side]);
    if (c->faces[side] < 0)
        return;
    vec3 gradient;
    double alignment = normal_alignment(pair, side);
    c->gap -= alignment * dn_face_sample(&object->modes, c->faces[side], q, c->locals[side], &gradient);
    const dn_feature *other = &pair->manifold.features[!side];
    if (other->count == 1 || other->count == 2 ||
        fabs(v3_dot(pair->manifold.normal, other->normal)) < alignment - 1e-3)
        c->normal =
            v3_normalize(v3_mul_add(c->normal, m3_mul(&object->frame.axes, gradient), side == 0 ? -1 : 1));
}

/* Fills one side's block of the contact Jacobian, and adds that side to the relative velocity. */
static void fill_jacobian(const shape_pair *pair, int side, const candidate *c, dn_contact *contact)
{
    vec3 point = c->point;
    dn_object *object = contact->objects[side] = pair->objects[side];
    dn_contact_side *end = &contact->sides[side];
    double sign = side == 0 ? -1 : 1;
    contact->initial_velocity = v3_mul_add(
        contact->initial_velocity, m3_mul_transposed(&contact->axes, velocity_at(object, point)), sign);
    /* A point of a rotating body moves along a chord. Without this term, what it carries would drift
     * outward. */
    vec3 inward = m3_mul_transposed(
        &contact->axes, v3_cross(object->angular_velocity,
                                 v3_cross(object->angular_velocity, v3_sub(point, object->centre))));
    contact->initial_velocity =
        v3_mul_add(contact->initial_velocity, v3(0, inward.y, inward.z), sign * pair->world->substep / 2);
    end->face = c->faces[side];
    end->speed = end->damping = 0;
    end->object = object->motion == DN_MOTION_DYNAMIC || end->face >= 0 ? object : NULL;
    if (!end->object)
        return;
    vec3 lever = m3_mul_transposed(&object->frame.axes, v3_sub(point, object->centre));
    for (int k = 0; k < 3; k++) {
        vec3 along = v3_scale(m3_mul_transposed(&object->frame.axes, contact->axes.axis[k]), sign);
        v3_store(end->jacobian[k], along);
        v3_store(end->jacobian[k] + 3, v3_cross(lever, along));
    }
    if (end->face < 0)
        return;
    dn_face_shape_values(&object->modes, end->face, c->locals[side], -normal_alignment(pair, side),
                         end->modal_jacobian);
    end->speed = dn_dot(end->modal_jacobian, object->q_rates + end->face * object->modes.per_face,
                        object->modes.per_face);
    contact->initial_velocity.x += end->speed;
}

/* Takes the tangential spring from the nearest cached contact of the same pair. */
static void warm_start_friction(const shape_pair *pair, dn_contact *contact)
{
    double best_distance2 = WARM_START_DISTANCE * WARM_START_DISTANCE;
    dn_contact_cache nearest = {0};
    for (const dn_contact_cache *c = pair->world->contact_caches + pair->first_cache;
         c < pair->world->contact_caches + pair->end_cache; c++)
        if (v3_distance2(c->point, contact->cache.point) < best_distance2) {
            best_distance2 = v3_distance2(c->point, contact->cache.point);
            nearest = *c;
        }
    contact->shear = m3_mul_transposed(&contact->axes, nearest.shear);
}

static void fill_contact(const shape_pair *pair, const candidate *c, int index)
{
    DN_ASSERT(index >= 0 && index < pair->world->contact_capacity);
    const dn_world *world = pair->world;
    dn_contact *contact = &world->contacts[index];
    vec3 tangent = v3_normalize(v3_perpendicular(c->normal));
    contact->gap = c->gap;
    contact->axes = (mat3){{c->normal, tangent, v3_cross(c->normal, tangent)}};
    contact->initial_velocity = v3(0, 0, 0);
    for (int side = 0; side < 2; side++) {
        contact->sides[side].modal_jacobian =
            world->modal_jacobians + (size_t)(2 * index + side) * (size_t)world->max_face_modes;
        fill_jacobian(pair, side, c, contact);
    }
    double stiffness = dn_max(pair->objects[0]->mass.mass, pair->objects[1]->mass.mass) * CONTACT_FREQUENCY *
                       CONTACT_FREQUENCY;
    contact->stiffness = c->faces[0] >= 0 || c->faces[1] >= 0 ? dn_min(stiffness, FACE_STIFFNESS) : stiffness;
    contact->shear_stiffness = contact->stiffness / 4;
    contact->friction = sqrt(pair->objects[0]->friction * pair->objects[1]->friction);
    contact->cache = (dn_contact_cache){.key = pair->key, .point = c->locals[1]};
    warm_start_friction(pair, contact);
}

/* Brings a side into the solve, and its face too if a new contact bends that. */
static void activate_side(const shape_pair *pair, int side, bool bends)
{
    dn_object *object = pair->objects[side];
    object->is_coupled |= bends || object->motion == DN_MOTION_DYNAMIC;
    if (bends) {
        object->active_faces |= 1U << pair->faces[side];
        dn_object_q_rates(object, dn_dense_of(pair->world), pair->faces[side]);
    }
}

/* Turns the candidates that are within the margin into contacts, in order. */
static void flush_candidates(shape_pair *pair, candidate c)
{
    dn_world *world = pair->world;
    bool is_candidate = dn_warp_lane() < pair->candidate_count;
    pair->candidate_count = 0;
    c.normal = pair->manifold.normal;
    c.faces[0] = c.faces[1] = -1;
    for (int side = 0; is_candidate && side < 2; side++)
        find_face(pair, side, &c);
    for (int side = 0; side < 2; side++)
        apply_deflection(pair, side, &c);
    bool is_contact = is_candidate && !(c.gap > pair->margin) &&
                      (c.faces[0] >= 0 || c.faces[1] >= 0 || pair->objects[0]->motion == DN_MOTION_DYNAMIC ||
                       pair->objects[1]->motion == DN_MOTION_DYNAMIC);
    unsigned chosen = dn_warp_vote(is_contact);
    if (!chosen)
        return;
    int first = world->contact_count, end = first + __builtin_popcount(chosen);
    if (end > world->contact_capacity) {
        dn_raise_flag(world, DN_FLAG_CONTACT_OVERFLOW, pair->objects[1]);
        return;
    }
    world->contact_count = end;
    dn_record_penetration(world, dn_warp_max(is_contact ? -c.gap : 0),
                          dn_min(pair->pieces[0]->thickness, pair->pieces[1]->thickness),
                          pair->objects[dn_object_responds(pair->objects[1])]);
    for (int side = 0; side < 2; side++)
        activate_side(pair, side, dn_warp_vote(is_contact && c.faces[side] >= 0));
    DN_EACH (lane, DN_WARP)
        if (is_contact)
            fill_contact(pair, &c, first + __builtin_popcount(chosen & ((1U << lane) - 1)));
}

static void add_candidate(shape_pair *pair, candidate *own, vec3 point, double gap)
{
    if (dn_warp_lane() == pair->candidate_count++) {
        own->point = point;
        own->gap = gap;
    }
    if (pair->candidate_count == DN_WARP)
        flush_candidates(pair, *own);
}

/* A bent face may touch anywhere along an edge that lies across it. */
static void add_candidates_along_edges(shape_pair *pair, candidate *own, int side)
{
    const dn_manifold *f = &pair->manifold;
    const dn_object *object = pair->objects[side];
    const dn_modes *modes = &object->modes;
    double spacing = dn_min(modes->sides.at[dn_face_axis(pair->faces[side], 0)],
                            modes->sides.at[dn_face_axis(pair->faces[side], 1)]) /
                     (modes->waves + 1);
    for (int i = 0; i < (f->count > 2 ? f->count : f->count - 1); i++) {
        int next = (i + 1) % f->count,
            pieces =
                (int)dn_min(v3_distance(f->points[i], f->points[next]) / spacing + 0.5, modes->waves + 1);
        if (pieces < 2 ||
            !is_inside_face(
                modes, pair->faces[side],
                dn_to_local(&object->frame, v3_mul_add(v3_lerp(f->points[i], f->points[next], 0.5), f->normal,
                                                       side == 0 ? -(f->gaps[i] + f->gaps[next]) / 2 : 0))))
            continue;
        for (int k = 1; k < pieces; k++)
            add_candidate(pair, own, v3_lerp(f->points[i], f->points[next], (double)k / pieces),
                          f->gaps[i] + (f->gaps[next] - f->gaps[i]) * k / pieces);
    }
}

/* A bent face may also touch anywhere on a face that lies against it. This samples one point for each
 * mode. */
static void add_candidates_on_face(shape_pair *pair, candidate *own, int side)
{
    const dn_object *object = pair->objects[side];
    const dn_feature *other = &pair->manifold.features[!side];
    int waves = object->modes.waves;
    for (int i = 0; (other->count == 0 || other->count > 2) && i < waves * waves; i++) {
        int row = i / waves;
        vec3 point = dn_to_world(&object->frame,
                                 dn_face_point(object->modes.sides, pair->faces[side],
                                               (row + 1.0) / (waves + 1), (i % waves + 1.0) / (waves + 1)));
        double distance = 0;
        if (dn_feature_raycast(other, pair->manifold.normal, point, &distance))
            add_candidate(pair, own, side == 0 ? v3_mul_add(point, pair->manifold.normal, distance) : point,
                          side == 0 ? distance : -distance);
    }
}

static void add_contacts(shape_pair *pair, int smaller)
{
    candidate own = {0};
    pair->candidate_count = 0;
    for (int i = 0; i < pair->manifold.count; i++)
        add_candidate(pair, &own, pair->manifold.points[i], pair->manifold.gaps[i]);
    if (pair->manifold.is_outline && (pair->faces[0] >= 0 || pair->faces[1] >= 0)) {
        int finer = pair->faces[0] < 0 || (pair->faces[1] >= 0 && smaller);
        add_candidates_along_edges(pair, &own, finer);
        add_candidates_on_face(pair, &own, finer);
        if (pair->faces[!finer] >= 0 && pair->pieces[!finer]->bound > 1.2 * pair->pieces[finer]->bound)
            add_candidates_along_edges(pair, &own, !finer);
    }
    if (pair->candidate_count > 0)
        flush_candidates(pair, own);
}

/* The narrow phase for one pair of convex pieces. `cursor` walks the contact caches. */
static void narrow_phase(shape_pair *pair, int *cursor)
{
    dn_world *world = pair->world;
    dn_posed_convex placed[2] = {{pair->pieces[0], &pair->objects[0]->frame},
                                 {pair->pieces[1], &pair->objects[1]->frame}};
    vec3 centres[2] = {dn_to_world(placed[0].frame, pair->pieces[0]->centre),
                       dn_to_world(placed[1].frame, pair->pieces[1]->centre)};
    int smaller = pair->pieces[1]->bound < pair->pieces[0]->bound;
    vec3 velocity = v3_sub(velocity_at(pair->objects[1], centres[smaller]),
                           velocity_at(pair->objects[0], centres[smaller]));
    double speed = v3_length(velocity) +
                   v3_distance(pair->objects[0]->angular_velocity, pair->objects[1]->angular_velocity) *
                       pair->pieces[smaller]->bound;
    pair->margin = CONTACT_MARGIN + 1.5 * (world->substep + DN_CONTACT_DAMPING_TIME) * speed;
    double reach =
        pair->margin + 1.5 * (pair->objects[0]->state->deflection + pair->objects[1]->state->deflection);
    if (v3_distance(centres[0], centres[1]) > pair->pieces[0]->bound + pair->pieces[1]->bound + reach ||
        !dn_find_manifold(placed[0], placed[1], v3_scale(velocity, world->substep + DN_CONTACT_DAMPING_TIME),
                          reach, &pair->manifold))
        return;

    int count = (int)world->state->contact_count;
    while (*cursor < count && world->contact_caches[*cursor].key < pair->key)
        ++*cursor;
    for (pair->first_cache = pair->end_cache = *cursor;
         pair->end_cache < count && world->contact_caches[pair->end_cache].key == pair->key;)
        pair->end_cache++;
    for (int side = 0; side < 2; side++)
        pair->faces[side] = pair->objects[side]->modes.count > 0 ? pair->manifold.features[side].face : -1;
    add_contacts(pair, smaller);
}

/* Modal damping is sized for the board's own mass. A body that rests on the face needs more for the same
 * damping ratio. */
static void add_face_damping(const dn_world *world, int first)
{
    dn_contact *contacts = world->contacts + first;
    int count = world->contact_count - first;
    for (int side = 0; count > 0 && side < 2; side++) {
        if (contacts->objects[side]->modes.count == 0 ||
            contacts->objects[!side]->motion != DN_MOTION_DYNAMIC)
            continue;
        int resting = 0;
        for (const dn_contact *c = contacts; c < contacts + count; c++)
            resting += c->sides[side].face >= 0 && c->gap < RESTING_GAP;
        DN_EACH (i, count) {
            dn_contact *c = &contacts[i];
            if (c->sides[side].face >= 0 && c->gap < RESTING_GAP)
                c->sides[side].damping = c->objects[side]->modes.face_damping[c->sides[side].face] *
                                         sqrt(c->objects[!side]->mass.mass) / resting;
        }
    }
}

static bool broad_phase_overlap(const dn_object *a, const dn_object *b)
{
    if (dn_object_is_plane(a) || dn_object_is_plane(b))
        return true;
    vec3 gap = v3_sub(v3_max(a->aabb.low, b->aabb.low), v3_min(a->aabb.high, b->aabb.high));
    return gap.x <= 0 && gap.y <= 0 && gap.z <= 0;
}

static bool piece_is_near_aabb(const dn_object *object, const dn_convex *piece, const dn_object *other)
{
    double reach = piece->bound + object->margin;
    return object->shape.count == 1 || dn_object_is_plane(other) ||
           dn_aabb_distance2(other->aabb, dn_to_world(&object->frame, piece->centre)) < reach * reach;
}

/* The broad phase visits pairs in rising key order. The caches have that order too, so one cursor finds
 * them. */
void dn_find_contacts(dn_world *world)
{
    world->contact_count = 0;
    int cursor = 0;
    shape_pair pair;
    pair.world = world;
    for (int i = 0; i < world->solid_count; i++) {
        for (int k = i + 1; k < world->solid_count; k++) {
            dn_object *a = &world->objects[i], *b = &world->objects[k];
            if (!(dn_object_responds(a) || dn_object_responds(b)) || a->meshed || b->meshed ||
                !broad_phase_overlap(a, b))
                continue;
            pair.objects[dn_object_is_plane(b)] = a;
            pair.objects[!dn_object_is_plane(b)] = b;
            const dn_body_shape *first = &pair.objects[0]->shape, *second = &pair.objects[1]->shape;
            int before = world->contact_count;
            for (int p = 0; p < first->count; p++) {
                pair.pieces[0] = first->pieces + p;
                for (int q = piece_is_near_aabb(pair.objects[0], pair.pieces[0], pair.objects[1])
                                 ? 0
                                 : second->count;
                     q < second->count; q++) {
                    pair.pieces[1] = second->pieces + q;
                    pair.key = (((double)i * DN_MAX_OBJECTS + k) * DN_MAX_PIECES + p) * DN_MAX_PIECES + q;
                    narrow_phase(&pair, &cursor);
                }
            }
            add_face_damping(world, before);
        }
    }
}
