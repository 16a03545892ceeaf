/* Python's grammar of expressions and assignments, by precedence climbing. */
#include "api/expression/value.h"
#include "base/memory.h"
#include "function/registry.h"

/* From the loosest binding to the tightest. */
enum { CHOICE, OR, AND, NOT, COMPARISON, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, TERM, UNARY, POWER };

typedef struct operator_syntax {
    const char *symbol;
    int level;
    bale_op op;
} operator_syntax;

static const operator_syntax prefixes[] = {{"not", NOT, BALE_OP_logical_not},
                                           {"-", UNARY, BALE_OP_negative},
                                           {"+", UNARY, BALE_OP_positive},
                                           {"~", UNARY, BALE_OP_invert},
                                           {0}};

static const operator_syntax infixes[] = {{"if", CHOICE, BALE_OP_where},
                                          {"or", OR, BALE_OP_where},
                                          {"and", AND, BALE_OP_where},
                                          {"<", COMPARISON, BALE_OP_less},
                                          {"<=", COMPARISON, BALE_OP_less_equal},
                                          {">", COMPARISON, BALE_OP_greater},
                                          {">=", COMPARISON, BALE_OP_greater_equal},
                                          {"==", COMPARISON, BALE_OP_equal},
                                          {"!=", COMPARISON, BALE_OP_not_equal},
                                          {"|", BIT_OR, BALE_OP_bitwise_or},
                                          {"^", BIT_XOR, BALE_OP_bitwise_xor},
                                          {"&", BIT_AND, BALE_OP_bitwise_and},
                                          {"<<", SHIFT, BALE_OP_left_shift},
                                          {">>", SHIFT, BALE_OP_right_shift},
                                          {"+", SUM, BALE_OP_add},
                                          {"-", SUM, BALE_OP_subtract},
                                          {"*", TERM, BALE_OP_multiply},
                                          {"@", TERM, BALE_OP_COUNT},
                                          {"/", TERM, BALE_OP_divide},
                                          {"//", TERM, BALE_OP_floor_divide},
                                          {"%", TERM, BALE_OP_remainder},
                                          {"**", POWER, BALE_OP_power},
                                          {0}};

/* After a failure the token is END for good and no node is added, so every loop ends. */
typedef struct parser {
    bale_expression *out;
    bale_token token;
    int depth;
    bale_status status;
    bale_error *error;
} parser;

static int32_t parse_level(parser *self, int level);

static void fail(parser *self, bale_status status) {
    self->status = status;
    if (status != BALE_OK)
        self->token = (bale_token){0};
}

static bale_token advance(parser *self) {
    const bale_token taken = self->token;
    if (self->status == BALE_OK)
        fail(self,
             bale_next_token(&self->token, self->out->text, taken.at + taken.length, self->error));
    return taken;
}

static bool is(const parser *self, const bale_token *token, const char *text) {
    return (size_t)token->length == strlen(text) &&
           memcmp(self->out->text + token->at, text, (size_t)token->length) == 0;
}

static bool at(const parser *self, const char *text) { return is(self, &self->token, text); }

static bool accept(parser *self, const char *text) {
    if (!at(self, text))
        return false;
    advance(self);
    return true;
}

static int32_t unexpected(parser *self, const char *wanted) {
    if (self->status != BALE_OK)
        return BALE_NO_NODE;
    const char *text = self->out->text, *quote = self->token.type == BALE_TOKEN_END ? "" : "'";
    const bale_word found = *quote ? bale_word_of(text, &self->token) : (bale_word){"the end"};
    fail(self,
         BALE_FAIL(self->error, BALE_ERROR_VALUE, "expected %s, but found %s%s%s at column %d",
                   wanted, quote, found.text, quote, bale_column(text, self->token.at)));
    return BALE_NO_NODE;
}

static void expect(parser *self, const char *symbol) {
    char wanted[16] = "";
    bale_text_append(wanted, sizeof wanted, "'%s'", symbol);
    if (!accept(self, symbol))
        unexpected(self, wanted);
}

static int32_t add(parser *self, bale_syntax node) {
    bale_expression *out = self->out;
    if (self->status == BALE_OK)
        fail(self, BALE_RESERVE(out->nodes, out->context, out->count + 1, self->error));
    if (self->status != BALE_OK)
        return BALE_NO_NODE;
    out->nodes[out->count] = node;
    return out->count++;
}

static int32_t add_node(parser *self, bale_syntax_type type, bale_token token, int32_t a, int32_t b,
                        int32_t c) {
    return add(self, (bale_syntax){type, BALE_OP_where, {a, b, c}, token});
}

static int32_t add_leaf(parser *self, bale_syntax_type type, bale_token token) {
    return add_node(self, type, token, BALE_NO_NODE, BALE_NO_NODE, BALE_NO_NODE);
}

static int32_t add_operator(parser *self, bale_op op, bale_token token, int32_t a, int32_t b) {
    return add(self, (bale_syntax){BALE_SYNTAX_OPERATOR, op, {a, b, BALE_NO_NODE}, token});
}

typedef struct list {
    int32_t first, last;
} list;

static const list empty_list = {BALE_NO_NODE, BALE_NO_NODE};

static void append(parser *self, list *items, bale_token keyword, int32_t value) {
    const int32_t item =
        add_node(self, BALE_SYNTAX_ITEM, keyword, value, BALE_NO_NODE, BALE_NO_NODE);
    if (items->last == BALE_NO_NODE)
        items->first = item;
    else if (item != BALE_NO_NODE)
        self->out->nodes[items->last].child[1] = item;
    items->last = item;
}

static bool is_function(const parser *self, const bale_token *name) {
    const bale_word word = bale_word_of(self->out->text, name);
    return bale_is_callable(word.text) ||
           (strchr(word.text, '.') && bale_registry_has(self->out->context, word.text));
}

/* Takes `name =`, if that comes next. Otherwise the token is empty. */
static bale_token accept_keyword(parser *self) {
    bale_token keyword = {.at = self->token.at}, next;
    if (self->token.type == BALE_TOKEN_NAME &&
        bale_next_token(&next, self->out->text, self->token.at + self->token.length, NULL) ==
            BALE_OK &&
        is(self, &next, "=")) {
        keyword = advance(self);
        advance(self);
    }
    return keyword;
}

/* A method's receiver is its first argument. What methods that has is known only once it is bound.
 */
static int32_t parse_call(parser *self, bale_token name, int32_t receiver) {
    const char *text = self->out->text;
    if (self->status == BALE_OK && receiver == BALE_NO_NODE && !is_function(self, &name))
        fail(self, BALE_FAIL(self->error, BALE_ERROR_VALUE, "unknown function '%s' at column %d",
                             bale_word_of(text, &name).text, bale_column(text, name.at)));
    list arguments = empty_list;
    if (receiver != BALE_NO_NODE)
        append(self, &arguments, (bale_token){.at = name.at}, receiver);
    expect(self, "(");
    while (!at(self, ")")) {
        const bale_token keyword = accept_keyword(self);
        append(self, &arguments, keyword, parse_level(self, CHOICE));
        if (!accept(self, ","))
            break;
    }
    expect(self, ")");
    return add_node(self, receiver == BALE_NO_NODE ? BALE_SYNTAX_CALL : BALE_SYNTAX_METHOD, name,
                    arguments.first, BALE_NO_NODE, BALE_NO_NODE);
}

static int32_t parse_index(parser *self) {
    const bale_token start = self->token;
    int32_t parts[3] = {BALE_NO_NODE, BALE_NO_NODE, BALE_NO_NODE};
    int colons = 0;
    do {
        if (!at(self, ":") && (!colons || (!at(self, ",") && !at(self, "]"))))
            parts[colons] = parse_level(self, CHOICE);
    } while (colons < 2 && accept(self, ":") && ++colons);
    return colons ? add_node(self, BALE_SYNTAX_RANGE, start, parts[0], parts[1], parts[2])
                  : parts[0];
}

static int32_t parse_subscript(parser *self, int32_t array) {
    const bale_token bracket = advance(self);
    list indices = empty_list;
    bale_syntax_type type = BALE_SYNTAX_SUBSCRIPT;
    do {
        const bale_token start = {.at = self->token.at};
        append(self, &indices, start, parse_index(self));
        type = at(self, ",") ? BALE_SYNTAX_SUBSCRIPTS : type;
    } while (accept(self, ",") && !at(self, "]"));
    expect(self, "]");
    return add_node(self, type, bracket, array, indices.first, BALE_NO_NODE);
}

static bale_token take_key(parser *self) {
    if (self->token.type != BALE_TOKEN_STRING)
        unexpected(self, "a key in quotes");
    const bale_token key = advance(self);
    expect(self, ":");
    return key;
}

static int32_t parse_items(parser *self, bale_syntax_type type, const char *end) {
    const bale_token start = advance(self);
    list items = empty_list;
    while (!at(self, end)) {
        const bale_token key =
            type == BALE_SYNTAX_DICT ? take_key(self) : (bale_token){.at = start.at};
        const int32_t value = parse_level(self, CHOICE);
        if (type == BALE_SYNTAX_TUPLE && items.first == BALE_NO_NODE && accept(self, end))
            return value;
        append(self, &items, key, value);
        if (!accept(self, ","))
            break;
    }
    expect(self, end);
    return add_node(self, type, start, items.first, BALE_NO_NODE, BALE_NO_NODE);
}

static const operator_syntax *find_operator(const parser *self, const operator_syntax *table) {
    while (table->symbol && !at(self, table->symbol))
        table++;
    return table->symbol ? table : NULL;
}

static bale_token take_name(parser *self) {
    if (self->token.type != BALE_TOKEN_NAME)
        unexpected(self, "a name");
    return advance(self);
}

/* "linalg.solve" is one name. An operand may be called `random` too, and keeps its methods. */
static void join_module(parser *self, bale_token *name) {
    const char *text = self->out->text;
    bale_token member, joined = *name;
    if (!(is(self, name, "linalg") || is(self, name, "fft") || is(self, name, "random") ||
          is(self, name, "strings") || is(self, name, "ndimage") || is(self, name, "ufunc")) ||
        !at(self, ".") || bale_next_token(&member, text, self->token.at + 1, NULL) != BALE_OK)
        return;
    joined.length = member.at + member.length - name->at;
    if (bale_is_callable(bale_word_of(text, &joined).text)) {
        advance(self);
        advance(self);
        *name = joined;
    }
}

/* The same for "library.function(". An operand of the library's name keeps its other methods. */
static void join_library(parser *self, bale_token *name) {
    const char *text = self->out->text;
    bale_token member, next, joined = *name;
    if (!at(self, ".") || !bale_registry_has(self->out->context, bale_word_of(text, name).text) ||
        bale_next_token(&member, text, self->token.at + 1, NULL) != BALE_OK ||
        bale_next_token(&next, text, member.at + member.length, NULL) != BALE_OK ||
        !is(self, &next, "("))
        return;
    joined.length = member.at + member.length - name->at;
    if (is_function(self, &joined) || (!is_function(self, &member) &&
                                       !bale_find_method(NULL, bale_word_of(text, &member).text))) {
        advance(self);
        advance(self);
        *name = joined;
    }
}

static bale_assignment *find_assignment(const parser *self, const bale_token *name) {
    const bale_expression *out = self->out;
    for (int32_t i = 0; i < out->assignment_count; i++) {
        const bale_token *other = &out->assignments[i].name;
        if (other->length == name->length &&
            memcmp(out->text + other->at, out->text + name->at, (size_t)name->length) == 0)
            return &out->assignments[i];
    }
    return NULL;
}

static int32_t parse_name(parser *self) {
    bale_token name = advance(self);
    const bale_assignment *assigned = find_assignment(self, &name);
    if (assigned && !at(self, "("))
        return assigned->value;
    if (is(self, &name, "None"))
        return add_leaf(self, BALE_SYNTAX_NONE, name);
    if (is(self, &name, "True") || is(self, &name, "False")) {
        name.number = (bale_literal){BALE_NUMBER_BOOL, is(self, &name, "True"), 0};
        return add_leaf(self, BALE_SYNTAX_LITERAL, name);
    }
    const bool module =
        is(self, &name, "np") || is(self, &name, "numpy") || is(self, &name, "bale");
    const bool qualified = module && accept(self, ".");
    if (qualified)
        name = take_name(self);
    join_module(self, &name);
    join_library(self, &name);
    if (at(self, "("))
        return parse_call(self, name, BALE_NO_NODE);
    return add_leaf(self, qualified ? BALE_SYNTAX_BUILT_IN : BALE_SYNTAX_NAME, name);
}

static int32_t parse_atom(parser *self) {
    const bale_token_type type = self->token.type;
    if (type == BALE_TOKEN_NUMBER || type == BALE_TOKEN_STRING)
        return add_leaf(self, type == BALE_TOKEN_NUMBER ? BALE_SYNTAX_LITERAL : BALE_SYNTAX_STRING,
                        advance(self));
    if (at(self, "..."))
        return add_leaf(self, BALE_SYNTAX_ELLIPSIS, advance(self));
    if (at(self, "("))
        return parse_items(self, BALE_SYNTAX_TUPLE, ")");
    if (at(self, "["))
        return parse_items(self, BALE_SYNTAX_LIST, "]");
    if (at(self, "{"))
        return parse_items(self, BALE_SYNTAX_DICT, "}");
    if (type == BALE_TOKEN_NAME && !find_operator(self, infixes) && !at(self, "not") &&
        !at(self, "else"))
        return parse_name(self);
    return unexpected(self, "a value");
}

static int32_t parse_member(parser *self, int32_t owner) {
    const bale_token name = take_name(self);
    return at(self, "(")
               ? parse_call(self, name, owner)
               : add_node(self, BALE_SYNTAX_ATTRIBUTE, name, owner, BALE_NO_NODE, BALE_NO_NODE);
}

static int32_t parse_operand(parser *self, int level) {
    const operator_syntax *prefix = find_operator(self, prefixes);
    if (prefix && level <= prefix->level) {
        const bale_token symbol = advance(self);
        return add_operator(self, prefix->op, symbol, parse_level(self, prefix->level),
                            BALE_NO_NODE);
    }
    for (int32_t value = parse_atom(self);;) {
        if (at(self, "["))
            value = parse_subscript(self, value);
        else if (accept(self, "."))
            value = parse_member(self, value);
        else
            return value;
    }
}

/* `a < b < c` is `a < b and b < c`. */
static int32_t parse_comparisons(parser *self, int32_t left) {
    int32_t all = BALE_NO_NODE;
    for (const operator_syntax *infix;
         (infix = find_operator(self, infixes)) && infix->level == COMPARISON;) {
        const bale_token symbol = advance(self);
        const int32_t right = parse_level(self, COMPARISON + 1);
        const int32_t test = add_operator(self, infix->op, symbol, left, right);
        all =
            all == BALE_NO_NODE ? test : add_operator(self, BALE_OP_bitwise_and, symbol, all, test);
        left = right;
    }
    return all;
}

/* `and`, `or` and `if` mean for each element what they mean in Python. */
static int32_t parse_infix(parser *self, const operator_syntax *infix, int32_t left) {
    if (infix->level == COMPARISON)
        return parse_comparisons(self, left);
    const bale_token symbol = advance(self);
    const int32_t right = parse_level(self, infix->level == POWER ? UNARY : infix->level + 1);
    if (infix->level == CHOICE) {
        expect(self, "else");
        return add_node(self, BALE_SYNTAX_CHOICE, symbol, right, left, parse_level(self, CHOICE));
    }
    if (infix->level == OR)
        return add_node(self, BALE_SYNTAX_CHOICE, symbol, left, left, right);
    if (infix->level == AND)
        return add_node(self, BALE_SYNTAX_CHOICE, symbol, left, right, left);
    if (infix->op != BALE_OP_COUNT)
        return add_operator(self, infix->op, symbol, left, right);
    list operands = empty_list;
    append(self, &operands, (bale_token){.at = symbol.at}, left);
    append(self, &operands, (bale_token){.at = symbol.at}, right);
    return add_node(self, BALE_SYNTAX_CALL, symbol, operands.first, BALE_NO_NODE, BALE_NO_NODE);
}

static int32_t parse_level(parser *self, int level) {
    if (++self->depth > BALE_MAX_EXPRESSION_DEPTH && self->status == BALE_OK)
        fail(self,
             BALE_FAIL(self->error, BALE_ERROR_VALUE,
                       "the nesting exceeds the limit of %d levels at column %d",
                       BALE_MAX_EXPRESSION_DEPTH, bale_column(self->out->text, self->token.at)));
    int32_t value = parse_operand(self, level);
    for (const operator_syntax *infix;
         (infix = find_operator(self, infixes)) && infix->level >= level;)
        value = parse_infix(self, infix, value);
    self->depth--;
    return value;
}

static void assign(parser *self, bale_token name, int32_t value) {
    bale_expression *out = self->out;
    bale_assignment *earlier = find_assignment(self, &name);
    if (self->status == BALE_OK && out->assignment_count == BALE_MAX_EXPRESSION_NAMES && !earlier)
        fail(self, BALE_FAIL(self->error, BALE_ERROR_VALUE, "the limit is %d names, at column %d",
                             BALE_MAX_EXPRESSION_NAMES, bale_column(out->text, name.at)));
    if (self->status == BALE_OK && !earlier)
        fail(self,
             BALE_RESERVE(out->assignments, out->context, out->assignment_count + 1, self->error));
    if (self->status == BALE_OK)
        *(earlier ? earlier : &out->assignments[out->assignment_count++]) =
            (bale_assignment){name, value};
}

static bool starts_line(const parser *self) {
    const char *text = self->out->text;
    int32_t at = self->token.at;
    while (at > 0 && strchr(" \t\r\f", text[at - 1]))
        at--;
    return at > 0 && text[at - 1] == '\n';
}

/* A line's end is a space wherever the statement can go on, so one may start with `.` or `+`. */
bale_status bale_parse(bale_expression *expression, bale_error *error) {
    parser self = {.out = expression, .error = error};
    advance(&self);
    do {
        const bale_token name = accept_keyword(&self);
        const int32_t value = parse_level(&self, CHOICE);
        expression->root = name.length ? BALE_NO_NODE : value;
        if (name.length)
            assign(&self, name, value);
        const bool ends = name.length && (accept(&self, ";") || starts_line(&self));
        if (!ends && self.token.type != BALE_TOKEN_END)
            unexpected(&self, "an operator");
    } while (self.token.type != BALE_TOKEN_END);
    return self.status;
}
