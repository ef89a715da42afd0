/* Every path that runs on several threads. `make test-threads` runs this under the thread sanitizer. */
#include "support_check.h"
#include "support_jobs.h"

#include <dunnage/batch.h>
#include <dunnage/scene_file.h>

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const char tube[] = DN_TEST_DATA "/awkward/tube.obj";
static const char blocks[] = DN_TEST_DATA "/awkward/overlapping_parts.obj";
static const char through_assimp[] = DN_TEST_DATA "/blocks.fbx";

enum {
    THREADS = 3,
    WORLDS = 4
};

/* Without the sanitizer, little but the same bytes can be seen, and other tests see to those. */
static void skip_unless_sanitized(void)
{
#ifndef __SANITIZE_THREAD__
    skip();
#endif
}

static void run_on_threads(const char *const *words)
{
    dn_error error;
    if (run_words(words, &(dn_run_def){.size = sizeof(dn_run_def), .threads = THREADS}, &error) != DN_OK)
        fail_msg("%s", error.message);
}

static void colliders(void **state)
{
    (void)state;
    skip_unless_sanitized();
    run_on_threads(JOB("collide", tube, "-o", "tube", "--effort", "0.02", "--tolerance", "5%"));
    run_on_threads(JOB("check", "corner.obj", "peg.obj"));
    run_on_threads(JOB("collide", blocks, "-o", "blocks", "--max-hulls", "2", "--effort", "0"));
    run_on_threads(JOB("collide", "corner.obj", "-o", "task", "--effort", "0", "--task", "corner.task.json"));
}

static void parts_and_images(void **state)
{
    (void)state;
    skip_unless_sanitized();
    run_on_threads(JOB("parts", "peg.obj", "-o", "parts"));
    run_on_threads(JOB("collide", "corner.obj", "-o", "image", "--effort", "0", "--image", "corner.png"));
}

static void studies(void **state)
{
    (void)state;
    skip_unless_sanitized();
    run_on_threads(JOB("run", "kinds.json", "-o", "kinds", "--worlds", "4", "--frames", "500", "--set",
                       "peg.mass=1..2"));
    run_on_threads(JOB("run", "pick.json", "-o", "pick", "--trajectory", "50"));
    for (int i = 0; i < 2; i++)
        run_on_threads(JOB("run", "pick.json", "-o", "margin", "--worlds", i ? "3" : "1", "--set",
                           "tool.drive=[]", "--set", "tool.trajectory=pick/trajectory.csv", "--set",
                           i ? "tool.trajectory.smoothing=10..20" : "tool.friction=0.5"));
    run_on_threads(JOB("calibrate", "pick.json", "pick/trace.csv", "margin/trace.csv", "-o", "fit", "--fit",
                       "box.contents.mass,tool.friction", "--starts", "2"));
    run_on_threads(JOB("envelope", "pick.json", "-o", "envelope", "--direction", "-fz", "--rows", "12",
                       "--ramp-rate", "1", "--chirp-time", "0.1", "--cycles", "1"));
}

static void a_batch_steps_as_its_worlds_do_alone(void **state)
{
    (void)state;
    const char *const changes[WORLDS][3] = {{"box.solver=modal", "box.solver=modal", "loads=[]"},
                                            {"label.solver=vbd", "bag.solver=vbd", "loads=[]"},
                                            {"box.solver=vbd", "films=[]", "loads=[]"},
                                            {"box.solver=rigid", "label.cells=[3,3]", "loads=[]"}};
    dn_scene_file *file;
    assert_int_equal(dn_scene_file_read("kinds.json", NULL, 0, NULL, &file, NULL), DN_OK);
    dn_world *worlds[2 * WORLDS];
    dn_run_def run = {.size = sizeof run, .threads = THREADS};
    const char *texts[2 * WORLDS][3];
    size_t counts[2 * WORLDS];
    for (int i = 0; i < 2 * WORLDS; i++) {
        memcpy(texts[i], changes[i / 2], sizeof texts[i]);
        counts[i] = 3;
    }
    assert_int_equal(dn_scene_file_create_worlds(file, (const char **)texts, counts, 2 * WORLDS, &run, worlds,
                                                 NULL, NULL, NULL),
                     DN_OK);
    dn_scene_file_destroy(file);
    assert_int_equal(dn_worlds_step(worlds, 2 * WORLDS, 2, &run, NULL), DN_OK);
    for (int i = 0; i < 2 * WORLDS; i += 2) {
        size_t size = dn_world_state_size(worlds[i]);
        char *saved = malloc(2 * size);
        dn_world_reset(worlds[i]);
        dn_world_step(worlds[i]);
        dn_world_step(worlds[i]);
        for (int twin = 0; twin < 2; twin++) {
            assert_int_equal(dn_world_save(worlds[i + twin], saved + twin * size, size, NULL), DN_OK);
            dn_world_destroy(worlds[i + twin]);
        }
        assert_memory_equal(saved, saved + size, size);
        free(saved);
    }
}

typedef struct caller {
    const char *const *words;
    dn_run_def run;
    atomic_int polls;
    int stop;
    dn_status status;
    pthread_t thread;
} caller;

static bool count_poll(const char *stage, double fraction, void *user)
{
    (void)stage;
    (void)fraction;
    ((caller *)user)->polls++;
    return true;
}

static void *call(void *argument)
{
    caller *self = argument;
    self->status = run_words(self->words, &self->run, NULL);
    self->polls = INT32_MAX;
    return NULL;
}

static void start(caller *self, const char *const *words)
{
    *self = (caller){.words = words};
    self->run = (dn_run_def){.size = sizeof self->run,
                             .threads = 2,
                             .progress = count_poll,
                             .progress_user = self,
                             .stop = &self->stop};
    assert_int_equal(pthread_create(&self->thread, NULL, call, self), 0);
}

static void callers_share_nothing_but_a_folder(void **state)
{
    (void)state;
    const char *const *jobs[] = {
        JOB("collide", through_assimp, "-o", "shared", "--effort", "0", "--tolerance", "50%"),
        JOB("run", "pick.json", "-o", "moved", "--set", "box.contents.mass=0.4")};
    caller callers[4];
    for (int i = 0; i < 4; i++)
        start(&callers[i], jobs[i / 2]);
    for (int i = 0; i < 4; i++) {
        pthread_join(callers[i].thread, NULL);
        assert_int_equal(callers[i].status, DN_OK);
    }
    uint64_t together = digest_of_folder("shared") + digest_of_folder("moved");
    run_on_threads(jobs[0]);
    run_on_threads(jobs[1]);
    assert_int_equal(digest_of_folder("shared") + digest_of_folder("moved"), together);
}

static void another_thread_cancels(void **state)
{
    (void)state;
    const char *const *endless[] = {
        JOB("collide", tube, "-o", "never", "--effort", "100", "--tolerance", "0.2%"),
        JOB("run", "pick.json", "-o", "never", "--worlds", "4", "--set", "duration=1e4"),
        JOB("envelope", "pick.json", "-o", "never", "--directions", "10000")};
    for (int i = 0; i < 3; i++) {
        caller one;
        start(&one, endless[i]);
        while (one.polls < 20)
            sched_yield();
        __atomic_store_n(&one.stop, 1, __ATOMIC_RELAXED);
        pthread_join(one.thread, NULL);
        assert_int_equal(one.status, DN_CANCELLED);
        assert_int_equal(digest_of_folder("never"), 0);
    }
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colliders),
        cmocka_unit_test(parts_and_images),
        cmocka_unit_test(studies),
        cmocka_unit_test(a_batch_steps_as_its_worlds_do_alone),
        cmocka_unit_test(callers_share_nothing_but_a_folder),
        cmocka_unit_test(another_thread_cancels),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
