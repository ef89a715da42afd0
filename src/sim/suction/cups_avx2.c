/* Compiles the cup kernels for AVX2. */
#include "sim/suction/cups.h"

#include <stddef.h>

#ifdef __AVX2__
#include "sim/suction/cups_leak_impl.h"
#endif

const dn_cup_kernels *dn_cup_kernels_avx2(void)
{
#ifdef __AVX2__
    return &cup_kernels;
#else
    return NULL;
#endif
}
