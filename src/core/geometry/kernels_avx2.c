/* The AVX2 build of the geometry kernels. */
#include "core/geometry/kernels.h"

#include <stddef.h>

#ifdef __AVX2__
#include "core/geometry/kernels_impl.h"
#endif

const dn_kernels *dn_kernels_avx2(void)
{
#ifdef __AVX2__
    return &kernels;
#else
    return NULL;
#endif
}
