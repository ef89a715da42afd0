#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for dladdr and environ
#include "formats/mesh/child.h"

#include <assimp/cimport.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* assimp's budget is far more than sound files need, so that a slow machine refuses none of them. */
#define MIN_SECONDS 3.0
#define SECONDS_PER_BYTE 2e-6
#define MIN_MEMORY (256.0 * (1 << 20))
#define MEMORY_PER_BYTE 200.0

enum {
    POLL_MILLISECONDS = 20,
    MAX_NAME_BYTES = 4096 /* assimp's have 1,023 bytes, which Latin-1 may double */
};

dn_child_handshake dn_child_make_handshake(void)
{
    dn_child_handshake handshake = {{0}};
    snprintf(handshake.text, sizeof handshake.text, "dunnage %s %zu", dn_version(), sizeof(dn_child_reply));
    return handshake;
}

#ifdef __linux__

/* The command compiles this file for itself with DN_IS_COMMAND, and is then its own child. The shared library
 * looks for the command that came with it. */
static bool find_child_program(char path[PATH_MAX])
{
#ifdef DN_IS_COMMAND
    return snprintf(path, PATH_MAX, "/proc/self/exe") > 0;
#else
    /* A build folder and a wheel have the command beside the library. */
    static const char folders[][sizeof DN_LIB_TO_BIN + 1] = {".", DN_LIB_TO_BIN};
    Dl_info library;
    char folder[PATH_MAX];
    if (!dladdr(folders, &library) || library.dli_fname[0] != '/' || !realpath(library.dli_fname, folder))
        return false;
    char *slash = strrchr(folder, '/');
    if (!strstr(slash, "libdunnage-tools"))
        return false;
    *slash = 0;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (snprintf(path, PATH_MAX, "%s/%s/dunnage", folder, folders[i]) < PATH_MAX &&
            access(path, X_OK) == 0)
            return true;
    return false;
#endif
}

/* The child gets its own process group, so that Ctrl-C reaches only the caller, and does not look like a
 * crash. */
static pid_t spawn(char *program, int socket)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t settings;
    if (posix_spawn_file_actions_init(&files) != 0)
        return 0;
    posix_spawnattr_init(&settings);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP);
    pid_t child = 0;
    bool failed =
        posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO) ||
        posix_spawn_file_actions_adddup2(&files, socket, STDOUT_FILENO) ||
        posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0) ||
        posix_spawn(&child, program, &files, &settings, (char *[]){program, DN_CHILD_FLAG, NULL}, environ);
    posix_spawnattr_destroy(&settings);
    posix_spawn_file_actions_destroy(&files);
    return failed ? 0 : child;
}

static bool start_child(dn_read_handles *handles)
{
    char program[PATH_MAX];
    int ends[2];
    if (!find_child_program(program) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t child = spawn(program, ends[1]);
    close(ends[1]);
    if (!child) {
        close(ends[0]);
        return false;
    }
    handles->child = (dn_child){.process = child, .socket = ends[0], .is_open = true};
    return true;
}

#else

static bool start_child(dn_read_handles *handles)
{
    (void)handles;
    return false;
}

#endif

/* Returns whether it has ended. A host that reaps children itself leaves the status at 0. */
static bool reap(dn_child *child, int options)
{
    while (child->process) {
        pid_t ended = waitpid(child->process, &child->status, options);
        if (ended == 0)
            return false;
        if (ended > 0 || errno != EINTR)
            child->process = 0;
    }
    return true;
}

void dn_end_child(dn_read_handles *handles)
{
    dn_child *child = &handles->child;
    if (!reap(child, WNOHANG))
        kill(child->process, SIGKILL);
    reap(child, 0);
    if (child->is_open)
        close(child->socket);
    child->is_open = false;
}

/* Returns false if the child ends first. The socket may not show that, if the host has forked meanwhile. */
static bool transfer(dn_reader *reader, short direction, void *data, size_t size)
{
    dn_child *child = &reader->handles->child;
    for (char *at = data; size > 0;) {
        dn_poll(reader->context);
        ssize_t moved = direction == POLLIN ? recv(child->socket, at, size, MSG_DONTWAIT)
                                            : send(child->socket, at, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved > 0) {
            at += moved;
            size -= (size_t)moved;
        } else if (moved == 0 || (errno != EAGAIN && errno != EINTR) || !child->process)
            return false;
        else if (poll(&(struct pollfd){child->socket, direction, 0}, 1, POLL_MILLISECONDS) == 0)
            reap(child, WNOHANG);
    }
    return true;
}

static bool receive_objects(dn_reader *reader, int count)
{
    dn_soup_objects *objects = &reader->objects;
    for (int i = 0; i < count; i++) {
        dn_child_object object;
        char name[MAX_NAME_BYTES];
        dn_soup_object last = objects->items[objects->count - 1];
        if (!transfer(reader, POLLIN, &object, sizeof object) || object.first_vertex < last.first_vertex ||
            object.first_vertex > reader->vertices.count || object.first_triangle < last.first_triangle ||
            object.first_triangle > reader->triangles.count || (size_t)object.name_length > sizeof name ||
            !transfer(reader, POLLIN, name, (size_t)object.name_length))
            return false;
        dn_reader_start_object(reader, objects, name, (size_t)object.name_length);
        objects->items[objects->count - 1].first_vertex = object.first_vertex;
        objects->items[objects->count - 1].first_triangle = object.first_triangle;
    }
    return true;
}

/* assimp may have overwritten the child's memory, so no count or index is taken on trust. */
static bool receive_soup(dn_reader *reader, dn_fbx_frame *frame)
{
    dn_child_reply reply;
    if (!transfer(reader, POLLIN, &reply, sizeof reply) || (unsigned)reply.error.status > DN_INTERNAL_ERROR)
        return false;
    if (reply.error.status != DN_OK)
        dn_fail(reader->context, reply.error.status, "%.*s", (int)sizeof reply.error.message,
                reply.error.message);
    size_t vertices = (size_t)reply.vertex_count, triangles = (size_t)reply.triangle_count;
    if (vertices > DN_MAX_VERTICES || triangles > DN_MAX_TRIANGLES)
        return false;
    DN_RESERVE(reader->context, reader->vertices, vertices);
    DN_RESERVE(reader->context, reader->triangles, triangles);
    if (!transfer(reader, POLLIN, reader->vertices.items, vertices * sizeof(vec3)) ||
        !transfer(reader, POLLIN, reader->triangles.items, triangles * sizeof(dn_soup_triangle)))
        return false;
    reader->vertices.count = reply.vertex_count;
    reader->triangles.count = reply.triangle_count;
    for (size_t i = 0; i < 3 * triangles; i++)
        if (reader->triangles.items[i / 3].corners[i % 3] >= vertices)
            return false;
    *frame = reply.frame;
    return receive_objects(reader, reply.object_count);
}

static _Noreturn void refuse_for_child(dn_reader *reader, double seconds)
{
    dn_end_child(reader->handles); /* one that is already dying keeps its own status */
    int status = reader->handles->child.status, cause = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    char reason[80];
    if (cause == SIGXCPU)
        snprintf(reason, sizeof reason, "assimp was stopped after %.0f s of CPU time", seconds);
    else
        snprintf(reason, sizeof reason, "assimp %s on it", cause == SIGKILL ? "was killed" : "crashed");
    dn_refuse_import(reader, reason);
}

/* Returns false, with nothing read, if no child can be started. */
static bool import_in_child(dn_reader *reader, double weight, dn_fbx_frame *frame)
{
    dn_child_handshake expected = dn_child_make_handshake(), received;
    if (!start_child(reader->handles) || !transfer(reader, POLLIN, &received, sizeof received) ||
        memcmp(&received, &expected, sizeof received) != 0) {
        dn_end_child(reader->handles);
        return false;
    }
    dn_child_request request = {reader->format, reader->byte_count,
                                round(MIN_SECONDS + SECONDS_PER_BYTE * weight),
                                MIN_MEMORY + MEMORY_PER_BYTE * weight};
    /* A child that has no room for the file stops reading, and its reply says so. */
    if (transfer(reader, POLLOUT, &request, sizeof request))
        transfer(reader, POLLOUT, reader->bytes, request.byte_count);
    if (!receive_soup(reader, frame))
        refuse_for_child(reader, request.seconds);
    dn_end_child(reader->handles);
    return true;
}

dn_fbx_frame dn_read_with_assimp(dn_reader *reader, double weight)
{
    dn_fbx_frame frame;
    if (import_in_child(reader, weight, &frame))
        return frame;
    dn_import_scene(reader);
    frame = dn_flatten_scene(reader);
    aiReleaseImport(reader->handles->scene);
    reader->handles->scene = NULL;
    return frame;
}
