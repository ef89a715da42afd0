/* The kernels of Vertex Block Descent, compiled for AVX2. */
#include "sim/film/vbd/kernels.h"

#ifdef __AVX2__
#include "sim/film/vbd/kernels_impl.h"
#endif

const dn_vbd_kernels *dn_vbd_kernels_avx2(void)
{
#ifdef __AVX2__
    return &kernels;
#else
    return NULL;
#endif
}
