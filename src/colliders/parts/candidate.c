/* The overlap of two part candidates. */
#include "colliders/parts/candidate.h"

double dn_overlap_fraction(const dn_indices *some, const dn_indices *others)
{
    int shared = 0;
    for (int i = 0, k = 0; i < some->count; i++) {
        while (k < others->count && others->items[k] < some->items[i])
            k++;
        shared += k < others->count && others->items[k] == some->items[i];
    }
    return shared / dn_max(some->count, 1);
}
