#include "rules/custom_span.h"

#include <lapacke.h>
#include <math.h>

static const double ROUNDING = 1e-13;

/* The nonzero columns of the [A b], as the features of a model that has nothing else. */
typedef struct columns {
    model holder;
    bool *uses[UPDATE_PARTS]; /* for each row: it is not always zero in that part */
} columns;

/* With `merges`, a column takes each entry from whichever part has one. */
static void add_column(job *job, const own_update *u, size_t outcome, size_t column, bool merges,
                       columns *all) {
    bool is_used = false;
    for (int part = 0; part < UPDATE_PARTS; part++) {
        for (size_t row = 0; row < u->size; row++) {
            number entry = update_entry(u, part, outcome, row, column);
            if (entry.value == 0)
                continue;
            numbers_set(job, &all->holder.features, all->holder.states * u->size + row, entry);
            all->uses[part][row] = is_used = true;
        }
        if (!merges || part == ETA_PART) {
            all->holder.states += is_used;
            is_used = false;
        }
    }
}

static columns columns_of(job *job, const problem *p, bool merges) {
    const model *m = p->model;
    size_t size = m->update.size, most = m->probability.count * (size + 1) * (merges ? 1 : 2);
    columns all = {{.feature_count = size, .features = numbers_new(job, most * size)},
                   {NEW(job, bool, size), NEW(job, bool, size)}};
    for (const uint32_t *pair = p->chain->pairs; pair < p->chain->pairs + p->chain->pair_count;
         pair++)
        for (size_t outcome = m->first[*pair]; outcome < m->first[*pair + 1]; outcome++)
            for (size_t column = 0; column <= size; column++)
                add_column(job, &m->update, outcome, column, merges, &all);
    return all;
}

static void normalize(double *entries, size_t count, size_t stride) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(entries[i * stride]));
    for (size_t i = 0; i < count && largest > 0; i++)
        entries[i * stride] /= largest;
}

/* Arrays that were computed in floating point turn a direction that never moves into one with an
 * eigenvalue near 1e-17, of either sign. A proof of that sign would only mislead. */
static void refuse_rounded_span(job *job, const problem *p, const model *holder,
                                feature_span span) {
    size_t count = holder->states, rank = span.rank;
    double *vectors = NEW(job, double, count *rank), *singular = NEW(job, double, 2 * rank);
    for (size_t k = 0; k < count * rank; k++)
        vectors[k] =
            holder->features.value[k / rank * holder->feature_count + span.pivots[k % rank]];
    for (size_t i = 0; i < count; i++)
        normalize(vectors + i * rank, rank, 1);
    for (size_t j = 0; j < rank; j++)
        normalize(vectors + j, count, rank);
    if (rank &&
        !LAPACKE_dgesvd(LAPACK_COL_MAJOR, 'N', 'N', (int)rank, (int)count, vectors, (int)rank,
                        singular, nullptr, 1, nullptr, 1, singular + rank) &&
        singular[rank - 1] < ROUNDING * singular[0])
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: the rule's updates reach some direction only by what looks like rounding "
                 "error, which would then decide the verdict; give A and b exactly, as fractions "
                 "(in Python, keep them out of arrays of floats), or use independent features",
                 p->model->source);
    job_free(job, vectors);
}

const update_span *update_span_of(job *job, const problem *p) {
    columns all = columns_of(job, p, true);
    update_span *span = NEW(job, update_span, 1);
    span->is_scaled = all.uses[ETA_PART];
    for (size_t row = 0; row < p->model->update.size; row++)
        if (all.uses[FIXED_PART][row] && all.uses[ETA_PART][row])
            span->is_scaled = nullptr;
    if (!span->is_scaled)
        all = columns_of(job, p, false);
    job_require_memory(job, 100 * (double)(all.holder.states * all.holder.feature_count),
                       "the span of the rule's updates");
    uint32_t *rows = NEW(job, uint32_t, all.holder.states);
    for (uint32_t row = 0; row < all.holder.states; row++)
        rows[row] = row;
    feature_map map = feature_map_of(&all.holder, false);
    span->exact = feature_span_of((algebra){job, RATIONALS, 0}, &map, rows, all.holder.states);
    if (problem_wants_verdict(p))
        refuse_rounded_span(job, p, &all.holder, span->exact);
    job_free(job, all.holder.features.value);
    return span;
}
