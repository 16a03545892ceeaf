/* A dataset as an operand. A node that uses one is bound once for each of its data variables, so
 * all that an array can do, a dataset can.
 *
 * A variable may lack a dimension that a method names. With t(time, lat) and height(lat),
 * `ds.isel(time=0, lat=0)` is `height.isel(lat=0)` for the second, and `ds.mean("time")` leaves it
 * as it is. So does `ds.resample(time="MS").mean()`, through both calls. */
#include "api/expression/value.h"
#include "api/group_labels.h"
#include "api/pyramid.h"
#include "convention/coordinates.h"

#include <json-c/json.h>

static bale_bound dataset_of(const bale_bound *variables, int64_t count) {
    return (bale_bound){.variables = variables, .variable_count = variables ? count : 0};
}

/* Moves the data variables to the front, and gives their number. Groups within it are no part of
 * the dataset, unless they hold the file's only array. */
static int64_t find_data(bale_builder *in, bale_names *names, bale_group *group) {
    const char *only = NULL;
    json_object *coordinates = NULL;
    if (BALE_STEP(in, bale_group_members_as_added(names, group, in->error)) &&
        BALE_STEP(in, bale_group_data_variable(&only, names, group, in->error)) && !only)
        bale_build_note(in, bale_group_coordinate_names(&coordinates, names, group, in->error));
    int64_t count = 0;
    for (int64_t i = 0; bale_build_ok(in) && i < names->count; i++) {
        char *name = names->items[i];
        if (only ? name != only : strchr(name, '/') || bale_is_coordinate(coordinates, name))
            continue;
        names->items[i] = names->items[count];
        names->items[count++] = name;
    }
    json_object_put(coordinates);
    return count;
}

bale_bound bale_bind_dataset(bale_builder *in, bale_group *group) {
    bale_path finest = {""};
    if (BALE_STEP(in, bale_group_finest_level(&finest, group, in->error)) && *finest.text)
        return bale_bound_handle(
            in, BALE_MAKE(in, bale_group_get(&in->next, NULL, group, finest.text, in->error)));
    bale_names names = {0};
    const int64_t count = find_data(in, &names, group);
    if (!count)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "%.200s has no data variables; name one of its arrays, as in FILE::NAME",
                    group->path);
    bale_bound *variables = bale_build_memory(in, count, sizeof *variables);
    for (int64_t i = 0; variables && i < count; i++) {
        variables[i] = bale_bound_handle(
            in, BALE_MAKE(in, bale_group_get(&in->next, NULL, group, names.items[i], in->error)));
        variables[i].variable = bale_build_format(in, "%s", names.items[i]);
    }
    bale_names_free(&names);
    return variables && count == 1 ? *variables : dataset_of(variables, count);
}

static const bale_bound *find_variable(const bale_bound *dataset, const char *name) {
    for (int64_t i = 0; name && i < dataset->variable_count; i++)
        if (strcmp(dataset->variables[i].variable, name) == 0)
            return &dataset->variables[i];
    return NULL;
}

static void refuse_variable(bale_builder *in, const bale_bound *dataset, const char *name) {
    char known[300] = "";
    for (int64_t i = 0; i < dataset->variable_count; i++)
        bale_text_append(known, sizeof known, "%s%s", i ? ", " : "",
                         dataset->variables[i].variable);
    BALE_REFUSE(in, BALE_ERROR_KEY, "the dataset has no '%.60s'; its variables are %s",
                name ? name : "", known);
}

static bale_labelled labels_of(bale_builder *in, const bale_bound *variable) {
    return variable->term ? variable->term->array
           : variable->argument.type == BALE_ARGUMENT_ARRAY
               ? bale_as_labelled(in, &variable->argument)
               : bale_unlabelled(bale_build_number(in, bale_int(0)));
}

/* Whether it has the dimension or the coordinate that "time" or "time.month" names. */
static bool has_label(bale_builder *in, const bale_bound *variable, const char *name) {
    const bale_labelled array = labels_of(in, variable);
    return bale_has_item(&array, name) ||
           bale_has_item(&array, bale_build_format(in, "%.*s", (int)strcspn(name, "."), name));
}

static const bale_bound *first_with(bale_builder *in, const bale_bound *dataset, const char *name) {
    for (int64_t i = 0; name && i < dataset->variable_count; i++)
        if (has_label(in, &dataset->variables[i], name))
            return &dataset->variables[i];
    return NULL;
}

/* ---- Picking: `ds.t`, `ds["lat"]`, `ds[["u", "v"]]`, `ds.drop_vars("t")`, `ds.rename(t="tas")` */

static bale_bound pick_one(bale_builder *in, const bale_bound *dataset, const char *name) {
    const bale_bound *variable = find_variable(dataset, name),
                     *holder = first_with(in, dataset, name);
    if (variable)
        return *variable;
    if (!holder)
        refuse_variable(in, dataset, name);
    const bale_labelled array = labels_of(in, holder ? holder : dataset->variables);
    return bale_bound_member(in, &array, name);
}

static bale_bound pick_several(bale_builder *in, const bale_bound *dataset,
                               const bale_argument *list) {
    bale_bound *picked = bale_build_memory(in, list->count, sizeof *picked);
    for (int64_t i = 0; picked && i < list->count; i++) {
        const bale_bound *variable = find_variable(dataset, list->items[i].text);
        if (variable)
            picked[i] = *variable;
        else
            refuse_variable(in, dataset, list->items[i].text);
    }
    return dataset_of(picked, list->count);
}

/* ---- A call for one variable */

typedef struct narrowing {
    bale_builder *in;
    const bale_bound *dataset, *variable;
    bool renames, drops; /* the method takes the names of variables too */
    int kept, removed;   /* of the names of labels */
    const char *name;    /* the variable's, from now on; null if it is dropped */
} narrowing;

/* Whether an argument that has this name, or is this text, is for other variables alone. */
static bool is_for_others(narrowing *self, const bale_argument *argument, const char *name) {
    if ((self->renames || self->drops) && find_variable(self->dataset, name)) {
        if (strcmp(name, self->variable->variable) == 0)
            self->name =
                self->renames && argument->type == BALE_ARGUMENT_TEXT ? argument->text : NULL;
    } else if (!first_with(self->in, self->dataset, name)) {
        self->kept += name && (self->renames || self->drops); /* for the method to refuse */
        return false;
    } else if (has_label(self->in, self->variable, name)) {
        self->kept++;
        return false;
    }
    self->removed++;
    return true;
}

static bale_argument narrowed(narrowing *self, const bale_argument *list, bool outermost) {
    bale_argument *items = bale_build_memory(self->in, list->count, sizeof *items), result = *list;
    result.items = items;
    result.count = 0;
    for (const bale_argument *item = list->items; items && item < list->items + list->count;
         item++) {
        const bool leads = !item->name || strcmp(item->name, "dim") == 0 ||
                           strcmp(item->name, "group") == 0 || strcmp(item->name, "names") == 0;
        if (leads && outermost &&
            (item->type == BALE_ARGUMENT_LIST || item->type == BALE_ARGUMENT_DICT))
            items[result.count++] = narrowed(self, item, false);
        else if (!is_for_others(self, item, leads ? item->text : item->name))
            items[result.count++] = *item;
    }
    return result;
}

static bale_bound call_method(bale_binding *binding, const bale_syntax *node,
                              const bale_bound *dataset, const bale_bound *variable) {
    bale_builder *in = binding->in;
    const char *method = bale_bind_word(binding, &node->token);
    const bale_argument all =
        bale_bind_list(binding, binding->expression->nodes[node->child[0]].child[1]);
    narrowing self = {in,
                      dataset,
                      variable,
                      strcmp(method, "rename") == 0,
                      strcmp(method, "drop_vars") == 0,
                      .name = variable->variable};
    const bale_argument own = narrowed(&self, &all, true);
    const bale_term receiver =
        variable->term ? *variable->term : (bale_term){labels_of(in, variable)};
    const bool untouched = variable->waits || (self.removed && !self.kept);
    bale_bound result =
        untouched ? bale_bound_term(in, (bale_term){receiver.array})
        : self.removed
            ? bale_bound_term(in, bale_invoke(in, &receiver, method, own.items, own.count))
            : bale_bind_node(binding, node);
    result.variable = self.name;
    result.waits = untouched;
    return result;
}

/* ---- Mapping */

/* A node whose value is a dataset, while it stands for one variable. */
typedef struct use {
    bale_bound *slot, dataset;
} use;

static int64_t note_use(use *uses, int64_t count, bale_binding *binding, int32_t at) {
    bale_bound *value = &binding->values[at];
    if (value->variables && uses)
        uses[count] = (use){value, *value};
    return count + (value->variables != NULL);
}

/* `uses` may be null, to count them. */
static int64_t find_uses(use *uses, bale_binding *binding, const bale_syntax *node) {
    const bale_syntax *nodes = binding->expression->nodes;
    int64_t count = 0;
    for (int i = 0; node->type != BALE_SYNTAX_ITEM && i < BALE_COUNT(node->child); i++) {
        int32_t at = node->child[i];
        if (at != BALE_NO_NODE && nodes[at].type != BALE_SYNTAX_ITEM)
            count = note_use(uses, count, binding, at);
        for (; at != BALE_NO_NODE && nodes[at].type == BALE_SYNTAX_ITEM; at = nodes[at].child[1])
            count = note_use(uses, count, binding, nodes[at].child[0]);
    }
    return count;
}

static bool is_receiver(const bale_binding *binding, const bale_syntax *node, const use *one) {
    return node->type == BALE_SYNTAX_METHOD &&
           one->slot == &binding->values[binding->expression->nodes[node->child[0]].child[0]];
}

/* As in xarray, the result has the variables that all the datasets have. */
static bale_bound map(bale_binding *binding, const bale_syntax *node, const use *uses,
                      int64_t count) {
    bale_builder *in = binding->in;
    const bale_bound *first = &uses->dataset;
    const bool receives = is_receiver(binding, node, uses);
    bale_bound *results = bale_build_memory(in, first->variable_count, sizeof *results);
    int64_t made = 0;
    bool unfinished = false;
    for (int64_t v = 0; bale_build_ok(in) && v < first->variable_count; v++) {
        const bale_bound *variable = &first->variables[v], *same = variable;
        for (int64_t i = 0; same && i < count; i++)
            if ((same = find_variable(&uses[i].dataset, variable->variable)))
                *uses[i].slot = *same;
        if (!same)
            continue;
        bale_bound result =
            receives ? call_method(binding, node, first, variable) : bale_bind_node(binding, node);
        result.variable = receives ? result.variable : variable->variable;
        unfinished |= result.term != NULL;
        if (!bale_build_ok(in))
            bale_error_prefix(in->error, "%.100s", variable->variable);
        else if (result.variable)
            results[made++] = result;
    }
    for (int64_t v = 0; v < made; v++)
        results[v].waits &= unfinished;
    for (int64_t i = 0; i < count; i++)
        *uses[i].slot = uses[i].dataset;
    if (!made)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "no variable is left; two datasets must share a name");
    return dataset_of(results, made);
}

/* The variable that has the dimensions of all others. */
static bale_bound grid_of(bale_builder *in, const bale_bound *dataset) {
    const bale_bound *widest = dataset->variables, *end = widest + dataset->variable_count;
    for (const bale_bound *each = widest; each < end; each++)
        if (labels_of(in, each).data.values->shape.ndim >
            labels_of(in, widest).data.values->shape.ndim)
            widest = each;
    const bale_named all = labels_of(in, widest).data;
    for (const bale_bound *each = dataset->variables; each < end; each++) {
        const bale_labelled other = labels_of(in, each);
        for (int axis = 0; axis < other.data.values->shape.ndim; axis++)
            if (bale_index_of(&other, axis) && bale_find_dim(&all, other.data.dims[axis]) < 0)
                BALE_REFUSE(in, BALE_ERROR_VALUE,
                            "'%.60s' and '%.60s' lie on different grids; pick one as the new grid",
                            widest->variable, each->variable);
    }
    return *widest;
}

/* The argument of `regrid` and `interp_like` gives only its coordinates, so it is not mapped. */
static use *find_template(bale_binding *binding, const bale_syntax *node, use *uses,
                          int64_t count) {
    if (node->type != BALE_SYNTAX_METHOD || is_receiver(binding, node, &uses[count - 1]))
        return NULL;
    const char *method = bale_bind_word(binding, &node->token);
    return !strcmp(method, "regrid") || !strcmp(method, "interp_like") ? &uses[count - 1] : NULL;
}

bale_bound bale_bind_mapped(bale_binding *binding, const bale_syntax *node) {
    bale_builder *in = binding->in;
    const int64_t count = find_uses(NULL, binding, node);
    use *uses = count ? bale_build_memory(in, count, sizeof *uses) : NULL;
    if (!uses)
        return bale_bind_node(binding, node);
    find_uses(uses, binding, node);
    const use *template = find_template(binding, node, uses, count);
    if (template) {
        *template->slot = grid_of(in, &template->dataset);
        const bale_bound result =
            count > 1 ? map(binding, node, uses, count - 1) : bale_bind_node(binding, node);
        *template->slot = template->dataset;
        return result;
    }
    const bale_bound *dataset = &uses->dataset;
    if (node->type == BALE_SYNTAX_ATTRIBUTE)
        return pick_one(in, dataset, bale_bind_word(binding, &node->token));
    if (node->type != BALE_SYNTAX_SUBSCRIPT && node->type != BALE_SYNTAX_SUBSCRIPTS)
        return map(binding, node, uses, count);
    const bale_argument *key =
        &binding->values[binding->expression->nodes[node->child[1]].child[0]].argument;
    if (node->type == BALE_SYNTAX_SUBSCRIPT && key->type == BALE_ARGUMENT_TEXT)
        return pick_one(in, dataset, key->text);
    if (node->type == BALE_SYNTAX_SUBSCRIPT && key->type == BALE_ARGUMENT_LIST && key->count)
        return pick_several(in, dataset, key);
    return bale_bound_array(BALE_REFUSE(
        in, BALE_ERROR_TYPE,
        "a dataset's index is a name or a list of them; use isel, or pick a variable first"));
}
