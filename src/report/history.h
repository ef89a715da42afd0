/* What a page plots of a run, and the spells in which health flags were raised. Every step counts: each curve
 * keeps the extremes of each stretch of time. */
#ifndef DN_REPORT_HISTORY_H
#define DN_REPORT_HISTORY_H

#include <dunnage/world.h>

#include "report/page.h"

typedef struct dn_history dn_history;

/* It lives in the context, and keeps nothing of the world's. `step` is in seconds. */
dn_history *dn_history_start(dn_context *context, const dn_world *world, size_t steps, double step);

/* After each step, counted from 1, which took `seconds`. */
void dn_history_follow(dn_context *context, dn_history *history, const dn_world *world, size_t step,
                       double seconds);

/* Adds "figure" and "spells". */
void dn_page_history(dn_page *page, dn_history *history);

#endif
