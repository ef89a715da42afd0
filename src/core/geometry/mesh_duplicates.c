/* A duplicate triangle is an export error or a double-sided surface, unless it is a face that two solids
 * share. A shared face is a patch of duplicates with other surfaces branching from all of its border. */
#include "core/geometry/mesh_duplicates.h"

#include "core/base/union_find.h"
#include "core/geometry/mesh_edges.h"

typedef struct face_key {
    uint32_t low, middle, high, part;
} face_key;

static face_key key_of(const dn_mesh *mesh, uint32_t triangle, bool by_part)
{
    const uint32_t *corners = mesh->triangles[triangle];
    uint32_t low = corners[0] < corners[1] ? corners[0] : corners[1], high = corners[0] ^ corners[1] ^ low;
    low = corners[2] < low ? corners[2] : low;
    high = corners[2] > high ? corners[2] : high;
    return (face_key){low, corners[0] ^ corners[1] ^ corners[2] ^ low ^ high, high,
                      by_part ? mesh->triangle_parts[triangle] : 0};
}

static bool same_key(face_key a, face_key b)
{
    return a.low == b.low && a.middle == b.middle && a.high == b.high && a.part == b.part;
}

/* Returns, for each triangle, the first with the same vertices and, if asked, the same part. */
static uint32_t *first_copies(dn_context *context, const dn_mesh *mesh, bool by_part)
{
    size_t slot_count = 16;
    while (slot_count < 2 * (size_t)mesh->triangle_count)
        slot_count *= 2;
    uint32_t *slots = DN_NEW(context, uint32_t, slot_count); /* a triangle's index plus one */
    uint32_t *firsts = DN_NEW(context, uint32_t, mesh->triangle_count);
    for (int t = 0; t < mesh->triangle_count; t++) {
        face_key key = key_of(mesh, t, by_part);
        uint64_t hash = ((uint64_t)key.low << 32 | key.middle) * 0x9E3779B97F4A7C15u;
        hash = (hash ^ (hash >> 32) ^ ((uint64_t)key.part << 32 | key.high)) * 0x9E3779B97F4A7C15u;
        firsts[t] = (uint32_t)((hash >> 32) & (slot_count - 1));
    }
    for (int t = 0; t < mesh->triangle_count; t++) {
        if (t + 16 < mesh->triangle_count)
            __builtin_prefetch(slots + firsts[t + 16]);
        size_t slot = firsts[t];
        while (slots[slot] && !same_key(key_of(mesh, slots[slot] - 1, by_part), key_of(mesh, t, by_part)))
            slot = (slot + 1) & (slot_count - 1);
        if (!slots[slot])
            slots[slot] = (uint32_t)t + 1;
        firsts[t] = slots[slot] - 1;
    }
    dn_release(context, slots);
    return firsts;
}

enum {
    DUPLICATED = 1,   /* a flag on a triangle */
    PLAIN_BORDER = 2, /* on a patch: somewhere nothing branches from its border */
    HAS_SINGLES = 4   /* on a connected piece: not all of it is duplicated */
};

static void join_patches(const dn_edge_table *edges, const uint8_t *flags, uint32_t *patches,
                         uint32_t *pieces)
{
    for (int edge = 0; edge < edges->edge_count; edge++) {
        const uint32_t *halfedges = edges->halfedges + edges->starts[edge];
        uint32_t count = edges->starts[edge + 1] - edges->starts[edge];
        for (uint32_t i = 1; i < count; i++)
            dn_union_find_join(pieces, halfedges[0] / 3, halfedges[i] / 3);
        if (count == 2 && (flags[halfedges[0] / 3] & flags[halfedges[1] / 3] & DUPLICATED))
            dn_union_find_join(patches, halfedges[0] / 3, halfedges[1] / 3);
    }
}

static void flag_patches(const dn_edge_table *edges, uint8_t *flags, uint32_t *patches, uint32_t *pieces)
{
    for (int edge = 0; edge < edges->edge_count; edge++) {
        const uint32_t *halfedges = edges->halfedges + edges->starts[edge];
        uint32_t count = edges->starts[edge + 1] - edges->starts[edge];
        bool plain =
            count == 1 || (count == 2 && !(flags[halfedges[0] / 3] & flags[halfedges[1] / 3] & DUPLICATED));
        for (uint32_t i = 0; i < count; i++) {
            if (!(flags[halfedges[i] / 3] & DUPLICATED))
                flags[dn_union_find_root(pieces, halfedges[i] / 3)] |= HAS_SINGLES;
            else if (plain)
                flags[dn_union_find_root(patches, halfedges[i] / 3)] |= PLAIN_BORDER;
        }
    }
}

static void keep_shared_faces(dn_context *context, const dn_mesh *mesh, const uint32_t *firsts, bool *dropped)
{
    uint8_t *flags = DN_NEW(context, uint8_t, mesh->triangle_count);
    for (int t = 0; t < mesh->triangle_count; t++)
        if (dropped[t])
            flags[firsts[t]] = DUPLICATED;
    dn_edge_table edges = dn_edge_table_build(context, mesh, dropped);
    uint32_t *patches = dn_union_find_create(context, mesh->triangle_count);
    uint32_t *pieces = dn_union_find_create(context, mesh->triangle_count);
    join_patches(&edges, flags, patches, pieces);
    flag_patches(&edges, flags, patches, pieces);

    uint32_t *firsts_in_part = first_copies(context, mesh, true);
    for (int t = 0; t < mesh->triangle_count; t++)
        if (dropped[t] && !(flags[dn_union_find_root(patches, firsts[t])] & PLAIN_BORDER))
            dropped[t] = !(flags[dn_union_find_root(pieces, firsts[t])] & HAS_SINGLES) &&
                         firsts_in_part[t] != (uint32_t)t;

    dn_release(context, firsts_in_part);
    dn_release(context, pieces);
    dn_release(context, patches);
    dn_edge_table_release(context, &edges);
    dn_release(context, flags);
}

bool *dn_mesh_find_duplicates(dn_context *context, const dn_mesh *mesh)
{
    uint32_t *firsts = first_copies(context, mesh, false);
    bool *dropped = NULL;
    for (int t = 0; t < mesh->triangle_count; t++) {
        if (firsts[t] == (uint32_t)t)
            continue;
        if (!dropped)
            dropped = DN_NEW(context, bool, mesh->triangle_count);
        dropped[t] = true;
    }
    if (dropped)
        keep_shared_faces(context, mesh, firsts, dropped);
    dn_release(context, firsts);
    return dropped;
}
