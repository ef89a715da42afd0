/* Loads a mesh file and detects its format. The contents take precedence over the extension. */
#ifndef DN_FORMATS_MESH_LOAD_H
#define DN_FORMATS_MESH_LOAD_H

#include "formats/mesh/soup.h"

/* Fills `bytes`, as UTF-8 if the file is text, and `format`. */
void dn_reader_load(dn_reader *reader);

#endif
