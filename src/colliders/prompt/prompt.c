/* Plans the interactions for a prompt's intents on the parts of one mesh. */
#include "colliders/prompt/prompt.h"

#include "colliders/prompt/fit.h"
#include "colliders/prompt/places.h"

#include <string.h>

enum {
    MAX_ENTRIES = 64
};

/* A soft fingertip hides about a millimetre, and more on a large object. */
#define GRIP_TOLERANCE 1e-3
#define MIN_GRIP_FRACTION 0.005 /* of the longest side */
#define MAX_GRIP_FRACTION 0.015
#define SAME_DIRECTION 0.96 /* cosine */

typedef struct planner {
    dn_context *context;
    dn_subject *subject;
    dn_plan *plan;
    dn_parsed_prompt parsed;
    int first, entries;       /* the prompt's first interaction, and its count of shapes */
    const char *keeps_detail; /* the quote that rules out an outer hull, or NULL */
    DN_LIST(vec3) rests;
} planner;

static const char *reason(const planner *p, const dn_intent *intent, const char *first, const char *second)
{
    return dn_format(p->context, "\"%s\": %s%s", intent->quote, first, second);
}

static bool has_intent(const planner *p, dn_intent_kind kind, dn_part_term term)
{
    for (int i = 0; i < p->parsed.intents.count; i++)
        if (p->parsed.intents.items[i].kind == kind && p->parsed.intents.items[i].part.term == term)
            return true;
    return false;
}

static void report_missing(planner *p, const dn_intent *intent, const char *what)
{
    DN_PUSH(p->context, p->plan->warnings,
            dn_format(p->context,
                      "The prompt's \"%s\" needs a part that was not found (%s), so the whole mesh keeps its "
                      "detail. See \"dunnage parts\", or give a region in a task file.",
                      intent->quote, what));
    p->keeps_detail = intent->quote;
}

static const char *name_of(const dn_phrase *part, const char *otherwise)
{
    return part->head ? part->head->text : otherwise;
}

static dn_interaction *find_on_part(const planner *p, dn_interaction_kind kind, dn_region region)
{
    for (int i = p->first; i < p->plan->interactions.count && region.kind == DN_REGION_PART; i++) {
        dn_interaction *known = &p->plan->interactions.items[i];
        if (known->kind == kind && known->region.kind == DN_REGION_PART &&
            !strcmp(known->region.part, region.part))
            return known;
    }
    return NULL;
}

/* With no tolerance stated, `usual` applies; 0 leaves it to the interaction. */
static dn_interaction *add_on_region(planner *p, dn_interaction_kind kind, const dn_intent *intent,
                                     dn_named_region target, const char *remark, double usual)
{
    dn_interaction *interaction = find_on_part(p, kind, target.region);
    if (!interaction) {
        interaction = dn_plan_add(p->context, p->plan, kind, reason(p, intent, target.words, remark));
        interaction->region = target.region;
        if (usual > 0)
            dn_plan_set(interaction, "tolerance", usual);
    }
    if (intent->tolerance > 0)
        dn_plan_set(interaction, "tolerance", intent->tolerance);
    return interaction;
}

static bool names_a_grip(const planner *p)
{
    for (dn_part_term term = DN_TERM_HANDLE; term <= DN_TERM_OTHER; term++)
        if (has_intent(p, DN_INTENT_GRASP, term))
            return true;
    return false;
}

static void plan_grasp(planner *p, const dn_intent *intent)
{
    dn_phrase part = intent->part;
    if (!part.term && names_a_grip(p) && intent->tolerance == 0)
        return;
    if (!part.term)
        part.term = has_intent(p, DN_INTENT_AVOID, DN_TERM_HANDLE) ? DN_TERM_BODY : DN_TERM_HANDLE;
    dn_named_region target = dn_region_of_phrase(p->context, p->subject, &part);
    if (!target.region.kind && intent->is_implied) {
        p->keeps_detail = intent->quote;
        return;
    }
    double side = dn_aabb_longest_side(p->subject->mesh->box);
    double tolerance = dn_clamp(GRIP_TOLERANCE, MIN_GRIP_FRACTION * side, MAX_GRIP_FRACTION * side);
    const char *remark =
        intent->part.term ? " is held" : " is held, a guess since the prompt does not say where";
    if (part.term == DN_TERM_BODY || !target.region.kind)
        tolerance = MAX_GRIP_FRACTION * side;
    if (!target.region.kind) {
        if (intent->part.term && intent->part.term != DN_TERM_BODY)
            report_missing(p, intent, name_of(&intent->part, "handle"));
        target = (dn_named_region){dn_plan_part_region("*"),
                                   dn_format(p->context, "the whole mesh (%.4g mm long)", 1e3 * side)};
        remark = " may be held anywhere";
        p->keeps_detail = intent->quote;
    }
    double step = pow(10, floor(log10(tolerance)) - 1);
    dn_interaction *grasp =
        add_on_region(p, DN_INTERACTION_GRASP, intent, target, remark, round(tolerance / step) * step);
    if (intent->partner.size)
        dn_plan_set(grasp, "finger", dn_stated_width(intent));
}

/* The reader cannot tell whether the mesh has an opening for a stray thing, so it left the word unused. */
static void note_precaution(planner *p, const dn_intent *intent, dn_named_region target)
{
    DN_PUSH(
        p->context, p->plan->notes,
        reason(p, intent, target.words, " is kept open in case something goes in. If nothing does, say so."));
    const dn_token *noun = intent->partner.head;
    int kept = 0;
    for (int i = 0; i < p->plan->unused_words.count; i++)
        if (!noun || strcmp(p->plan->unused_words.items[i], noun->text) != 0)
            p->plan->unused_words.items[kept++] = p->plan->unused_words.items[i];
    p->plan->unused_words.count = kept;
}

static void plan_opening(planner *p, const dn_intent *intent)
{
    dn_part_choice choice = dn_choose_openings(p->context, p->subject, intent);
    bool hangs = intent->kind == DN_INTENT_HANG;
    if (choice.count == 0 && !intent->is_implied)
        report_missing(p, intent,
                       hangs || intent->goes_through || intent->part.term == DN_TERM_HANDLE
                           ? "a loop or a hole"
                           : name_of(&intent->part, "a container, hole or slot"));
    for (int i = 0; i < choice.count; i++) {
        dn_named_region target = dn_region_of_part(p->context, p->subject, choice.items[i]);
        if (++p->entries > MAX_ENTRIES)
            dn_fail(p->context, DN_INVALID_INPUT,
                    "the prompt fills over %d openings, from \"%s\" on; name fewer, or use a task file",
                    MAX_ENTRIES, intent->quote);
        dn_intent entry = *intent;
        if (intent->is_precaution) {
            note_precaution(p, intent, target);
            if (dn_stated_width(intent) >= choice.items[i]->opening.width)
                entry.partner.size = NULL;
            entry.partner.length = NULL;
        }
        if (!dn_plan_entry(p->context, p->subject, &entry, choice.items[i],
                           reason(p, intent, target.words, ""), p->plan))
            report_missing(p, intent, dn_format(p->context, "a straight way into %s", target.words));
        add_on_region(p, DN_INTERACTION_REGION, intent, target, " stays open", 0);
    }
}

static void add_rest(planner *p, const dn_intent *intent, vec3 direction, const char *words)
{
    for (int i = 0; i < p->rests.count; i++)
        if (v3_dot(p->rests.items[i], direction) > SAME_DIRECTION)
            return;
    DN_PUSH(p->context, p->rests, direction);
    dn_interaction *rest =
        dn_plan_add(p->context, p->plan, DN_INTERACTION_REST, reason(p, intent, words, ""));
    dn_plan_set_vector(rest, "direction", direction);
    if (intent->tolerance > 0)
        dn_plan_set(rest, "tolerance", intent->tolerance);
}

static const dn_part *face_toward(const planner *p, vec3 direction)
{
    const dn_parts *parts = dn_subject_parts(p->context, p->subject);
    for (int i = 0; i < parts->count; i++)
        if (parts->items[i].kind == DN_PART_FACE &&
            v3_dot(parts->items[i].direction, direction) > SAME_DIRECTION)
            return &parts->items[i];
    return NULL;
}

/* Many files are not z-up, so a container's floor says more about "down" than the axes do. */
static void plan_rest(planner *p, const dn_intent *intent, bool is_top)
{
    const dn_part *container = dn_main_part(p->context, p->subject, DN_PART_CONTAINER);
    const dn_part *face = container ? face_toward(p, v3_scale(container->direction, -1)) : NULL;
    face = face ? face : face_toward(p, v3(0, 0, -1));
    face = face ? face : dn_main_part(p->context, p->subject, DN_PART_FACE);
    vec3 down = face ? face->direction : v3(0, 0, -1);
    const char *base = face ? dn_region_of_part(p->context, p->subject, face).words : "its lowest side";
    add_rest(
        p, intent, is_top ? v3_scale(down, -1) : down,
        dn_format(p->context, is_top ? "the side opposite %s bears the weight" : "it stands on %s", base));
}

static void plan_touch(planner *p, const dn_intent *intent)
{
    dn_named_region target =
        intent->part.term ? dn_region_of_phrase(p->context, p->subject, &intent->part) : (dn_named_region){0};
    if (target.region.kind)
        add_on_region(p, DN_INTERACTION_REGION, intent, target, " is touched", 0);
    else if (intent->part.term && intent->part.term != DN_TERM_BODY)
        report_missing(p, intent, name_of(&intent->part, "a part"));
    if (target.region.kind)
        return;
    p->keeps_detail = intent->quote;
    if (intent->tolerance > 0)
        add_on_region(p, DN_INTERACTION_REGION, intent,
                      (dn_named_region){dn_plan_part_region("*"), "the whole mesh"}, " may be touched", 0);
}

static void plan_intent(planner *p, const dn_intent *intent)
{
    switch (intent->kind) {
    case DN_INTENT_GRASP:
        plan_grasp(p, intent);
        break;
    case DN_INTENT_RECEIVE:
    case DN_INTENT_HANG:
        plan_opening(p, intent);
        break;
    case DN_INTENT_REST:
        plan_rest(p, intent, intent->is_upside_down);
        break;
    case DN_INTENT_SUPPORT:
        plan_rest(p, intent, !intent->is_upside_down);
        p->keeps_detail = intent->quote; /* a seat or a dish would vanish under an outer hull */
        break;
    case DN_INTENT_TOUCH:
        plan_touch(p, intent);
        break;
    default:
        break;
    }
}

/* One part is wrapped by itself where the rest cannot be. */
static void plan_avoidance(planner *p, const dn_intent *intent, bool is_rest_wrapped)
{
    dn_named_region target = dn_region_of_phrase(p->context, p->subject, &intent->part);
    bool is_wanted = find_on_part(p, DN_INTERACTION_REGION, target.region) ||
                     find_on_part(p, DN_INTERACTION_GRASP, target.region);
    const char *note = is_wanted             ? "other words need that part, so it keeps its detail."
                       : is_rest_wrapped     ? "nothing is kept for that part."
                       : !target.region.kind ? "that part was not found, so it keeps its detail."
                                             : NULL;
    if (note)
        DN_PUSH(p->context, p->plan->notes, reason(p, intent, note, ""));
    else
        add_on_region(p, DN_INTERACTION_ENVELOPE, intent, target, " is left alone", 0);
}

static void plan_outer_hulls(planner *p)
{
    const dn_intent *first = NULL, *move = NULL;
    for (int i = p->parsed.intents.count - 1; i >= 0; i--) {
        const dn_intent *intent = &p->parsed.intents.items[i];
        first = intent->kind != DN_INTENT_AVOID ? intent : first;
        move = intent->kind == DN_INTENT_MOVE ? intent : move;
    }
    bool wraps = first && !p->keeps_detail && (move || p->plan->interactions.count > p->first);
    for (int i = 0; i < p->parsed.intents.count; i++)
        if (p->parsed.intents.items[i].kind == DN_INTENT_AVOID)
            plan_avoidance(p, &p->parsed.intents.items[i], wraps);
    if (wraps) {
        dn_interaction *outer_hull = dn_plan_add(
            p->context, p->plan, DN_INTERACTION_ENVELOPE,
            reason(p, move ? move : first, "of all that is not named, only the outline matters", ""));
        if (move && move->tolerance > 0 && p->plan->interactions.count == p->first + 1)
            dn_plan_set(outer_hull, "tolerance", move->tolerance);
    } else if (p->keeps_detail) {
        DN_PUSH(
            p->context, p->plan->notes,
            dn_format(p->context,
                      "\"%s\" may touch the mesh anywhere, so the rest of it is not wrapped in an envelope.",
                      p->keeps_detail));
    }
}

void dn_plan_from_prompt(dn_context *context, dn_subject *subject, const char *prompt,
                         const char *object_name, dn_plan *plan)
{
    dn_mesh_names names = {object_name, subject->mesh->part_names, subject->mesh->part_count};
    planner p = {context, subject, plan, dn_parse_prompt(context, prompt, &names),
                 .first = plan->interactions.count};
    for (int i = 0; i < p.parsed.notes.count; i++)
        DN_PUSH(context, plan->notes, p.parsed.notes.items[i]);
    for (int i = 0; i < p.parsed.unused_words.count; i++)
        DN_PUSH(context, plan->unused_words, p.parsed.unused_words.items[i]);
    if (p.parsed.unknown_action && p.parsed.intents.count > 0) {
        DN_PUSH(context, plan->warnings,
                dn_format(context, "The action in the prompt's \"%s\" is not known; try a plainer verb.",
                          p.parsed.unknown_action));
        p.keeps_detail = p.parsed.unknown_action;
    }
    for (int i = 0; i < p.parsed.intents.count; i++) {
        dn_poll(context);
        plan_intent(&p, &p.parsed.intents.items[i]);
    }
    plan_outer_hulls(&p);
    if (plan->interactions.count == p.first && !p.keeps_detail)
        DN_PUSH(context, plan->warnings,
                "The prompt gave nothing to act on, so the plain tolerance applies. Say what happens to the "
                "object, as in \"grasp it by the handle and put it in a drawer\".");
}
