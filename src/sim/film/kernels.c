#include "sim/film/kernels_impl.h"

const dn_shell_kernels *dn_shell_plain(void)
{
    return &kernels;
}

const dn_shell_kernels *dn_shell_best(void)
{
    return dn_cpu_has_avx2() && dn_shell_avx2() ? dn_shell_avx2() : dn_shell_plain();
}
