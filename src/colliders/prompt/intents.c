/* Intent extraction: runs the parser, merges repeated intents, and lists the words that had no effect. */
#include "colliders/prompt/intents.h"

#include "colliders/prompt/actions.h"

#include <string.h>

static void use(dn_token *word)
{
    if (word)
        word->used = true;
}

static bool is_same_size(const dn_token *a, const dn_token *b)
{
    return a && b ? a->size_count == b->size_count && a->sizes[0] == b->sizes[0] &&
                        a->sizes[1] == b->sizes[1] && a->sizes[2] == b->sizes[2]
                  : a == b;
}

static bool is_same_phrase(const dn_phrase *a, const dn_phrase *b)
{
    return a->term == b->term && a->rank == b->rank && is_same_size(a->size, b->size) &&
           is_same_size(a->length, b->length) &&
           (a->head && b->head ? strcmp(a->head->text, b->head->text) == 0 : a->head == b->head);
}

static void keep(dn_prompt_reader *r, const dn_intent *intent)
{
    use(intent->partner.size);
    use(intent->partner.length);
    if (dn_term_is_opening(intent->part.term)) {
        use(intent->part.size);
        use(intent->part.rank_word);
    }
    for (int i = 0; i < r->parsed.intents.count; i++) {
        dn_intent *known = &r->parsed.intents.items[i];
        if (known->kind == intent->kind && is_same_phrase(&known->part, &intent->part) &&
            is_same_phrase(&known->partner, &intent->partner) &&
            known->is_upside_down == intent->is_upside_down) {
            known->is_implied &= intent->is_implied;
            return;
        }
    }
    if (r->parsed.intents.count == DN_MAX_INTENTS)
        dn_fail(
            r->context, DN_INVALID_INPUT,
            "the prompt asks for over %d different things, from \"%s\" on; shorten it, or use a task file",
            DN_MAX_INTENTS, intent->quote);
    DN_PUSH(r->context, r->parsed.intents, *intent);
}

static void enter_clause(dn_prompt_reader *r, const dn_clause *clause)
{
    r->clause = clause;
    r->theme = &clause->slots[DN_SLOT_THEME];
    r->goal = &clause->slots[DN_SLOT_GOAL];
    r->source = &clause->slots[DN_SLOT_SOURCE];
    r->with = &clause->slots[DN_SLOT_WITH];
    r->found.count = 0;
}

static void read_clause(dn_prompt_reader *r, const dn_clause *clause)
{
    enter_clause(r, clause);
    dn_read_action(r);
    for (int i = 0; i < r->found.count; i++)
        keep(r, &r->found.items[i]);
    if (r->theme->is_mesh && !r->theme->term)
        use(r->theme->head);
    if (r->found.count == 0 && !(clause->is_negated && clause->verb > DN_VERB_UNKNOWN))
        return;
    if (clause->verb != DN_VERB_UNKNOWN)
        use(clause->verb_word);
    for (int k = 0; k < DN_SLOTS; k++) {
        const dn_phrase *phrase = &clause->slots[k];
        if (phrase->head && (phrase->determiner || phrase->size || phrase->is_mesh || phrase->head->is.noun))
            use(phrase->head);
        if (phrase->term)
            use(phrase->owner);
    }
}

/* Matches "it is full", "with the gripper inside it" and "with one finger inside". */
static bool hints_at_contents(const dn_prompt_reader *r, const dn_token *word)
{
    dn_word_role next = word[1].is.role;
    if (dn_is_listed("full full_of", word->text))
        return word->is.role || next; /* but not "full speed" */
    if (word->is.role != DN_WORD_IN || (r->goal->head && !r->goal->is_mesh))
        return false;
    return next == DN_WORD_IT ||
           (next >= DN_WORD_AND && next <= DN_WORD_STOP && dn_phrase_is(r->with, DN_NOUN_AGENT));
}

/* Tests whether a word of the clause is something that could go into the mesh, and has no other place. */
static bool is_stray(const dn_prompt_reader *r, const dn_token *word, dn_phrase *phrase)
{
    int slot = 0;
    while (slot < DN_SLOTS && r->clause->slots[slot].head != word)
        slot++;
    *phrase =
        slot < DN_SLOTS ? r->clause->slots[slot] : (dn_phrase){.exists = true, .head = (dn_token *)word};
    if (hints_at_contents(r, word)) {
        *phrase = (dn_phrase){0};
        return true;
    }
    if (word == r->clause->verb_word) /* "unhook it", "bolt it down" */
        return dn_phrase_is(phrase, DN_NOUN_HOOK) || (dn_phrase_is(phrase, DN_NOUN_PEG) && r->theme->is_mesh);
    bool is_modifier = word->is_possessive || (slot == DN_SLOTS && (word[1].is.noun || word[1].is.term));
    if (word->names_mesh || phrase->is_mesh || phrase->term || is_modifier ||
        (slot == DN_SLOTS && word->used))
        return false;
    if (slot == DN_SLOT_THEME &&
        (r->clause->verb == DN_VERB_OPEN || (r->goal->head && !r->goal->is_mesh && r->goal->head->is.noun)))
        return false;
    if (!word->is.noun)
        return slot == DN_SLOT_THEME && r->clause->verb && (phrase->determiner || phrase->size);
    dn_noun_kind kind = word->is.noun->kind;
    if (kind == DN_NOUN_ITEM || kind == DN_NOUN_FLAT)
        return slot == DN_SLOT_GOAL ? r->clause->is_upside_down
                                    : slot != DN_SLOT_SOURCE && slot != DN_SLOT_BY;
    return kind == DN_NOUN_LOOSE || kind == DN_NOUN_PEG || kind == DN_NOUN_HOOK;
}

/* Tests whether the prompt has said already what becomes of the opening that such a thing would need. */
static bool is_settled(const dn_prompt_reader *r, const dn_phrase *noun)
{
    bool is_hook = dn_phrase_is(noun, DN_NOUN_HOOK), is_peg = dn_phrase_is(noun, DN_NOUN_PEG);
    for (int i = 0; i < r->parsed.intents.count; i++) {
        const dn_intent *known = &r->parsed.intents.items[i];
        dn_part_term term = known->part.term;
        if (known->kind != DN_INTENT_RECEIVE && known->kind != DN_INTENT_HANG &&
            !(known->kind == DN_INTENT_AVOID && dn_term_is_opening(term)))
            continue;
        bool is_passage = known->kind == DN_INTENT_HANG || known->goes_through || term == DN_TERM_HANDLE ||
                          term == DN_TERM_LOOP || dn_phrase_is(&known->partner, DN_NOUN_HOOK);
        const dn_token *partner = known->partner.head;
        if (is_peg || is_hook == is_passage ||
            (partner && noun->head && dn_is_same_noun(partner->text, noun->head->text)))
            return true;
    }
    return false;
}

/* The grammar misses much: "carry a mug of tea", "open the drawer and grab the apple". An opening that is
 * kept for nothing costs a few hulls, but one that is wrapped spoils the task, so a stray thing gets one. */
static void take_precautions(dn_prompt_reader *r, const dn_clause *clause, const dn_tokens *words)
{
    for (int i = 0; i + 1 < words->count && !clause->is_negated; i++) {
        const dn_token *word = &words->items[i];
        dn_phrase noun;
        enter_clause(r, clause);
        if (word->start < clause->start || word->end > clause->end || !is_stray(r, word, &noun) ||
            is_settled(r, &noun))
            continue;
        dn_intent *intent = dn_add_intent(r, DN_INTENT_RECEIVE, NULL, &noun);
        intent->is_implied = intent->is_precaution = true;
        intent->goes_through = false;
        keep(r, intent);
    }
}

/* A tolerance or a play is for its own sentence, or for all where that asks for nothing. */
static void spread_accuracy(dn_prompt_reader *r, const dn_clause *clause)
{
    bool is_alone = true;
    for (int i = 0; i < r->parsed.intents.count; i++)
        is_alone &= r->parsed.intents.items[i].sentence != clause->sentence;
    for (int i = 0; i < r->parsed.intents.count; i++) {
        dn_intent *intent = &r->parsed.intents.items[i];
        if (!is_alone && intent->sentence != clause->sentence)
            continue;
        if (clause->tolerance && intent->tolerance == 0 && intent->kind != DN_INTENT_AVOID) {
            intent->tolerance = clause->tolerance->sizes[0];
            use(clause->tolerance);
        }
        if (clause->play && intent->kind == DN_INTENT_RECEIVE) {
            intent->play = clause->play->sizes[0];
            use(clause->play);
        }
    }
}

static void list_unused(dn_prompt_reader *r, const dn_tokens *words)
{
    dn_texts *unused = &r->parsed.unused_words;
    for (int i = 0; i < words->count; i++) {
        const dn_token *word = &words->items[i];
        dn_word_role role = word->is.role;
        if (word->used || (role != DN_WORD_CONTENT && role != DN_WORD_SIZE && role != DN_WORD_SMALLEST &&
                           role != DN_WORD_LARGEST))
            continue;
        const char *text = dn_quote_prompt(r, word->start, word->end);
        bool is_new = true;
        for (int k = 0; k < unused->count && is_new; k++)
            is_new = strcmp(unused->items[k], text) != 0;
        if (is_new)
            DN_PUSH(r->context, *unused, text);
    }
}

dn_parsed_prompt dn_parse_prompt(dn_context *context, const char *prompt, const dn_mesh_names *names)
{
    if (strlen(prompt) > DN_MAX_PROMPT_BYTES)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "the prompt has %zu bytes, and the limit is %d; keep the sentences that say what touches the "
                "object",
                strlen(prompt), DN_MAX_PROMPT_BYTES);
    dn_tokens words = dn_tokenize(context, prompt);
    dn_clauses clauses = dn_parse_clauses(context, &words);
    const dn_token *guess = dn_resolve_references(context, &clauses, names);
    dn_prompt_reader r = {.context = context, .prompt = prompt, .is_mesh_guessed = guess != NULL};
    for (int i = 0; i < clauses.count; i++)
        read_clause(&r, &clauses.items[i]);
    for (int i = 0; i < clauses.count && r.parsed.intents.count > 0; i++)
        take_precautions(&r, &clauses.items[i], &words);
    for (int i = 0; i < clauses.count; i++)
        spread_accuracy(&r, &clauses.items[i]);
    if (guess && r.parsed.intents.count > 0)
        DN_PUSH(context, r.parsed.notes,
                dn_format(context, "The mesh is taken to be the \"%s\". If it is not, call the mesh \"it\".",
                          dn_quote_prompt(&r, guess->start, guess->end)));
    list_unused(&r, &words);
    return r.parsed;
}
