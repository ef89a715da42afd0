#include "report/parts_file.h"

#include "formats/text/json_out.h"

enum {
    PARTS_VERSION = 1
};

const char *dn_view_file(dn_context *context, const char *name)
{
    return dn_format(context, "views/%s.png", name);
}

/* To six decimals, which for a length is a micrometre. */
static void put_vector(dn_json_out *json, const char *key, vec3 value)
{
    for (int i = 0; i < 3; i++)
        value.at[i] = round(value.at[i] * 1e6) / 1e6;
    dn_json_numbers(json, key, value.at, 3);
}

static void put_opening(dn_json_out *json, const dn_opening *opening)
{
    dn_json_open(json, "opening", '{');
    put_vector(json, "mouth", opening->mouth);
    put_vector(json, "along", opening->along);
    dn_json_number(json, "width", round(opening->width * 1e6) / 1e6);
    dn_json_number(json, "length", round(opening->length * 1e6) / 1e6);
    dn_json_number(json, "depth", round(opening->depth * 1e6) / 1e6);
    dn_json_bool(json, "through", opening->through);
    dn_json_close(json, '}');
}

static void put_part(dn_context *context, dn_json_out *json, const dn_numbered_part *numbered)
{
    const dn_part *part = numbered->part;
    vec3 colour = numbered->colour;
    dn_json_open(json, NULL, '{');
    dn_json_number(json, "number", numbered->number);
    dn_json_string(json, "name", part->name);
    dn_json_string(json, "kind", dn_part_kind_name(part->kind));
    dn_json_string(json, "region", numbered->region);
    dn_json_string(json, "colour",
                   dn_format(context, "#%02x%02x%02x", (int)colour.x, (int)colour.y, (int)colour.z));
    dn_json_number(json, "triangles", part->triangles.count);
    put_vector(json, "centre", part->centre);
    put_vector(json, "size", part->size);
    dn_json_open(json, "axes", '[');
    for (int i = 0; i < 3; i++)
        put_vector(json, NULL, part->axes.axis[i]);
    dn_json_close(json, ']');
    put_vector(json, "direction", part->direction);
    if (part->opening.width > 0)
        put_opening(json, &part->opening);
    dn_json_close(json, '}');
}

static void put_view(dn_context *context, dn_json_out *json, const dn_part_view *view)
{
    dn_json_open(json, NULL, '{');
    dn_json_string(json, "file", dn_view_file(context, view->name));
    put_vector(json, "from", view->from);
    dn_json_open(json, "labels", '[');
    for (int i = 0; i < view->labels.count; i++) {
        const dn_view_label *label = &view->labels.items[i];
        dn_json_open(json, NULL, '{');
        dn_json_number(json, "number", label->number);
        dn_json_numbers(json, "pixel", (double[2]){label->x, label->y}, 2);
        dn_json_close(json, '}');
    }
    dn_json_close(json, ']');
    dn_json_close(json, '}');
}

bool dn_is_named_part(const dn_part_listing *self, int part)
{
    return *self->file.mesh->part_names[part] &&
           self->named_boxes[part].low.x <= self->named_boxes[part].high.x;
}

void dn_put_part_listing(dn_writer *writer, const dn_part_listing *self)
{
    dn_context *context = writer->context;
    const dn_mesh *mesh = self->file.mesh;
    dn_json_out json = {.writer = writer};
    dn_json_open_file(&json, PARTS_VERSION);
    dn_json_open(&json, "mesh", '{');
    dn_json_string(&json, "path", self->path);
    dn_json_number(&json, "metres_per_unit", self->file.unit);
    dn_json_number(&json, "triangles", mesh->triangle_count);
    put_vector(&json, "low", mesh->box.low);
    put_vector(&json, "high", mesh->box.high);
    dn_json_close(&json, '}');
    dn_json_open(&json, "parts", '[');
    for (int i = 0; i < self->catalogue.parts.count; i++)
        put_part(context, &json, &self->catalogue.parts.items[i]);
    dn_json_close(&json, ']');
    dn_json_open(&json, "file_parts", '[');
    for (int i = 0; i < mesh->part_count; i++) {
        if (!dn_is_named_part(self, i))
            continue;
        dn_json_open(&json, NULL, '{');
        dn_json_string(&json, "name", mesh->part_names[i]);
        put_vector(&json, "low", self->named_boxes[i].low);
        put_vector(&json, "high", self->named_boxes[i].high);
        dn_json_close(&json, '}');
    }
    dn_json_close(&json, ']');
    dn_json_open(&json, "views", '[');
    for (int i = 0; i < self->catalogue.view_count; i++)
        put_view(context, &json, &self->catalogue.views[i]);
    dn_json_close(&json, ']');
    dn_json_strings(&json, "warnings", self->file.warnings, (int)self->file.warning_count);
    dn_json_close(&json, '}');
}
