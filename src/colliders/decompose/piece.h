/* The convex pieces of the result, and what physics engines require of them. Coordinates are those of a
 * dn_space. */
#ifndef DN_COLLIDERS_DECOMPOSE_PIECE_H
#define DN_COLLIDERS_DECOMPOSE_PIECE_H

#include "colliders/verify/input.h"
#include "core/geometry/hull_set.h"

/* Spreads points that are too flat or too thin for an engine. Returns the thickness given, or 0. */
double dn_thicken(dn_context *context, const dn_decomposition_input *input, double tolerance,
                  dn_point_list *points);

/* Applies PhysX's test: an AABB inscribed about the centre of mass has a half side of 100 inner radii. */
bool dn_is_oblong(const dn_polytope *hull);

/* Replaces each oblong piece by slices, where the tolerance lets those be thick enough. */
void dn_split_oblong(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces);

/* Appends a piece that contains the points and is within the outward tolerance. Returns false if none is
 * found. */
bool dn_try_piece(dn_context *context, const dn_decomposition_input *input, dn_point_list *points,
                  dn_pieces *pieces);

/* Moves the pieces of `source` over, and releases it. */
void dn_pieces_move(dn_context *context, dn_pieces *target, dn_pieces *source);
void dn_pieces_release(dn_context *context, dn_pieces *pieces);

/* Returns a new array of shallow copies of the hulls. */
dn_polytope *dn_pieces_hulls(dn_context *context, const dn_pieces *pieces);

/* Returns whether the mesh is within its inward tolerance of the pieces. */
bool dn_pieces_cover_surface(dn_context *context, const dn_decomposition_input *input,
                             const dn_pieces *pieces);

#endif
