#include <dunnage/mesh_file.h>

#include "base/sized.h"

void dn_read_def_init(dn_read_def *def, size_t size)
{
    dn_sized_init(def, size, &(dn_read_def){.size = sizeof *def, .unit = DN_AUTO, .up = DN_UP_AUTO});
}
