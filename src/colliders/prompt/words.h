/* Splits a prompt into words, set phrases, sizes and punctuation. */
#ifndef DN_COLLIDERS_PROMPT_WORDS_H
#define DN_COLLIDERS_PROMPT_WORDS_H

#include "colliders/prompt/lexicon.h"
#include "core/base/text.h"

typedef struct dn_token {
    const char *text; /* as dn_lexicon_find takes it */
    int start, end;   /* bytes of the prompt */
    dn_lexical_entry is;
    bool is_possessive; /* it ended in 's */
    bool used;
    bool names_mesh;
    double sizes[3]; /* m */
    int size_count;
} dn_token;

/* The last token is always a full stop. */
typedef DN_LIST(dn_token) dn_tokens;

dn_tokens dn_tokenize(dn_context *context, const char *prompt);

/* Returns the runs of letters in a name such as "DishRack_02", in lower case. */
dn_texts dn_split_name(dn_context *context, const char *name);

#endif
