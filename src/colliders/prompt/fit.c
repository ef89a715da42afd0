/* Fits a partner shape to an opening by shape casts, and shrinks a guessed size until it fits. */
#include "colliders/prompt/fit.h"

#include "colliders/task/swept_shape.h"
#include "core/base/assert.h"

enum {
    MAX_SHRINKS = 24
};

#define SHRINK 0.92
#define ROOM_FRACTION 0.9 /* of an opening's width, for a guess */
#define HOOK_FRACTION 0.7 /* a hook comes in at an angle, so it is thinner */
#define CLOSE_FIT 0.85    /* of the width; above it, the hulls must also stop a shape that is too large */
#define PLAY_FRACTION 0.75
#define WIDTH_ERROR 0.006
#define LARGEST_PARTNER 20.0 /* times the mesh's longest side */
#define TRAVEL_PRECISION 1e-4

typedef struct partner {
    dn_task_shape_kind kind;
    vec3 size; /* m: x along the opening, y across it, z into it */
    int rod_axis;
    bool is_stated, is_shrunk;
} partner;

typedef struct fitting {
    dn_context *context;
    const dn_space *space;
    const dn_part *part;
    mat3 axes; /* the axes of partner.size */
} fitting;

static vec3 sorted(vec3 v)
{
    double largest = dn_max(v.x, dn_max(v.y, v.z)), smallest = dn_min(v.x, dn_min(v.y, v.z));
    return v3(largest, v.x + v.y + v.z - largest - smallest, smallest);
}

double dn_stated_width(const dn_intent *intent)
{
    const dn_token *size = intent->partner.size;
    if (!size)
        return 0;
    return size->size_count == 3 ? sorted(v3_load(size->sizes)).z
                                 : size->sizes[0] * (intent->partner.size_is_radius ? 2 : 1);
}

/* Returns a box's sides, or a diameter and a length. Zero is for whatever fits. */
static partner describe(const dn_intent *intent, const dn_part *part)
{
    const dn_phrase *phrase = &intent->partner;
    const dn_noun *noun = phrase->head ? phrase->head->is.noun : NULL;
    bool is_long =
        part->kind != DN_PART_CONTAINER || phrase->length || (phrase->size && phrase->size->size_count == 2);
    partner p = {.kind = noun      ? noun->shape
                         : is_long ? DN_TASK_SHAPE_CYLINDER
                                   : DN_TASK_SHAPE_SPHERE,
                 .size = noun ? v3_scale(v3_load(noun->millimetres), 1e-3) : v3(0, 0, 0),
                 .is_stated = phrase->size != NULL};
    double width = dn_stated_width(intent);
    if (phrase->size && phrase->size->size_count == 3) {
        p.kind = DN_TASK_SHAPE_BOX;
        p.size = v3_load(phrase->size->sizes);
    } else if (phrase->size && phrase->size->size_count == 2) {
        double other = phrase->size->sizes[1];
        bool is_disc = p.kind == DN_TASK_SHAPE_CYLINDER && p.size.y < p.size.x;
        if (p.kind == DN_TASK_SHAPE_BOX) {
            p.size = v3(width, other, dn_min(p.size.z, dn_min(width, other)));
        } else {
            p.kind = DN_TASK_SHAPE_CYLINDER;
            p.size = is_disc ? v3(width, other, 0) : v3(dn_min(width, other), dn_max(width, other), 0);
        }
    } else if (phrase->size && p.kind == DN_TASK_SHAPE_BOX) {
        /* One size of a card is its thickness only if it is small; else it is the longest side. */
        if (width < p.size.y / 10)
            p.size.z = width;
        else
            p.size = v3_scale(p.size, width / p.size.x);
    } else if (phrase->size && p.kind == DN_TASK_SHAPE_CYLINDER && p.size.y > 3 * p.size.x &&
               width > p.size.y / 3 && !phrase->length) {
        p.size = v3_scale(p.size, width / p.size.y); /* nobody means the width of "a 15 cm spoon" */
        p.is_stated = false;
    } else if (phrase->size) {
        p.size.x = width;
    }
    if (phrase->length)
        p.size.at[p.kind == DN_TASK_SHAPE_CYLINDER] = phrase->length->sizes[0];
    return p;
}

/* Maps the sizes from `describe` to the opening's axes: lying down where there is room, and otherwise end
 * first. */
static void orient(partner *p, const dn_intent *intent, const dn_part *part)
{
    const dn_opening *opening = &part->opening;
    bool is_container = part->kind == DN_PART_CONTAINER;
    double diameter = p->size.x, length = p->size.y;
    if (diameter == 0)
        diameter =
            part->kind == DN_PART_LOOP ? HOOK_FRACTION * opening->width : ROOM_FRACTION * opening->width;
    if (p->size.x == 0 && is_container)
        diameter = dn_min(diameter, 2 * opening->depth);
    if (p->kind == DN_TASK_SHAPE_SPHERE) {
        p->size = v3(diameter, diameter, diameter);
    } else if (p->kind == DN_TASK_SHAPE_BOX) {
        vec3 s = sorted(p->size);
        bool lies =
            is_container && s.x < ROOM_FRACTION * opening->length && s.y < ROOM_FRACTION * opening->width;
        p->size = lies ? s : v3(s.y, s.z, s.x);
    } else {
        if (length == 0 || (!is_container && !intent->partner.length && !p->is_stated && length > diameter))
            length = is_container ? dn_max(opening->depth, diameter) : opening->depth + diameter;
        bool lies =
            is_container && length > diameter && length < 0.7 * opening->length && opening->depth < length;
        bool is_on_edge = length < diameter / 4 &&
                          (part->kind == DN_PART_SLOT || diameter > opening->width) &&
                          part->kind != DN_PART_HOLE && diameter < opening->length;
        p->rod_axis = lies ? 0 : is_on_edge ? 1 : 2;
        p->size = v3(diameter, diameter, diameter);
        p->size.at[p->rod_axis] = length;
    }
}

static double round_to_three_digits(double value)
{
    double step = pow(10, floor(log10(value)) - 2);
    return round(value / step) * step;
}

/* A rod or box that goes in end first keeps its length. */
static void shrink(partner *p, double factor)
{
    bool keeps_length = p->kind == DN_TASK_SHAPE_CYLINDER && p->rod_axis == 2;
    for (int i = 0; i < (keeps_length ? 2 : 3); i++)
        p->size.at[i] = round_to_three_digits(p->size.at[i] * factor);
}

static dn_task_shape shape_of(const fitting *f, const partner *p)
{
    if (p->kind == DN_TASK_SHAPE_SPHERE)
        return dn_plan_sphere(p->size.x);
    if (p->kind == DN_TASK_SHAPE_BOX)
        return dn_plan_box(p->size, &f->axes);
    bool follows_travel = p->rod_axis == 2 && f->part->kind != DN_PART_CONTAINER;
    return dn_plan_rod(p->kind, p->size.at[(p->rod_axis + 1) % 3], p->size.at[p->rod_axis],
                       follows_travel ? NULL : &f->axes.axis[p->rod_axis]);
}

/* Returns the centre of the shape when its leading end is `depth` past the mouth. */
static vec3 centre_at(const fitting *f, const partner *p, double depth)
{
    return v3_mul_add(f->part->opening.mouth, f->part->direction, p->size.z / 2 - depth);
}

/* Returns the depth of the leading end where the shape stops between two depths, or NAN if it starts inside
 * the mesh. */
static double advance(const fitting *f, const partner *p, double play, double from, double to)
{
    dn_frame frame = f->space->frame;
    dn_task_shape shape = shape_of(f, p);
    vec3 inward = v3_scale(f->part->direction, -1), start = dn_frame_to_local(frame, centre_at(f, p, from));
    dn_swept_shape swept_shape = dn_swept_shape_of(f->context, &shape, frame, inward, 0);
    dn_swept_shape_widen(f->context, &swept_shape, inward, play / frame.unit);
    if (!dn_shape_path_is_clear(f->context, &swept_shape, start, start, &f->space->bvh))
        return NAN;
    double sign = to > from ? 1 : -1, max_distance = fabs(to - from) / frame.unit;
    double free = dn_shape_cast(f->context, &swept_shape, start, v3_scale(inward, sign), max_distance,
                                TRAVEL_PRECISION, &f->space->bvh);
    return free == max_distance ? to : from + sign * frame.unit * dn_max(free - 10 * TRAVEL_PRECISION, 0);
}

typedef struct travel {
    double from, to; /* depths of the leading end, m */
    bool fits;
} travel;

/* Where the shape does not fit, returns the path that it should have taken. */
static travel find_travel(const fitting *f, const partner *p, double play)
{
    const dn_opening *opening = &f->part->opening;
    double margin = 0.02 * f->space->frame.unit, depth = opening->depth, middle = depth / 2;
    bool is_container = f->part->kind == DN_PART_CONTAINER;
    travel wanted = {-margin, opening->through && !is_container ? depth + p->size.z + margin : 0.98 * depth,
                     false};
    /* In a loop the shape starts astride the opening, since the mesh may stand close to either side. */
    double start = is_container ? dn_min(middle, p->size.z / 2)
                                : middle + (opening->through ? dn_min(p->size.z, depth) / 2 : 0);
    travel found = {advance(f, p, play, start, wanted.from),
                    advance(f, p, play, start, is_container ? 1.5 * depth : wanted.to), false};
    double needed = opening->through ? 0.99 * depth : p->is_stated ? 0.6 * depth : 0.8 * depth;
    found.fits =
        found.to >= needed && found.to > found.from && (opening->through || found.from <= 0 || is_container);
    return found.fits ? found : wanted;
}

static const char *format_size(dn_context *context, const partner *p)
{
    vec3 mm = v3_scale(p->size, 1e3);
    if (p->kind == DN_TASK_SHAPE_SPHERE)
        return dn_format(context, "a ball of %.5g mm", mm.x);
    if (p->kind == DN_TASK_SHAPE_BOX)
        return dn_format(context, "a box of %.4g x %.4g x %.4g mm", mm.x, mm.y, mm.z);
    return dn_format(context, "a rod %.5g mm across and %.4g mm long", mm.at[(p->rod_axis + 1) % 3],
                     mm.at[p->rod_axis]);
}

/* A close fit in a bore has some play, and a shape that is as much too large must stay out. */
static void add_close_fit(const fitting *f, const partner *p, travel path, double stated_play,
                          dn_interaction *insert)
{
    double width = f->part->opening.width, spare = width - p->size.x;
    bool is_close = p->is_stated && path.fits && f->part->kind == DN_PART_HOLE &&
                    p->kind != DN_TASK_SHAPE_BOX && p->rod_axis == 2 && p->size.x > CLOSE_FIT * width &&
                    spare > 0;
    double play = is_close ? floor(1e5 * PLAY_FRACTION * spare / 2 + 0.5) / 1e5 : 0;
    if (stated_play > 0)
        play = stated_play;
    else if (play > 0 && advance(f, p, play, path.from, path.to) != path.to)
        play = 0;
    if (play > 0)
        dn_plan_set(insert, "play", play);
    if (!is_close || spare < 3 * WIDTH_ERROR * width)
        return;
    partner larger = *p;
    shrink(&larger, (width + spare) / p->size.x);
    if (advance(f, &larger, 0, path.from, path.to) < path.to) {
        insert->blocks = shape_of(f, &larger);
        insert->why =
            dn_format(f->context, "%s; one of %.4g mm must not pass", insert->why, 1e3 * larger.size.x);
    }
}

bool dn_plan_entry(dn_context *context, dn_subject *subject, const dn_intent *intent, const dn_part *part,
                   const char *lead, dn_plan *plan)
{
    DN_ASSERT(part->kind != DN_PART_HANDLE && part->kind != DN_PART_FACE);
    const dn_opening *opening = &part->opening;
    fitting f = {context,
                 dn_subject_space(context, subject),
                 part,
                 {{opening->along, v3_cross(part->direction, opening->along), part->direction}}};
    partner p = describe(intent, part);
    bool is_typical = !p.is_stated && p.size.x > 0;
    p.rod_axis = 2;
    orient(&p, intent, part);
    double side = f.space->frame.unit, largest = dn_max(sorted(p.size).x, intent->play);
    if (largest > LARGEST_PARTNER * side && (p.is_stated || intent->partner.length || intent->play > 0))
        dn_fail(context, DN_INVALID_INPUT,
                "the prompt's \"%s\" has a size of %.4g mm, but the mesh is only %.4g mm long; check the "
                "size and "
                "the mesh's units",
                intent->quote, 1e3 * largest, 1e3 * side);
    if (!p.is_stated) {
        double room = ROOM_FRACTION * dn_min(opening->width / p.size.y, opening->length / p.size.x);
        p.is_shrunk = room < 0.999;
        shrink(&p, dn_min(room, 1));
        p.size.z = dn_min(p.size.z, LARGEST_PARTNER * side);
    }
    travel path = find_travel(&f, &p, 0);
    for (int i = 0; !path.fits && !p.is_stated; i++) {
        if (i == MAX_SHRINKS)
            return false;
        shrink(&p, SHRINK);
        p.is_shrunk = true;
        path = find_travel(&f, &p, 0);
    }
    const char *origin = p.is_stated   ? path.fits ? "as stated" : "as stated, though it seems not to fit"
                         : !is_typical ? "a guess that takes most of the room"
                         : p.is_shrunk ? "a guess, shrunk from the typical size to fit"
                                       : "a guess at the typical size";
    bool is_container = part->kind == DN_PART_CONTAINER;
    dn_interaction *entry =
        dn_plan_add(context, plan, is_container ? DN_INTERACTION_CONTAIN : DN_INTERACTION_INSERT,
                    dn_format(context, "%s takes %s, %s", lead, format_size(context, &p), origin));
    entry->shape = shape_of(&f, &p);
    if (is_container) {
        dn_plan_set_vector(entry, "at", centre_at(&f, &p, path.to - 0.01 * opening->depth));
        if (intent->tolerance > 0)
            dn_plan_set(entry, "tolerance", intent->tolerance);
    } else {
        dn_plan_set_vector(entry, "from", centre_at(&f, &p, path.from));
        dn_plan_set_vector(entry, "to", centre_at(&f, &p, path.to));
        add_close_fit(&f, &p, path, intent->play, entry);
    }
    return true;
}
