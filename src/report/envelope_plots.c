#include "report/envelope_plots.h"

#include "report/envelope_files.h"
#include "report/plot.h"

enum {
    POLYGON_POINTS = 360,
    MAX_SERIES = DN_PATH_COUNT + DN_PROBE_OUTCOMES + 2
};

static const int path_colours[DN_PATH_COUNT] = {DN_BLUE, DN_RED, DN_PINK, DN_ORANGE, DN_GREY};

typedef struct panel {
    dn_context *context;
    dn_series *series;
    int count;
    double *x, *y; /* of the last series */
} panel;

static panel new_panel(dn_context *context)
{
    return (panel){.context = context, .series = DN_NEW(context, dn_series, MAX_SERIES)};
}

static dn_series *add_series(panel *self, const char *name, int count, dn_series_style style, int colour)
{
    self->x = DN_NEW(self->context, double, count);
    self->y = DN_NEW(self->context, double, count);
    self->series[self->count] = (dn_series){name, self->x, self->y, count, style, colour};
    return &self->series[self->count++];
}

static dn_series *add_path(panel *self, const dn_envelope_map *map, dn_load_path path, int count)
{
    const char *name = path == DN_PATH_CYCLES  ? dn_format(self->context, "%d cycles", map->def.cycles)
                       : path == DN_PATH_RIGID ? "rigid carton"
                                               : dn_load_path_names[path];
    return add_series(self, name, count, path == DN_PATH_RIGID ? DN_SERIES_DASHES : DN_SERIES_LINE,
                      path_colours[path]);
}

static void set_point(const panel *self, int index, const dn_envelope_slice *slice, dn_wrench6 wrench)
{
    self->x[index] = wrench.at[slice->axes[0]];
    self->y[index] = wrench.at[slice->axes[1]];
}

static void add_polytope(panel *self, const dn_envelope_map *map, const dn_envelope_slice *slice)
{
    add_series(self, "polytope", POLYGON_POINTS, DN_SERIES_AREA, DN_GREEN);
    for (int i = 0; i < POLYGON_POINTS; i++) {
        dn_wrench6 along = {{0}};
        for (int k = 0; k < 2; k++)
            along.at[slice->axes[k]] = cos(DN_PI * (2.0 * i / POLYGON_POINTS - k / 2.0)) *
                                       (slice->axes[k] < 3 ? 1 : map->grasp.lever);
        set_point(self, i, slice, dn_wrench_scale(along, dn_polytope_safety_factor(&map->polytope, along)));
    }
}

/* Marks how the ramp ends. */
static void add_outcome(panel *self, const dn_envelope_map *map, const dn_envelope_slice *slice,
                        dn_probe_outcome outcome)
{
    static const dn_series_style styles[] = {DN_SERIES_DOTS, DN_SERIES_TRIANGLES, DN_SERIES_RINGS,
                                             DN_SERIES_RINGS, DN_SERIES_CROSSES};
    const char *name = outcome == DN_PROBE_HOLDS       ? "still holds"
                       : outcome == DN_PROBE_UNHEALTHY ? "model gives out"
                                                       : dn_outcome_names[outcome];
    dn_series *series =
        add_series(self, name, slice->count, styles[outcome], dn_is_failure(outcome) ? DN_BLACK : DN_SKY);
    series->count = 0;
    for (int i = 0; i < slice->count; i++) {
        const dn_envelope_ray *ray = &map->rays.items[slice->rays[i]];
        if (ray->points[DN_PATH_RAMP].outcome == outcome)
            set_point(self, series->count++, slice, dn_boundary_wrench(map, ray, DN_PATH_RAMP));
    }
    self->count -= series->count == 0;
}

static const char *axis_label(dn_context *context, int axis)
{
    return dn_format(context, "%s [%s]", dn_wrench_axis_names[axis], axis < 3 ? "N" : "N m");
}

static dn_plot slice_plot(dn_context *context, const dn_envelope_map *map, const dn_envelope_slice *slice)
{
    panel self = new_panel(context);
    if (map->polytope.count > 0)
        add_polytope(&self, map, slice);
    for (dn_load_path path = 0; path < DN_PATH_COUNT; path++) {
        if (!dn_has_path(map, path))
            continue;
        add_path(&self, map, path, slice->count + 1);
        for (int i = 0; i <= slice->count; i++) {
            const dn_envelope_ray *ray = &map->rays.items[slice->rays[i % slice->count]];
            set_point(&self, i, slice, dn_boundary_wrench(map, ray, path));
            self.x[i] = dn_is_failure(ray->points[path].outcome) ? self.x[i] : NAN;
        }
    }
    for (dn_probe_outcome outcome = 0; outcome < DN_PROBE_OUTCOMES; outcome++)
        add_outcome(&self, map, slice, outcome);
    return (dn_plot){dn_format(context, "%s and %s", dn_wrench_axis_names[slice->axes[0]],
                               dn_wrench_axis_names[slice->axes[1]]),
                     axis_label(context, slice->axes[0]), axis_label(context, slice->axes[1]), self.series,
                     self.count};
}

static const char *title_of(dn_context *context, const dn_envelope_map *map)
{
    return dn_format(context, "Where %s lets go of %s", map->grasp.gripper, map->grasp.carton);
}

dn_figure dn_slice_figure(dn_context *context, const dn_envelope_map *map)
{
    dn_plot *plots = DN_NEW(context, dn_plot, map->slice_count);
    for (int i = 0; i < map->slice_count; i++)
        plots[i] = slice_plot(context, map, &map->slices[i]);
    return (dn_figure){title_of(context, map), plots, map->slice_count, map->slice_count == 4 ? 2 : 3};
}

dn_figure dn_path_figure(dn_context *context, const dn_envelope_map *map)
{
    panel loads = new_panel(context), shares = new_panel(context);
    for (dn_load_path path = 0; path < DN_PATH_COUNT; path++) {
        if (!dn_has_path(map, path))
            continue;
        add_path(&loads, map, path, map->rays.count)->style =
            path == DN_PATH_RIGID ? DN_SERIES_RINGS : DN_SERIES_DOTS;
        for (int i = 0; i < map->rays.count; i++) {
            const dn_boundary_point *point = &map->rays.items[i].points[path];
            loads.x[i] = i;
            loads.y[i] = dn_is_failure(point->outcome) ? point->load : NAN;
        }
        dn_series *series = add_path(&shares, map, path, map->rays.count);
        series->count = dn_path_load_ratios(map, path, shares.y);
        for (int i = 0; i < series->count; i++) {
            shares.x[i] = 100 * (i + 0.5) / series->count;
            shares.y[i] *= 100;
        }
    }
    const dn_plot plots[] = {{"The boundary in each direction", "number of the direction [-]", "load [N]",
                              loads.series, loads.count},
                             {"Each path against the ramp", "directions in which both fail, sorted [%]",
                              "load [% of the ramp's]", shares.series, shares.count}};
    return (dn_figure){title_of(context, map), dn_duplicate(context, plots, 2, sizeof *plots), 2, 2};
}
