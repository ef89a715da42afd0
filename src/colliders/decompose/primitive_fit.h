/* Makes verified pieces of primitives. Coordinates are those of a dn_space.
 *
 * A primitive lies between two meshes. The outer one is held to the outward tolerance and the keep-outs. The
 * inner one is the piece's hull, and is held to the inward tolerance like any other. */
#ifndef DN_COLLIDERS_DECOMPOSE_PRIMITIVE_FIT_H
#define DN_COLLIDERS_DECOMPOSE_PRIMITIVE_FIT_H

#include "colliders/decompose/piece.h"

/* Returns whether the hull has a volume, and keeps the outward tolerance and the keep-outs. */
bool dn_hull_is_admitted(dn_context *context, const dn_decomposition_input *input, const dn_polytope *hull);

/* Appends the primitive if it is admitted. Its radius may grow, where `tolerance` is too fine for a mesh to
 * follow. */
bool dn_try_primitive(dn_context *context, const dn_decomposition_input *input, dn_primitive primitive,
                      dn_tolerance tolerance, dn_pieces *pieces);

/* Replaces each hull by a box that contains it, where that is admitted and fits the mesh about as well. */
void dn_replace_by_boxes(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces);

/* Returns whether the pieces keep the inward tolerance, and contain the anchors. */
bool dn_pieces_contain_mesh(dn_context *context, const dn_decomposition_input *input,
                            const dn_pieces *pieces);

#endif
