/* What is read before a scene is: its saved inputs, and the counts of its lists. */
#include "target.h"

#include <string.h>

enum {
    PADDED_BYTES = 1 << 18 /* a smaller text is not counted */
};

void fuzz_inputs_of_scene(dn_context *context, fuzz_case *input)
{
    dn_scene_file_unpack(context, &input->scene, input->bytes.at, input->bytes.count);
    dn_scene_file_warnings(context, &input->scene);
    dn_writer out = dn_writer_in_memory(context);
    dn_scene_file_pack(&out, &input->scene);
    fuzz_check(out.length <= input->bytes.count, "inputs are saved in the bytes that they came in", "");
}

static void do_nothing(dn_context *context, const dn_scene *scene, void *argument)
{
    (void)context;
    (void)scene;
    (void)argument;
}

void fuzz_packed_input_seeds(fuzz_bench *bench, fuzz_inputs *seeds)
{
    dn_context *context = bench->context;
    dn_scene_file file = {
        .json = dn_json_file_or_text(
            FUZZ_ROOT "/tests/data/released/files/scene.json",
            "{\"bodies\": [{\"shape\": {\"hulls\": \"collide\"}}], "
            "\"films\": [{\"mesh\": \"collide/visual.obj\"}], "
            "\"grippers\": [{\"name\": \"tool\", \"trajectory\": \"run/trajectory.csv\"}]}")};
    dn_scene_file_load(context, &file);
    dn_error error = {0};
    fuzz_check(dn_scene_read(&file, NULL, 0, do_nothing, NULL, &error) == DN_OK, "the seed is read",
               error.message);
    dn_writer out = dn_writer_in_memory(context);
    dn_scene_file_pack(&out, &file);
    dn_scene_file_close(&file);
    DN_PUSH(context, *seeds, (fuzz_bytes){dn_writer_text(&out), out.length});
}

void fuzz_lists(dn_context *context, fuzz_case *input)
{
    static const dn_list_limit limits[] = {{"bodies", 8}, {"position", 3}, {NULL, 0}};
    char *text = DN_NEW(context, char, PADDED_BYTES + input->bytes.count + 1);
    memset(text, ' ', PADDED_BYTES);
    memcpy(text + PADDED_BYTES, input->bytes.at, input->bytes.count);
    dn_json_check_lists(context, "input.json", text, limits);
}
