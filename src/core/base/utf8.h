#ifndef DN_CORE_BASE_UTF8_H
#define DN_CORE_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* The length of the well-formed sequence in the `available` bytes at `text`, or 0 (Unicode, table 3-7). */
static inline size_t dn_utf8_length_within(const unsigned char *text, size_t available)
{
    unsigned lead = text[0];
    if (lead < 0x80)
        return 1;
    size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || length > available)
        return 0;
    unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xBF)
        if (text[i] < low || text[i] > high)
            return 0;
    return length;
}

static inline size_t dn_utf8_length(const unsigned char *text)
{
    return dn_utf8_length_within(text, SIZE_MAX);
}

/* Copies as many whole characters as fit before a terminator, and returns their bytes. A byte that is not
 * UTF-8 is taken as Latin-1, and becomes two. */
static inline size_t dn_copy_as_utf8(char *target, size_t room, const char *text, size_t length)
{
    size_t written = 0;
    for (const unsigned char *c = (const unsigned char *)text, *end = c + length; c < end;) {
        size_t step = dn_utf8_length_within(c, (size_t)(end - c));
        if (written + (step > 0 ? step : 2) >= room)
            break;
        if (step == 0) {
            target[written++] = (char)(0xC0 | *c >> 6);
            target[written++] = (char)(0x80 | (*c++ & 0x3F));
        }
        for (; step > 0; step--)
            target[written++] = (char)*c++;
    }
    target[written] = '\0';
    return written;
}

#endif
