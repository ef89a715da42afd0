/* The pages of `collide`, `check` and `parts`. */
#ifndef DN_REPORT_MESH_PAGES_H
#define DN_REPORT_MESH_PAGES_H

#include "formats/task/report_file.h"

/* The same bytes on every run: it has no times. */
void dn_put_collider_page(dn_writer *out, const dn_report *report, const dn_compiled_task *compiled);

/* `listing` has parts.json in memory. */
void dn_put_parts_page(dn_writer *out, const char *path, const dn_subject *subject, dn_writer *listing);

#endif
