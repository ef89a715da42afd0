/* MJCF that any host model can include. The meshes are inline, since the host's meshdir and strippath would
 * redirect a path, and each element states whatever a host's defaults could change in its shape or mass. */
#include "io/asset.h"
#include "io/names.h"
#include "math/mat3.h"

/* MuJoCo refuses a moving body whose mass or moments are below 1e-15. */
static const double least_inertia = 2e-15;

/* It also refuses a mesh of less than 1e-15 m3, unless marked as a shell, which 3.2 does not know. */
static const double least_thickness = 1e-5;       /* m */
static const double least_thickness_share = 1e-4; /* of the longest side */

/* A flat shape gains a back, a little way off. */
static dn_asset_shape with_volume(dn_context *context, dn_asset_shape shape)
{
    size_t count = shape.vertex_count, corner_count = 3 * shape.triangle_count;
    double side = dn_box_longest_side(dn_box_of(shape.vertices, (int)count));
    double thickness = dn_max(least_thickness, least_thickness_share * side);
    vec3 normal = dn_principal_axes(shape.vertices, (int)count).axis[2];
    for (size_t i = 0; i < count; i++)
        if (fabs(v3_dot(normal, v3_sub(shape.vertices[i], shape.vertices[0]))) > thickness / 2)
            return shape;
    vec3 *vertices = DN_NEW(context, vec3, 2 * count);
    for (size_t i = 0; i < count; i++) {
        vertices[i] = shape.vertices[i];
        vertices[count + i] = v3_step(shape.vertices[i], normal, thickness);
    }
    uint32_t *corners = DN_NEW(context, uint32_t, 2 * corner_count);
    for (size_t i = 0; i < corner_count; i++) {
        corners[i] = shape.triangles[i];
        corners[2 * corner_count - 1 - i] = (uint32_t)count + shape.triangles[i];
    }
    shape.vertices = vertices;
    shape.vertex_count *= 2;
    shape.triangles = corners;
    shape.triangle_count *= 2;
    return shape;
}

/* MuJoCo 3.2 refuses a maxhullvert of -1, which stands for no limit. */
static void put_mesh(dn_writer *out, const char *model, const dn_asset_shape *shape, vec3 origin)
{
    dn_put_format(out,
                  "    <mesh name=\"%s_%s\" scale=\"1 1 1\" inertia=\"legacy\" maxhullvert=\"1000000\"\n"
                  "          vertex=\"",
                  model, dn_escape_xml(out->context, shape->label));
    for (size_t i = 0; i < shape->vertex_count; i++) {
        vec3 vertex = v3_sub(shape->vertices[i], origin);
        dn_put(out, i > 0 ? " " : "");
        dn_put_floats(out, vertex.at, 3, " ");
    }
    dn_put(out, "\"\n          face=\"");
    dn_put_counts(out, shape->triangles, 3 * shape->triangle_count, " ");
    dn_put(out, "\"/>\n");
}

static void put_inertial(dn_writer *out, const dn_asset *asset)
{
    vec3 centre = v3_sub(asset->inertia.centre, asset->origin);
    double mass = dn_max(asset->inertia.mass, least_inertia), moments[3];
    for (int i = 0; i < 3; i++)
        moments[i] = dn_max(asset->inertia.moments[i], least_inertia);
    dn_put(out, "      <inertial");
    dn_put_xml_attribute(out, "pos", centre.at, 3);
    dn_put_xml_attribute(out, "quat", asset->inertia.axes, 4);
    dn_put_xml_attribute(out, "mass", &mass, 1);
    dn_put_xml_attribute(out, "diaginertia", moments, 3);
    dn_put(out, "/>\n");
}

/* Where no geom has mass, inertiafromgeom="true" leaves the inertial alone. A default's euler would win over
 * a quat, but euler wins over any default. */
static void put_geom(dn_writer *out, const char *model, const dn_asset_shape *shape, bool is_hull)
{
    const char *name = dn_escape_xml(out->context, shape->label);
    dn_put_format(out,
                  "      <geom name=\"%s_%s\" type=\"mesh\" mesh=\"%s_%s\" group=\"%d\" contype=\"%d\" "
                  "conaffinity=\"%d\"\n"
                  "            mass=\"0\" shellinertia=\"false\" pos=\"0 0 0\" euler=\"0 0 0\" margin=\"0\" "
                  "gap=\"0\"/>\n",
                  model, name, model, name, is_hull ? 3 : 2, is_hull, is_hull);
}

/* Names start with the model's, and no compiler setting is made, so that several can share a scene. */
void dn_put_mjcf(dn_writer *out, const dn_asset *asset)
{
    const char *model = dn_escape_xml(out->context, asset->label);
    dn_put_format(out, DN_XML_PROLOGUE "<mujoco model=\"%s\">\n  <worldbody>\n    <body name=\"%s\"", model,
                  model);
    if (asset->is_far)
        dn_put_xml_attribute(out, "pos", asset->origin.at, 3);
    dn_put(out, ">\n      <freejoint/>\n");
    put_inertial(out, asset);
    put_geom(out, model, &asset->visual, false);
    for (int i = 0; i < asset->hull_count; i++)
        put_geom(out, model, &asset->hulls[i], true);
    dn_put(out, "    </body>\n  </worldbody>\n  <asset>\n");
    dn_asset_shape visual = with_volume(out->context, asset->visual);
    put_mesh(out, model, &visual, asset->origin);
    for (int i = 0; i < asset->hull_count; i++)
        put_mesh(out, model, &asset->hulls[i], asset->origin);
    dn_put(out, "  </asset>\n</mujoco>\n");
}
