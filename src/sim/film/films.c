/* Builds the films, and does the work before and after a step that both solvers share. */
#include "sim/film/films.h"

#include "sim/film/bonds.h"
#include "sim/film/constraint_set.h"
#include "sim/film/obstacle_shape.h"
#include "sim/film/pins.h"

#include <string.h>

static void place_film(const dn_films *films, const dn_film *film)
{
    const dn_film_def *def = &film->def;
    const dn_sheet *sheet = &films->sheet;
    dn_transform frame =
        dn_transform_of((dn_placement){v3_load(def->position), q_from_degrees(v3_load(def->rotation))});
    vec3 centre = v3(0, 0, 0);
    for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++) {
        films->x_feasible[i] = wide_of(dn_to_world(&frame, sheet->rest[i]));
        centre = v3_mul_add(centre, v3_of(films->x_feasible[i]), sheet->areas[i] / film->area);
    }
    for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++)
        films->x_iterate[i] =
            wide_of(v3_add(v3_load(def->velocity), v3_cross(v3_load(def->angular_velocity),
                                                            v3_sub(v3_of(films->x_feasible[i]), centre))));
}

static void prepare_obstacle(dn_context *context, dn_pool *pool, dn_films *films, dn_obstacle *obstacle)
{
    int modes = obstacle->modes->count;
    dn_obstacle_build_points(context, pool, obstacle);
    obstacle->first_point = films->point_count;
    films->point_count += obstacle->point_count;
    obstacle->count = obstacle->motion == DN_MOTION_DYNAMIC || modes > 0 ? DN_RIGID_DOFS + modes : 0;
    obstacle->offset = films->dof_count;
    films->dof_count += obstacle->count;
    obstacle->moves = DN_POOL_NEW(context, pool, double, 2 * obstacle->count + 4 * modes);
    obstacle->generalized_forces = obstacle->moves + obstacle->count;
    obstacle->q = obstacle->generalized_forces + obstacle->count;
    obstacle->pose.amplitudes = obstacle->q + modes;
    obstacle->start.amplitudes = obstacle->q + 2 * modes;
    obstacle->start_q = obstacle->q + 3 * modes;
}

static void add_surfaces(dn_context *context, dn_pool *pool, dn_films *films)
{
    const dn_sheet *sheet = &films->sheet;
    dn_surfaces_begin(context, &films->surfaces, films->point_count, v3_of(films->x_feasible[0]));
    dn_mesh_feature *faces = DN_NEW(context, dn_mesh_feature, sheet->triangle_count);
    for (const dn_film *film = sheet->films; film < sheet->films + sheet->film_count; film++) {
        for (int i = 0; i < film->triangle_count; i++) {
            faces[i].count = 3;
            for (int k = 0; k < 3; k++)
                faces[i].points[k] = sheet->triangles[film->first_triangle + i][k] - film->first_vertex;
        }
        dn_surface surface = {.owner = (int)(film - sheet->films),
                              .first_point = film->first_vertex,
                              .point_count = film->vertex_count};
        dn_surfaces_add(
            context, &films->surfaces,
            &(dn_surface_def){surface, sheet->rest + film->first_vertex, faces, NULL, film->triangle_count});
        if (film->def.self_contact)
            dn_surfaces_find_rectangles(context, pool, &films->surfaces, sheet->rest);
    }
    for (int i = 0; i < films->obstacle_count; i++)
        dn_obstacle_add_surfaces(context, &films->surfaces, &films->obstacles[i], i);
    dn_surfaces_end(context, pool, &films->surfaces, films->point_count);
    for (int i = sheet->film_count; i < films->surfaces.all.count; i++)
        films->kernels->refit(&films->surfaces, &films->surfaces.all.items[i], films->x_feasible,
                              films->x_feasible);
}

dn_films *dn_films_build(dn_context *context, dn_pool *pool, const dn_films_def *def)
{
    dn_films *films = DN_POOL_NEW(context, pool, dn_films, 1);
    *films = (dn_films){.kernels = dn_film_kernels_best(),
                        .dense = dn_dense_best(),
                        .sheet = dn_sheet_build(context, pool, def->films, def->prefixes, def->film_count),
                        .obstacles = def->obstacles,
                        .obstacle_count = def->obstacle_count,
                        .supports = DN_POOL_NEW(context, pool, dn_support, def->support_capacity),
                        .support_capacity = def->support_capacity};
    films->point_count = films->sheet.vertex_count;
    for (int i = 0; i < films->obstacle_count; i++)
        prepare_obstacle(context, pool, films, &films->obstacles[i]);
    films->x_feasible = DN_POOL_NEW(context, pool, wide, 2 * films->point_count);
    films->x_iterate = films->x_feasible + films->point_count;
    films->dofs = DN_POOL_NEW(context, pool, double, films->dof_count);
    for (int i = 0; i < def->film_count; i++)
        place_film(films, &films->sheet.films[i]);
    for (dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++) {
        dn_obstacle_place(o, films->dense, o->start, NULL, films->x_feasible);
        memcpy(films->x_iterate + o->first_point, films->x_feasible + o->first_point,
               (size_t)o->point_count * sizeof(wide));
        o->start_frame = o->frame;
    }
    films->membrane = dn_membrane_build(context, pool, &films->sheet);
    dn_pins_build(context, pool, films, def);
    films->bending = dn_bending_build(context, pool, &films->sheet, films->pin_numbers);
    add_surfaces(context, pool, films);
    films->bonds = dn_bonds_build(context, pool, films, def);
    dn_constraint_set_build(context, pool, films, def->contact_capacity);
    return films;
}

double dn_films_max_edge_rate(const dn_films *films)
{
    double max_rate2 = 0;
    for (const dn_edge *e = films->sheet.edges; e < films->sheet.edges + films->sheet.edge_count; e++) {
        wide rate = films->velocities[e->ends[0]] - films->velocities[e->ends[1]];
        max_rate2 = dn_max(max_rate2, wide_sum(rate * rate) / v3_distance2(films->sheet.rest[e->ends[0]],
                                                                           films->sheet.rest[e->ends[1]]));
    }
    return sqrt(max_rate2);
}

dn_aabb dn_films_swept_aabb(const dn_films *films, double step)
{
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < films->sheet.vertex_count; i++)
        box = dn_aabb_with(dn_aabb_with(box, v3_of(films->positions[i])),
                           v3_of(films->positions[i] + films->velocities[i] * step));
    return box;
}

static bool is_loaded(const dn_obstacle *obstacle)
{
    for (int i = 0; i < obstacle->count; i++)
        if (obstacle->load[i] != 0)
            return true;
    return false;
}

void dn_films_begin(dn_films *films, double time, double step)
{
    films->step = step;
    memcpy(films->x_feasible, films->positions, (size_t)films->sheet.vertex_count * sizeof(wide));
    memset(films->dofs, 0, (size_t)films->dof_count * sizeof(double));
    for (dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++) {
        if (dn_obstacle_is_static(o))
            continue;
        dn_obstacle_place(o, films->dense, o->start, NULL, films->x_feasible);
        o->start_frame = o->frame;
        memcpy(o->start_q, o->q, (size_t)o->modes->count * sizeof(double));
        dn_obstacle_place(o, films->dense, o->guess, NULL, films->x_iterate);
        for (int k = 0; k < 3; k++)
            o->inertia.axis[k] =
                m3_mul(&o->frame.axes,
                       m3_mul(&o->mass->inertia, m3_mul_transposed(&o->frame.axes, m3_identity().axis[k])));
        o->is_involved = is_loaded(o);
    }
    dn_pins_begin(films, time);
    dn_constraint_set_warm_start(films);
    films->kernels->begin_membrane(&films->membrane, films->positions, step);
    films->kernels->begin_bending(&films->bending, films->positions, step);
}

void dn_films_place_obstacles(dn_films *films)
{
    for (dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
        if (o->is_involved)
            dn_obstacle_place(o, films->dense, o->guess, films->dofs, films->x_iterate);
}

/* Sets each vertex's block to its drag per velocity. Each triangle is a flat plate in still air, at its
 * velocity at the start of the step. */
static void find_air_drag(const dn_films *films, wide (*blocks)[3])
{
    const dn_sheet *sheet = &films->sheet;
    memset(blocks, 0, (size_t)sheet->vertex_count * sizeof *blocks);
    for (int i = 0; i < sheet->triangle_count; i++) {
        const int *corners = sheet->triangles[i];
        const dn_film_def *def = &dn_film_of(sheet, corners[0])->def;
        vec3 cross =
                 dn_triangle_cross(v3_of(films->positions[corners[0]]), v3_of(films->positions[corners[1]]),
                                   v3_of(films->positions[corners[2]])),
             velocity = v3_of(films->velocities[corners[0]] + films->velocities[corners[1]] +
                              films->velocities[corners[2]]);
        /* The 36 is for half the density, a third of half of twice_area, and the mean of three velocities. */
        double twice_area = v3_length(cross) + 1e-100, scale = def->air_density / 36;
        double along = scale * twice_area * def->tangential_drag * v3_length(velocity),
               across = scale * def->normal_drag * fabs(v3_dot(velocity, cross));
        for (int k = 0; k < 3; k++) {
            wide column = wide_of(v3_mul_add(v3_scale(m3_identity().axis[k], along), cross,
                                             (across - along) * cross.at[k] / (twice_area * twice_area)));
            for (int corner = 0; corner < 3; corner++)
                blocks[corners[corner]][k] += column;
        }
    }
}

void dn_films_find_inertia(const dn_films *films, vec3 gravity, wide (*inertias)[3], wide *inertial_forces)
{
    double rate = 1 / films->step;
    find_air_drag(films, inertias);
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        double mass = dn_vertex_mass(&films->sheet, i);
        for (int k = 0; k < 3; k++)
            inertias[i][k] = (inertias[i][k] + wide_of(m3_identity().axis[k]) * (mass * rate)) * rate;
        inertial_forces[i] = (wide_of(gravity) + films->velocities[i] * rate) * mass;
        films->x_iterate[i] = films->positions[i] + films->velocities[i] * films->step;
    }
    for (const dn_pin *pin = films->pins; pin < films->pins + films->pin_count; pin++)
        if (pin->holds)
            films->x_iterate[pin->vertex] =
                films->positions[pin->vertex] + wide_of(v3_sub(dn_pin_goal(pin), pin->start));
}

void dn_films_begin_obstacle_forces(const dn_films *films, double *forces)
{
    memset(forces, 0, (size_t)films->dof_count * sizeof(double));
    for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++) {
        if (!o->is_involved)
            continue;
        dn_obstacle_add_hessian_product(o, films->step, films->dofs, forces);
        for (int i = 0; i < o->count; i++) {
            forces[o->offset + i] = -forces[o->offset + i] - o->load[i];
            o->generalized_forces[i] = 0;
        }
    }
}

void dn_films_end_obstacle_forces(const dn_films *films, double *forces)
{
    for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
        if (o->is_involved)
            dn_obstacle_gather(o, films->dense, forces + o->offset);
}

static void add_wrench(dn_wrench *wrench, vec3 force, vec3 lever)
{
    wrench->force = v3_add(wrench->force, force);
    wrench->torque = v3_add(wrench->torque, v3_cross(lever, force));
}

static void accumulate_wrench(const dn_films *films, const dn_film_constraint *constraint, double weight)
{
    vec3 force = v3_scale(dn_constraint_total_force(constraint), weight), opposite = v3_scale(force, -1);
    int film = films->sheet.film_of[constraint->vertices[0]];
    dn_film_stats *stats = &films->film_stats[film];
    const dn_attachment *attachment = &constraint->attachments[1];
    if (constraint->kind == DN_CONSTRAINT_PIN)
        stats->pin_force = v3_add(stats->pin_force, force);
    else if (constraint->kind == DN_CONSTRAINT_CONTACT)
        stats->contact_count++;
    if (attachment->obstacle)
        add_wrench(dn_wrench_of(films, film, (int)(attachment->obstacle - films->obstacles)), opposite,
                   attachment->lever);
    int other = films->sheet.film_of[constraint->vertices[constraint->count - 1]];
    if (other == film)
        return;
    films->film_stats[other].contact_count++;
    add_wrench(dn_wrench_of(films, film, films->obstacle_count + other), opposite, constraint->point);
    add_wrench(dn_wrench_of(films, other, films->obstacle_count + film), force, constraint->point);
}

void dn_films_commit(dn_films *films, double weight)
{
    int kept = 0;
    for (int i = 0; i < films->sheet.film_count; i++)
        films->film_stats[i].contact_count = 0;
    for (dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
        if (o->is_involved) {
            memset(o->generalized_forces, 0, (size_t)o->count * sizeof(double));
            memset(o->load, 0, (size_t)o->count * sizeof(double));
        }
    for (const dn_film_constraint *c = films->constraints.items;
         c < films->constraints.items + films->constraints.count; c++) {
        if (c->kind == DN_CONSTRAINT_SUPPORT ||
            (c->kind == DN_CONSTRAINT_CONTACT && c->cache->now.normal_force == 0))
            continue;
        if (c->kind == DN_CONSTRAINT_CONTACT)
            films->contact_forces[kept++] = c->cache->now;
        if (dn_attachment_has_dofs(&c->attachments[1]))
            dn_attachment_apply_force(&c->attachments[1], v3_scale(dn_constraint_total_force(c), -1));
        accumulate_wrench(films, c, weight);
    }
    films->stats->contact_count = kept;
    for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
        if (o->is_involved)
            dn_obstacle_gather(o, films->dense, o->load);
}
