/* The portable build of the geometry kernels, and the run-time dispatch to AVX2. */
#include "core/geometry/kernels_impl.h"

const dn_kernels *dn_kernels_plain(void)
{
    return &kernels;
}

const dn_kernels *dn_kernels_best(void)
{
    return dn_cpu_has_avx2() && dn_kernels_avx2() ? dn_kernels_avx2() : dn_kernels_plain();
}
