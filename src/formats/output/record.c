#include "formats/output/record.h"

#include "formats/text/json_out.h"
#include "formats/text/names.h"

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

typedef struct checksum {
    uLong crc;
    size_t length;
} checksum;

static void add_bytes(checksum *sum, const char *from, const char *to)
{
    sum->crc = crc32(sum->crc, (const Bytef *)from, (uInt)(to - from));
    sum->length += (size_t)(to - from);
}

static void add_lines(checksum *sum, char *text, size_t count)
{
    char *end = memchr(text, '\r', count);
    end = end ? end : text + count;
    for (const char *c = end; c < text + count; c++)
        if (c[0] != '\r' || c[1] != '\n')
            *end++ = *c;
    *end = '\0';
    const char *rest = text, *seal = sum->length == 0 ? strstr(text, DN_SEAL) : NULL;
    if (seal) {
        rest = seal + strlen(DN_SEAL);
        add_bytes(sum, text, rest);
        rest += strnlen(rest, DN_SEAL_DIGITS);
    }
    for (const char *timing; (timing = strstr(rest, TIMING));) {
        timing += strlen(TIMING);
        add_bytes(sum, rest, timing);
        rest = timing + strspn(timing, "0123456789.e-");
    }
    add_bytes(sum, rest, end);
}

/* Returns how much of a full block to take, so that no line is split that fits in one, nor any line's end. */
static size_t whole_lines(const char *block)
{
    size_t count = BLOCK_BYTES;
    while (count > 0 && block[count - 1] != '\n')
        count--;
    return count > 0 ? count : BLOCK_BYTES - (block[BLOCK_BYTES - 1] == '\r');
}

const char *dn_checksum_of(dn_context *context, dn_record *record, const char *path)
{
    if (!is_regular(record->folder, path))
        return NULL;
    char block[BLOCK_BYTES + 1];
    record->reading = openat(record->folder, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (record->reading < 0)
        return NULL;
    checksum sum = {0};
    ssize_t count;
    for (off_t offset = 0; (count = pread(record->reading, block, BLOCK_BYTES, offset)) > 0;) {
        size_t used = count == BLOCK_BYTES ? whole_lines(block) : (size_t)count;
        block[used] = '\0';
        add_lines(&sum, block, used);
        offset += (off_t)used;
        dn_poll(context);
    }
    close(record->reading);
    record->reading = -1;
    return count < 0 ? NULL : dn_format(context, "%08lx-%zu", sum.crc, sum.length);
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

const char *dn_record_checksum(dn_context *context, const dn_record *record, const char *name)
{
    const char *entry = entry_of(context, record, name), *space = entry ? strchr(entry, ' ') : NULL;
    return space ? space + 1 : NULL;
}

bool dn_record_is_unedited(dn_context *context, dn_record *record, const char *name)
{
    const char *stated = dn_record_checksum(context, record, name);
    const char *found = stated ? dn_checksum_of(context, record, name) : NULL;
    return found && strcmp(found, stated) == 0;
}

void dn_record_add(dn_context *context, dn_record *record, const char *name, const char *command,
                   const char *path)
{
    const char *sum = path ? dn_checksum_of(context, record, path) : NULL;
    const char *key = dn_name_as_utf8(context, name);
    const char *entry = dn_format(context, "%s %s", command, sum ? sum : "edited");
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
