#include "task/prompt_intents.h"

#include <string.h>

enum {
    LONGEST_QUOTE = 120
};

typedef struct reader {
    dn_context *context;
    const char *prompt;
    const dn_clause *clause;
    const dn_phrase *theme, *goal, *source, *with;
    bool is_mesh_guessed;
    DN_LIST(dn_intent) found; /* in this clause */
    dn_reading reading;
} reader;

/* On one line, and cut between characters. */
static const char *quote(const reader *r, int start, int end)
{
    while (start < end && (unsigned char)r->prompt[start] <= ' ')
        start++;
    int length = end - start > LONGEST_QUOTE ? LONGEST_QUOTE : end > start ? end - start : 0;
    while (length > 0 && ((unsigned char)r->prompt[start + length] & 0xC0) == 0x80)
        length--;
    char *text =
        dn_format(r->context, "%.*s%s", length, r->prompt + start, end - start > LONGEST_QUOTE ? "..." : "");
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    return text;
}

static dn_intent *add(reader *r, dn_intent_kind kind, const dn_phrase *part, const dn_phrase *partner)
{
    const dn_clause *clause = r->clause;
    dn_intent intent = {.kind = kind,
                        .quote = quote(r, clause->start, clause->end),
                        .goes_through = clause->way == DN_WORD_THROUGH,
                        .is_close_fit = clause->verb == DN_VERB_INSERT,
                        .is_upside_down = clause->is_upside_down,
                        .sentence = clause->sentence};
    if (part && part->spot)
        intent.part = *part;
    if (partner && !partner->is_mesh)
        intent.partner = *partner;
    DN_PUSH(r->context, r->found, intent);
    return &r->found.items[r->found.count - 1];
}

static const dn_phrase *own_part(const reader *r)
{
    static const dn_slot order[] = {DN_SLOT_BY,   DN_SLOT_THEME,  DN_SLOT_WITH,
                                    DN_SLOT_GOAL, DN_SLOT_SOURCE, DN_SLOT_SUBJECT};
    for (int i = 0; i < DN_SLOTS; i++)
        if (r->clause->slots[order[i]].is_mesh && r->clause->slots[order[i]].spot)
            return &r->clause->slots[order[i]];
    return NULL;
}

static void grasp(reader *r, const dn_phrase *part)
{
    bool has_finger = dn_phrase_is(r->with, DN_THING_AGENT) && r->with->size;
    if (part && dn_spot_is_opening(part->spot) && part->spot != DN_SPOT_LOOP)
        add(r, DN_INTENT_RECEIVE, part, has_finger ? r->with : NULL);
    else
        add(r, DN_INTENT_GRASP, part, has_finger ? r->with : NULL);
}

static void imply_grasp(reader *r)
{
    add(r, DN_INTENT_GRASP, NULL, NULL)->is_implied = true;
}

static void touch(reader *r, const dn_phrase *part)
{
    add(r, part && dn_spot_is_opening(part->spot) ? DN_INTENT_RECEIVE : DN_INTENT_TOUCH, part, NULL);
}

/* The mesh goes somewhere. */
static void read_journey(reader *r)
{
    const dn_clause *clause = r->clause;
    const dn_phrase *goal = r->goal;
    dn_verb verb = clause->verb;
    bool is_onto = clause->way == DN_WORD_ON,
         is_into = clause->way == DN_WORD_IN || clause->way == DN_WORD_THROUGH;
    bool is_tight =
        dn_phrase_is(goal, DN_THING_SOCKET) || goal->spot == DN_SPOT_HOLE || goal->spot == DN_SPOT_SLOT;
    bool is_rod = dn_phrase_is(goal, DN_THING_PEG) || dn_phrase_is(goal, DN_THING_HOOK);
    if (verb == DN_VERB_HANG || (is_onto && dn_phrase_is(goal, DN_THING_HOOK))) {
        const dn_phrase *hook = is_rod ? goal : r->source->exists ? r->source : r->with;
        bool is_known = dn_phrase_is(hook, DN_THING_PEG) || dn_phrase_is(hook, DN_THING_HOOK) || hook->size;
        add(r, DN_INTENT_HANG, own_part(r), is_known ? hook : NULL);
    } else if (is_onto && is_rod) {
        add(r, DN_INTENT_RECEIVE, NULL, goal)->goes_through = true;
    } else if (!goal->is_mesh && ((is_into && is_tight) || verb == DN_VERB_INSERT)) {
        touch(r, r->theme);
    } else if (verb == DN_VERB_STACK) {
        add(r, DN_INTENT_REST, NULL, NULL);
        add(r, DN_INTENT_SUPPORT, NULL, NULL);
    } else if (goal->is_mesh && goal->spot != DN_SPOT_BASE && goal->spot != DN_SPOT_RIM) {
        add(r, DN_INTENT_MOVE, NULL, NULL);
    } else if (!is_into && (is_onto || verb == DN_VERB_PUSH || verb == DN_VERB_PUT)) {
        add(r, DN_INTENT_REST, NULL, NULL)->is_upside_down |= goal->is_mesh && goal->spot == DN_SPOT_RIM;
    } else {
        add(r, DN_INTENT_MOVE, NULL, NULL);
        /* The mesh may after all be the other of two things that the prompt speaks of alike. */
        if (is_into && r->is_mesh_guessed && goal->determiner == DN_WORD_THE &&
            !dn_phrase_is(goal, DN_THING_SCENERY))
            add(r, DN_INTENT_RECEIVE, NULL, NULL)->is_implied = true;
    }
}

/* Something else comes to the mesh, or leaves it. */
static void read_arrival(reader *r)
{
    const dn_clause *clause = r->clause;
    const dn_phrase *place = r->goal->is_mesh ? r->goal : r->source;
    bool is_goal = place == r->goal, is_poured = clause->verb >= DN_VERB_FILL && clause->verb <= DN_VERB_STIR;
    bool is_worked = clause->verb == DN_VERB_SCOOP || clause->verb == DN_VERB_STIR;
    bool is_sized_apart = r->with->size && !r->theme->size && !dn_phrase_is(r->with, DN_THING_AGENT);
    const dn_phrase *partner = (is_worked && r->with->head) || is_sized_apart ? r->with : r->theme;
    if (dn_spot_is_opening(place->spot) || is_poured || !is_goal || clause->way == DN_WORD_IN ||
        clause->way == DN_WORD_THROUGH || (clause->verb == DN_VERB_INSERT && clause->way == DN_WORD_TO) ||
        dn_phrase_is(partner, DN_THING_LOOSE) || place->spot == DN_SPOT_BASE ||
        (clause->verb == DN_VERB_HANG && place->spot == DN_SPOT_HANDLE))
        add(r, DN_INTENT_RECEIVE, place, partner);
    else if (place->spot && place->spot != DN_SPOT_RIM)
        touch(r, place);
    else if (clause->way == DN_WORD_ON)
        add(r, DN_INTENT_SUPPORT, NULL, NULL);
    else
        add(r, DN_INTENT_MOVE, NULL, NULL);
}

static void read_pouring(reader *r)
{
    bool fills = r->clause->verb == DN_VERB_FILL;
    if (r->goal->is_mesh) {
        read_arrival(r);
    } else if (fills && r->theme->is_mesh) {
        if (r->goal->exists && !r->goal->is_pronoun && !r->with->exists && r->clause->way != DN_WORD_TO &&
            strncmp(r->clause->verb_word->text, "load", 4) == 0)
            read_journey(r);
        else
            add(r, DN_INTENT_RECEIVE, r->theme, r->with);
    } else if (r->theme->is_mesh || r->source->is_mesh || r->with->is_mesh ||
               r->clause->slots[DN_SLOT_SUBJECT].is_mesh || (!fills && !r->source->exists)) {
        add(r, DN_INTENT_RECEIVE, NULL, r->theme);
        imply_grasp(r);
    }
}

static void read_work(reader *r)
{
    dn_verb verb = r->clause->verb;
    bool is_target = r->theme->is_mesh || r->goal->is_mesh || r->source->is_mesh;
    if (is_target && verb == DN_VERB_WORK) {
        touch(r, own_part(r));
    } else if (r->theme->is_mesh) {
        add(r, DN_INTENT_RECEIVE, NULL, r->with);
    } else if (is_target) {
        read_arrival(r);
    } else if (r->with->is_mesh || !r->with->exists || dn_phrase_is(r->with, DN_THING_AGENT)) {
        imply_grasp(r);
        if (verb == DN_VERB_SCOOP)
            add(r, DN_INTENT_RECEIVE, NULL, r->theme)->is_implied = true;
        touch(r, r->with->is_mesh ? r->with : NULL);
    }
}

static void read_holding(reader *r)
{
    const dn_clause *clause = r->clause;
    const dn_phrase *subject = &clause->slots[DN_SLOT_SUBJECT], *part = own_part(r);
    if (subject->is_mesh && !r->theme->is_mesh) {
        add(r, DN_INTENT_RECEIVE, subject, r->theme);
    } else if (r->theme->is_mesh || (part && !dn_spot_is_opening(part->spot))) {
        grasp(r, part);
        if (r->goal->exists && !r->goal->is_mesh && !r->theme->spot)
            read_journey(r);
    } else if (r->goal->is_mesh || r->source->is_mesh) {
        read_arrival(r);
    } else if (r->with->is_mesh) {
        touch(r, r->with);
    }
}

static void read_motion(reader *r)
{
    const dn_clause *clause = r->clause;
    const dn_phrase *by = &clause->slots[DN_SLOT_BY];
    bool is_weak = clause->verb == DN_VERB_GO || !clause->verb;
    if (clause->slots[DN_SLOT_SUBJECT].is_mesh && !r->theme->is_mesh && !r->goal->exists) {
        add(r, DN_INTENT_RECEIVE, &clause->slots[DN_SLOT_SUBJECT], r->theme); /* "it fits a ball" */
    } else if (r->theme->is_mesh && !r->theme->spot) {
        if (!is_weak || (r->goal->exists && clause->verb))
            read_journey(r);
        if (by->is_mesh && by->spot && clause->verb != DN_VERB_HANG)
            grasp(r, by);
    } else if (r->goal->is_mesh || r->source->is_mesh) {
        if (r->theme->exists && (clause->verb || r->theme->head))
            read_arrival(r);
    } else if (r->theme->is_mesh) {
        if (clause->verb == DN_VERB_HANG)
            add(r, DN_INTENT_HANG, r->theme, r->goal->exists ? r->goal : r->with);
        else if (clause->verb == DN_VERB_INSERT && dn_spot_is_opening(r->theme->spot) && r->with->exists)
            add(r, DN_INTENT_RECEIVE, r->theme, r->with);
        else if (r->theme->spot == DN_SPOT_BASE && !is_weak)
            add(r, DN_INTENT_REST, NULL, NULL);
        else
            touch(r, r->theme);
    } else if (r->with->is_mesh && clause->verb) {
        imply_grasp(r);
        touch(r, r->with);
    } else if (clause->verb == DN_VERB_INSERT && !r->goal->exists && r->theme->head) {
        add(r, DN_INTENT_RECEIVE, NULL, r->theme); /* "insert a 6 mm pin" */
    } else if (by->is_mesh && by->spot == DN_SPOT_BASE && r->theme->head &&
               !dn_phrase_is(r->theme, DN_THING_AGENT)) {
        add(r, DN_INTENT_RECEIVE, by, r->theme); /* "the ball ends up at the bottom" */
    } else if (by->is_mesh && by->spot) {
        grasp(r, by);
    }
}

static void read_action(reader *r)
{
    dn_verb verb = r->clause->verb;
    const dn_phrase *part = own_part(r);
    if (verb >= DN_VERB_GRASP && verb <= DN_VERB_OPEN) {
        read_holding(r);
    } else if (dn_phrase_is(r->theme, DN_THING_AGENT) && part && !dn_spot_is_opening(part->spot) &&
               r->clause->way != DN_WORD_THROUGH && r->clause->way != DN_WORD_IN && verb != DN_VERB_TOUCH) {
        grasp(r, part); /* "close the fingers on the handle" */
    } else if (verb == DN_VERB_FILL || verb == DN_VERB_POUR) {
        read_pouring(r);
    } else if (verb == DN_VERB_SPILL) {
        add(r, DN_INTENT_RECEIVE, NULL, r->theme)->is_implied = true;
    } else if (verb >= DN_VERB_SCOOP && verb <= DN_VERB_WORK) {
        read_work(r);
    } else if (verb == DN_VERB_USE && part && part->spot == DN_SPOT_HANDLE) {
        grasp(r, part);
    } else if (verb == DN_VERB_USE || (verb == DN_VERB_TOUCH && r->clause->way != DN_WORD_IN)) {
        if (part || r->theme->is_mesh || r->goal->is_mesh || r->with->is_mesh)
            touch(r, part);
    } else if (verb != DN_VERB_UNKNOWN) {
        read_motion(r);
    } else if (r->goal->is_mesh && r->theme->head && !r->theme->is_mesh &&
               (r->clause->way == DN_WORD_IN || r->clause->way == DN_WORD_THROUGH)) {
        read_arrival(r); /* whatever the verb, the thing goes in */
    } else if (part || r->theme->is_mesh || r->goal->is_mesh || r->source->is_mesh || r->with->is_mesh) {
        r->reading.unknown_action = quote(r, r->clause->start, r->clause->end);
        if (r->goal->is_mesh && !r->theme->is_mesh)
            read_arrival(r);
        else if (part)
            touch(r, part);
    }
}

/* What is forbidden asks for nothing, but it tells which part is left alone. */
static void negate(reader *r)
{
    const dn_phrase *part = own_part(r);
    dn_phrase implied = {.exists = true, .is_mesh = true};
    for (int i = 0; i < r->found.count; i++) {
        const dn_intent *intent = &r->found.items[i];
        if (intent->kind == DN_INTENT_RECEIVE && !intent->is_implied && r->clause->verb != DN_VERB_POUR)
            implied.spot = intent->goes_through ? DN_SPOT_HOLE : DN_SPOT_INSIDE;
        else if (intent->kind == DN_INTENT_RECEIVE && r->goal->is_mesh)
            implied.spot = DN_SPOT_INSIDE;
    }
    r->found.count = 0;
    if (part || implied.spot)
        add(r, DN_INTENT_AVOID, part ? part : &implied, NULL);
    else if (r->clause->verb > DN_VERB_UNKNOWN)
        DN_PUSH(r->context, r->reading.notes,
                dn_format(r->context, "\"%s\" does not happen, so nothing is kept for it.",
                          quote(r, r->clause->start, r->clause->end)));
}

static void use(dn_word *word)
{
    if (word)
        word->used = true;
}

static bool is_same_size(const dn_word *a, const dn_word *b)
{
    return a && b ? a->size_count == b->size_count && a->sizes[0] == b->sizes[0] &&
                        a->sizes[1] == b->sizes[1] && a->sizes[2] == b->sizes[2]
                  : a == b;
}

static bool is_same_phrase(const dn_phrase *a, const dn_phrase *b)
{
    return a->spot == b->spot && a->rank == b->rank && is_same_size(a->size, b->size) &&
           is_same_size(a->length, b->length) &&
           (a->head && b->head ? strcmp(a->head->text, b->head->text) == 0 : a->head == b->head);
}

static void keep(reader *r, const dn_intent *intent)
{
    use(intent->partner.size);
    use(intent->partner.length);
    if (dn_spot_is_opening(intent->part.spot)) {
        use(intent->part.size);
        use(intent->part.rank_word);
    }
    for (int i = 0; i < r->reading.intents.count; i++) {
        dn_intent *known = &r->reading.intents.items[i];
        if (known->kind == intent->kind && is_same_phrase(&known->part, &intent->part) &&
            is_same_phrase(&known->partner, &intent->partner) &&
            known->is_upside_down == intent->is_upside_down) {
            known->is_implied &= intent->is_implied;
            return;
        }
    }
    if (r->reading.intents.count == DN_MOST_INTENTS)
        dn_fail(
            r->context, DN_INVALID_INPUT,
            "the prompt asks for over %d different things, from \"%s\" on; shorten it, or use a task file",
            DN_MOST_INTENTS, intent->quote);
    DN_PUSH(r->context, r->reading.intents, *intent);
}

static void enter_clause(reader *r, const dn_clause *clause)
{
    r->clause = clause;
    r->theme = &clause->slots[DN_SLOT_THEME];
    r->goal = &clause->slots[DN_SLOT_GOAL];
    r->source = &clause->slots[DN_SLOT_SOURCE];
    r->with = &clause->slots[DN_SLOT_WITH];
    r->found.count = 0;
}

static void read_clause(reader *r, const dn_clause *clause)
{
    enter_clause(r, clause);
    const char *unknown_action = r->reading.unknown_action;
    read_action(r);
    if (clause->is_negated && clause->verb != DN_VERB_SPILL) {
        negate(r);
        r->reading.unknown_action = unknown_action;
    }
    for (int i = 0; i < r->found.count; i++)
        keep(r, &r->found.items[i]);
    if (r->theme->is_mesh && !r->theme->spot)
        use(r->theme->head);
    if (r->found.count == 0 && !(clause->is_negated && clause->verb > DN_VERB_UNKNOWN))
        return;
    if (clause->verb != DN_VERB_UNKNOWN)
        use(clause->verb_word);
    for (int k = 0; k < DN_SLOTS; k++) {
        const dn_phrase *phrase = &clause->slots[k];
        if (phrase->head && (phrase->determiner || phrase->size || phrase->is_mesh || phrase->head->is.thing))
            use(phrase->head);
        if (phrase->spot)
            use(phrase->owner);
    }
}

/* "It is full", "with the gripper inside it", "with one finger inside". */
static bool hints_at_contents(const reader *r, const dn_word *word)
{
    dn_word_role next = word[1].is.role;
    if (dn_is_listed("full full_of", word->text))
        return word->is.role || next; /* but not "full speed" */
    if (word->is.role != DN_WORD_IN || (r->goal->head && !r->goal->is_mesh))
        return false;
    return next == DN_WORD_IT ||
           (next >= DN_WORD_AND && next <= DN_WORD_STOP && dn_phrase_is(r->with, DN_THING_AGENT));
}

/* Whether a word of the clause is something that could go into the mesh, and has no other place. */
static bool is_stray(const reader *r, const dn_word *word, dn_phrase *phrase)
{
    int slot = 0;
    while (slot < DN_SLOTS && r->clause->slots[slot].head != word)
        slot++;
    *phrase = slot < DN_SLOTS ? r->clause->slots[slot] : (dn_phrase){.exists = true, .head = (dn_word *)word};
    if (hints_at_contents(r, word)) {
        *phrase = (dn_phrase){0};
        return true;
    }
    if (word == r->clause->verb_word) /* "unhook it", "bolt it down" */
        return dn_phrase_is(phrase, DN_THING_HOOK) ||
               (dn_phrase_is(phrase, DN_THING_PEG) && r->theme->is_mesh);
    bool is_modifier = word->owns || (slot == DN_SLOTS && (word[1].is.thing || word[1].is.spot));
    if (word->names_mesh || phrase->is_mesh || phrase->spot || is_modifier ||
        (slot == DN_SLOTS && word->used))
        return false;
    if (slot == DN_SLOT_THEME &&
        (r->clause->verb == DN_VERB_OPEN || (r->goal->head && !r->goal->is_mesh && r->goal->head->is.thing)))
        return false;
    if (!word->is.thing)
        return slot == DN_SLOT_THEME && r->clause->verb && (phrase->determiner || phrase->size);
    dn_thing_kind kind = word->is.thing->kind;
    if (kind == DN_THING_ITEM || kind == DN_THING_FLAT)
        return slot == DN_SLOT_GOAL ? r->clause->is_upside_down
                                    : slot != DN_SLOT_SOURCE && slot != DN_SLOT_BY;
    return kind == DN_THING_LOOSE || kind == DN_THING_PEG || kind == DN_THING_HOOK;
}

/* Whether the prompt has said already what becomes of the opening that such a thing would need. */
static bool is_settled(const reader *r, const dn_phrase *thing)
{
    bool is_hook = dn_phrase_is(thing, DN_THING_HOOK), is_peg = dn_phrase_is(thing, DN_THING_PEG);
    for (int i = 0; i < r->reading.intents.count; i++) {
        const dn_intent *known = &r->reading.intents.items[i];
        dn_spot spot = known->part.spot;
        if (known->kind != DN_INTENT_RECEIVE && known->kind != DN_INTENT_HANG &&
            !(known->kind == DN_INTENT_AVOID && dn_spot_is_opening(spot)))
            continue;
        bool is_passage = known->kind == DN_INTENT_HANG || known->goes_through || spot == DN_SPOT_HANDLE ||
                          spot == DN_SPOT_LOOP || dn_phrase_is(&known->partner, DN_THING_HOOK);
        const dn_word *partner = known->partner.head;
        if (is_peg || is_hook == is_passage ||
            (partner && thing->head && dn_is_same_noun(partner->text, thing->head->text)))
            return true;
    }
    return false;
}

/* The grammar misses much: "carry a mug of tea", "open the drawer and grab the apple". An opening that is
 * kept for nothing costs a few hulls, but one that is wrapped spoils the task, so a stray thing gets one. */
static void take_precautions(reader *r, const dn_clause *clause, const dn_words *words)
{
    for (int i = 0; i + 1 < words->count && !clause->is_negated; i++) {
        const dn_word *word = &words->items[i];
        dn_phrase thing;
        enter_clause(r, clause);
        if (word->start < clause->start || word->end > clause->end || !is_stray(r, word, &thing) ||
            is_settled(r, &thing))
            continue;
        dn_intent *intent = add(r, DN_INTENT_RECEIVE, NULL, &thing);
        intent->is_implied = intent->is_precaution = true;
        intent->goes_through = false;
        keep(r, intent);
    }
}

/* A tolerance or a play is for its own sentence, or for all where that asks for nothing. */
static void spread_accuracy(reader *r, const dn_clause *clause)
{
    bool is_alone = true;
    for (int i = 0; i < r->reading.intents.count; i++)
        is_alone &= r->reading.intents.items[i].sentence != clause->sentence;
    for (int i = 0; i < r->reading.intents.count; i++) {
        dn_intent *intent = &r->reading.intents.items[i];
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

static void list_unused(reader *r, const dn_words *words)
{
    dn_texts *unused = &r->reading.unused_words;
    for (int i = 0; i < words->count; i++) {
        const dn_word *word = &words->items[i];
        dn_word_role role = word->is.role;
        if (word->used || (role != DN_WORD_CONTENT && role != DN_WORD_SIZE && role != DN_WORD_SMALLEST &&
                           role != DN_WORD_LARGEST))
            continue;
        const char *text = quote(r, word->start, word->end);
        bool is_new = true;
        for (int k = 0; k < unused->count && is_new; k++)
            is_new = strcmp(unused->items[k], text) != 0;
        if (is_new)
            DN_PUSH(r->context, *unused, text);
    }
}

dn_reading dn_read_prompt(dn_context *context, const char *prompt, const dn_mesh_names *names)
{
    if (strlen(prompt) > DN_LONGEST_PROMPT)
        dn_fail(context, DN_INVALID_INPUT,
                "the prompt has %zu bytes, and the limit is %d; keep the sentences that say what touches the "
                "object",
                strlen(prompt), DN_LONGEST_PROMPT);
    dn_words words = dn_split_words(context, prompt);
    dn_clauses clauses = dn_find_clauses(context, &words);
    const dn_word *guess = dn_find_mesh_in_clauses(context, &clauses, names);
    reader r = {.context = context, .prompt = prompt, .is_mesh_guessed = guess != NULL};
    for (int i = 0; i < clauses.count; i++)
        read_clause(&r, &clauses.items[i]);
    for (int i = 0; i < clauses.count && r.reading.intents.count > 0; i++)
        take_precautions(&r, &clauses.items[i], &words);
    for (int i = 0; i < clauses.count; i++)
        spread_accuracy(&r, &clauses.items[i]);
    if (guess && r.reading.intents.count > 0)
        DN_PUSH(context, r.reading.notes,
                dn_format(context, "The mesh is taken to be the \"%s\". If it is not, call the mesh \"it\".",
                          quote(&r, guess->start, guess->end)));
    list_unused(&r, &words);
    return r.reading;
}
