#include "core/math/sparse.h"

#ifdef __AVX2__
#include "core/math/sparse_impl.h"
#endif

const dn_sparse_kernels *dn_sparse_avx2(void)
{
#ifdef __AVX2__
    return &kernels;
#else
    return NULL;
#endif
}
