/* The three XML formats: MJCF, URDF and SDFormat. */
#include "io/asset.h"
#include "io/names.h"

#include <string.h>

#define PROLOGUE "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- " DN_MARK "; metres, kilograms, z up -->\n"
#define DRAKE_PREFIX "xmlns:drake=\"http://drake.mit.edu\""

/* MuJoCo refuses a moving body whose mass or moments are below 1e-15. */
static const double least_mujoco_inertia = 2e-15;

static const struct {
    const char *name;
    int row, column;
} tensor_entries[6] = {{"ixx", 0, 0}, {"ixy", 0, 1}, {"ixz", 0, 2},
                       {"iyy", 1, 1}, {"iyz", 1, 2}, {"izz", 2, 2}};

static void put_attribute(dn_writer *out, const char *name, const double *values, int count)
{
    dn_put_format(out, " %s=\"", name);
    dn_put_reals(out, values, count, " ");
    dn_put(out, "\"");
}

static void put_mjcf_inertial(dn_writer *out, const dn_asset *asset)
{
    vec3 centre = v3_sub(asset->inertia.centre, asset->origin);
    double mass = dn_max(asset->inertia.mass, least_mujoco_inertia), moments[3];
    for (int i = 0; i < 3; i++)
        moments[i] = dn_max(asset->inertia.moments[i], least_mujoco_inertia);
    dn_put(out, "      <inertial");
    put_attribute(out, "pos", centre.at, 3);
    put_attribute(out, "quat", asset->inertia.axes, 4);
    put_attribute(out, "mass", &mass, 1);
    put_attribute(out, "diaginertia", moments, 3);
    dn_put(out, "/>\n");
}

/* Names start with the model's, and no compiler setting is made, so that several can share a scene. */
void dn_put_mjcf(dn_writer *out, const dn_asset *asset)
{
    const char *model = dn_escape_xml(out->context, asset->label);
    dn_put_format(out, PROLOGUE "<mujoco model=\"%s\">\n  <asset>\n", model);
    /* As a shell, a flat or open mesh needs no volume. */
    dn_put_format(out, "    <mesh name=\"%s_visual\" file=\"%s\" inertia=\"shell\"/>\n", model,
                  asset->visual.engine_file);
    for (int i = 0; i < asset->hull_count; i++)
        dn_put_format(out, "    <mesh name=\"%s_%s\" file=\"%s\"/>\n", model,
                      dn_escape_xml(out->context, asset->hulls[i].label), asset->hulls[i].engine_file);
    dn_put_format(out, "  </asset>\n  <worldbody>\n    <body name=\"%s\"", model);
    if (asset->is_far)
        put_attribute(out, "pos", asset->origin.at, 3);
    dn_put(out, ">\n      <freejoint/>\n");
    put_mjcf_inertial(out, asset);
    dn_put_format(out,
                  "      <geom name=\"%s_visual\" type=\"mesh\" mesh=\"%s_visual\" group=\"2\" contype=\"0\" "
                  "conaffinity=\"0\" density=\"0\"/>\n",
                  model, model);
    for (int i = 0; i < asset->hull_count; i++) {
        const char *hull = dn_escape_xml(out->context, asset->hulls[i].label);
        dn_put_format(out, "      <geom name=\"%s_%s\" type=\"mesh\" mesh=\"%s_%s\" group=\"3\"/>\n", model,
                      hull, model, hull);
    }
    dn_put(out, "    </body>\n  </worldbody>\n</mujoco>\n");
}

static void put_urdf_origin(dn_writer *out, vec3 position)
{
    dn_put(out, "      <origin");
    put_attribute(out, "xyz", position.at, 3);
    dn_put(out, " rpy=\"0 0 0\"/>\n");
}

/* A URDF's root link has no pose, so each shape carries the origin. */
static void put_urdf_shape(dn_writer *out, const dn_asset *asset, const dn_asset_shape *shape, bool is_hull)
{
    const char *element = is_hull ? "collision" : "visual";
    dn_put_format(out, "    <%s name=\"%s\">\n", element, dn_escape_xml(out->context, shape->label));
    if (asset->is_far)
        put_urdf_origin(out, asset->origin);
    dn_put_format(out, "      <geometry><mesh filename=\"%s\"%s</geometry>\n    </%s>\n", shape->engine_file,
                  is_hull ? "><drake:declare_convex/></mesh>" : "/>", element);
}

void dn_put_urdf(dn_writer *out, const dn_asset *asset)
{
    const char *model = dn_escape_xml(out->context, asset->label);
    dn_put_format(out,
                  PROLOGUE "<robot name=\"%s\" " DRAKE_PREFIX ">\n  <link name=\"%s\">\n    <inertial>\n",
                  model, model);
    put_urdf_origin(out, asset->inertia.centre);
    dn_put(out, "      <mass");
    put_attribute(out, "value", &asset->inertia.mass, 1);
    dn_put(out, "/>\n      <inertia");
    for (int i = 0; i < 6; i++)
        put_attribute(out, tensor_entries[i].name,
                      &asset->inertia.tensor[tensor_entries[i].row][tensor_entries[i].column], 1);
    dn_put(out, "/>\n    </inertial>\n");
    put_urdf_shape(out, asset, &asset->visual, false);
    for (int i = 0; i < asset->hull_count; i++)
        put_urdf_shape(out, asset, &asset->hulls[i], true);
    dn_put(out, "  </link>\n</robot>\n");
}

/* SDFormat reserves "::" for nesting, and names that start and end with "__". */
static const char *sdf_name(dn_context *context, const char *label)
{
    char *name = dn_escape_xml(context, label);
    for (char *colons = strstr(name, "::"); colons; colons = strstr(colons, "::"))
        colons[1] = '_';
    return strncmp(name, "__", 2) == 0 ? name + strspn(name, "_") - 1 : name;
}

static void put_sdf_pose(dn_writer *out, int indent, vec3 position)
{
    dn_put_format(out, "%*s<pose>", indent, "");
    dn_put_reals(out, position.at, 3, " ");
    dn_put(out, " 0 0 0</pose>\n");
}

static void put_sdf_number(dn_writer *out, int indent, const char *element, double value)
{
    dn_put_format(out, "%*s<%s>", indent, "", element);
    dn_put_reals(out, &value, 1, "");
    dn_put_format(out, "</%s>\n", element);
}

/* With optimization="convex_hull", Gazebo would put the hull through V-HACD, which cuts into it. */
static void put_sdf_shape(dn_writer *out, const dn_asset_shape *shape, bool is_hull)
{
    const char *element = is_hull ? "collision" : "visual";
    dn_put_format(out, "      <%s name=\"%s\">\n", element, sdf_name(out->context, shape->label));
    dn_put_format(out, "        <geometry><mesh><uri>%s</uri>%s</mesh></geometry>\n      </%s>\n",
                  shape->engine_file, is_hull ? "<drake:declare_convex/>" : "", element);
}

void dn_put_sdf(dn_writer *out, const dn_asset *asset)
{
    const char *model = sdf_name(out->context, asset->label);
    dn_put_format(out, PROLOGUE "<sdf version=\"1.7\" " DRAKE_PREFIX ">\n  <model name=\"%s\">\n", model);
    dn_put_format(out, "    <link name=\"%s\">\n", model);
    if (asset->is_far)
        put_sdf_pose(out, 6, asset->origin);
    dn_put(out, "      <inertial>\n");
    put_sdf_pose(out, 8, v3_sub(asset->inertia.centre, asset->origin));
    put_sdf_number(out, 8, "mass", asset->inertia.mass);
    dn_put(out, "        <inertia>\n");
    for (int i = 0; i < 6; i++)
        put_sdf_number(out, 10, tensor_entries[i].name,
                       asset->inertia.tensor[tensor_entries[i].row][tensor_entries[i].column]);
    dn_put(out, "        </inertia>\n      </inertial>\n");
    put_sdf_shape(out, &asset->visual, false);
    for (int i = 0; i < asset->hull_count; i++)
        put_sdf_shape(out, &asset->hulls[i], true);
    dn_put(out, "    </link>\n  </model>\n</sdf>\n");
}
