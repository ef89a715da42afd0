/* A box of corrugated board whose six faces bend. docs/methods.md has the model, and docs/scenes.md the
 * defaults. */
#ifndef DUNNAGE_CARTON_H
#define DUNNAGE_CARTON_H

#include <dunnage/body.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dn_face {
    DN_FACE_PLUS_X = 0,
    DN_FACE_MINUS_X = 1,
    DN_FACE_PLUS_Y = 2,
    DN_FACE_MINUS_Y = 3,
    DN_FACE_PLUS_Z = 4,
    DN_FACE_MINUS_Z = 5
} dn_face;

typedef enum dn_board {
    DN_BOARD_E = 0,
    DN_BOARD_B = 1,
    DN_BOARD_C = 2,
    DN_BOARD_BC = 3
} dn_board;

typedef enum dn_carton_solver {
    DN_CARTON_MODAL = 0,
    DN_CARTON_RIGID = 1,
    DN_CARTON_VBD = 2 /* a meshed carton: a slow reference, with no transverse shear */
} dn_carton_solver;

typedef enum dn_contents_support {
    DN_CONTENTS_ON_FLOOR = 0, /* they rise and fall with the -z face under them */
    DN_CONTENTS_ON_FRAME = 1  /* they are wedged, and load no face */
} dn_contents_support;

typedef struct dn_carton_def {
    size_t size;
    const char *name;
    double sides[3];    /* m */
    double position[3]; /* of the middle of the box, m */
    double rotation[3];
    double velocity[3];         /* of the centre of mass, m/s */
    double angular_velocity[3]; /* in the world's axes, rad/s */
    bool fixed;                 /* its edges are held still, and its faces bend */
    int solver;                 /* a dn_carton_solver */
    int modes;                  /* half waves along each side of a face; 3 gives 9 modes a face */
    double friction;
    double crease_stiffness; /* N m per m of edge per rad */

    /* The board's machine direction (MD) runs along a face's first axis in x, y, z order, and its cross
     * direction (CD) along the second. DN_AUTO takes the preset's value. */
    int board;                 /* a dn_board */
    double d11, d22, d12, d66; /* bending stiffness, N m */
    double areal_mass;         /* kg/m2 */
    bool transverse_shear;
    double shear_stiffness[2]; /* along MD and CD, N/m */
    double damping;            /* the modal damping ratio; 1 is critical */
    double porosity;           /* the liner's air permeance, m/(Pa s) */

    double contents_mass;      /* kg */
    double contents_centre[3]; /* from the middle of the box, m */
    double contents_sides[3];  /* m, or DN_AUTO: as large as fits round that centre */
    int contents_support;      /* a dn_contents_support */

    /* These apply only to DN_CARTON_VBD. */
    double cell_size;            /* the longest that a cell's side may be, m */
    int iterations;              /* in each substep */
    double shell_step;           /* the longest substep that the world may then take, s */
    double stretching_stiffness; /* of the board in its plane, N/m; or DN_AUTO */
} dn_carton_def;

DN_API void dn_carton_def_init(dn_carton_def *def, size_t size);

#ifdef __cplusplus
}
#endif

#endif
