/* Cross-sections of an aligned mesh along an axis. */
#ifndef DN_COLLIDERS_PARTS_SECTIONS_H
#define DN_COLLIDERS_PARTS_SECTIONS_H

#include "colliders/parts/aligned_mesh.h"

enum {
    DN_SECTIONS = 128
};

/* What a piece encloses counts as part of it, so components that overlap or nest are one. */
typedef struct dn_section {
    double width, thickness; /* largest and smallest caliper width of all the pieces together */
    int pieces;
    double piece_width; /* width of the widest piece */
    double spacing;     /* from a piece to its nearest neighbour, on average */
    vec3 centre;
    double root_radius; /* if the outline has teeth all round, their least distance from the centre; else 0 */
} dn_section;

typedef struct dn_sections {
    vec3 axis;
    double low, step; /* section i is at low + (i + 0.5) step */
    dn_section at[DN_SECTIONS];
} dn_sections;

void dn_sections_cut(dn_context *context, const dn_aligned_mesh *aligned, vec3 axis, dn_sections *sections);

#endif
