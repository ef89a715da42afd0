/* A polytope in six dimensions, as half-spaces (H-representation) and as vertices (V-representation). */
#ifndef DN_STUDY_ENVELOPE_VERTICES_H
#define DN_STUDY_ENVELOPE_VERTICES_H

#include "study/envelope/envelope.h"

typedef struct dn_polytope6_vertex {
    dn_wrench6 point;
    uint64_t rows[DN_MAX_ENVELOPE_ROWS / 64]; /* a bit for each of the six that meet there */
} dn_polytope6_vertex;

/* Row i is rows[i] . point <= 1. The first twelve are a box: up and down each axis in turn. */
typedef struct dn_polytope6 {
    dn_wrench6 rows[DN_MAX_ENVELOPE_ROWS];
    int count;
    DN_LIST(dn_polytope6_vertex) vertices;
    int applied; /* rows that the vertices reflect; set it to 0 after changing one */
} dn_polytope6;

/* Brings the vertices up to date. Rows after the box's must be in general position. */
void dn_enumerate_vertices(dn_context *context, dn_polytope6 *solid);

#endif
