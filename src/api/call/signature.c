/* Matching arguments to a signature, by Python's rules. */
#include "api/call/call.h"
#include "base/text.h"

#include <stdlib.h>

typedef struct matcher {
    bale_invocation *call;
    int positional, unnamed; /* how many parameters can be given by position, and only so */
    bool variadic;           /* the one after the positional ones takes the rest */
    bool open;               /* the last takes the keywords that no other has */
    bool required[BALE_MAX_PARAMETERS], given[BALE_MAX_PARAMETERS];
} matcher;

/* Such as "(-2, -1)": integers, each after one mark. */
static bale_argument read_tuple(bale_builder *in, char *text) {
    bale_argument *items = bale_build_memory(in, (int64_t)strlen(text), sizeof *items);
    int64_t count = 0;
    while (items && *text != ')')
        items[count++] =
            (bale_argument){BALE_ARGUMENT_NUMBER, .number = bale_int(strtoll(text + 1, &text, 10))};
    return (bale_argument){BALE_ARGUMENT_LIST, .items = items, .count = count};
}

static bale_argument read_default(bale_builder *in, char *text) {
    if (*text == '(')
        return read_tuple(in, text);
    if (*text == '\'') {
        text[strlen(text) - 1] = '\0';
        return (bale_argument){BALE_ARGUMENT_TEXT, .text = text + 1};
    }
    if (*text == 'N')
        return (bale_argument){BALE_ARGUMENT_NONE};
    if (*text == 'T' || *text == 'F')
        return (bale_argument){BALE_ARGUMENT_NUMBER, .number = bale_bool(*text == 'T')};
    const char *end;
    const double value = *text == '0' && !text[1] ? 0 : bale_parse_double(text, &end);
    return (bale_argument){BALE_ARGUMENT_NUMBER, .number = strpbrk(text, ".e")
                                                               ? bale_float(value)
                                                               : bale_int((int64_t)value)};
}

/* Ends the word at `*text`, and moves on to the next. Gives its equals sign, or null. */
static char *cut_word(char **text) {
    char *at = *text, *equals = NULL;
    for (; *at && *at != ','; at = *at == '(' ? strchr(at, ')') : at + 1)
        equals = *at == '=' ? at : equals;
    *text = *at ? at + sizeof ", " - 1 : at;
    *at = '\0';
    return equals;
}

static void read_signature(matcher *self) {
    bale_invocation *call = self->call;
    const char *signature = call->entry->routine.signature;
    char *rest = memcpy(call->signature, signature, strlen(signature) + 1);
    self->positional = -1;
    while (*rest) {
        char *word = rest, *equals = cut_word(&rest);
        if ((self->open = strncmp(word, "**", 2) == 0))
            break;
        if (*word == '/')
            self->unnamed = call->count;
        if (*word == '*') {
            self->positional = call->count;
            self->variadic = *++word;
        }
        if (*word == '/' || !*word)
            continue;

        if (equals) {
            *equals = '\0';
            call->parameters[call->count] = read_default(call->in, equals + 1);
        }
        self->required[call->count] = !equals;
        call->parameters[call->count++].name = word;
    }
    self->positional = self->positional < 0 ? call->count : self->positional;
}

static void assign(matcher *self, int slot, bale_argument argument) {
    bale_argument *parameter = &self->call->parameters[slot];
    if (self->given[slot])
        BALE_REFUSE(self->call->in, BALE_ERROR_TYPE, "it got '%s' twice", parameter->name);
    argument.name = parameter->name;
    *parameter = argument;
    self->given[slot] = true;
}

/* `others` has room for all of the call's keywords, unless the builder has failed. */
static void keep_keyword(bale_builder *in, bale_argument *others, int64_t *count,
                         const bale_argument *argument) {
    if (*count == BALE_MAX_KEYWORDS)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the limit is %d keywords", BALE_MAX_KEYWORDS);
    for (int64_t i = 0; bale_build_ok(in) && i < *count; i++)
        if (strcmp(others[i].name, argument->name) == 0)
            BALE_REFUSE(in, BALE_ERROR_TYPE, "it got '%.100s' twice", argument->name);
    if (bale_build_ok(in))
        others[(*count)++] = *argument;
}

bool bale_match_arguments(bale_invocation *call, const bale_argument *arguments, int64_t count) {
    static const bale_argument none;
    arguments = count ? arguments : &none;
    matcher self = {call, .variadic = false};
    read_signature(&self);
    int64_t leading = 0;
    while (leading < count && !arguments[leading].name)
        leading++;
    const bool spread =
        call->entry->flags & BALE_SPREADS && leading > 2 && arguments[2].type != BALE_ARGUMENT_TEXT;
    const int single = spread ? 1 : (int)bale_min(leading, self.positional);
    for (int slot = 0; slot < single; slot++)
        assign(&self, slot, arguments[slot]);
    if (spread || self.variadic)
        assign(&self, single,
               (bale_argument){BALE_ARGUMENT_LIST, .items = arguments + single,
                               .count = leading - single});
    else if (leading > single)
        BALE_REFUSE(call->in, BALE_ERROR_TYPE, "it takes at most %d positional argument%s", single,
                    single == 1 ? "" : "s");

    bale_argument *others =
        self.open ? bale_build_memory(call->in, count - leading, sizeof *others) : NULL;
    int64_t other_count = 0;
    for (const bale_argument *argument = arguments + leading; argument < arguments + count;
         argument++) {
        int slot = self.unnamed + self.variadic;
        while (argument->name && slot < call->count &&
               strcmp(argument->name, call->parameters[slot].name) != 0)
            slot++;
        if (!argument->name)
            BALE_REFUSE(call->in, BALE_ERROR_TYPE, "a positional argument follows a keyword");
        else if (slot == call->count && self.open)
            keep_keyword(call->in, others, &other_count, argument);
        else if (slot == call->count)
            BALE_REFUSE(call->in, BALE_ERROR_TYPE, "it has no parameter '%.100s'", argument->name);
        else
            assign(&self, slot, *argument);
    }
    for (int slot = 0; slot < call->count; slot++)
        if (self.required[slot] && !self.given[slot])
            BALE_REFUSE(call->in, BALE_ERROR_TYPE, "it needs the argument '%s'",
                        call->parameters[slot].name);
    if (self.open)
        call->parameters[call->count++] = (bale_argument){BALE_ARGUMENT_DICT, BALE_OTHER_KEYWORDS,
                                                          .items = others, .count = other_count};
    if (bale_is_given(call, "out"))
        BALE_REFUSE(call->in, BALE_ERROR_TYPE,
                    "`out` must be None here; assign the result instead");
    return bale_build_ok(call->in);
}

const bale_argument *bale_parameter(const bale_invocation *call, const char *name) {
    static const bale_argument none;
    for (const bale_argument *parameter = call->parameters;
         parameter < call->parameters + call->count; parameter++)
        if (!name || (*name == *parameter->name && strcmp(name, parameter->name) == 0))
            return parameter;
    return &none;
}
