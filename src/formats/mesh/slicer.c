#include "formats/mesh/slicer.h"

#include <strings.h>

static bool is_of_use(void *user, const dn_xml_element *element)
{
    (void)user;
    if (dn_is_named(element, "metadata"))
        return dn_attribute_is(element, "key", "name") || dn_attribute_is(element, "key", "volume_type") ||
               dn_attribute_is(element, "key", "modifier");
    return dn_is_named(element, "object") || dn_is_named(element, "volume") || dn_is_named(element, "part");
}

dn_xml_element *dn_read_slicer_settings(dn_zip *zip)
{
    const dn_zip_part *part = dn_find_part(zip, "Metadata/model_settings.config");
    if (!part)
        part = dn_find_part(zip, "Metadata/Slic3r_PE_model.config");
    return part ? dn_read_part(zip, part, is_of_use, NULL) : NULL;
}

static const char *setting(const dn_xml_element *settings, const char *key)
{
    DN_EACH_CHILD (entry, settings, "metadata")
        if (dn_attribute_is(entry, "key", key))
            return dn_attribute(entry, "value");
    return "";
}

const char *dn_slicer_name(const dn_xml_element *settings)
{
    return setting(settings, "name");
}

bool dn_slicer_volume_is_solid(dn_reader *reader, const dn_xml_element *volume)
{
    static const char unprinted[][20] = {"ParameterModifier", "SupportBlocker",  "SupportEnforcer",
                                         "modifier_part",     "support_blocker", "support_enforcer"};
    const char *type = dn_attribute(volume, "subtype");
    type = *type ? type : setting(volume, "volume_type");
    if (!*type)
        return strcmp(setting(volume, "modifier"), "1") != 0;
    if (strcmp(type, "ModelPart") == 0 || strcmp(type, "normal_part") == 0)
        return true;
    for (size_t i = 0; i < sizeof unprinted / sizeof *unprinted; i++)
        if (strcmp(type, unprinted[i]) == 0)
            return false;
    const char *name = dn_slicer_name(volume->parent);
    name = *name ? name : dn_attribute(volume->parent, "id");
    if (strcmp(type, "NegativeVolume") == 0 || strcmp(type, "negative_part") == 0)
        DN_REFUSE(reader,
                  "object \"%.100s\" has a negative volume, which only the slicer cuts out; export it from "
                  "there as STL, with its negative volumes subtracted",
                  name);
    DN_REFUSE(
        reader,
        "object \"%.100s\" has a volume of the unknown type \"%.40s\"; export it from the slicer as STL",
        name, type);
}

bool dn_cura_object_is_solid(const dn_xml_element *object)
{
    static const char unprinted[][24] = {"cura:anti_overhang_mesh", "cura:cutting_mesh", "cura:infill_mesh",
                                         "cura:support_mesh"};
    DN_EACH_CHILD (entry, dn_child_named(object, "metadatagroup"), "metadata")
        for (size_t i = 0; i < sizeof unprinted / sizeof *unprinted; i++)
            if (dn_attribute_is(entry, "name", unprinted[i]) && strcasecmp(entry->text, "true") == 0)
                return false;
    return true;
}
