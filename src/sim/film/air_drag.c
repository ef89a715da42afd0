/* The drag of still air on each triangle as on a flat plate, from the speeds at the start of the step. */
#include "sim/film/films.h"

#include <string.h>

void dn_air_drag(const dn_films *films, wide (*blocks)[3])
{
    const dn_sheet *sheet = &films->sheet;
    memset(blocks, 0, (size_t)sheet->vertex_count * sizeof *blocks);
    for (int i = 0; i < sheet->triangle_count; i++) {
        const int *corners = sheet->triangles[i];
        const dn_film_def *def = &dn_film_of(sheet, corners[0])->def;
        vec3 cross =
                 dn_triangle_cross(v3_of(films->positions[corners[0]]), v3_of(films->positions[corners[1]]),
                                   v3_of(films->positions[corners[2]])),
             velocity = v3_of(films->velocities[corners[0]] + films->velocities[corners[1]] +
                              films->velocities[corners[2]]);
        /* Half the density, a third of the area, and the mean of three velocities. */
        double twice_area = v3_length(cross) + 1e-100, scale = def->air_density / 36;
        double along = scale * twice_area * def->tangential_drag * v3_length(velocity),
               across = scale * def->normal_drag * fabs(v3_dot(velocity, cross));
        for (int k = 0; k < 3; k++) {
            wide column = wide_of(v3_mul_add(v3_scale(m3_identity().axis[k], along), cross,
                                             (across - along) * cross.at[k] / (twice_area * twice_area)));
            for (int corner = 0; corner < 3; corner++)
                blocks[corners[corner]][k] += column;
        }
    }
}
