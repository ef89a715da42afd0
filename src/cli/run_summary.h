/* Reports a run: summary.json, the page, and a few lines for a person. */
#ifndef DN_CLI_RUN_SUMMARY_H
#define DN_CLI_RUN_SUMMARY_H

#include "cli/scene_run.h"

void put_run_summary(dn_writer *out, const scene_run *self);
void put_run_page(dn_writer *out, const scene_run *self);

/* Prints the summary as the options ask, with its warnings and failures. */
void print_run(dn_context *context, const scene_run *self);

#endif
