/* Writes the summary and the page of a run. */
#ifndef DN_REPORT_RUN_FILES_H
#define DN_REPORT_RUN_FILES_H

#include "report/run_result.h"

/* As in "world 3 (box.contents.mass=5)". */
const char *dn_world_title(dn_context *context, const dn_run_result *self, int index);

dn_texts dn_health_flag_names(dn_context *context, uint32_t flags);
int dn_count_worlds(const dn_run_result *self, dn_health_state worst);

void dn_put_run_summary(dn_writer *out, const dn_run_result *self);
void dn_put_run_page(dn_writer *out, const dn_run_result *self);

#endif
