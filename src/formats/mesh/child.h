/* assimp crashes, loops or fills the memory on some damaged files, so it runs in a child process.
 * The child is a fresh copy of the command, since a fork is not safe in a host with threads. */
#ifndef DN_FORMATS_MESH_CHILD_H
#define DN_FORMATS_MESH_CHILD_H

#include "formats/mesh/assimp.h"

/* This is the child's only argument. It reads a request on standard input, and replies on standard output. */
#define DN_CHILD_FLAG "--serve-assimp"

/* The child speaks first. Any other start is from another program, or another version of this one. */
typedef struct dn_child_handshake {
    char text[64];
} dn_child_handshake;

/* The file's bytes follow. */
typedef struct dn_child_request {
    dn_file_format format;
    size_t byte_count;
    double seconds, memory; /* the CPU time and the bytes that assimp may take */
} dn_child_request;

/* Without an error, the vertices and triangles follow, and then each object with its name. */
typedef struct dn_child_reply {
    dn_error error;
    int vertex_count, triangle_count, object_count;
    dn_fbx_frame frame;
} dn_child_reply;

typedef struct dn_child_object {
    int first_vertex, first_triangle, name_length;
} dn_child_object;

dn_child_handshake dn_child_make_handshake(void);

/* Reads an FBX, or a GLB of Draco meshes, in the child, or in this process if no child can be started.
 * `weight` is the file's unpacked size in bytes, which sets assimp's budget of time and memory. */
dn_fbx_frame dn_read_with_assimp(dn_reader *reader, double weight);

/* Ends the child, if there is one. */
void dn_end_child(dn_read_handles *handles);

#endif
