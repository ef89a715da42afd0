/* Counts the items of a large JSON text before it is parsed, which takes far longer and 80 times its size. */
#ifndef DN_FORMATS_TEXT_JSON_LISTS_H
#define DN_FORMATS_TEXT_JSON_LISTS_H

#include "core/base/context.h"

enum {
    DN_MAX_LIST_ITEMS = 1000000
};

/* A limit applies to the lists under a key, at any depth. A NULL key ends a table. */
typedef struct dn_list_limit {
    const char *key;
    int max_items;
} dn_list_limit;

/* Faults of syntax, and the lists of a small text, are left to the parser and the reader. */
void dn_json_check_lists(dn_context *context, const char *path, const char *text,
                         const dn_list_limit *limits);

#endif
