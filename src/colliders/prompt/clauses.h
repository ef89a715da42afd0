/* Parses a prompt's tokens into clauses, whose slots are semantic roles. */
#ifndef DN_COLLIDERS_PROMPT_CLAUSES_H
#define DN_COLLIDERS_PROMPT_CLAUSES_H

#include "colliders/prompt/words.h"

typedef struct dn_phrase {
    bool exists;
    bool is_pronoun; /* or left unsaid, as both are in "drop in" */
    dn_word_role determiner, rank;
    dn_token *head, *owner; /* as in "the mug's handle", "the handle of the mug" and "the mug handle" */
    dn_token *size, *length, *rank_word;
    bool size_is_radius;
    dn_part_term term; /* if it is a part of something */
    bool is_mesh;      /* or a part of it */
} dn_phrase;

typedef enum dn_slot {
    DN_SLOT_THEME, /* what is acted on: the object, or the subject of a passive */
    DN_SLOT_SUBJECT,
    DN_SLOT_GOAL,
    DN_SLOT_SOURCE,
    DN_SLOT_BY,
    DN_SLOT_WITH,
    DN_SLOTS
} dn_slot;

typedef struct dn_clause {
    dn_verb verb;
    dn_token *verb_word;
    dn_phrase slots[DN_SLOTS];
    dn_word_role preposition; /* the goal's preposition */
    dn_token *tolerance, *play;
    bool is_negated, is_upside_down;
    int sentence;
    int start, end; /* bytes of the prompt */
} dn_clause;

typedef DN_LIST(dn_clause) dn_clauses;

dn_clauses dn_parse_clauses(dn_context *context, dn_tokens *words);

static inline bool dn_phrase_is(const dn_phrase *phrase, dn_noun_kind kind)
{
    return phrase->head && phrase->head->is.noun && phrase->head->is.noun->kind == kind;
}

#endif
