#include "formats/output/seal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST_FORMAT "<!-- files of dunnage %s:"

static dn_excerpt excerpt_of(const dn_record *record, const char *path, bool is_end)
{
    dn_excerpt excerpt = {{0}};
    struct stat status;
    if (fstatat(record->folder, path, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
        return excerpt;
    int descriptor = openat(record->folder, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return excerpt;
    off_t count = DN_EXCERPT_BYTES - 1, start = is_end && status.st_size > count ? status.st_size - count : 0;
    if (pread(descriptor, excerpt.text, (size_t)count, start) < 0)
        excerpt.text[0] = '\0';
    close(descriptor);
    return excerpt;
}

dn_excerpt dn_head_of(const dn_record *record, const char *path)
{
    return excerpt_of(record, path, false);
}

static bool is_listed_kind(const char *name)
{
    const char *extension = strrchr(name, '.');
    return extension && (strcmp(extension, ".json") == 0 || strcmp(extension, ".csv") == 0 ||
                         strcmp(extension, ".png") == 0);
}

/* Returns the digits that the file's checksum must start with, or NULL if none are stated. */
static const char *stated_digits(dn_context *context, const dn_record *record, const char *command,
                                 const char *name)
{
    bool is_listed = is_listed_kind(name);
    dn_excerpt excerpt;
    const char *text = excerpt.text;
    if (is_listed || strcmp(name, DN_PAGE_FILE) == 0) {
        excerpt = excerpt_of(record, DN_PAGE_FILE, true);
        text = strstr(excerpt.text, dn_format(context, LIST_FORMAT, command));
        if (!text)
            return NULL;
    }
    if (!is_listed) {
        excerpt = dn_head_of(record, name);
        text = excerpt.text;
    }
    const char *label = is_listed ? dn_format(context, " %s=", name) : DN_SEAL, *found = strstr(text, label);
    return found ? dn_format(context, "%.*s", DN_SEAL_DIGITS, found + strlen(label)) : NULL;
}

bool dn_is_sealed(dn_context *context, const dn_record *record, const char *command, const char *name)
{
    return stated_digits(context, record, command, name) != NULL;
}

bool dn_seal_holds(dn_context *context, dn_record *record, const char *command, const char *name)
{
    const char *stated = stated_digits(context, record, command, name);
    const char *found = stated ? dn_checksum_of(context, record, name) : NULL;
    return found && strncmp(found, stated, DN_SEAL_DIGITS) == 0;
}

/* An offset of -1 is the end. */
static bool write_at(const dn_record *record, const char *path, const char *text, size_t count, off_t offset)
{
    int descriptor = openat(record->folder, path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t written = lseek(descriptor, offset < 0 ? 0 : offset, offset < 0 ? SEEK_END : SEEK_SET);
    while (written >= 0 && count > 0 && (written = write(descriptor, text, count)) >= 0) {
        text += written;
        count -= (size_t)written;
    }
    int reason = errno;
    if (close(descriptor) != 0)
        return false;
    errno = reason;
    return written >= 0;
}

bool dn_seal(dn_context *context, dn_record *record, const char *path)
{
    dn_excerpt head = dn_head_of(record, path);
    const char *seal = is_listed_kind(path) ? NULL : strstr(head.text, DN_BLANK_SEAL);
    if (!seal)
        return true;
    const char *checksum = dn_checksum_of(context, record, path);
    return checksum && write_at(record, path, checksum, DN_SEAL_DIGITS, seal + strlen(DN_SEAL) - head.text);
}

void dn_drop_blank_seal(dn_writer *file)
{
    char *seal = strstr(dn_writer_text(file), DN_BLANK_SEAL);
    if (!seal || is_listed_kind(file->path) || seal - file->text >= DN_EXCERPT_BYTES)
        return;
    const char *rest = seal + strlen(DN_BLANK_SEAL);
    memmove(seal + strlen(DN_MARK), rest, strlen(rest) + 1);
    file->length = strlen(file->text);
}

bool dn_has_blank_seal(const dn_record *record, const char *path)
{
    dn_excerpt head = dn_head_of(record, path);
    return strstr(head.text, DN_BLANK_SEAL) != NULL;
}

bool dn_list_in_page(dn_context *context, dn_record *record, const char *command, dn_texts names,
                     const char *path)
{
    dn_writer list = dn_writer_in_memory(context);
    dn_put_format(&list, LIST_FORMAT, command);
    dn_sort_texts(&names);
    for (int i = 0; i < names.count; i++) {
        const char *checksum = dn_record_checksum(context, record, names.items[i]);
        if (checksum && is_listed_kind(names.items[i]))
            dn_put_format(&list, " %s=%.*s", names.items[i], DN_SEAL_DIGITS, checksum);
    }
    dn_put(&list, " -->\n");
    return write_at(record, path, list.text, list.length, -1);
}
