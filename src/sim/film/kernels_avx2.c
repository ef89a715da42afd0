/* The films' kernels, compiled for AVX2. */
#include "sim/film/kernels.h"

#ifdef __AVX2__
#include "sim/film/kernels_impl.h"
#endif

const dn_film_kernels *dn_film_kernels_avx2(void)
{
#ifdef __AVX2__
    return &kernels;
#else
    return NULL;
#endif
}
