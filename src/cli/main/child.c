#include "cli/main/child.h"

#include "formats/mesh/child.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define COPY_SECONDS 60.0 /* for what follows assimp's own work */

typedef struct server {
    dn_read_handles handles;
    dn_child_request request;
    bool is_on_budget; /* the request's memory is the limit in force, not the user's own cap */
} server;

static void receive(void *data, size_t size)
{
    if (fread(data, 1, size, stdin) != size)
        _exit(EXIT_FAILURE);
}

static void reply(const void *data, size_t size)
{
    if (size > 0 && fwrite(data, 1, size, stdout) != size)
        _exit(EXIT_FAILURE);
}

/* Never raises the user's own limit. Returns whether `value` is the lower. */
static bool set_limit(int resource, struct rlimit given, double value)
{
    bool is_lower = value < (double)given.rlim_cur;
    if (is_lower)
        given.rlim_cur = (rlim_t)value;
    return setrlimit(resource, &given) == 0 && is_lower;
}

/* Returns the address space in use: the libraries and, under a sanitizer, terabytes of shadow memory. */
static double mapped_bytes(void)
{
    char pages[32] = "";
    FILE *stream = fopen("/proc/self/statm", "r");
    bool is_known = stream && fgets(pages, sizeof pages, stream);
    if (stream)
        fclose(stream);
    return is_known ? strtod(pages, NULL) * (double)sysconf(_SC_PAGESIZE) : 0;
}

static void import_on_budget(server *self, dn_reader *reader)
{
    struct rlimit time, memory;
    getrlimit(RLIMIT_CPU, &time);
    getrlimit(RLIMIT_AS, &memory);
    set_limit(RLIMIT_CPU, time, self->request.seconds);
    self->is_on_budget = set_limit(RLIMIT_AS, memory, mapped_bytes() + self->request.memory);
    dn_import_scene(reader);
    self->is_on_budget = false;
    setrlimit(RLIMIT_AS, &memory);
    set_limit(RLIMIT_CPU, time, self->request.seconds + COPY_SECONDS);
}

static void reply_with_soup(const dn_reader *reader, dn_fbx_frame frame)
{
    reply(&(dn_child_reply){.vertex_count = reader->vertices.count,
                            .triangle_count = reader->triangles.count,
                            .object_count = reader->objects.count,
                            .frame = frame},
          sizeof(dn_child_reply));
    reply(reader->vertices.items, (size_t)reader->vertices.count * sizeof(vec3));
    reply(reader->triangles.items, (size_t)reader->triangles.count * sizeof(dn_soup_triangle));
    for (int i = 0; i < reader->objects.count; i++) {
        const dn_soup_object *object = &reader->objects.items[i];
        size_t length = strlen(object->name);
        reply(&(dn_child_object){object->first_vertex, object->first_triangle, (int)length},
              sizeof(dn_child_object));
        reply(object->name, length);
    }
}

static void serve(dn_context *context, void *argument)
{
    server *self = argument;
    receive(&self->request, sizeof self->request);
    dn_reader reader = {.context = context,
                        .handles = &self->handles,
                        .bytes = DN_NEW(context, char, self->request.byte_count + 1),
                        .byte_count = self->request.byte_count,
                        .format = self->request.format};
    receive(reader.bytes, reader.byte_count);
    import_on_budget(self, &reader);
    dn_release(context, reader.bytes);
    dn_fbx_frame frame = dn_flatten_scene(&reader);
    reply_with_soup(&reader, frame);
}

void serve_assimp(void)
{
    /* The host's thread may have blocked or ignored the signal that ends a loop. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGXCPU, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    dn_child_handshake handshake = dn_child_make_handshake();
    reply(&handshake, sizeof handshake);
    fflush(stdout);
    server self = {0};
    dn_child_reply failure = {0};
    if (dn_run(NULL, serve, &self, &failure.error) == DN_OUT_OF_MEMORY && self.is_on_budget)
        dn_error_set(&failure.error, DN_INVALID_INPUT, DN_IMPORT_FAILURE("assimp asked for over %.0f MiB"),
                     dn_format_name(self.request.format), self.request.memory / (1 << 20));
    if (failure.error.status != DN_OK)
        reply(&failure, sizeof failure);
    _exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE); /* assimp's heap may be past freeing */
}
