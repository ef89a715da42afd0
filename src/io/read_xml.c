#include "io/read_xml.h"

#include <stdlib.h>
#include <string.h>

const char *dn_xml_find_tag(const char *text, const char *end, const char *tag)
{
    size_t length = strlen(tag);
    while (text && (text = memchr(text, '<', (size_t)(end - text)))) {
        if (strncmp(text, tag, length) == 0 && text[length] && strchr(DN_XML_BLANKS "/>", text[length]))
            return text + length;
        text = strncmp(text, "<!--", 4) == 0 ? dn_find_bytes(text, (size_t)(end - text), "-->") : text + 1;
    }
    return NULL;
}

dn_word dn_xml_attribute(const char *at, const char *name)
{
    while (at) {
        at += strspn(at, DN_XML_BLANKS);
        dn_word key = {at, strcspn(at, DN_XML_BLANKS "=>")};
        at += key.length;
        at += strspn(at, DN_XML_BLANKS "=");
        const char *close = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        if (close && dn_word_is(key, name))
            return (dn_word){at + 1, (size_t)(close - at - 1)};
        at = close ? close + 1 : NULL;
    }
    return (dn_word){NULL, 0};
}

/* The character that the reference at `at` stands for, or 0. */
static uint32_t referenced_character(const char *at)
{
    static const struct {
        char name[7], character;
    } entities[] = {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&apos;", '\''}};
    for (size_t i = 0; i < sizeof entities / sizeof *entities; i++)
        if (strncmp(at, entities[i].name, strlen(entities[i].name)) == 0)
            return (uint32_t)entities[i].character;
    if (strncmp(at, "&#", 2) != 0)
        return 0;
    char *end;
    unsigned long code = at[2] == 'x' ? strtoul(at + 3, &end, 16) : strtoul(at + 2, &end, 10);
    return *end == ';' && code <= 0x10FFFF ? (uint32_t)code : 0;
}

char *dn_xml_copy_text(dn_reader *reader, dn_word word)
{
    char *plain = DN_NEW(reader->context, char, word.length + 1); /* no reference is shorter than its UTF-8 */
    size_t length = 0;
    for (const char *at = word.text; at < word.text + word.length; at++) {
        uint32_t code = referenced_character(at);
        if (code == 0) {
            plain[length++] = *at;
        } else {
            length += dn_encode_utf8(plain + length, code);
            at += strcspn(at, ";");
        }
    }
    char *text = dn_reader_copy_text(reader, plain, length);
    dn_release(reader->context, plain);
    return text;
}
