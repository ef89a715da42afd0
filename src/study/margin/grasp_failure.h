/* Monitors a gripper's cups, step by step, to classify a grasp failure as a slide, a peel or a pull-off. */
#ifndef DN_STUDY_MARGIN_GRASP_FAILURE_H
#define DN_STUDY_MARGIN_GRASP_FAILURE_H

#include <dunnage/world.h>

#include "core/base/context.h"

#define DN_FIRM_FRACTION 0.75 /* slip is a slide only while more than this fraction of the cups hold */
#define DN_SLIDE 0.002        /* the slip from which a grasp has slid, m */

typedef struct dn_last_hold {
    double time;        /* when the cup last held, s; 0 if it has not in this grasp */
    double compression; /* then, N */
} dn_last_hold;

typedef struct dn_grasp_failure_monitor {
    int gripper;
    dn_last_hold *cups; /* the caller releases them */
    size_t cup_count, holding, most_holding;
    const char *kind; /* slide, peel or pull-off, were the grasp to go from here */
} dn_grasp_failure_monitor;

dn_grasp_failure_monitor dn_grasp_monitor_start(dn_context *context, const dn_world *world, int gripper);

/* Call it after each step. */
void dn_grasp_monitor_update(dn_grasp_failure_monitor *watch, const dn_world *world);

/* Returns the cup that has been off longest at that time, and of those the least compressed; or -1. */
int dn_first_cup_off(const dn_last_hold *cups, size_t count, double time);

#endif
