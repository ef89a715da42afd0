/* Thin film: a shell that bends, hardly stretches, and penetrates nothing. docs/films.md has the model, and
 * docs/scenes.md the defaults. */
#ifndef DUNNAGE_FILM_H
#define DUNNAGE_FILM_H

#include <dunnage/body.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dn_film_material {
    DN_FILM_LDPE = 0,
    DN_FILM_PET = 1,
    DN_FILM_PAPER = 2
} dn_film_material;

typedef enum dn_film_solver {
    DN_FILM_BARRIER = 0,
    DN_FILM_VBD = 1 /* all of a world's films have the same solver */
} dn_film_solver;

/* Holds some vertices still, or carries them along a drive, or fixes them to a body or a carton. */
typedef struct dn_pin_def {
    size_t size;
    const uint32_t *vertices; /* NULL takes those from `low` to `high` */
    size_t vertex_count;
    double low[3], high[3];   /* corners of a box in the film's own frame, m */
    const char *to;           /* the object's name, or NULL */
    const dn_keyframe *drive; /* the motion of the film's own frame, if there is no object */
    size_t drive_count;
    double release; /* when it lets go, s, or DN_AUTO: never */
} dn_pin_def;

typedef enum dn_adhesive_preset {
    DN_ADHESIVE_ACRYLIC = 0
} dn_adhesive_preset;

typedef enum dn_adhesive_face {
    DN_ADHESIVE_LOWER = 0,
    DN_ADHESIVE_UPPER = 1 /* a grid's +z; from this side a triangle's vertices run anticlockwise */
} dn_adhesive_face;

/* Pressure-sensitive adhesive, which bonds to bodies and cartons. docs/films.md has the model. */
typedef struct dn_adhesive_def {
    size_t size;
    int preset;             /* a dn_adhesive_preset */
    int face;               /* a dn_adhesive_face */
    double low[3], high[3]; /* corners of the box that it coats, in the film's own frame, m */
    double wet_out;         /* initial, 0 to 1; over 0, it starts bonded to what it lies on */

    /* DN_AUTO takes the preset's value. */
    double peel_energy;   /* the cohesive zone's fracture energy at full wet-out, J/m2 */
    double bond_pressure; /* the lowest pressure that bonds or wets it, Pa */
    double bond_time;     /* the dwell under that pressure that forms a bond, s */
    double wetting_dose;  /* the pressure times time that wets all but 1 / e, Pa s */
} dn_adhesive_def;

/* A grid lies in the x y plane of the film's frame, centred, and its vertices run along x first. */
typedef struct dn_film_def {
    size_t size;
    const char *name;
    double sides[2]; /* the grid's size, m */
    int cells[2];
    const double *vertices; /* three numbers each, at rest in the film's frame, m; NULL for the grid */
    size_t vertex_count;
    const uint32_t *triangles; /* three vertices each */
    size_t triangle_count;
    double position[3]; /* m */
    double rotation[3];
    double velocity[3];         /* at the centre of mass, m/s */
    double angular_velocity[3]; /* in the world's axes, rad/s */
    double thickness;           /* m */
    double friction;            /* DN_AUTO takes the material's */
    double skin;                /* the contact barrier's activation distance from its faces, m */
    bool self_contact;
    int solver; /* a dn_film_solver */

    /* DN_AUTO takes the preset's value. */
    int material;          /* a dn_film_material */
    double youngs_modulus; /* Pa */
    double poisson_ratio;
    double density; /* kg/m3 */
    double yield_strain;
    double compression; /* stiffness in compression over that in tension; DN_AUTO: from the cells' size */
    double damping;     /* Kelvin-Voigt retardation time, s */

    double air_density; /* kg/m3 */
    double normal_drag, tangential_drag;

    const dn_pin_def *const *pins;
    size_t pin_count;

    /* These apply to DN_FILM_VBD, Vertex Block Descent. */
    int iterations;    /* in each of its steps */
    double strain_cap; /* for strain limiting, or DN_AUTO: from the yield strain */
    /* How far a vertex may enter the skin in one iteration, as a fraction of the contact radius. 0 turns off
     * this limit and the one on strain limiting. */
    double contact_skin_entry;

    const dn_adhesive_def *adhesive; /* may be NULL */
} dn_film_def;

/* A film's state at the end of the last step. */
typedef struct dn_film_state {
    size_t size;
    double stretch;       /* the largest engineering strain of an edge */
    double depth;         /* the mid-surface's deepest penetration into a body, a carton or a film, m */
    size_t contact_count; /* contacts that carry force */
    size_t iterations;    /* solver iterations in the step, for all of the world's films together */
    double pin_force[3];  /* on the film from all of its pins, the mean over the step, N */

    /* These are all 0 for a film with no adhesive. */
    double adhesive_area, bonded_area; /* m2 */
    double wet_out;                    /* the mean over the bonded area, from 0 to 1 */
    double roller_load; /* a rubber roller's load per width of film; the mean over the step, N/m */
    double peel_force;  /* the pull and shear on what it is bonded to; the mean over the step, N */
} dn_film_state;

DN_API void dn_pin_def_init(dn_pin_def *def, size_t size);
DN_API void dn_adhesive_def_init(dn_adhesive_def *def, size_t size);
DN_API void dn_film_def_init(dn_film_def *def, size_t size);

#ifdef __cplusplus
}
#endif

#endif
