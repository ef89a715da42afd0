#include "formats/mesh/fbx.h"

#include "formats/mesh/child.h"

/* An FBX is compressed, so its size is multiplied by this in assimp's budget. */
#define FBX_PACKING 4.0

static void take_fbx_frame(dn_reader *reader, dn_fbx_frame frame)
{
    double centimetres = frame.centimetres, axis = frame.axis;
    reader->unit_source = frame.states_unit ? DN_FRAME_FILE : DN_FRAME_FORMAT;
    reader->up_source = frame.states_up ? DN_FRAME_FILE : DN_FRAME_FORMAT;
    if (!(centimetres > 1e-12 && centimetres < 1e12) || !(axis >= 0 && axis <= 2))
        DN_REFUSE(
            reader,
            "its UnitScaleFactor is %g and its UpAxis is %g; export it again, with a unit and an up axis",
            centimetres, axis);
    double scale = pow(10, 5 - floor(log10(centimetres))); /* six digits undo assimp's single precision */
    reader->unit = round(centimetres * scale) / (scale * 100);
    reader->up = (dn_up_axis)(DN_UP_X + (int)axis);
    reader->upside_down = frame.sign < 0;
}

void dn_read_fbx(dn_reader *reader)
{
    take_fbx_frame(reader, dn_read_with_assimp(reader, FBX_PACKING * (double)reader->byte_count));
}
