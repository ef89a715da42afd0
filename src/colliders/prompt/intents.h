/* The intents of a prompt: what it asks of the mesh. Parsing uses the mesh's names, and none of its
 * geometry. */
#ifndef DN_COLLIDERS_PROMPT_INTENTS_H
#define DN_COLLIDERS_PROMPT_INTENTS_H

#include "colliders/prompt/referents.h"

enum {
    DN_MAX_PROMPT_BYTES = 10000, /* bytes */
    DN_MAX_INTENTS = 32
};

typedef enum dn_intent_kind {
    DN_INTENT_GRASP,
    DN_INTENT_RECEIVE, /* something goes into it or through it */
    DN_INTENT_HANG,
    DN_INTENT_REST,
    DN_INTENT_SUPPORT, /* something is put on it */
    DN_INTENT_MOVE,    /* only its outline meets anything */
    DN_INTENT_TOUCH,   /* with no part: anywhere */
    DN_INTENT_AVOID
} dn_intent_kind;

typedef struct dn_intent {
    dn_intent_kind kind;
    const char *quote;
    dn_phrase part;    /* a part of the mesh; its term is none if the prompt leaves that open */
    dn_phrase partner; /* what goes in, the hook, or the finger */
    bool goes_through, is_close_fit, is_upside_down;
    bool is_implied;        /* dropped if the mesh has no part for it */
    bool is_precaution;     /* no words ask for it, but some might need it */
    double tolerance, play; /* m, or 0 */
    int sentence;
} dn_intent;

typedef struct dn_parsed_prompt {
    DN_LIST(dn_intent) intents;
    dn_texts notes, unused_words;
    const char *unknown_action; /* the quote of one that involves the mesh, or NULL */
} dn_parsed_prompt;

dn_parsed_prompt dn_parse_prompt(dn_context *context, const char *prompt, const dn_mesh_names *names);

#endif
