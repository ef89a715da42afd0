#include "report/movie.h"

#include "report/shown_mesh.h"
#include "sim/dynamics/world.h"

#include <string.h>

enum {
    MAX_EVEN_FRAMES = 600,
    FEWEST_FRAMES = 8,
    MAX_FRAME_BYTES = 3600000, /* of all frames together */
    MAX_TRIANGLES = 60000,     /* of all bodies together */
    MAX_SHEET_TRIANGLES = 20000,
    MIN_TRIANGLES = 600, /* to which one object is thinned */
    POSE_COLUMNS = 7,
    CUP_COLUMNS = DN_SEAL_SECTORS + 4 /* then its vacuum, extension and tilt */
};

#define SEAL_LOSS 0.08 /* of a cup, that earns a frame */

typedef enum track_kind {
    TRACK_PLANE,
    TRACK_BODY,
    TRACK_CARTON,
    TRACK_SHELL, /* a carton that is stepped as a sheet */
    TRACK_GRIPPER,
    TRACK_FILM
} track_kind;

static const char *const track_names[] = {"plane", "body", "carton", "shell", "gripper", "film"};

/* One object. In each frame it has a pose, and `rows` of `columns` numbers for its shape in its own frame. */
typedef struct track {
    track_kind kind;
    int object;
    const char *name;
    bool is_static;
    dn_shown_mesh mesh; /* as it begins; a gripper's vertices are its cups */
    vec3 sizes;         /* a carton's sides; or a cup's radius, that of its bellows, and its height */
    int waves;
    size_t rows;
    int columns;
    double *poses, *shapes;
    vec3 *scratch; /* for the whole surface */
    double *wet_outs;
} track;

struct dn_movie {
    DN_LIST(track) tracks;
    bool is_cut, is_thinned;
    size_t stride; /* steps between the even frames */
    int count, capacity, spare;
    double *times;
};

static dn_placement place_of(const dn_world *world, int object)
{
    return dn_object_placement(dn_object_at(world, object), world->dense);
}

static void read_surface(dn_context *context, const dn_world *world, int most, track *self)
{
    dn_surface_info info = {.size = sizeof info};
    dn_world_get_surface(world, self->object, &info, NULL, NULL);
    vec3 *vertices = DN_NEW(context, vec3, info.vertex_count);
    uint32_t *corners = DN_NEW(context, uint32_t, 3 * info.triangle_count);
    dn_world_get_surface(world, self->object, &info, (double *)vertices, corners);
    dn_transform frame = dn_transform_of(place_of(world, self->object));
    for (size_t i = 0; i < info.vertex_count; i++)
        vertices[i] = dn_to_local(&frame, vertices[i]);
    self->mesh = dn_thin_mesh(context,
                              (dn_shown_mesh){.vertices = vertices,
                                              .vertex_count = (int)info.vertex_count,
                                              .corners = corners,
                                              .triangle_count = (int)info.triangle_count},
                              most < MIN_TRIANGLES ? MIN_TRIANGLES : most);
    if (self->kind == TRACK_BODY) {
        self->kind = info.vertex_count == 0 ? TRACK_PLANE : TRACK_BODY;
        return;
    }
    dn_film_state film = {.size = sizeof film};
    bool is_sticky = dn_world_get_film(world, self->object, &film) && film.adhesive_area > 0;
    self->scratch = DN_NEW(context, vec3, info.vertex_count);
    self->wet_outs = is_sticky ? DN_NEW(context, double, info.vertex_count) : NULL;
    self->rows = (size_t)self->mesh.vertex_count;
    self->columns = 3 + is_sticky;
}

static void read_cups(dn_context *context, const dn_world *world, const dn_cups *cups, track *self)
{
    vec3 *places = DN_NEW(context, vec3, cups->count);
    dn_cup_state cup = {.size = sizeof cup};
    for (size_t i = 0; dn_world_get_cup(world, self->object, i, &cup); i++)
        places[i] = v3_load(cup.position);
    self->mesh = (dn_shown_mesh){.vertices = places, .vertex_count = cups->count};
    self->sizes = v3(cups->radius, sqrt(cups->def.bellows_area / DN_PI), cups->def.stroke + cups->radius);
    self->rows = (size_t)cups->count;
    self->columns = CUP_COLUMNS;
}

static track start_track(dn_context *context, const dn_world *world, int index, const int kinds[])
{
    const dn_object *object = dn_object_at(world, index);
    track self = {.object = index, .name = dn_format(context, "%s", object->name), .columns = 1};
    if (object->kind == DN_OBJECT_GRIPPER) {
        self.kind = TRACK_GRIPPER;
        read_cups(context, world, &object->gripper->cups, &self);
    } else if (object->kind == DN_OBJECT_BODY) {
        self.kind = TRACK_BODY;
        self.is_static = object->motion == DN_MOTION_STATIC;
        read_surface(context, world, MAX_TRIANGLES / kinds[DN_OBJECT_BODY], &self);
    } else if (object->kind == DN_OBJECT_FILM || object->meshed) {
        self.kind = object->meshed ? TRACK_SHELL : TRACK_FILM;
        read_surface(context, world, MAX_SHEET_TRIANGLES / (kinds[DN_OBJECT_FILM] + world->meshed_count),
                     &self);
    } else {
        self.kind = TRACK_CARTON;
        self.sizes = object->modes.sides;
        self.waves = object->modes.waves;
        self.rows = (size_t)object->modes.count;
    }
    return self;
}

static size_t frame_bytes(const track *self)
{
    return self->is_static
               ? 0
               : DN_PAGE_FINE * POSE_COLUMNS + DN_PAGE_COARSE * self->rows * (size_t)self->columns;
}

static void record_sheet(const track *self, const dn_world *world, dn_placement place, double *row)
{
    dn_transform frame = dn_transform_of(place);
    dn_world_get_surface(world, self->object, &(dn_surface_info){.size = sizeof(dn_surface_info)},
                         (double *)self->scratch, NULL);
    if (self->wet_outs)
        dn_world_get_wet_out(world, self->object, self->wet_outs);
    for (int i = 0; i < self->mesh.vertex_count; i++, row += self->columns) {
        int source = dn_source_of(self->mesh.vertex_sources, i);
        v3_store(row, dn_to_local(&frame, self->scratch[source]));
        if (self->wet_outs)
            row[3] = self->wet_outs[source];
    }
}

static void record_track(const track *self, const dn_world *world, size_t frame)
{
    dn_placement place = place_of(world, self->object);
    double *pose = self->poses + POSE_COLUMNS * frame,
           *row = self->shapes + self->rows * (size_t)self->columns * frame;
    v3_store(pose, place.position);
    pose[3] = place.rotation.w;
    v3_store(pose + 4, place.rotation.v);
    if (self->scratch)
        record_sheet(self, world, place, row);
    const dn_object *object = dn_object_at(world, self->object);
    for (int face = 0; self->kind == TRACK_CARTON && self->rows > 0 && face < DN_FACES; face++)
        dn_face_coordinates(&object->modes, world->dense, object->amplitudes, face,
                            row + face * object->modes.per_face);
    dn_cup_state cup = {.size = sizeof cup};
    for (size_t i = 0; dn_world_get_cup(world, self->object, i, &cup); i++, row += CUP_COLUMNS) {
        memcpy(row, cup.sectors, sizeof cup.sectors);
        memcpy(row + DN_SEAL_SECTORS, (double[]){cup.vacuum, cup.extension, cup.tilt[0], cup.tilt[1]},
               4 * sizeof *row);
    }
}

static void record(dn_movie *movie, const dn_world *world)
{
    double time = dn_world_time(world);
    if (movie->count == movie->capacity || (movie->count > 0 && movie->times[movie->count - 1] == time))
        return;
    for (const track *one = movie->tracks.items; one < movie->tracks.items + movie->tracks.count; one++)
        if (!one->is_static || movie->count == 0)
            record_track(one, world, (size_t)movie->count);
    movie->times[movie->count++] = time;
}

dn_movie *dn_movie_start(dn_context *context, const dn_world *world, size_t steps)
{
    dn_movie *movie = DN_NEW(context, dn_movie, 1);
    int count = (int)dn_world_object_count(world), kinds[DN_OBJECT_FILM + 1] = {0};
    for (int i = 0; i < count; i++)
        kinds[dn_object_at(world, i)->kind]++;
    size_t bytes = DN_PAGE_FINE;
    /* Films and grippers come last in a world, and matter most if there is not room for all. */
    for (int i = count - 1; i >= 0; i--) {
        track one = start_track(context, world, i, kinds);
        bool fits = bytes + frame_bytes(&one) <= MAX_FRAME_BYTES / FEWEST_FRAMES;
        movie->is_cut |= !fits;
        movie->is_thinned |= one.mesh.vertex_sources != NULL;
        if (!fits)
            continue;
        bytes += frame_bytes(&one);
        DN_PUSH(context, movie->tracks, one);
    }
    size_t most = MAX_FRAME_BYTES / bytes - 2, even = kinds[DN_OBJECT_GRIPPER] > 0 ? most * 2 / 3 : most;
    even = even < MAX_EVEN_FRAMES ? even : MAX_EVEN_FRAMES;
    movie->stride = steps > even ? (steps + even - 1) / even : 1;
    if (movie->stride > 1 && kinds[DN_OBJECT_GRIPPER] > 0)
        movie->spare = (int)(even / 2);
    movie->capacity = (int)(steps / movie->stride) + movie->spare + 2;
    movie->times = DN_NEW(context, double, movie->capacity);
    for (track *one = movie->tracks.items; one < movie->tracks.items + movie->tracks.count; one++) {
        size_t frames = one->is_static ? 1 : (size_t)movie->capacity;
        one->poses = DN_NEW(context, double, frames *POSE_COLUMNS);
        one->shapes = DN_NEW(context, double, frames * one->rows * (size_t)one->columns);
    }
    record(movie, world);
    return movie;
}

/* Taking hold and letting go earn no frames, or many picks would leave none for a peel. */
static bool is_peeling(const dn_movie *movie, const dn_world *world)
{
    dn_gripper_state tool = {.size = sizeof tool};
    dn_cup_state cup = {.size = sizeof cup};
    for (const track *one = movie->tracks.items; one < movie->tracks.items + movie->tracks.count; one++) {
        bool draws = dn_world_get_gripper(world, one->object, &tool) && tool.vacuum == DN_VACUUM_ON;
        for (size_t i = 0; draws && dn_world_get_cup(world, one->object, i, &cup); i++) {
            const double *last = one->shapes + ((size_t)(movie->count - 1) * one->rows + i) * CUP_COLUMNS;
            double loss = 0;
            for (int k = 0; k < DN_SEAL_SECTORS; k++)
                loss += dn_max(last[k] - cup.sectors[k], 0);
            if (loss > SEAL_LOSS * DN_SEAL_SECTORS)
                return true;
        }
    }
    return false;
}

void dn_movie_follow(dn_movie *movie, const dn_world *world, size_t step)
{
    bool is_even = step % movie->stride == 0;
    if (!is_even && (movie->spare == 0 || !is_peeling(movie, world)))
        return;
    movie->spare -= !is_even;
    record(movie, world);
}

void dn_movie_end(dn_movie *movie, const dn_world *world)
{
    record(movie, world);
}

static void put_track(dn_page *page, const track *self, size_t frames)
{
    dn_json_open(&page->json, NULL, '{');
    dn_json_string(&page->json, "kind", track_names[self->kind]);
    dn_page_text(page, "name", self->name);
    dn_json_numbers(&page->json, "sizes", self->sizes.at, 3);
    dn_json_number(&page->json, "waves", self->waves);
    dn_page_mesh(page, &self->mesh, DN_PAGE_FINE);
    dn_page_numbers(page, "poses", self->poses, self->is_static ? 1 : frames, POSE_COLUMNS, DN_PAGE_FINE);
    dn_json_number(&page->json, "columns", self->columns);
    dn_page_numbers(page, "shapes", self->shapes, frames * self->rows, self->columns, DN_PAGE_COARSE);
    dn_json_close(&page->json, '}');
}

void dn_page_movie(dn_page *page, dn_movie *movie, double origin)
{
    size_t frames = (size_t)movie->count;
    for (size_t i = 0; i < frames; i++)
        movie->times[i] -= origin;
    page->is_cut |= movie->is_cut;
    dn_json_open(&page->json, "movie", '{');
    dn_json_bool(&page->json, "thinned", movie->is_thinned);
    dn_page_numbers(page, "times", movie->times, frames, 1, DN_PAGE_FINE);
    dn_json_open(&page->json, "tracks", '[');
    for (const track *one = movie->tracks.items; one < movie->tracks.items + movie->tracks.count; one++)
        if (dn_page_has_room(page, frames * frame_bytes(one) + dn_shown_mesh_bytes(&one->mesh)))
            put_track(page, one, frames);
    dn_json_close(&page->json, ']');
    dn_json_close(&page->json, '}');
}
