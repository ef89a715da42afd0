/* Preloaded into the command by tests/python/test_faults.py. It counts the calls that change a folder.
 *
 *   KILL_AT=N    SIGKILL comes before call N
 *   FULL_AT=N    from call N on, the disk has no room for bytes, folders or links
 *   NO_LINKS=1   the file system has no links, as FAT has none
 *
 * At exit it prints the count. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for RTLD_NEXT
#include <dunnage/base.h>

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum need {
    NOTHING,
    ROOM,
    LINKS
} need;

static long calls;

static bool has_reached(const char *variable)
{
    const char *text = getenv(variable);
    return text && calls >= strtol(text, NULL, 10);
}

static bool fails(need needed)
{
    if (has_reached("KILL_AT"))
        raise(SIGKILL);
    int reason = needed == LINKS && getenv("NO_LINKS") ? EPERM
                 : needed && has_reached("FULL_AT")    ? ENOSPC
                                                       : 0;
    calls++;
    if (reason)
        errno = reason;
    return reason != 0;
}

__attribute__((destructor)) static void print_count(void)
{
    fprintf(stderr, "calls: %ld\n", calls);
}

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
DN_API ssize_t write(int descriptor, const void *bytes, size_t count)
{
    struct stat status;
    bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    return is_file && fails(ROOM) ? -1 : NEXT(write)(descriptor, bytes, count);
}

DN_API int mkdirat(int folder, const char *name, mode_t mode)
{
    return fails(ROOM) ? -1 : NEXT(mkdirat)(folder, name, mode);
}

DN_API int linkat(int from_folder, const char *from, int folder, const char *name, int flags)
{
    return fails(LINKS) ? -1 : NEXT(linkat)(from_folder, from, folder, name, flags);
}

DN_API int symlinkat(const char *target, int folder, const char *name)
{
    return fails(LINKS) ? -1 : NEXT(symlinkat)(target, folder, name);
}

DN_API int renameat(int from_folder, const char *from, int folder, const char *name)
{
    return fails(NOTHING) ? -1 : NEXT(renameat)(from_folder, from, folder, name);
}

DN_API int unlinkat(int folder, const char *name, int flags)
{
    return fails(NOTHING) ? -1 : NEXT(unlinkat)(folder, name, flags);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
