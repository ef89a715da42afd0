/* What the verb of one clause asks of the mesh. */
#ifndef DN_COLLIDERS_PROMPT_ACTIONS_H
#define DN_COLLIDERS_PROMPT_ACTIONS_H

#include "colliders/prompt/intents.h"

typedef struct dn_prompt_reader {
    dn_context *context;
    const char *prompt;
    const dn_clause *clause;
    const dn_phrase *theme, *goal, *source, *with;
    bool is_mesh_guessed;
    DN_LIST(dn_intent) found; /* in this clause */
    dn_parsed_prompt parsed;
} dn_prompt_reader;

/* Quotes a span of the prompt on one line, cut only between UTF-8 characters. */
const char *dn_quote_prompt(const dn_prompt_reader *r, int start, int end);

/* Both add to `found`. */
dn_intent *dn_add_intent(dn_prompt_reader *r, dn_intent_kind kind, const dn_phrase *part,
                         const dn_phrase *partner);
void dn_read_action(dn_prompt_reader *r);

#endif
