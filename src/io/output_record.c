#include "io/output_record.h"

#include "io/json_out.h"
#include "io/names.h"

#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define TIMING "_seconds\": "

enum {
    RECORD_VERSION = 1,
    BLOCK_BYTES = 1 << 16
};

static void load(dn_context *context, void *file)
{
    dn_json_load(context, file);
}

static bool is_regular(int folder, const char *name)
{
    struct stat status;
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode);
}

void dn_record_open(dn_context *context, dn_record *record, int folder, const char *folder_path)
{
    *record = (dn_record){
        .folder = folder, .json.path = dn_format(context, "%s/" DN_RECORD_FILE, folder_path), .reading = -1};
    if (is_regular(folder, DN_RECORD_FILE)) {
        dn_error error;
        if (dn_run(NULL, load, &record->json, &error) == DN_OUT_OF_MEMORY)
            dn_fail(context, error.status, "%s", error.message);
        if (json_is_object(record->json.root))
            dn_json_check_version((dn_json_node){context, record->json.path, "", record->json.root},
                                  RECORD_VERSION);
        json_t *files = json_object_get(record->json.root, "files");
        record->is_damaged = !json_is_object(files);
        record->files = record->is_damaged ? NULL : json_incref(files);
    }
    if (!record->files && !(record->files = json_object()))
        dn_fail(context, DN_OUT_OF_MEMORY, "out of memory");
}

void dn_record_close(dn_record *record)
{
    if (record->files && record->reading >= 0)
        close(record->reading);
    json_decref(record->files);
    dn_json_unload(&record->json);
    *record = (dn_record){0};
}

/* CRC-32 and length, or NULL if it is not a file that can be read. A report's timings are left out, so that
 * the record is the same on every run. */
static const char *checksum_of(dn_context *context, dn_record *record, const char *path)
{
    if (!is_regular(record->folder, path))
        return NULL;
    char block[BLOCK_BYTES + 1];
    record->reading = openat(record->folder, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (record->reading < 0)
        return NULL;
    uLong sum = 0;
    size_t length = 0;
    ssize_t count;
    for (off_t offset = 0; (count = pread(record->reading, block, BLOCK_BYTES, offset)) > 0;) {
        block[count] = '\0';
        const char *timing = strstr(block, TIMING);
        size_t used = timing ? (size_t)(timing - block) + strlen(TIMING) : (size_t)count;
        sum = crc32(sum, (const Bytef *)block, (uInt)used);
        length += used;
        offset += (off_t)(used + strspn(block + used, "0123456789.e-"));
        dn_poll(context);
    }
    close(record->reading);
    record->reading = -1;
    return count < 0 ? NULL : dn_format(context, "%08lx-%zu", sum, length);
}

static const char *entry_of(dn_context *context, const dn_record *record, const char *name)
{
    return json_string_value(json_object_get(record->files, dn_name_as_utf8(context, name)));
}

const char *dn_record_command(dn_context *context, const dn_record *record, const char *name)
{
    const char *entry = entry_of(context, record, name);
    return entry ? dn_format(context, "%.*s", (int)strcspn(entry, " "), entry) : NULL;
}

dn_texts dn_record_names(dn_context *context, const dn_record *record, const char *command)
{
    dn_texts names = {0};
    for (void *at = json_object_iter(record->files); at; at = json_object_iter_next(record->files, at)) {
        const char *owner = dn_record_command(context, record, json_object_iter_key(at));
        if (owner && strcmp(owner, command) == 0)
            DN_PUSH(context, names, dn_format(context, "%s", json_object_iter_key(at)));
    }
    return names;
}

bool dn_record_is_unedited(dn_context *context, dn_record *record, const char *name)
{
    const char *entry = entry_of(context, record, name), *space = entry ? strchr(entry, ' ') : NULL;
    const char *found = space ? checksum_of(context, record, name) : NULL;
    return found && strcmp(found, space + 1) == 0;
}

void dn_record_add(dn_context *context, dn_record *record, const char *name, const char *command,
                   const char *path)
{
    const char *checksum = path ? checksum_of(context, record, path) : NULL;
    const char *key = dn_name_as_utf8(context, name);
    const char *entry = dn_format(context, "%s %s", command, checksum ? checksum : "edited");
    if (json_object_set_new(record->files, key, json_string(entry)) != 0)
        dn_fail(context, DN_OUT_OF_MEMORY, "out of memory");
}

void dn_record_drop(dn_context *context, dn_record *record, const char *name)
{
    json_object_del(record->files, dn_name_as_utf8(context, name));
}

void dn_put_record(dn_writer *out, const dn_record *record)
{
    dn_texts names = {0};
    for (void *at = json_object_iter(record->files); at; at = json_object_iter_next(record->files, at))
        DN_PUSH(out->context, names, json_object_iter_key(at));
    dn_sort_texts(&names);
    dn_json_out json = {.writer = out};
    dn_json_open_file(&json, RECORD_VERSION);
    dn_json_open(&json, "files", '{');
    for (int i = 0; i < names.count; i++)
        dn_json_string(&json, dn_escape_string(out->context, names.items[i]),
                       entry_of(out->context, record, names.items[i]));
    dn_json_close(&json, '}');
    dn_json_close(&json, '}');
}
