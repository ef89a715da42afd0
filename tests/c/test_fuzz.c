/* Replays the fuzzers' seeds, and what they have found. tests/data/fuzz/FINDINGS.tsv says what must come of
 * each finding. A target aborts by itself on a broken promise. */
#include "support_check.h"
#include "support_context.h"
#include "target.h"

#include <string.h>

static void try_findings(dn_context *context, fuzz_bench *bench)
{
    char *table = dn_format(context, "%s", fuzz_load(context, DN_TEST_DATA "/fuzz/FINDINGS.tsv").at), *rest;
    for (char *row = strtok_r(table, "\n", &rest); row; row = strtok_r(NULL, "\n", &rest)) {
        if (row[0] == '#')
            continue;
        char *cells, *name = strtok_r(row, "/", &cells), *file = strtok_r(NULL, "\t", &cells),
                     *wanted = strtok_r(NULL, "\t", &cells);
        fuzz_bytes input = fuzz_load(context, dn_format(context, DN_TEST_DATA "/fuzz/%s/%s", name, file));
        dn_error error = {DN_OK, "accepted"};
        fuzz_try(bench, fuzz_find_target(name), input.at, input.count, &error);
        if (!strstr(error.message, wanted))
            fail_msg("%s/%s: wanted \"%s\", got \"%s\"", name, file, wanted, error.message);
    }
}

/* A target whose seeds are all refused would fuzz only the refusals. */
static void try_seeds(fuzz_bench *bench, const fuzz_target *target)
{
    fuzz_inputs seeds = fuzz_seeds(bench, target);
    int tried = 0, accepted = 0;
    for (int i = 0; i < seeds.count; i++) {
        /* Finding the other meshes' parts is slow, and test_prompt does it. */
        if (target->read == fuzz_prompt && seeds.items[i].at[0] != 'd')
            continue;
        tried++;
        accepted += fuzz_try(bench, target, seeds.items[i].at, seeds.items[i].count, &(dn_error){0}) == DN_OK;
    }
    if (accepted == 0 || 3 * accepted < 2 * tried)
        fail_msg("%s accepts only %d of its %d seeds", target->name, accepted, tried);
}

static void the_seeds_are_read_and_the_findings_stay_fixed(dn_context *context)
{
    fuzz_bench bench = fuzz_bench_open(context);
    for (const fuzz_target *target = fuzz_targets; target->name; target++)
        try_seeds(&bench, target);
    try_findings(context, &bench);
    fuzz_bench_close(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {context_unit_test(the_seeds_are_read_and_the_findings_stay_fixed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
