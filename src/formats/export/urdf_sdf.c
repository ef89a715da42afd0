#include "formats/export/urdf_sdf.h"

#include "formats/text/names.h"

#include <string.h>

#define DRAKE_PREFIX "xmlns:drake=\"http://drake.mit.edu\""

/* MuJoCo refuses a URDF with a principal moment below 1e-14 kg m2. */
static const double min_urdf_moment = 2e-14;

static const struct {
    const char *name;
    int row, column;
} tensor_entries[6] = {{"ixx", 0, 0}, {"ixy", 0, 1}, {"ixz", 0, 2},
                       {"iyy", 1, 1}, {"iyz", 1, 2}, {"izz", 2, 2}};

void dn_put_xml_attribute(dn_writer *out, const char *name, const double *values, int count)
{
    dn_put_format(out, " %s=\"", name);
    dn_put_reals(out, values, count, " ");
    dn_put(out, "\"");
}

static const quat unrotated = {.w = 1};

/* Roll, pitch and yaw about the fixed axes, rad. */
static vec3 angles_of(quat rotation)
{
    mat3 axes = q_axes(rotation);
    return v3_add(v3_scale(m3_to_degrees(&axes), DN_PI / 180), v3(0, 0, 0)); /* the sum clears a -0 */
}

static void put_urdf_origin(dn_writer *out, vec3 position, quat rotation)
{
    vec3 angles = angles_of(rotation);
    dn_put(out, "      <origin");
    dn_put_xml_attribute(out, "xyz", position.at, 3);
    dn_put_xml_attribute(out, "rpy", angles.at, 3);
    dn_put(out, "/>\n");
}

/* URDF has no capsule, so one is a cylinder and two spheres. */
static void put_urdf_primitive(dn_writer *out, const char *name, const dn_primitive *primitive)
{
    bool is_rod = primitive->kind == DN_HULL_CYLINDER || primitive->kind == DN_HULL_CAPSULE;
    vec3 sides = v3_scale(primitive->half, 2);
    dn_put_format(out, "    <collision name=\"%s\">\n", name);
    put_urdf_origin(out, primitive->pose.position, primitive->pose.rotation);
    dn_put_format(out, "      <geometry><%s",
                  dn_hull_kind_names[is_rod ? DN_HULL_CYLINDER : primitive->kind]);
    if (primitive->kind == DN_HULL_BOX)
        dn_put_xml_attribute(out, "size", sides.at, 3);
    else
        dn_put_xml_attribute(out, "radius", &primitive->half.x, 1);
    if (is_rod)
        dn_put_xml_attribute(out, "length", &(double){2 * dn_primitive_core(primitive)}, 1);
    dn_put(out, "/></geometry>\n    </collision>\n");
    for (int end = 0; primitive->kind == DN_HULL_CAPSULE && end < 2; end++) {
        vec3 offset =
            q_rotate(primitive->pose.rotation, v3(0, 0, (2 * end - 1) * dn_primitive_core(primitive)));
        put_urdf_primitive(out, dn_format(out->context, "%s_end%d", name, end),
                           &(dn_primitive){DN_HULL_SPHERE,
                                           primitive->half,
                                           {v3_add(primitive->pose.position, offset), unrotated}});
    }
}

/* A URDF's root link has no pose, so each shape carries the origin. */
static void put_urdf_shape(dn_writer *out, const dn_asset *asset, const dn_asset_shape *shape, bool is_hull)
{
    if (shape->primitive.kind != DN_HULL_MESH) {
        put_urdf_primitive(out, dn_escape_xml(out->context, shape->label), &shape->primitive);
        return;
    }
    const char *element = is_hull ? "collision" : "visual";
    dn_put_format(out, "    <%s name=\"%s\">\n", element, dn_escape_xml(out->context, shape->label));
    if (asset->is_far)
        put_urdf_origin(out, asset->origin, unrotated);
    dn_put_format(out, "      <geometry><mesh filename=\"%s\"%s</geometry>\n    </%s>\n", shape->engine_file,
                  is_hull ? "><drake:declare_convex/></mesh>" : "/>", element);
}

void dn_put_urdf(dn_writer *out, const dn_asset *asset)
{
    const char *model = dn_escape_xml(out->context, asset->label);
    dn_put_format(
        out, DN_XML_PROLOGUE "<robot name=\"%s\" " DRAKE_PREFIX ">\n  <link name=\"%s\">\n    <inertial>\n",
        model, model);
    put_urdf_origin(out, asset->inertia.centre, unrotated);
    dn_put(out, "      <mass");
    dn_put_xml_attribute(out, "value", &asset->inertia.mass, 1);
    dn_put(out, "/>\n      <inertia");
    const double *moments = asset->inertia.moments;
    double lift = dn_max(0, min_urdf_moment - dn_min(moments[0], dn_min(moments[1], moments[2])));
    for (int i = 0; i < 6; i++) {
        int row = tensor_entries[i].row, column = tensor_entries[i].column;
        double entry = asset->inertia.tensor[row][column] + (row == column ? lift : 0);
        dn_put_xml_attribute(out, tensor_entries[i].name, &entry, 1);
    }
    dn_put(out, "/>\n    </inertial>\n");
    put_urdf_shape(out, asset, &asset->visual, false);
    for (int i = 0; i < asset->hull_count; i++)
        put_urdf_shape(out, asset, &asset->hulls[i], true);
    /* Before 3.7, MuJoCo drops the folder from a URDF's paths unless told not to. */
    dn_put(out, "  </link>\n  <mujoco><compiler strippath=\"false\"/></mujoco>\n</robot>\n");
}

/* SDFormat reserves "::" for nesting, and names that start and end with "__". */
static const char *sdf_name(dn_context *context, const char *label)
{
    char *name = dn_escape_xml(context, label);
    for (char *colons = strstr(name, "::"); colons; colons = strstr(colons, "::"))
        colons[1] = '_';
    return strncmp(name, "__", 2) == 0 ? name + strspn(name, "_") - 1 : name;
}

static void put_sdf_pose(dn_writer *out, int indent, vec3 position, quat rotation)
{
    vec3 angles = angles_of(rotation);
    dn_put_format(out, "%*s<pose>", indent, "");
    dn_put_reals(out, position.at, 3, " ");
    dn_put(out, " ");
    dn_put_reals(out, angles.at, 3, " ");
    dn_put(out, "</pose>\n");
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

static void put_sdf_primitive(dn_writer *out, const dn_asset_shape *shape, vec3 origin)
{
    const dn_primitive *primitive = &shape->primitive;
    const char *kind = dn_hull_kind_names[primitive->kind];
    dn_put_format(out, "      <collision name=\"%s\">\n", sdf_name(out->context, shape->label));
    put_sdf_pose(out, 8, v3_sub(primitive->pose.position, origin), primitive->pose.rotation);
    dn_put_format(out, "        <geometry><%s>\n", kind);
    if (primitive->kind == DN_HULL_BOX) {
        vec3 sides = v3_scale(primitive->half, 2);
        dn_put(out, "          <size>");
        dn_put_reals(out, sides.at, 3, " ");
        dn_put(out, "</size>\n");
    } else {
        put_sdf_number(out, 10, "radius", primitive->half.x);
    }
    if (primitive->kind == DN_HULL_CYLINDER || primitive->kind == DN_HULL_CAPSULE)
        put_sdf_number(out, 10, "length", 2 * dn_primitive_core(primitive));
    dn_put_format(out, "        </%s></geometry>\n      </collision>\n", kind);
}

void dn_put_sdf(dn_writer *out, const dn_asset *asset)
{
    bool has_capsule = false; /* which came with version 1.8 */
    for (int i = 0; i < asset->hull_count; i++)
        has_capsule |= asset->hulls[i].primitive.kind == DN_HULL_CAPSULE;
    const char *model = sdf_name(out->context, asset->label);
    dn_put_format(out, DN_XML_PROLOGUE "<sdf version=\"%s\" " DRAKE_PREFIX ">\n  <model name=\"%s\">\n",
                  has_capsule ? "1.8" : "1.7", model);
    dn_put_format(out, "    <link name=\"%s\">\n", model);
    if (asset->is_far)
        put_sdf_pose(out, 6, asset->origin, unrotated);
    dn_put(out, "      <inertial>\n");
    put_sdf_pose(out, 8, v3_sub(asset->inertia.centre, asset->origin), unrotated);
    put_sdf_number(out, 8, "mass", asset->inertia.mass);
    dn_put(out, "        <inertia>\n");
    for (int i = 0; i < 6; i++)
        put_sdf_number(out, 10, tensor_entries[i].name,
                       asset->inertia.tensor[tensor_entries[i].row][tensor_entries[i].column]);
    dn_put(out, "        </inertia>\n      </inertial>\n");
    put_sdf_shape(out, &asset->visual, false);
    for (int i = 0; i < asset->hull_count; i++) {
        if (asset->hulls[i].primitive.kind == DN_HULL_MESH)
            put_sdf_shape(out, &asset->hulls[i], true);
        else
            put_sdf_primitive(out, &asset->hulls[i], asset->origin);
    }
    dn_put(out, "    </link>\n  </model>\n</sdf>\n");
}
