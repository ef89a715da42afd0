/* fuzzer TARGET FOLDER [libFuzzer's flags] adds the target's seeds to the folder, and fuzzes from there.
 * fuzzer TARGET FILE... tries each file once. With no arguments, it lists the targets. */
#include "mutate.h"
#include "target.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*try_input)(const uint8_t *bytes, size_t count));
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t count, size_t room);

static const fuzz_target *target;
static fuzz_bench bench;
static bool is_reading, is_replaying;

/* An input can name files. To it, nothing exists but the scratch folder: the linker sends here each call by
 * which a reader reaches one. libFuzzer's calls come here too, and it must be able to write a finding. */
static bool is_hidden(const char *path)
{
    bool is_inside =
        !is_reading || (strncmp(path, bench.folder, strlen(bench.folder)) == 0 && !strstr(path, "/.."));
    if (!is_inside)
        errno = ENOENT;
    return !is_inside;
}

#define CONFINE(type, name, failure, parameters, arguments, unless)                                          \
    type __real_##name parameters;                                                                           \
    type __wrap_##name parameters                                                                            \
    {                                                                                                        \
        return !(unless) && is_hidden(path) ? failure : __real_##name arguments;                             \
    }

/* clang-format off */
CONFINE(FILE *, fopen, NULL, (const char *path, const char *mode), (path, mode), mode[0] == 'w')
CONFINE(int, open, -1, (const char *path, int flags, unsigned mode), (path, flags, mode), false)
CONFINE(int, openat, -1, (int folder, const char *path, int flags, unsigned mode), (folder, path, flags, mode),
        folder != AT_FDCWD)
CONFINE(int, stat, -1, (const char *path, struct stat *status), (path, status), false)
CONFINE(int, access, -1, (const char *path, int mode), (path, mode), false)
CONFINE(DIR *, opendir, NULL, (const char *path), (path), false)
CONFINE(char *, realpath, NULL, (const char *path, char *whole), (path, whole), false)
/* clang-format on */

static int try_input(const uint8_t *bytes, size_t count)
{
    dn_error error;
    is_reading = true;
    dn_status status = fuzz_try(&bench, target, bytes, count, &error);
    is_reading = false;
    if (is_replaying)
        fprintf(stderr, "%s\n", status == DN_OK ? "Accepted." : error.message);
    return 0;
}

__attribute__((visibility("default"))) size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t count,
                                                                      size_t room, unsigned seed)
{
    size_t changed = target->is_json && seed % 4 > 0 ? fuzz_mutate_json(bytes, count, room, seed) : 0;
    return changed > 0 ? changed : LLVMFuzzerMutate(bytes, count, room);
}

static void close_bench(void)
{
    fuzz_bench_close(&bench);
}

/* libFuzzer ends the process, so the context lasts as long as that. */
static void fuzz(dn_context *context, void *argument)
{
    char **words = argument;
    int count = 2;
    while (words[count])
        count++;
    bench = fuzz_bench_open(context);
    atexit(close_bench);
    struct stat status;
    is_replaying = stat(words[1], &status) != 0 || !S_ISDIR(status.st_mode);
    fuzz_inputs seeds = is_replaying ? (fuzz_inputs){0} : fuzz_seeds(&bench, target);
    for (int i = 0; i < seeds.count; i++)
        fuzz_save(dn_format(context, "%s/seed-%d", words[1], i), seeds.items[i]);
    LLVMFuzzerRunDriver(&count, &words, try_input);
}

int main(int argc, char **argv)
{
    target = argc > 2 ? fuzz_find_target(argv[1]) : NULL;
    if (target) {
        argv[1] = argv[0];
        return dn_run(NULL, fuzz, argv + 1, NULL) != DN_OK;
    }
    if (argc > 1)
        fprintf(stderr, "usage: %s TARGET FOLDER|FILE...\nThe targets are:\n", argv[0]);
    for (const fuzz_target *listed = fuzz_targets; listed->name; listed++)
        puts(listed->name);
    return argc > 1 ? 2 : 0;
}
