/* The English that prompts are read with. A word may be several things at once, as "hook" is. */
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

typedef enum dn_spot {
    DN_SPOT_NONE,
    DN_SPOT_HANDLE,
    DN_SPOT_LOOP, /* the openings, to DN_SPOT_SLOT */
    DN_SPOT_INSIDE,
    DN_SPOT_HOLE,
    DN_SPOT_SLOT,
    DN_SPOT_CLUSTER,
    DN_SPOT_BASE,
    DN_SPOT_RIM,
    DN_SPOT_BODY,
    DN_SPOT_OTHER /* only a name in the file can place it */
} dn_spot;

typedef enum dn_thing_kind {
    DN_THING_ITEM,
    DN_THING_PEG,  /* goes in a hole sooner than in a container */
    DN_THING_HOOK, /* what is put on it hangs */
    DN_THING_FLAT, /* goes in a slot */
    DN_THING_SOCKET,
    DN_THING_LOOSE,
    DN_THING_SCENERY,
    DN_THING_AGENT
} dn_thing_kind;

typedef struct dn_thing {
    const char *names; /* taken for one another when the mesh is called by one of them */
    dn_thing_kind kind;
    dn_task_shape_kind shape;
    double millimetres[3]; /* typical: a box's sides, or diameter and length; 0 for whatever fits */
} dn_thing;

typedef struct dn_meaning {
    dn_word_role role;
    dn_verb verb;
    dn_spot spot;
    const dn_thing *thing;
    bool is_plural;
} dn_meaning;

enum {
    DN_LONGEST_WORD = 47
};

static inline bool dn_spot_is_opening(dn_spot spot)
{
    return spot >= DN_SPOT_LOOP && spot <= DN_SPOT_SLOT;
}

/* `word` is in lower case, with _ between the words of a set phrase. All zero if it is unknown. */
dn_meaning dn_look_up(const char *word);

/* `list` has spaces between its words. */
bool dn_is_listed(const char *list, const char *word);

/* Whether two nouns differ at most in number. */
bool dn_is_same_noun(const char *a, const char *b);

#endif
