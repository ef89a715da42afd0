/* The results of `collide` or `check` for one mesh, and the writer of report.json. */
#ifndef DN_FORMATS_TASK_REPORT_FILE_H
#define DN_FORMATS_TASK_REPORT_FILE_H

#include <dunnage/mesh_file.h>

#include "colliders/task/closed.h"
#include "formats/export/asset.h"

enum {
    DN_REPORT_VERSION = 1
};

typedef struct dn_hull_stats {
    size_t solid, flat, oblong, thickened;
    size_t kinds[DN_HULL_KINDS];
    size_t hull_vertices;          /* of those that are not primitives */
    size_t vertices, max_vertices; /* of solid hulls; the second leaves out round primitives */
    double min_thickness, max_thickness;
} dn_hull_stats;

typedef struct dn_report {
    const char *mesh_path;
    dn_mesh_file_info file;
    const dn_task *task;
    const dn_collider *collider;
    const dn_asset *asset;         /* NULL for check */
    const dn_read_def *hull_frame; /* NULL unless the hulls were read */
    dn_task_result checked;
    dn_closed_list closed;
    dn_texts warnings, notes, unused_words;
    double cpu_seconds, wall_seconds;
} dn_report;

dn_hull_stats dn_hull_stats_of(const dn_collider *collider);

/* Returns "m", "cm", "mm" or "in", or NULL for any other unit. */
const char *dn_unit_name(double metres);
const char *dn_up_name(dn_up_axis up);

void dn_put_report(dn_writer *out, const dn_report *report);

#endif
