#include "formats/mesh/zip.h"

#include <errno.h>
#include <minizip/unzip.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MAX_UNPACKED_BYTES = 256 << 20,
    RECORD_BYTES = 46, /* of an entry in the directory, before its name */
    MAX_NAME_BYTES = 1024
};

typedef struct unpacking {
    dn_zip *zip;
    const dn_zip_part *part;
    bool (*keeps)(void *, const dn_xml_element *);
    void *user;
} unpacking;

static voidpf open_bytes(voidpf reader, const void *name, int mode)
{
    (void)name;
    (void)mode;
    return fmemopen(((dn_reader *)reader)->bytes, ((dn_reader *)reader)->byte_count, "rb");
}

/* minizip reports a failed allocation as damage. */
static void check_memory(dn_reader *reader)
{
    if (errno == ENOMEM)
        dn_fail(reader->context, DN_OUT_OF_MEMORY, "out of memory");
}

static _Noreturn void refuse_directory(dn_reader *reader)
{
    check_memory(reader);
    DN_REFUSE(reader, "truncated or not a 3MF archive, its zip directory is missing or damaged; copy or "
                      "export the file again");
}

static _Noreturn void refuse_part(dn_reader *reader, const dn_zip_part *part)
{
    check_memory(reader);
    DN_REFUSE(reader,
              "%.200s cannot be unpacked: it is damaged, encrypted or not packed by Deflate; copy or export "
              "the file again",
              part->name);
}

static unzFile open_archive(dn_reader *reader)
{
    zlib_filefunc64_def files;
    fill_fopen64_filefunc(&files);
    files.zopen64_file = open_bytes;
    files.opaque = reader;
    dn_end_zip(reader->handles);
    errno = 0;
    if (!(reader->handles->zip = unzOpen2_64("", &files)))
        refuse_directory(reader);
    return reader->handles->zip;
}

/* minizip 1.1 overlooks an entry's Zip64 numbers on 64-bit systems. Those of any file within the limit fit
 * the ordinary fields, so they are moved there (APPNOTE 4.3.12 and 4.5.3). */
static void convert_zip64_record(dn_reader *reader, uint64_t offset, const unz_file_info64 *info)
{
    static const int fields[] = {24, 20, 42}; /* the sizes, unpacked and packed, and the offset */
    size_t start = offset + RECORD_BYTES + info->size_filename, end = start + info->size_file_extra;
    if (offset > reader->byte_count || end > reader->byte_count)
        refuse_directory(reader);
    char *bytes = reader->bytes;
    while (start + 4 <= end && dn_little_endian(bytes + start, 2) != 1)
        start += 4 + dn_little_endian(bytes + start + 2, 2);
    start += 4;
    for (int i = 0; i < 3 && start + 8 <= end; i++) {
        if (dn_little_endian(bytes + offset + fields[i], 4) != UINT32_MAX)
            continue;
        if (dn_little_endian(bytes + start + 4, 4) == 0)
            memcpy(bytes + offset + fields[i], bytes + start, 4);
        start += 8;
    }
}

static char *plain_name(dn_reader *reader, const char *uri)
{
    uri += strspn(uri, "/\\");
    uri += strncmp(uri, "./", 2) == 0 ? 2 : 0;
    char *name = dn_duplicate(reader->context, uri, strlen(uri) + 1, 1);
    dn_decode_uri(name);
    for (char *slash = name; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return name;
}

static int compare_parts(const void *left, const void *right)
{
    return strcasecmp(((const dn_zip_part *)left)->name, ((const dn_zip_part *)right)->name);
}

dn_zip dn_open_zip(dn_reader *reader)
{
    dn_zip zip = {.reader = reader};
    unzFile archive = open_archive(reader);
    int status = unzGoToFirstFile(archive);
    for (; status == UNZ_OK; status = unzGoToNextFile(archive)) {
        unz_file_info64 info;
        char name[MAX_NAME_BYTES] = "";
        if (unzGetCurrentFileInfo64(archive, &info, name, sizeof name - 1, NULL, 0, NULL, 0) != UNZ_OK)
            refuse_directory(reader);
        dn_zip_part part = {.name = plain_name(reader, name), .offset = unzGetOffset64(archive)};
        convert_zip64_record(reader, part.offset, &info);
        part.size = dn_little_endian(reader->bytes + part.offset + 24, 4);
        DN_PUSH(reader->context, zip.parts, part);
        dn_poll(reader->context);
    }
    if (status != UNZ_END_OF_LIST_OF_FILE || zip.parts.count == 0)
        refuse_directory(reader);
    qsort(zip.parts.items, (size_t)zip.parts.count, sizeof *zip.parts.items, compare_parts);
    open_archive(reader); /* the stream may still hold the records as they were */
    return zip;
}

void dn_end_zip(dn_read_handles *handles)
{
    if (handles->zip)
        unzClose(handles->zip);
    handles->zip = NULL;
}

void dn_close_zip(dn_zip *zip)
{
    dn_end_zip(zip->reader->handles);
    dn_release_xml_arena(zip->reader, &zip->arena);
}

dn_zip_part *dn_find_part(dn_zip *zip, const char *uri)
{
    dn_zip_part wanted = {.name = plain_name(zip->reader, uri)};
    dn_zip_part *found =
        bsearch(&wanted, zip->parts.items, (size_t)zip->parts.count, sizeof wanted, compare_parts);
    dn_release(zip->reader->context, wanted.name);
    return found;
}

static size_t unpack(void *user, char *bytes, size_t room)
{
    const unpacking *self = user;
    errno = 0;
    int size = unzReadCurrentFile(self->zip->reader->handles->zip, bytes, (unsigned)room);
    if (size < 0)
        refuse_part(self->zip->reader, self->part);
    return (size_t)size;
}

static bool asks_caller(void *user, const dn_xml_element *element)
{
    const unpacking *self = user;
    return !self->keeps || self->keeps(self->user, element);
}

dn_xml_element *dn_read_part(dn_zip *zip, const dn_zip_part *part,
                             bool (*keeps)(void *, const dn_xml_element *), void *user)
{
    dn_reader *reader = zip->reader;
    /* minizip unpacks no more than the size that the archive states, true or not. */
    if ((zip->unpacked += part->size) > MAX_UNPACKED_BYTES)
        dn_fail(reader->context, DN_LIMIT_EXCEEDED,
                "its model unpacks to more than the limit of %d MiB; decimate it, or export it as binary STL",
                MAX_UNPACKED_BYTES >> 20);
    unzFile archive = reader->handles->zip;
    errno = 0;
    if (unzSetOffset64(archive, part->offset) != UNZ_OK || unzOpenCurrentFile(archive) != UNZ_OK)
        refuse_part(reader, part);
    char title[256], rest[4096];
    snprintf(title, sizeof title, "%.200s, ", part->name);
    unpacking self = {zip, part, keeps, user};
    dn_xml_element *root =
        dn_parse_xml(reader, &zip->arena, (dn_xml_source){title, unpack, asks_caller, &self});
    while (unpack(&self, rest, sizeof rest) > 0) /* the checksum covers all of it */
        dn_poll(reader->context);
    if (unzCloseCurrentFile(archive) != UNZ_OK)
        refuse_part(reader, part);
    return root;
}
