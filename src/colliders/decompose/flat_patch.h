/* A whole flat is one patch, with a skirt of the surface just under its edge. So one hull has it all, and the
 * others stay below it, where their edges cannot catch what slides over it. */
#ifndef DN_COLLIDERS_DECOMPOSE_FLAT_PATCH_H
#define DN_COLLIDERS_DECOMPOSE_FLAT_PATCH_H

#include "colliders/decompose/patch.h"

typedef DN_LIST(dn_patch_vertex) dn_polygon_list;

/* Divides the triangle, whose polygon is `patch`, among `groups`: one for each flat, and one for the rest. */
void dn_assign_to_flats(dn_context *context, const dn_decomposition_input *input, const dn_triangle *t,
                        dn_patch patch, dn_polygon_list *groups);

/* Finds the cut that takes a whole flat and its skirt off a patch. Returns false if there is none. */
bool dn_cut_under_flat(const dn_decomposition_input *input, const dn_patch *patch, dn_plane *cut);

#endif
