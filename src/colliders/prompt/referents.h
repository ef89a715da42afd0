/* Reference resolution: which phrases of a prompt mean the mesh or a part of it. */
#ifndef DN_COLLIDERS_PROMPT_REFERENTS_H
#define DN_COLLIDERS_PROMPT_REFERENTS_H

#include "colliders/prompt/clauses.h"

typedef struct dn_mesh_names {
    const char *object;
    char *const *parts;
    int part_count;
} dn_mesh_names;

/* Sets each phrase's `term` and `is_mesh`, and puts nouns in place of the pronouns that mean something else.
 * Returns the noun that was taken for the mesh though the names did not say so, or NULL. */
const dn_token *dn_resolve_references(dn_context *context, dn_clauses *clauses, const dn_mesh_names *names);

#endif
