/* A carton that is a closed film, stepped by Vertex Block Descent. Its object keeps only the frame of its
 * corners, which the shell sets after each substep. Shell i is film i. */
#ifndef DN_SIM_DYNAMICS_MESHED_CARTON_H
#define DN_SIM_DYNAMICS_MESHED_CARTON_H

#include "sim/dynamics/object.h"
#include "sim/film/films.h"

enum {
    DN_CORNERS = 8 /* bit k of a corner's number says that it is at the upper end of axis k */
};

typedef struct dn_meshed_carton {
    dn_object *object;
    dn_carton_def def; /* resolved; its name is not kept */
    dn_films *films;
    int cells[3], first_vertex, vertex_count;
    vec3 inner; /* the sides of the mid-surface, m */

    /* The contents' mass matrix over the corners. On the floor, that moves them only along the floor. */
    int corners[DN_CORNERS];
    double contents[DN_CORNERS][DN_CORNERS];

    /* For each vertex. */
    double *contents_masses; /* the mass of the contents that stand on it */
    wide *forces;            /* of loads and cups, in this substep */
    double *springs;         /* the cups' stiffness, N/m */
    wide *previous;          /* its target before the last sweep */

    /* During a substep. */
    double load; /* the sum of the sizes of those forces, N */
    vec3 gravity, origin;
    wide centripetal; /* the spin's pull on the contents, beyond that on the floor under them, m/s2 */
    wide corner_forces[DN_CORNERS];
    double inertia[DN_RIGID][DN_RIGID]; /* against a shift, and a turn about the origin, N/m */
    bool is_converged;
} dn_meshed_carton;

/* The three vertices round a point of a face, and their weights. */
typedef struct dn_mesh_point {
    int vertices[3];
    double weights[3];
} dn_mesh_point;

static inline int dn_meshed_carton_vertex(const dn_meshed_carton *carton, int face, int column, int row)
{
    return carton->first_vertex + dn_face_lattice_index(carton->cells, face, column, row);
}

/* How many cells a face has along its first or second axis. */
static inline int dn_meshed_carton_cells(const dn_meshed_carton *carton, int face, int which)
{
    return carton->cells[dn_face_axis(face, which)];
}

/* A corner's share of the motion of a point in the carton's frame. */
static inline double dn_corner_weight(const dn_meshed_carton *carton, int corner, vec3 local)
{
    double weight = 1;
    for (int k = 0; k < 3; k++)
        weight *= 0.5 + (corner >> k & 1 ? 1 : -1) * local.at[k] / carton->inner.at[k];
    return weight;
}

/* carton_shell.c. Points are in the carton's frame, and forces in the world's axes. */
dn_mesh_point dn_meshed_carton_point_at(const dn_meshed_carton *carton, int face, vec3 local);
double dn_meshed_carton_deflection(const dn_meshed_carton *carton, const dn_transform *frame, int face,
                                   const dn_mesh_point *location);
double dn_meshed_carton_face_peak(const dn_meshed_carton *carton, int face);
void dn_meshed_carton_add_force(dn_meshed_carton *carton, vec3 force, vec3 local,
                                int face); /* -1: on the corners */
void dn_meshed_carton_add_torque(dn_meshed_carton *carton, vec3 torque);
void dn_meshed_carton_add_pressure(dn_meshed_carton *carton, int face, double pressure);
void dn_meshed_carton_clear_loads(const dn_meshed_carton *carton);
void dn_meshed_carton_fit_frame(const dn_meshed_carton *carton);
double dn_meshed_carton_energy(const dn_meshed_carton *carton);
void dn_meshed_carton_inflate(const dn_meshed_carton *carton,
                              double *vertices); /* from the mid-surface to the outer */

#endif
