/* A pinhole or orthographic camera. Pixel (0, 0) is the centre of the top left pixel. */
#ifndef DN_COLLIDERS_PARTS_CAMERA_H
#define DN_COLLIDERS_PARTS_CAMERA_H

#include "core/math/mat3.h"

typedef struct dn_camera {
    mat3 axes;           /* right, down and forward */
    double shift[2];     /* of the origin, right of and below the optical axis */
    double scale;        /* pixels per unit, at the origin's depth */
    double perspective;  /* 1 / the origin's depth; 0 is orthographic */
    double principal[2]; /* the pixel on the optical axis */
} dn_camera;

/* Returns the column, the row, and a depth that is linear in screen space. */
static inline vec3 dn_camera_project(const dn_camera *camera, vec3 point)
{
    vec3 local = m3_mul_transposed(&camera->axes, point);
    double shrink = 1 / (1 + camera->perspective * local.z);
    return v3(camera->principal[0] + camera->scale * (local.x + camera->shift[0]) * shrink,
              camera->principal[1] + camera->scale * (local.y + camera->shift[1]) * shrink, local.z * shrink);
}

static inline vec3 dn_camera_unproject(const dn_camera *camera, vec3 pixel)
{
    double growth = 1 / (1 - camera->perspective * pixel.z);
    return m3_mul(&camera->axes,
                  v3((pixel.x - camera->principal[0]) * growth / camera->scale - camera->shift[0],
                     (pixel.y - camera->principal[1]) * growth / camera->scale - camera->shift[1],
                     pixel.z * growth));
}

/* Returns the unit direction of the ray through a pixel. */
static inline vec3 dn_camera_ray(const dn_camera *camera, double x, double y)
{
    return v3_normalize(
        v3_sub(dn_camera_unproject(camera, v3(x, y, 1e-3)), dn_camera_unproject(camera, v3(x, y, 0))));
}

/* Rotates the camera about the origin, by a rotation vector in model coordinates. */
static inline void dn_camera_orbit(dn_camera *camera, vec3 rotation_vector)
{
    double angle = v3_length(rotation_vector);
    vec3 part = v3_scale(v3_normalize(rotation_vector), sin(angle / 2));
    mat3 rotation = m3_from_quaternion((double[4]){cos(angle / 2), part.x, part.y, part.z});
    for (int i = 0; i < 3; i++)
        camera->axes.axis[i] = m3_mul(&rotation, camera->axes.axis[i]);
}

#endif
