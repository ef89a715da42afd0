#include "formats/output/stage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGE DN_STAGE
#define NEW DN_STAGED_FILES
#define OLD STAGE "/old"
#define NOW STAGE "/now"
#define SPARE STAGE "/link"

typedef struct path {
    char text[4 * DN_MAX_STAGED_NAME_BYTES];
} path;

static path path_in(const char *side, const char *name)
{
    path result;
    snprintf(result.text, sizeof result.text, "%.*s%s%.*s", 2 * DN_MAX_STAGED_NAME_BYTES, side,
             *side && *name ? "/" : "", DN_MAX_STAGED_NAME_BYTES, name);
    return result;
}

static path link_target(const char *name)
{
    path climb = {""};
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        climb = path_in(climb.text, "..");
    return path_in(path_in(climb.text, NOW).text, name);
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

static bool make_parents(int folder, const char *side, const char *name)
{
    path whole = path_in(side, name);
    for (char *slash = strchr(whole.text + strlen(side) + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!exists(folder, whole.text) && mkdirat(folder, whole.text, 0777) != 0)
            return false;
        *slash = '/';
    }
    return true;
}

static void remove_empty_parents(int folder, const char *name)
{
    path parent = path_in("", name);
    for (char *slash; (slash = strrchr(parent.text, '/'));) {
        *slash = '\0';
        if (unlinkat(folder, parent.text, AT_REMOVEDIR) != 0)
            return;
    }
}

static bool place(int folder, const char *side, const char *name)
{
    return make_parents(folder, "", name) && move(folder, path_in(side, name).text, name);
}

/* A file that is there already is ours and recovered, or else the user has put it there since a kill. */
static bool recover_entry(int folder, const char *side, const char *name, bool is_folder)
{
    (void)side;
    bool is_link = dn_stage_is_link(folder, name);
    if (is_folder || (!is_link && exists(folder, name)))
        return true;
    const char *holding = exists(folder, NOW) ? NOW : OLD;
    if (exists(folder, path_in(holding, name).text))
        return place(folder, holding, name);
    return !is_link || unlinkat(folder, name, 0) == 0;
}

/* Subfolders go only once all is in place, since a full disk could not make one again. */
static bool remove_entry(int folder, const char *side, const char *name, bool is_folder)
{
    if (!is_folder)
        remove_empty_parents(folder, name);
    return unlinkat(folder, path_in(side, name).text, is_folder ? AT_REMOVEDIR : 0) == 0;
}

typedef bool visitor(int folder, const char *side, const char *name, bool is_folder);

/* Visits `name` in the side, after all that it holds, and stops at the first failure. The side itself is "",
 * which is passed over if it is absent or a link. */
static bool walk(int folder, const char *side, const char *name, visitor *visit)
{
    int descriptor =
        openat(folder, path_in(side, name).text, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return (errno == ENOENT || errno == ENOTDIR || errno == ELOOP) &&
               (!*name || visit(folder, side, name, false));
    DIR *listing = fdopendir(descriptor);
    bool is_done = listing != NULL;
    for (const struct dirent *entry; is_done && (entry = readdir(listing));)
        is_done = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
                  (strlen(name) + strlen(entry->d_name) < DN_MAX_STAGED_NAME_BYTES &&
                   walk(folder, side, path_in(name, entry->d_name).text, visit));
    int reason = errno;
    if (listing)
        closedir(listing);
    else
        close(descriptor);
    errno = reason;
    return is_done && visit(folder, side, name, true);
}

bool dn_stage_recover(int folder)
{
    static const char *const sides[] = {NEW, OLD, NOW}; /* NOW says which set holds, so it goes last */
    struct stat status;
    if (fstatat(folder, STAGE, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode))
        return true;
    for (int i = 0; i < 3; i++)
        if (!walk(folder, sides[i], "", recover_entry))
            return false;
    for (int i = 0; i < 3; i++)
        if (!walk(folder, sides[i], "", remove_entry))
            return false;
    unlinkat(folder, NOW, 0);
    unlinkat(folder, SPARE, 0);
    return unlinkat(folder, STAGE, AT_REMOVEDIR) == 0;
}

bool dn_stage_open(int folder)
{
    return dn_stage_recover(folder) && mkdirat(folder, STAGE, 0777) == 0 && mkdirat(folder, NEW, 0777) == 0;
}

int dn_stage_create(int folder, const char *name)
{
    if (!make_parents(folder, NEW, name))
        return -1;
    return openat(folder, path_in(NEW, name).text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static bool set_aside(int folder, const char *name)
{
    return make_parents(folder, OLD, name) &&
           (move(folder, name, path_in(OLD, name).text) || errno == ENOENT);
}

/* A file that cannot have two names is absent for a moment. */
static bool divert(int folder, const char *name)
{
    if (dn_stage_is_link(folder, name))
        return true;
    bool is_kept = make_parents(folder, OLD, name) &&
                   (linkat(folder, name, folder, path_in(OLD, name).text, 0) == 0 || set_aside(folder, name));
    return is_kept && make_parents(folder, "", name) && replace_by_link(folder, name, link_target(name).text);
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
