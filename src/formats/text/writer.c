#include "formats/text/writer.h"

#include "core/base/assert.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    FILE_BUFFER_BYTES = 1 << 16
};

dn_writer dn_writer_in_memory(dn_context *context)
{
    return (dn_writer){.context = context, .descriptor = -1};
}

void dn_writer_flush(dn_writer *writer)
{
    for (size_t done = 0; done < writer->length;) {
        ssize_t written = write(writer->descriptor, writer->text + done, writer->length - done);
        if (written < 0 && errno != EINTR)
            dn_fail(writer->context, DN_IO_ERROR, "cannot write %s: %s; earlier output is unchanged",
                    writer->path, strerror(errno));
        done += written < 0 ? 0 : (size_t)written;
    }
    writer->length = 0;
    dn_poll(writer->context);
}

static void make_room(dn_writer *writer, size_t count)
{
    bool to_file = writer->descriptor >= 0;
    if (to_file)
        dn_writer_flush(writer);
    size_t wanted = to_file ? count + FILE_BUFFER_BYTES : 2 * (writer->length + count) + 1;
    if (count >= writer->capacity - writer->length) {
        writer->text = dn_resize(writer->context, writer->text, wanted, 1);
        writer->capacity = wanted;
    }
}

/* Returns where the next `count` bytes go. One more always fits, for a terminator. */
static inline char *room_for(dn_writer *writer, size_t count)
{
    if (count >= writer->capacity - writer->length)
        make_room(writer, count);
    DN_ASSERT(writer->length + count < writer->capacity);
    return writer->text + writer->length;
}

char *dn_writer_text(dn_writer *writer)
{
    *room_for(writer, 0) = '\0';
    return writer->text;
}

void dn_put_bytes(dn_writer *writer, const char *bytes, size_t count)
{
    memcpy(room_for(writer, count), bytes, count);
    writer->length += count;
}

void dn_put(dn_writer *writer, const char *text)
{
    for (; *text; text++) {
        *room_for(writer, 1) = *text;
        writer->length++;
    }
}

void dn_put_count(dn_writer *writer, size_t value)
{
    char digits[24];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    dn_put_bytes(writer, digits + first, sizeof digits - first);
}

void dn_put_counts(dn_writer *writer, const uint32_t *values, size_t count, const char *separator)
{
    for (size_t i = 0; i < count; i++) {
        dn_put(writer, i > 0 ? separator : "");
        dn_put_count(writer, values[i]);
    }
}

static void put_format_list(dn_writer *writer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length > 0) {
        vsnprintf(room_for(writer, (size_t)length), (size_t)length + 1, format, arguments);
        writer->length += (size_t)length;
    }
}

void dn_put_format(dn_writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_format_list(writer, format, arguments);
    va_end(arguments);
}

/* The locale's decimal point may be a comma, or several bytes long. */
static size_t format_slowly(char *text, double value, int digits)
{
    char local[DN_REAL_TEXT_SIZE];
    snprintf(local, sizeof local, "%.*g", digits, value);
    size_t length = 0;
    for (const char *c = local; *c; c++) {
        if (strchr("0123456789+-einfa", *c))
            text[length++] = *c;
        else if (length == 0 || text[length - 1] != '.')
            text[length++] = '.';
    }
    return length;
}

/* Returns the integer nearest to the exact product, ties to even. fma gives what the multiplication lost. */
static uint64_t rounded_product(double value, double scale)
{
    double product = value * scale;
    uint64_t whole = (uint64_t)product;
    double past_half = (product - (double)whole - 0.5) + fma(value, scale, -product);
    return whole + (past_half > 0 || (past_half == 0 && whole % 2 == 1));
}

size_t dn_format_real(char text[DN_REAL_TEXT_SIZE], double value, int digits)
{
    static const double powers[] = {1e-4, 1e-3, 1e-2, 1e-1, 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    const double *ten_to = powers + 4;
    DN_ASSERT(digits >= 1 && digits <= 17);
    double size = fabs(value);
    if (size == 0) {
        text[0] = '0';
        return 1;
    }
    if (digits > 15 || !(size >= ten_to[-4] && size < ten_to[digits - 1]))
        return format_slowly(text, value, digits);
    int exponent = -4;
    while (size >= ten_to[exponent + 1])
        exponent++;
    int decimals = digits - 1 - exponent;
    uint64_t scaled = rounded_product(size, ten_to[decimals]);
    for (; decimals > 0 && scaled % 10 == 0; decimals--)
        scaled /= 10;

    char backwards[DN_REAL_TEXT_SIZE], *end = backwards + sizeof backwards, *first = end;
    for (int place = 0; scaled > 0 || place <= decimals; place++, scaled /= 10) {
        if (place == decimals && place > 0)
            *--first = '.';
        *--first = (char)('0' + scaled % 10);
    }
    if (value < 0)
        *--first = '-';
    memcpy(text, first, (size_t)(end - first));
    return (size_t)(end - first);
}

static void put_real(dn_writer *writer, const char *before, double value, int digits)
{
    dn_put(writer, before);
    char *text = room_for(writer, DN_REAL_TEXT_SIZE);
    writer->length += dn_format_real(text, value, digits);
}

void dn_put_reals(dn_writer *writer, const double *values, int count, const char *separator)
{
    for (int i = 0; i < count; i++)
        put_real(writer, i > 0 ? separator : "", values[i], 15);
}

void dn_put_floats(dn_writer *writer, const double *values, int count, const char *separator)
{
    for (int i = 0; i < count; i++)
        put_real(writer, i > 0 ? separator : "", fabs(values[i]) < FLT_MIN ? 0 : values[i], FLT_DECIMAL_DIG);
}
