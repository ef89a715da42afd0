/* A rule-based shallow parser: it chunks noun phrases and assigns their semantic roles. */
#include "colliders/prompt/clauses.h"

#include "core/base/assert.h"

#include <string.h>

typedef struct parser {
    dn_context *context;
    dn_token *at, *first;
    dn_clauses clauses;
    dn_clause clause;
    dn_slot slot;      /* the slot that the next phrase fills */
    dn_slot last_slot; /* the slot that the previous clause ended with */
    dn_slot filled;    /* the slot that this clause filled last */
    dn_phrase spare;   /* a phrase with no slot, which may be the next verb's subject */
    bool is_statement; /* has "is" */
    bool has_preposition, has_phrase;
} parser;

static bool is_determiner(const dn_token *word)
{
    return word->is.role >= DN_WORD_THE && word->is.role <= DN_WORD_ITS;
}

static bool starts_object(const dn_token *word)
{
    return is_determiner(word) || word->is.role == DN_WORD_IT;
}

static bool is_preposition(const dn_token *word)
{
    return word->is.role >= DN_WORD_IN && word->is.role <= DN_WORD_WITH;
}

static bool is_noun(const dn_token *word)
{
    return word->is.term || word->is.noun;
}

static bool ends_with(const dn_token *word, const char *ending)
{
    size_t length = strlen(word->text), tail = strlen(ending);
    return length > tail + 1 && strcmp(word->text + length - tail, ending) == 0;
}

static bool is_adverb(const dn_token *word)
{
    return !is_noun(word) && !word->is.verb &&
           (ends_with(word, "ly") || dn_is_listed("upright steady level flat straight", word->text));
}

/* "can" is a tin only where no verb follows. */
static bool is_modal(const dn_token *word)
{
    return strcmp(word->text, "can") == 0 &&
           (word[1].is.verb || word[1].is.role == DN_WORD_NOT || is_adverb(word + 1));
}

/* Finds the word, before or after a size, that says what it measures. */
static dn_word_role measure_of(const parser *p, dn_token *size)
{
    dn_token *after = size + 1 + (size[1].is.role == DN_WORD_OF);
    for (dn_token *word = size; word > p->first;) {
        word--;
        if (word->is.role >= DN_WORD_WIDE && !word->used &&
            !(word->is.role == DN_WORD_LONG && after->is.role >= DN_WORD_WIDE)) {
            word->used = true;
            return word->is.role;
        }
        if (!dn_is_listed("of is to about , at_most no_more_than", word->text))
            break;
    }
    if (after->is.role < DN_WORD_WIDE)
        return DN_WORD_WIDE;
    after->used = true;
    return after->is.role;
}

static void take_size(parser *p, dn_phrase *phrase)
{
    dn_token *size = p->at;
    dn_word_role measure = measure_of(p, size);
    if (size->size_count == 0)
        return;
    if (measure == DN_WORD_TOLERANCE) {
        p->clause.tolerance = size;
    } else if (measure == DN_WORD_PLAY) {
        p->clause.play = size;
    } else if (measure == DN_WORD_LONG && size->size_count == 1) {
        phrase->length = size;
    } else if (!phrase->size) {
        phrase->size = size;
        phrase->size_is_radius = measure == DN_WORD_RADIUS;
    }
}

static bool continues_phrase(const dn_token *word, const dn_phrase *phrase)
{
    bool has_noun = phrase->head && !phrase->head->is_possessive;
    if (word->is.role)
        return !has_noun && phrase->determiner && word->is.term;
    if (!has_noun)
        return true;
    if (is_modal(word) || is_adverb(word))
        return false;
    if (word->is.verb)
        return is_noun(word) && !starts_object(word + 1) &&
               !(is_noun(phrase->head) && word->is.is_plural && !word->is.term);
    return is_noun(word) || (!is_noun(phrase->head) && !starts_object(word + 1));
}

static dn_phrase read_simple_phrase(parser *p)
{
    dn_phrase phrase = {.exists = true};
    const dn_token *next = p->at + 1;
    if (p->at->is.role == DN_WORD_IT) {
        bool points = strcmp(p->at->text, "this") == 0 && !next->is.role && !is_adverb(next) &&
                      (is_noun(next) || !next->is.verb);
        phrase.is_pronoun = !points;
        phrase.determiner = points ? DN_WORD_THE : DN_WORD_CONTENT;
        p->at++;
        if (!points)
            return phrase;
    }
    for (;; p->at++) {
        dn_token *word = p->at;
        dn_word_role role = word->is.role;
        if (!phrase.head && is_determiner(word)) {
            if (phrase.determiner != DN_WORD_EVERY && phrase.determiner != DN_WORD_ANOTHER)
                phrase.determiner = role;
        } else if (!phrase.head && phrase.determiner && role == DN_WORD_OF) {
            continue; /* "each of the holes" */
        } else if (role == DN_WORD_SIZE && !(phrase.head && is_noun(phrase.head))) {
            take_size(p, &phrase);
        } else if (!phrase.head && (role == DN_WORD_SMALLEST || role == DN_WORD_LARGEST)) {
            phrase.rank = role;
            phrase.rank_word = word;
        } else if (!phrase.head && (role >= DN_WORD_WIDE ||
                                    (phrase.determiner && dn_is_listed("round first back", word->text)) ||
                                    ((phrase.size || phrase.length) && !strcmp(word->text, ",") &&
                                     word[1].is.role == DN_WORD_SIZE))) {
            continue;
        } else if (continues_phrase(word, &phrase)) {
            if (phrase.head && (phrase.head->is_possessive || phrase.head->is.noun))
                phrase.owner = phrase.head;
            phrase.head = word;
        } else {
            return phrase;
        }
    }
}

static dn_phrase read_phrase(parser *p)
{
    dn_phrase phrase = read_simple_phrase(p);
    while (phrase.head && p->at->is.role == DN_WORD_OF) {
        p->at++;
        dn_phrase whole = read_simple_phrase(p);
        if (whole.is_pronoun) {
            phrase.determiner = DN_WORD_ITS;
        } else if (!whole.head) {
            phrase.size = phrase.size ? phrase.size : whole.size;
            phrase.length = phrase.length ? phrase.length : whole.length;
            phrase.size_is_radius |= whole.size_is_radius;
        } else if (!is_noun(phrase.head) && !whole.determiner) {
            phrase = whole; /* "a handful of marbles" */
        } else if (whole.head->is.term && !whole.head->is.noun) {
            whole.rank = phrase.rank; /* "the end of the handle" */
            phrase = dn_term_is_opening(phrase.head->is.term) ? phrase : whole;
        } else if (whole.determiner || phrase.head->is.term) {
            phrase.owner = whole.head;
            whole.head->is_possessive = true;
        }
    }
    return phrase;
}

/* A clause with no verb repeats the one before with a change: "... and a fork", "..., not the handle". */
static void repeat_previous(parser *p, dn_clause *previous)
{
    dn_clause own = p->clause, *clause = &p->clause;
    if (own.slots[DN_SLOT_THEME].exists && !own.slots[DN_SLOT_GOAL].exists && p->last_slot != DN_SLOT_THEME &&
        !own.is_negated) {
        own.slots[p->last_slot] = own.slots[DN_SLOT_THEME];
        own.slots[DN_SLOT_THEME] = (dn_phrase){0};
    }
    if (own.slots[DN_SLOT_GOAL].exists && !previous->slots[DN_SLOT_GOAL].exists && !own.is_negated) {
        previous->slots[DN_SLOT_GOAL] = own.slots[DN_SLOT_GOAL];
        previous->preposition = own.preposition;
        previous->end = own.end;
    }
    clause->verb = previous->verb;
    clause->verb_word = previous->verb_word;
    clause->is_negated |= previous->is_negated && p->slot == DN_SLOT_THEME;
    clause->start = previous->start;
    clause->preposition = own.preposition ? own.preposition : previous->preposition;
    for (int i = 0; i < DN_SLOTS; i++) {
        bool inherits = !own.slots[i].exists && (i == DN_SLOT_THEME || !own.is_negated);
        clause->slots[i] = inherits ? previous->slots[i] : own.slots[i];
    }
}

static void close_dangling_preposition(parser *p)
{
    if (p->has_preposition && p->slot == DN_SLOT_GOAL && p->clause.preposition != DN_WORD_TO &&
        !p->clause.slots[DN_SLOT_GOAL].exists)
        p->clause.slots[DN_SLOT_GOAL] = (dn_phrase){.exists = true, .is_pronoun = true};
    if (p->has_preposition && p->slot == DN_SLOT_SOURCE && !p->clause.slots[DN_SLOT_SOURCE].exists)
        p->clause.slots[DN_SLOT_SOURCE] = (dn_phrase){.exists = true, .is_pronoun = true}; /* "from inside" */
    p->has_preposition = false;
}

static void end_clause(parser *p)
{
    dn_clause *clause = &p->clause;
    close_dangling_preposition(p);
    if (clause->verb && !clause->slots[DN_SLOT_THEME].exists &&
        !(dn_phrase_is(&clause->slots[DN_SLOT_SUBJECT], DN_NOUN_AGENT) && !clause->preposition)) {
        clause->slots[DN_SLOT_THEME] = clause->slots[DN_SLOT_SUBJECT];
        clause->slots[DN_SLOT_SUBJECT] = (dn_phrase){0};
    }
    clause->end = p->at > p->first ? p->at[-1].end : 0;
    dn_clause *previous = p->clauses.count > 0 ? &p->clauses.items[p->clauses.count - 1] : NULL;
    if (!clause->verb && p->has_phrase && !p->is_statement && previous &&
        previous->sentence == clause->sentence)
        repeat_previous(p, previous);
    bool is_empty = !clause->verb && !p->has_phrase && !clause->tolerance && !clause->play;
    if (!is_empty) {
        DN_PUSH(p->context, p->clauses, *clause);
        p->last_slot = p->filled;
    }
    *clause = (dn_clause){.sentence = clause->sentence, .start = p->at->start};
    p->slot = p->filled = DN_SLOT_THEME;
    p->spare = (dn_phrase){0};
    p->is_statement = p->has_phrase = false;
}

static void take_verb(parser *p, dn_verb verb)
{
    if (p->clause.verb) {
        dn_phrase subject = p->spare;
        p->has_preposition &= p->slot == DN_SLOT_GOAL && p->at[-1].is.role != DN_WORD_TO;
        end_clause(p);
        p->clause.slots[DN_SLOT_THEME] = subject;
    }
    dn_clause *clause = &p->clause;
    bool is_for =
        clause->preposition == DN_WORD_TO && !clause->slots[DN_SLOT_THEME].exists; /* "for it to hang" */
    clause->slots[DN_SLOT_SUBJECT] = clause->slots[is_for ? DN_SLOT_GOAL : DN_SLOT_THEME];
    clause->slots[DN_SLOT_THEME] = (dn_phrase){0};
    if (clause->preposition == DN_WORD_TO) {
        clause->slots[DN_SLOT_GOAL] = (dn_phrase){0};
        clause->preposition = DN_WORD_CONTENT;
    }
    clause->verb = verb;
    clause->verb_word = p->at++;
    p->slot = DN_SLOT_THEME;
    p->has_preposition = false;
}

static dn_verb verb_here(const parser *p)
{
    const dn_token *word = p->at;
    if (word->is.role)
        return DN_VERB_NONE;
    if (!word->is.verb) {
        bool leads = !p->clause.verb && !p->has_preposition && starts_object(word + 1);
        bool is_passive = p->is_statement && !p->clause.verb && ends_with(word, "ed");
        return !is_noun(word) && (leads || is_passive) ? DN_VERB_UNKNOWN : DN_VERB_NONE;
    }
    if (!is_noun(word) || starts_object(word + 1))
        return word->is.verb;
    bool wants_noun =
        p->has_preposition ? strcmp(word[-1].text, "to") != 0 : p->clause.verb && !p->has_phrase;
    return wants_noun || word[1].is.role == DN_WORD_IS ? DN_VERB_NONE : word->is.verb;
}

static void take_preposition(parser *p)
{
    dn_word_role role = p->at->is.role;
    dn_clause *clause = &p->clause;
    bool follows_another = p->has_preposition && p->at[-1].is.role == DN_WORD_FROM; /* "from inside it" */
    if (role > DN_WORD_TO && !follows_another)
        close_dangling_preposition(p);
    if (!follows_another)
        p->slot = role == DN_WORD_FROM   ? DN_SLOT_SOURCE
                  : role == DN_WORD_BY   ? DN_SLOT_BY
                  : role == DN_WORD_WITH ? DN_SLOT_WITH
                                         : DN_SLOT_GOAL;
    /* "through the hole in the plate" keeps its first goal, but "to the sink in it" does not. */
    if (p->slot == DN_SLOT_GOAL && clause->preposition == DN_WORD_TO && role != DN_WORD_TO)
        clause->slots[DN_SLOT_GOAL] = (dn_phrase){0};
    if (p->slot == DN_SLOT_GOAL && !clause->slots[DN_SLOT_GOAL].exists)
        clause->preposition = role;
    p->has_preposition = true;
    p->at++;
}

static void take_phrase(parser *p)
{
    const dn_token *start = p->at;
    dn_phrase phrase = read_phrase(p), *last = &p->clause.slots[p->filled];
    if (p->at == start)
        p->at++;
    if (!phrase.head && !phrase.is_pronoun && phrase.determiner != DN_WORD_ANOTHER) {
        /* A size by itself describes the noun before it, unless it is a distance: "lift it by 5 cm". */
        if (!p->has_preposition || p->slot == DN_SLOT_WITH) {
            last->size_is_radius |= !last->size && phrase.size_is_radius;
            last->size = last->size ? last->size : phrase.size;
            last->length = last->length ? last->length : phrase.length;
        }
        p->has_preposition = false;
        return;
    }
    dn_phrase *slot = &p->clause.slots[p->slot];
    /* "Drop in a ball" has no goal but the unsaid one. */
    if (p->slot == DN_SLOT_GOAL && p->clause.verb && !p->has_phrase && p->clause.preposition == DN_WORD_IN &&
        phrase.head && !phrase.head->is.term &&
        (phrase.determiner == DN_WORD_A || dn_phrase_is(&phrase, DN_NOUN_LOOSE)) &&
        p->clause.verb != DN_VERB_PUT) {
        close_dangling_preposition(p);
        slot = &p->clause.slots[p->slot = DN_SLOT_THEME];
    }
    if (!slot->exists || (slot->head && !is_noun(slot->head) && !slot->determiner && !slot->size)) {
        *slot = phrase;
        p->filled = p->slot;
    } else if (p->has_preposition && slot->head && slot->head->is.term && !slot->owner) {
        slot->owner = phrase.head;
    } else {
        p->spare = phrase;
    }
    p->has_phrase = true;
    p->has_preposition = false;
}

static void take_break(parser *p)
{
    dn_word_role role = p->at->is.role;
    bool is_relative = dn_is_listed("that which", p->at->text);
    if ((is_relative && p->at[1].is.role == DN_WORD_IS) ||
        (role == DN_WORD_AND && p->at[1].is.role == DN_WORD_SIZE && p->at[2].is.role >= DN_WORD_WIDE)) {
        p->at++; /* "a peg that is 9 mm wide and 30 mm long" */
        return;
    }
    bool stays_negated = p->clause.is_negated &&
                         (role == DN_WORD_OR || (!p->clause.verb && !p->has_phrase && role != DN_WORD_STOP));
    end_clause(p);
    p->clause.is_negated = stays_negated;
    p->clause.sentence += role == DN_WORD_STOP;
    p->clause.start = p->at->end;
    p->at++;
}

static void take_negation(parser *p)
{
    bool is_object = p->clause.verb && !p->has_phrase && dn_is_listed("no nothing none", p->at->text);
    if (p->clause.verb && !is_object)
        end_clause(p);
    p->clause.is_negated = true;
    if (p->at->is.role == DN_WORD_NOTHING) {
        p->at->is.noun = dn_lexicon_find("anything").noun;
        p->clause.slots[DN_SLOT_THEME] = (dn_phrase){.exists = true, .determiner = DN_WORD_A, .head = p->at};
        p->has_phrase = true;
    }
    p->at++;
}

/* Tests for a predicative adjective, as in "keep the hole open". */
static bool is_state(const parser *p)
{
    return dn_is_listed("open empty closed shut clean", p->at->text) && !starts_object(p->at + 1) &&
           (p->is_statement || (p->clause.verb && p->has_phrase));
}

dn_clauses dn_parse_clauses(dn_context *context, dn_tokens *words)
{
    DN_ASSERT(words->count > 0);
    parser p = {.context = context, .at = words->items, .first = words->items};
    while (p.at < words->items + words->count) {
        dn_word_role role = p.at->is.role;
        if (role >= DN_WORD_AND && role <= DN_WORD_STOP) {
            take_break(&p);
        } else if (role == DN_WORD_NOT || role == DN_WORD_NOTHING) {
            take_negation(&p);
        } else if (is_preposition(p.at)) {
            take_preposition(&p);
        } else if (role == DN_WORD_FILLER || role == DN_WORD_IS || role == DN_WORD_OF ||
                   role == DN_WORD_UPSIDE_DOWN || role >= DN_WORD_WIDE || is_modal(p.at) || is_state(&p) ||
                   (!role && is_adverb(p.at))) {
            p.is_statement |= role == DN_WORD_IS;
            p.clause.is_upside_down |= role == DN_WORD_UPSIDE_DOWN;
            p.at->used |= is_modal(p.at) || is_state(&p);
            p.at++;
        } else if (verb_here(&p)) {
            take_verb(&p, verb_here(&p));
        } else {
            take_phrase(&p);
        }
    }
    return p.clauses;
}
