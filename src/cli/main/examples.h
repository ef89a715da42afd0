/* The meshes of `dunnage demo`, made by turning and sweeping outlines. */
#ifndef DN_CLI_MAIN_EXAMPLES_H
#define DN_CLI_MAIN_EXAMPLES_H

#include "formats/text/writer.h"

/* Each writes the body of an OBJ file with named parts, in metres. */
void put_mug(dn_writer *out);
void put_rotated_channel(dn_writer *out);
void put_whisk(dn_writer *out);

#endif
