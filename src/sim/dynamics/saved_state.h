/* The saved form of a world's state: a header, each carton's bending in its faces' coordinates, then the
 * doubles as the machine holds them. */
#ifndef DN_SIM_DYNAMICS_SAVED_STATE_H
#define DN_SIM_DYNAMICS_SAVED_STATE_H

#include <dunnage/world.h>

typedef struct dn_state_header {
    uint64_t magic, version, layout;
    uint64_t count, checksum; /* of the doubles that follow */
} dn_state_header;

uint64_t dn_state_checksum(const char *bytes, size_t count);

/* Whether each count and index among the `count` doubles of a state is one that this world could hold. They
 * need not be aligned, and must reach at least to the contacts. */
bool dn_state_is_possible(const dn_world *world, const char *doubles, size_t count);

#endif
