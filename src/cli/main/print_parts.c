#include "cli/main/print_parts.h"

#include "formats/text/names.h"

#include <stdio.h>

enum {
    MAX_NAMES_PRINTED = 30
};

static const char *size_text(dn_context *context, vec3 size)
{
    return dn_format(context, "%.1f x %.1f x %.1f", 1e3 * size.x, 1e3 * size.y, 1e3 * size.z);
}

static const char *place_text(dn_context *context, vec3 place)
{
    for (int i = 0; i < 3; i++)
        place.at[i] = round(1e3 * place.at[i]) + 0.0;
    return dn_format(context, "(%.0f, %.0f, %.0f)", place.x, place.y, place.z);
}

static void print_part(dn_context *context, const dn_numbered_part *numbered)
{
    const dn_part *part = numbered->part;
    const dn_opening *opening = &part->opening;
    printf("%3d  %-16s %-23s ", numbered->number, numbered->region, size_text(context, part->size));
    if (opening->width > 0)
        printf("%-19s %.1f x %.1f, %.1f deep%s\n", place_text(context, part->centre), 1e3 * opening->width,
               1e3 * opening->length, 1e3 * opening->depth, opening->through ? ", through" : "");
    else
        printf("%s\n", place_text(context, part->centre));
}

void print_parts(dn_context *context, const dn_part_listing *self, const char *folder)
{
    const dn_mesh *mesh = self->file.mesh;
    int found = self->catalogue.parts.count, named = 0;
    printf("%s: %s mm, %d part%s found\n", dn_name_as_label(context, self->path),
           size_text(context, dn_aabb_sides(mesh->box)), found, found == 1 ? "" : "s");
    if (found > 0)
        printf("\n%3s  %-16s %-23s %-19s %s\n", "", "part", "size, mm", "centre, mm", "opening, mm");
    for (int i = 0; i < found; i++)
        print_part(context, &self->catalogue.parts.items[i]);
    for (int i = 0; i < mesh->part_count; i++)
        if (dn_is_named_part(self, i) && named++ < MAX_NAMES_PRINTED)
            printf("%s     %-16s %-23s %s\n", named == 1 ? "\nNamed in the file:\n" : "",
                   dn_name_as_label(context, mesh->part_names[i]),
                   size_text(context, dn_aabb_sides(self->named_boxes[i])),
                   place_text(context, dn_aabb_centre(self->named_boxes[i])));
    if (named > MAX_NAMES_PRINTED)
        printf("     and %d more, which --json lists\n", named - MAX_NAMES_PRINTED);
    if (found + named > 0)
        printf("\nIn a task file: \"region\": {\"part\": \"%s\"}. A * matches any letters.\n",
               found > 0 ? self->catalogue.parts.items[0].region : "NAME");
    if (folder)
        printf("Wrote report.html, parts.json and %d numbered pictures, in views/, to %s\n",
               self->catalogue.view_count, folder);
}
