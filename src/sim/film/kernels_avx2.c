#include "sim/film/kernels.h"

#ifdef __AVX2__
#include "sim/film/kernels_impl.h"
#endif

const dn_shell_kernels *dn_shell_avx2(void)
{
#ifdef __AVX2__
    return &kernels;
#else
    return NULL;
#endif
}
