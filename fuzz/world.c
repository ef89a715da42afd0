/* Scenes, trajectories and saved states. Each ends in a world that is stepped, queried and saved. */
#include "formats/scene/numbers.h"
#include "formats/trace/file.h"
#include "sim/dynamics/saved_state.h"
#include "target.h"

#include <math.h>
#include <string.h>

/* A scene may rightly ask for hours of work. Past these, it is read but not made, or made but not stepped. */
enum {
    MAX_MODES = 3,
    MAX_CELLS = 200,
    MAX_CUPS = 100,
    MAX_CONTACTS = 10000,
    MAX_SUBSTEPS = 16,
    MAX_ITERATIONS = 30
};

static void query(dn_context *context, const dn_world *world)
{
    dn_writer out = dn_writer_in_memory(context);
    dn_put_trace_header(&out, world);
    dn_put_trace_row(&out, world, dn_world_time(world));
    dn_health health = {.size = sizeof health};
    dn_world_get_health(world, &health);
    int count = (int)dn_world_object_count(world);
    fuzz_check(health.state <= DN_HEALTH_INVALID && health.worst <= DN_HEALTH_INVALID && health.fix &&
                   health.object >= -1 && health.object < count,
               "the health is one that the header names", "");
    for (int object = 0; object < count; object++) {
        dn_surface_info info = {.size = sizeof info};
        dn_world_get_surface(world, object, &info, NULL, NULL);
        double *numbers = DN_NEW(context, double, 3 * info.vertex_count + 1);
        dn_world_get_surface(world, object, &info, numbers, NULL);
        dn_world_get_wet_out(world, object, numbers);
        for (int other = 0; other < count; other++)
            dn_world_get_grasp(world, object, other, &(dn_grasp_state){.size = sizeof(dn_grasp_state)});
    }
}

/* What a world saves must restore, however it came to be. */
static void exercise(dn_context *context, dn_world *world, int steps)
{
    for (int i = 0; i < steps; i++)
        dn_world_step(world);
    query(context, world);
    size_t size = dn_world_state_size(world);
    char *state = DN_NEW(context, char, size);
    dn_error error = {0};
    fuzz_check(dn_world_save(world, state, size, &error) == DN_OK &&
                   dn_world_restore(world, state, size, &error) == DN_OK,
               "a world restores what it saved", error.message);
}

/* -1 if the world is too large to make. */
static int affordable_steps(const dn_world_def *def)
{
    double cells = 0, cups = 0, substep = def->substep;
    int modes = 0, iterations = def->film_iterations;
    for (size_t i = 0; i < def->carton_count; i++) {
        const dn_carton_def *carton = def->cartons[i];
        modes = carton->modes > modes ? carton->modes : modes;
        if (carton->solver != DN_CARTON_VBD)
            continue;
        cells +=
            6 *
            pow(ceil(fmax(carton->sides[0], fmax(carton->sides[1], carton->sides[2])) / carton->cell_size),
                2);
        iterations = carton->iterations > iterations ? carton->iterations : iterations;
        substep = fmin(substep, carton->shell_step);
    }
    for (size_t i = 0; i < def->film_count; i++) {
        const dn_film_def *film = def->films[i];
        cells += film->vertices ? (double)film->triangle_count : (double)film->cells[0] * film->cells[1];
        iterations = film->iterations > iterations ? film->iterations : iterations;
    }
    for (size_t i = 0; i < def->gripper_count; i++)
        cups += (double)def->grippers[i]->cups[0] * def->grippers[i]->cups[1];
    if (modes > MAX_MODES || cells > MAX_CELLS || cups > MAX_CUPS || def->max_contacts > MAX_CONTACTS ||
        def->max_film_contacts > MAX_CONTACTS)
        return -1;
    return iterations > MAX_ITERATIONS ? 0 : (int)fmin(2, MAX_SUBSTEPS * substep / def->step);
}

static void use_scene(dn_context *context, const dn_scene *scene, void *argument)
{
    fuzz_case *input = argument;
    dn_scene_list_numbers(context, scene, input->path);
    int steps = affordable_steps(&scene->world);
    if (steps < 0)
        return;
    dn_error error;
    if (dn_world_create(&scene->world, NULL, &input->world, &error) != DN_OK)
        dn_fail(context, error.status, "%s: %s", input->path, error.message);
    exercise(context, input->world, steps);
}

void fuzz_scene(dn_context *context, fuzz_case *input)
{
    dn_texts sets = fuzz_flag_values(context, input, "--set");
    fuzz_list_inputs(input->path, sets);
    input->scene.json.path = input->path;
    dn_scene_file_load(context, &input->scene);
    dn_scene_change *changes = DN_NEW(context, dn_scene_change, sets.count);
    for (int i = 0; i < sets.count; i++)
        changes[i] = dn_scene_parse_change(context, &input->scene, sets.items[i]);
    dn_error error;
    fuzz_require(context, dn_scene_read(&input->scene, changes, sets.count, use_scene, input, &error),
                 &error);
}

void fuzz_trajectory(dn_context *context, fuzz_case *input)
{
    input->path = dn_format(context, "%sscene.json", input->bench->folder);
    input->scene.json = dn_json_file_or_text(
        input->path, "{\"step\": 0.001, \"grippers\": [{\"name\": \"tool\", \"cups\": [1, 1], "
                     "\"trajectory\": {\"file\": \"input.csv\", \"start\": 0, \"relative\": true}}]}");
    fuzz_scene(context, input);
}

/* An edit is two bytes that choose a word of the state, and one that says what becomes of it. */
static const unsigned char *edit_word(double *word, const unsigned char *how, const unsigned char *end)
{
    static const double values[] = {0,   1,    2,     3,      -1,   -2,   0.5,   64,     1e3,      1e5,
                                    3e9, -3e9, 1e-20, 1e-300, 1e19, 1e40, 1e300, -1e300, INFINITY, NAN};
    static const double factors[] = {-1, 2, 0.5, 1.01, 10, 1e3, 1e6, 1e12};
    const size_t value_count = sizeof values / sizeof *values;
    size_t choice = *how++ % 32;
    if (choice < value_count)
        *word = values[choice];
    else if (choice < 28)
        *word *= factors[choice - value_count];
    else if (choice < 31)
        *word += choice == 28 ? 1 : choice == 29 ? -1 : 1e-3;
    else if (end - how >= (ptrdiff_t)sizeof *word)
        return memcpy(word, how, sizeof *word), how + sizeof *word;
    return how;
}

/* A state is too long to be found by chance, and has a checksum. So the input edits a good one. Its first
 * byte chooses the world, and the second is C to cut the state short, or K to keep the old checksum. */
void fuzz_state(dn_context *context, fuzz_case *input)
{
    const unsigned char *at = (const unsigned char *)input->bytes.at, *end = at + input->bytes.count;
    if (end - at < 2)
        return;
    int index = (at[0] + FUZZ_WORLDS - '0' % FUZZ_WORLDS) % FUZZ_WORLDS, mode = at[1];
    dn_world *world = fuzz_world(input->bench, index);
    fuzz_bytes good = input->bench->states[index];
    dn_state_header *header = dn_duplicate(context, good.at, good.count, 1);
    size_t size = good.count, header_words = sizeof *header / sizeof(double), word = 0;
    const size_t used_words = header_words + header->count;
    for (at += 2; end - at >= 3;) {
        word = (size_t)(at[0] | at[1] << 8) % used_words;
        at = edit_word((double *)header + word, at + 2, end);
    }
    if (mode == 'C') {
        header->count = word;
        size = (word + header_words) * sizeof(double) - (size_t)(end - at);
    }
    size = size < good.count ? size : good.count;
    if (mode != 'K' && header->count <= good.count / sizeof(double) - header_words)
        header->checksum = dn_state_checksum((const char *)(header + 1), header->count);
    dn_error error;
    fuzz_require(context, dn_world_restore(world, dn_duplicate(context, header, size, 1), size, &error),
                 &error);
    query(context, world);
    exercise(context, world, 1);
}

void fuzz_state_seeds(fuzz_bench *bench, fuzz_inputs *seeds)
{
    for (int index = 0; index < FUZZ_WORLDS; index++)
        DN_PUSH(bench->context, *seeds, (fuzz_bytes){dn_format(bench->context, "%d ", index), 2});
}
