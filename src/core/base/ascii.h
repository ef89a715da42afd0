/* Classes of ASCII characters. Unlike those of ctype.h, these do not follow the locale. */
#ifndef DN_CORE_BASE_ASCII_H
#define DN_CORE_BASE_ASCII_H

#include <stdbool.h>

static inline bool dn_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char dn_lower_case(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

#endif
