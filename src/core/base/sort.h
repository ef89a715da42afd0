/* Each sorts in place, into rising order. */
#ifndef DN_CORE_BASE_SORT_H
#define DN_CORE_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

void dn_sort_numbers(double *numbers, size_t count);
void dn_sort_keys(uint64_t *keys, size_t count);

#endif
