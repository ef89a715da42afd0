/* What a user asks of a collider, as they stated it. It knows no mesh, so it serves many. */
#ifndef DN_TASK_TASK_H
#define DN_TASK_TASK_H

#include "collider/parameters.h"
#include "task/region.h"

/* How to take the mesh file. Zero leaves each to the file. */
typedef struct dn_source_def {
    int units; /* 1 + a dn_length_unit */
    int up;    /* 1 + an axis */
} dn_source_def;

typedef struct dn_mass_def {
    double mass;    /* kg, or DN_AUTO */
    double density; /* kg/m3 */
} dn_mass_def;

typedef enum dn_interaction_kind {
    DN_INTERACTION_REGION, /* a place with its own tolerances */
    DN_INTERACTION_KINDS
} dn_interaction_kind;

typedef struct dn_interaction {
    dn_interaction_kind kind;
    dn_region region;
    dn_settings settings; /* of dn_interaction_table */
} dn_interaction;

/* The tables whose rows are a task's top-level settings. */
typedef enum dn_task_section {
    DN_TASK_COLLIDE, /* dn_collide_def */
    DN_TASK_SOURCE,  /* dn_source_def */
    DN_TASK_MASS,    /* dn_mass_def */
    DN_TASK_SECTIONS
} dn_task_section;

/* Zero is the default task. */
typedef struct dn_task {
    dn_settings sections[DN_TASK_SECTIONS];
    dn_interaction *interactions;
    int interaction_count;
} dn_task;

dn_table dn_task_table(dn_task_section section);
dn_table dn_interaction_table(dn_interaction_kind kind);
const char *dn_interaction_name(dn_interaction_kind kind);

/* Whether a setting is stated, and not as "auto". */
bool dn_task_states(const dn_task *task, dn_task_section section, const char *name);

/* Mass and density are two ways to say one thing, so either replaces both. */
void dn_task_override(dn_task *task, const dn_task *overrides);

dn_source_def dn_task_source(const dn_task *task);
dn_mass_def dn_task_mass(const dn_task *task);

/* The task in metres, for one mesh. Zone i is that of interaction i, and lives in the context. */
dn_collide_def dn_task_collide_def(dn_context *context, const dn_task *task, const dn_mesh *mesh);

/* Whether the hulls keep the tolerances of one zone, whatever they do elsewhere. */
bool dn_zone_is_kept(dn_context *context, const dn_collider *collider, const dn_mesh *mesh,
                     const dn_zone_def *zone, const dn_grade *whole, const dn_run_def *run);

#endif
