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
    dn_put_format(out, DN_XML_PROLOGUE "<mujoco model=\"%s\">\n  <asset>\n", model);
    put_mesh(out, model, asset->slab.vertices ? &asset->slab : &asset->visual);
    for (int i = 0; i < asset->hull_count; i++)
        put_mesh(out, model, &asset->hulls[i]);
    dn_put_format(out, "  </asset>\n  <worldbody>\n    <body name=\"%s\"", model);
    if (asset->is_far)
        dn_put_xml_attribute(out, "pos", asset->origin.at, 3);
    dn_put(out, ">\n      <freejoint/>\n");
    put_inertial(out, asset);
    put_geom(out, model, &asset->visual, false);
    for (int i = 0; i < asset->hull_count; i++)
        put_geom(out, model, &asset->hulls[i], true);
    dn_put(out, "    </body>\n  </worldbody>\n</mujoco>\n");
}
