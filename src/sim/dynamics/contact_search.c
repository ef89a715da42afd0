/* Finds the contacts of a substep. A contact on a carton's face is moved out by the face's deflection. */
#include "sim/dynamics/contact_search.h"

#include "core/base/assert.h"
#include "sim/carton/deflection.h"
#include "sim/collision/contact_manifold.h"
#include "sim/dynamics/health.h"
#include "sim/dynamics/world.h"

/* rad/s. A contact is a spring that would ring this fast with the heavier object on it, and half as fast
 * sideways. A face is no harder than the board under a fingertip. */
#define CONTACT_RATE 2000.0
#define FACE_STIFFNESS 1e6 /* N/m */

#define NEAR 5e-4       /* m: objects at rest that are nearer have a contact ready */
#define SAME_POINT 0.02 /* m: a contact within this of an earlier one takes over its sticking */
#define RIDING_GAP 5e-5 /* m */
#define ON_EDGE 1e-4    /* of a side */

typedef struct meeting {
    dn_world *world;
    dn_object *objects[2];
    const dn_convex *pieces[2];
    dn_manifold manifold;
    int faces[2]; /* that bend, or -1 */
    double key, margin;
    int first_memory, end_memory;
    int candidate_count;
} meeting;

/* A point that may become a contact. Each lane holds one, so that a warp tries many at once. */
typedef struct candidate {
    vec3 point; /* on the second shape */
    double gap; /* between the unbent shapes, until it is bent */
    vec3 normal;
    vec3 locals[2]; /* the point on each side, in that object's frame */
    int faces[2];   /* that bend there, or -1 */
} candidate;

static vec3 velocity_at(const dn_object *object, vec3 point)
{
    return v3_add(object->velocity, v3_cross(object->rate, v3_sub(point, object->centre)));
}

static bool is_inside_face(const dn_modes *modes, int face, vec3 local)
{
    for (int which = 0; which < 2; which++)
        if (fabs(local.at[dn_face_axis(face, which)]) >
            (0.5 - ON_EDGE) * modes->sides.at[dn_face_axis(face, which)])
            return false;
    return true;
}

/* Of the normal, along that of a side's feature. */
static double facing_of(const meeting *m, int side)
{
    return fabs(v3_dot(m->manifold.normal, m->manifold.features[side].normal));
}

static void find_face(const meeting *m, int side, candidate *c)
{
    const dn_object *object = m->objects[side];
    c->locals[side] =
        dn_to_local(&object->frame, v3_mul_add(c->point, m->manifold.normal, side == 0 ? -c->gap : 0));
    c->faces[side] = m->faces[side] >= 0 && is_inside_face(&object->modes, m->faces[side], c->locals[side])
                         ? m->faces[side]
                         : -1;
}

/* Takes the face's deflection off the gap. Where it is met by no flat face, its slope turns the normal. */
static void bend_side(const meeting *m, int side, candidate *c)
{
    dn_object *object = m->objects[side];
    if (!dn_warp_vote(c->faces[side] >= 0))
        return;
    const double *q = dn_object_q(object, dn_dense_of(m->world), m->faces[side]);
    if (c->faces[side] < 0)
        return;
    vec3 gradient;
    double facing = facing_of(m, side);
    c->gap -= facing * dn_face_sample(&object->modes, c->faces[side], q, c->locals[side], &gradient);
    const dn_feature *other = &m->manifold.features[!side];
    if (other->count == 1 || other->count == 2 ||
        fabs(v3_dot(m->manifold.normal, other->normal)) < facing - 1e-3)
        c->normal = v3_unit(v3_mul_add(c->normal, m3_mul(&object->frame.axes, gradient), side == 0 ? -1 : 1));
}

static void link_side(const meeting *m, int side, const candidate *c, dn_contact *contact)
{
    vec3 point = c->point;
    dn_object *object = contact->objects[side] = m->objects[side];
    dn_contact_side *end = &contact->sides[side];
    double sign = side == 0 ? -1 : 1;
    contact->speeds =
        v3_mul_add(contact->speeds, m3_mul_transposed(&contact->axes, velocity_at(object, point)), sign);
    /* A point of a turning body moves along a chord, or what it carries would drift outward. */
    vec3 inward = m3_mul_transposed(
        &contact->axes, v3_cross(object->rate, v3_cross(object->rate, v3_sub(point, object->centre))));
    contact->speeds = v3_mul_add(contact->speeds, v3(0, inward.y, inward.z), sign * m->world->substep / 2);
    end->face = c->faces[side];
    end->speed = end->drag = 0;
    end->object = object->motion == DN_MOTION_DYNAMIC || end->face >= 0 ? object : NULL;
    if (!end->object)
        return;
    vec3 lever = m3_mul_transposed(&object->frame.axes, v3_sub(point, object->centre));
    for (int k = 0; k < 3; k++) {
        vec3 along = v3_scale(m3_mul_transposed(&object->frame.axes, contact->axes.axis[k]), sign);
        v3_store(end->rows[k], along);
        v3_store(end->rows[k] + 3, v3_cross(lever, along));
    }
    if (end->face < 0)
        return;
    dn_face_shares(&object->modes, end->face, c->locals[side], -facing_of(m, side), end->shares);
    end->speed = dn_dot(end->shares, object->q_rates + end->face * object->modes.each, object->modes.each);
    contact->speeds.x += end->speed;
}

static void recall(const meeting *m, dn_contact *contact)
{
    double least = SAME_POINT * SAME_POINT;
    dn_contact_cache nearest = {0};
    for (const dn_contact_cache *c = m->world->contact_memories + m->first_memory;
         c < m->world->contact_memories + m->end_memory; c++)
        if (v3_distance2(c->point, contact->memory.point) < least) {
            least = v3_distance2(c->point, contact->memory.point);
            nearest = *c;
        }
    contact->shear = m3_mul_transposed(&contact->axes, nearest.shear);
}

static void fill_contact(const meeting *m, const candidate *c, int index)
{
    DN_ASSERT(index >= 0 && index < m->world->contact_capacity);
    const dn_world *world = m->world;
    dn_contact *contact = &world->contacts[index];
    vec3 tangent = v3_unit(v3_perpendicular(c->normal));
    contact->gap = c->gap;
    contact->axes = (mat3){{c->normal, tangent, v3_cross(c->normal, tangent)}};
    contact->speeds = v3(0, 0, 0);
    for (int side = 0; side < 2; side++) {
        contact->sides[side].shares =
            world->contact_shares + (size_t)(2 * index + side) * (size_t)world->most_face_modes;
        link_side(m, side, c, contact);
    }
    double stiffness =
        dn_max(m->objects[0]->mass.mass, m->objects[1]->mass.mass) * CONTACT_RATE * CONTACT_RATE;
    contact->stiffness = c->faces[0] >= 0 || c->faces[1] >= 0 ? dn_min(stiffness, FACE_STIFFNESS) : stiffness;
    contact->shear_stiffness = contact->stiffness / 4;
    contact->friction = sqrt(m->objects[0]->friction * m->objects[1]->friction);
    contact->memory = (dn_contact_cache){.key = m->key, .point = c->locals[1]};
    recall(m, contact);
}

/* Brings a side into the solve, with its face if any of the new contacts bends that. */
static void couple_side(const meeting *m, int side, bool bends)
{
    dn_object *object = m->objects[side];
    object->is_coupled |= bends || object->motion == DN_MOTION_DYNAMIC;
    if (bends) {
        object->faces |= 1U << m->faces[side];
        dn_object_q_rates(object, dn_dense_of(m->world), m->faces[side]);
    }
}

/* Makes contacts of the candidates that are near enough, in their order. */
static void try_candidates(meeting *m, candidate c)
{
    dn_world *world = m->world;
    bool is_candidate = dn_warp_lane() < m->candidate_count;
    m->candidate_count = 0;
    c.normal = m->manifold.normal;
    c.faces[0] = c.faces[1] = -1;
    for (int side = 0; is_candidate && side < 2; side++)
        find_face(m, side, &c);
    for (int side = 0; side < 2; side++)
        bend_side(m, side, &c);
    bool is_contact = is_candidate && !(c.gap > m->margin) &&
                      (c.faces[0] >= 0 || c.faces[1] >= 0 || m->objects[0]->motion == DN_MOTION_DYNAMIC ||
                       m->objects[1]->motion == DN_MOTION_DYNAMIC);
    unsigned chosen = dn_warp_vote(is_contact);
    if (!chosen)
        return;
    int first = world->contact_count, end = first + __builtin_popcount(chosen);
    if (end > world->contact_capacity) {
        dn_raise_flag(world, DN_FLAG_CONTACT_OVERFLOW, m->objects[1]);
        return;
    }
    world->contact_count = end;
    dn_note_depth(world, dn_warp_max(is_contact ? -c.gap : 0),
                  dn_min(m->pieces[0]->thickness, m->pieces[1]->thickness),
                  m->objects[dn_object_responds(m->objects[1])]);
    for (int side = 0; side < 2; side++)
        couple_side(m, side, dn_warp_vote(is_contact && c.faces[side] >= 0));
    DN_EACH (lane, DN_WARP)
        if (is_contact)
            fill_contact(m, &c, first + __builtin_popcount(chosen & ((1U << lane) - 1)));
}

static void add_candidate(meeting *m, candidate *own, vec3 point, double gap)
{
    if (dn_warp_lane() == m->candidate_count++) {
        own->point = point;
        own->gap = gap;
    }
    if (m->candidate_count == DN_WARP)
        try_candidates(m, *own);
}

/* A bent face may touch anywhere along an edge that lies across it. */
static void add_candidates_along_edges(meeting *m, candidate *own, int side)
{
    const dn_manifold *f = &m->manifold;
    const dn_object *object = m->objects[side];
    const dn_modes *modes = &object->modes;
    double spacing = dn_min(modes->sides.at[dn_face_axis(m->faces[side], 0)],
                            modes->sides.at[dn_face_axis(m->faces[side], 1)]) /
                     (modes->waves + 1);
    for (int i = 0; i < (f->count > 2 ? f->count : f->count - 1); i++) {
        int next = (i + 1) % f->count,
            pieces =
                (int)dn_min(v3_distance(f->points[i], f->points[next]) / spacing + 0.5, modes->waves + 1);
        if (pieces < 2 ||
            !is_inside_face(
                modes, m->faces[side],
                dn_to_local(&object->frame, v3_mul_add(v3_mix(f->points[i], f->points[next], 0.5), f->normal,
                                                       side == 0 ? -(f->gaps[i] + f->gaps[next]) / 2 : 0))))
            continue;
        for (int k = 1; k < pieces; k++)
            add_candidate(m, own, v3_mix(f->points[i], f->points[next], (double)k / pieces),
                          f->gaps[i] + (f->gaps[next] - f->gaps[i]) * k / pieces);
    }
}

/* And anywhere on a face that lies against it: as many points as it has modes. */
static void add_candidates_on_face(meeting *m, candidate *own, int side)
{
    const dn_object *object = m->objects[side];
    const dn_feature *other = &m->manifold.features[!side];
    int waves = object->modes.waves;
    for (int i = 0; (other->count == 0 || other->count > 2) && i < waves * waves; i++) {
        int row = i / waves;
        vec3 point = dn_to_world(&object->frame,
                                 dn_face_point(object->modes.sides, m->faces[side], (row + 1.0) / (waves + 1),
                                               (i % waves + 1.0) / (waves + 1)));
        double distance = 0;
        if (dn_feature_meets(other, m->manifold.normal, point, &distance))
            add_candidate(m, own, side == 0 ? v3_mul_add(point, m->manifold.normal, distance) : point,
                          side == 0 ? distance : -distance);
    }
}

static void add_contacts(meeting *m, int smaller)
{
    candidate own = {0};
    m->candidate_count = 0;
    for (int i = 0; i < m->manifold.count; i++)
        add_candidate(m, &own, m->manifold.points[i], m->manifold.gaps[i]);
    if (m->manifold.is_outline && (m->faces[0] >= 0 || m->faces[1] >= 0)) {
        int finer = m->faces[0] < 0 || (m->faces[1] >= 0 && smaller);
        add_candidates_along_edges(m, &own, finer);
        add_candidates_on_face(m, &own, finer);
        if (m->faces[!finer] >= 0 && m->pieces[!finer]->bound > 1.2 * m->pieces[finer]->bound)
            add_candidates_along_edges(m, &own, !finer);
    }
    if (m->candidate_count > 0)
        try_candidates(m, own);
}

static void meet_pieces(meeting *m, int *cursor)
{
    dn_world *world = m->world;
    dn_placed placed[2] = {{m->pieces[0], &m->objects[0]->frame}, {m->pieces[1], &m->objects[1]->frame}};
    vec3 centres[2] = {dn_to_world(placed[0].frame, m->pieces[0]->centre),
                       dn_to_world(placed[1].frame, m->pieces[1]->centre)};
    int smaller = m->pieces[1]->bound < m->pieces[0]->bound;
    vec3 velocity =
        v3_sub(velocity_at(m->objects[1], centres[smaller]), velocity_at(m->objects[0], centres[smaller]));
    double speed = v3_length(velocity) +
                   v3_distance(m->objects[0]->rate, m->objects[1]->rate) * m->pieces[smaller]->bound;
    m->margin = NEAR + 1.5 * (world->substep + DN_CONTACT_DELAY) * speed;
    double reach = m->margin + 1.5 * (m->objects[0]->memory->deflection + m->objects[1]->memory->deflection);
    if (v3_distance(centres[0], centres[1]) > m->pieces[0]->bound + m->pieces[1]->bound + reach ||
        !dn_find_manifold(placed[0], placed[1], v3_scale(velocity, world->substep + DN_CONTACT_DELAY), reach,
                          &m->manifold))
        return;

    int count = (int)world->memory->contact_count;
    while (*cursor < count && world->contact_memories[*cursor].key < m->key)
        ++*cursor;
    for (m->first_memory = m->end_memory = *cursor;
         m->end_memory < count && world->contact_memories[m->end_memory].key == m->key;)
        m->end_memory++;
    for (int side = 0; side < 2; side++)
        m->faces[side] = m->objects[side]->modes.count > 0 ? m->manifold.features[side].face : -1;
    add_contacts(m, smaller);
}

/* A mode's damper is sized for the board's own mass. A body that rides on the face needs a larger one, for
 * the same share of critical. */
static void add_losses(const dn_world *world, int first)
{
    dn_contact *contacts = world->contacts + first;
    int count = world->contact_count - first;
    for (int side = 0; count > 0 && side < 2; side++) {
        if (contacts->objects[side]->modes.count == 0 ||
            contacts->objects[!side]->motion != DN_MOTION_DYNAMIC)
            continue;
        int riders = 0;
        for (const dn_contact *c = contacts; c < contacts + count; c++)
            riders += c->sides[side].face >= 0 && c->gap < RIDING_GAP;
        DN_EACH (i, count) {
            dn_contact *c = &contacts[i];
            if (c->sides[side].face >= 0 && c->gap < RIDING_GAP)
                c->sides[side].drag = c->objects[side]->modes.losses[c->sides[side].face] *
                                      sqrt(c->objects[!side]->mass.mass) / riders;
        }
    }
}

static bool bounds_meet(const dn_object *a, const dn_object *b)
{
    if (dn_object_is_plane(a) || dn_object_is_plane(b))
        return true;
    vec3 gap = v3_sub(v3_max(a->bounds.low, b->bounds.low), v3_min(a->bounds.high, b->bounds.high));
    return gap.x <= 0 && gap.y <= 0 && gap.z <= 0;
}

static bool is_near(const dn_object *object, const dn_convex *piece, const dn_object *other)
{
    double room = piece->bound + object->room;
    return object->shape.count == 1 || dn_object_is_plane(other) ||
           dn_box_distance2(other->bounds, dn_to_world(&object->frame, piece->centre)) < room * room;
}

/* Keys rise in this order, as do those of the memories. */
void dn_find_contacts(dn_world *world)
{
    world->contact_count = 0;
    int cursor = 0;
    meeting m;
    m.world = world;
    for (int i = 0; i < world->solid_count; i++) {
        for (int k = i + 1; k < world->solid_count; k++) {
            dn_object *a = &world->objects[i], *b = &world->objects[k];
            if (!(dn_object_responds(a) || dn_object_responds(b)) || a->shell || b->shell ||
                !bounds_meet(a, b))
                continue;
            m.objects[dn_object_is_plane(b)] = a;
            m.objects[!dn_object_is_plane(b)] = b;
            const dn_body_shape *first = &m.objects[0]->shape, *second = &m.objects[1]->shape;
            int before = world->contact_count;
            for (int p = 0; p < first->count; p++) {
                m.pieces[0] = first->pieces + p;
                for (int q = is_near(m.objects[0], m.pieces[0], m.objects[1]) ? 0 : second->count;
                     q < second->count; q++) {
                    m.pieces[1] = second->pieces + q;
                    m.key = (((double)i * DN_MAX_OBJECTS + k) * DN_MAX_PIECES + p) * DN_MAX_PIECES + q;
                    meet_pieces(&m, &cursor);
                }
            }
            add_losses(world, before);
        }
    }
}
