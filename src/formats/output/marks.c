#include "formats/output/marks.h"

#include "formats/output/unsealed.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MARK_BYTES = 400, /* within which it lies */
    MAX_MARKED = 10,
    COPYING_SECONDS = 2 /* by which the files of a copied folder may differ in age */
};

/* The first file is one that only this command writes. A CSV has no mark, so it has a pattern instead. */
static const struct marked_set {
    const char *command, *last; /* the file that it writes last */
    struct marked_file {
        const char *name, *pattern;
    } files[MAX_MARKED];
} sets[] = {
#define MARKED(name)                                                                                         \
    {                                                                                                        \
        name, NULL                                                                                           \
    }
    {"collide",
     "report.json",
     {MARKED("hulls.obj"), MARKED("visual.obj"), MARKED("model.xml"), MARKED("model.urdf"),
      MARKED("model.sdf"), MARKED("model.usda"), MARKED("task.json"), MARKED("report.json"),
      MARKED("report.html")}},
    {"check", "report.json", {MARKED("report.json"), MARKED("report.html")}},
    {"parts",
     "views/bottom.png",
     {MARKED("parts.json"), MARKED("report.html"), MARKED("views/front.png"), MARKED("views/back.png"),
      MARKED("views/left.png"), MARKED("views/right.png"), MARKED("views/top.png"),
      MARKED("views/bottom.png")}},
    {"run",
     "report.html",
     {MARKED("summary.json"),
      MARKED("report.html"),
      {"trace.csv", "time [[]s],*"},
      {"trajectory.csv", "time [[]s],*.x [[]m]*"}}},
    {"envelope",
     "envelope.json",
     {MARKED("envelope.json"),
      MARKED("report.html"),
      MARKED("paths.svg"),
      MARKED("slices.svg"),
      {"envelope.csv", "path,direction,outcome,*"},
      {"polytope.csv", "a_fx,a_fy,a_fz,*"}}},
    {"calibrate",
     "calibration.json",
     {MARKED("calibration.json"), MARKED("report.html"), MARKED("scene.json")}},
    {"demo",
     "index.html",
     {MARKED("meshes/mug.obj"), MARKED("meshes/channel.obj"), MARKED("meshes/whisk.obj"),
      MARKED("index.html")}},
};

static const struct marked_set *set_of(const char *command)
{
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++)
        if (strcmp(sets[i].command, command) == 0)
            return &sets[i];
    return NULL;
}

/* Returns whether the file is as 0.1.0 marked it, with no seal. */
static bool is_marked(dn_context *context, const dn_record *record, struct marked_file file)
{
    dn_excerpt head = dn_head_of(record, file.name);
    head.text[MARK_BYTES] = '\0';
    if (dn_record_command(context, record, file.name) || strstr(head.text, DN_SEAL))
        return false;
    if (file.pattern)
        return fnmatch(file.pattern, head.text, 0) == 0;
    /* A binary file, such as a PNG, has zeros before its mark. */
    for (const char *text = head.text; text < head.text + MARK_BYTES; text += strlen(text) + 1)
        if (strstr(text, DN_MARK) || strstr(text, "\"generator\": \"Dunnage"))
            return true;
    return false;
}

static bool has_own_name(dn_context *context, const dn_record *record, const char *name)
{
    dn_excerpt head = dn_head_of(record, name);
    const char *marks[] = {dn_format(context, DN_OBJ_MARK_FORMAT DN_MARK, name),
                           dn_format(context, DN_SVG_MARK_FORMAT DN_MARK, name)};
    return strncmp(head.text, marks[0], strlen(marks[0])) == 0 ||
           strncmp(head.text, marks[1], strlen(marks[1])) == 0;
}

static time_t changed_at(const dn_record *record, const char *name)
{
    struct stat status;
    return fstatat(record->folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? status.st_mtime : 0;
}

static void add_marked(dn_context *context, dn_record *record, const char *command, time_t finished,
                       const char *name)
{
    bool is_edited = changed_at(record, name) >= finished + COPYING_SECONDS ||
                     (strcmp(command, "collide") == 0 && dn_shows_an_edit(context, record, name));
    dn_record_add(context, record, name, command, is_edited ? NULL : name);
}

/* A batch's job is a run of another command, which may take its files over. */
static void add_sealed(dn_context *context, dn_record *record, const char *command, const char *name)
{
    const char *owner = dn_record_command(context, record, name);
    if ((!owner || strcmp(owner, "batch") == 0) && dn_is_sealed(context, record, command, name))
        dn_record_add(context, record, name, command,
                      dn_seal_holds(context, record, command, name) ? name : NULL);
}

/* A JSON file looks the same in a sealed set, so there the page must tell. */
static bool is_unsealed(dn_context *context, const dn_record *record, const struct marked_set *set)
{
    return !record->is_damaged && dn_record_names(context, record, set->command).count == 0 &&
           is_marked(context, record, set->files[0]) &&
           (!strstr(set->files[0].name, ".json") ||
            is_marked(context, record, (struct marked_file)MARKED(DN_PAGE_FILE)));
}

time_t dn_record_marked_set(dn_context *context, dn_record *record, const char *command)
{
    const struct marked_set *set = set_of(command);
    if (!set)
        return 0;
    bool is_whole = faccessat(record->folder, set->last, F_OK, 0) == 0;
    time_t finished =
        is_unsealed(context, record, set) ? 1 + (is_whole ? changed_at(record, set->last) : time(NULL)) : 0;
    for (const struct marked_file *file = set->files; file->name; file++) {
        add_sealed(context, record, command, file->name);
        if (finished && is_marked(context, record, *file))
            add_marked(context, record, command, finished, file->name);
    }
    return finished;
}

void dn_record_marked_file(dn_context *context, dn_record *record, const char *command, time_t finished,
                           const char *name)
{
    if (!has_own_name(context, record, name))
        return;
    add_sealed(context, record, command, name);
    if (finished && !dn_record_command(context, record, name))
        add_marked(context, record, command, finished, name);
}

bool dn_is_verifiably_unedited(dn_context *context, dn_record *record, const char *command, const char *name)
{
    const struct marked_set *set = set_of(command);
    bool is_own = has_own_name(context, record, name);
    for (int i = 0; set && set->files[i].name; i++)
        is_own = is_own || strcmp(set->files[i].name, name) == 0;
    return is_own && dn_seal_holds(context, record, command, name);
}
