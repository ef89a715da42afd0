/* Reads and writes task.json. What is written reads back as the same task, bit for bit. */
#ifndef DN_FORMATS_TASK_TASK_FILE_H
#define DN_FORMATS_TASK_TASK_FILE_H

#include "colliders/task/task.h"
#include "formats/text/json_in.h"
#include "formats/text/writer.h"

extern const dn_list_limit dn_task_list_limits[];

/* The task lives in the context. */
dn_task dn_task_from_json(dn_json_node root);
void dn_put_task(dn_writer *out, const dn_task *task);

#endif
