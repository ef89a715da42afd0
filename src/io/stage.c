#include "io/stage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGE ".dunnage-partial"
#define NEW STAGE "/new"
#define OLD STAGE "/old"
#define NOW STAGE "/now"
#define SPARE STAGE "/link"

enum {
    FLAT_SLASH = '+' /* the sides are flat, so this stands for the slash after a subfolder */
};

typedef struct path {
    char text[2 * NAME_MAX + 64];
} path;

static path path_in(const char *side, const char *name)
{
    path result;
    snprintf(result.text, sizeof result.text, "%s/%.*s", side, 2 * NAME_MAX, name);
    char *slash = strchr(result.text + strlen(side) + 1, '/');
    if (slash)
        *slash = FLAT_SLASH;
    return result;
}

static path link_target(const char *name)
{
    return path_in(strchr(name, '/') ? "../" NOW : NOW, name);
}

static bool exists(int folder, const char *name)
{
    struct stat status;
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool move(int folder, const char *from, const char *to)
{
    return renameat(folder, from, folder, to) == 0;
}

static bool replace_by_link(int folder, const char *name, const char *target)
{
    return symlinkat(target, folder, SPARE) == 0 && move(folder, SPARE, name);
}

bool dn_stage_is_link(int folder, const char *name)
{
    path found = {{0}};
    return readlinkat(folder, name, found.text, sizeof found.text - 1) > 0 &&
           strcmp(found.text, link_target(name).text) == 0;
}

/* Makes the subfolder that a name lies in, or removes it if it is empty. */
static bool set_subfolder(int folder, const char *name, bool wanted)
{
    const char *slash = strchr(name, '/');
    if (!slash)
        return true;
    path subfolder;
    snprintf(subfolder.text, sizeof subfolder.text, "%.*s", (int)(slash - name), name);
    if (!wanted)
        return unlinkat(folder, subfolder.text, AT_REMOVEDIR) == 0;
    return exists(folder, subfolder.text) || mkdirat(folder, subfolder.text, 0777) == 0;
}

static bool place(int folder, const char *side, const char *name)
{
    return set_subfolder(folder, name, true) && move(folder, path_in(side, name).text, name);
}

/* A file that is there already is ours and settled, or else the user has put it there since a kill. */
static bool settle_entry(int folder, const char *side, const char *entry)
{
    (void)side;
    path name;
    snprintf(name.text, sizeof name.text, "%s", entry);
    char *slash = strchr(name.text + 1, FLAT_SLASH);
    if (slash)
        *slash = '/';
    bool is_link = dn_stage_is_link(folder, name.text);
    if (!is_link && exists(folder, name.text))
        return true;
    const char *holding = exists(folder, NOW) ? NOW : OLD;
    if (exists(folder, path_in(holding, name.text).text))
        return place(folder, holding, name.text);
    if (is_link && unlinkat(folder, name.text, 0) != 0)
        return false;
    set_subfolder(folder, name.text, false);
    return true;
}

static bool remove_entry(int folder, const char *side, const char *entry)
{
    return unlinkat(folder, path_in(side, entry).text, 0) == 0;
}

/* Stops at the first failure. A side that is absent, or a link, has no entries. */
static bool for_each_entry(int folder, const char *side,
                           bool (*visit)(int folder, const char *side, const char *entry))
{
    int descriptor = openat(folder, side, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP;
    DIR *listing = fdopendir(descriptor);
    bool is_done = listing != NULL;
    for (const struct dirent *entry; is_done && (entry = readdir(listing));)
        is_done = entry->d_name[0] == '.' || visit(folder, side, entry->d_name);
    int reason = errno;
    if (listing)
        closedir(listing);
    else
        close(descriptor);
    errno = reason;
    return is_done;
}

bool dn_stage_settle(int folder)
{
    static const char *const sides[] = {NEW, OLD, NOW}; /* NOW says which set holds, so it goes last */
    struct stat status;
    if (fstatat(folder, STAGE, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode))
        return true;
    for (int i = 0; i < 3; i++)
        if (!for_each_entry(folder, sides[i], settle_entry))
            return false;
    for (int i = 0; i < 3; i++) {
        if (!for_each_entry(folder, sides[i], remove_entry))
            return false;
        unlinkat(folder, sides[i], AT_REMOVEDIR);
    }
    unlinkat(folder, NOW, 0);
    unlinkat(folder, SPARE, 0);
    return unlinkat(folder, STAGE, AT_REMOVEDIR) == 0;
}

bool dn_stage_open(int folder)
{
    return dn_stage_settle(folder) && mkdirat(folder, STAGE, 0777) == 0 && mkdirat(folder, NEW, 0777) == 0;
}

int dn_stage_create(int folder, const char *name)
{
    return openat(folder, path_in(NEW, name).text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static bool set_aside(int folder, const char *name)
{
    return move(folder, name, path_in(OLD, name).text) || errno == ENOENT;
}

/* A file that cannot have two names is absent for a moment. */
static bool divert(int folder, const char *name)
{
    if (dn_stage_is_link(folder, name))
        return true;
    bool is_kept = linkat(folder, name, folder, path_in(OLD, name).text, 0) == 0 || set_aside(folder, name);
    return is_kept && set_subfolder(folder, name, true) &&
           replace_by_link(folder, name, link_target(name).text);
}

static const char *commit_by_links(int folder, dn_stage_names old_files)
{
    for (int i = 0; i < old_files.count; i++)
        if (!divert(folder, old_files.items[i]))
            return old_files.items[i];
    return replace_by_link(folder, NOW, "new") ? NULL : STAGE;
}

static const char *commit_by_moves(int folder, dn_stage_names new_files)
{
    if (!move(folder, NEW, NOW))
        return STAGE;
    int placed = 0;
    while (placed < new_files.count && place(folder, NOW, new_files.items[placed]))
        placed++;
    if (placed == new_files.count)
        return NULL;
    int reason = errno;
    for (int i = 0; i < placed; i++)
        if (!move(folder, new_files.items[i], path_in(NOW, new_files.items[i]).text))
            unlinkat(folder, new_files.items[i], 0);
    move(folder, NOW, NEW);
    errno = reason;
    return new_files.items[placed];
}

const char *dn_stage_commit(int folder, dn_stage_names old_files, dn_stage_names new_files)
{
    bool has_earlier = false;
    for (int i = 0; i < old_files.count && !has_earlier; i++)
        has_earlier = exists(folder, old_files.items[i]);
    if (has_earlier && mkdirat(folder, OLD, 0777) != 0)
        return STAGE;
    if (has_earlier && symlinkat("old", folder, NOW) == 0)
        return commit_by_links(folder, old_files);
    if (has_earlier && (errno == ENOSPC || errno == EDQUOT))
        return STAGE;
    /* The file that describes a set is added last, so it goes first. */
    for (int i = old_files.count - 1; has_earlier && i >= 0; i--)
        if (!set_aside(folder, old_files.items[i]))
            return old_files.items[i];
    return commit_by_moves(folder, new_files);
}
