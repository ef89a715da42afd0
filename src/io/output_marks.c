#include "io/output_marks.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEAD_BYTES = 400,
    MOST_MARKED = 10,
    COPYING_SECONDS = 2 /* by which the files of a copied folder may differ in age */
};

/* The first file is one that only this command writes. A CSV has no mark, so it has a pattern instead. */
static const struct marked_set {
    const char *command, *last; /* the file that it writes last */
    struct marked_file {
        const char *name, *pattern;
    } files[MOST_MARKED];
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

/* Empty if it is not a regular file that can be read. */
static void read_head(const dn_record *record, const char *name, char head[HEAD_BYTES])
{
    memset(head, 0, HEAD_BYTES);
    int descriptor = openat(record->folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (read(descriptor, head, HEAD_BYTES - 1) < 0)
        head[0] = '\0';
    close(descriptor);
}

static bool is_marked(dn_context *context, const dn_record *record, struct marked_file file)
{
    if (dn_record_command(context, record, file.name))
        return false;
    char head[HEAD_BYTES];
    read_head(record, file.name, head);
    if (file.pattern)
        return fnmatch(file.pattern, head, 0) == 0;
    /* A binary file, such as a PNG, has zeros before its mark. */
    for (const char *text = head; text < head + HEAD_BYTES; text += strlen(text) + 1)
        if (strstr(text, DN_MARK) || strstr(text, "\"generator\": \"Dunnage"))
            return true;
    return false;
}

static time_t changed_at(const dn_record *record, const char *name)
{
    struct stat status;
    return fstatat(record->folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? status.st_mtime : 0;
}

static void add(dn_context *context, dn_record *record, const char *command, time_t finished,
                const char *name)
{
    bool is_edited = changed_at(record, name) >= finished + COPYING_SECONDS;
    dn_record_add(context, record, name, command, is_edited ? NULL : name);
}

time_t dn_record_marked_set(dn_context *context, dn_record *record, const char *command)
{
    const struct marked_set *set = sets, *end = sets + sizeof sets / sizeof *sets;
    while (set < end && strcmp(set->command, command) != 0)
        set++;
    if (set == end || !is_marked(context, record, set->files[0]))
        return 0;
    bool is_whole = faccessat(record->folder, set->last, F_OK, 0) == 0;
    time_t finished = 1 + (is_whole ? changed_at(record, set->last) : time(NULL));
    for (const struct marked_file *file = set->files; file->name; file++)
        if (is_marked(context, record, *file))
            add(context, record, command, finished, file->name);
    return finished;
}

void dn_record_marked_file(dn_context *context, dn_record *record, const char *command, time_t finished,
                           const char *name)
{
    char head[HEAD_BYTES];
    read_head(record, name, head);
    const char *marks[] = {dn_format(context, DN_OBJ_MARK_FORMAT, name),
                           dn_format(context, DN_SVG_MARK_FORMAT, name)};
    for (int i = 0; i < 2; i++)
        if (strncmp(head, marks[i], strlen(marks[i])) == 0)
            add(context, record, command, finished, name);
}
