#include "report/history.h"

#include "sim/dynamics/parameters.h"

enum {
    STRETCHES = 420, /* a pixel each */
    MAX_OBJECTS = 4, /* of each kind */
    MAX_CURVES = 128,
    SHORTEST_GAP = 3, /* between two spells of a flag, in stretches */
    FLAG_BITS = 32
};

typedef struct curve {
    double times[2 * STRETCHES], values[2 * STRETCHES]; /* the least and the most of each stretch */
} curve;

typedef struct spell {
    uint32_t flag;
    dn_health_state state;
    double from, to;
} spell;

struct dn_history {
    size_t stride; /* steps in a stretch */
    double step;
    DN_LIST(int) objects;
    DN_LIST(dn_plot) plots;
    dn_series series[MAX_CURVES];
    curve *curves[MAX_CURVES];
    int curve_count, stretch_count;
    DN_LIST(spell) spells;
    int last_spells[FLAG_BITS]; /* of each flag, from 1 */
    bool is_cut;
};

/* One walk over the curves serves to name them and to add to them, so that the two cannot disagree. */
typedef struct walk {
    dn_history *history;
    dn_context *naming; /* NULL while adding */
    const char *object;
    int next, stretch;
    double time;
} walk;

static void add_value(walk *self, double value)
{
    curve *own = self->history->curves[self->next++];
    int least = 2 * self->stretch, most = least + 1;
    bool is_first = self->stretch == self->history->stretch_count;
    if (is_first || value < own->values[least]) {
        own->values[least] = value;
        own->times[least] = self->time;
    }
    if (is_first || value > own->values[most]) {
        own->values[most] = value;
        own->times[most] = self->time;
    }
}

/* One curve, or three for the axes. */
static void walk_plot(walk *self, const char *title, const char *label, const double *values, int count,
                      double factor)
{
    static const char *const axes[] = {"x", "y", "z"};
    static const int colours[] = {DN_RED, DN_GREEN, DN_BLUE};
    dn_history *history = self->history;
    for (int i = 0; i < count && !self->naming; i++)
        add_value(self, factor * values[i]);
    if (!self->naming)
        return;
    DN_PUSH(self->naming, history->plots,
            (dn_plot){self->object ? dn_format(self->naming, "%.60s: %s", self->object, title) : title,
                      "time [s]", label, history->series + history->curve_count, count});
    for (int i = 0; i < count; i++) {
        history->series[history->curve_count] =
            (dn_series){.name = count > 1 ? axes[i] : NULL, .colour = count > 1 ? colours[i] : DN_BLUE};
        history->curves[history->curve_count++] = DN_NEW(self->naming, curve, 1);
    }
}

static void walk_object(walk *self, const dn_world *world, int index)
{
    dn_object_state object = {.size = sizeof object};
    dn_gripper_state tool = {.size = sizeof tool};
    dn_film_state film = {.size = sizeof film};
    dn_world_get_object(world, index, &object);
    self->object = object.name;
    if (dn_world_get_gripper(world, index, &tool)) {
        walk_plot(self, "force of the cups", "force [N]", tool.force, 3, 1);
        walk_plot(self, "torque of the cups", "torque [N m]", tool.torque, 3, 1);
        walk_plot(self, "slip of the worst cup", "slip [mm]", &tool.slip, 1, 1e3);
        walk_plot(self, "manifold", "vacuum [kPa]", &tool.manifold_vacuum, 1, 1e-3);
        walk_plot(self, "cups that hold", "cups [-]", &(double){(double)tool.holding_cups}, 1, 1);
    } else if (dn_world_get_film(world, index, &film)) {
        walk_plot(self, "contact force", "force [N]", object.contact_force, 3, 1);
        walk_plot(self, "largest stretch", "stretch [%]", &film.stretch, 1, 100);
        walk_plot(self, "depth inside anything; below 0 is clear", "depth [mm]", &film.depth, 1, 1e3);
        if (film.adhesive_area > 0) {
            walk_plot(self, "roller", "line load [N/m]", &film.roller_load, 1, 1);
            walk_plot(self, "bond", "area [cm2]", &film.bonded_area, 1, 1e4);
            walk_plot(self, "peel", "force [N]", &film.peel_force, 1, 1);
        }
    } else if (object.kind == DN_OBJECT_CARTON) {
        walk_plot(self, "largest bending", "deflection [mm]", &object.deflection, 1, 1e3);
    } else {
        walk_plot(self, "contact force", "force [N]", object.contact_force, 3, 1);
    }
}

static void walk_all(walk *self, const dn_world *world, double seconds)
{
    for (int i = 0; i < self->history->objects.count; i++)
        walk_object(self, world, self->history->objects.items[i]);
    self->object = NULL;
    walk_plot(self, "step time", "time of a step [\u00b5s]", &seconds, 1, 1e6);
}

dn_history *dn_history_start(dn_context *context, const dn_world *world, size_t steps, double step)
{
    static const dn_object_kind order[] = {DN_OBJECT_GRIPPER, DN_OBJECT_FILM, DN_OBJECT_CARTON,
                                           DN_OBJECT_BODY};
    dn_history *history = DN_NEW(context, dn_history, 1);
    history->stride = steps / STRETCHES + 1;
    history->step = step;
    dn_object_state object = {.size = sizeof object};
    for (size_t kind = 0; kind < sizeof order / sizeof *order; kind++) {
        for (int i = 0, count = 0; dn_world_get_object(world, i, &object); i++) {
            if (object.kind != order[kind] ||
                (object.kind == DN_OBJECT_BODY && object.motion == DN_MOTION_STATIC))
                continue;
            history->is_cut |= count == MAX_OBJECTS;
            if (count++ < MAX_OBJECTS)
                DN_PUSH(context, history->objects, i);
        }
    }
    walk_all(&(walk){.history = history, .naming = context}, world, 0);
    return history;
}

/* A flag that flickers has one spell, so their number is bounded. */
static bool extend_spell(spell *last, spell now, double gap)
{
    bool joins = last->state == now.state && now.from - last->to < gap;
    last->to = joins ? now.to : last->to;
    return joins;
}

static void follow_health(dn_context *context, dn_history *history, const dn_world *world, double time)
{
    dn_health health = {.size = sizeof health};
    dn_world_get_health(world, &health);
    for (int bit = 0; bit < FLAG_BITS && health.flags >> bit; bit++) {
        if (!(health.flags >> bit & 1))
            continue;
        spell now = {1U << bit, health.state, time - history->step, time};
        int last = history->last_spells[bit] - 1;
        if (last >= 0 && extend_spell(&history->spells.items[last], now,
                                      SHORTEST_GAP * (double)history->stride * history->step))
            continue;
        DN_PUSH(context, history->spells, now);
        history->last_spells[bit] = history->spells.count;
    }
}

void dn_history_follow(dn_context *context, dn_history *history, const dn_world *world, size_t step,
                       double seconds)
{
    walk self = {.history = history,
                 .stretch = (int)((step - 1) / history->stride),
                 .time = (double)step * history->step};
    walk_all(&self, world, seconds);
    history->stretch_count = self.stretch + 1;
    follow_health(context, history, world, self.time);
}

static void fill_series(dn_context *context, const curve *own, int stretches, dn_series *series)
{
    double *times = DN_NEW(context, double, 2 * stretches), *values = DN_NEW(context, double, 2 * stretches);
    series->x = times;
    series->y = values;
    for (int least = 0; least < 2 * stretches; least += 2) {
        bool rises = own->times[least] <= own->times[least + 1];
        for (int k = 0; k < (own->times[least] == own->times[least + 1] ? 1 : 2); k++) {
            int from = least + (rises ? k : 1 - k);
            times[series->count] = own->times[from];
            values[series->count++] = own->values[from];
        }
    }
}

void dn_page_history(dn_page *page, dn_history *history)
{
    for (int i = 0; i < history->curve_count; i++)
        fill_series(page->context, history->curves[i], history->stretch_count, &history->series[i]);
    page->is_cut |= history->is_cut;
    dn_page_figure(page, "figure", &(dn_figure){"Plots", history->plots.items, history->plots.count, 1});
    dn_json_open(&page->json, "spells", '[');
    for (const spell *one = history->spells.items; one < history->spells.items + history->spells.count;
         one++) {
        dn_json_open(&page->json, NULL, '{');
        dn_json_string(&page->json, "flag", dn_health_flag_name(one->flag));
        dn_json_string(&page->json, "state", dn_health_state_name(one->state));
        dn_json_string(&page->json, "fix", dn_health_flag_fix(one->flag));
        dn_json_numbers(&page->json, "times", (double[]){one->from, one->to}, 2);
        dn_json_close(&page->json, '}');
    }
    dn_json_close(&page->json, ']');
}
