/* A meshed carton: a closed film that Vertex Block Descent (VBD) steps. Its object keeps only the frame of
 * its corners, which is fitted to the mesh after each substep. Meshed carton i is film i. */
#ifndef DN_SIM_DYNAMICS_MESHED_CARTON_H
#define DN_SIM_DYNAMICS_MESHED_CARTON_H

#include "sim/dynamics/object.h"
#include "sim/film/films.h"

enum {
    DN_CORNERS = 8 /* Bit k of a corner's index is set at the upper end of axis k. */
};

typedef struct dn_meshed_carton {
    dn_object *object;
    dn_carton_def def; /* resolved, and without its name */
    dn_films *films;
    int cells[3], first_vertex, vertex_count;
    vec3 inner; /* the sides of the mid-surface, m */

    /* The consistent mass matrix of the contents, over the corners. Contents that stand on the floor load the
     * corners only in the floor's plane. */
    int corners[DN_CORNERS];
    double contents[DN_CORNERS][DN_CORNERS];

    /* These have one item for each vertex. */
    double *contents_masses; /* the mass of the contents that stand on the vertex, kg */
    wide *forces;            /* from loads and cups in this substep, N */
    double *springs;         /* the cups' stiffness, N/m */
    wide *previous;          /* the iterate before the last sweep */

    /* These are valid during a substep. */
    double load; /* the sum of the magnitudes of the applied forces, N */
    vec3 gravity, origin;
    wide centripetal; /* the contents' acceleration relative to the floor under them, m/s2 */
    wide corner_forces[DN_CORNERS];
    double inertia[DN_RIGID_DOFS][DN_RIGID_DOFS]; /* the inertial Hessian of rigid motion about `origin` */
    bool is_converged;
} dn_meshed_carton;

/* A point on the mesh, as three vertices and their barycentric weights. */
typedef struct dn_carton_mesh_point {
    int vertices[3];
    double weights[3];
} dn_carton_mesh_point;

static inline int dn_meshed_carton_vertex(const dn_meshed_carton *carton, int face, int column, int row)
{
    return carton->first_vertex + dn_face_lattice_index(carton->cells, face, column, row);
}

/* Returns how many cells a face has along its first or second axis. */
static inline int dn_meshed_carton_cells(const dn_meshed_carton *carton, int face, int which)
{
    return carton->cells[dn_face_axis(face, which)];
}

/* Returns a corner's trilinear weight at a point in the carton's frame. */
static inline double dn_corner_weight(const dn_meshed_carton *carton, int corner, vec3 local)
{
    double weight = 1;
    for (int k = 0; k < 3; k++)
        weight *= 0.5 + (corner >> k & 1 ? 1 : -1) * local.at[k] / carton->inner.at[k];
    return weight;
}

/* Points are in the carton's frame, and forces are in the world's axes. */
dn_carton_mesh_point dn_meshed_carton_point_at(const dn_meshed_carton *carton, int face, vec3 local);
double dn_meshed_carton_deflection(const dn_meshed_carton *carton, const dn_transform *frame, int face,
                                   const dn_carton_mesh_point *location);
double dn_meshed_carton_face_peak(const dn_meshed_carton *carton, int face);
void dn_meshed_carton_add_force(dn_meshed_carton *carton, vec3 force, vec3 local,
                                int face); /* -1 loads the corners */
void dn_meshed_carton_add_torque(dn_meshed_carton *carton, vec3 torque);
void dn_meshed_carton_add_pressure(dn_meshed_carton *carton, int face, double pressure);
void dn_meshed_carton_clear_loads(const dn_meshed_carton *carton);
void dn_meshed_carton_fit_frame(const dn_meshed_carton *carton);
double dn_meshed_carton_energy(const dn_meshed_carton *carton);
void dn_meshed_carton_inflate(const dn_meshed_carton *carton,
                              double *vertices); /* from the mid-surface to the outer surface */

#endif
