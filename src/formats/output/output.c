#include "formats/output/output.h"

#include "formats/output/stage.h"
#include "formats/text/names.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_OPEN_TRIES = 100,
    MAX_LISTING_BYTES = 600 /* bytes of a refusal that name files */
};

static _Noreturn void fail_with_errno(dn_context *context, const char *action, const char *path)
{
    if (errno == ENOMEM)
        dn_fail(context, DN_OUT_OF_MEMORY, "out of memory");
    dn_fail(context, DN_IO_ERROR, "cannot %s %s: %s; choose another output folder", action, path,
            strerror(errno));
}

/* Returns false, with errno set, on failure. */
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

/* Returns false, with errno set, on failure. */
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
    if (!output->folder)
        return;
    /* Another run removes the folders that it made and left empty, perhaps while this one waits for them. */
    for (int tries = 1; !make_folders(context, output) || !lock_folder(context, output); tries++)
        if (errno != ENOENT || tries == MAX_OPEN_TRIES)
            fail_with_errno(context, "create or open the folder", output->folder);
    output->is_staging = true;
    if (!dn_stage_open(output->descriptor))
        fail_with_errno(context, "write in", output->folder);
    output->command = output->command ? output->command : "collide";
    dn_record *record = &output->record;
    dn_record_open(context, record, output->descriptor, output->folder);
    output->marked_at = dn_record_marked_set(context, record, output->command);
}

static bool is_same_file(const dn_output *output, const char *name, const char *path)
{
    struct stat file, other;
    return output->folder && fstatat(output->descriptor, name, &file, 0) == 0 && stat(path, &other) == 0 &&
           other.st_dev == file.st_dev && other.st_ino == file.st_ino;
}

static const char *input_at(const dn_output *output, const char *name)
{
    for (int i = 0; i < output->input_count; i++)
        if (is_same_file(output, name, output->inputs[i]))
            return output->inputs[i];
    return NULL;
}

/* Returns the mode of the name itself, not of what it links to, or 0 if it is absent. */
static mode_t mode_of(const dn_output *output, const char *name)
{
    struct stat status;
    return fstatat(output->descriptor, name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? status.st_mode : 0;
}

/* Returns what must never be replaced, or NULL: anything but a regular file at the name, or anything but a
 * folder above it. A link there would lead to the files of another folder, which is not locked. */
static const char *obstacle_to(dn_context *context, const dn_output *output, const char *name)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *parent = dn_format(context, "%.*s", (int)(slash - name), name);
        mode_t mode = mode_of(output, parent);
        if (mode && !S_ISDIR(mode))
            return parent;
    }
    mode_t mode = mode_of(output, name);
    return mode && !S_ISREG(mode) && !dn_stage_is_link(output->descriptor, name) ? name : NULL;
}

static const char *kind_of(const dn_output *output, const char *name)
{
    mode_t mode = mode_of(output, name);
    return S_ISDIR(mode)    ? "a folder, not a plain file"
           : S_ISFIFO(mode) ? "a named pipe, not a plain file or a folder"
           : S_ISSOCK(mode) ? "a socket, not a plain file or a folder"
           : S_ISLNK(mode)  ? "a symbolic link, not a plain file or a folder"
           : S_ISREG(mode)  ? "a file, not a folder"
                            : "a device, not a plain file or a folder";
}

static void refuse_obstacle(dn_context *context, const dn_output *output, const char *name)
{
    const char *obstacle = obstacle_to(context, output, name);
    if (obstacle)
        dn_fail(context, DN_INVALID_INPUT, "%s/%s is in the way: it is %s; move it, or choose another output",
                output->folder, obstacle, kind_of(output, obstacle));
}

static bool is_inside(dn_context *context, const char *name)
{
    const char *parts = dn_format(context, "/%s/", name);
    return !strstr(parts, "//") && !strstr(parts, "/./") && !strstr(parts, "/../") &&
           strncmp(name, DN_STAGE, strlen(DN_STAGE)) != 0 && strcmp(name, DN_RECORD_FILE) != 0 &&
           strlen(name) < DN_MAX_STAGED_NAME_BYTES;
}

void dn_output_check(dn_context *context, dn_output *output, const char *name)
{
    if (!is_inside(context, name))
        dn_fail(context, DN_INVALID_INPUT, "cannot write \"%s\" in %s; give a shorter or plainer name",
                dn_name_as_label(context, name), output->folder);
    DN_PUSH(context, output->claimed, name);
}

bool dn_output_keep(dn_output *output, const char *name, const char *path)
{
    output->kept = is_same_file(output, name, path) ? name : NULL;
    return output->kept != NULL;
}

void dn_output_extend(dn_output *output, const char *name, const char *path)
{
    output->extended = is_same_file(output, name, path) ? name : NULL;
}

/* Returns the command that will own the file. */
static const char *next_owner(dn_context *context, dn_output *output, const char *name)
{
    bool is_extended = output->extended && strcmp(name, output->extended) == 0;
    const char *command = is_extended ? dn_record_command(context, &output->record, name) : NULL;
    return command ? command : output->command;
}

/* Returns the files that are there and would go: those that are claimed, and the rest of the earlier set. */
static dn_texts files_to_remove(dn_context *context, dn_output *output)
{
    dn_texts doomed = {0};
    refuse_obstacle(context, output, DN_RECORD_FILE);
    for (int i = 0; i < output->claimed.count; i++) {
        const char *name = output->claimed.items[i];
        refuse_obstacle(context, output, name);
        if (!mode_of(output, name))
            continue;
        if (input_at(output, name))
            dn_fail(context, DN_INVALID_INPUT,
                    "the output would replace the input %s; choose another output folder",
                    input_at(output, name));
        DN_PUSH(context, doomed, name);
    }
    dn_texts earlier = dn_record_names(context, &output->record, output->command);
    for (int i = 0; i < earlier.count; i++) {
        const char *name = earlier.items[i];
        if (!is_inside(context, name) || obstacle_to(context, output, name) || !mode_of(output, name))
            dn_record_drop(context, &output->record, name);
        else if (!output->keeps_earlier && !input_at(output, name) &&
                 !(output->kept && strcmp(name, output->kept) == 0))
            DN_PUSH(context, doomed, name);
    }
    dn_sort_texts(&doomed);
    return doomed;
}

/* Returns NULL if nothing is lost with the file. */
static const char *reason_to_keep(dn_context *context, dn_output *output, const char *name)
{
    if (dn_stage_is_link(output->descriptor, name))
        return NULL;
    const char *command = dn_record_command(context, &output->record, name);
    if (command && strcmp(command, next_owner(context, output, name)) != 0)
        return dn_format(context, "is a result of dunnage %s", dn_name_as_label(context, command));
    if (dn_record_is_unedited(context, &output->record, name) ||
        dn_is_verifiably_unedited(context, &output->record, output->command, name))
        return NULL;
    return command ? "was edited" : "is in the way and was not written by this command";
}

static void refuse_losses(dn_context *context, dn_output *output, dn_texts doomed)
{
    dn_writer listing = dn_writer_in_memory(context);
    int count = 0, unnamed = 0;
    for (int i = 0; i < doomed.count && !output->force; i++) {
        const char *reason = reason_to_keep(context, output, doomed.items[i]);
        if (reason && listing.length + strlen(output->folder) > MAX_LISTING_BYTES && count > 0)
            unnamed++;
        else if (reason)
            dn_put_format(&listing, "%s%s/%s %s", count++ ? ", " : "", output->folder,
                          dn_name_as_label(context, doomed.items[i]), reason);
    }
    if (unnamed > 0)
        dn_put_format(&listing, ", and %d more would be lost", unnamed);
    if (count > 0)
        dn_fail(context, DN_INVALID_INPUT,
                "%s; move %s, choose another output, or give --force (force=True) to replace %s",
                dn_writer_text(&listing), count + unnamed > 1 ? "them" : "it",
                count + unnamed > 1 ? "them" : "it");
}

void dn_output_approve(dn_context *context, dn_output *output)
{
    if (output->folder)
        refuse_losses(context, output, files_to_remove(context, output));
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
    if (!output->folder) {
        dn_writer text = dn_writer_in_memory(context);
        text.path = name;
        writer = dn_duplicate(context, &text, 1, sizeof text);
        DN_PUSH(context, output->in_memory, writer);
        return writer;
    }
    end_file(context, writer);
    DN_PUSH(context, output->new_files, name);
    writer->path = dn_format(context, "%s/%s", output->folder, name);
    writer->descriptor = dn_stage_create(output->descriptor, name);
    if (writer->descriptor < 0)
        fail_with_errno(context, "write", writer->path);
    return writer;
}

dn_writer *dn_output_add(dn_context *context, dn_output *output, const char *name)
{
    name = output->subfolder ? dn_format(context, "%s/%s", output->subfolder, name) : name;
    dn_output_check(context, output, name);
    return start_file(context, output, &output->writer, name);
}

dn_writer *dn_output_add_log(dn_context *context, dn_output *output, const char *name)
{
    dn_output_check(context, output, name);
    return start_file(context, output, &output->log, name);
}

void dn_output_hand_to(dn_context *context, dn_output *output)
{
    output->writer.context = output->log.context = context;
    for (int i = 0; i < output->in_memory.count; i++)
        output->in_memory.items[i]->context = context;
}

void dn_put_obj_mark(dn_writer *writer, const char *name)
{
    dn_put_format(writer, DN_OBJ_MARK_FORMAT DN_BLANK_SEAL "; metres, z up\n", name);
}

void dn_put_svg_mark(dn_writer *writer, const char *name)
{
    dn_put_format(writer, DN_SVG_MARK_FORMAT DN_BLANK_SEAL " -->\n", name);
}

static dn_texts list_subfolder(dn_context *context, dn_output *output, const char *subfolder,
                               const char *pattern)
{
    dn_texts names = {0};
    if (!output->folder)
        return names;
    int descriptor = openat(output->descriptor, subfolder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return names;
    output->listing = fdopendir(descriptor);
    if (!output->listing) {
        close(descriptor);
        dn_fail(context, DN_OUT_OF_MEMORY, "out of memory");
    }
    for (const struct dirent *entry = readdir(output->listing); entry; entry = readdir(output->listing))
        if (fnmatch(pattern, entry->d_name, FNM_PERIOD) == 0)
            DN_PUSH(context, names, dn_format(context, "%s/%s", subfolder, entry->d_name));
    closedir(output->listing);
    output->listing = NULL;
    return names;
}

void dn_output_check_all(dn_context *context, dn_output *output, const char *subfolder, const char *pattern)
{
    dn_texts names = list_subfolder(context, output, subfolder, pattern);
    for (int i = 0; i < names.count; i++)
        dn_output_check(context, output, names.items[i]);
}

void dn_output_sweep(dn_context *context, dn_output *output, const char *subfolder)
{
    dn_texts names = list_subfolder(context, output, subfolder, "*");
    for (int i = 0; i < names.count; i++)
        dn_record_marked_file(context, &output->record, output->command, output->marked_at, names.items[i]);
}

/* Nothing between the first rename and the last can unwind, so a cancellation cannot split the set. Nor can
 * the alarm that ends a command which is slow to stop. */
static void exchange(dn_context *context, dn_output *output, dn_texts old_files)
{
    sigset_t alarm, before;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, &before);
    const char *stuck =
        dn_stage_commit(output->descriptor, (dn_stage_names){old_files.items, old_files.count},
                        (dn_stage_names){output->new_files.items, output->new_files.count});
    int reason = errno;
    output->is_staging = !dn_stage_recover(output->descriptor);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (stuck)
        dn_fail(context, DN_IO_ERROR, "cannot write %s/%s: %s; earlier output is unchanged", output->folder,
                stuck, strerror(reason));
}

static void record_new_file(dn_context *context, dn_output *output, const char *name, const char *path)
{
    if (!dn_seal(context, &output->record, path))
        fail_with_errno(context, "write", dn_format(context, "%s/%s", output->folder, name));
    dn_record_add(context, &output->record, name, next_owner(context, output, name), path);
}

/* The page comes last, since it lists the others. */
static void record_new_files(dn_context *context, dn_output *output)
{
    const char *page = NULL;
    dn_texts names = {0};
    if (output->kept)
        DN_PUSH(context, names, output->kept);
    for (int i = 0; i < output->new_files.count; i++) {
        const char *name = output->new_files.items[i],
                   *path = dn_format(context, DN_STAGED_FILES "/%s", name);
        DN_PUSH(context, names, name);
        if (strcmp(name, DN_PAGE_FILE) == 0 && dn_has_blank_seal(&output->record, path))
            page = path;
        else
            record_new_file(context, output, name, path);
    }
    if (!page)
        return;
    if (!dn_list_in_page(context, &output->record, output->command, names, page))
        fail_with_errno(context, "write", dn_format(context, "%s/" DN_PAGE_FILE, output->folder));
    record_new_file(context, output, DN_PAGE_FILE, page);
}

void dn_output_commit(dn_context *context, dn_output *output)
{
    for (int i = 0; i < output->in_memory.count; i++)
        dn_drop_blank_seal(output->in_memory.items[i]);
    if (!output->folder)
        return;
    end_file(context, &output->writer);
    end_file(context, &output->log);
    dn_texts doomed = files_to_remove(context, output);
    refuse_losses(context, output, doomed);
    for (int i = 0; i < doomed.count; i++)
        if (!output->extended || strcmp(doomed.items[i], output->extended) != 0)
            dn_record_drop(context, &output->record, doomed.items[i]);
    record_new_files(context, output);
    dn_put_record(start_file(context, output, &output->writer, DN_RECORD_FILE), &output->record);
    end_file(context, &output->writer);
    for (int i = 0; i < output->new_files.count; i++)
        DN_PUSH(context, doomed, output->new_files.items[i]);
    exchange(context, output, doomed);
}

void dn_output_close(dn_output *output)
{
    if (output->listing)
        closedir(output->listing);
    dn_record_close(&output->record);
    if (output->is_open && output->writer.descriptor >= 0)
        close(output->writer.descriptor);
    if (output->is_open && output->log.descriptor >= 0)
        close(output->log.descriptor);
    if (output->is_staging)
        dn_stage_recover(output->descriptor); /* or else the next run does */
    if (output->folder)
        remove_new_folders(output);
    if (output->is_open)
        close(output->descriptor);
    *output = (dn_output){.folder = output->folder,
                          .command = output->command,
                          .inputs = output->inputs,
                          .input_count = output->input_count,
                          .force = output->force,
                          .keeps_earlier = output->keeps_earlier};
}
