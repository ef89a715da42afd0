/* Suction cups on a meshed carton. Each cup fits a plane to the face under its sectors, and loads the face
 * there. */
#include "sim/dynamics/meshed_carton_cups.h"

#include "sim/dynamics/meshed_carton.h"

/* Returns where a ray through a sector, along the cup's axis, hits the undeformed face. */
static vec3 sector_point(const dn_meshed_carton *carton, const dn_cups *cups, int cup, int face, int sector)
{
    const dn_cup_work *w = &cups->work[cup / DN_WIDE];
    int lane = cup % DN_WIDE;
    vec3 axis = wide3_at(&w->axis, lane),
         spoke = v3_mul_add(v3_scale(wide3_at(&w->across[0], lane), cups->radius * DN_SECTOR_COSINE(sector)),
                            wide3_at(&w->across[1], lane), cups->radius * DN_SECTOR_SINE(sector));
    return v3_add(v3_add(wide3_at(&w->hit, lane), carton->object->mass.centre),
                  v3_mul_add(spoke, axis, -spoke.at[face / 2] / axis.at[face / 2]));
}

/* Moves the cup's hit onto the bent face, and returns that face's normal. */
static vec3 deflect_under_cup(const dn_meshed_carton *carton, const dn_cups *cups, int cup, int face)
{
    dn_cup_work *w = &cups->work[cup / DN_WIDE];
    int lane = cup % DN_WIDE;
    vec3 out = dn_face_normal(face), axis = wide3_at(&w->axis, lane), spokes[2] = {0},
         middle = v3_add(wide3_at(&w->hit, lane), carton->object->mass.centre);
    double mean = 0;
    for (int j = 0; j < DN_SEAL_SECTORS; j++) {
        vec3 point = sector_point(carton, cups, cup, face, j);
        dn_carton_mesh_point location = dn_meshed_carton_point_at(carton, face, point);
        double deflection = dn_meshed_carton_deflection(carton, &carton->object->frame, face, &location);
        point = v3_mul_add(v3_sub(point, middle), out, deflection);
        mean += deflection / DN_SEAL_SECTORS;
        spokes[0] = v3_mul_add(spokes[0], point, DN_SECTOR_COSINE(j));
        spokes[1] = v3_mul_add(spokes[1], point, DN_SECTOR_SINE(j));
    }
    vec3 normal = v3_normalize(v3_cross(spokes[0], spokes[1]));
    double rise = mean * v3_dot(normal, out) / dn_max(-v3_dot(normal, axis), 0.1);
    w->heights[0].at[lane] -= rise;
    wide3_set_at(&w->hit, lane, v3_mul_add(wide3_at(&w->hit, lane), axis, -rise));
    return normal;
}

void dn_meshed_carton_linearize_cups(const dn_meshed_carton *carton, const dn_gripper *gripper,
                                     const dn_tool_view *tool, int face, double key)
{
    for (int group = 0; group < gripper->cups.groups; group++) {
        wide3_slot normals = {0};
        for (int lane = 0; lane < DN_WIDE; lane++)
            if (gripper->cups.work[group].key.at[lane] == key)
                wide3_set_at(&normals, lane,
                             deflect_under_cup(carton, &gripper->cups, group * DN_WIDE + lane, face));
        gripper->kernels->linearize_solid(&gripper->cups, tool, group, wide3_get(&normals), key);
    }
}

/* Spreads the cup's force and moments over its sectors, and from those to the vertices. */
static void add_cup_load(dn_meshed_carton *carton, const dn_cups *cups, int cup, int face)
{
    const dn_cup_work *w = &cups->work[cup / DN_WIDE];
    const wide_slot *rows = dn_cup_jacobian(cups, cup / DN_WIDE), *f = w->height_forces, *t = w->shear_forces;
    int lane = cup % DN_WIDE;
    vec3 push = v3(rows[0].at[lane], rows[3].at[lane], rows[6].at[lane]);
    double stiffness = dn_max(w->height_stiffness[0].at[lane], 0) + w->shear_stiffness.at[lane];
    for (int j = 0; j < DN_SEAL_SECTORS; j++) {
        double cosine = DN_SECTOR_COSINE(j), sine = DN_SECTOR_SINE(j);
        vec3 force = v3_scale(push, f[0].at[lane] + 2 * (f[1].at[lane] * cosine + f[2].at[lane] * sine));
        force = v3_mul_add(force, wide3_at(&w->across[0], lane), t[0].at[lane] - t[2].at[lane] * sine);
        force = v3_mul_add(force, wide3_at(&w->across[1], lane), t[1].at[lane] + t[2].at[lane] * cosine);
        force = m3_mul(&carton->object->frame.axes, force);
        dn_carton_mesh_point location =
            dn_meshed_carton_point_at(carton, face, sector_point(carton, cups, cup, face, j));
        for (int k = 0; k < 3; k++) {
            double weight = location.weights[k] / DN_SEAL_SECTORS;
            carton->forces[location.vertices[k] - carton->first_vertex] += wide_of(force) * weight;
            carton->springs[location.vertices[k] - carton->first_vertex] += stiffness * weight;
        }
    }
}

void dn_meshed_carton_add_cup_loads(dn_meshed_carton *carton, const dn_cups *cups, int face, double key)
{
    for (int cup = 0; cup < cups->count; cup++)
        if (cups->work[cup / DN_WIDE].key.at[cup % DN_WIDE] == key)
            add_cup_load(carton, cups, cup, face);
}
