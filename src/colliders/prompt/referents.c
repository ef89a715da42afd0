/* Coreference and pronoun resolution. The mesh is what names it, or else a guess, and the pronouns for
 * either. */
#include "colliders/prompt/referents.h"

typedef struct reader {
    dn_texts object_words; /* any of them names the mesh */
    dn_texts part_words;
    const dn_noun *noun; /* what the mesh is, if the lexicon has it */
    bool has_opening;    /* its name says so, as "peg_hole" does */
} reader;

static bool is_among(const dn_texts *words, const dn_token *word)
{
    for (int i = 0; i < words->count; i++)
        if (dn_is_same_noun(words->items[i], word->text))
            return true;
    return false;
}

/* A name's last known noun says what it is: a dish rack is no dish, and a peg hole no peg. */
static void read_object_name(dn_context *context, reader *r, const char *name)
{
    dn_texts words = dn_split_name(context, name);
    for (int i = words.count - 1; i >= 0 && !r->noun; i--) {
        dn_lexical_entry is = dn_lexicon_find(words.items[i]);
        r->has_opening = dn_term_is_opening(is.term) && !is.noun;
        if (r->has_opening)
            return;
        if (is.noun || (!is.term && !is.role))
            DN_PUSH(context, r->object_words, words.items[i]);
        r->noun = is.noun;
    }
}

static bool names_mesh(const reader *r, const dn_token *word)
{
    bool has_synonyms = r->noun && (r->noun->kind == DN_NOUN_ITEM || r->noun->kind == DN_NOUN_FLAT);
    return word && (is_among(&r->object_words, word) || (has_synonyms && word->is.noun == r->noun));
}

static bool is_definite(const dn_phrase *phrase)
{
    return phrase->determiner != DN_WORD_A && phrase->determiner != DN_WORD_ANOTHER;
}

static dn_part_term term_of(const reader *r, const dn_clause *clause, dn_slot slot)
{
    const dn_phrase *phrase = &clause->slots[slot];
    const dn_token *head = phrase->head;
    if (!head || names_mesh(r, head) || dn_phrase_is(phrase, DN_NOUN_AGENT))
        return DN_TERM_NONE;
    bool is_moved = slot == DN_SLOT_THEME && clause->slots[DN_SLOT_GOAL].exists && !clause->is_negated;
    bool is_owned = phrase->determiner == DN_WORD_ITS || (phrase->owner && phrase->owner->is_possessive) ||
                    (is_definite(phrase) && !is_moved && is_among(&r->part_words, head));
    bool is_held =
        slot == DN_SLOT_BY && phrase->determiner == DN_WORD_THE && (head->is.term || !head->is.noun);
    if (is_owned || is_held)
        return head->is.term ? head->is.term : DN_TERM_OTHER;
    /* A wire, ring or bar may as well be a thing of its own, and so may a lid that is put somewhere. */
    bool is_apart = head->is.noun ? !is_definite(phrase) || is_moved ||
                                        (slot == DN_SLOT_GOAL && !dn_term_is_opening(head->is.term))
                                  : is_moved && head->is.term == DN_TERM_OTHER;
    return is_apart ? DN_TERM_NONE : head->is.term;
}

static bool resolve_names(const reader *r, dn_clauses *clauses)
{
    bool any = false;
    for (int i = 0; i < clauses->count; i++) {
        dn_phrase *slots = clauses->items[i].slots;
        for (int k = 0; k < DN_SLOTS; k++) {
            slots[k].term = term_of(r, &clauses->items[i], (dn_slot)k);
            /* In "stack a mug on it", that mug is a second one. */
            bool is_second =
                slots[k].determiner == DN_WORD_ANOTHER ||
                (k == DN_SLOT_THEME && !is_definite(&slots[k]) && slots[DN_SLOT_GOAL].is_pronoun);
            slots[k].is_mesh = !is_second && names_mesh(r, slots[k].term ? slots[k].owner : slots[k].head);
            any |= slots[k].is_mesh;
            if (names_mesh(r, slots[k].owner))
                slots[k].owner->names_mesh = true;
        }
    }
    return any;
}

static bool could_be_mesh(const reader *r, const dn_phrase *phrase)
{
    /* A file may call a cup a bowl, but not a peg a plate; and "a peg" is just any peg. */
    if (dn_phrase_is(phrase, DN_NOUN_PEG) &&
        (phrase->determiner == DN_WORD_A || r->has_opening || (r->noun && r->noun->kind != DN_NOUN_PEG)))
        return false;
    return phrase->head && !phrase->term && (phrase->determiner || phrase->head->is.noun) &&
           phrase->determiner != DN_WORD_ANOTHER && !dn_phrase_is(phrase, DN_NOUN_LOOSE) &&
           !dn_phrase_is(phrase, DN_NOUN_SCENERY) && !dn_phrase_is(phrase, DN_NOUN_AGENT);
}

static const dn_token *guess_mesh(const reader *r, const dn_clauses *clauses)
{
    for (int i = 0; i < clauses->count; i++) {
        const dn_clause *clause = &clauses->items[i], *next = i + 1 < clauses->count ? clause + 1 : NULL;
        const dn_phrase *slots = clause->slots, *theme = &slots[DN_SLOT_THEME], *goal = &slots[DN_SLOT_GOAL];
        if (clause->verb <= DN_VERB_UNKNOWN)
            continue;
        if (theme->is_pronoun || slots[DN_SLOT_SUBJECT].is_pronoun || slots[DN_SLOT_WITH].is_pronoun ||
            slots[DN_SLOT_SOURCE].is_pronoun || goal->is_pronoun)
            return NULL;
        if (!goal->exists && next && next->slots[DN_SLOT_THEME].is_pronoun) {
            goal = &next->slots[DN_SLOT_GOAL];
            if (goal->is_pronoun)
                return NULL;
        }
        if (dn_term_is_opening(goal->term))
            return goal->owner;
        if (theme->term && theme->owner)
            return theme->owner;
        bool is_tool_work = clause->verb >= DN_VERB_SCOOP && clause->verb <= DN_VERB_WORK;
        const dn_phrase *ranked[] = {&slots[DN_SLOT_SUBJECT], is_tool_work ? &slots[DN_SLOT_WITH] : theme,
                                     goal, &slots[DN_SLOT_SOURCE]};
        for (int pass = 0; pass < 2; pass++)
            for (int k = 0; k < 4; k++)
                if (could_be_mesh(r, ranked[k]) &&
                    (pass == 1 || is_definite(ranked[k]) || (k == 1 && slots[DN_SLOT_BY].term)))
                    return ranked[k]->head;
    }
    return NULL;
}

/* "Pick and place the mug" has one theme for both verbs; a verb with none at all is about "it". */
static void supply_themes(dn_clauses *clauses)
{
    for (int i = clauses->count - 1; i >= 0; i--) {
        dn_clause *clause = &clauses->items[i];
        if (clause->slots[DN_SLOT_THEME].exists || !clause->verb ||
            (clause->verb >= DN_VERB_SPILL && clause->verb <= DN_VERB_WORK))
            continue;
        const dn_token *after = clause->verb_word + 1;
        after += after->is.role == DN_WORD_FILLER; /* "pick up and carry" */
        bool has_same_theme = i + 1 < clauses->count && clause[1].sentence == clause->sentence &&
                              clause[1].slots[DN_SLOT_THEME].exists &&
                              dn_is_listed("and or ,", after->text) &&
                              clause->is_negated == clause[1].is_negated;
        clause->slots[DN_SLOT_THEME] =
            has_same_theme ? clause[1].slots[DN_SLOT_THEME] : (dn_phrase){.exists = true, .is_pronoun = true};
    }
}

static bool mentions_mesh(const dn_clause *clause, bool as_a_whole)
{
    for (int k = 0; k < DN_SLOTS; k++)
        if (clause->slots[k].is_mesh && !(as_a_whole && clause->slots[k].term))
            return true;
    return false;
}

/* "It" is the mesh, unless the robot has just picked up something else or the clause names the mesh too. */
static void resolve_pronouns(dn_clause *clause, const dn_phrase *held, const dn_phrase *opened)
{
    dn_phrase *theme = &clause->slots[DN_SLOT_THEME], *goal = &clause->slots[DN_SLOT_GOAL];
    if (goal->is_pronoun && opened)
        *goal = *opened;
    bool is_held_free = held && !held->is_mesh && !clause->slots[DN_SLOT_SOURCE].is_pronoun;
    for (int k = 0; k < DN_SLOTS; k++) {
        dn_phrase *phrase = &clause->slots[k];
        if (!phrase->is_pronoun || phrase->is_mesh)
            continue;
        bool enters_own_part = phrase == theme && goal->is_mesh && dn_term_is_opening(goal->term);
        if (is_held_free && (phrase == theme || k == DN_SLOT_WITH || !theme->is_mesh)) {
            *phrase = *held;
            is_held_free = false;
        } else {
            phrase->is_mesh = !mentions_mesh(clause, true) && !enters_own_part;
        }
    }
}

/* A part with no owner belongs to what is held by it, or else to the mesh, unless the mesh goes to it. */
static void resolve_parts(dn_clause *clause, const dn_phrase *held)
{
    const dn_phrase *theme = &clause->slots[DN_SLOT_THEME];
    bool is_holding = clause->verb >= DN_VERB_GRASP && clause->verb <= DN_VERB_OPEN;
    for (int k = 0; k < DN_SLOTS; k++) {
        dn_phrase *part = &clause->slots[k];
        if (!part->term || (part->owner && (part->owner->is_possessive || part->is_mesh)))
            continue;
        if (part->owner && (dn_term_is_opening(part->term) ? false : part->owner->is.noun != NULL))
            continue;
        if (k == DN_SLOT_THEME)
            part->is_mesh = !(held && !held->is_mesh && part->determiner == DN_WORD_ITS);
        else if (k == DN_SLOT_BY || (is_holding && !dn_term_is_opening(part->term)))
            part->is_mesh = theme->is_mesh || !theme->exists || dn_phrase_is(theme, DN_NOUN_AGENT);
        else
            part->is_mesh = k != DN_SLOT_GOAL || !theme->is_mesh || theme->term ||
                            part->determiner == DN_WORD_ITS || clause->is_negated;
    }
}

/* Carries sizes between sentences, as in "Insert the peg. The peg is 9 mm wide." */
static void propagate_sizes(dn_clauses *clauses)
{
    for (int i = 0; i < clauses->count; i++) {
        const dn_phrase *sized = &clauses->items[i].slots[DN_SLOT_THEME];
        for (int k = 0; !clauses->items[i].verb && sized->head && k < clauses->count * DN_SLOTS; k++) {
            dn_phrase *phrase = &clauses->items[k / DN_SLOTS].slots[k % DN_SLOTS];
            if (!phrase->head || phrase->size || !sized->size ||
                !dn_is_same_noun(phrase->head->text, sized->head->text))
                continue;
            phrase->size = sized->size;
            phrase->size_is_radius = sized->size_is_radius;
            phrase->length = phrase->length ? phrase->length : sized->length;
            sized->head->used = true;
        }
    }
}

const dn_token *dn_resolve_references(dn_context *context, dn_clauses *clauses, const dn_mesh_names *names)
{
    reader r = {0};
    read_object_name(context, &r, names->object);
    for (int i = 0; i < names->part_count && names->part_count > 1; i++) {
        dn_texts words = dn_split_name(context, names->parts[i]);
        for (int k = 0; k < words.count; k++)
            DN_PUSH(context, r.part_words, words.items[k]);
    }
    supply_themes(clauses);
    propagate_sizes(clauses);
    const dn_token *guess = resolve_names(&r, clauses) ? NULL : guess_mesh(&r, clauses);
    if (guess) {
        r.object_words.count = 0;
        r.noun = NULL;
        DN_PUSH(context, r.object_words, guess->text);
        resolve_names(&r, clauses);
    }
    const dn_phrase *held = NULL, *opened = NULL;
    for (int i = 0; i < clauses->count; i++) {
        dn_clause *clause = &clauses->items[i];
        const dn_phrase *theme = &clause->slots[DN_SLOT_THEME];
        resolve_pronouns(clause, held, opened);
        resolve_parts(clause, held);
        if (clause->is_negated || !clause->verb)
            continue;
        if (clause->verb == DN_VERB_OPEN && !theme->term)
            opened = theme;
        bool takes = clause->verb == DN_VERB_GRASP || clause->verb == DN_VERB_HOLD;
        held = takes && theme->head && !theme->term && !clause->slots[DN_SLOT_SUBJECT].is_mesh ? theme : NULL;
    }
    return guess;
}
