#include "formats/task/image_file.h"

#include "formats/text/input.h"

#include <errno.h>
#include <stb_image.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum {
    MAX_BYTES = 256 << 20,
    MAX_MEGAPIXELS = 64,
    MAX_SIDE = 16384,
    ORIENTATION_TAG = 0x0112
};

#define REMEDY "save it again as a PNG or a JPEG"

typedef struct bytes {
    const uint8_t *at;
    size_t count;
} bytes;

typedef struct header {
    uint32_t width, height;
    bytes exif;
    bool is_whole;
} header;

static bytes load(dn_context *context, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        dn_fail(context, DN_IO_ERROR, "cannot read the image %s: %s; check the path", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        dn_fail(context, DN_INVALID_INPUT, "the image %s is not a regular file; give a PNG or a JPEG", path);
    if (status.st_size > MAX_BYTES)
        dn_fail(context, DN_LIMIT_EXCEEDED, "the image %s is over the limit of %d MiB; scale it down", path,
                MAX_BYTES >> 20);
    dn_bytes file = dn_read_file(context, AT_FDCWD, path, (size_t)status.st_size);
    if (!file.at)
        dn_fail(context, DN_IO_ERROR, "cannot read the image %s: %s; check the file", path, strerror(errno));
    return (bytes){(const uint8_t *)file.at, file.count};
}

static bool has_at(bytes data, size_t offset, const char *text)
{
    return offset + strlen(text) <= data.count && memcmp(data.at + offset, text, strlen(text)) == 0;
}

/* Returns 0 beyond the end. */
static uint32_t number_at(bytes data, size_t offset, size_t length, bool big_endian)
{
    uint32_t value = 0;
    for (size_t i = 0; i < length && offset + length <= data.count; i++)
        value = value << 8 | data.at[offset + (big_endian ? i : length - 1 - i)];
    return value;
}

/* stb checks no checksums. */
static header read_png_header(bytes file)
{
    header self = {.width = number_at(file, 16, 4, true), .height = number_at(file, 20, 4, true)};
    for (size_t at = 8; at + 12 <= file.count && !self.is_whole;) {
        uint32_t length = number_at(file, at, 4, true);
        if (length > file.count - at - 12 ||
            crc32(0, file.at + at + 4, length + 4) != number_at(file, at + 8 + length, 4, true))
            break;
        if (has_at(file, at + 4, "eXIf"))
            self.exif = (bytes){file.at + at + 8, length};
        self.is_whole = has_at(file, at + 4, "IEND");
        at += 12 + (size_t)length;
    }
    return self;
}

/* stb fills in the missing end of a JPEG without a word, so the markers are followed to the last. */
static header read_jpeg_header(bytes file)
{
    header self = {0};
    bool has_scan = false;
    for (size_t at = 2; at + 2 <= file.count; at++) {
        int marker = file.at[at + 1];
        if (file.at[at] != 0xFF || marker == 0 || marker == 0xFF || (marker >= 0xD0 && marker <= 0xD8))
            continue;
        size_t length = number_at(file, at + 2, 2, true);
        self.is_whole = marker == 0xD9 && has_scan;
        if (marker == 0xD9 || length > file.count - at - 2)
            break;
        has_scan |= marker == 0xDA;
        if (marker == 0xE1 && length > 8 && has_at(file, at + 4, "Exif"))
            self.exif = (bytes){file.at + at + 10, length - 8};
        if (marker >= 0xC0 && marker <= 0xC2 && self.width == 0) {
            self.height = number_at(file, at + 5, 2, true);
            self.width = number_at(file, at + 7, 2, true);
        }
        at += length + 1;
    }
    return self;
}

static header read_header(dn_context *context, bytes file, const char *path)
{
    if (has_at(file, 0, "\x89PNG\r\n\x1a\n"))
        return read_png_header(file);
    if (has_at(file, 0, "\xFF\xD8\xFF"))
        return read_jpeg_header(file);
    const char *kind = file.count == 0                                   ? "empty"
                       : has_at(file, 0, "GIF8")                         ? "a GIF"
                       : has_at(file, 0, "BM")                           ? "a BMP"
                       : has_at(file, 8, "WEBP")                         ? "a WebP"
                       : has_at(file, 4, "ftyp")                         ? "a HEIC or AVIF"
                       : has_at(file, 0, "II*") || has_at(file, 0, "MM") ? "a TIFF"
                                                                         : "of an unknown format";
    dn_fail(context, DN_INVALID_INPUT, "the image %s is %s; " REMEDY, path, kind);
}

/* Returns 1 to 8, as Exif numbers them. */
static uint32_t orientation_of(bytes exif)
{
    bool big_endian = has_at(exif, 0, "MM");
    size_t directory = number_at(exif, 4, 4, big_endian);
    for (size_t i = 0, count = number_at(exif, directory, 2, big_endian); i < count; i++) {
        size_t entry = directory + 2 + 12 * i;
        uint32_t value = number_at(exif, entry + 8, 2, big_endian);
        if (number_at(exif, entry, 2, big_endian) == ORIENTATION_TAG && value >= 1 && value <= 8)
            return value;
    }
    return 1;
}

static void copy_upright(const uint8_t *stored, int width, int height, uint32_t orientation, dn_image *image)
{
    bool swaps = orientation >= 5;
    bool flips_x = orientation == 2 || orientation == 3 || orientation >= 7;
    bool flips_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    image->width = swaps ? height : width;
    image->height = swaps ? width : height;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++, stored += 4) {
            int column = flips_x ? width - 1 - x : x, row = flips_y ? height - 1 - y : y;
            memcpy(image->pixels[swaps ? column * height + row : row * width + column], stored, 4);
        }
    }
}

static void check_size(dn_context *context, const char *name, uint32_t width, uint32_t height)
{
    if (width > MAX_SIDE || height > MAX_SIDE || width * height > MAX_MEGAPIXELS * 1000000U)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "the image %s is %u by %u pixels, over the limit of %d a side or %d million in all; scale it "
                "down",
                name, width, height, MAX_SIDE, MAX_MEGAPIXELS);
}

dn_image dn_image_copy(dn_context *context, const char *name, const uint8_t *pixels, int width, int height)
{
    if (width < 1 || height < 1)
        dn_fail(context, DN_INVALID_INPUT, "the image %s is %d by %d pixels; give its width and height", name,
                width, height);
    check_size(context, name, (uint32_t)width, (uint32_t)height);
    return (dn_image){width, height, dn_duplicate(context, pixels, (size_t)width * (size_t)height, 4)};
}

dn_image dn_image_read(dn_context *context, const char *path)
{
    bytes file = load(context, path);
    header stated = read_header(context, file, path);
    uint64_t pixel_count = (uint64_t)stated.width * stated.height;
    if (!stated.is_whole)
        dn_fail(context, DN_INVALID_INPUT, "the image %s is cut short or damaged; " REMEDY, path);
    check_size(context, path, stated.width, stated.height);

    /* The pixels are allocated first, because nothing may unwind while stb's own block is held. */
    dn_image image = {.pixels = dn_allocate(context, (size_t)pixel_count + 1, sizeof *image.pixels)};
    int width = 0, height = 0, channels;
    errno = 0;
    uint8_t *stored = pixel_count > 0
                          ? stbi_load_from_memory(file.at, (int)file.count, &width, &height, &channels, 4)
                          : NULL;
    if (!stored && errno == ENOMEM)
        dn_fail(context, DN_OUT_OF_MEMORY, "no memory is left to decode the image %s", path);
    bool decoded = stored && (uint32_t)width == stated.width && (uint32_t)height == stated.height;
    if (decoded)
        copy_upright(stored, width, height, orientation_of(stated.exif), &image);
    stbi_image_free(stored);
    if (!decoded)
        dn_fail(context, DN_INVALID_INPUT,
                "the image %s is damaged, or is a 12-bit, lossless or arithmetic-coded JPEG; " REMEDY, path);
    dn_release(context, (void *)file.at);
    return image;
}
