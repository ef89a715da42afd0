/* A set of files that replaces earlier output whole, or not at all.
 *
 * Files are written into a hidden folder (io/stage.h), then put in place. Only files that carry our mark
 * near their start are ever replaced or removed. */
#ifndef DN_IO_OUTPUT_H
#define DN_IO_OUTPUT_H

#include "io/writer.h"

#include <dirent.h>

#define DN_MARK "written by Dunnage"
#define DN_JSON_MARK "\"generator\": \"Dunnage"

/* Holds descriptors, so it must live outside dn_run and be given to dn_output_close after it. */
typedef struct dn_output {
    const char *folder;
    const char *const *inputs; /* files that must survive, even if we once wrote them */
    int input_count;

    bool is_open, is_staging;
    int descriptor;        /* of the folder, locked */
    size_t created_length; /* of the path of the first folder that we made; 0 if none */
    DIR *listing;
    dn_writer writer, log;
    DN_LIST(const char *) new_files;
    DN_LIST(const char *) old_files;
} dn_output;

/* Creates the folder if need be, and waits for any other run that is writing there. */
void dn_output_open(dn_context *context, dn_output *output);

/* Fails if the name is taken by something that must stay. Adding a file checks this too. */
void dn_output_check(dn_context *context, dn_output *output, const char *name);

/* Starts a file, at most one folder deep, and ends the one before. The name must outlive the commit. */
dn_writer *dn_output_add(dn_context *context, dn_output *output, const char *name);

/* Starts a file that stays open until the next of its kind, while others are added. It carries no mark, so an
 * earlier one is ours if it begins with `start` and the file named `companion` has the mark. One * in
 * `start` stands for a name. */
dn_writer *dn_output_add_log(dn_context *context, dn_output *output, const char *name, const char *start,
                             const char *companion);

/* Removes, at the commit, an earlier file of ours that this run does not write. `start` and `companion` are
 * as above, or NULL for a file that carries the mark. */
void dn_output_remove(dn_context *context, dn_output *output, const char *name, const char *start,
                      const char *companion);

/* Makes a failure to write unwind `context`. Call it when another thread takes over the writing. */
void dn_output_hand_to(dn_context *context, dn_output *output);

/* Also removes, at the commit, our earlier files in a subfolder. A copy under another name is kept. */
void dn_output_sweep(dn_context *context, dn_output *output, const char *subfolder);

void dn_output_commit(dn_context *context, dn_output *output);

/* Drops what was not committed. Does nothing to a zeroed or closed output. */
void dn_output_close(dn_output *output);

/* The first line of an OBJ or SVG file, which dn_output_sweep looks for. */
void dn_put_obj_mark(dn_writer *writer, const char *name);
void dn_put_svg_mark(dn_writer *writer, const char *name);

#endif
