#include "refusing_malloc.h"

#include "support_check.h"
#include "support_jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

bool sweeps_everything(void)
{
    return getenv("DUNNAGE_EVERY_FAULT") != NULL;
}

#ifndef __GLIBC__
void assert_survives_refusals(const char *title, sweep what)
{
    (void)title;
    (void)what;
    skip();
}
#else

#ifdef __SANITIZE_ADDRESS__
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's, the C library's and the sanitizer's names */
void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *block, size_t size);
void REAL(free)(void *block);
extern const char __executable_start[], etext[];

/* A fork's cost grows with the memory that is held back. */
DN_API const char *__asan_default_options(void)
{
    return "quarantine_size_mb=4";
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* The sanitizer allocates before it is ready to check. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

enum {
    DESCRIPTORS = 64,
    SAMPLED = 6, /* allocation n is refused with a chance of SAMPLED in n + SPREAD */
    SPREAD = 100,
    MAX_SHOWN = 20
};

/* What a child tells its parent. */
typedef struct outcome {
    dn_error error;
    long leaked_blocks, leaked_descriptors;
    uint64_t digest;
} outcome;

static struct {
    bool is_counting, is_child, must_fail, spares_libraries, is_thorough;
    long requests, live_blocks, refusals, faults;
    uint64_t random, earlier_digest, later_digest; /* later_digest is 0 until a child has got that far */
    outcome *outcome;
} state;

static long open_descriptors(void)
{
    long count = 0;
    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++)
        count += fcntl(descriptor, F_GETFD) != -1;
    return count;
}

/* Open files follow. */
static bool move_to_copy(void)
{
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder) || !copy_folder(folder, "../copy") || chdir("../copy") != 0)
        return false;
    for (int descriptor = STDERR_FILENO + 1; descriptor < DESCRIPTORS; descriptor++) {
        char name[32], path[PATH_MAX] = {0};
        snprintf(name, sizeof name, "/proc/self/fd/%d", descriptor);
        int flags = fcntl(descriptor, F_GETFL);
        if (flags == -1 || readlink(name, path, sizeof path - 1) < 0)
            continue;
        size_t length = strlen(folder);
        bool is_inside = strncmp(path, folder, length) == 0 && path[length] == '/';
        int own = open(is_inside ? path + length + 1 : path, flags & O_ACCMODE);
        if (own < 0)
            continue; /* a pipe of the test's runner */
        lseek(own, lseek(descriptor, 0, SEEK_CUR), SEEK_SET);
        dup2(own, descriptor);
        close(own);
    }
    return true;
}

static const char *fault_of(int ending, const outcome *found)
{
    dn_status status = found->error.status;
    if (!WIFEXITED(ending) || WEXITSTATUS(ending) != 0)
        return "it crashed";
    if (found->leaked_blocks > 0 || found->leaked_descriptors > 0)
        return "it leaked";
    if (status != DN_OUT_OF_MEMORY && (status != DN_OK || state.must_fail))
        return "it was not reported as out of memory";
    if (status != DN_OK && found->digest == state.earlier_digest)
        return NULL;
    if (state.later_digest == 0)
        state.later_digest = found->digest;
    return found->digest == state.later_digest ? NULL : "it changed the output";
}

/* True in the child. */
static bool fork_to_refuse(void)
{
    *state.outcome = (outcome){0};
    pid_t child = fork();
    if (child == 0) {
        state.is_child = true;
        signal(SIGSEGV, SIG_DFL); /* cmocka would catch it, and run the other tests */
        if (!move_to_copy())
            _exit(1);
        return true;
    }
    int ending = -1;
    waitpid(child, &ending, 0);
    remove_folder("../copy");
    const char *fault = fault_of(ending, state.outcome);
    state.refusals++;
    if (fault && state.faults++ < MAX_SHOWN)
        print_error("allocation %ld: %s. %s\n", state.requests, fault, state.outcome->error.message);
    return false;
}

static UNCHECKED bool refuses(const char *caller)
{
    if (!state.is_counting || state.is_child)
        return false;
    bool is_ours = caller >= __executable_start && caller < etext;
    if (state.spares_libraries && !is_ours)
        return false;
    state.must_fail = is_ours && !state.spares_libraries;
    state.requests++;
    state.random = state.random * UINT64_C(6364136223846793005) + 1;
    if (!state.is_thorough && (state.random >> 32) % (uint64_t)(state.requests + SPREAD) >= SAMPLED)
        return false;
    int reason = errno;
    state.is_counting = false;
    bool is_refused = fork_to_refuse();
    state.is_counting = true;
    errno = is_refused ? ENOMEM : reason;
    return is_refused;
}

static UNCHECKED void *counted(void *block)
{
    state.live_blocks += state.is_counting && block;
    return block;
}

DN_API UNCHECKED void *malloc(size_t size)
{
    return refuses(__builtin_return_address(0)) ? NULL : counted(REAL(malloc)(size));
}

DN_API UNCHECKED void *calloc(size_t nmemb, size_t size)
{
    return refuses(__builtin_return_address(0)) ? NULL : counted(REAL(calloc)(nmemb, size));
}

DN_API UNCHECKED void *realloc(void *ptr, size_t size)
{
    if (refuses(__builtin_return_address(0)))
        return NULL;
    return ptr ? REAL(realloc)(ptr, size) : counted(REAL(realloc)(ptr, size));
}

DN_API UNCHECKED void free(void *ptr)
{
    state.live_blocks -= state.is_counting && ptr;
    REAL(free)(ptr);
}

void assert_survives_refusals(const char *title, sweep what)
{
    outcome *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(shared != MAP_FAILED);
    memset(&state, 0, sizeof state);
    state.outcome = shared;
    state.spares_libraries = what.spares_libraries;
    state.is_thorough = sweeps_everything();
    state.earlier_digest = digest_of_folder("out");
    state.random = state.earlier_digest;
    long descriptors = open_descriptors();

    dn_error error = {0};
    state.is_counting = true;
    error.status = what.call(what.argument, &error);
    state.is_counting = false;

    *shared = (outcome){error, state.live_blocks, open_descriptors() - descriptors, digest_of_folder("out")};
    if (state.is_child)
        _exit(0);
    print_message("%s: %ld of %ld allocations refused\n", title, state.refusals, state.requests);
    if (error.status != DN_OK)
        fail_msg("%s", error.message);
    state.must_fail = false;
    assert_null(fault_of(0, shared));
    munmap(shared, sizeof *shared);
    assert_int_equal(state.faults, 0);
}
#endif
