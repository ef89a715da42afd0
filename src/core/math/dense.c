#ifdef DN_DEVICE
#include "core/math/dense_warp.h"
#else
#include "core/math/dense_impl.h"
#endif

enum {
    MAX_SWEEPS = 60
};

const dn_dense_kernels *dn_dense_plain(void)
{
    return &dense_kernels;
}

const dn_dense_kernels *dn_dense_best(void)
{
    return dn_cpu_has_avx2() && dn_dense_avx2() ? dn_dense_avx2() : dn_dense_plain();
}

static void rotate_pairs(double *a, double *b, int count, ptrdiff_t stride, double cosine, double sine)
{
    for (ptrdiff_t i = 0; i < count * stride; i += stride) {
        double first = a[i], second = b[i];
        a[i] = cosine * first - sine * second;
        b[i] = sine * first + cosine * second;
    }
}

void dn_symmetric_eigen(double *matrix, int count, double *vectors)
{
    ptrdiff_t n = count;
    for (ptrdiff_t i = 0; i < n * n; i++)
        vectors[i] = i % (n + 1) == 0;
    bool turned = true;
    for (int sweep = 0; turned && sweep < MAX_SWEEPS; sweep++) {
        turned = false;
        for (ptrdiff_t p = 0; p < n; p++) {
            for (ptrdiff_t q = p + 1; q < n; q++) {
                double off = matrix[p * n + q], pp = matrix[p * n + p], qq = matrix[q * n + q];
                if (!(off * off > 1e-24 * fabs(pp * qq)))
                    continue;
                double ratio = (qq - pp) / (2 * off),
                       tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(1 + ratio * ratio));
                double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
                rotate_pairs(matrix + p * n, matrix + q * n, count, 1, cosine, sine);
                rotate_pairs(matrix + p, matrix + q, count, n, cosine, sine);
                rotate_pairs(vectors + p * n, vectors + q * n, count, 1, cosine, sine);
                matrix[p * n + q] = matrix[q * n + p] = 0;
                turned = true;
            }
        }
    }
}
