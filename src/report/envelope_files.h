/* An envelope as text. docs/files.md has the formats. */
#ifndef DN_REPORT_ENVELOPE_FILES_H
#define DN_REPORT_ENVELOPE_FILES_H

#include "formats/text/writer.h"
#include "study/envelope/envelope.h"

void dn_put_envelope_json(dn_writer *out, const dn_envelope_map *map);
void dn_put_boundary_csv(dn_writer *out, const dn_envelope_map *map);
void dn_put_polytope_csv(dn_writer *out, const dn_envelope_map *map);

/* A few lines for a person. */
void dn_put_envelope_summary(dn_writer *out, const dn_envelope_map *map);

#endif
