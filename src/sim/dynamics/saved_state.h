/* The format of a saved state: a header, each carton's bending in face coordinates, and then the state vector
 * in the machine's byte order. */
#ifndef DN_SIM_DYNAMICS_SAVED_STATE_H
#define DN_SIM_DYNAMICS_SAVED_STATE_H

#include <dunnage/world.h>

typedef struct dn_state_header {
    uint64_t magic, version, layout;
    uint64_t count, checksum; /* of the doubles that follow */
} dn_state_header;

uint64_t dn_state_checksum(const char *bytes, size_t count);

#endif
