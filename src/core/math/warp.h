/* The threads that step one world together: a warp on a GPU, and one thread on the CPU.
 *
 * Every lane of a warp runs all of the step, in lockstep and on the same values, except in the loops below,
 * whose turns are shared out. So that the lanes still agree afterwards, such a loop:
 *   - writes to the world's memory, and not to a variable from outside it, of which each lane has its own;
 *     a sum or an extreme is the exception, if the lanes' values are then combined;
 *   - has turns that do not depend on each other, and is not left by break or return;
 *   - calls nothing that shares out work itself, as the dense and the cup kernels do. */
#ifndef DN_CORE_MATH_WARP_H
#define DN_CORE_MATH_WARP_H

#include "core/math/vec3.h"

#include <stdbool.h>

#ifdef DN_DEVICE

/* DN_DEVICE is the count of lanes. gpu/ defines the four primitives. */
enum {
    DN_WARP = DN_DEVICE
};

static inline int dn_warp_lane(void);

/* Waits for all lanes, and makes what each has written visible to the others. */
static inline void dn_warp_sync(void);

/* The value that another lane gives to this same call, which all lanes make. */
static inline double dn_warp_read(double value, int lane);

/* Bit i is what lane i gives to this same call. */
static inline unsigned dn_warp_vote(bool is_true);

#else

enum {
    DN_WARP = 1
};

static inline int dn_warp_lane(void)
{
    return 0;
}

static inline void dn_warp_sync(void)
{
}

static inline double dn_warp_read(double value, int lane)
{
    (void)lane;
    return value;
}

static inline unsigned dn_warp_vote(bool is_true)
{
    return is_true;
}

#endif

/* The two ends of a shared loop. They return its first index, and the `false` that ends it. */
static inline int dn_warp_fork(void)
{
    dn_warp_sync();
    return dn_warp_lane();
}

static inline bool dn_warp_join(void)
{
    dn_warp_sync();
    return false;
}

/* Neighbouring lanes that take a row of a table, or a group of four cups. */
enum {
    DN_QUAD = DN_WARP < 4 ? 1 : 4
};

#define DN_EACH(i, count) for (int i = dn_warp_fork(); i < (count) || dn_warp_join(); i += DN_WARP)

/* A quad takes each row, and within it DN_EACH_COLUMN gives each of the quad's lanes its columns. */
#define DN_EACH_ROW(row, count)                                                                              \
    for (int row = dn_warp_fork() / DN_QUAD; row < (count) || dn_warp_join(); row += DN_WARP / DN_QUAD)
#define DN_EACH_COLUMN(column, count)                                                                        \
    for (int column = dn_warp_lane() % DN_QUAD; column < (count); column += DN_QUAD)

/* These two combine a value from each lane, and give all lanes the result. */
static inline double dn_warp_sum(double value)
{
    for (int bit = 1; bit < DN_WARP; bit *= 2)
        value += dn_warp_read(value, dn_warp_lane() ^ bit);
    return value;
}

static inline double dn_warp_max(double value)
{
    for (int bit = 1; bit < DN_WARP; bit *= 2)
        value = fmax(value, dn_warp_read(value, dn_warp_lane() ^ bit));
    return value;
}

static inline void dn_warp_copy(double *restrict to, const double *restrict from, int count)
{
    DN_EACH (i, count)
        to[i] = from[i];
}

static inline void dn_warp_zero(double *values, int count)
{
    DN_EACH (i, count)
        values[i] = 0;
}

#endif
