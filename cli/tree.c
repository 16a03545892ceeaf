/* `bale info` on a group. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>

/* The length of a member's name up to its own part. */
static size_t parent_length(const char *name, size_t length) {
    for (length -= length > 0; length > 0 && name[length - 1] != '/';)
        length--;
    return length;
}

/* Whether the group that has the first `length` bytes of member `at` has another member after it.
 */
static bool has_sibling(const char *const *names, int64_t count, int64_t at, size_t length) {
    const char *name = names[at];
    int64_t next = at + 1;
    for (int64_t end = name[length - 1] == '/' ? count : next; next < end;) {
        const int64_t middle = next + (end - next) / 2;
        if (strncmp(names[middle], name, length) == 0)
            next = middle + 1;
        else
            end = middle;
    }
    return next < count && strncmp(names[next], name, parent_length(name, length)) == 0;
}

static void print_branch(const char *const *names, int64_t count, int64_t at) {
    const char *name = names[at];
    const size_t length = strlen(name), own = parent_length(name, length);
    for (size_t end = 1; end <= own; end++)
        if (name[end - 1] == '/')
            fputs(has_sibling(names, count, at, end) ? "│   " : "    ", stdout);
    fputs(has_sibling(names, count, at, length) ? "├── " : "└── ", stdout);
    print_text(stdout, name + own, false);
}

/* A dimension's own coordinate shows its range, a projection its name, and all else its units. */
static bale_status print_meaning(bale_array *array, const char *name, bale_error *error) {
    dims names;
    bale_quantity quantity;
    bale_status status = get_dims(&names, array, error);
    if (status == BALE_OK)
        status = bale_quantity_of(&quantity, array, error);
    if (status == BALE_OK && bale_ndim(array) == 1 &&
        strcmp(names.names[0], name + parent_length(name, strlen(name))) == 0) {
        fputs("  ", stdout);
        status = print_range(array, &quantity, false, error);
    } else if (status == BALE_OK) {
        const char *text = has_role(&quantity, "projection") ? quantity.title : quantity.units;
        fputs(*text ? "  " : "", stdout);
        print_text(stdout, text, false);
    }
    bale_bytes_release(&names.bytes);
    return status;
}

static void print_summary(bale_array *array) {
    int64_t shape[BALE_MAX_DIMS];
    bale_bytes names;
    bale_shape(shape, array);
    fputs("  ", stdout);
    print_text(stdout, bale_dtype_name(bale_dtype_of(array)), false);
    putchar(' ');
    print_lengths(bale_ndim(array), shape, false);
    if (bale_ndim(array) &&
        bale_attribute_get(&names, array, BALE_DIMENSION_NAMES, BALE_AS_JSON, NULL) == BALE_OK) {
        printf("  %.200s", (const char *)names.data);
        bale_bytes_release(&names);
    }
}

static bale_status print_group_facts(bale_group *group, bool json, bale_error *error) {
    bale_bytes attributes;
    const bale_status status = bale_group_attributes_json(&attributes, group, error);
    if (status == BALE_OK)
        printf(json                     ? "{\"format\": \"%s\", \"attrs\": %s"
               : attributes.size > 1000 ? "format     %s\nattrs      %.1000s ...\n"
                                        : "format     %s\nattrs      %s\n",
               bale_group_format(group), (const char *)attributes.data);
    bale_bytes_release(&attributes);
    return status;
}

/* A member that bale cannot read is shown with the reason. Any other failure ends the listing. */
static bale_status print_member(bale_group *group, const char *name, bool json, bale_error *error) {
    bale_array *array = NULL;
    bale_group *subgroup = NULL;
    const bool is_group = name[strlen(name) - 1] == '/';
    if (is_group && !json)
        return BALE_OK;
    bale_status status =
        bale_group_get(is_group ? NULL : &array, is_group ? &subgroup : NULL, group, name, error);
    if (array && !json) {
        print_summary(array);
        status = print_meaning(array, name, error);
    }
    if (status != BALE_OK && !ends_listing(status)) {
        const char *own = strstr(error->message, "::"), *cause = own ? strstr(own, ": ") : NULL;
        fputs(json ? "{\"error\": " : "  cannot be read: ", stdout);
        print_text(stdout, cause ? cause + 2 : error->message, json);
        fputs(json ? "}" : "", stdout);
        status = BALE_OK;
    } else if (subgroup) {
        status = print_group_facts(subgroup, true, error);
        putchar('}');
    } else if (array && json) {
        status = print_facts(array, true, error);
    }
    bale_release(array);
    bale_group_release(subgroup);
    return status;
}

bale_status print_tree(bale_group *group, bool json, bale_error *error) {
    int64_t count;
    bale_bytes list;
    bale_status status = bale_group_list(&count, &list, group, error);
    if (status != BALE_OK)
        return status;
    const char **names = calloc((size_t)count + 1, sizeof *names);
    for (int64_t i = 0; names && i < count; i++)
        names[i] = i ? names[i - 1] + strlen(names[i - 1]) + 1 : list.data;
    status = names ? print_group_facts(group, json, error)
                   : fail(error, BALE_ERROR_MEMORY, "out of memory");
    fputs(json && status == BALE_OK ? ", \"members\": {" : "", stdout);
    for (int64_t i = 0; names && status == BALE_OK && i < count; i++) {
        if (json) {
            fputs(i ? ", " : "", stdout);
            print_text(stdout, names[i], true);
            fputs(": ", stdout);
        } else {
            print_branch(names, count, i);
        }
        status = print_member(group, names[i], json, error);
        fputs(json ? "" : "\n", stdout);
    }
    fputs(json && status == BALE_OK ? "}}\n" : "", stdout);
    free(names);
    bale_bytes_release(&list);
    return status;
}
