#include "formats/export/usd.h"

#include "formats/export/physx.h"
#include "formats/text/names.h"

static void put_floats(dn_writer *out, const double *values, int count)
{
    dn_put(out, "(");
    dn_put_floats(out, values, count, ",");
    dn_put(out, ")");
}

static void put_points(dn_writer *out, const vec3 *points, size_t count, vec3 origin)
{
    dn_put(out, "[");
    for (size_t i = 0; i < count; i++) {
        vec3 point = v3_sub(points[i], origin);
        dn_put(out, i > 0 ? ", " : "");
        put_floats(out, point.at, 3);
    }
    dn_put(out, "]\n");
}

static void put_geometry(dn_writer *out, const dn_asset_shape *shape, vec3 origin)
{
    dn_aabb box = dn_aabb_of(shape->vertices, (int)shape->vertex_count);
    dn_put(out, "        uniform token subdivisionScheme = \"none\"\n        float3[] extent = ");
    put_points(out, (vec3[]){box.low, box.high}, 2, origin);
    dn_put(out, "        point3f[] points = ");
    put_points(out, shape->vertices, shape->vertex_count, origin);
    dn_put(out, "        int[] faceVertexCounts = [");
    for (size_t i = 0; i < shape->triangle_count; i++)
        dn_put(out, i > 0 ? ",3" : "3");
    dn_put(out, "]\n        int[] faceVertexIndices = [");
    dn_put_counts(out, shape->triangles, 3 * shape->triangle_count, ",");
    dn_put(out, "]\n");
}

static void put_frame(dn_writer *out, const dn_physx_piece *piece, vec3 origin)
{
    vec3 place = v3_sub(piece->middle, origin);
    dn_put(out, "        double3 xformOp:translate = (");
    dn_put_reals(out, place.at, 3, ", ");
    if (piece->is_rotated) {
        dn_put(out, ")\n        matrix4d xformOp:transform = ((");
        for (int k = 0; k < 3; k++) {
            dn_put_reals(out, piece->axes.axis[k].at, 3, ", ");
            dn_put(out, ", 0), (");
        }
        dn_put(out, "0, 0, 0, 1)");
    }
    dn_put(out, ")\n        float3 xformOp:scale = ");
    put_floats(out, piece->units.at, 3);
    dn_put_format(out,
                  "\n        uniform token[] xformOpOrder = [\"xformOp:translate\", %s\"xformOp:scale\"]\n",
                  piece->is_rotated ? "\"xformOp:transform\", " : "");
}

/* PhysX would by default thicken a thin piece, and so void the guarantee. */
static void put_piece(dn_writer *out, const char *name, const char *label, const dn_physx_piece *piece,
                      vec3 origin)
{
    dn_put_format(out,
                  "\n    def Mesh \"%s\" (\n"
                  "        prepend apiSchemas = [\"PhysicsCollisionAPI\", \"PhysicsMeshCollisionAPI\", "
                  "\"PhysxConvexHullCollisionAPI\"]\n"
                  "        displayName = \"%s\"\n"
                  "    )\n    {\n"
                  "        uniform token purpose = \"guide\"\n"
                  "        uniform token physics:approximation = \"convexHull\"\n"
                  "        float physxConvexHullCollision:minThickness = 0\n"
                  "        int physxConvexHullCollision:hullVertexLimit = 64\n",
                  name, label);
    put_frame(out, piece, origin);
    put_geometry(out, &piece->shape, v3(0, 0, 0));
    dn_put(out, "    }\n");
}

static void put_length(dn_writer *out, const char *name, double length)
{
    dn_put_format(out, "        double %s = ", name);
    dn_put_reals(out, &length, 1, "");
    dn_put(out, "\n");
}

/* A box is a cube of side 2, scaled by its half sides. */
static void put_primitive(dn_writer *out, const dn_asset_shape *shape, const char *label, vec3 origin)
{
    static const char *const types[DN_HULL_KINDS] = {NULL, "Cube", "Sphere", "Capsule", "Cylinder"};
    const dn_primitive *primitive = &shape->primitive;
    bool is_box = primitive->kind == DN_HULL_BOX;
    vec3 half = is_box ? v3(1, 1, 1) : primitive->half, place = v3_sub(primitive->pose.position, origin);
    quat turn = primitive->pose.rotation;
    dn_put_format(out,
                  "\n    def %s \"%s\" (\n"
                  "        prepend apiSchemas = [\"PhysicsCollisionAPI\"]\n"
                  "        displayName = \"%s\"\n"
                  "    )\n    {\n"
                  "        uniform token purpose = \"guide\"\n",
                  types[primitive->kind], shape->identifier, label);
    put_length(out, is_box ? "size" : "radius", is_box ? 2 : half.x);
    if (primitive->kind == DN_HULL_CYLINDER || primitive->kind == DN_HULL_CAPSULE) {
        put_length(out, "height", 2 * dn_primitive_core(primitive));
        dn_put(out, "        uniform token axis = \"Z\"\n");
    }
    dn_put(out, "        float3[] extent = ");
    put_points(out, (vec3[]){v3_scale(half, -1), half}, 2, v3(0, 0, 0));
    dn_put(out, "        double3 xformOp:translate = (");
    dn_put_reals(out, place.at, 3, ", ");
    dn_put(out, ")\n        quatf xformOp:orient = ");
    put_floats(out, (double[]){turn.w, turn.v.x, turn.v.y, turn.v.z}, 4);
    dn_put(out, "\n        float3 xformOp:scale = ");
    put_floats(out, is_box ? primitive->half.at : (double[]){1, 1, 1}, 3);
    dn_put(out, "\n        uniform token[] xformOpOrder = "
                "[\"xformOp:translate\", \"xformOp:orient\", \"xformOp:scale\"]\n    }\n");
}

/* A hull's identifier ends in its number, so none is that of another's piece. */
static void put_hull(dn_writer *out, const dn_asset_shape *hull, vec3 origin)
{
    const char *label = dn_escape_string(out->context, hull->label);
    if (hull->primitive.kind != DN_HULL_MESH) {
        put_primitive(out, hull, label, origin);
        return;
    }
    dn_physx_pieces pieces = dn_pieces_for_physx(out->context, hull);
    for (int i = 0; i < pieces.count; i++)
        put_piece(out, i == 0 ? hull->identifier : dn_format(out->context, "%s_piece%d", hull->identifier, i),
                  label, &pieces.items[i], origin);
}

static void put_body(dn_writer *out, const dn_asset *asset)
{
    const dn_inertia *inertia = &asset->inertia;
    vec3 centre = v3_sub(inertia->centre, asset->origin);
    dn_put(out, "    float physics:mass = ");
    dn_put_reals(out, &inertia->mass, 1, "");
    dn_put(out, "\n    point3f physics:centerOfMass = ");
    put_floats(out, centre.at, 3);
    dn_put(out, "\n    float3 physics:diagonalInertia = ");
    put_floats(out, inertia->moments, 3);
    dn_put(out, "\n    quatf physics:principalAxes = ");
    put_floats(out, inertia->axes, 4);
    dn_put(out, "\n");
    if (asset->is_far) {
        dn_put(out, "    double3 xformOp:translate = (");
        dn_put_reals(out, asset->origin.at, 3, ", ");
        dn_put(out, ")\n    uniform token[] xformOpOrder = [\"xformOp:translate\"]\n");
    }
}

void dn_put_usda(dn_writer *out, const dn_asset *asset)
{
    dn_put_format(out,
                  "#usda 1.0\n(\n"
                  "    doc = \"" DN_BLANK_SEAL "\"\n"
                  "    defaultPrim = \"%s\"\n"
                  "    metersPerUnit = 1\n"
                  "    kilogramsPerUnit = 1\n"
                  "    upAxis = \"Z\"\n"
                  ")\n\n"
                  "def Xform \"%s\" (\n"
                  "    prepend apiSchemas = [\"PhysicsRigidBodyAPI\", \"PhysicsMassAPI\"]\n"
                  "    displayName = \"%s\"\n"
                  "    kind = \"component\"\n"
                  ")\n{\n",
                  asset->identifier, asset->identifier, dn_escape_string(out->context, asset->label));
    put_body(out, asset);
    for (int i = 0; i < asset->hull_count; i++)
        put_hull(out, &asset->hulls[i], asset->origin);
    dn_put(out, "\n    def Mesh \"visual\"\n    {\n        uniform bool doubleSided = true\n");
    put_geometry(out, &asset->visual, asset->origin);
    dn_put(out, "    }\n}\n");
}
