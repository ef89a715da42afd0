/* What the readers know of input files, for programs that handle those files too. In libdunnage-tools. */
#ifndef DUNNAGE_INPUT_H
#define DUNNAGE_INPUT_H

#include <dunnage/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Converts UTF-8, UTF-16 or Latin-1, with or without a byte-order mark, to UTF-8 and a terminator. `text`
 * needs room for 2 * size + 1 bytes. */
DN_API dn_status dn_text_decode(const void *bytes, size_t size, char *text, size_t *length, dn_error *error);

/* `path` is as the reader will open it. `value` is the text in the task or scene that leads to it, or "". */
typedef void (*dn_input_fn)(const char *value, const char *path, void *user);

/* Calls `found` for the files that a mesh, a task or a scene with its changes names, and for those that they
 * name in turn. One may come twice. A missing file is left out and a malformed one names nothing, so this
 * fails only for want of memory or when it is cancelled. */
DN_API dn_status dn_list_inputs(const char *path, const char *const *changes, size_t change_count,
                                dn_input_fn found, void *user, const dn_run_def *run, dn_error *error);

#ifdef __cplusplus
}
#endif

#endif
