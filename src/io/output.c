#include "io/output.h"

#include "io/stage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define OBJ_MARK_FORMAT "# %s, " DN_MARK
#define SVG_MARK_FORMAT "<!-- %s, " DN_MARK " -->\n"

enum {
    MOST_OPEN_TRIES = 100,
    HEAD_BYTES = 400
};

static _Noreturn void fail_with_errno(dn_context *context, const char *action, const char *path)
{
    if (errno == ENOMEM)
        dn_fail(context, DN_OUT_OF_MEMORY, "out of memory");
    dn_fail(context, DN_IO_ERROR, "cannot %s %s: %s; choose another output folder", action, path,
            strerror(errno));
}

/* False, with errno set, on failure. */
static bool make_folders(dn_context *context, dn_output *output)
{
    char *path = dn_format(context, "%s", output->folder);
    size_t length = strlen(path);
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        path[end] = '\0';
        struct stat status;
        if (mkdir(path, 0777) == 0) {
            if (output->created_length == 0 || end < output->created_length)
                output->created_length = end;
        } else if (errno != EEXIST) {
            int reason = errno;
            if (stat(path, &status) != 0) {
                errno = reason;
                return false;
            }
        }
        path[end] = output->folder[end];
    }
    return true;
}

/* rmdir leaves those that hold anything. */
static void remove_new_folders(const dn_output *output)
{
    char path[PATH_MAX];
    size_t length = strlen(output->folder);
    if (output->created_length == 0 || length >= sizeof path)
        return;
    memcpy(path, output->folder, length + 1);
    for (size_t end = length; end >= output->created_length; end--) {
        if (end == length || path[end] == '/') {
            path[end] = '\0';
            rmdir(path);
        }
    }
}

/* False, with errno set, on failure. */
static bool lock_folder(dn_context *context, dn_output *output)
{
    output->descriptor = open(output->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (output->descriptor < 0)
        return false;
    output->is_open = true;
    /* Some network file systems have no locks; there we go on without one. */
    while (flock(output->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        dn_poll(context);
    }
    struct stat held, named;
    if (fstat(output->descriptor, &held) == 0 && stat(output->folder, &named) == 0 &&
        held.st_dev == named.st_dev && held.st_ino == named.st_ino)
        return true;
    output->is_open = false;
    close(output->descriptor);
    errno = ENOENT;
    return false;
}

void dn_output_open(dn_context *context, dn_output *output)
{
    output->writer = output->log = dn_writer_in_memory(context);
    /* Another run removes the folders that it made and left empty, perhaps while this one waits for them. */
    for (int tries = 1; !make_folders(context, output) || !lock_folder(context, output); tries++)
        if (errno != ENOENT || tries == MOST_OPEN_TRIES)
            fail_with_errno(context, "create or open the folder", output->folder);
    output->is_staging = true;
    if (!dn_stage_open(output->descriptor))
        fail_with_errno(context, "write in", output->folder);
}

/* Empty if it is not a regular file that can be read. */
static void read_head(const dn_output *output, const char *name, char head[HEAD_BYTES])
{
    memset(head, 0, HEAD_BYTES);
    int descriptor = openat(output->descriptor, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (read(descriptor, head, HEAD_BYTES - 1) < 0)
        head[0] = '\0';
    close(descriptor);
}

static bool starts_with(const dn_output *output, const char *name, const char *start)
{
    char head[HEAD_BYTES];
    read_head(output, name, head);
    return strncmp(head, start, strlen(start)) == 0;
}

static bool has_mark(const dn_output *output, const char *name)
{
    char head[HEAD_BYTES];
    read_head(output, name, head);
    /* A binary file, such as a PNG, has zeros before its mark. */
    for (const char *text = head; text < head + HEAD_BYTES; text += strlen(text) + 1)
        if (strstr(text, DN_MARK) || strstr(text, DN_JSON_MARK))
            return true;
    return false;
}

static bool is_our_log(const dn_output *output, const char *name, const char *start, const char *companion)
{
    char head[HEAD_BYTES];
    read_head(output, name, head);
    const char *gap = strchr(start, '*');
    size_t length = gap ? (size_t)(gap - start) : strlen(start);
    return strncmp(head, start, length) == 0 && (!gap || strstr(head + length, gap + 1)) &&
           has_mark(output, companion);
}

static void refuse_if_input(dn_context *context, const dn_output *output, const char *name)
{
    struct stat file, input;
    if (fstatat(output->descriptor, name, &file, 0) != 0)
        return;
    for (int i = 0; i < output->input_count; i++)
        if (stat(output->inputs[i], &input) == 0 && input.st_dev == file.st_dev &&
            input.st_ino == file.st_ino)
            dn_fail(context, DN_INVALID_INPUT,
                    "the output would replace the input %s; choose another output folder", output->inputs[i]);
}

/* Of the name itself, not of what it links to; 0 if it is absent. */
static mode_t mode_of(const dn_output *output, const char *name)
{
    struct stat status;
    return fstatat(output->descriptor, name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? status.st_mode : 0;
}

static _Noreturn void refuse_obstacle(dn_context *context, const dn_output *output, const char *name)
{
    dn_fail(context, DN_INVALID_INPUT,
            "%s/%s is in the way and was not written by Dunnage; move it, or choose another output folder",
            output->folder, name);
}

/* A link would lead to the files of another folder, which is not locked. */
static void check_subfolder(dn_context *context, const dn_output *output, const char *name)
{
    const char *slash = strchr(name, '/');
    if (!slash)
        return;
    char subfolder[NAME_MAX + 1];
    snprintf(subfolder, sizeof subfolder, "%.*s", (int)(slash - name), name);
    if (S_ISLNK(mode_of(output, subfolder)))
        refuse_obstacle(context, output, subfolder);
}

void dn_output_check(dn_context *context, dn_output *output, const char *name)
{
    check_subfolder(context, output, name);
    mode_t mode = mode_of(output, name);
    if (!mode || dn_stage_is_link(output->descriptor, name))
        return;
    refuse_if_input(context, output, name);
    /* Users are meant to edit collide's task.json, and may lose its mark in doing so. */
    bool is_edited_task = strcmp(name, "task.json") == 0 && S_ISREG(mode) && has_mark(output, "hulls.obj");
    if (!is_edited_task && !has_mark(output, name))
        refuse_obstacle(context, output, name);
}

static void end_file(dn_context *context, dn_writer *writer)
{
    if (writer->descriptor < 0)
        return;
    dn_writer_flush(writer);
    int descriptor = writer->descriptor;
    writer->descriptor = -1;
    if (close(descriptor) != 0)
        fail_with_errno(context, "write", writer->path);
}

static dn_writer *start_file(dn_context *context, dn_output *output, dn_writer *writer, const char *name)
{
    DN_PUSH(context, output->new_files, name);
    DN_PUSH(context, output->old_files, name);
    writer->path = dn_format(context, "%s/%s", output->folder, name);
    writer->descriptor = dn_stage_create(output->descriptor, name);
    if (writer->descriptor < 0)
        fail_with_errno(context, "write", writer->path);
    return writer;
}

dn_writer *dn_output_add(dn_context *context, dn_output *output, const char *name)
{
    end_file(context, &output->writer);
    dn_output_check(context, output, name);
    return start_file(context, output, &output->writer, name);
}

dn_writer *dn_output_add_log(dn_context *context, dn_output *output, const char *name, const char *start,
                             const char *companion)
{
    end_file(context, &output->log);
    if (is_our_log(output, name, start, companion))
        refuse_if_input(context, output, name);
    else
        dn_output_check(context, output, name);
    return start_file(context, output, &output->log, name);
}

void dn_output_remove(dn_context *context, dn_output *output, const char *name, const char *start,
                      const char *companion)
{
    if (start ? is_our_log(output, name, start, companion) : has_mark(output, name)) {
        refuse_if_input(context, output, name);
        DN_PUSH(context, output->old_files, name);
    }
}

void dn_output_hand_to(dn_context *context, dn_output *output)
{
    output->writer.context = output->log.context = context;
}

void dn_put_obj_mark(dn_writer *writer, const char *name)
{
    dn_put_format(writer, OBJ_MARK_FORMAT "; metres, z up\n", name);
}

void dn_put_svg_mark(dn_writer *writer, const char *name)
{
    dn_put_format(writer, SVG_MARK_FORMAT, name);
}

void dn_output_sweep(dn_context *context, dn_output *output, const char *subfolder)
{
    int descriptor = openat(output->descriptor, subfolder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return;
    output->listing = fdopendir(descriptor);
    if (!output->listing) {
        close(descriptor);
        dn_fail(context, DN_OUT_OF_MEMORY, "out of memory");
    }
    for (const struct dirent *entry = readdir(output->listing); entry; entry = readdir(output->listing)) {
        const char *name = dn_format(context, "%s/%s", subfolder, entry->d_name);
        if (starts_with(output, name, dn_format(context, OBJ_MARK_FORMAT, name)) ||
            starts_with(output, name, dn_format(context, SVG_MARK_FORMAT, name))) {
            refuse_if_input(context, output, name);
            DN_PUSH(context, output->old_files, name);
        }
    }
    closedir(output->listing);
    output->listing = NULL;
}

/* Nothing between the first rename and the last can unwind, so a cancellation cannot split the set. */
void dn_output_commit(dn_context *context, dn_output *output)
{
    end_file(context, &output->writer);
    end_file(context, &output->log);
    const char *stuck = dn_stage_commit(output->descriptor,
                                        (dn_stage_names){output->old_files.items, output->old_files.count},
                                        (dn_stage_names){output->new_files.items, output->new_files.count});
    if (stuck)
        dn_fail(context, DN_IO_ERROR, "cannot write %s/%s: %s; earlier output is unchanged", output->folder,
                stuck, strerror(errno));
    output->is_staging = !dn_stage_settle(output->descriptor);
}

void dn_output_close(dn_output *output)
{
    if (output->listing)
        closedir(output->listing);
    if (output->is_open && output->writer.descriptor >= 0)
        close(output->writer.descriptor);
    if (output->is_open && output->log.descriptor >= 0)
        close(output->log.descriptor);
    if (output->is_staging)
        dn_stage_settle(output->descriptor); /* or else the next run does */
    if (output->folder)
        remove_new_folders(output);
    if (output->is_open)
        close(output->descriptor);
    *output =
        (dn_output){.folder = output->folder, .inputs = output->inputs, .input_count = output->input_count};
}
