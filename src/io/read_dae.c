/* The unit and up axis that a DAE file states. assimp reports neither. */
#include "io/read_xml.h"

#include <string.h>

void dn_read_dae_frame(dn_reader *reader)
{
    const char *text = reader->bytes, *end = text + reader->byte_count;
    if (!dn_xml_find_tag(text, end, "<COLLADA"))
        DN_REFUSE(reader, "no <COLLADA> element; check that the file is the mesh, or export it again");
    if (!dn_find_bytes(text, reader->byte_count, "</COLLADA"))
        DN_REFUSE(reader, "truncated, </COLLADA> is missing; copy or export the file again");
    reader->up = DN_UP_Y;
    reader->unit_source = reader->up_source = DN_FRAME_FORMAT;
    end = dn_find_bytes(text, reader->byte_count, "</asset");
    if (!end)
        return;

    dn_word metres = dn_xml_attribute(dn_xml_find_tag(text, end, "<unit"), "meter");
    if (metres.text) {
        char mark;
        if (!dn_parse_number(metres.text + strspn(metres.text, DN_XML_BLANKS), &reader->unit, &mark) ||
            !(reader->unit > 0 && isfinite(reader->unit)))
            DN_REFUSE(reader, "<unit> has meter=\"%.*s\"; write a length above 0, such as 0.001",
                      DN_QUOTE(metres));
        reader->unit_source = DN_FRAME_FILE;
    }
    const char *up = dn_xml_find_tag(text, end, "<up_axis");
    if (up && *up != '/') {
        up += strspn(up, DN_XML_BLANKS ">");
        dn_word axis = {up, strcspn(up, DN_XML_BLANKS "<")};
        if (!dn_word_is(axis, "x_up") && !dn_word_is(axis, "y_up") && !dn_word_is(axis, "z_up"))
            DN_REFUSE(reader, "<up_axis> is \"%.*s\"; write X_UP, Y_UP or Z_UP", DN_QUOTE(axis));
        reader->up = dn_word_is(axis, "x_up") ? DN_UP_X : dn_word_is(axis, "y_up") ? DN_UP_Y : DN_UP_Z;
        reader->up_source = DN_FRAME_FILE;
    }
}
