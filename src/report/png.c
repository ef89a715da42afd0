#include "report/png.h"

#include <string.h>
#include <zlib.h>

#define SIGNATURE "\x89PNG\r\n\x1a\n"
#define MARK_TEXT "Comment\0" DN_MARK

enum {
    HEADER_BYTES = 13
};

static void store_number(uint8_t *bytes, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(value >> (24 - 8 * i));
}

static void put_chunk(dn_writer *writer, const char *type, const void *data, size_t count)
{
    uint8_t length[4], check[4];
    store_number(length, (uint32_t)count);
    store_number(check, (uint32_t)crc32(crc32(0, (const uint8_t *)type, 4), data, (uInt)count));
    dn_put_bytes(writer, (const char *)length, 4);
    dn_put(writer, type);
    dn_put_bytes(writer, data, count);
    dn_put_bytes(writer, (const char *)check, 4);
}

static void put_png(dn_context *context, dn_writer *writer, const dn_image *image)
{
    size_t stride = 1 + 3 * (size_t)image->width, size = stride * image->height;
    uint8_t *rows = DN_NEW(context, uint8_t, size);
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            memcpy(rows + y * stride + 1 + 3 * x, image->pixels[y * image->width + x], 3);
    uLongf packed_size = compressBound(size);
    uint8_t *packed = DN_NEW(context, uint8_t, packed_size);
    if (compress2(packed, &packed_size, rows, size, 4) != Z_OK)
        dn_fail(context, DN_OUT_OF_MEMORY, "no memory is left to compress %s", writer->path);
    uint8_t header[HEADER_BYTES] = {[8] = 8, [9] = 2}; /* 8 bits each of red, green and blue */
    store_number(header, (uint32_t)image->width);
    store_number(header + 4, (uint32_t)image->height);
    dn_put(writer, SIGNATURE);
    put_chunk(writer, "IHDR", header, sizeof header);
    put_chunk(writer, "tEXt", MARK_TEXT, sizeof MARK_TEXT - 1);
    put_chunk(writer, "IDAT", packed, packed_size);
    put_chunk(writer, "IEND", "", 0);
    dn_release(context, packed);
    dn_release(context, rows);
}

void dn_output_add_png(dn_context *context, dn_output *output, const char *name, const dn_image *image)
{
    put_png(context, dn_output_add(context, output, name), image);
}
