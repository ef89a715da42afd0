/* Rules that map a clause's verb and semantic roles to intents. */
#include "colliders/prompt/actions.h"

#include <string.h>

enum {
    MAX_QUOTE_BYTES = 120
};

const char *dn_quote_prompt(const dn_prompt_reader *r, int start, int end)
{
    while (start < end && (unsigned char)r->prompt[start] <= ' ')
        start++;
    int length = end - start > MAX_QUOTE_BYTES ? MAX_QUOTE_BYTES : end > start ? end - start : 0;
    while (length > 0 && ((unsigned char)r->prompt[start + length] & 0xC0) == 0x80)
        length--;
    char *text = dn_format(r->context, "%.*s%s", length, r->prompt + start,
                           end - start > MAX_QUOTE_BYTES ? "..." : "");
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    return text;
}

dn_intent *dn_add_intent(dn_prompt_reader *r, dn_intent_kind kind, const dn_phrase *part,
                         const dn_phrase *partner)
{
    const dn_clause *clause = r->clause;
    dn_intent intent = {.kind = kind,
                        .quote = dn_quote_prompt(r, clause->start, clause->end),
                        .goes_through = clause->preposition == DN_WORD_THROUGH,
                        .is_close_fit = clause->verb == DN_VERB_INSERT,
                        .is_upside_down = clause->is_upside_down,
                        .sentence = clause->sentence};
    if (part && part->term)
        intent.part = *part;
    if (partner && !partner->is_mesh)
        intent.partner = *partner;
    DN_PUSH(r->context, r->found, intent);
    return &r->found.items[r->found.count - 1];
}

static const dn_phrase *own_part(const dn_prompt_reader *r)
{
    static const dn_slot order[] = {DN_SLOT_BY,   DN_SLOT_THEME,  DN_SLOT_WITH,
                                    DN_SLOT_GOAL, DN_SLOT_SOURCE, DN_SLOT_SUBJECT};
    for (int i = 0; i < DN_SLOTS; i++)
        if (r->clause->slots[order[i]].is_mesh && r->clause->slots[order[i]].term)
            return &r->clause->slots[order[i]];
    return NULL;
}

static void add_grasp(dn_prompt_reader *r, const dn_phrase *part)
{
    bool has_finger = dn_phrase_is(r->with, DN_NOUN_AGENT) && r->with->size;
    if (part && dn_term_is_opening(part->term) && part->term != DN_TERM_LOOP)
        dn_add_intent(r, DN_INTENT_RECEIVE, part, has_finger ? r->with : NULL);
    else
        dn_add_intent(r, DN_INTENT_GRASP, part, has_finger ? r->with : NULL);
}

static void imply_grasp(dn_prompt_reader *r)
{
    dn_add_intent(r, DN_INTENT_GRASP, NULL, NULL)->is_implied = true;
}

static void add_touch(dn_prompt_reader *r, const dn_phrase *part)
{
    dn_add_intent(r, part && dn_term_is_opening(part->term) ? DN_INTENT_RECEIVE : DN_INTENT_TOUCH, part,
                  NULL);
}

/* Reads a clause in which the mesh goes somewhere. */
static void read_mesh_motion(dn_prompt_reader *r)
{
    const dn_clause *clause = r->clause;
    const dn_phrase *goal = r->goal;
    dn_verb verb = clause->verb;
    bool is_onto = clause->preposition == DN_WORD_ON,
         is_into = clause->preposition == DN_WORD_IN || clause->preposition == DN_WORD_THROUGH;
    bool is_tight =
        dn_phrase_is(goal, DN_NOUN_SOCKET) || goal->term == DN_TERM_HOLE || goal->term == DN_TERM_SLOT;
    bool is_rod = dn_phrase_is(goal, DN_NOUN_PEG) || dn_phrase_is(goal, DN_NOUN_HOOK);
    if (verb == DN_VERB_HANG || (is_onto && dn_phrase_is(goal, DN_NOUN_HOOK))) {
        const dn_phrase *hook = is_rod ? goal : r->source->exists ? r->source : r->with;
        bool is_known = dn_phrase_is(hook, DN_NOUN_PEG) || dn_phrase_is(hook, DN_NOUN_HOOK) || hook->size;
        dn_add_intent(r, DN_INTENT_HANG, own_part(r), is_known ? hook : NULL);
    } else if (is_onto && is_rod) {
        dn_add_intent(r, DN_INTENT_RECEIVE, NULL, goal)->goes_through = true;
    } else if (!goal->is_mesh && ((is_into && is_tight) || verb == DN_VERB_INSERT)) {
        add_touch(r, r->theme);
    } else if (verb == DN_VERB_STACK) {
        dn_add_intent(r, DN_INTENT_REST, NULL, NULL);
        dn_add_intent(r, DN_INTENT_SUPPORT, NULL, NULL);
    } else if (goal->is_mesh && goal->term != DN_TERM_BASE && goal->term != DN_TERM_RIM) {
        dn_add_intent(r, DN_INTENT_MOVE, NULL, NULL);
    } else if (!is_into && (is_onto || verb == DN_VERB_PUSH || verb == DN_VERB_PUT)) {
        dn_add_intent(r, DN_INTENT_REST, NULL, NULL)->is_upside_down |=
            goal->is_mesh && goal->term == DN_TERM_RIM;
    } else {
        dn_add_intent(r, DN_INTENT_MOVE, NULL, NULL);
        /* The mesh may after all be the other of two things that the prompt speaks of alike. */
        if (is_into && r->is_mesh_guessed && goal->determiner == DN_WORD_THE &&
            !dn_phrase_is(goal, DN_NOUN_SCENERY))
            dn_add_intent(r, DN_INTENT_RECEIVE, NULL, NULL)->is_implied = true;
    }
}

/* Reads a clause in which something else comes to the mesh, or leaves it. */
static void read_arrival(dn_prompt_reader *r)
{
    const dn_clause *clause = r->clause;
    const dn_phrase *target = r->goal->is_mesh ? r->goal : r->source;
    bool is_goal = target == r->goal,
         is_poured = clause->verb >= DN_VERB_FILL && clause->verb <= DN_VERB_STIR;
    bool is_worked = clause->verb == DN_VERB_SCOOP || clause->verb == DN_VERB_STIR;
    bool is_sized_apart = r->with->size && !r->theme->size && !dn_phrase_is(r->with, DN_NOUN_AGENT);
    const dn_phrase *partner = (is_worked && r->with->head) || is_sized_apart ? r->with : r->theme;
    if (dn_term_is_opening(target->term) || is_poured || !is_goal || clause->preposition == DN_WORD_IN ||
        clause->preposition == DN_WORD_THROUGH ||
        (clause->verb == DN_VERB_INSERT && clause->preposition == DN_WORD_TO) ||
        dn_phrase_is(partner, DN_NOUN_LOOSE) || target->term == DN_TERM_BASE ||
        (clause->verb == DN_VERB_HANG && target->term == DN_TERM_HANDLE))
        dn_add_intent(r, DN_INTENT_RECEIVE, target, partner);
    else if (target->term && target->term != DN_TERM_RIM)
        add_touch(r, target);
    else if (clause->preposition == DN_WORD_ON)
        dn_add_intent(r, DN_INTENT_SUPPORT, NULL, NULL);
    else
        dn_add_intent(r, DN_INTENT_MOVE, NULL, NULL);
}

static void read_pouring(dn_prompt_reader *r)
{
    bool fills = r->clause->verb == DN_VERB_FILL;
    if (r->goal->is_mesh) {
        read_arrival(r);
    } else if (fills && r->theme->is_mesh) {
        if (r->goal->exists && !r->goal->is_pronoun && !r->with->exists &&
            r->clause->preposition != DN_WORD_TO && strncmp(r->clause->verb_word->text, "load", 4) == 0)
            read_mesh_motion(r);
        else
            dn_add_intent(r, DN_INTENT_RECEIVE, r->theme, r->with);
    } else if (r->theme->is_mesh || r->source->is_mesh || r->with->is_mesh ||
               r->clause->slots[DN_SLOT_SUBJECT].is_mesh || (!fills && !r->source->exists)) {
        dn_add_intent(r, DN_INTENT_RECEIVE, NULL, r->theme);
        imply_grasp(r);
    }
}

static void read_work(dn_prompt_reader *r)
{
    dn_verb verb = r->clause->verb;
    bool is_target = r->theme->is_mesh || r->goal->is_mesh || r->source->is_mesh;
    if (is_target && verb == DN_VERB_WORK) {
        add_touch(r, own_part(r));
    } else if (r->theme->is_mesh) {
        dn_add_intent(r, DN_INTENT_RECEIVE, NULL, r->with);
    } else if (is_target) {
        read_arrival(r);
    } else if (r->with->is_mesh || !r->with->exists || dn_phrase_is(r->with, DN_NOUN_AGENT)) {
        imply_grasp(r);
        if (verb == DN_VERB_SCOOP)
            dn_add_intent(r, DN_INTENT_RECEIVE, NULL, r->theme)->is_implied = true;
        add_touch(r, r->with->is_mesh ? r->with : NULL);
    }
}

static void read_holding(dn_prompt_reader *r)
{
    const dn_clause *clause = r->clause;
    const dn_phrase *subject = &clause->slots[DN_SLOT_SUBJECT], *part = own_part(r);
    if (subject->is_mesh && !r->theme->is_mesh) {
        dn_add_intent(r, DN_INTENT_RECEIVE, subject, r->theme);
    } else if (r->theme->is_mesh || (part && !dn_term_is_opening(part->term))) {
        add_grasp(r, part);
        if (r->goal->exists && !r->goal->is_mesh && !r->theme->term)
            read_mesh_motion(r);
    } else if (r->goal->is_mesh || r->source->is_mesh) {
        read_arrival(r);
    } else if (r->with->is_mesh) {
        add_touch(r, r->with);
    }
}

static void read_motion(dn_prompt_reader *r)
{
    const dn_clause *clause = r->clause;
    const dn_phrase *by = &clause->slots[DN_SLOT_BY];
    bool is_weak = clause->verb == DN_VERB_GO || !clause->verb;
    if (clause->slots[DN_SLOT_SUBJECT].is_mesh && !r->theme->is_mesh && !r->goal->exists) {
        dn_add_intent(r, DN_INTENT_RECEIVE, &clause->slots[DN_SLOT_SUBJECT], r->theme); /* "it fits a ball" */
    } else if (r->theme->is_mesh && !r->theme->term) {
        if (!is_weak || (r->goal->exists && clause->verb))
            read_mesh_motion(r);
        if (by->is_mesh && by->term && clause->verb != DN_VERB_HANG)
            add_grasp(r, by);
    } else if (r->goal->is_mesh || r->source->is_mesh) {
        if (r->theme->exists && (clause->verb || r->theme->head))
            read_arrival(r);
    } else if (r->theme->is_mesh) {
        if (clause->verb == DN_VERB_HANG)
            dn_add_intent(r, DN_INTENT_HANG, r->theme, r->goal->exists ? r->goal : r->with);
        else if (clause->verb == DN_VERB_INSERT && dn_term_is_opening(r->theme->term) && r->with->exists)
            dn_add_intent(r, DN_INTENT_RECEIVE, r->theme, r->with);
        else if (r->theme->term == DN_TERM_BASE && !is_weak)
            dn_add_intent(r, DN_INTENT_REST, NULL, NULL);
        else
            add_touch(r, r->theme);
    } else if (r->with->is_mesh && clause->verb) {
        imply_grasp(r);
        add_touch(r, r->with);
    } else if (clause->verb == DN_VERB_INSERT && !r->goal->exists && r->theme->head) {
        dn_add_intent(r, DN_INTENT_RECEIVE, NULL, r->theme); /* "insert a 6 mm pin" */
    } else if (by->is_mesh && by->term == DN_TERM_BASE && r->theme->head &&
               !dn_phrase_is(r->theme, DN_NOUN_AGENT)) {
        dn_add_intent(r, DN_INTENT_RECEIVE, by, r->theme); /* "the ball ends up at the bottom" */
    } else if (by->is_mesh && by->term) {
        add_grasp(r, by);
    }
}

static void read_verb(dn_prompt_reader *r)
{
    dn_verb verb = r->clause->verb;
    const dn_phrase *part = own_part(r);
    if (verb >= DN_VERB_GRASP && verb <= DN_VERB_OPEN) {
        read_holding(r);
    } else if (dn_phrase_is(r->theme, DN_NOUN_AGENT) && part && !dn_term_is_opening(part->term) &&
               r->clause->preposition != DN_WORD_THROUGH && r->clause->preposition != DN_WORD_IN &&
               verb != DN_VERB_TOUCH) {
        add_grasp(r, part); /* "close the fingers on the handle" */
    } else if (verb == DN_VERB_FILL || verb == DN_VERB_POUR) {
        read_pouring(r);
    } else if (verb == DN_VERB_SPILL) {
        dn_add_intent(r, DN_INTENT_RECEIVE, NULL, r->theme)->is_implied = true;
    } else if (verb >= DN_VERB_SCOOP && verb <= DN_VERB_WORK) {
        read_work(r);
    } else if (verb == DN_VERB_USE && part && part->term == DN_TERM_HANDLE) {
        add_grasp(r, part);
    } else if (verb == DN_VERB_USE || (verb == DN_VERB_TOUCH && r->clause->preposition != DN_WORD_IN)) {
        if (part || r->theme->is_mesh || r->goal->is_mesh || r->with->is_mesh)
            add_touch(r, part);
    } else if (verb != DN_VERB_UNKNOWN) {
        read_motion(r);
    } else if (r->goal->is_mesh && r->theme->head && !r->theme->is_mesh &&
               (r->clause->preposition == DN_WORD_IN || r->clause->preposition == DN_WORD_THROUGH)) {
        read_arrival(r); /* whatever the verb, the thing goes in */
    } else if (part || r->theme->is_mesh || r->goal->is_mesh || r->source->is_mesh || r->with->is_mesh) {
        r->parsed.unknown_action = dn_quote_prompt(r, r->clause->start, r->clause->end);
        if (r->goal->is_mesh && !r->theme->is_mesh)
            read_arrival(r);
        else if (part)
            add_touch(r, part);
    }
}

/* What is forbidden asks for nothing, but it tells which part is left alone. */
static void negate(dn_prompt_reader *r)
{
    const dn_phrase *part = own_part(r);
    dn_phrase implied = {.exists = true, .is_mesh = true};
    for (int i = 0; i < r->found.count; i++) {
        const dn_intent *intent = &r->found.items[i];
        if (intent->kind == DN_INTENT_RECEIVE && !intent->is_implied && r->clause->verb != DN_VERB_POUR)
            implied.term = intent->goes_through ? DN_TERM_HOLE : DN_TERM_INSIDE;
        else if (intent->kind == DN_INTENT_RECEIVE && r->goal->is_mesh)
            implied.term = DN_TERM_INSIDE;
    }
    r->found.count = 0;
    if (part || implied.term)
        dn_add_intent(r, DN_INTENT_AVOID, part ? part : &implied, NULL);
    else if (r->clause->verb > DN_VERB_UNKNOWN)
        DN_PUSH(r->context, r->parsed.notes,
                dn_format(r->context, "\"%s\" does not happen, so nothing is kept for it.",
                          dn_quote_prompt(r, r->clause->start, r->clause->end)));
}

void dn_read_action(dn_prompt_reader *r)
{
    const char *unknown_action = r->parsed.unknown_action;
    read_verb(r);
    if (r->clause->is_negated && r->clause->verb != DN_VERB_SPILL) {
        negate(r);
        r->parsed.unknown_action = unknown_action;
    }
}
