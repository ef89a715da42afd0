#include "core/base/sized.h"
#include "formats/mesh/reader.h"

void dn_read_def_init(dn_read_def *def, size_t size)
{
    dn_sized_init(def, size, &(dn_read_def){.size = sizeof *def, .unit = DN_AUTO, .up = DN_UP_AUTO});
}

dn_read_def dn_read_def_for(dn_source_def source)
{
    dn_read_def def;
    dn_read_def_init(&def, sizeof def);
    if (source.units > 0)
        def.unit = dn_length_in_metres(1, (dn_length_unit)(source.units - 1), 0);
    def.up = (dn_up_axis)source.up;
    return def;
}
