/* Selects the pinned vertices, and moves their anchors. */
#include "sim/film/pins.h"

#include "core/base/text.h"

#include <string.h>

enum {
    MAX_PINS = 100000
};

#define BOX_TOLERANCE 1e-7 /* m, so that a box's side may be given exactly on a row of vertices */

/* A pin is this many times as stiff as the film beside it. */
#define PIN_STIFFNESS 100.0

typedef struct pin_builder {
    dn_context *context;
    dn_pool *pool;
    dn_films *films;
    const dn_films_def *def;
    DN_LIST(dn_pin) pins;
    int number;
} pin_builder;

bool dn_is_in_box(const dn_sheet *sheet, int vertex, const double low[3], const double high[3])
{
    return low[0] <= high[0] && low[1] <= high[1] && low[2] <= high[2] &&
           dn_aabb_distance2((dn_aabb){v3_load(low), v3_load(high)}, sheet->rest[vertex]) <=
               BOX_TOLERANCE * BOX_TOLERANCE;
}

void dn_refuse_empty_box(dn_context *context, const dn_sheet *sheet, const dn_film *film, const char *subject)
{
    dn_aabb box = dn_aabb_of(sheet->rest + film->first_vertex, film->vertex_count);
    dn_fail(context, DN_INVALID_INPUT,
            "%s no vertex; in its own frame the film runs from [%g, %g, %g] to [%g, %g, %g] m", subject,
            box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z);
}

static void pin_vertex(pin_builder *p, dn_pin pin, int vertex, const char *prefix)
{
    const dn_film *film = dn_film_of(&p->films->sheet, vertex);
    int *pin_number = &p->films->pin_numbers[vertex];
    if (*pin_number == p->number)
        return;
    if (*pin_number != 0)
        dn_fail(p->context, DN_INVALID_INPUT, "%.*s takes vertex %d, as an earlier pin does; give it to one",
                (int)strlen(prefix) - 1, prefix, vertex - film->first_vertex);
    *pin_number = pin.number = p->number;
    pin.vertex = vertex;
    pin.local = pin.obstacle ? dn_to_local(&pin.obstacle->frame, v3_of(p->films->x_feasible[vertex]))
                             : p->films->sheet.rest[vertex];
    pin.face = pin.obstacle ? dn_obstacle_face_under(pin.obstacle, pin.local) : -1;
    pin.spring = PIN_STIFFNESS * (film->stretching + 20 * film->bending / p->films->sheet.areas[vertex]);
    DN_PUSH(p->context, p->pins, pin);
}

static void pin_vertices(pin_builder *p, const dn_film *film, const dn_pin_def *def, dn_pin pin,
                         const char *prefix)
{
    int before = p->pins.count;
    for (size_t i = 0; def->vertices && i < def->vertex_count; i++) {
        if (def->vertices[i] >= (uint32_t)film->vertex_count)
            dn_fail(p->context, DN_INVALID_INPUT, "%svertices holds %u; it must be from 0 to %d", prefix,
                    def->vertices[i], film->vertex_count - 1);
        pin_vertex(p, pin, film->first_vertex + (int)def->vertices[i], prefix);
    }
    for (int i = film->first_vertex; !def->vertices && i < film->first_vertex + film->vertex_count; i++)
        if (dn_is_in_box(&p->films->sheet, i, def->low, def->high))
            pin_vertex(p, pin, i, prefix);
    if (p->pins.count == before)
        dn_refuse_empty_box(
            p->context, &p->films->sheet, film,
            dn_format(p->context, "%s%s", prefix, def->vertices ? "vertices lists" : "low and high take in"));
}

static void add_pin(pin_builder *p, int index, size_t which)
{
    const dn_film_def *film = &p->def->films[index];
    const char *prefix = dn_format(p->context, "%spins[%zu].", p->def->prefixes[index], which);
    dn_pin_def def;
    dn_pin_def_init(&def, sizeof def);
    dn_adopt_def(p->context, &def, film->pins[which],
                 dn_format(p->context, "%spins[%zu]: the ", p->def->prefixes[index], which), "pin");
    dn_require_valid(p->context, dn_pin_table(), &def, prefix);
    dn_pin pin = {.release = def.release == DN_AUTO ? INFINITY : def.release, .holds = true};
    if (def.to) {
        int obstacle = p->def->find_obstacle(p->def->user, def.to);
        if (obstacle < 0)
            dn_fail(p->context, DN_INVALID_INPUT, "%sto is \"%s\"; it must be the name of a body or a carton",
                    prefix, def.to);
        if (def.drive_count > 0)
            dn_fail(p->context, DN_INVALID_INPUT, "%sto and drive are both given; leave one out", prefix);
        pin.obstacle = &p->films->obstacles[obstacle];
    } else {
        dn_drive drive =
            dn_drive_build(p->context, p->pool, prefix, dn_keyframe_at(film->position, film->rotation),
                           def.drive, def.drive_count, NULL);
        dn_placement first = drive.waypoints[0].place;
        if (v3_distance(first.position, v3_load(film->position)) > BOX_TOLERANCE ||
            q_angle_between(first.rotation, q_from_degrees(v3_load(film->rotation))) > BOX_TOLERANCE)
            dn_fail(p->context, DN_INVALID_INPUT,
                    "%sdrive[0] is at time 0, but away from the film's position and rotation; give it a "
                    "later time",
                    prefix);
        pin.drive = DN_POOL_COPY(p->context, p->pool, &drive, 1);
    }
    p->number++;
    pin_vertices(p, &p->films->sheet.films[index], &def, pin, prefix);
}

void dn_pins_build(dn_context *context, dn_pool *pool, dn_films *films, const dn_films_def *def)
{
    pin_builder p = {context, pool, films, def, .number = 0};
    films->pin_numbers = DN_POOL_NEW(context, pool, int, films->sheet.vertex_count);
    films->pins_of = DN_POOL_NEW(context, pool, const dn_pin *, films->sheet.vertex_count);
    for (int i = 0; i < def->film_count; i++) {
        if (def->films[i].pin_count > MAX_PINS || (def->films[i].pin_count > 0 && !def->films[i].pins))
            dn_fail(context, DN_INVALID_INPUT, "%spins has %zu%s; give up to %d", def->prefixes[i],
                    def->films[i].pin_count, def->films[i].pins ? "" : " but is NULL", MAX_PINS);
        for (size_t k = 0; k < def->films[i].pin_count; k++)
            add_pin(&p, i, k);
    }
    DN_RESERVE(context, p.pins, 1); /* C adds nothing to a null pointer, not even 0 */
    films->pins = dn_pool_adopt(context, pool, p.pins.items);
    films->pin_count = p.pins.count;
    for (const dn_pin *pin = films->pins; pin < films->pins + films->pin_count; pin++)
        films->pins_of[pin->vertex] = pin;
}

void dn_pins_begin(dn_films *films, double time)
{
    const dn_drive *drive = NULL;
    dn_transform before = {0}, after = {0};
    bool have_clamps_changed = false;
    for (dn_pin *pin = films->pins; pin < films->pins + films->pin_count; pin++) {
        const dn_obstacle *o = pin->obstacle;
        pin->holds = time + films->step / 2 < pin->release;
        have_clamps_changed |= pin->holds != (films->pin_numbers[pin->vertex] != 0);
        films->pin_numbers[pin->vertex] = pin->holds ? pin->number : 0;
        if (pin->drive && pin->drive != drive) {
            drive = pin->drive;
            before = dn_transform_of(dn_drive_at(drive, time));
            after = dn_transform_of(dn_drive_at(drive, time + films->step));
        }
        pin->start = o ? dn_to_world(&o->start_frame, dn_obstacle_bend(o, o->start_q, pin->face, pin->local))
                       : dn_to_world(&before, pin->local);
        pin->goal = dn_to_world(&after, pin->local);
    }
    if (have_clamps_changed)
        dn_bending_set_clamps(&films->bending, &films->sheet, films->pin_numbers);
}

vec3 dn_pin_goal(const dn_pin *pin)
{
    const dn_obstacle *o = pin->obstacle;
    return o ? dn_to_world(&o->frame, dn_obstacle_bend(o, o->q, pin->face, pin->local)) : pin->goal;
}

bool dn_is_pinned_to(const dn_films *films, int vertex, const dn_obstacle *obstacle)
{
    const dn_pin *pin = films->pins_of[vertex];
    if (!pin || !pin->holds)
        return false;
    bool is_still = pin->obstacle ? dn_obstacle_is_static(pin->obstacle) : pin->drive->count == 1;
    return pin->obstacle == obstacle || (is_still && dn_obstacle_is_static(obstacle));
}
