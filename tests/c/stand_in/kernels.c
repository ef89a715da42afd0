/* The device's code on the lanes of warp.h, in place of sim/gpu/device/ptx.c. It is compiled for each count
 * of lanes. */
#include "sim/gpu/device/serve.h"

#include "warp.h"

static inline int dn_warp_lane(void)
{
    return warp_lane;
}

static inline void dn_warp_sync(void)
{
    warp_meet(PRIMITIVE_SYNC, 0);
}

static inline double dn_warp_read(double value, int lane)
{
    return warp_meet(PRIMITIVE_READ, value)[lane];
}

static inline unsigned dn_warp_vote(bool is_true)
{
    const double *votes = warp_meet(PRIMITIVE_VOTE, is_true);
    unsigned bits = 0;
    for (int lane = 0; lane < DN_WARP; lane++)
        bits |= (unsigned)(votes[lane] != 0) << lane;
    return bits;
}

#define JOINED(name, lanes) name##lanes
#define FOR_LANES(name, lanes) JOINED(name, lanes)

static dn_world *world_of(int block, void *const *arguments)
{
    return (*(dn_world *const *const *)arguments[0])[block];
}

void FOR_LANES(step_kernel_, DN_DEVICE)(int block, void *const *arguments)
{
    step_world(world_of(block, arguments), *(const int *)arguments[1]);
}

void FOR_LANES(request_kernel_, DN_DEVICE)(int block, void *const *arguments)
{
    serve_request(world_of(block, arguments), block, arguments[1]);
}
