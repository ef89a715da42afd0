/* Matches a prompt's part terms to the file's named parts, or else to the detected ones. */
#include "colliders/prompt/places.h"

#include "colliders/prompt/fit.h"

#include <string.h>

#define AROUND 1.3        /* a box this much larger than a hollow holds its walls too */
#define RIM_FRACTION 0.25 /* of a container's depth */

const dn_part *dn_main_part(dn_context *context, dn_subject *subject, dn_part_kind kind)
{
    const dn_parts *parts = dn_subject_parts(context, subject);
    for (int i = 0; i < parts->count; i++)
        if (parts->items[i].kind == kind)
            return &parts->items[i];
    return NULL;
}

static const char *format_sides(dn_context *context, const char *name, vec3 size)
{
    return dn_format(context, "%s (%.4g x %.4g x %.4g mm)", name, round(1e4 * size.x) / 10,
                     round(1e4 * size.y) / 10, round(1e4 * size.z) / 10);
}

dn_named_region dn_region_of_part(dn_context *context, const dn_subject *subject, const dn_part *part)
{
    if (!part)
        return (dn_named_region){0};
    bool is_shadowed = false;
    for (int i = 0; i < subject->mesh->part_count; i++)
        is_shadowed |= strcmp(subject->mesh->part_names[i], part->name) == 0;
    const char *name = dn_format(context, "the %s", part->name);
    return (dn_named_region){
        dn_plan_part_region(dn_format(context, "%s%s", is_shadowed ? DN_FOUND_PREFIX : "", part->name)),
        part->opening.width > 0 ? dn_format(context, "%s (%.4g mm wide, %.4g mm deep)", name,
                                            1e3 * part->opening.width, 1e3 * part->opening.depth)
                                : format_sides(context, name, part->size)};
}

static bool has_word(dn_context *context, const char *name, const char *word)
{
    dn_texts words = dn_split_name(context, name);
    bool has = false;
    for (int i = 0; i < words.count; i++) {
        has |= dn_is_same_noun(words.items[i], word);
        dn_release(context, (void *)words.items[i]);
    }
    dn_release(context, words.items);
    return has;
}

/* Several parts become one pattern: what their names start and end with, round a star. */
static dn_named_region file_region(dn_context *context, const dn_mesh *mesh, const char *word)
{
    bool *chosen = DN_NEW(context, bool, mesh->part_count);
    const char *first = NULL;
    size_t prefix = 0, suffix = 0;
    int count = 0;
    for (int i = 0; i < mesh->part_count; i++) {
        const char *name = mesh->part_names[i];
        if (!(chosen[i] = has_word(context, name, word)))
            continue;
        if (count++ == 0)
            prefix = suffix = strlen(first = name);
        while (strncmp(name, first, prefix) != 0 || ((unsigned char)first[prefix] & 0xC0) == 0x80)
            prefix--;
        for (suffix = suffix < strlen(name) ? suffix : strlen(name); suffix > 0; suffix--)
            if (strcmp(name + strlen(name) - suffix, first + strlen(first) - suffix) == 0 &&
                ((unsigned char)first[strlen(first) - suffix] & 0xC0) != 0x80)
                break;
    }
    if (!first || count == mesh->part_count)
        return (dn_named_region){0};
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < 3 * mesh->triangle_count; i++)
        if (chosen[mesh->triangle_parts[i / 3]])
            box = dn_aabb_with(box, dn_mesh_corner(mesh, i / 3, i % 3));
    if (dn_aabb_longest_side(box) < 0)
        return (dn_named_region){0};
    const char *pattern = count == 1         ? first
                          : prefix >= suffix ? dn_format(context, "%.*s*", (int)prefix, first)
                                             : dn_format(context, "*%s", first + strlen(first) - suffix);
    return (dn_named_region){
        dn_plan_part_region(pattern),
        format_sides(context, dn_format(context, "the file's part %s", pattern), dn_aabb_sides(box))};
}

static dn_named_region wall_region(dn_context *context, const dn_mesh *mesh, const dn_part *container,
                                   bool is_rim)
{
    if (!container)
        return (dn_named_region){0};
    const dn_opening *opening = &container->opening;
    mat3 axes = {{opening->along, v3_cross(container->direction, opening->along), container->direction}};
    vec3 size = v3(0, 0, 0);
    for (int i = 0; i < 3 * container->triangles.count; i++) {
        vec3 corner = dn_mesh_corner(mesh, container->triangles.items[i / 3], i % 3);
        vec3 offset = v3_scale(m3_mul_transposed(&axes, v3_sub(corner, opening->mouth)), 2 * AROUND);
        size = v3_max(size, v3_max(offset, v3_scale(offset, -1)));
    }
    size.z = opening->depth * (is_rim ? 2 * RIM_FRACTION : AROUND);
    vec3 centre = v3_mul_add(opening->mouth, container->direction, is_rim ? 0 : -opening->depth / 2);
    return (dn_named_region){
        dn_plan_box_region(centre, size, &axes),
        format_sides(context, is_rim ? "a box round the container's rim" : "a box round the container",
                     size)};
}

static dn_part_kind kind_of(dn_part_term term)
{
    static const dn_part_kind kinds[] = {
        [DN_TERM_HANDLE] = DN_PART_HANDLE,    [DN_TERM_LOOP] = DN_PART_LOOP,
        [DN_TERM_INSIDE] = DN_PART_CONTAINER, [DN_TERM_HOLE] = DN_PART_HOLE,
        [DN_TERM_SLOT] = DN_PART_SLOT,        [DN_TERM_CLUSTER] = DN_PART_CLUSTER,
        [DN_TERM_BASE] = DN_PART_FACE};
    return term > DN_TERM_NONE && term <= DN_TERM_BASE ? kinds[term] : DN_PART_KINDS;
}

dn_named_region dn_region_of_phrase(dn_context *context, dn_subject *subject, const dn_phrase *phrase)
{
    dn_part_kind kind = kind_of(phrase->term);
    const char *kind_name = kind < DN_PART_KINDS           ? dn_part_kind_name(kind)
                            : phrase->term == DN_TERM_BODY ? "body"
                                                           : NULL;
    dn_named_region target =
        phrase->head ? file_region(context, subject->mesh, phrase->head->text) : (dn_named_region){0};
    if (!target.region.kind && kind_name)
        target = file_region(context, subject->mesh, kind_name);
    if (target.region.kind)
        return target;
    if (phrase->term == DN_TERM_RIM || phrase->term == DN_TERM_BODY)
        return wall_region(context, subject->mesh, dn_main_part(context, subject, DN_PART_CONTAINER),
                           phrase->term == DN_TERM_RIM);
    const dn_part *part = dn_main_part(context, subject, kind);
    target = dn_region_of_part(context, subject, part);
    const dn_parts *parts = dn_subject_parts(context, subject);
    bool has_next = part && part + 1 < parts->items + parts->count && part[1].kind == kind;
    if (has_next && phrase->head && phrase->head->is.is_plural) {
        target.region.part = dn_format(context, DN_FOUND_PREFIX "%s*", part->name);
        target.words = dn_format(context, "%s and the others like it", target.words);
    }
    return target;
}

/* Returns the kinds of opening to try, in order, by their first letters. */
static const char *kinds_to_try(const dn_intent *intent)
{
    const dn_phrase *partner = &intent->partner;
    dn_part_term term = intent->part.term;
    if (term == DN_TERM_HOLE)
        return intent->kind == DN_INTENT_HANG ? "hl" : "hlsc";
    if (term == DN_TERM_SLOT)
        return "slh";
    if (intent->kind == DN_INTENT_HANG || term == DN_TERM_LOOP || term == DN_TERM_HANDLE)
        return "lh";
    if (intent->goes_through)
        return "hlsc";
    if (intent->is_precaution && dn_phrase_is(partner, DN_NOUN_HOOK))
        return "lh";
    if (intent->is_precaution && !dn_phrase_is(partner, DN_NOUN_LOOSE) && partner->head)
        return dn_phrase_is(partner, DN_NOUN_PEG) ? "chs" : dn_phrase_is(partner, DN_NOUN_FLAT) ? "cs" : "c";
    if (term == DN_TERM_INSIDE || dn_phrase_is(partner, DN_NOUN_LOOSE) || intent->is_implied)
        return intent->is_implied ? "c" : "chs";
    if (dn_phrase_is(partner, DN_NOUN_FLAT))
        return intent->is_close_fit ? "sch" : "csh";
    if (dn_phrase_is(partner, DN_NOUN_PEG) || dn_phrase_is(partner, DN_NOUN_HOOK))
        return intent->is_close_fit ? "hscl" : "chsl";
    return "chs";
}

/* Lower is better; the order of the parts settles a tie. */
static double misfit(dn_context *context, dn_subject *subject, const dn_intent *intent, const dn_part *part)
{
    double width = part->opening.width, wanted = dn_stated_width(intent);
    const dn_part *handle = dn_main_part(context, subject, DN_PART_HANDLE);
    if (intent->part.size)
        return fabs(width - intent->part.size->sizes[0]);
    if (intent->part.rank)
        return intent->part.rank == DN_WORD_SMALLEST ? width : -width;
    if (intent->part.term == DN_TERM_HANDLE && handle)
        return v3_distance(part->opening.mouth, handle->centre);
    if (wanted > 0 && part->kind != DN_PART_CONTAINER)
        return width >= wanted ? width / wanted - 1 : DN_MAX_COORDINATE - width / wanted;
    return 0;
}

dn_part_choice dn_choose_openings(dn_context *context, dn_subject *subject, const dn_intent *intent)
{
    const dn_parts *parts = dn_subject_parts(context, subject);
    bool wants_all =
        intent->part.determiner == DN_WORD_EVERY || (intent->part.head && intent->part.head->is.is_plural);
    dn_part_choice choice = {0};
    for (const char *kind = kinds_to_try(intent); *kind && choice.count == 0; kind++) {
        double best_score = INFINITY;
        for (int i = 0; i < parts->count; i++) {
            const dn_part *part = &parts->items[i];
            if (part->opening.width <= 0 || dn_part_kind_name(part->kind)[0] != *kind ||
                (intent->kind == DN_INTENT_HANG && !part->opening.through))
                continue;
            double score = misfit(context, subject, intent, part);
            if (!wants_all && score >= best_score)
                continue;
            best_score = score;
            choice.count = wants_all ? choice.count : 0;
            DN_PUSH(context, choice, part);
        }
    }
    return choice;
}
