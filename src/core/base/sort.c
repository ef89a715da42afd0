#include "core/base/sort.h"

#include <stdlib.h>

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

void dn_sort_numbers(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, compare_numbers);
}

void dn_sort_keys(uint64_t *keys, size_t count)
{
    qsort(keys, count, sizeof *keys, compare_keys);
}
