#include "base/json.h"

#include "base/memory.h"
#include "base/number_text.h"
#include "base/text.h"
#include "base/unicode.h"

#include <json-c/json_visit.h>
#include <math.h>
#include <stdlib.h>

/* json-c has no hook for numbers or for memory, so both are looked for in the text. It clamps an
 * integer beyond 64 bits, or from version 0.17 on refuses it, but keeps the text of a double. So it
 * is given such a number with this exponent, which is cut off the text again afterwards. */
#define ADDED_EXPONENT "E-0000000"

/* About what json-c takes in memory, however short the text is. */
enum { VALUE_COST = 96, NAME_COST = 160, LIST_COST = 160, OBJECT_COST = 800, MAX_COST = 768 << 20 };

/* `at` is just after the opening quote. */
static const char *skip_string(const char *at, const char *end) {
    while (at < end && *at++ != '"')
        at += at < end && at[-1] == '\\';
    return at;
}

static bool is_within_limit(const char *at, const char *end) {
    int64_t cost = 0;
    while (at < end && cost <= MAX_COST) {
        const char next = *at++;
        cost += next == ','   ? VALUE_COST
                : next == ':' ? NAME_COST
                : next == '[' ? LIST_COST
                : next == '{' ? OBJECT_COST
                              : 0;
        at = next == '"' ? skip_string(at, end) : at;
    }
    return cost <= MAX_COST;
}

/* The end of the next such integer, or null. */
static const char *find_huge(const char *at, const char *end) {
    while (at < end) {
        const char *start = at++;
        if (*start == '"') {
            at = skip_string(at, end);
        } else if (*start == '-' || (*start >= '0' && *start <= '9')) {
            bale_number number;
            const char *stop = bale_parse_number(&number, start, end, '.');
            if (number.type == BALE_NUMBER_HUGE)
                return stop;
            at = stop > at ? stop : at;
        }
    }
    return NULL;
}

static int cut_exponent(json_object *value, int flags, json_object *parent, const char *key,
                        size_t *index, void *user) {
    (void)flags, (void)parent, (void)key, (void)index, (void)user;
    char *text =
        json_object_is_type(value, json_type_double) ? json_object_get_userdata(value) : NULL;
    char *exponent = text ? strchr(text, 'E') : NULL;
    if (exponent && strcmp(exponent, ADDED_EXPONENT) == 0)
        *exponent = '\0';
    return JSON_C_VISIT_RETURN_CONTINUE;
}

/* Returns whether the parser wants more. When strict, json-c 0.18 takes each byte beyond ASCII for
 * a control character, so runs of those are fed apart. One that follows the value is still refused.
 */
static bool feed(json_object **value, json_tokener *parser, const char *text, ptrdiff_t size) {
    enum json_tokener_error state = json_tokener_continue;
    for (const char *end = text + size, *stop = text; text < end && state <= json_tokener_continue;
         text = stop) {
        const int high = *text & 0x80;
        while (stop < end && (*stop & 0x80) == high)
            stop++;
        json_tokener_set_flags(parser,
                               JSON_TOKENER_VALIDATE_UTF8 | (high ? 0 : JSON_TOKENER_STRICT));
        json_object_put(*value);
        *value = json_tokener_parse_ex(parser, text, (int)(stop - text));
        state = json_tokener_get_error(parser);
    }
    return state == json_tokener_continue;
}

bale_status bale_json_parse(json_object **value, const void *text, size_t size, int depth,
                            bale_status code, bale_error *error) {
    *value = NULL;
    if (size > INT32_MAX)
        return BALE_FAIL(error, code, "JSON is limited to 2 GiB");
    if (!is_within_limit(text, (const char *)text + size))
        return BALE_FAIL(
            error, code,
            "the JSON has so many values that it would take more than the limit of 768 MiB");
    json_tokener *parser = json_tokener_new_ex(depth);
    BALE_TRY(bale_allocated(parser, error));
    const char *at = text, *const end = at + size;
    at += size >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    bool more = true, has_huge = false;
    for (const char *stop; more && (stop = find_huge(at, end)); at = stop, has_huge = true)
        more = feed(value, parser, at, stop - at) &&
               feed(value, parser, ADDED_EXPONENT, sizeof ADDED_EXPONENT - 1);
    if (more && feed(value, parser, at, end - at)) /* a number ends with the text */
        feed(value, parser, "", 1);
    const enum json_tokener_error fault = json_tokener_get_error(parser);
    json_tokener_free(parser);
    if (has_huge)
        json_c_visit(*value, 0, cut_exponent, NULL);
    return fault == json_tokener_success
               ? BALE_OK
               : BALE_FAIL(error, code, "the text is not JSON: %s", json_tokener_error_desc(fault));
}

json_object *bale_json_get(json_object *object, const char *name) {
    return json_object_is_type(object, json_type_object) ? json_object_object_get(object, name)
                                                         : NULL;
}

const char *bale_json_text(json_object *object, const char *name) {
    json_object *member = bale_json_get(object, name);
    return json_object_is_type(member, json_type_string) ? json_object_get_string(member) : NULL;
}

bool bale_json_to_number(bale_number *number, json_object *value) {
    if (json_object_is_type(value, json_type_double))
        *number = bale_float(json_object_get_double(value));
    else if (!json_object_is_type(value, json_type_int))
        return false;
    else if (json_object_get_uint64(value) > INT64_MAX)
        *number = bale_uint(json_object_get_uint64(value));
    else
        *number = bale_int(json_object_get_int64(value));
    return true;
}

bool bale_json_extents(bale_extents *extents, json_object *list) {
    if (!json_object_is_type(list, json_type_array) ||
        json_object_array_length(list) > BALE_MAX_DIMS)
        return false;
    *extents = (bale_extents){.ndim = (int)json_object_array_length(list)};
    for (int axis = 0; axis < extents->ndim; axis++) {
        json_object *item = json_object_array_get_idx(list, (size_t)axis);
        extents->length[axis] = json_object_get_int64(item);
        if (!json_object_is_type(item, json_type_int) || extents->length[axis] < 0)
            return false;
    }
    return true;
}

static json_object *added(json_object *value, bool success, bool *valid) {
    if (!success)
        json_object_put(value);
    *valid &= success;
    return success ? value : NULL;
}

json_object *bale_json_set(json_object *object, const char *name, json_object *value, bool *valid) {
    return added(value, object && value && json_object_object_add(object, name, value) == 0, valid);
}

json_object *bale_json_append(json_object *list, json_object *value, bool *valid) {
    return added(value, list && value && json_object_array_add(list, value) == 0, valid);
}

/* json-c by itself writes 0.1 with 17 digits. */
static json_object *new_real(double value) {
    char text[BALE_MAX_NUMBER_TEXT] = "";
    if (!isfinite(value))
        return json_object_new_double(value);
    bale_append_real(text, BALE_FLOAT64, value, 1e16, ".0");
    return json_object_new_double_s(value, text);
}

json_object *bale_json_number(bale_number number) {
    return number.type == BALE_NUMBER_BOOL   ? json_object_new_boolean(number.i != 0)
           : number.type == BALE_NUMBER_INT  ? json_object_new_int64(number.i)
           : number.type == BALE_NUMBER_UINT ? json_object_new_uint64(number.u)
                                             : new_real(number.f);
}

json_object *bale_json_lengths(int ndim, const int64_t *lengths) {
    json_object *list = json_object_new_array();
    bool valid = true;
    for (int axis = 0; axis < ndim; axis++)
        bale_json_append(list, json_object_new_int64(lengths[axis]), &valid);
    return added(list, valid, &valid);
}

json_object *bale_json_list_of_doubles(const double *values, int count) {
    json_object *list = json_object_new_array();
    bool valid = true;
    for (int i = 0; i < count; i++)
        bale_json_append(list, new_real(values[i]), &valid);
    return added(list, valid, &valid);
}

int64_t bale_json_length(json_object *list) {
    return json_object_is_type(list, json_type_array) ? (int64_t)json_object_array_length(list) : 0;
}

int bale_json_doubles(double *values, int most, json_object *list, int64_t first) {
    const bool alone = !json_object_is_type(list, json_type_array);
    int count = 0;
    bale_number number;
    for (int64_t at = first; count < most && at < (alone ? 1 : bale_json_length(list)); at++) {
        if (!bale_json_to_number(&number,
                                 alone ? list : json_object_array_get_idx(list, (size_t)at)))
            break;
        values[count++] = bale_number_value(number);
    }
    return count;
}

json_object *bale_json_string(const char *text, size_t size) {
    size = strnlen(text, size);
    char *valid = size < INT32_MAX / 2 ? malloc(2 * size + 1) : NULL, *end = valid;
    for (size_t at = 0; valid && at < size;) {
        const uint8_t first = (uint8_t)text[at];
        const size_t length =
            bale_take_character(&(uint32_t){0}, (const uint8_t *)text + at, size - at, BALE_UTF8);
        end = length ? mempcpy(end, text + at, length)
                     : mempcpy(end, (uint8_t[]){0xC0 | first >> 6, first & 0xBF}, 2);
        at += length ? length : 1;
    }
    json_object *string = valid ? json_object_new_string_len(valid, (int)(end - valid)) : NULL;
    free(valid);
    return string;
}
