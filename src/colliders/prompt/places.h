/* Finds on a mesh the parts that a prompt speaks of. */
#ifndef DN_COLLIDERS_PROMPT_PLACES_H
#define DN_COLLIDERS_PROMPT_PLACES_H

#include "colliders/prompt/intents.h"
#include "colliders/task/plan.h"

typedef struct dn_named_region {
    dn_region region;  /* of no kind if the mesh has no such part */
    const char *words; /* its name and size, for people */
} dn_named_region;

typedef DN_LIST(const dn_part *) dn_part_choice;

/* Returns the main part of its kind, or NULL. */
const dn_part *dn_main_part(dn_context *context, dn_subject *subject, dn_part_kind kind);

dn_named_region dn_region_of_part(dn_context *context, const dn_subject *subject, const dn_part *part);

/* Selects the file's parts of that name, or else the detected ones. The phrase needs no head. */
dn_named_region dn_region_of_phrase(dn_context *context, dn_subject *subject, const dn_phrase *phrase);

/* Returns the openings that an intent to receive or to hang is about: one, or all of a kind, or none. */
dn_part_choice dn_choose_openings(dn_context *context, dn_subject *subject, const dn_intent *intent);

#endif
