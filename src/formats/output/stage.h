/* The staging folder, through which one set of files replaces another atomically, in a single rename.
 *
 * New files are written to its `new`. Earlier ones get a second name in its `old`, and every name of either
 * set becomes a link through its `now`, which points at `old`. One rename points it at `new`, and then the
 * links give way to the files. So whenever the process is killed, the names read as one whole set.
 *
 * With no earlier files, or no links on the file system, `new` itself is renamed to `now`. A kill may then
 * leave part of a set, never a mixture, and dn_stage_recover completes it.
 *
 * `folder` is a descriptor, and a name is a path inside it. A failure sets errno. */
#ifndef DN_FORMATS_OUTPUT_STAGE_H
#define DN_FORMATS_OUTPUT_STAGE_H

#include <stdbool.h>

#define DN_STAGE ".dunnage-partial"
#define DN_STAGED_FILES DN_STAGE "/new"

enum {
    DN_MAX_STAGED_NAME_BYTES = 1000
};

/* Recovers what a killed run left, and starts an empty stage. */
bool dn_stage_open(int folder);

/* Returns a descriptor to write the new file to, or -1. */
int dn_stage_create(int folder, const char *name);

typedef struct dn_stage_names {
    const char *const *items;
    int count;
} dn_stage_names;

/* `old_files` are all that may go, and include `new_files`. Returns NULL, or the name that could not be
 * written. Either way, call dn_stage_recover afterwards. */
const char *dn_stage_commit(int folder, dn_stage_names old_files, dn_stage_names new_files);

/* Moves the files of the current set into place, and removes the stage. If that fails, the stage stays. */
bool dn_stage_recover(int folder);

/* Returns whether the name is one of those links. */
bool dn_stage_is_link(int folder, const char *name);

#endif
