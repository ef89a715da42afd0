/* Evaluates a face's deflection from its sine series, and fits modal amplitudes to a deflection. */
#include "sim/carton/deflection.h"

#include "core/math/warp.h"

#include <string.h>

double dn_face_sample(const dn_modes *modes, int face, const double *q, vec3 point, vec3 *gradient)
{
    int first = dn_face_axis(face, 0), second = dn_face_axis(face, 1), waves = modes->waves;
    double per_first = 1 / modes->sides.at[first], per_second = 1 / modes->sides.at[second], deflection = 0,
           du = 0, dv = 0;
    dn_sine_table u, v;
    dn_sine_table_at(point.at[first] * per_first + 0.5, waves, &u);
    dn_sine_table_at(point.at[second] * per_second + 0.5, waves, &v);
    for (int m = 0; m < waves; m++, q += waves) {
        double row = 0, row_slope = 0;
        for (int n = 0; n < waves; n++) {
            row += q[n] * v.sine[n];
            row_slope += q[n] * (n + 1) * v.cosine[n];
        }
        deflection += u.sine[m] * row;
        du += (m + 1) * u.cosine[m] * row;
        dv += u.sine[m] * row_slope;
    }
    *gradient = v3(0, 0, 0);
    gradient->at[first] = DN_PI * per_first * du;
    gradient->at[second] = DN_PI * per_second * dv;
    return deflection;
}

void dn_face_shape_values(const dn_modes *modes, int face, vec3 point, double scale, double *values)
{
    dn_sine_table along[2];
    for (int which = 0; which < 2; which++) {
        int axis = dn_face_axis(face, which);
        dn_sine_table_at(point.at[axis] * (1 / modes->sides.at[axis]) + 0.5, modes->waves, &along[which]);
    }
    for (int m = 0; m < modes->waves; m++)
        for (int n = 0; n < modes->waves; n++)
            *values++ = along[0].sine[m] * along[1].sine[n] * scale;
}

double dn_face_peak(const dn_modes *modes, const double *q)
{
    int waves = modes->waves, lines = 2 * waves - 1;
    double peak = 0;
    DN_EACH_ROW (i, lines) {
        double row[DN_MAX_WAVES];
        for (int n = 0; n < waves; n++) {
            row[n] = 0;
            for (int m = 0; m < waves; m++)
                row[n] += q[m * waves + n] * modes->grid_sines[i * waves + m];
        }
        DN_EACH_COLUMN (k, lines)
            peak = dn_max(peak, fabs(dn_dot(row, modes->grid_sines + k * waves, waves)));
    }
    return dn_warp_max(peak);
}

static double norm2(const dn_dense_kernels *dense, const double *vector, int count)
{
    double sum = 0;
    dense->multiply(vector, 1, count, vector, &sum);
    return sum;
}

/* Solves by conjugate gradients on the normal equations, which needs no allocation. The modes are
 * mass-normalised, so their norms differ only as the faces' masses do. */
void dn_modes_fit(const dn_modes *modes, const dn_dense_kernels *dense, double *q, double *amplitudes)
{
    int count = modes->count;
    const double *shapes = dn_face_shapes(modes, 0);
    double direction[DN_MAX_MODES] = {0}, gradient[DN_MAX_MODES], image[DN_MAX_MODES];
    double tolerance = 1e-24 * norm2(dense, q, count), before = INFINITY;
    memset(amplitudes, 0, (size_t)count * sizeof *amplitudes);
    for (int step = 0; step < 10 * count && norm2(dense, q, count) > tolerance; step++) {
        memset(gradient, 0, (size_t)count * sizeof *gradient);
        dense->add_transposed(shapes, count, count, q, gradient);
        double now = norm2(dense, gradient, count);
        for (int i = 0; i < count; i++)
            direction[i] = gradient[i] + now / before * direction[i];
        dense->multiply(shapes, count, count, direction, image);
        double length = now / norm2(dense, image, count);
        if (!isfinite(length))
            break;
        for (int i = 0; i < count; i++) {
            amplitudes[i] += length * direction[i];
            q[i] -= length * image[i];
        }
        before = now;
    }
}
