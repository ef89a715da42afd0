#include "formats/export/mjcf.h"

#include "formats/export/urdf_sdf.h"
#include "formats/text/names.h"

/* MuJoCo refuses a moving body whose mass or moments are below 1e-15. */
static const double min_inertia = 2e-15;

/* MuJoCo 3.2 refuses a maxhullvert of -1, which stands for no limit. */
static void put_mesh(dn_writer *out, const char *model, const dn_asset_shape *shape)
{
    dn_put_format(
        out,
        "    <mesh name=\"%s_%s\" file=\"%s\" scale=\"1 1 1\" inertia=\"legacy\" maxhullvert=\"1000000\"/>\n",
        model, dn_escape_xml(out->context, shape->label), shape->engine_file);
}

static void put_inertial(dn_writer *out, const dn_asset *asset)
{
    vec3 centre = v3_sub(asset->inertia.centre, asset->origin);
    double mass = dn_max(asset->inertia.mass, min_inertia), moments[3];
    for (int i = 0; i < 3; i++)
        moments[i] = dn_max(asset->inertia.moments[i], min_inertia);
    dn_put(out, "      <inertial");
    dn_put_xml_attribute(out, "pos", centre.at, 3);
    dn_put_xml_attribute(out, "quat", asset->inertia.axes, 4);
    dn_put_xml_attribute(out, "mass", &mass, 1);
    dn_put_xml_attribute(out, "diaginertia", moments, 3);
    dn_put(out, "/>\n");
}

/* A quat would lose to a default's euler, and an euler would depend on the scene's compiler settings. */
static void put_primitive(dn_writer *out, const dn_primitive *primitive, vec3 origin)
{
    vec3 size = dn_primitive_is_round(primitive) ? v3(primitive->half.x, dn_primitive_core(primitive), 0)
                                                 : primitive->half;
    mat3 axes = q_axes(primitive->pose.rotation);
    vec3 position = v3_sub(primitive->pose.position, origin), x = axes.axis[0], y = axes.axis[1];
    dn_put_xml_attribute(out, "size", size.at, 3);
    dn_put_xml_attribute(out, "pos", position.at, 3);
    dn_put_xml_attribute(out, "xyaxes", (double[]){x.x, x.y, x.z, y.x, y.y, y.z}, 6);
}

/* Where no geom has mass, inertiafromgeom="true" leaves the inertial alone. A default's euler would win over
 * a quat, but euler wins over any default. */
static void put_geom(dn_writer *out, const char *model, const dn_asset *asset, const dn_asset_shape *shape)
{
    const char *name = dn_escape_xml(out->context, shape->label);
    bool is_hull = shape != &asset->visual;
    dn_put_format(out, "      <geom name=\"%s_%s\"", model, name);
    if (shape->primitive.kind == DN_HULL_MESH) {
        dn_put_format(out, " type=\"mesh\" mesh=\"%s_%s\" pos=\"0 0 0\" euler=\"0 0 0\"", model, name);
    } else {
        dn_put_format(out, " type=\"%s\"", dn_hull_kind_names[shape->primitive.kind]);
        put_primitive(out, &shape->primitive, asset->origin);
    }
    dn_put_format(
        out,
        "\n            group=\"%d\" contype=\"%d\" conaffinity=\"%d\" mass=\"0\" shellinertia=\"false\" "
        "margin=\"0\" gap=\"0\"/>\n",
        is_hull ? 3 : 2, is_hull, is_hull);
}

/* Names start with the model's, and no compiler setting is made, so that several can share a scene. */
void dn_put_mjcf(dn_writer *out, const dn_asset *asset)
{
    const char *model = dn_escape_xml(out->context, asset->label);
    dn_put_format(out, DN_XML_PROLOGUE "<mujoco model=\"%s\">\n  <asset>\n", model);
    put_mesh(out, model, asset->slab.vertices ? &asset->slab : &asset->visual);
    for (int i = 0; i < asset->hull_count; i++)
        if (asset->hulls[i].primitive.kind == DN_HULL_MESH)
            put_mesh(out, model, &asset->hulls[i]);
    dn_put_format(out, "  </asset>\n  <worldbody>\n    <body name=\"%s\"", model);
    if (asset->is_far)
        dn_put_xml_attribute(out, "pos", asset->origin.at, 3);
    dn_put(out, ">\n      <freejoint/>\n");
    put_inertial(out, asset);
    put_geom(out, model, asset, &asset->visual);
    for (int i = 0; i < asset->hull_count; i++)
        put_geom(out, model, asset, &asset->hulls[i]);
    dn_put(out, "    </body>\n  </worldbody>\n</mujoco>\n");
}
