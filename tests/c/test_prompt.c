/* Plans for the prompts of tests/data/prompts, whose labels are sets of these words:
 *
 *   grasp:PART, envelope:PART   the region's pattern, or "box"; a bare "envelope" is of the rest
 *   insert:PART, contain        then =SIZE in mm if the prompt states one
 *   rest, warning
 *
 * Plain regions are left out, since they go with each opening. A line that starts with ! is a known miss:
 * its label stands, and the test tells when the planner meets it. */
#include "colliders/prompt/intents.h"
#include "colliders/prompt/prompt.h"
#include "support_check.h"
#include "support_context.h"

#include <dunnage/mesh_file.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MESH_COUNT = 4
};

static const char *const mesh_names[MESH_COUNT] = {"drawer", "mug", "plate", "whisk"};
static dn_mesh_file *files[MESH_COUNT];

static int read_meshes(void **state)
{
    (void)state;
    for (int i = 0; i < MESH_COUNT; i++) {
        char path[1024];
        snprintf(path, sizeof path, DN_TEST_DATA "/tasks/%s.obj", mesh_names[i]);
        if (dn_mesh_file_read(path, NULL, NULL, &files[i], &(dn_error){0}) != DN_OK)
            return -1;
    }
    return 0;
}

static int destroy_meshes(void **state)
{
    (void)state;
    for (int i = 0; i < MESH_COUNT; i++)
        dn_mesh_file_destroy(files[i]);
    return 0;
}

static int mesh_index(const char *name)
{
    int index = 0;
    while (index < MESH_COUNT - 1 && strcmp(mesh_names[index], name) != 0)
        index++;
    assert_string_equal(mesh_names[index], name);
    return index;
}

static dn_subject subject_of(const char *name)
{
    dn_mesh_file_info info = {.size = sizeof info};
    dn_mesh_file_get_info(files[mesh_index(name)], &info);
    return (dn_subject){.mesh = info.mesh};
}

static dn_plan plan_for(dn_context *context, dn_subject *subject, const char *name, const char *prompt)
{
    dn_plan plan = {0};
    dn_plan_from_prompt(context, subject, prompt, name, &plan);
    return plan;
}

static const char *label_of(dn_context *context, const dn_interaction *interaction)
{
    const char *label = dn_interaction_name(interaction->kind);
    if (interaction->region.kind != DN_REGION_NONE)
        return dn_format(context, "%s:%s", label,
                         interaction->region.part ? interaction->region.part : "box");
    if (interaction->kind == DN_INTERACTION_INSERT) {
        const char *part = strstr(interaction->why, "\": the ") + strlen("\": the ");
        label = dn_format(context, "insert:%.*s", (int)strcspn(part, " _"), part);
    }
    if (!strstr(interaction->why, "as stated"))
        return label;
    dn_task_shape_def shape = dn_task_shape_resolve(&interaction->shape, 0);
    if (interaction->shape.kind != DN_TASK_SHAPE_BOX)
        return dn_format(context, "%s=%g", label, 1e3 * shape.diameter);
    return dn_format(context, "%s=%gx%gx%g", label, 1e3 * shape.sides[0], 1e3 * shape.sides[1],
                     1e3 * shape.sides[2]);
}

static bool plan_matches(dn_context *context, const dn_plan *plan, const char *expected, const char *prompt)
{
    const char *labels = plan->warnings.count > 0 ? " warning" : "";
    bool matches = (plan->warnings.count > 0) == dn_is_listed(expected, "warning");
    for (int i = 0; i < plan->interactions.count; i++) {
        const dn_interaction *interaction = &plan->interactions.items[i];
        assert_int_equal(interaction->why[0], '"');
        const char *label = label_of(context, interaction);
        if (interaction->kind == DN_INTERACTION_REGION || dn_is_listed(labels, label))
            continue;
        matches &= dn_is_listed(expected, label);
        labels = dn_format(context, "%s %s", labels, label);
    }
    /* Not even a known miss may wrap an opening that the task needs. */
    static const char *const openings[] = {"contain", "insert:loop", "insert:hole"};
    for (int i = 0; i < 3 && dn_is_listed(labels, "envelope"); i++)
        if (strstr(expected, openings[i]) && !strstr(labels, openings[i]))
            fail_msg("\"%s\" is planned with an envelope and no %s", prompt, openings[i]);
    /* Each label is among those expected, so the sets are equal if their lengths are. */
    matches &= strlen(labels) == strlen(expected) + (*expected != '\0');
    if (!matches)
        print_message("%s\n    labelled: %s\n    planned: %s\n", prompt, expected, labels);
    return matches;
}

static void check_file(dn_context *context, const char *path, int min_count)
{
    dn_subject subjects[MESH_COUNT];
    for (int i = 0; i < MESH_COUNT; i++)
        subjects[i] = subject_of(mesh_names[i]);
    char *text = DN_NEW(context, char, 65536);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t length = fread(text, 1, 65535, file);
    fclose(file);
    assert_true(length < 65535);
    int count = 0, right = 0, surprises = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        if (*line == '#' || *line == '\0')
            continue;
        bool is_known_miss = *line == '!';
        line += is_known_miss;
        const char *mesh = strsep(&line, "\t"), *name = strsep(&line, "\t"), *expected = strsep(&line, "\t");
        assert_non_null(line);
        dn_plan plan = plan_for(context, &subjects[mesh_index(mesh)], name, line);
        bool matches = plan_matches(context, &plan, expected, line);
        right += matches;
        surprises += matches == is_known_miss;
        count++;
    }
    print_message("%d of %d prompts planned as labelled\n", right, count);
    assert_true(count >= min_count);
    assert_int_equal(surprises, 0);
}

static void development_prompts_are_planned_as_labelled(dn_context *context)
{
    check_file(context, DN_TEST_DATA "/prompts/development.tsv", 60);
}

static void fresh_prompts_are_planned_as_labelled(dn_context *context)
{
    check_file(context, DN_TEST_DATA "/prompts/fresh.tsv", 38);
}

static void hard_prompts_are_planned_as_labelled(dn_context *context)
{
    check_file(context, DN_TEST_DATA "/prompts/hard.tsv", 40);
}

static dn_parsed_prompt parse(dn_context *context, const char *prompt)
{
    return dn_parse_prompt(context, prompt, &(dn_mesh_names){.object = "plate"});
}

static void sizes_are_read_in_each_notation(dn_context *context)
{
    static const struct {
        const char *text;
        double millimetres;
    } sizes[] = {{"9.6mm", 9.6},        {"9,6 MM", 9.6},     {"9.6-mm", 9.6},      {".5 cm", 5},
                 {"1,000 mm", 1000},    {"0,125 in", 3.175}, {"3/8\"", 9.525},     {"1 1/2 inch", 38.1},
                 {"half-inch", 12.7},   {"0.01 m", 10},      {"500 microns", 0.5}, {"M6", 6},
                 {"six millimetre", 6}, {"\303\2307 mm", 7}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        dn_parsed_prompt parsed = parse(context, dn_format(context, "put a %s peg in it", sizes[i].text));
        assert_int_equal(parsed.intents.count, 1);
        const dn_token *size = parsed.intents.items[0].partner.size;
        if (!size || fabs(1e3 * size->sizes[0] - sizes[i].millimetres) > 1e-9)
            fail_msg("%s was misread", sizes[i].text);
    }
}

static void a_tolerance_is_not_taken_for_a_size(dn_context *context)
{
    static const char *const endings[] = {" within 0.2 mm", ", with a tolerance of 0.2mm",
                                          " to 0.2 mm accuracy", ". Stay within 0.2 mm.", " \302\2610.2 mm"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        dn_parsed_prompt parsed = parse(context, dn_format(context, "put a peg in the hole%s", endings[i]));
        assert_int_equal(parsed.intents.count, 1);
        assert_null(parsed.intents.items[0].partner.size);
        assert_null(parsed.intents.items[0].part.size);
        assert_true(fabs(parsed.intents.items[0].tolerance - 2e-4) < 1e-12);
    }
}

static void unused_words_are_listed_once(dn_context *context)
{
    dn_parsed_prompt parsed = parse(context, "Gently lift the shiny plate by 5 cm. The plate is shiny.");
    static const char *const expected[] = {"Gently", "shiny", "5 cm"};
    assert_int_equal(parsed.unused_words.count, 3);
    for (int i = 0; i < 3; i++)
        assert_string_equal(parsed.unused_words.items[i], expected[i]);
}

static void a_guess_shrinks_to_fit_and_says_so(dn_context *context)
{
    dn_subject mug = subject_of("mug");
    dn_plan plan = plan_for(context, &mug, "mug", "drop a basketball in it");
    const dn_interaction *contain = &plan.interactions.items[0];
    double diameter = dn_task_shape_resolve(&contain->shape, 0).diameter;
    assert_true(diameter > 0.06 && diameter < 0.075);
    assert_non_null(strstr(contain->why, "a guess, shrunk"));
}

static void a_precaution_is_noted_and_uses_its_word(dn_context *context)
{
    dn_subject mug = subject_of("mug"), whisk = subject_of("whisk");
    dn_plan plan = plan_for(context, &mug, "mug", "carry the mug of sand");
    assert_int_equal(plan.notes.count, 1);
    assert_non_null(strstr(plan.notes.items[0], "kept open in case"));
    assert_int_equal(plan.unused_words.count, 0);
    plan = plan_for(context, &whisk, "whisk", "carry the whisk of sand");
    assert_int_equal(plan.notes.count + plan.warnings.count, 0);
    assert_int_equal(plan.unused_words.count, 1);
}

static void read_too_long_a_prompt(dn_context *context, void *argument)
{
    (void)argument;
    parse(context, memset(DN_NEW(context, char, DN_MAX_PROMPT_BYTES + 2), 'a', DN_MAX_PROMPT_BYTES + 1));
}

static void a_long_prompt_is_read_up_to_the_limit(dn_context *context)
{
    static const char sentence[] = "lift it. ";
    char *prompt = DN_NEW(context, char, DN_MAX_PROMPT_BYTES + 1);
    for (int i = 0; i < DN_MAX_PROMPT_BYTES; i++)
        prompt[i] = sentence[i % strlen(sentence)];
    assert_int_equal(parse(context, prompt).intents.count, 1);
    dn_error error;
    assert_int_equal(dn_run(NULL, read_too_long_a_prompt, NULL, &error), DN_LIMIT_EXCEEDED);
    assert_non_null(strstr(error.message, "limit is 10000"));
}

static void jumbled_words_give_a_plan_or_a_reason(dn_context *context)
{
    static const char *const words[] = {
        "put",  "hang",   "grasp",  "fill", "stir",  "insert", "it",    "its",   "the",     "a",      "of",
        "in",   "on",     "by",     "with", "from",  "to",     "not",   "and",   "nothing", "is",     "this",
        "mug",  "handle", "hole",   "peg",  "block", "coin",   "other", "9 mm",  "3x",      "1/0 mm", "long",
        "that", "zorp",   "within", "can",  ",",     ".",      "'s",    "small", "\xC3\xA9"};
    dn_subject mug = subject_of("mug");
    uint32_t random = 1;
    for (int i = 0; i < 1500; i++) {
        const char *prompt = "";
        for (int k = 0; k < i % 14; k++) {
            random = random * 1664525 + 1013904223;
            prompt =
                dn_format(context, "%s%s ", prompt, words[(random >> 16) % (sizeof words / sizeof *words)]);
        }
        dn_plan plan = plan_for(context, &mug, "mug", prompt);
        assert_true(plan.interactions.count + plan.warnings.count + plan.notes.count > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_unit_test(development_prompts_are_planned_as_labelled),
        context_unit_test(fresh_prompts_are_planned_as_labelled),
        context_unit_test(hard_prompts_are_planned_as_labelled),
        context_unit_test(sizes_are_read_in_each_notation),
        context_unit_test(a_tolerance_is_not_taken_for_a_size),
        context_unit_test(unused_words_are_listed_once),
        context_unit_test(a_guess_shrinks_to_fit_and_says_so),
        context_unit_test(a_precaution_is_noted_and_uses_its_word),
        context_unit_test(a_long_prompt_is_read_up_to_the_limit),
        context_unit_test(jumbled_words_give_a_plan_or_a_reason),
    };
    return cmocka_run_group_tests(tests, read_meshes, destroy_meshes);
}
