/* A carton that is a closed film, stepped by Vertex Block Descent. Its object keeps only the frame of its
 * corners, which the shell sets after each substep. Shell i is film i. */
#ifndef DN_SIM_DYNAMICS_MESHED_CARTON_H
#define DN_SIM_DYNAMICS_MESHED_CARTON_H

#include "sim/dynamics/object.h"
#include "sim/film/films.h"

enum {
    DN_CORNERS = 8 /* bit k of a corner's number says that it is at the upper end of axis k */
};

typedef struct dn_carton_shell {
    dn_object *object;
    dn_carton_def def; /* resolved; its name is not kept */
    dn_films *films;
    int cells[3], first_vertex, vertex_count;
    vec3 inner; /* the sides of the mid-surface, m */

    /* The contents' mass matrix over the corners. On the floor, that moves them only along the floor. */
    int corners[DN_CORNERS];
    double contents[DN_CORNERS][DN_CORNERS];

    /* For each vertex. */
    double *columns; /* the mass of the contents that stand on it */
    wide *forces;    /* of loads and cups, in this substep */
    double *springs; /* the cups' stiffness, N/m */
    wide *earlier;   /* its target before the last sweep */

    /* During a substep. */
    double load; /* the sum of the sizes of those forces, N */
    vec3 gravity, origin;
    wide whirl; /* the spin's pull on the contents, beyond that on the floor under them, m/s2 */
    wide corner_pulls[DN_CORNERS];
    double inertia[DN_RIGID][DN_RIGID]; /* against a shift, and a turn about the origin, N/m */
    bool is_converged;
} dn_carton_shell;

/* The three vertices round a point of a face, and their weights. */
typedef struct dn_shell_spot {
    int vertices[3];
    double weights[3];
} dn_shell_spot;

static inline int dn_shell_vertex(const dn_carton_shell *shell, int face, int column, int row)
{
    return shell->first_vertex + dn_face_lattice_index(shell->cells, face, column, row);
}

/* How many cells a face has along its first or second axis. */
static inline int dn_shell_cells(const dn_carton_shell *shell, int face, int which)
{
    return shell->cells[dn_face_axis(face, which)];
}

/* A corner's share of the motion of a point in the carton's frame. */
static inline double dn_corner_share(const dn_carton_shell *shell, int corner, vec3 local)
{
    double share = 1;
    for (int k = 0; k < 3; k++)
        share *= 0.5 + (corner >> k & 1 ? 1 : -1) * local.at[k] / shell->inner.at[k];
    return share;
}

/* carton_shell.c. Points are in the carton's frame, and forces in the world's axes. */
dn_shell_spot dn_shell_spot_at(const dn_carton_shell *shell, int face, vec3 local);
double dn_shell_deflection(const dn_carton_shell *shell, const dn_transform *frame, int face,
                           const dn_shell_spot *spot);
double dn_shell_face_peak(const dn_carton_shell *shell, int face);
void dn_shell_push(dn_carton_shell *shell, vec3 force, vec3 local, int face); /* -1: on the corners */
void dn_shell_twist(dn_carton_shell *shell, vec3 torque);
void dn_shell_press(dn_carton_shell *shell, int face, double pressure);
void dn_shell_unload(const dn_carton_shell *shell);
void dn_shell_move_frame(const dn_carton_shell *shell);
double dn_shell_energy(const dn_carton_shell *shell);
void dn_shell_inflate(const dn_carton_shell *shell, double *vertices); /* from the mid-surface to the outer */

#endif
