#include "core/base/context.h"
#include "core/base/sized.h"
#include "support_allocator.h"
#include "support_check.h"

#include <pthread.h>

enum {
    TASK_COUNT = 200
};

static dn_run_def run_with_threads(dn_run_def run, int threads)
{
    run.threads = threads;
    return run;
}

static void grow_a_list(dn_context *context, void *argument)
{
    (void)argument;
    DN_LIST(int) list = {0};
    for (int i = 0; i < 1000; i++)
        DN_PUSH(context, list, i);
    int *longer = dn_resize(context, list.items, 5000, sizeof *longer);
    assert_int_equal((uintptr_t)longer % 32, 0);
    for (int i = 0; i < 5000; i++)
        assert_int_equal(longer[i], i < 1000 ? i : 0);
}

static dn_status run_growing_list(const dn_run_def *run, void *argument)
{
    return dn_run(run, grow_a_list, argument, NULL);
}

static void any_allocation_may_fail(void **state)
{
    assert_survives_allocation_failures(run_growing_list, state);
}

static void ask_too_much(dn_context *context, void *argument)
{
    (void)argument;
    dn_allocate(context, SIZE_MAX / 4 + 2, 4);
}

static void a_size_that_overflows_is_refused(void **state)
{
    dn_error error;
    assert_int_equal(dn_run(NULL, ask_too_much, state, &error), DN_OUT_OF_MEMORY);
    assert_int_equal(error.status, DN_OUT_OF_MEMORY);
}

static void keep_one_block(dn_context *context, void *kept)
{
    dn_allocate(context, 10, 1);
    *(char **)kept = dn_duplicate(context, "kept", 5, 1);
    dn_keep(context, *(char **)kept);
}

static void only_kept_blocks_outlive_the_call(void **state)
{
    (void)state;
    counting_allocator counter;
    counting_allocator_init(&counter, -1);
    char *kept;
    assert_int_equal(dn_run(&counter.run, keep_one_block, &kept, NULL), DN_OK);
    assert_int_equal(counter.live_blocks, 1);
    assert_string_equal(kept, "kept");
    dn_release_kept(kept);
    assert_int_equal(counter.live_blocks, 0);
}

typedef struct tally {
    int visits[TASK_COUNT][3];
    int failing_task;
    bool finished;
} tally;

static void visit_inner(dn_context *context, int index, void *visits)
{
    ((int *)visits)[index] += dn_worker_index(context) < dn_worker_count(context);
}

static void visit_outer(dn_context *context, int index, void *argument)
{
    tally *t = argument;
    dn_allocate(context, 100, 1);
    if (index == t->failing_task)
        dn_fail(context, DN_INVALID_INPUT, "task %d failed", index);
    dn_parallel_for(context, 3, visit_inner, t->visits[index]);
}

static void visit_all_ten_times(dn_context *context, void *argument)
{
    for (int round = 0; round < 10; round++) {
        dn_progress(context, "visiting", round / 10.0);
        dn_parallel_for(context, TASK_COUNT, visit_outer, argument);
    }
    ((tally *)argument)->finished = true;
}

static void every_task_runs_once_at_any_thread_count(void **state)
{
    (void)state;
    for (int threads = 0; threads <= 5; threads++) {
        dn_run_def run = {.size = sizeof run, .threads = threads};
        tally t = {.failing_task = -1};
        assert_int_equal(dn_run(&run, visit_all_ten_times, &t, NULL), DN_OK);
        for (int i = 0; i < 3 * TASK_COUNT; i++)
            assert_int_equal(t.visits[i / 3][i % 3], 10);
    }
}

static void a_failing_task_ends_the_call_and_leaks_nothing(void **state)
{
    (void)state;
    for (int threads = 1; threads <= 4; threads++) {
        counting_allocator counter;
        counting_allocator_init(&counter, -1);
        dn_run_def run = run_with_threads(counter.run, threads);
        tally t = {.failing_task = 150};
        dn_error error;
        assert_int_equal(dn_run(&run, visit_all_ten_times, &t, &error), DN_INVALID_INPUT);
        assert_string_equal(error.message, "task 150 failed");
        assert_false(t.finished);
        assert_int_equal(counter.live_blocks, 0);
    }
}

typedef struct watcher {
    pthread_t caller;
    bool called_elsewhere;
    double fraction;
} watcher;

static bool cancel_half_way(const char *stage, double fraction, void *user)
{
    watcher *w = user;
    w->called_elsewhere |= !pthread_equal(pthread_self(), w->caller);
    w->fraction = fraction;
    return strcmp(stage, "visiting") == 0 && fraction < 0.5;
}

static void the_caller_cancels_from_its_own_thread(void **state)
{
    (void)state;
    counting_allocator counter;
    counting_allocator_init(&counter, -1);
    watcher w = {.caller = pthread_self()};
    dn_run_def run = run_with_threads(counter.run, 3);
    run.progress = cancel_half_way;
    run.progress_user = &w;
    tally t = {.failing_task = -1};
    assert_int_equal(dn_run(&run, visit_all_ten_times, &t, NULL), DN_CANCELLED);
    assert_true(w.fraction == 0.5);
    assert_false(w.called_elsewhere);
    assert_int_equal(t.visits[0][0], 5);
    assert_int_equal(counter.live_blocks, 0);
}

static void a_negative_thread_count_is_refused(void **state)
{
    dn_run_def run = {.size = sizeof run, .threads = -1};
    assert_int_equal(dn_run(&run, grow_a_list, state, NULL), DN_INVALID_INPUT);
}

static void an_older_def_is_neither_read_nor_written_past_its_size(void **state)
{
    dn_run_def old;
    memset(&old, 0xAB, sizeof old);
    dn_run_def_init(&old, offsetof(dn_run_def, allocator));
    assert_int_equal(old.threads, 1);
    assert_int_equal(((unsigned char *)&old)[offsetof(dn_run_def, allocator)], 0xAB);
    assert_int_equal(dn_run(&old, grow_a_list, state, NULL), DN_OK);
}

static void a_message_is_utf8_whatever_it_quotes(void **state)
{
    (void)state;
    dn_error error;
    dn_error_set(&error, DN_INVALID_INPUT, "%s and %s", "caf\xE9", "caf\xC3\xA9");
    assert_string_equal(error.message, "caf\xC3\xA9 and caf\xC3\xA9");
    char euros[1201] = "";
    for (size_t i = 0; i < sizeof euros - 1; i++)
        euros[i] = "\xE2\x82\xAC"[i % 3];
    for (int start = 0; start < 3; start++) {
        dn_error_set(&error, DN_INVALID_INPUT, "%*s%s", start, "", euros);
        size_t length = strlen(error.message + start);
        assert_true(length > 1000 && length % 3 == 0 && memcmp(error.message + start, euros, length) == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(a_size_that_overflows_is_refused),
        cmocka_unit_test(only_kept_blocks_outlive_the_call),
        cmocka_unit_test(every_task_runs_once_at_any_thread_count),
        cmocka_unit_test(a_failing_task_ends_the_call_and_leaks_nothing),
        cmocka_unit_test(the_caller_cancels_from_its_own_thread),
        cmocka_unit_test(a_message_is_utf8_whatever_it_quotes),
        cmocka_unit_test(a_negative_thread_count_is_refused),
        cmocka_unit_test(an_older_def_is_neither_read_nor_written_past_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
