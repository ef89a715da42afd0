/* A failure must not unwind through expat, so its handlers only queue their events. The tree is built from
 * the queue after each block of text. */
#include "formats/mesh/xml.h"

#include "core/base/ascii.h"
#include "formats/mesh/limits.h"

#include <expat.h>
#include <stdlib.h>
#include <strings.h>

enum {
    BLOCK_BYTES = 1 << 16,
    MAX_ELEMENTS = 12000000, /* a DAE may have one for each polygon */
    OTHER_LEVELS = 20        /* of the elements that lie round and within a node */
};

typedef enum event_kind {
    OPENS,
    HAS_TEXT,
    CLOSES
} event_kind;

/* `size` bytes follow: the text, or the name and the attributes. */
typedef struct event {
    event_kind kind;
    long line;
    size_t size;
} event;

typedef struct dn_xml_parser {
    XML_Parser expat;
    char *events;
    size_t size, room;
    bool is_out_of_memory;
} dn_xml_parser;

typedef struct builder {
    dn_reader *reader;
    dn_xml_arena *arena;
    dn_xml_source source;
    dn_xml_element *root, *open, *last_child; /* the last is of `open` */
    int depth, skipped_depth;
    bool takes_text;
    DN_LIST(char) text;
} builder;

/* Nearly all words are a few bytes long, on which these are faster than strlen and stpcpy. */
static const char *past_word(const char *word)
{
    while (*word++)
        ;
    return word;
}

static char *copy_word(char *target, const char *word)
{
    while ((*target++ = *word++))
        ;
    return target;
}

/* Returns where the event's bytes go, or NULL. */
static char *queue_event(dn_xml_parser *parser, event_kind kind, size_t size)
{
    size_t end = parser->size + sizeof(event) + size;
    if (end > parser->room && !parser->is_out_of_memory) {
        char *grown = realloc(parser->events, 2 * end + BLOCK_BYTES);
        parser->is_out_of_memory = !grown;
        if (grown) {
            parser->events = grown;
            parser->room = 2 * end + BLOCK_BYTES;
        }
    }
    if (parser->is_out_of_memory)
        return NULL;
    event head = {kind, kind == OPENS ? (long)XML_GetCurrentLineNumber(parser->expat) : 0, size};
    memcpy(parser->events + parser->size, &head, sizeof head);
    parser->size = end;
    return parser->events + end - size;
}

static void on_start_tag(void *parser, const char *name, const char **attributes)
{
    const char *colon = strchr(name, ':');
    name = colon ? colon + 1 : name;
    size_t size = (size_t)(past_word(name) - name) + 1;
    for (const char **word = attributes; *word; word++)
        size += (size_t)(past_word(*word) - *word);
    char *at = queue_event(parser, OPENS, size);
    if (!at)
        return;
    at = copy_word(at, name);
    for (const char **word = attributes; *word; word++)
        at = copy_word(at, *word);
    *at = 0;
}

static void on_text(void *parser, const char *text, int length)
{
    char *at = queue_event(parser, HAS_TEXT, (size_t)length);
    if (at)
        memcpy(at, text, (size_t)length);
}

static void on_end_tag(void *parser, const char *name)
{
    (void)name;
    queue_event(parser, CLOSES, 0);
}

/* Its entities could unpack to any size. */
static void stop_at_dtd(void *parser, const char *name, const char *system, const char *public,
                        int has_subset)
{
    (void)name;
    (void)system;
    (void)public;
    if (has_subset)
        XML_StopParser(((dn_xml_parser *)parser)->expat, XML_FALSE);
}

/* Returns a copy with a terminator. */
static void *arena_copy(builder *self, const void *bytes, size_t size)
{
    dn_xml_arena *arena = self->arena;
    size_t taken = (size / sizeof(void *) + 1) * sizeof(void *);
    if (taken > arena->room) {
        arena->room = taken > BLOCK_BYTES ? taken : BLOCK_BYTES;
        arena->free = DN_NEW(self->reader->context, char, arena->room);
        DN_PUSH(self->reader->context, arena->blocks, arena->free);
    }
    void *copy = memcpy(arena->free, bytes, size);
    arena->free += taken;
    arena->room -= taken;
    return copy;
}

static void end_text(builder *self)
{
    if (self->text.count > 0)
        self->open->text = arena_copy(self, self->text.items, (size_t)self->text.count);
    self->text.count = 0;
    self->takes_text = false;
}

static void open_element(builder *self, event head, const char *words)
{
    dn_check_nodes(self->reader, 0, ++self->depth - OTHER_LEVELS);
    if (self->skipped_depth)
        return;
    end_text(self);
    size_t name_size = strlen(words) + 1;
    dn_xml_element seen = {words, words + name_size, "", .parent = self->open, .line = head.line};
    if (self->open && self->source.keeps && !self->source.keeps(self->source.user, &seen)) {
        self->skipped_depth = self->depth;
        return;
    }
    if (++self->arena->element_count > MAX_ELEMENTS)
        dn_fail(self->reader->context, DN_LIMIT_EXCEEDED,
                "it has more than the limit of %d XML elements; simplify it, or export it as binary STL",
                MAX_ELEMENTS);
    seen.name = arena_copy(self, words, head.size);
    seen.attributes = seen.name + name_size;
    dn_xml_element *element = arena_copy(self, &seen, sizeof seen);
    *(self->last_child ? &self->last_child->next : self->open ? &self->open->child : &self->root) = element;
    self->open = element;
    self->last_child = NULL;
    self->takes_text = true;
}

static void close_element(builder *self)
{
    if (!self->skipped_depth && self->open) {
        end_text(self);
        self->last_child = self->open;
        self->open = self->open->parent;
    }
    if (self->skipped_depth == self->depth--)
        self->skipped_depth = 0;
}

static void process_events(builder *self, dn_xml_parser *parser)
{
    event head;
    for (size_t at = 0; at < parser->size; at += sizeof head + head.size) {
        memcpy(&head, parser->events + at, sizeof head);
        const char *bytes = parser->events + at + sizeof head;
        if (head.kind == OPENS) {
            open_element(self, head, bytes);
        } else if (head.kind == CLOSES) {
            close_element(self);
        } else if (self->takes_text && head.size > 0) {
            DN_RESERVE(self->reader->context, self->text, (size_t)self->text.count + head.size);
            memcpy(self->text.items + self->text.count, bytes, head.size);
            self->text.count += (int)head.size;
        }
    }
    parser->size = 0;
}

static _Noreturn void fail_for_memory(dn_reader *reader)
{
    dn_fail(reader->context, DN_OUT_OF_MEMORY, "out of memory; allow more, or export it as binary STL");
}

static _Noreturn void refuse_syntax(const builder *self, XML_Parser expat, bool is_at_end)
{
    enum XML_Error code = XML_GetErrorCode(expat);
    if (code == XML_ERROR_NO_MEMORY)
        fail_for_memory(self->reader);
    DN_REFUSE(self->reader, "%sline %lu: %s XML (%s); copy or export the file again", self->source.title,
              (unsigned long)XML_GetCurrentLineNumber(expat), is_at_end ? "truncated" : "invalid",
              code == XML_ERROR_ABORTED ? "a DTD is not allowed" : XML_ErrorString(code));
}

dn_xml_element *dn_parse_xml(dn_reader *reader, dn_xml_arena *arena, dn_xml_source source)
{
    dn_xml_parser *parser = reader->handles->xml = calloc(1, sizeof *parser);
    if (!parser || !(parser->expat = XML_ParserCreate(NULL)))
        fail_for_memory(reader);
    XML_SetUserData(parser->expat, parser);
    XML_SetElementHandler(parser->expat, on_start_tag, on_end_tag);
    XML_SetCharacterDataHandler(parser->expat, on_text);
    XML_SetStartDoctypeDeclHandler(parser->expat, stop_at_dtd);

    builder self = {reader, arena, source, .root = NULL};
    for (int room = BLOCK_BYTES; !self.root || self.open;) { /* what follows the root is of no account */
        dn_poll(reader->context);
        char *block = XML_GetBuffer(parser->expat, room);
        if (!block)
            fail_for_memory(reader);
        size_t size = source.read(source.user, block, (size_t)room);
        bool is_sound = XML_ParseBuffer(parser->expat, (int)size, size == 0) == XML_STATUS_OK;
        if (parser->is_out_of_memory)
            fail_for_memory(reader);
        /* expat reads an unfinished tag again with each block. */
        room = parser->size > 0 ? BLOCK_BYTES : room < DN_MAX_MESH_BYTES / 16 ? 2 * room : room;
        process_events(&self, parser);
        if (!is_sound && (!self.root || self.open))
            refuse_syntax(&self, parser->expat, size == 0);
    }
    dn_release(reader->context, self.text.items);
    dn_end_xml(reader->handles);
    return self.root;
}

void dn_end_xml(dn_read_handles *handles)
{
    if (!handles->xml)
        return;
    XML_ParserFree(handles->xml->expat);
    free(handles->xml->events);
    free(handles->xml);
    handles->xml = NULL;
}

void dn_release_xml_arena(dn_reader *reader, dn_xml_arena *arena)
{
    for (int i = 0; i < arena->blocks.count; i++)
        dn_release(reader->context, arena->blocks.items[i]);
    dn_release(reader->context, arena->blocks.items);
}

dn_xml_element *dn_next_named(dn_xml_element *element, const char *name)
{
    while (element && !dn_is_named(element, name))
        element = element->next;
    return element;
}

dn_xml_element *dn_child_named(const dn_xml_element *parent, const char *name)
{
    return parent ? dn_next_named(parent->child, name) : NULL;
}

const char *dn_attribute(const dn_xml_element *element, const char *name)
{
    for (const char *key = element ? element->attributes : ""; *key;) {
        const char *value = past_word(key), *compared = name[0] == ':' ? strchr(key, ':') : key;
        if (compared && compared[0] == name[0] && strcmp(compared, name) == 0)
            return value;
        key = past_word(value);
    }
    return "";
}

bool dn_attribute_is(const dn_xml_element *element, const char *name, const char *value)
{
    return strcasecmp(dn_attribute(element, name), value) == 0;
}

static const char *skip_blanks(const char *text)
{
    while (*text > 0 && *text <= ' ')
        text++;
    return text;
}

const char *dn_parse_index(const char *text, uint32_t *index)
{
    text = skip_blanks(text);
    const char *start = text += *text == '+';
    uint64_t value = 0;
    for (; dn_is_digit(*text) && value <= UINT32_MAX; text++)
        value = 10 * value + (uint64_t)(*text - '0');
    *index = (uint32_t)value;
    return text > start && value <= UINT32_MAX ? skip_blanks(text) : NULL;
}
