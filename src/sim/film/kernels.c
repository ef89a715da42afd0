/* The films' portable kernels, and the choice of instruction set. */
#include "sim/film/kernels_impl.h"

const dn_film_kernels *dn_film_kernels_plain(void)
{
    return &kernels;
}

const dn_film_kernels *dn_film_kernels_best(void)
{
    return dn_cpu_has_avx2() && dn_film_kernels_avx2() ? dn_film_kernels_avx2() : dn_film_kernels_plain();
}
