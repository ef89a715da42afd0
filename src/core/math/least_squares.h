/* Small weighted linear least squares, by the normal equations. */
#ifndef DN_CORE_MATH_MIN_SQUARES_H
#define DN_CORE_MATH_MIN_SQUARES_H

enum {
    DN_MAX_UNKNOWNS = 8
};

/* Set `count` and leave the rest zero. */
typedef struct dn_least_squares {
    int count;
    double products[DN_MAX_UNKNOWNS][DN_MAX_UNKNOWNS]; /* the lower triangle */
    double sums[DN_MAX_UNKNOWNS];
} dn_least_squares;

/* Asks that the dot product of `row` and the solution be `value`. */
static inline void dn_least_squares_add(dn_least_squares *fit, const double *row, double value, double weight)
{
    for (int i = 0; i < fit->count; i++) {
        for (int k = 0; k <= i; k++)
            fit->products[i][k] += weight * row[i] * row[k];
        fit->sums[i] += weight * row[i] * value;
    }
}

/* `damping` is added to the diagonal. An unknown that the rows do not settle is zero. It overwrites the
 * equations. */
static inline void dn_least_squares_solve(dn_least_squares *fit, double damping, double *solution)
{
    double inverses[DN_MAX_UNKNOWNS] = {0};
    for (int i = 0; i < fit->count; i++) {
        double pivot = fit->products[i][i] + damping;
        inverses[i] = pivot > 1e-12 ? 1 / pivot : 0;
        for (int row = i + 1; row < fit->count; row++) {
            double factor = fit->products[row][i] * inverses[i];
            for (int k = i + 1; k <= row; k++)
                fit->products[row][k] -= factor * fit->products[k][i];
            fit->sums[row] -= factor * fit->sums[i];
        }
    }
    for (int i = fit->count - 1; i >= 0; i--) {
        double rest = fit->sums[i];
        for (int row = i + 1; row < fit->count; row++)
            rest -= fit->products[row][i] * solution[row];
        solution[i] = rest * inverses[i];
    }
}

#endif
