#include "experiment/summary.h"

#include "experiment/measures.h"

#include <stdlib.h>

static const struct {
    const char *name;
    double level;
} QUANTILES[] = {{"least", 0},  {"q05", 0.05}, {"q25", 0.25}, {"median", 0.5},
                 {"q75", 0.75}, {"q95", 0.95}, {"most", 1}};

typedef struct run_range {
    const value *runs;
    size_t first, count;
} run_range;

static const value *member_of_run(run_range range, size_t index, const char *key) {
    return rlstab_get(rlstab_item(range.runs, range.first + index), key);
}

static size_t count_diverged(run_range range) {
    size_t count = 0;
    for (size_t i = 0; i < range.count; i++)
        count += rlstab_boolean(member_of_run(range, i, "diverged"));
    return count;
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A run that overflowed counts as infinite if `is_infinite`, and is otherwise left out. */
static size_t gather_sorted(run_range range, const char *key, bool is_infinite, double *sorted) {
    size_t count = 0;
    for (size_t i = 0; i < range.count; i++) {
        double real = rlstab_number(member_of_run(range, i, key));
        if (isfinite(real) && !member_of_run(range, i, "overflow_step"))
            sorted[count++] = real;
        else if (is_infinite)
            sorted[count++] = INFINITY;
    }
    qsort(sorted, count, sizeof *sorted, by_size);
    return count;
}

/* Linear between neighbours, as NumPy's is by default. */
static double quantile(const double *sorted, size_t count, double level) {
    if (!count)
        return NAN;
    double place = level * (double)(count - 1), beyond = place - floor(place);
    const double *below = sorted + (size_t)place;
    return beyond == 0 || below[0] == below[1] ? *below
                                               : (1 - beyond) * below[0] + beyond * below[1];
}

static void put_statistics(value *cell, const char *key, const double *sorted, size_t count) {
    value *object = put_object(cell, key);
    double mean = count ? 0 : NAN;
    for (size_t i = 0; i < count; i++)
        mean += sorted[i] / (double)count;
    put_number(object, "mean", mean);
    for (size_t k = 0; k < sizeof QUANTILES / sizeof *QUANTILES; k++)
        put_number(object, QUANTILES[k].name, quantile(sorted, count, QUANTILES[k].level));
}

static void summarize_cell(value *cell, run_range range, double *scratch) {
    put_number(cell, "diverged", (double)count_diverged(range) / (double)range.count);
    for (size_t k = 0; k < 2 * (size_t)QUANTITY_COUNT; k++) {
        const quantity_form *form = form_of(k / 2);
        const char *key = k % 2 ? form->area_name : form->name;
        if (member_of_run(range, 0, key))
            put_statistics(cell, key, scratch, gather_sorted(range, key, form->is_size, scratch));
    }
}

static const char *norms_label(job *job, const double *norms, size_t count) {
    if (count == 1)
        return job_format(job, "the norm of the weights is %.4g", norms[0]);
    return job_format(job, "the norm of the weights is between %.4g and %.4g, with median %.4g",
                      norms[0], norms[count - 1], quantile(norms, count, 0.5));
}

static const char *ensemble_headline(job *job, run_range all, const char *steps, bool is_mean,
                                     double *norms) {
    size_t finished = 0;
    double first_overflow = INFINITY;
    for (size_t i = 0; i < all.count; i++) {
        const value *overflow = member_of_run(all, i, "overflow_step");
        first_overflow = fmin(first_overflow, rlstab_number(overflow));
        finished += !overflow;
    }
    gather_sorted(all, "norm", true, norms);
    const char *runs = is_mean          ? "the averaged update"
                       : all.count == 1 ? "the run"
                                        : job_format(job, "%zu runs", all.count);
    if (finished == all.count)
        return job_format(job, "after %s of %s, %s", steps, runs,
                          norms_label(job, norms, finished));
    if (all.count == 1)
        return job_format(job, "%s overflowed at step %.0f", runs, first_overflow);
    const char *overflows = job_format(job, "%zu of %s overflowed, the first at step %.0f",
                                       all.count - finished, runs, first_overflow);
    return finished ? job_format(job, "%s; after %s of the rest, %s", overflows, steps,
                                 norms_label(job, norms, finished))
                    : overflows;
}

static const char *sweep_headline(job *job, run_range all, const char *steps, const value *cells) {
    size_t affected = 0, diverged = count_diverged(all), count = rlstab_count(cells);
    for (size_t i = 0; i < count; i++)
        affected += rlstab_number(rlstab_get(rlstab_item(cells, i), "diverged")) > 0;
    return job_format(job, "after %s, %zu of %zu run%s had diverged, in %zu of %zu cell%s", steps,
                      diverged, all.count, all.count == 1 ? "" : "s", affected, count,
                      count == 1 ? "" : "s");
}

void put_summaries(job *job, value *result) {
    const value *runs = rlstab_get(result, "runs"), *cells = rlstab_get(result, "cells");
    const value *parameters = rlstab_get(result, "parameters");
    run_range all = {runs, 0, rlstab_count(runs)};
    double *scratch = NEW(job, double, all.count);
    for (size_t i = 0; i < rlstab_count(cells); i++) {
        size_t seeds = all.count / rlstab_count(cells);
        summarize_cell((value *)rlstab_item(cells, i), (run_range){runs, i * seeds, seeds},
                       scratch);
    }
    double length = rlstab_number(rlstab_get(parameters, "steps"));
    const char *steps = job_format(job, "%.15g step%s", length, length == 1 ? "" : "s");
    put_text(result, "summary", "%s",
             rlstab_get(parameters, "sweep")
                 ? sweep_headline(job, all, steps, cells)
                 : ensemble_headline(job, all, steps,
                                     rlstab_boolean(rlstab_get(parameters, "mean")), scratch));
}
