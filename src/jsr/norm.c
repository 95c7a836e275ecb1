/* The best weights are the Perron vector of the map w -> max over the set of |A| w, row by row. */
#include "jsr/norm.h"

#include <math.h>
#include <string.h>

enum { MOST_ITERATIONS = 5000, MOST_IDLE = 8 };

typedef struct row_sums {
    const matrix_set *set;
    double *weights, *image, *best_weights;
    size_t iterations, idle;
} row_sums;

static void *start(job *job, const matrix_set *set) {
    row_sums *r = NEW(job, row_sums, 1);
    *r = (row_sums){set, NEW(job, double, set->size), NEW(job, double, set->size),
                    NEW(job, double, set->size)};
    for (size_t i = 0; i < set->size; i++)
        r->weights[i] = r->best_weights[i] = 1;
    return r;
}

/* Sets the image of the weights, and returns their bound. */
static double apply_map(row_sums *r) {
    size_t size = r->set->size;
    double bound = 0;
    for (size_t i = 0; i < size; i++) {
        r->image[i] = 0;
        for (size_t k = 0; k < r->set->count; k++) {
            const double *row = set_matrix(r->set, k) + i * size;
            double sum = 0;
            for (size_t j = 0; j < size; j++)
                sum += fabs(row[j]) * r->weights[j];
            r->image[i] = fmax(r->image[i], sum);
        }
        bound = fmax(bound, r->image[i] / r->weights[i]);
    }
    return bound;
}

static void advance(job *job, void *state, const method_turn *turn, method_report *report) {
    row_sums *r = state;
    size_t size = r->set->size;
    double seconds = 1e-7 + 1e-9 * (double)(r->set->count * size * size);
    double work = turn->work;
    while (work > 0 && !report->is_exhausted && report->upper > turn->target &&
           job_time_left(job) > 0) {
        double bound = apply_map(r);
        r->idle = bound < report->upper * (1 - 1e-14) ? 0 : r->idle + 1;
        if (bound < report->upper) {
            report->upper = bound;
            memcpy(r->best_weights, r->weights, size * sizeof *r->weights);
        }
        /* Keeping a part of the old weights damps a periodic map. */
        for (size_t i = 0; i < size; i++)
            r->weights[i] = fmax(1e-100, 0.2 * r->weights[i] + 0.8 * r->image[i] / bound);
        report->is_exhausted = ++r->iterations >= MOST_ITERATIONS || r->idle > MOST_IDLE + size / 8;
        work -= seconds;
    }
}

static void write_evidence(job *, const void *state, value *evidence) {
    const row_sums *r = state;
    put_text(evidence, "kind", "row-sums");
    put_array(evidence, "weights", r->best_weights, r->set->size);
}

const method NORM_METHOD = {"row sums", start, advance, write_evidence};

double plain_row_sums(job *job, const matrix_set *set, value *evidence) {
    job_mark_t mark = job_mark(job);
    row_sums *r = start(job, set);
    write_evidence(job, r, evidence);
    double bound = apply_map(r);
    job_release(job, mark);
    return bound;
}
