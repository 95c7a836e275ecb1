/* State aggregation, random projections, tile coding and the Fourier basis. */
#include "base/words.h"
#include "model/other_features.h"
#include "simulate/random.h"

#include <stdlib.h>
#include <string.h>

enum { AGGREGATION, RANDOM, TILES, FOURIER, BASES, MOST_AXES = 16, LARGEST_ARGUMENT = 1000000000 };
static const char *const NAMES[BASES] = {"aggregation", "random", "tiles", "fourier"};
static const char *const FORMS[BASES] = {"aggregation:K", "random:K[:SEED]", "tiles:TILINGS:TILES",
                                         "fourier:ORDER"};

typedef struct request {
    job *job;
    const model *model;
    const char *option;
    size_t grid[MOST_AXES], axes; /* no axes for the model's own features */
} request;

[[noreturn]] static void refuse(const request *r, const char *cause) {
    job_fail(r->job, RLSTAB_BAD_INPUT, "--features '%.60s': %s", r->option, cause);
}

static numbers new_entries(const request *r, double width) {
    if (width * (double)r->model->states > MOST_FEATURE_ENTRIES)
        job_fail(r->job, RLSTAB_TOO_LARGE,
                 "--features '%.60s': %zu states with %.10g features or more are past the limit of "
                 "%d entries",
                 r->option, r->model->states, width, MOST_FEATURE_ENTRIES);
    return numbers_new(r->job, r->model->states * (size_t)width);
}

/* Each state's distance from the low end of each axis. An axis of no length is left out. */
typedef struct coordinates {
    size_t axes;
    double *offset; /* axes x states */
    double *length;
} coordinates;

static double coordinate(const request *r, size_t state, size_t axis) {
    if (!r->axes)
        return r->model->features.value[state * r->model->feature_count + axis];
    for (size_t later = axis + 1; later < r->axes; later++)
        state /= r->grid[later];
    return (double)(state % r->grid[axis]);
}

static coordinates coordinates_of(const request *r) {
    size_t states = r->model->states, axes = r->axes ? r->axes : r->model->feature_count;
    coordinates c = {0, NEW(r->job, double, axes *states), NEW(r->job, double, axes)};
    for (size_t axis = 0; axis < axes; axis++) {
        double low = INFINITY, high = -INFINITY, *offset = c.offset + c.axes * states;
        for (size_t state = 0; state < states; state++) {
            offset[state] = coordinate(r, state, axis);
            low = fmin(low, offset[state]);
            high = fmax(high, offset[state]);
        }
        if (high - low > 1e290)
            refuse(r, "the model's features span too wide a range to serve as coordinates");
        for (size_t state = 0; state < states; state++)
            offset[state] -= low;
        c.length[c.axes] = high - low;
        c.axes += high > low;
    }
    return c;
}

typedef struct tiling {
    size_t axes;
    uint32_t *tile; /* states x axes */
} tiling;

static int by_tile(const void *a, const void *b, void *data) {
    const tiling *t = data;
    const uint32_t *first = t->tile + *(const uint32_t *)a * t->axes;
    const uint32_t *second = t->tile + *(const uint32_t *)b * t->axes;
    for (size_t axis = 0; axis < t->axes; axis++)
        if (first[axis] != second[axis])
            return first[axis] > second[axis] ? 1 : -1;
    return 0;
}

/* Tiling i of n is displaced by (1, 3, 5, ...) i / n of a tile, as Sutton and Barto advise. A state
 * on a border, up to rounding, belongs to the upper tile. */
static uint32_t tile_along(double fraction, size_t axis, size_t i, size_t tilings, size_t tiles) {
    double shift = (double)((2 * axis + 1) * i % tilings) / (double)tilings;
    double tile = floor(fraction * (double)tiles + shift + 1e-9);
    return (uint32_t)(shift == 0 ? fmin(tile, (double)tiles - 1) : tile);
}

/* One feature for each tile that holds a state. */
static feature_set tile_coding(const request *r, size_t tilings, size_t tiles) {
    size_t states = r->model->states, width = 0;
    coordinates c = coordinates_of(r);
    numbers active = new_entries(r, (double)tilings);
    tiling t = {c.axes, NEW(r->job, uint32_t, states *c.axes)};
    uint32_t *order = NEW(r->job, uint32_t, states);
    for (size_t i = 0; i < tilings; i++) {
        job_poll(r->job);
        for (uint32_t state = 0; state < states; state++) {
            order[state] = state;
            for (size_t axis = 0; axis < c.axes; axis++)
                t.tile[state * c.axes + axis] = tile_along(
                    c.offset[axis * states + state] / c.length[axis], axis, i, tilings, tiles);
        }
        qsort_r(order, states, sizeof *order, by_tile, &t);
        for (size_t k = 0; k < states; k++) {
            width += !k || by_tile(order + k - 1, order + k, &t);
            active.value[order[k] * tilings + i] = (double)width - 1;
        }
    }
    feature_set set = {new_entries(r, (double)width), width};
    for (size_t k = 0; k < active.count; k++)
        set.entries.value[k / tilings * width + (size_t)active.value[k]] = 1;
    return set;
}

/* cos(pi c.u) for each c in {0, ..., order}^axes. Twelve decimals keep zeros and equal values so.
 */
static feature_set fourier_basis(const request *r, size_t order) {
    size_t states = r->model->states;
    coordinates c = coordinates_of(r);
    feature_set set = {new_entries(r, pow((double)order + 1, (double)c.axes))};
    set.width = set.entries.count / states;
    for (size_t k = 0; k < set.entries.count; k++) {
        double half_turns = 0;
        for (size_t axis = c.axes, rest = k % set.width; axis-- > 0; rest /= order + 1)
            half_turns += (double)(rest % (order + 1)) * c.offset[axis * states + k / set.width] /
                          c.length[axis];
        set.entries.value[k] = round(1e12 * cos(M_PI * fmod(half_turns, 2))) / 1e12 + 0.0;
    }
    return set;
}

/* Normal with variance 1 / width, by Box and Muller, to six decimals. */
static void fill_normal(numbers *entries, size_t width, uint64_t seed) {
    random_pool pool = {};
    generator g = generator_of_seed(&pool, ~seed); /* no run has this stream */
    for (size_t k = 0; k < entries->count; k++) {
        double radius = sqrt(-2 * log(1 - random_uniform(&g)) / (double)width);
        entries->value[k] = round(1e6 * radius * cos(2 * M_PI * random_uniform(&g))) / 1e6 + 0.0;
    }
}

static fmpq_mat_struct *exact_matrix(job *job, const numbers *entries, size_t columns) {
    fmpq_mat_struct *exact = new_fmpq_mat(job, entries->count / columns, columns);
    for (size_t k = 0; k < entries->count; k++)
        rational_from_number(fmpq_mat_entry(exact, (slong)(k / columns), (slong)(k % columns)),
                             numbers_at(entries, k));
    return exact;
}

/* The product is exact, since rounding would make dependent features independent. */
static feature_set random_projection(const request *r, size_t width, uint64_t seed) {
    const model *m = r->model;
    feature_set set = {new_entries(r, (double)width), width};
    if (r->axes) {
        fill_normal(&set.entries, width, seed);
        return set;
    }
    job_require_memory(r->job, 200.0 * (double)((m->states + m->feature_count) * width),
                       "the random projection");
    numbers projection = numbers_new(r->job, m->feature_count * width);
    fill_normal(&projection, width, seed);
    fmpq_mat_struct *product = new_fmpq_mat(r->job, m->states, width);
    fmpq_mat_mul(product, exact_matrix(r->job, &m->features, m->feature_count),
                 exact_matrix(r->job, &projection, width));
    for (size_t k = 0; k < set.entries.count; k++) {
        number entry = number_from_rational(
            r->job, fmpq_mat_entry(product, (slong)(k / width), (slong)(k % width)));
        if (!isfinite(entry.value))
            refuse(r, "a projected feature is outside the range of a double");
        numbers_set(r->job, &set.entries, k, entry);
    }
    return set;
}

/* Whole numbers between `marks`. Gives their count, or 0 if there are too many or one is not. */
static size_t read_wholes(char *text, const char *marks, size_t *wholes, size_t most) {
    size_t count = 0;
    for (number found; text; wholes[count++] = (size_t)found.value)
        if (count == most || number_parse(strsep(&text, marks), &found) || found.value < 0 ||
            found.value > LARGEST_ARGUMENT || found.value != floor(found.value))
            return 0;
    return count;
}

static const char *read_grid(request *r, char *shape) {
    const model *m = r->model;
    if (!shape) {
        r->axes = !m->feature_count;
        r->grid[0] = m->states;
        return r->axes ? "the states' indices" : "the model's own features";
    }
    r->axes = read_wholes(shape, "xX", r->grid, MOST_AXES);
    double points = 1;
    for (size_t axis = 0; axis < r->axes; axis++)
        points *= (double)r->grid[axis];
    if (!r->axes || points != (double)m->states)
        refuse(
            r,
            job_format(
                r->job,
                "a grid is written like @8x8, with up to %d axes, and must have %zu states in all",
                MOST_AXES, m->states));
    return "that grid";
}

/* What has a colon and no dot or slash is taken for a basis, if only a misspelt one. */
bool names_feature_basis(job *job, const char *option) {
    const char *name = job_format(job, "%.*s", (int)strcspn(option, ":@"), option);
    return word_index(name, NAMES, BASES) >= 0 || (strchr(option, ':') && !strpbrk(option, "./"));
}

feature_set features_from_basis(job *job, const model *m, const char *option) {
    request r = {job, m, option};
    char *shape = job_format(job, "%s", option), *arguments = strsep(&shape, "@");
    int basis = word_index(strsep(&arguments, ":"), NAMES, BASES);
    if (basis < 0)
        refuse(&r, job_format(job, "give a CSV file, %s", join_words(job, FORMS, BASES)));
    size_t given[2] = {0, 1}, count = read_wholes(arguments, ":", given, 2);
    if ((basis == RANDOM ? !count : count != (basis == TILES ? 2U : 1U)) ||
        (basis != FOURIER && !given[0]) || (basis == TILES && !given[1]))
        refuse(&r, job_format(job, "write it as %s, with positive whole numbers", FORMS[basis]));
    const char *over = read_grid(&r, shape);
    feature_set set = basis == AGGREGATION ? tile_coding(&r, 1, given[0])
                      : basis == TILES     ? tile_coding(&r, given[0], given[1])
                      : basis == FOURIER   ? fourier_basis(&r, given[0])
                                           : random_projection(&r, given[0], given[1]);
    set.origin = job_format(job, "%s over %s", option, over);
    return set;
}
