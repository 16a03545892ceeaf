/* Reading and building json-c's values, whatever a file has in the place of one. */
#ifndef BALE_BASE_JSON_H
#define BALE_BASE_JSON_H

#include <bale/storage.h>
#include <json-c/json.h>

/* Parses text that nests at most `depth` deep. `code` is the status of text that is not JSON.
 * An integer beyond 64 bits is the nearest double, and is written again with its own digits. */
bale_status bale_json_parse(json_object **value, const void *text, size_t size, int depth,
                            bale_status code, bale_error *error);

/* Null if `object` is no object, or has no such member. */
json_object *bale_json_get(json_object *object, const char *name);

/* The same, but null unless the member is a string. */
const char *bale_json_text(json_object *object, const char *name);

/* False if the value is no number. */
bool bale_json_to_number(bale_number *number, json_object *value);

/* 0 unless it is a list. */
int64_t bale_json_length(json_object *list);

/* Sets up to `most` numbers of a list, from `first` on, and gives how many. A number alone counts
 * as a list. */
int bale_json_doubles(double *values, int most, json_object *list, int64_t first);

/* A list of at most BALE_MAX_DIMS integers from 0 up. False if it is anything else. */
bool bale_json_extents(bale_extents *extents, json_object *list);

/* Both take over `value`, which counts as a failure to allocate if it is null. So does a null
 * container. Clears `*valid` on failure, and returns `value`, or null after a failure. */
json_object *bale_json_set(json_object *object, const char *name, json_object *value, bool *valid);
json_object *bale_json_append(json_object *list, json_object *value, bool *valid);

json_object *bale_json_number(bale_number number);
json_object *bale_json_lengths(int ndim, const int64_t *lengths);
json_object *bale_json_list_of_doubles(const double *values, int count);

/* A string of any bytes, up to a NUL. Those that are not UTF-8 are taken as Latin-1. */
json_object *bale_json_string(const char *text, size_t size);

#endif
