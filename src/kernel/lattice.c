/* The second half of the search for a lattice: from a step that is known roughly, to the arithmetic
 * that gives the values to the bit.
 *
 * People choose round numbers, so the shortest ones near the step and near its inverse are tried
 * first. A step of 0.0100002 within 0.000001 suggests `k / 100` and `k * 0.01`, which round
 * differently. If no such formula fits, a line is fitted through the values by weighted least
 * squares, and each value keeps its distance from that in ULPs. */
#include "kernel/spacing.h"

#include <limits.h>

typedef struct search {
    const bale_lattice_sample *sample;
    bale_lattice best;
    int cost;
} search;

static void consider(search *self, bale_lattice lattice) {
    if (self->cost == 0)
        return;
    if (!bale_lattice_corrects(&lattice) && self->sample->size == sizeof(float)) {
        lattice.scale = (float)lattice.scale;
        lattice.offset = (float)lattice.offset;
    }
    if (bale_same_lattice(&lattice, &self->best))
        return;
    const int cost = self->sample->cost(&lattice, self->sample, self->cost);
    if (cost < self->cost)
        self->best = lattice, self->cost = cost;
}

/* The number with the fewest digits in `radix` that is within a share of `x`. */
static double shortest(double x, double tolerance, double radix) {
    if (!(x > 0x1p-200 && x < 0x1p200))
        return x;
    double unit = 1; /* of the first digit */
    while (unit * radix <= x)
        unit *= radix;
    for (double scale = 1; x * scale < unit * 0x1p50; scale *= radix) {
        const double rounded = bale_nearest(x * scale / unit) * unit / scale;
        if (fabs(rounded - x) <= x * tolerance)
            return rounded;
    }
    return x;
}

static double neighbour(double x, double towards, size_t size) {
    return size == sizeof(float) ? nextafterf((float)x, (float)towards) : nextafter(x, towards);
}

static void consider_exact(search *self, const bale_found_spacing *spacing, double tolerance) {
    const double step = 1 / spacing->density, binary = shortest(step, tolerance, 2);
    consider(self, (bale_lattice){BALE_LATTICE_PRODUCT, binary,
                                  remainder(spacing->anchor, binary) + 0.0});
    consider(self,
             (bale_lattice){BALE_LATTICE_QUOTIENT, shortest(spacing->density, tolerance, 10)});
    consider(self, (bale_lattice){BALE_LATTICE_PRODUCT, shortest(step, tolerance, 10)});
    consider(self, (bale_lattice){BALE_LATTICE_QUOTIENT, 1 / shortest(step, tolerance, 10)});
    for (int form = BALE_LATTICE_PRODUCT; spacing->has_zero && form <= BALE_LATTICE_QUOTIENT;
         form++) {
        const double scale = form == BALE_LATTICE_PRODUCT ? step : spacing->density;
        const size_t size = self->sample->size;
        consider(self, (bale_lattice){(bale_lattice_form)form, scale});
        consider(self, (bale_lattice){(bale_lattice_form)form, neighbour(scale, 0, size)});
        consider(self, (bale_lattice){(bale_lattice_form)form, neighbour(scale, INFINITY, size)});
    }
}

/* Moves the line closer to the values. Small ones are the most precise, and so weigh the most. */
static void regress(bale_lattice *line, const bale_found_spacing *spacing,
                    const bale_lattice_sample *sample) {
    const double density = spacing->density,
                 least = bale_rounding_of(1 / density / 1024, sample->single, 0),
                 at_offset = bale_rounding_of(line->offset, sample->single, spacing->grain);
    double total = 0, keys = 0, squares = 0, misses = 0, products = 0;
    for (size_t at = 0; at < sample->count; at++) {
        const double x = bale_sample_at(sample, at), distance = x - line->offset,
                     key = bale_nearest(distance * density),
                     miss = (sample->single ? distance - key * line->scale
                                            : fma(-key, line->scale, distance)) *
                            density,
                     error = bale_rounding_of(x, sample->single, spacing->grain) + least,
                     slack = (error + at_offset) * density + fabs(key) * spacing->tolerance;
        if (!(fabs(miss) <= 2 * slack && slack < 0.25))
            continue;
        const double weight = 1 / (error * density * error * density);
        total += weight;
        keys += weight * key;
        squares += weight * key * key;
        misses += weight * miss;
        products += weight * key * miss;
    }
    const double key = spacing->has_zero ? 0 : keys / total,
                 miss = spacing->has_zero ? 0 : misses / total,
                 slope = (products - key * misses) / (squares - key * keys);
    if (!isfinite(slope))
        return;
    line->scale += slope / density;
    line->offset += (miss - slope * key) / density;
}

static void consider_near(search *self, const bale_found_spacing *spacing, double tolerance) {
    const bool single = self->sample->single;
    const double step = 1 / spacing->density;
    bale_lattice line = {single ? BALE_LATTICE_NEAR_SINGLE : BALE_LATTICE_NEAR_DOUBLE, step,
                         spacing->has_zero ? 0 : spacing->anchor,
                         spacing->grain * (single ? 0x1p23 : 0x1p52)};
    const double round_steps[] = {1 / shortest(spacing->density, tolerance, 10),
                                  shortest(step, tolerance, 10), (float)step};
    for (size_t i = 0; spacing->has_zero && i < sizeof round_steps / sizeof *round_steps; i++)
        consider(self, (bale_lattice){line.form, round_steps[i]});
    regress(&line, spacing, self->sample);
    consider(self, line);
}

bool bale_search_lattice(bale_lattice *found, const bale_lattice_sample *sample) {
    bale_found_spacing spacing;
    if (!bale_find_spacing(&spacing, sample))
        return false;
    const double tolerance = spacing.tolerance + (sample->single ? 0x1p-23 : 0x1p-51);
    search self = {sample, .cost = INT_MAX};
    consider_exact(&self, &spacing, tolerance);
    if (self.cost > BALE_LATTICE_NEAR_COST)
        consider_near(&self, &spacing, tolerance);
    *found = self.best;
    return self.cost < INT_MAX;
}
