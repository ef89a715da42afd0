/* Finite-difference Jacobians on an adaptive stencil. */
#include "study/calibrate/jacobian.h"

#include "core/math/dense.h"

#define VISIBLE 0.02 /* the fraction of the cost by which a step should change the residuals */

void dn_stencil_reset(dn_stencil *stencil, int count)
{
    stencil->axes = (dn_fit_matrix){0};
    for (int i = 0; i < count; i++) {
        stencil->axes.at[i][i] = 1;
        stencil->steps[i] = stencil->lengths.high;
    }
}

static dn_point stepped(dn_point point, const double *axis, double step, int count)
{
    for (int i = 0; i < count; i++)
        point.at[i] += step * axis[i];
    return point;
}

static double overstep(const dn_model *model, dn_point point)
{
    double sum = 0;
    for (int i = 0; i < model->count; i++) {
        dn_range bounds = dn_fit_range(&model->unknowns[i]);
        sum += fabs(point.at[i] - dn_clamp(point.at[i], bounds.low, bounds.high));
    }
    return sum;
}

void dn_find_jacobian(dn_fit_problem *misfit, const dn_stencil *stencil, const dn_trial *from,
                      const double *residuals, double sign, double *jacobian)
{
    const dn_model *model = misfit->model;
    int count = model->count;
    double steps[DN_MAX_FITTED];
    for (int k = 0; k < count; k++) {
        dn_point ahead = stepped(from->point, stencil->axes.at[k], sign * stencil->steps[k], count),
                 behind = stepped(from->point, stencil->axes.at[k], -sign * stencil->steps[k], count);
        bool is_blocked = overstep(model, ahead) > overstep(model, behind) + 0.1 * stencil->steps[k];
        stencil->probes[k].point = is_blocked ? behind : ahead;
        steps[k] = (is_blocked ? -sign : sign) * stencil->steps[k];
    }
    dn_run_trials(misfit, stencil->probes, count);
    size_t rows = (size_t)misfit->row_count;
    for (int k = 0; k < count; k++)
        dn_residual_derivative(misfit, from, residuals, &stencil->probes[k], steps[k],
                               jacobian + (size_t)k * rows);
    for (size_t row = 0; row < rows; row++) {
        dn_point own = {0};
        for (int k = 0; k < count; k++)
            for (int i = 0; i < count; i++)
                own.at[i] += stencil->axes.at[k][i] * jacobian[(size_t)k * rows + row];
        for (int i = 0; i < count; i++)
            jacobian[(size_t)i * rows + row] = isnan(own.at[i]) ? 0 : own.at[i];
    }
}

dn_fit_matrix dn_normal_matrix(const dn_fit_problem *misfit, const double *a, const double *b)
{
    size_t rows = (size_t)misfit->row_count, count = (size_t)misfit->model->count;
    dn_fit_matrix normal_matrix = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++) {
            double sum = 0;
            for (size_t row = 0; row < rows - count; row++)
                sum += a[i * rows + row] * b[j * rows + row];
            normal_matrix.at[i][j] += sum / 2;
            normal_matrix.at[j][i] += sum / 2;
        }
    }
    return normal_matrix;
}

dn_fit_matrix dn_fit_matrix_eigen(const dn_fit_matrix *symmetric, int count, double *values)
{
    double flat[DN_MAX_FITTED * DN_MAX_FITTED] = {0}, rows[DN_MAX_FITTED * DN_MAX_FITTED];
    for (int i = 0; i < count * count; i++)
        flat[i] = symmetric->at[i / count][i % count];
    dn_symmetric_eigen(flat, count, rows);
    dn_fit_matrix vectors = {0};
    for (int i = 0; i < count * count; i++)
        vectors.at[i / count][i % count] = rows[i];
    for (int i = 0; i < count; i++)
        values[i] = flat[i * count + i];
    return vectors;
}

void dn_stencil_adapt(dn_stencil *stencil, const dn_fit_matrix *normal_matrix, int count, double cost)
{
    double values[DN_MAX_FITTED];
    stencil->axes = dn_fit_matrix_eigen(normal_matrix, count, values);
    for (int k = 0; k < count; k++)
        stencil->steps[k] = dn_clamp(sqrt((VISIBLE * cost + 1) / dn_max(values[k], 1e-9)),
                                     stencil->lengths.low, stencil->lengths.high);
}
