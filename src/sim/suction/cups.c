/* Compiles the portable cup kernels, and picks the best set at run time. */
#include "sim/suction/cups_leak_impl.h"

const dn_cup_kernels *dn_cup_kernels_plain(void)
{
    return &cup_kernels;
}

const dn_cup_kernels *dn_cup_kernels_best(void)
{
    return dn_cpu_has_avx2() && dn_cup_kernels_avx2() ? dn_cup_kernels_avx2() : dn_cup_kernels_plain();
}
