#include "io/image_file.h"

dn_image dn_image_read(dn_context *context, const char *path)
{
    dn_fail(context, DN_INVALID_INPUT, "%s: this build cannot read images; give a task file", path);
}
