/* The public API of output folders (dunnage/folder.h). */
#include <dunnage/folder.h>

#include "core/base/sized.h"
#include "formats/output/output.h"

#include <limits.h>
#include <string.h>

typedef struct writing {
    dn_folder_def def;
    dn_output output;
} writing;

void dn_folder_def_init(dn_folder_def *def, size_t size)
{
    dn_sized_init(def, size, &(dn_folder_def){.size = sizeof *def});
}

static bool is_whole(const char *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (count > INT_MAX || !items || !items[i])
            return false;
    return true;
}

static void write_folder(dn_context *context, void *argument)
{
    const dn_folder_def *def = &((writing *)argument)->def;
    dn_output *output = &((writing *)argument)->output;
    dn_output_open(context, output);
    for (size_t i = 0; !output->record.is_damaged && i < def->unedited_count; i++)
        if (!dn_record_command(context, &output->record, def->unedited[i]))
            dn_record_add(context, &output->record, def->unedited[i], def->command, def->unedited[i]);
    if (!def->contents) {
        for (size_t i = 0; i < def->file_count; i++)
            dn_output_check(context, output, def->names[i]);
        dn_output_approve(context, output);
        return;
    }
    for (size_t i = 0; i < def->file_count; i++)
        dn_put_bytes(dn_output_add(context, output, def->names[i]), def->contents[i], def->sizes[i]);
    dn_output_commit(context, output);
}

dn_status dn_folder_write(const dn_folder_def *def, const dn_run_def *run, dn_error *error)
{
    writing call = {.def.size = sizeof call.def};
    dn_sized_copy(&call.def, def);
    def = &call.def;
    if (!def->path || !*def->path || !def->command || !*def->command ||
        def->command[strspn(def->command, "abcdefghijklmnopqrstuvwxyz0123456789_-")])
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_folder_write needs a path, and a command in lower case");
    if (!is_whole(def->names, def->file_count) || !is_whole(def->inputs, def->input_count) ||
        !is_whole(def->unedited, def->unedited_count) ||
        (def->contents && (!def->sizes || !is_whole(def->contents, def->file_count))))
        return dn_error_set(error, DN_INVALID_INPUT,
                            "a list of the folder's def holds NULL; fill it to its count");
    call.output = (dn_output){.folder = def->path,
                              .command = def->command,
                              .inputs = def->inputs,
                              .input_count = (int)def->input_count,
                              .force = def->force,
                              .keeps_earlier = def->keeps_earlier};
    dn_status status = dn_run(run, write_folder, &call, error);
    dn_output_close(&call.output);
    return status;
}
