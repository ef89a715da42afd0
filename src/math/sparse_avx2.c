#include "math/sparse.h"

#ifdef __AVX2__
#include "math/sparse_body.h"
#endif

const dn_sparse_kernels *dn_sparse_avx2(void)
{
#ifdef __AVX2__
    return &kernels;
#else
    return NULL;
#endif
}
