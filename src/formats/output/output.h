/* Writes a set of files that replaces earlier output atomically: whole, or not at all.
 *
 * Files are written into a hidden folder (formats/output/stage.h), then put in place. Unless it is forced, a
 * command replaces or removes only what the folder's record or a seal shows to be its own and unedited. All
 * of that goes. */
#ifndef DN_FORMATS_OUTPUT_OUTPUT_H
#define DN_FORMATS_OUTPUT_OUTPUT_H

#include "formats/output/marks.h"
#include "formats/text/writer.h"

#include <dirent.h>

/* Holds descriptors, so it must live outside dn_run and be given to dn_output_close after it. */
typedef struct dn_output {
    const char *folder;        /* NULL keeps the files in memory, as `in_memory` */
    const char *command;       /* whose files these are; NULL for collide */
    const char *const *inputs; /* files that must survive, even if we wrote them or are forced */
    int input_count;
    bool force;
    bool keeps_earlier;    /* the command's files that are not written again stay */
    const char *subfolder; /* if not NULL, holds the files that dn_output_add starts */

    bool is_open, is_staging;
    int descriptor;        /* of the folder, locked */
    size_t created_length; /* of the path of the first folder that we made; 0 if none */
    DIR *listing;
    dn_record record;
    time_t marked_at; /* from dn_record_marked_set */
    dn_writer writer, log;
    DN_LIST(dn_writer *) in_memory; /* each with its name as its path */
    dn_texts new_files;
    dn_texts claimed; /* to be replaced or removed */
    const char *kept;
    const char *extended; /* written again with all that it held */
} dn_output;

/* Creates the folder if need be, and waits for any other run that is writing there. */
void dn_output_open(dn_context *context, dn_output *output);

/* Announces a file that will be added. Whatever has its name goes at the commit, even if it is not. */
void dn_output_check(dn_context *context, dn_output *output, const char *name);

/* Does the same for all names that match an fnmatch pattern. */
void dn_output_check_all(dn_context *context, dn_output *output, const char *subfolder, const char *pattern);

/* Fails, with their names, if the commit would cost files that must stay. Call it before any long work. */
void dn_output_approve(dn_context *context, dn_output *output);

/* If the name is that of the file at `path`, leaves it as it is and returns true. One file may be kept. */
bool dn_output_keep(dn_output *output, const char *name, const char *path);

/* If the name is that of the file at `path`, says that the new file will have all that this one has. It may
 * then be another command's, and stays so. */
void dn_output_extend(dn_output *output, const char *name, const char *path);

/* Starts a file, and ends the one before. The name must outlive the commit. */
dn_writer *dn_output_add(dn_context *context, dn_output *output, const char *name);

/* Starts a file that stays open until the next of its kind, while others are added. */
dn_writer *dn_output_add_log(dn_context *context, dn_output *output, const char *name);

/* Makes a failure to write unwind `context`. Call it when another thread takes over the writing. */
void dn_output_hand_to(dn_context *context, dn_output *output);

/* Finds the command's earlier files in a subfolder that the record does not list, by their marks. */
void dn_output_sweep(dn_context *context, dn_output *output, const char *subfolder);

/* Approves again, since files may have been edited meanwhile. */
void dn_output_commit(dn_context *context, dn_output *output);

/* Drops what was not committed. Does nothing to a zeroed or closed output. */
void dn_output_close(dn_output *output);

/* These write the first line of an OBJ or SVG file, which dn_output_sweep looks for. */
void dn_put_obj_mark(dn_writer *writer, const char *name);
void dn_put_svg_mark(dn_writer *writer, const char *name);

#endif
