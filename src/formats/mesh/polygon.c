#include "formats/mesh/polygon.h"

#include "formats/mesh/limits.h"

enum {
    MAX_CONCAVE_CORNERS = 50000 /* clipping takes the square of their number */
};

typedef struct corner {
    double x, y;
    int previous, next;
    bool reflex;
} corner;

typedef struct ring {
    corner *corners;
    int *reflex; /* the corners that were reflex at the start: no other can lie in an ear */
    int reflex_count;
} ring;

static void add_triangle(dn_reader *reader, uint32_t a, uint32_t b, uint32_t c)
{
    DN_PUSH(reader->context, reader->triangles, (dn_soup_triangle){{a, b, c}});
}

static vec3 polygon_normal(const vec3 *vertices, const uint32_t *indices, int count)
{
    vec3 normal = v3(0, 0, 0);
    for (int i = 1; i + 1 < count; i++)
        normal = v3_add(
            normal, dn_triangle_cross(vertices[indices[0]], vertices[indices[i]], vertices[indices[i + 1]]));
    return normal;
}

static bool fan_covers(const vec3 *vertices, const uint32_t *indices, int count, vec3 normal)
{
    for (int i = 1; i + 1 < count; i++)
        if (v3_dot(normal, dn_triangle_cross(vertices[indices[0]], vertices[indices[i]],
                                             vertices[indices[i + 1]])) < 0)
            return false;
    return true;
}

static double orient2d(const corner *a, const corner *b, const corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double orient_at(const ring *r, int i)
{
    return orient2d(&r->corners[r->corners[i].previous], &r->corners[i], &r->corners[r->corners[i].next]);
}

static bool coincide(const corner *a, const corner *b)
{
    return a->x == b->x && a->y == b->y;
}

static bool is_ear(const ring *r, int i)
{
    const corner *b = &r->corners[i], *a = &r->corners[b->previous], *c = &r->corners[b->next];
    if (coincide(a, b) || coincide(b, c) || coincide(c, a))
        return true;
    if (b->reflex)
        return false;
    /* A corner on the new diagonal blocks it, even if rounding has put it just outside. */
    double slack = 1e-9 * orient2d(a, b, c);
    for (int k = 0; k < r->reflex_count; k++) {
        const corner *p = &r->corners[r->reflex[k]];
        if (p->reflex && orient2d(a, b, p) >= 0 && orient2d(b, c, p) >= 0 && orient2d(c, a, p) >= -slack &&
            !coincide(p, a) && !coincide(p, b) && !coincide(p, c)) /* a bridge to a hole repeats points */
            return false;
    }
    return true;
}

static ring flatten(dn_reader *reader, const uint32_t *indices, int count, vec3 normal)
{
    ring r = {DN_NEW(reader->context, corner, count), DN_NEW(reader->context, int, count), 0};
    int axis = v3_largest_axis(normal);
    for (int i = 0; i < count; i++) {
        vec3 p = reader->vertices.items[indices[i]];
        double x = p.at[(axis + 1) % 3], y = p.at[(axis + 2) % 3];
        r.corners[i] =
            (corner){x, normal.at[axis] < 0 ? -y : y, (i + count - 1) % count, (i + 1) % count, false};
    }
    for (int i = 0; i < count; i++) {
        r.corners[i].reflex = orient_at(&r, i) <= 0;
        if (r.corners[i].reflex)
            r.reflex[r.reflex_count++] = i;
    }
    return r;
}

static void clip_ears(dn_reader *reader, const uint32_t *indices, int count, vec3 normal)
{
    if (count > MAX_CONCAVE_CORNERS)
        dn_fail(reader->context, DN_LIMIT_EXCEEDED,
                "a concave polygon has %d corners, and the limit is %d; export the mesh as triangles", count,
                MAX_CONCAVE_CORNERS);
    ring r = flatten(reader, indices, count, normal);
    bool has_ears = true; /* a polygon that crosses itself runs out of them, and ends as a fan */
    for (int at = 0, left = count, tried = 0; left >= 3;) {
        int previous = r.corners[at].previous, next = r.corners[at].next;
        if (has_ears && left > 3 && !is_ear(&r, at)) {
            has_ears = ++tried < left;
            at = next;
            continue;
        }
        add_triangle(reader, indices[previous], indices[at], indices[next]);
        r.corners[at].reflex = false;
        r.corners[previous].next = next;
        r.corners[next].previous = previous;
        r.corners[previous].reflex = orient_at(&r, previous) <= 0;
        r.corners[next].reflex = orient_at(&r, next) <= 0;
        at = has_ears ? previous : next;
        tried = 0;
        if (--left % 1024 == 0)
            dn_poll(reader->context);
    }
    dn_release(reader->context, r.reflex);
    dn_release(reader->context, r.corners);
}

void dn_reader_add_polygon(dn_reader *reader, const uint32_t *corners, int count)
{
    dn_check_triangle_count(reader, reader->triangles.count + (count - 2.0));
    if (count > 3) {
        vec3 normal = polygon_normal(reader->vertices.items, corners, count);
        if (!fan_covers(reader->vertices.items, corners, count, normal)) {
            clip_ears(reader, corners, count, normal);
            return;
        }
    }
    for (int i = 1; i + 1 < count; i++)
        add_triangle(reader, corners[0], corners[i], corners[i + 1]);
}
