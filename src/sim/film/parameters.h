/* The tables of dn_film_def and dn_pin_def. A row's name is its key in a scene file. */
#ifndef DN_SIM_FILM_PARAMETERS_H
#define DN_SIM_FILM_PARAMETERS_H

#include <dunnage/film.h>

#include "sim/model/parameters.h"

enum {
    DN_MAX_FILM_VERTICES = 50000 /* in a world */
};

dn_table dn_film_table(void);
dn_table dn_film_material_table(void); /* under "material" */
dn_table dn_film_air_table(void);      /* under "air" */
dn_table dn_pin_table(void);
dn_table dn_adhesive_table(void);

/* Returns a validated copy with no DN_AUTO. The prefix is the film's. */
dn_adhesive_def dn_adhesive_def_resolve(dn_context *context, const dn_adhesive_def *theirs,
                                        const char *prefix);

/* Validates the def, and replaces each DN_AUTO but that of the compression. */
void dn_film_def_resolve(dn_context *context, dn_film_def *def, const char *prefix);

#endif
