#include "report/envelope_files.h"

#include "formats/text/json_out.h"
#include "formats/text/names.h"

enum {
    ENVELOPE_VERSION = 1
};

#define WRENCH_HEADINGS "fx [N],fy [N],fz [N],tx [N m],ty [N m],tz [N m]"

static dn_texts flag_names(dn_context *context, uint32_t flags)
{
    dn_texts names = {0};
    for (int bit = 0; bit < 32; bit++)
        if (flags >> bit & 1)
            DN_PUSH(context, names, dn_health_flag_name(1U << bit));
    return names;
}

static void put_wrench(dn_json_out *json, const char *key, dn_wrench6 wrench)
{
    dn_json_numbers(json, key, wrench.at, DN_WRENCH_AXES);
}

static void put_grasp(dn_json_out *json, const dn_settled_grasp *grasp)
{
    mat3 axes = q_axes(grasp->place.rotation);
    dn_json_open(json, "grasp", '{');
    dn_json_string(json, "gripper", grasp->gripper);
    dn_json_string(json, "carton", grasp->carton);
    dn_json_number(json, "time", grasp->time);
    dn_json_numbers(json, "position", grasp->place.position.at, 3);
    dn_json_numbers(json, "rotation", m3_to_degrees(&axes).at, 3);
    dn_json_number(json, "mass", grasp->mass);
    dn_json_numbers(json, "centre_of_mass", grasp->centre_of_mass.at, 3);
    put_wrench(json, "weight", grasp->weight);
    dn_json_number(json, "holding_cups", grasp->holding_cups);
    dn_json_number(json, "suction", grasp->suction);
    dn_json_number(json, "lever", grasp->lever);
    dn_json_open(json, "cups", '[');
    for (int i = 0; i < grasp->cup_count; i++)
        dn_json_numbers(json, NULL, grasp->cup_positions[i].at, 3);
    dn_json_close(json, ']');
    dn_json_close(json, '}');
}

static void put_settings(dn_json_out *json, const dn_envelope_map *map)
{
    dn_json_open(json, "settings", '{');
    for (int i = 0; i < dn_envelope_table().count; i++) {
        const dn_parameter *row = &dn_envelope_table().rows[i];
        const void *field = (const char *)&map->def + row->offset;
        dn_json_number(json, row->name,
                       row->type == DN_PARAMETER_INTEGER ? *(const int *)field : *(const double *)field);
    }
    if (dn_has_path(map, DN_PATH_PRELOAD))
        put_wrench(json, "preload", map->preload);
    dn_json_close(json, '}');
}

static void put_boundary(dn_json_out *json, const dn_envelope_map *map, dn_load_path path)
{
    dn_context *context = json->writer->context;
    dn_json_open(json, dn_load_path_names[path], '{');
    dn_json_number(json, "share_of_ramp", dn_path_load_ratio(context, map, path));
    dn_json_open(json, "points", '[');
    for (const dn_envelope_ray *ray = map->rays.items; ray < map->rays.items + map->rays.count; ray++) {
        const dn_boundary_point *point = &ray->points[path];
        bool fails = dn_is_failure(point->outcome);
        dn_texts flags = flag_names(context, point->flags);
        dn_json_open(json, NULL, '{');
        dn_json_string(json, "outcome", dn_outcome_names[point->outcome]);
        dn_json_number(json, "load", fails ? point->load : NAN);
        if (fails)
            put_wrench(json, "wrench", dn_boundary_wrench(map, ray, path));
        else
            dn_json_string(json, "wrench", NULL);
        dn_json_number(json, "held_to", point->load);
        dn_json_number(json, "first_cup", point->first_cup < 0 ? NAN : (double)point->first_cup);
        dn_json_strings(json, "flags", flags.items, flags.count);
        dn_json_close(json, '}');
    }
    dn_json_close(json, ']');
    dn_json_close(json, '}');
}

static void put_slices(dn_json_out *json, const dn_envelope_map *map)
{
    dn_json_open(json, "slices", '[');
    for (const dn_envelope_slice *slice = map->slices; slice < map->slices + map->slice_count; slice++) {
        const char *names[] = {dn_wrench_axis_names[slice->axes[0]], dn_wrench_axis_names[slice->axes[1]]};
        double *rays = DN_NEW(json->writer->context, double, slice->count);
        for (int i = 0; i < slice->count; i++)
            rays[i] = slice->rays[i];
        dn_json_open(json, NULL, '{');
        dn_json_strings(json, "axes", names, 2);
        dn_json_numbers(json, "directions", rays, slice->count);
        dn_json_close(json, '}');
    }
    dn_json_close(json, ']');
}

static void put_polytope(dn_json_out *json, const dn_envelope_map *map)
{
    const dn_wrench_polytope *polytope = &map->polytope;
    dn_json_open(json, "polytope", '{');
    dn_json_open(json, "A", '[');
    for (int i = 0; i < polytope->count; i++)
        put_wrench(json, NULL, polytope->normals[i]);
    dn_json_close(json, ']');
    dn_json_numbers(json, "b", polytope->bounds, polytope->count);
    dn_json_number(json, "vertices", polytope->vertex_count);
    dn_json_bool(json, "verified", polytope->is_verified);
    dn_json_number(json, "held_in_a_row", polytope->held_in_a_row);
    dn_json_number(json, "least_kept", polytope->least_kept);
    dn_json_number(json, "median_kept", polytope->median_kept);
    dn_json_open(json, "path_scales", '{');
    for (dn_load_path path = DN_PATH_CHIRP; path < DN_PATH_RIGID; path++)
        if (dn_has_path(map, path))
            dn_json_number(json, dn_load_path_names[path], polytope->path_scales[path]);
    dn_json_close(json, '}');
    dn_json_close(json, '}');
}

void dn_put_envelope_json(dn_writer *out, const dn_envelope_map *map)
{
    dn_json_out json = {.writer = out};
    dn_json_open_file(&json, ENVELOPE_VERSION);
    dn_json_strings(&json, "warnings", map->warnings.items, map->warnings.count);
    dn_json_strings(&json, "axes", dn_wrench_axis_names, DN_WRENCH_AXES);
    put_grasp(&json, &map->grasp);
    put_settings(&json, map);
    if (map->polytope.count > 0)
        put_polytope(&json, map);
    else
        dn_json_string(&json, "polytope", NULL);
    dn_json_open(&json, "directions", '[');
    for (int i = 0; i < map->rays.count; i++)
        put_wrench(&json, NULL, map->rays.items[i].direction);
    dn_json_close(&json, ']');
    put_slices(&json, map);
    dn_json_open(&json, "boundaries", '{');
    for (dn_load_path path = 0; path < DN_PATH_COUNT; path++)
        if (dn_has_path(map, path))
            put_boundary(&json, map, path);
    dn_json_close(&json, '}');
    dn_json_close(&json, '}');
}

static void put_point_row(dn_writer *out, const dn_envelope_map *map, int index, dn_load_path path)
{
    const dn_envelope_ray *ray = &map->rays.items[index];
    const dn_boundary_point *point = &ray->points[path];
    dn_put_format(out, "%s,%d,%s,", dn_load_path_names[path], index, dn_outcome_names[point->outcome]);
    if (dn_is_failure(point->outcome)) {
        dn_put_reals(out, &point->load, 1, "");
        dn_put(out, ",");
        dn_put_reals(out, dn_boundary_wrench(map, ray, path).at, DN_WRENCH_AXES, ",");
    } else {
        dn_put(out, ",,,,,,");
    }
    dn_put(out, ",");
    dn_put_reals(out, &point->load, 1, "");
    dn_put(out, ",");
    if (point->first_cup >= 0)
        dn_put_count(out, (size_t)point->first_cup);
    dn_put(out, ",");
    dn_texts flags = flag_names(out->context, point->flags);
    for (int i = 0; i < flags.count; i++)
        dn_put_format(out, "%s%s", i > 0 ? " " : "", flags.items[i]);
    dn_put(out, ",");
    dn_put_reals(out, ray->direction.at, DN_WRENCH_AXES, ",");
    dn_put(out, "\n");
}

void dn_put_boundary_csv(dn_writer *out, const dn_envelope_map *map)
{
    dn_put(out, "path,direction,outcome,load [N]," WRENCH_HEADINGS
                ",held_to [N],first_cup,flags,dfx,dfy,dfz,dtx [m],dty [m],dtz [m]\n");
    for (dn_load_path path = 0; path < DN_PATH_COUNT; path++)
        for (int i = 0; dn_has_path(map, path) && i < map->rays.count; i++)
            put_point_row(out, map, i, path);
}

void dn_put_polytope_csv(dn_writer *out, const dn_envelope_map *map)
{
    dn_put(out, "a_fx,a_fy,a_fz,a_tx [1/m],a_ty [1/m],a_tz [1/m],b [N]\n");
    for (int i = 0; i < map->polytope.count; i++) {
        dn_put_reals(out, map->polytope.normals[i].at, DN_WRENCH_AXES, ",");
        dn_put(out, ",");
        dn_put_reals(out, &map->polytope.bounds[i], 1, "");
        dn_put(out, "\n");
    }
}

/* NULL unless the direction is along one axis. */
static const char *axis_label(dn_context *context, dn_wrench6 direction, int *axis)
{
    int used = 0;
    for (int k = 0; k < DN_WRENCH_AXES; k++)
        if (direction.at[k] != 0) {
            used++;
            *axis = k;
        }
    return used != 1 ? NULL
                     : dn_format(context, "%c%s, %s", direction.at[*axis] > 0 ? '+' : '-',
                                 dn_wrench_axis_names[*axis], *axis < 3 ? "N" : "N m");
}

static void put_axis_table(dn_writer *out, const dn_envelope_map *map)
{
    dn_put_format(out, "  %-10s", "");
    for (dn_load_path path = 0; path < DN_PATH_COUNT; path++)
        if (dn_has_path(map, path))
            dn_put_format(out, "%17s", dn_load_path_names[path]);
    for (const dn_envelope_ray *ray = map->rays.items; ray < map->rays.items + map->rays.count; ray++) {
        int axis = 0;
        const char *label = axis_label(out->context, ray->direction, &axis);
        if (!label)
            continue;
        dn_put_format(out, "\n  %-10s", label);
        for (dn_load_path path = 0; path < DN_PATH_COUNT; path++) {
            const dn_boundary_point *point = &ray->points[path];
            if (dn_has_path(map, path))
                dn_put_format(out, "%17s",
                              dn_format(out->context, "%s %s%#.4g", dn_outcome_names[point->outcome],
                                        dn_is_failure(point->outcome) ? "" : ">",
                                        point->load * fabs(ray->direction.at[axis])));
        }
    }
    dn_put_format(out, "\n  %-10s", "of ramp");
    for (dn_load_path path = 0; path < DN_PATH_COUNT; path++) {
        double share = dn_has_path(map, path) ? 100 * dn_path_load_ratio(out->context, map, path) : NAN;
        if (dn_has_path(map, path))
            dn_put_format(out, "%17s", isnan(share) ? "-" : dn_format(out->context, "%.0f%%", share));
    }
    dn_put(out, "\n");
}

void dn_put_envelope_summary(dn_writer *out, const dn_envelope_map *map)
{
    const dn_settled_grasp *grasp = &map->grasp;
    const dn_wrench_polytope *polytope = &map->polytope;
    dn_put_format(out, "%s holds %s with %d of %d cups and %.4g N of suction\n",
                  dn_name_as_label(out->context, grasp->gripper),
                  dn_name_as_label(out->context, grasp->carton), grasp->holding_cups, grasp->cup_count,
                  grasp->suction);
    put_axis_table(out, map);
    int counts[DN_PROBE_OUTCOMES] = {0};
    for (int i = 0; i < map->rays.count; i++)
        counts[map->rays.items[i].points[DN_PATH_RAMP].outcome]++;
    dn_put_format(out, "  %d directions on the ramp", map->rays.count);
    for (int outcome = 0; outcome < DN_PROBE_OUTCOMES; outcome++)
        dn_put_format(out, "%s%d %s", outcome == 0 ? ": " : ", ", counts[outcome], dn_outcome_names[outcome]);
    dn_put(out, "\n");
    if (polytope->count == 0)
        return;
    dn_put_format(out, "  polytope: %d rows", polytope->count);
    if (!isnan(polytope->median_kept))
        dn_put_format(out, ", which keep %.0f%% of the ramp's load at the median and %.0f%% at least",
                      100 * polytope->median_kept, 100 * polytope->least_kept);
    dn_put(out, "\n");
}
