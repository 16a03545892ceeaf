#include "store/remote/s3_listing.h"

#include "base/library.h"
#include "base/memory.h"
#include "base/util.h"

#include <expat.h>

#define FUNCTIONS(X)                                                                               \
    X(XML_ParserCreate)                                                                            \
    X(XML_ParserFree)                                                                              \
    X(XML_SetUserData)                                                                             \
    X(XML_SetElementHandler)                                                                       \
    X(XML_SetCharacterDataHandler) X(XML_Parse) X(XML_SetStartDoctypeDeclHandler) X(XML_StopParser)

static struct { FUNCTIONS(BALE_SYMBOL_POINTER) } lib;

enum { MAX_DEPTH = 16 };

typedef struct parser {
    XML_Parser xml;
    bale_names *names;
    char *token;
    bale_context *context;
    const char *prefix, *element;
    bool deep;
    bale_error *error;
    bale_status status;
    int depth;
    bool is_listing, truncated;
    char text[BALE_S3_TEXT];
} parser;

/* A listing has none, and its entities could expand without bound. */
static void refuse_doctype(void *user, const char *name, const char *system, const char *public,
                           int inner) {
    (void)name, (void)system, (void)public, (void)inner;
    lib.XML_StopParser(((parser *)user)->xml, false);
}

static void start_element(void *user, const char *name, const char **attributes) {
    (void)attributes;
    parser *self = user;
    self->is_listing |= self->depth++ == 0 && strcmp(name, "ListBucketResult") == 0;
    self->text[0] = '\0';
    if (self->depth > MAX_DEPTH)
        lib.XML_StopParser(self->xml, false);
}

static void take_text(void *user, const char *text, int size) {
    parser *self = user;
    bale_text_append(self->text, sizeof self->text, "%.*s", size, text);
}

static void end_element(void *user, const char *name) {
    parser *self = user;
    const int depth = self->depth--;
    const size_t skip = strlen(self->prefix);
    if (depth == 2 && strcmp(name, "NextContinuationToken") == 0)
        memcpy(self->token, self->text, sizeof self->text);
    if (depth == 2 && strcmp(name, "IsTruncated") == 0)
        self->truncated = strcmp(self->text, "true") == 0;
    if (depth != 3 || (strcmp(name, "Key") != 0 && strcmp(name, "Prefix") != 0) ||
        strncmp(self->text, self->prefix, skip) != 0 || self->status != BALE_OK)
        return;
    const int length = (int)strcspn(self->text + skip, self->deep ? "" : "/");
    if (length && self->text[skip + (size_t)length - 1] != '/')
        self->status = bale_names_add(self->names, self->context, self->error, "%.*s", length,
                                      self->text + skip);
}

static void end_any_element(void *user, const char *name) {
    parser *self = user;
    self->depth--;
    if (self->status == BALE_OK && strcmp(name, self->element) == 0)
        self->status = bale_names_add(self->names, self->context, self->error, "%s", self->text);
}

static bale_status parse(bool *valid, parser *self, const bale_object *answer) {
    static bale_library library = {BALE_EXPAT_LIBRARY, FUNCTIONS(BALE_SYMBOL_NAME), &lib};
    BALE_TRY(bale_library_load(&library, self->error));
    XML_Parser xml = self->xml = lib.XML_ParserCreate(NULL);
    BALE_TRY(bale_allocated(xml, self->error));
    lib.XML_SetUserData(xml, self);
    lib.XML_SetStartDoctypeDeclHandler(xml, refuse_doctype);
    lib.XML_SetElementHandler(xml, start_element, self->element ? end_any_element : end_element);
    lib.XML_SetCharacterDataHandler(xml, take_text);
    *valid = answer->found &&
             lib.XML_Parse(xml, (char *)answer->data, (int)answer->size, 1) == XML_STATUS_OK;
    lib.XML_ParserFree(xml);
    return self->status;
}

bale_status bale_s3_parse_texts(bale_names *texts, bale_context *context, const bale_object *answer,
                                const char *element, bale_error *error) {
    parser self = {.names = texts, .context = context, .element = element, .error = error};
    bool valid;
    BALE_TRY(parse(&valid, &self, answer));
    return valid ? BALE_OK : BALE_FAIL(error, BALE_ERROR_IO, "the server's answer is damaged");
}

bale_status bale_s3_parse_listing(bale_names *names, char token[BALE_S3_TEXT],
                                  bale_context *context, const bale_object *page,
                                  const char *prefix, bool deep, bale_error *error) {
    parser self = {NULL, names, token, context, prefix, .deep = deep, .error = error};
    bool valid;
    token[0] = '\0';
    BALE_TRY(parse(&valid, &self, page));
    if (!valid || !self.is_listing || (self.truncated && !token[0]))
        return BALE_FAIL(error, BALE_ERROR_IO, "the server's listing is damaged");
    if (!self.truncated)
        token[0] = '\0';
    return BALE_OK;
}
