/* The portable kernels of Vertex Block Descent, and the choice of instruction set. */
#include "sim/film/vbd/kernels_impl.h"

const dn_vbd_kernels *dn_vbd_kernels_plain(void)
{
    return &kernels;
}

const dn_vbd_kernels *dn_vbd_kernels_best(void)
{
    return dn_cpu_has_avx2() && dn_vbd_kernels_avx2() ? dn_vbd_kernels_avx2() : dn_vbd_kernels_plain();
}
