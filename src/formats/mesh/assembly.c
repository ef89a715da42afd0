#include "formats/mesh/assembly.h"

#include "formats/mesh/limits.h"
#include "formats/mesh/text.h"

#include <string.h>

dn_affine dn_affine_compose(const dn_affine *outer, dn_affine inner)
{
    for (int i = 0; i < 4; i++)
        inner.columns[i] = dn_affine_apply(outer, inner.columns[i], i == 3);
    return inner;
}

dn_affine dn_affine_load(const double *numbers, int row_step, int column_step)
{
    dn_affine map;
    for (int column = 0; column < 4; column++)
        for (int row = 0; row < 3; row++)
            map.columns[column].at[row] = numbers[row * row_step + column * column_step];
    return map;
}

void dn_flip_winding(dn_soup_triangles *triangles, int first)
{
    for (int i = first; i < triangles->count; i++) {
        const uint32_t *corners = triangles->items[i].corners;
        triangles->items[i] = (dn_soup_triangle){{corners[0], corners[2], corners[1]}};
    }
}

dn_soup *dn_assembly_new_soup(dn_assembly *assembly)
{
    dn_soup *soup = DN_NEW(assembly->reader->context, dn_soup, 1);
    DN_PUSH(assembly->reader->context, assembly->soups, soup);
    return soup;
}

void dn_assembly_visit(dn_assembly *assembly, int depth)
{
    dn_check_nodes(assembly->reader, ++assembly->nodes, depth);
    dn_poll(assembly->reader->context);
}

void dn_assembly_add(dn_assembly *assembly, dn_instance instance)
{
    dn_reader *reader = assembly->reader;
    dn_check_triangle_count(reader, assembly->triangles += instance.soup->triangles.count);
    dn_check_vertex_count(reader, assembly->vertices += instance.soup->vertices.count);
    dn_check_nodes(reader, assembly->instances.count + 1, 0);
    DN_PUSH(reader->context, assembly->instances, instance);
}

static void copy_instance(dn_reader *reader, const dn_instance *instance)
{
    const dn_soup *soup = instance->soup;
    if (!instance->continues_part)
        dn_reader_start_object(reader, &reader->objects, instance->name,
                               strnlen(instance->name, DN_MAX_PART_NAME_BYTES));
    int base = reader->vertices.count, first = reader->triangles.count;
    for (int i = 0; i < soup->vertices.count; i++)
        DN_PUSH(reader->context, reader->vertices,
                dn_affine_apply(&instance->transform, soup->vertices.items[i], 1));
    for (int i = 0; i < soup->triangles.count; i++) {
        dn_soup_triangle triangle = soup->triangles.items[i];
        for (uint32_t *corner = triangle.corners; corner < triangle.corners + 3; corner++) {
            if (!dn_is_finite_point(reader->vertices.items[*corner + (uint32_t)base]))
                DN_REFUSE(reader,
                          "part \"%.100s\", vertex %u: non-finite coordinate; repair that vertex or the "
                          "part's transform",
                          instance->name, *corner);
            *corner += (uint32_t)base;
        }
        DN_PUSH(reader->context, reader->triangles, triangle);
    }
    if (dn_affine_mirrors(&instance->transform))
        dn_flip_winding(&reader->triangles, first);
}

void dn_assembly_finish(dn_assembly *assembly)
{
    dn_reader *reader = assembly->reader;
    DN_RESERVE(reader->context, reader->vertices, assembly->vertices);
    DN_RESERVE(reader->context, reader->triangles, assembly->triangles);
    for (int i = 0; i < assembly->instances.count; i++) {
        dn_poll(reader->context);
        copy_instance(reader, &assembly->instances.items[i]);
    }
    for (int i = 0; i < assembly->soups.count; i++) {
        dn_release(reader->context, assembly->soups.items[i]->vertices.items);
        dn_release(reader->context, assembly->soups.items[i]->triangles.items);
        dn_release(reader->context, assembly->soups.items[i]);
    }
    dn_release(reader->context, assembly->soups.items);
    dn_release(reader->context, assembly->instances.items);
}
