/* An image reduced to what a pose is fitted to: the object's shape, its shading, and the paint on it. */
#ifndef DN_COLLIDERS_IMAGE_SILHOUETTE_H
#define DN_COLLIDERS_IMAGE_SILHOUETTE_H

#include "colliders/image/background.h"

/* Coordinates are in pixels, with z = 0. */
typedef struct dn_outline_point {
    vec3 at, outward;
} dn_outline_point;

/* It is cropped round the object. Paint hides whether the object is under it. */
typedef struct dn_silhouette {
    dn_mask bare, paint;
    uint8_t *brightness;
    float *distances; /* signed, negative on the bare object, and zero in paint or what may be shadow */
    DN_LIST(dn_outline_point) outline; /* where the bare object meets the background */
    double size;                       /* the longer side of the object and its paint, pixels */
    double principal[2];               /* the middle of the whole image */
} dn_silhouette;

enum {
    DN_MAX_SILHOUETTES = 2
};

/* Returns the number of silhouettes: none if the image shows no object, and two if it may have a shadow. */
int dn_read_silhouettes(dn_context *context, const dn_image *image,
                        dn_silhouette silhouettes[DN_MAX_SILHOUETTES]);

/* Interpolates the signed distance and its gradient bilinearly. The distance keeps growing beyond the
 * image. */
double dn_silhouette_distance(const dn_silhouette *silhouette, vec3 at, vec3 *gradient);

#endif
