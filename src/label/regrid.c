/* Regridding between horizontal grids, as CDO's remapbil and remapnn do it.
 *
 * Longitudes lie on a circle. Their nodes are laid out from the end of their widest gap on, and
 * each new longitude is moved into that turn. If no gap stands out, the grid goes around the Earth,
 * and its first node comes again at the end:
 *
 *     0, 90, 180, 270       nodes 0, 90, 180, 270, 360     -45 lies at 315
 *     0, 10, 340, 350       nodes 340, 350, 360, 370         5 lies at 365, and 20 outside
 *
 * Such a grid's outermost latitudes also hold up to a pole that is less than a step away. */
#include "label/horizontal.h"
#include "label/interp.h"
#include "ops/barrier.h"

#include <math.h>

static double gap_before(const bale_nodes *nodes, int64_t i) {
    return nodes->all[i].at - (i ? nodes->all[i - 1].at : nodes->all[nodes->count - 1].at - 360);
}

/* Tells whether they go around. */
static bool unroll(bale_builder *in, bale_nodes *nodes) {
    while (nodes->count > 1 && gap_before(nodes, 0) < 1e-4) /* columns that repeat the first */
        nodes->count--;
    int64_t widest = 0;
    double second = 0;
    for (int64_t i = 1; i < nodes->count; i++) {
        second = fmax(second, fmin(gap_before(nodes, i), gap_before(nodes, widest)));
        widest = gap_before(nodes, i) > gap_before(nodes, widest) ? i : widest;
    }
    const bool around = nodes->count > 2 && gap_before(nodes, widest) < 1.5 * second;
    const int64_t first = around ? 0 : widest;
    bale_node *all = bale_build_memory(in, nodes->count + 2, sizeof *all);
    if (!all)
        return false;
    all++; /* there is room for one more at each end */
    for (int64_t i = 0; i < nodes->count + around; i++) {
        all[i] = nodes->all[(first + i) % nodes->count];
        all[i].at += first + i >= nodes->count ? 360 : 0;
    }
    *nodes = (bale_nodes){all, nodes->count + around};
    return around;
}

static void reach_poles(bale_nodes *nodes) {
    if (nodes->count < 2)
        return;
    const bale_node south = nodes->all[0], north = nodes->all[nodes->count - 1];
    if (north.at < 90 && 90 - north.at < north.at - nodes->all[nodes->count - 2].at)
        nodes->all[nodes->count++] = (bale_node){90, north.layer};
    if (south.at > -90 && south.at + 90 < nodes->all[1].at - south.at) {
        *--nodes->all = (bale_node){-90, south.layer};
        nodes->count++;
    }
}

/* The nearest node holds up to the edge of its cell. One that `reach_poles` added has none. */
static void reach_edges(bale_nodes *nodes) {
    if (nodes->count < 2)
        return;
    const bale_node *end = nodes->all + nodes->count;
    if (end[-1].layer != end[-2].layer)
        nodes->all[nodes->count++] = (bale_node){1.5 * end[-1].at - end[-2].at / 2, end[-1].layer};
    const bale_node first = nodes->all[0], second = nodes->all[1];
    if (first.layer != second.layer) {
        *--nodes->all = (bale_node){1.5 * first.at - second.at / 2, first.layer};
        nodes->count++;
    }
}

static bale_nodes nodes_of(bale_builder *in, const bale_coordinate *line) {
    const bale_positions positions = bale_read_positions(in, &line->named, &line->named);
    return bale_sorted_nodes(in, &positions, line->named.name);
}

/* The multiples of a step among the nodes, falling if the coordinate does. */
static bale_labelled multiples(bale_builder *in, const bale_nodes *nodes, double step,
                               bool around) {
    const bale_node low = nodes->all[0], high = nodes->all[nodes->count - 1];
    const double slack = 1e-3, first = ceil(low.at / step - slack);
    const double count =
        around ? ceil(360 / step - slack) : floor(high.at / step + slack) - first + 1;
    if (!(step > 0 && count >= 1 && count <= 1e7))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "a step of %g does not suit coordinates from %g to %g",
                    step, low.at, high.at);
    const int64_t length = bale_build_ok(in) ? (int64_t)count : 0;
    const bool falls =
        nodes->count > 2 ? nodes->all[2].layer == nodes->all[1].layer - 1 : high.layer < low.layer;
    double *values = bale_build_memory(in, length, sizeof *values);
    for (int64_t i = 0; values && i < length; i++) /* 3 / 10 is 0.3, and 3 * 0.1 is not */
        values[falls ? length - 1 - i : i] = (first + (double)i) / (1 / step);
    return bale_unlabelled(bale_build_list(in, BALE_FLOAT64, values, length));
}

static bale_target target_of(bale_builder *in, const bale_coordinate *line, bale_nodes nodes,
                             const bale_labelled *given) {
    bale_target target = {line->named.dims[0], *given, nodes, .node_dtype = BALE_FLOAT64};
    bale_named *places = &target.places.data;
    if (places->values->shape.ndim != 1)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the new '%s' must have one dimension", line->named.name);
    if (!places->name || !places->dims[0] ||
        (bale_find_dim(places, places->name) < 0 &&
         bale_role_of(in, places) != bale_role_of(in, &line->named))) {
        places->name = line->named.name;
        places->dims[0] = places->dims[0] ? places->dims[0] : line->named.dims[0];
        places->attributes = bale_with_attribute(in, line->named.attributes, "actual_range", NULL);
    }
    for (int i = 0; i < given->count; i++)
        if (!given->coordinates[i].named.values->shape.ndim)
            bale_drop_coordinate(in, &target.places, given->coordinates[i].named.name);
    target.at = bale_read_positions(in, places, &line->named);
    return target;
}

static const char *units_of(bale_builder *in, const bale_horizontal *grid) {
    const char *units = bale_text_attribute(in, grid->x->named.attributes, "units");
    return grid->degrees ? "degrees" : !units ? "" : strncmp(units, "met", 3) == 0 ? "m" : units;
}

/* Gives the other grid's two coordinates, without those that are not its own, such as its time. */
static void take_grid(bale_builder *in, bale_labelled *lines, const bale_labelled *array,
                      const bale_horizontal *own, const bale_labelled *like) {
    const bale_horizontal other = bale_find_horizontal(in, like);
    if (!other.y) {
        BALE_REFUSE(
            in, BALE_ERROR_VALUE,
            "the new grid needs latitude and longitude, or x and y, each along a dimension");
        return;
    }
    bale_check_projections(in, array, like);
    if (strcmp(units_of(in, own), units_of(in, &other)) != 0 ||
        bale_role_of(in, &own->y->named) != bale_role_of(in, &other.y->named))
        BALE_REFUSE(
            in, BALE_ERROR_VALUE,
            "'%s' and the new '%s' differ in their units or in what they measure; reproject "
            "one array first, as gdalwarp does",
            own->y->named.name, other.y->named.name);
    lines[0] = (bale_labelled){other.y->named, other.y, 1};
    lines[1] = (bale_labelled){other.x->named, other.x, 1};
}

bale_labelled bale_labelled_regrid(bale_builder *in, const bale_labelled *array,
                                   const bale_new_grid *grid, bool nearest) {
    const bale_horizontal own = bale_find_horizontal(in, array);
    if (!own.y) {
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "it needs latitude and longitude, or x and y, each along a dimension");
        return *array;
    }
    if (grid->y && !(own.degrees && bale_role_of(in, &own.y->named) == BALE_ROLE_LATITUDE))
        BALE_REFUSE(
            in, BALE_ERROR_VALUE,
            "lat= and lon= need a grid of latitudes and longitudes in degrees, and this has "
            "'%s' and '%s'; use interp on those, or reproject first, as gdalwarp does",
            own.y->named.name, own.x->named.name);
    bale_nodes rows = nodes_of(in, own.y), columns = nodes_of(in, own.x);
    if (!rows.all || !columns.all)
        return *array;
    const bool around = own.degrees && unroll(in, &columns);
    if (around)
        reach_poles(&rows);
    bale_labelled lines[2];
    if (grid->like) {
        take_grid(in, lines, array, &own, grid->like);
    } else {
        lines[0] = grid->y ? *grid->y : multiples(in, &rows, grid->step, false);
        lines[1] = grid->x ? *grid->x : multiples(in, &columns, grid->step, around);
    }
    if (!bale_build_ok(in))
        return *array;
    if (nearest)
        reach_edges(&rows);
    if (nearest && !around)
        reach_edges(&columns);
    const bale_target targets[] = {target_of(in, own.y, rows, &lines[0]),
                                   target_of(in, own.x, columns, &lines[1])};
    const double west = columns.all->at - (around ? 0 : 1e-3);
    for (int64_t i = 0; own.degrees && i < targets[1].at.count; i++)
        targets[1].at.at[i] -= 360 * floor((targets[1].at.at[i] - west) / 360);
    static const char *const of_grid[] = {"grid_type", "CDI_grid_type", "CDI_grid_num_LPE", NULL};
    bale_labelled source = *array;
    source.data.attributes = bale_without_attributes(in, source.data.attributes, of_grid);
    bale_drop_coordinate(in, &source, own.y->named.name);
    bale_drop_coordinate(in, &source, own.x->named.name);
    return bale_labelled_interp(in, &source, targets, 2,
                                &(bale_interpolation){nearest, .regrids = true});
}
