/* Makes a collider for a mesh file, within 1 mm.
 *
 *     cc collide.c $(pkg-config --cflags --libs dunnage-tools) -o collide
 *     ./collide part.obj
 *
 * A program that has its own arrays calls dn_mesh_create instead, and needs only `dunnage`. */
#include <dunnage/collider.h>
#include <dunnage/mesh_file.h>

#include <stdio.h>

static void print_collider(const dn_collider *collider, const dn_grade *grade)
{
    printf("%zu hulls, excess %.3f mm, missing %.3f mm\n", dn_collider_hull_count(collider),
           1000 * grade->excess, 1000 * grade->missing);
    for (size_t i = 0; i < dn_collider_hull_count(collider); i++) {
        dn_hull_info hull = {.size = sizeof hull};
        dn_collider_get_hull(collider, i, &hull);
        printf("hull %zu: %zu vertices, %.1f cm3\n", i, hull.vertex_count, 1e6 * hull.volume);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: collide MESH\n");
        return 2;
    }
    dn_error error;
    dn_mesh_file *file;
    if (dn_mesh_file_read(argv[1], NULL, NULL, &file, &error) != DN_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    dn_mesh_file_info input = {.size = sizeof input};
    dn_mesh_file_get_info(file, &input);
    for (size_t i = 0; i < input.warning_count; i++)
        fprintf(stderr, "warning: %s\n", input.warnings[i]);

    dn_collide_def def;
    dn_collide_def_init(&def, sizeof def);
    def.tolerance = 0.001;

    dn_collider *collider;
    dn_grade grade = {.size = sizeof grade};
    dn_status status = dn_collide(input.mesh, &def, NULL, &collider, &grade, &error);
    dn_mesh_file_destroy(file);
    if (status != DN_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    print_collider(collider, &grade);
    dn_collider_destroy(collider);
    return grade.passed ? 0 : 1;
}
