/* Reads 3MF: the core specification, and the Production extension, which spreads a model over parts. */
#ifndef DN_FORMATS_MESH_3MF_H
#define DN_FORMATS_MESH_3MF_H

#include "formats/mesh/soup.h"

void dn_read_3mf(dn_reader *reader);

#endif
