/* Writes PNG files. stb cannot add the text chunk that holds our mark. */
#ifndef DN_REPORT_PNG_H
#define DN_REPORT_PNG_H

#include "colliders/parts/image.h"
#include "formats/output/output.h"

/* The name must outlive the commit. */
void dn_output_add_png(dn_context *context, dn_output *output, const char *name, const dn_image *image);

#endif
