/* The inner loops of Vertex Block Descent, in one version for each instruction set. Both give the same bits.
 */
#ifndef DN_SIM_FILM_VBD_KERNELS_H
#define DN_SIM_FILM_VBD_KERNELS_H

#include <stddef.h>

struct dn_vbd;

typedef struct dn_vbd_kernels {
    /* Finds the hinges' dihedral angles and their gradients. */
    void (*update_hinges)(const struct dn_vbd *vbd);

    /* One Gauss-Seidel sweep over the vertices, colour by colour. */
    void (*descend_vertices)(const struct dn_vbd *vbd);

    /* One sweep of strain limiting. Returns the largest strain over the cap that it met. */
    double (*project_edges)(const struct dn_vbd *vbd);
} dn_vbd_kernels;

const dn_vbd_kernels *dn_vbd_kernels_plain(void);
const dn_vbd_kernels *dn_vbd_kernels_avx2(void); /* NULL in a build for another processor */
const dn_vbd_kernels *dn_vbd_kernels_best(void);

#endif
