#include "format/tiff/xml.h"

#include "base/library.h"
#include "base/memory.h"

#include <expat.h>
#include <stdlib.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(XML_ParserCreate) X(XML_ParserFree) X(XML_SetUserData) X(XML_SetElementHandler)              \
    X(XML_SetCharacterDataHandler) X(XML_SetEntityDeclHandler) X(XML_Parse) X(XML_StopParser)      \
    X(XML_GetErrorCode) X(XML_ErrorString)
/* clang-format on */

static struct { FUNCTIONS(BALE_SYMBOL_POINTER) } lib;

enum { MAX_DEPTH = 256 };

typedef struct parser {
    bale_context *context;
    bale_xml_handler *start, *end;
    void *user;
    bale_error *error;
    XML_Parser xml;
    bale_status status;
    int depth;
    char *text;
    int64_t size;
} parser;

/* Expat may call a handler or two more after it was stopped. */
static void note(parser *self, bale_status status) {
    if (status != BALE_OK)
        lib.XML_StopParser(self->xml, XML_FALSE);
    self->status = status;
}

static const char *local_name(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static void start_element(void *user, const char *name, const char **attributes) {
    parser *self = user;
    const bale_xml_element element = {local_name(name), ++self->depth, attributes};
    self->size = 0;
    if (self->status == BALE_OK)
        note(self, self->depth > MAX_DEPTH ? BALE_FAIL(self->error, BALE_ERROR_CORRUPT,
                                                       "its XML nests deeper than %d", MAX_DEPTH)
                                           : self->start(self->user, &element, self->error));
}

static void take_text(void *user, const char *text, int size) {
    parser *self = user;
    if (self->status == BALE_OK)
        note(self, bale_grow(&self->text, self->context, self->size + size + 1, self->error));
    if (self->status != BALE_OK)
        return;
    memcpy(self->text + self->size, text, (size_t)size);
    self->size += size;
    self->text[self->size] = '\0';
}

static void end_element(void *user, const char *name) {
    parser *self = user;
    take_text(self, "", 0);
    const bale_xml_element element = {local_name(name), self->depth--, NULL, self->text};
    self->size = 0;
    if (self->status == BALE_OK)
        note(self, self->end(self->user, &element, self->error));
}

/* Entities could make much text out of little. */
static void refuse_entity(void *user, const char *name, int parameter, const char *value, int size,
                          const char *base, const char *system, const char *public,
                          const char *notation) {
    (void)name, (void)parameter, (void)value, (void)size, (void)base, (void)system, (void)public,
        (void)notation;
    parser *self = user;
    note(self, BALE_FAIL(self->error, BALE_ERROR_CORRUPT, "its XML declares entities"));
}

bale_status bale_xml_parse(bale_context *context, const char *text, bale_xml_handler *start,
                           bale_xml_handler *end, void *user, bale_error *error) {
    static bale_library library = {BALE_EXPAT_LIBRARY, FUNCTIONS(BALE_SYMBOL_NAME), &lib};
    BALE_TRY(bale_library_load(&library, error));
    parser self = {context, start, end, user, error, lib.XML_ParserCreate("UTF-8")};
    BALE_TRY(bale_allocated(self.xml, error));
    lib.XML_SetUserData(self.xml, &self);
    lib.XML_SetElementHandler(self.xml, start_element, end_element);
    lib.XML_SetCharacterDataHandler(self.xml, take_text);
    lib.XML_SetEntityDeclHandler(self.xml, refuse_entity);
    lib.XML_Parse(self.xml, text, (int)strlen(text), 1);
    const enum XML_Error fault = lib.XML_GetErrorCode(self.xml);
    lib.XML_ParserFree(self.xml);
    bale_free(self.text);
    BALE_TRY(self.status);
    BALE_TRY(bale_allocated(fault != XML_ERROR_NO_MEMORY, error));
    return fault ? BALE_FAIL(error, BALE_ERROR_CORRUPT, "its XML is damaged: %s",
                             lib.XML_ErrorString(fault))
                 : BALE_OK;
}

const char *bale_xml_get(const bale_xml_element *element, const char *name) {
    for (const char **pair = element->attributes; *pair; pair += 2)
        if (strcmp(*pair, name) == 0)
            return pair[1];
    return "";
}

int64_t bale_xml_count(const bale_xml_element *element, const char *name, int64_t otherwise) {
    const char *text = bale_xml_get(element, name);
    char *end;
    const long long count = strtoll(text, &end, 10);
    return !*text ? otherwise : *end || count < 0 || count > INT32_MAX ? -1 : count;
}

/* XML has no way to spell most control characters. */
void bale_xml_escape(FILE *xml, const char *text, bool twice) {
    static const char special[] = "&<>\"";
    static const char *const entities[] = {"amp", "lt", "gt", "quot"};
    for (; text && *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fprintf(xml, "&%s%s;", twice ? "amp;" : "", entities[found - special]);
        else
            fputc((uint8_t)*text < ' ' && !strchr("\t\n\r", *text) ? ' ' : *text, xml);
    }
}
