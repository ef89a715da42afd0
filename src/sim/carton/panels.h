/* A carton's six faces as simply supported orthotropic plates, joined by creases (a Rayleigh-Ritz model).
 *
 * The deflection of face f is the sum of q[f][m][n] sin((m + 1) pi u) sin((n + 1) pi v), where u and v run
 * from 0 to 1 along its two axes. Positions are from the middle of the box. */
#ifndef DN_SIM_CARTON_PANELS_H
#define DN_SIM_CARTON_PANELS_H

#include <dunnage/carton.h>

#include "core/base/assert.h"
#include "core/math/vec3.h"

enum {
    DN_FACES = 6,
    DN_MAX_WAVES = 9,
    DN_MAX_FACE_MODES = DN_MAX_WAVES * DN_MAX_WAVES,
    DN_MAX_MODES = DN_FACES * DN_MAX_FACE_MODES
};

static inline int dn_face_axis(int face, int which)
{
    return which == 0 ? face / 2 == 0 : face / 2 == 2 ? 1 : 2;
}

static inline double dn_face_sign(int face)
{
    return face % 2 ? -1 : 1;
}

static inline vec3 dn_face_normal(int face)
{
    vec3 normal = v3(0, 0, 0);
    normal.at[face / 2] = dn_face_sign(face);
    return normal;
}

static inline vec3 dn_face_point(vec3 sides, int face, double u, double v)
{
    vec3 point = v3_scale(dn_face_normal(face), sides.at[face / 2] / 2);
    point.at[dn_face_axis(face, 0)] = (u - 0.5) * sides.at[dn_face_axis(face, 0)];
    point.at[dn_face_axis(face, 1)] = (v - 0.5) * sides.at[dn_face_axis(face, 1)];
    return point;
}

/* Numbers the points on the outside of a lattice, layer by layer. */
static inline int dn_face_lattice_index(const int cells[3], int face, int column, int row)
{
    int at[3], width = cells[0] + 1, layer = width * (cells[1] + 1), round = 2 * (cells[0] + cells[1]);
    at[face / 2] = face % 2 ? 0 : cells[face / 2];
    at[dn_face_axis(face, 0)] = column;
    at[dn_face_axis(face, 1)] = row;
    if (at[2] == 0 || at[2] == cells[2])
        return (at[2] == 0 ? 0 : layer + (cells[2] - 1) * round) + at[1] * width + at[0];
    int ring = at[1] == 0          ? at[0]
               : at[1] == cells[1] ? width + 2 * (cells[1] - 1) + at[0]
                                   : width + 2 * (at[1] - 1) + (at[0] > 0);
    return layer + (at[2] - 1) * round + ring;
}

/* Holds sin(k pi t) and cos(k pi t) for k from 1, with t clamped from 0 to 1. */
typedef struct dn_sine_table {
    double sine[DN_MAX_WAVES], cosine[DN_MAX_WAVES];
} dn_sine_table;

/* Taylor series of sin(pi x) and cos(pi x) for |x| <= 1/2, good to 1e-11. They take doubles or wides. */
#define DN_SINE_PI(x, x2)                                                                                    \
    ((x) *                                                                                                   \
     (3.141592653589793 +                                                                                    \
      (x2) * (-5.167712780049970 +                                                                           \
              (x2) * (2.550164039877345 + (x2) * (-0.5992645293207921 +                                      \
                                                  (x2) * (0.08214588661112823 +                              \
                                                          (x2) * (-0.007370430945714350 +                    \
                                                                  (x2) * (4.663028057676126e-4 -             \
                                                                          (x2)*2.191535344783022e-5))))))))
#define DN_COSINE_PI(x2)                                                                                     \
    (1 + (x2) * (-4.934802200544679 +                                                                        \
                 (x2) * (4.058712126416768 +                                                                 \
                         (x2) * (-1.335262768854589 +                                                        \
                                 (x2) * (0.2353306303588932 +                                                \
                                         (x2) * (-0.02580689139001406 +                                      \
                                                 (x2) * (0.001929574309403923 +                              \
                                                         (x2) * (-1.046381049248457e-4 +                     \
                                                                 (x2)*4.303069587032947e-6))))))))

static inline void dn_sine_table_at(double t, int count, dn_sine_table *waves)
{
    DN_ASSERT(count <= DN_MAX_WAVES);
    double x = dn_clamp(t, 0, 1) - 0.5, x2 = x * x, sine = DN_COSINE_PI(x2), cosine = -DN_SINE_PI(x, x2);
    waves->sine[0] = sine;
    waves->cosine[0] = cosine;
    for (int k = 1; k < count; k++) {
        waves->sine[k] = waves->sine[k - 1] * cosine + waves->cosine[k - 1] * sine;
        waves->cosine[k] = waves->cosine[k - 1] * cosine - waves->sine[k - 1] * sine;
    }
}

/* Fills the stiffness matrix over all q. `def` must be resolved. */
void dn_panel_stiffness(const dn_carton_def *def, double *stiffness);

/* Returns the residual flexibility (static correction) under a ring of this radius, in m/N. It is the
 * compliance of the truncated modes, and acts in series with a cup's lip. */
double dn_residual_flexibility(const dn_carton_def *def, int face, double radius);

#endif
