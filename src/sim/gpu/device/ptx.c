/* The lane primitives of an NVIDIA GPU, and its two kernels. A block is one warp, and has one world.
 * cmake/Ptx.cmake makes entries of the functions whose names end in _kernel. */
#include "sim/gpu/device/serve.h"

#define ALL_LANES 0xffffffffU

static inline int dn_warp_lane(void)
{
    int lane = __nvvm_read_ptx_sreg_tid_x();
    __builtin_assume(lane >= 0 && lane < DN_WARP);
    return lane;
}

/* Lanes that run the same statement on the same memory must do so in lockstep. A converged warp stays so
 * until a branch diverges, but NVIDIA does not guarantee that, so this traps if it has not. */
static inline void dn_warp_sync(void)
{
    __nvvm_bar_warp_sync(ALL_LANES);
    __asm__ volatile("{ .reg .b32 lanes; .reg .pred apart; activemask.b32 lanes;"
                     "  setp.ne.b32 apart, lanes, -1; @apart trap; }");
}

static inline double dn_warp_read(double value, int lane)
{
    typedef int halves __attribute__((vector_size(8)));
    halves given = (halves)(wide){value};
    return ((wide)(halves){__nvvm_shfl_sync_idx_i32(ALL_LANES, given[0], lane, DN_WARP - 1),
                           __nvvm_shfl_sync_idx_i32(ALL_LANES, given[1], lane, DN_WARP - 1)})[0];
}

static inline unsigned dn_warp_vote(bool is_true)
{
    return __nvvm_vote_ballot_sync(ALL_LANES, is_true);
}

void dn_step_kernel(dn_world *const *worlds, int steps)
{
    step_world(worlds[__nvvm_read_ptx_sreg_ctaid_x()], steps);
}

void dn_request_kernel(dn_world *const *worlds, dn_request request)
{
    int index = __nvvm_read_ptx_sreg_ctaid_x();
    serve_request(worlds[index], index, &request);
}
