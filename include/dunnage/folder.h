/* Writes a set of files as the commands do: whole or not at all, and over no file that was edited or that
 * another wrote. In libdunnage-tools. */
#ifndef DUNNAGE_FOLDER_H
#define DUNNAGE_FOLDER_H

#include <dunnage/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dn_folder_def {
    size_t size;
    const char *path;            /* created if need be */
    const char *command;         /* one word, by which a later call knows these files as its own */
    const char *const *names;    /* paths inside the folder */
    const char *const *contents; /* one for each name; NULL only to see whether they could be written */
    const size_t *sizes;         /* of the contents, bytes */
    size_t file_count;
    const char *const *inputs; /* paths of files that must survive, even with `force` */
    size_t input_count;
    const char *const *unedited; /* names to take as the command's own, if the folder has no record of them */
    size_t unedited_count;
    bool force;         /* also replace files that were edited, or that the command did not write */
    bool keeps_earlier; /* otherwise the command's earlier files that are not among the names are removed */
} dn_folder_def;

DN_API void dn_folder_def_init(dn_folder_def *def, size_t size);

/* Waits for any other call that is writing there. A file that must stay gives DN_INVALID_INPUT. */
DN_API dn_status dn_folder_write(const dn_folder_def *def, const dn_run_def *run, dn_error *error);

#ifdef __cplusplus
}
#endif

#endif
