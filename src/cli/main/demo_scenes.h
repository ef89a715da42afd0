/* The scene files of `dunnage demo`. */
#ifndef DN_CLI_MAIN_DEMO_SCENES_H
#define DN_CLI_MAIN_DEMO_SCENES_H

#include "formats/text/writer.h"

/* 24 cups carry 2 kg. */
void put_holding_pick(dn_writer *out);

/* 8 cups lift 6 kg, 50 mm from its middle. */
void put_peeling_pick(dn_writer *out);

/* A 50 um sheet falls over a sharp box: examples/scenes/film_drape.json. */
void put_drape(dn_writer *out);

#endif
