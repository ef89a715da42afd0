/* The English lexicon of prompts. A word may be several parts of speech at once, as "hook" is. */
#ifndef DN_COLLIDERS_PROMPT_LEXICON_H
#define DN_COLLIDERS_PROMPT_LEXICON_H

#include "colliders/task/shape.h"

typedef enum dn_word_role {
    DN_WORD_CONTENT,
    DN_WORD_FILLER,
    DN_WORD_IS,
    DN_WORD_THE,
    DN_WORD_A,
    DN_WORD_EVERY,
    DN_WORD_ANOTHER,
    DN_WORD_ITS,
    DN_WORD_IT,
    DN_WORD_OF,
    DN_WORD_IN, /* the prepositions, to DN_WORD_WITH */
    DN_WORD_THROUGH,
    DN_WORD_ON,
    DN_WORD_TO,
    DN_WORD_FROM,
    DN_WORD_BY,
    DN_WORD_WITH,
    DN_WORD_NOT,
    DN_WORD_NOTHING,
    DN_WORD_AND,
    DN_WORD_OR,
    DN_WORD_STOP,
    DN_WORD_SMALLEST,
    DN_WORD_LARGEST,
    DN_WORD_UPSIDE_DOWN,
    DN_WORD_SIZE,
    DN_WORD_WIDE, /* what a size measures, to the end */
    DN_WORD_LONG,
    DN_WORD_RADIUS,
    DN_WORD_TOLERANCE,
    DN_WORD_PLAY
} dn_word_role;

typedef enum dn_verb {
    DN_VERB_NONE,
    DN_VERB_UNKNOWN,
    DN_VERB_GRASP,
    DN_VERB_HOLD, /* a hand grasps, but a mug contains */
    DN_VERB_OPEN,
    DN_VERB_PUT,
    DN_VERB_GO, /* means something only with a place */
    DN_VERB_INSERT,
    DN_VERB_HANG,
    DN_VERB_STACK,
    DN_VERB_PUSH,
    DN_VERB_THROW,
    DN_VERB_FILL,
    DN_VERB_POUR,
    DN_VERB_SPILL,
    DN_VERB_SCOOP,
    DN_VERB_STIR,
    DN_VERB_WORK,
    DN_VERB_TOUCH,
    DN_VERB_USE
} dn_verb;

typedef enum dn_part_term {
    DN_TERM_NONE,
    DN_TERM_HANDLE,
    DN_TERM_LOOP, /* the openings, to DN_TERM_SLOT */
    DN_TERM_INSIDE,
    DN_TERM_HOLE,
    DN_TERM_SLOT,
    DN_TERM_CLUSTER,
    DN_TERM_BASE,
    DN_TERM_RIM,
    DN_TERM_BODY,
    DN_TERM_OTHER /* only a name in the file can place it */
} dn_part_term;

typedef enum dn_noun_kind {
    DN_NOUN_ITEM,
    DN_NOUN_PEG,  /* goes in a hole sooner than in a container */
    DN_NOUN_HOOK, /* what is put on it hangs */
    DN_NOUN_FLAT, /* goes in a slot */
    DN_NOUN_SOCKET,
    DN_NOUN_LOOSE,
    DN_NOUN_SCENERY,
    DN_NOUN_AGENT
} dn_noun_kind;

typedef struct dn_noun {
    const char *names; /* taken for one another when the mesh is called by one of them */
    dn_noun_kind kind;
    dn_task_shape_kind shape;
    double millimetres[3]; /* typical: a box's sides, or diameter and length; 0 for whatever fits */
} dn_noun;

typedef struct dn_lexical_entry {
    dn_word_role role;
    dn_verb verb;
    dn_part_term term;
    const dn_noun *noun;
    bool is_plural;
} dn_lexical_entry;

enum {
    DN_MAX_WORD_BYTES = 47
};

static inline bool dn_term_is_opening(dn_part_term term)
{
    return term >= DN_TERM_LOOP && term <= DN_TERM_SLOT;
}

/* `word` is in lower case, with _ between the words of a set phrase. The entry is all zero if it is
 * unknown. */
dn_lexical_entry dn_lexicon_find(const char *word);

/* `list` has spaces between its words. */
bool dn_is_listed(const char *list, const char *word);

/* Tests whether two nouns differ at most in number. */
bool dn_is_same_noun(const char *a, const char *b);

#endif
