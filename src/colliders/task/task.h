/* What a user asks of a collider, as they stated it. It knows no mesh, so it serves many. */
#ifndef DN_COLLIDERS_TASK_TASK_H
#define DN_COLLIDERS_TASK_TASK_H

#include "colliders/task/interaction.h"
#include "colliders/verify/parameters.h"
#include "core/base/text.h"

/* How to interpret the mesh file. Zero leaves each field to the file. */
typedef struct dn_source_def {
    dn_unit units;
    dn_up_axis up;
} dn_source_def;

typedef struct dn_mass_def {
    double mass;    /* kg, or DN_AUTO */
    double density; /* kg/m3 */
} dn_mass_def;

enum {
    DN_MAX_INTERACTIONS = 1000
};

typedef DN_LIST(dn_interaction) dn_interactions;

/* The tables whose rows are a task's top-level settings. */
typedef enum dn_task_section {
    DN_TASK_COLLIDE, /* dn_collide_def */
    DN_TASK_SOURCE,  /* dn_source_def */
    DN_TASK_MASS,    /* dn_mass_def */
    DN_TASK_SECTIONS
} dn_task_section;

/* A zeroed task has all the defaults. */
typedef struct dn_task {
    dn_settings sections[DN_TASK_SECTIONS];
    dn_interactions interactions;
    dn_texts notes; /* for people */
} dn_task;

dn_table dn_task_table(dn_task_section section);

/* Tests whether a setting is stated, and not as "auto". */
bool dn_task_states(const dn_task *task, dn_task_section section, const char *name);

/* Mass and density are two ways to say one thing, so either replaces both. */
void dn_task_override(dn_task *task, const dn_task *overrides);

dn_source_def dn_task_source(const dn_task *task);
dn_mass_def dn_task_mass(const dn_task *task);

/* Returns the settings in metres for one mesh, without the interactions. */
dn_collide_def dn_task_collide_def(const dn_task *task, const dn_mesh *mesh);

#endif
