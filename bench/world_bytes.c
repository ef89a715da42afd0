/* Holds COUNT worlds of a scene at once, and prints the bytes that each has allocated. */
#include "formats/scene/file.h"

#include <stdio.h>
#include <stdlib.h>

typedef union header {
    size_t bytes;
    max_align_t alignment;
} header;

static void *allocate(size_t bytes, void *total)
{
    header *block = malloc(sizeof *block + bytes);
    if (!block)
        return NULL;
    *(size_t *)total += block->bytes = bytes;
    return block + 1;
}

static void release(void *memory, void *total)
{
    header *block = (header *)memory - 1;
    *(size_t *)total -= block->bytes;
    free(block);
}

static void hold_worlds(dn_context *context, const dn_scene *scene, void *argument)
{
    size_t count = *(size_t *)argument, total = 0;
    dn_run_def run;
    dn_run_def_init(&run, sizeof run);
    run.allocator = &(dn_allocator){allocate, release, &total};
    dn_world **worlds = DN_NEW(context, dn_world *, count);
    dn_error error;
    for (size_t i = 0; i < count; i++) {
        if (dn_world_create(&scene->world, &run, &worlds[i], &error) != DN_OK)
            dn_fail(context, error.status, "%s", error.message);
        dn_world_step(worlds[i]);
    }
    printf("%zu\n", total / count);
    for (size_t i = 0; i < count; i++)
        dn_world_destroy(worlds[i]);
}

static void load(dn_context *context, void *file)
{
    dn_scene_file_load(context, file);
}

int main(int word_count, char **words)
{
    size_t count = word_count == 3 ? strtoul(words[2], NULL, 10) : 0;
    dn_scene_file file = {.json.path = words[word_count > 1]};
    dn_error error = {.message = "usage: world_bytes SCENE COUNT"};
    bool is_done = count > 0 && dn_run(NULL, load, &file, &error) == DN_OK &&
                   dn_scene_read(&file, NULL, 0, hold_worlds, &count, &error) == DN_OK;
    dn_scene_file_close(&file);
    if (!is_done)
        fprintf(stderr, "%s\n", error.message);
    return is_done ? 0 : 2;
}
