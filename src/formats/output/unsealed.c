#include "formats/output/unsealed.h"

#include "formats/text/input.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_OUTLINE_BYTES = 200
};

/* These are the lines of the three XML formats, less their indents, attribute values and element text. */
static const char xml_outlines[] =
    "|<?xml version= encoding=?>|<!-- " DN_MARK "; metres, kilograms, z up -->|"
    "<mujoco model=>|<asset>|<mesh name= file= inertia=/>|<mesh name= file=/>|</asset>|<worldbody>|"
    "<body name=>|<body name= pos=>|<freejoint/>|<inertial pos= quat= mass= diaginertia=/>|"
    "<geom name= type= mesh= group= contype= conaffinity= density=/>|<geom name= type= mesh= group=/>|"
    "</body>|</worldbody>|</mujoco>|"
    "<robot name= xmlns:drake=>|<link name=>|<inertial>|<origin xyz= rpy=/>|<mass value=/>|"
    "<inertia ixx= ixy= ixz= iyy= iyz= izz=/>|</inertial>|<visual name=>|</visual>|<collision name=>|"
    "<geometry><mesh filename=/></geometry>|</collision>|</link>|</robot>|"
    "<geometry><mesh filename=><drake:declare_convex/></mesh></geometry>|"
    "<sdf version= xmlns:drake=>|<model name=>|<pose></pose>|<mass></mass>|<inertia>|</inertia>|"
    "<ixx></ixx>|<ixy></ixy>|<ixz></ixz>|<iyy></iyy>|<iyz></iyz>|<izz></izz>|</model>|</sdf>|"
    "<geometry><mesh><uri></uri></mesh></geometry>|"
    "<geometry><mesh><uri></uri><drake:declare_convex/></mesh></geometry>|"
    "<geometry><mesh optimization=><uri></uri><drake:declare_convex/></mesh></geometry>|";

/* Returns the file's text without carriage returns, or "" if it cannot be read. */
static char *text_of(dn_context *context, const dn_record *record, const char *name)
{
    struct stat status;
    bool is_plain = fstatat(record->folder, name, &status, 0) == 0 && S_ISREG(status.st_mode);
    dn_bytes bytes = is_plain ? dn_read_file(context, record->folder, name, SIZE_MAX) : (dn_bytes){0};
    char *text = DN_NEW(context, char, bytes.count + 1);
    for (size_t i = 0, kept = 0; i < bytes.count; i++)
        if (bytes.at[i] != '\r')
            text[kept++] = bytes.at[i];
    dn_release(context, bytes.at);
    return text;
}

static bool is_xml_line(const char *line)
{
    char outline[MAX_OUTLINE_BYTES + 3] = "|";
    size_t length = 1;
    bool is_in_tag = false, is_quoted = false;
    for (const char *c = line; *c != '\n' && length <= MAX_OUTLINE_BYTES; c++) {
        is_quoted ^= *c == '"';
        if (is_quoted || *c == '"')
            continue;
        is_in_tag |= *c == '<';
        if (is_in_tag)
            outline[length++] = *c;
        is_in_tag &= *c != '>';
    }
    outline[length] = '|';
    return strstr(xml_outlines, outline) != NULL;
}

static bool is_obj_line(const char *line)
{
    return strchr("ovf", line[0]) && (line[1] == ' ' || strncmp(line, "vn ", 3) == 0);
}

static bool is_usda_line(const char *line)
{
    return line[strspn(line, " \t")] != '#';
}

/* The first line, which is the mark or comes before it, is passed over. */
static bool has_only(const char *text, bool (*is_known)(const char *line))
{
    for (const char *end = strchr(text, '\n'); end && end[1]; end = strchr(end + 1, '\n'))
        if (!strchr(end + 1, '\n') || !is_known(end + 1))
            return false;
    return true;
}

static int count_of(const char *text, const char *word)
{
    int count = 0;
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word))
        count++;
    return count;
}

/* Checks the mass, and that each hull's file is named once. */
static bool agrees_with_report(dn_context *context, const dn_record *record, const char *text)
{
    static const char key[] = "\n  \"mass\": ";
    const char *report = text_of(context, record, "report.json"), *mass = strstr(report, key);
    if (!mass)
        return true;
    mass += strlen(key);
    mass = dn_format(context, "%.*s", (int)strcspn(mass, ","), mass);
    bool is_tiny = strchr(mass, 'e'); /* MJCF may then have a larger one */
    return (is_tiny || strstr(text, dn_format(context, "mass=\"%s\"", mass)) ||
            strstr(text, dn_format(context, "<mass value=\"%s\"", mass)) ||
            strstr(text, dn_format(context, "<mass>%s<", mass))) &&
           count_of(text, ".obj\"") + count_of(text, ".obj<") > count_of(report, "\"file\": \"hulls/");
}

static bool is_among_hulls(dn_context *context, const dn_record *record, char *text)
{
    char *start = strstr(text, "\no "), *faces = start ? strstr(start, "\nf ") : NULL;
    if (!faces)
        return false;
    faces[2] = '\0'; /* their numbers differ there */
    char *all = text_of(context, record, "hulls.obj");
    bool is_there = strstr(all, start) != NULL;
    dn_release(context, all);
    return is_there;
}

bool dn_shows_an_edit(dn_context *context, const dn_record *record, const char *name)
{
    char *text = text_of(context, record, name);
    bool is_whole = true;
    if (fnmatch("*.obj", name, 0) == 0)
        is_whole = has_only(text, is_obj_line) &&
                   (fnmatch("hulls/*", name, 0) != 0 || is_among_hulls(context, record, text));
    else if (strcmp(name, "model.usda") == 0)
        is_whole = has_only(text, is_usda_line);
    else if (fnmatch("model.*", name, 0) == 0)
        is_whole = has_only(text, is_xml_line) && agrees_with_report(context, record, text) &&
                   (strcmp(name, "model.xml") != 0 || strstr(text, "<freejoint/>"));
    dn_release(context, text);
    return !is_whole;
}
