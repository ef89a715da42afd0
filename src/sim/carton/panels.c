/* The stiffness matrix of a carton's plates and creases, and the residual flexibility of its faces. */
#include "sim/carton/panels.h"

#include <stddef.h>

enum {
    RESIDUAL_WAVES = 24
};

typedef struct wave {
    double along[2];  /* wave numbers, 1/m */
    double stiffness; /* pressure per deflection, N/m3 */
    double bent;      /* the fraction of the slope that is bending, and so turns a crease */
} wave;

/* One term of Navier's series for an orthotropic plate, in series with the flutes' transverse shear. */
static wave wave_of(const dn_carton_def *def, int face, int m, int n)
{
    double a = (m + 1) * DN_PI / def->sides[dn_face_axis(face, 0)],
           b = (n + 1) * DN_PI / def->sides[dn_face_axis(face, 1)];
    double a2 = a * a, b2 = b * b;
    double bending = def->d11 * a2 * a2 + 2 * (def->d12 + 2 * def->d66) * a2 * b2 + def->d22 * b2 * b2;
    double shear = def->shear_stiffness[0] * a2 + def->shear_stiffness[1] * b2;
    double bent = def->transverse_shear ? shear / (shear + bending) : 1;
    return (wave){{a, b}, bending * bent, bent};
}

static double face_area(const dn_carton_def *def, int face)
{
    return def->sides[dn_face_axis(face, 0)] * def->sides[dn_face_axis(face, 1)];
}

/* Fills the slopes across the edge that `face` shares with `other`, for the modes with wave `along` along
 * it. */
static void edge_slopes(const dn_carton_def *def, int face, int other, int along, ptrdiff_t *indices,
                        double *slopes)
{
    int across = dn_face_axis(face, 0) == other / 2 ? 0 : 1;
    for (int k = 0; k < def->modes; k++) {
        int m = across == 0 ? k : along, n = across == 0 ? along : k;
        wave w = wave_of(def, face, m, n);
        indices[k] = (face * def->modes + m) * def->modes + n;
        slopes[k] = w.along[across] * w.bent * (other % 2 == 0 && k % 2 == 1 ? -1 : 1);
    }
}

/* A crease is a rotational spring. The angle between two faces opens by the sum of their slopes. */
static void add_crease(const dn_carton_def *def, int face, int other, double *stiffness)
{
    ptrdiff_t count = DN_FACES * def->modes * def->modes, indices[2 * DN_MAX_WAVES];
    double slopes[2 * DN_MAX_WAVES], length = def->sides[3 - face / 2 - other / 2];
    for (int along = 0; along < def->modes; along++) {
        edge_slopes(def, face, other, along, indices, slopes);
        edge_slopes(def, other, face, along, indices + def->modes, slopes + def->modes);
        for (int i = 0; i < 2 * def->modes; i++)
            for (int k = 0; k < 2 * def->modes; k++)
                stiffness[indices[i] * count + indices[k]] +=
                    def->crease_stiffness * length / 2 * slopes[i] * slopes[k];
    }
}

void dn_panel_stiffness(const dn_carton_def *def, double *stiffness)
{
    int each = def->modes * def->modes;
    ptrdiff_t count = DN_FACES * each;
    for (int i = 0; i < count; i++)
        stiffness[i * (count + 1)] = wave_of(def, i / each, i % each / def->modes, i % def->modes).stiffness *
                                     face_area(def, i / each) / 4;
    for (int face = 0; face < DN_FACES; face++)
        for (int other = face / 2 * 2 + 2; other < DN_FACES; other++)
            add_crease(def, face, other, stiffness);
}

/* Sums the compliance of the truncated modes, averaged over the face. A ring load excites each by J0(k r). */
double dn_residual_flexibility(const dn_carton_def *def, int face, double radius)
{
    double compliance = 0;
    for (int m = 0; def->modes > 0 && m < RESIDUAL_WAVES; m++) {
        for (int n = m < def->modes ? def->modes : 0; n < RESIDUAL_WAVES; n++) {
            wave w = wave_of(def, face, m, n);
            double weight = j0(radius * sqrt(w.along[0] * w.along[0] + w.along[1] * w.along[1]));
            compliance += weight * weight / (face_area(def, face) * w.stiffness);
        }
    }
    return compliance;
}
