#include "formats/mesh/unit_check.h"

#include "core/base/text.h"

void dn_check_unitless_length(dn_context *context, const char *name, double length, const char *option)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"mm", 0.001}, {"cm", 0.01}, {"in", 0.0254}};
    if (length <= DN_MAX_UNITLESS_MESH_LENGTH)
        return;
    const char *choices = "";
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (i == 0 || length * units[i].metres <= DN_MAX_UNITLESS_MESH_LENGTH)
            choices = dn_format(context, "%s%s%s for %.4g m, ", choices, option, units[i].name,
                                length * units[i].metres);
    dn_fail(context, DN_INVALID_INPUT,
            "%s has no unit, and in metres it would be %.4g m long; give %sor %sm if it is that large", name,
            length, choices, option);
}
