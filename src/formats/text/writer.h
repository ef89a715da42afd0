/* Buffered text output whose numbers do not depend on the locale. */
#ifndef DN_FORMATS_TEXT_WRITER_H
#define DN_FORMATS_TEXT_WRITER_H

#include "core/base/text.h"

enum {
    DN_REAL_TEXT_SIZE = 40
};

typedef struct dn_writer {
    dn_context *context;
    int descriptor;   /* -1 keeps all the text in memory; the writer never closes it */
    const char *path; /* for messages */
    char *text;
    size_t length, capacity;
} dn_writer;

dn_writer dn_writer_in_memory(dn_context *context);

/* Ends the text of a writer in memory. It lives in the context. */
char *dn_writer_text(dn_writer *writer);

void dn_writer_flush(dn_writer *writer);

void dn_put(dn_writer *writer, const char *text);
void dn_put_bytes(dn_writer *writer, const char *bytes, size_t count);
void dn_put_count(dn_writer *writer, size_t value);
void dn_put_counts(dn_writer *writer, const uint32_t *values, size_t count, const char *separator);

/* Prints as "%.15g" does in the C locale, but several times faster, and never as -0. */
void dn_put_reals(dn_writer *writer, const double *values, int count, const char *separator);

/* Prints the 9 digits that identify any float. What is too small for one is 0, lest a reader refuse it. */
void dn_put_floats(dn_writer *writer, const double *values, int count, const char *separator);

/* Floating-point conversions follow the locale, so files must not use them. */
void dn_put_format(dn_writer *writer, const char *format, ...) DN_PRINTF(2);

/* Formats as "%.*g" does, with 1 to 17 digits. Returns the length; the text is not terminated. */
size_t dn_format_real(char text[DN_REAL_TEXT_SIZE], double value, int digits);

#endif
