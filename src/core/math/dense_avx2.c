#include "core/math/dense.h"

#include <stddef.h>

#ifdef __AVX2__
#include "core/math/dense_impl.h"
#endif

const dn_dense_kernels *dn_dense_avx2(void)
{
#ifdef __AVX2__
    return &dense_kernels;
#else
    return NULL;
#endif
}
