#include "cli/main/examples.h"

#include "formats/export/asset.h"

enum {
    TURNED_SIDES = 48,
    TUBE_SIDES = 10,
    ARC_STEPS = 32,
    WHISK_LOOPS = 4
};

typedef struct obj_file {
    dn_writer *out;
    size_t vertex_count;
} obj_file;

/* Writes the closed solid through `ring_count` convex rings, each counter-clockwise seen from the next. */
static void put_loft(obj_file *file, const char *name, const vec3 *rings, uint32_t ring_count, uint32_t sides)
{
    dn_context *context = file->out->context;
    DN_LIST(uint32_t) corners = {0};
    for (uint32_t ring = 0; ring + 1 < ring_count; ring++) {
        for (uint32_t side = 0; side < sides; side++) {
            uint32_t a = ring * sides + side, b = ring * sides + (side + 1) % sides;
            const uint32_t quad[] = {a, b, b + sides, a, b + sides, a + sides};
            for (int i = 0; i < 6; i++)
                DN_PUSH(context, corners, quad[i]);
        }
    }
    for (uint32_t side = 1, last = (ring_count - 1) * sides; side + 1 < sides; side++) {
        const uint32_t caps[] = {0, side + 1, side, last, last + side, last + side + 1};
        for (int i = 0; i < 6; i++)
            DN_PUSH(context, corners, caps[i]);
    }
    dn_asset_shape shape = {.vertices = rings,
                            .vertex_count = (size_t)ring_count * sides,
                            .triangles = corners.items,
                            .triangle_count = (size_t)corners.count / 3};
    dn_put_format(file->out, "o %s\n", name);
    dn_put_obj_shape(file->out, &shape, v3(0, 0, 0), file->vertex_count);
    file->vertex_count += shape.vertex_count;
}

static void fill_circle(vec3 *ring, int sides, vec3 centre, vec3 first_axis, vec3 second_axis, double radius)
{
    for (int i = 0; i < sides; i++) {
        double angle = 2 * DN_PI * i / sides;
        ring[i] =
            v3_mul_add(v3_mul_add(centre, first_axis, radius * cos(angle)), second_axis, radius * sin(angle));
    }
}

/* Turns an outline of (radius, height) pairs about z. */
static void put_turned(obj_file *file, const char *name, const double (*outline)[2], size_t count)
{
    vec3 *rings = DN_NEW(file->out->context, vec3, count * TURNED_SIDES);
    for (size_t i = 0; i < count; i++)
        fill_circle(rings + i * TURNED_SIDES, TURNED_SIDES, v3(0, 0, outline[i][1]), v3(1, 0, 0), v3(0, 1, 0),
                    outline[i][0]);
    put_loft(file, name, rings, (uint32_t)count, TURNED_SIDES);
}

/* Sweeps a circle along a path that lies in a plane with this normal. */
static void put_tube(obj_file *file, const char *name, const vec3 path[ARC_STEPS + 1], vec3 normal,
                     double radius)
{
    vec3 rings[ARC_STEPS + 1][TUBE_SIDES];
    for (int i = 0; i <= ARC_STEPS; i++) {
        vec3 along = v3_normalize(v3_sub(path[i < ARC_STEPS ? i + 1 : i], path[i > 0 ? i - 1 : i]));
        fill_circle(rings[i], TUBE_SIDES, path[i], normal, v3_cross(along, normal), radius);
    }
    put_loft(file, name, (const vec3 *)rings, ARC_STEPS + 1, TUBE_SIDES);
}

void put_mug(dn_writer *out)
{
    static const double cup[][2] = {{0.036, 0},     {0.04, 0.004},  {0.042, 0.095},
                                    {0.038, 0.095}, {0.036, 0.009}, {0.033, 0.006}};
    obj_file file = {out, 0};
    put_turned(&file, "cup", cup, sizeof cup / sizeof cup[0]);
    vec3 path[ARC_STEPS + 1];
    for (int i = 0; i <= ARC_STEPS; i++) {
        double angle = DN_PI * i / ARC_STEPS;
        path[i] = v3(0.039 + 0.032 * sin(angle), 0, 0.05 - 0.028 * cos(angle));
    }
    put_tube(&file, "handle", path, v3(0, 1, 0), 0.005);
}

/* Turns about x, y and z in turn, so that no face lies along an axis. */
static vec3 tilted(vec3 point)
{
    static const double radians[] = {0.4, 0.6, 0.9};
    for (int axis = 0; axis < 3; axis++) {
        double *a = &point.at[(axis + 1) % 3], *b = &point.at[(axis + 2) % 3];
        double turned_a = *a * cos(radians[axis]) - *b * sin(radians[axis]);
        *b = *a * sin(radians[axis]) + *b * cos(radians[axis]);
        *a = turned_a;
    }
    return point;
}

void put_rotated_channel(dn_writer *out)
{
    /* The outer and inner (x, z) at each corner of the U. */
    static const double corners[4][2][2] = {{{0, 0.05}, {0.006, 0.05}},
                                            {{0, 0}, {0.006, 0.006}},
                                            {{0.08, 0}, {0.074, 0.006}},
                                            {{0.08, 0.05}, {0.074, 0.05}}};
    const double length = 0.12;
    vec3 rings[4][4];
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            const double *corner = corners[i][j / 2];
            rings[i][j] = tilted(v3(corner[0], j == 1 || j == 2 ? length : 0, corner[1]));
        }
    }
    put_loft(&(obj_file){out, 0}, "channel", (const vec3 *)rings, 4, 4);
}

void put_whisk(dn_writer *out)
{
    static const double handle[][2] = {{0.008, 0}, {0.011, 0.006}, {0.011, 0.1}, {0.008, 0.125}};
    obj_file file = {out, 0};
    put_turned(&file, "handle", handle, sizeof handle / sizeof handle[0]);
    for (int loop = 0; loop < WHISK_LOOPS; loop++) {
        double bearing = DN_PI * loop / WHISK_LOOPS;
        vec3 across = v3(cos(bearing), sin(bearing), 0), path[ARC_STEPS + 1];
        for (int i = 0; i <= ARC_STEPS; i++) {
            double angle = DN_PI * i / ARC_STEPS, rise = sin(angle);
            double spread = cos(angle) * (0.005 + 0.085 * rise * rise);
            path[i] = v3_mul_add(v3(0, 0, 0.12 + (0.15 + 0.002 * loop) * rise), across, spread);
        }
        put_tube(&file, dn_format(out->context, "wire_%d", loop), path, v3(-across.y, across.x, 0), 0.001);
    }
}
