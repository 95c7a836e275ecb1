/* The sample update of a user's own rule. A sample's `row` is its outcome. */
#include "rules/custom.h"
#include "rules/custom_span.h"
#include "simulate/loops.h"
#include "simulate/weights.h"

/* The rows of [A b] that are not zero: those of outcome o are first[o] to first[o + 1] - 1. */
typedef struct update_rows {
    uint32_t *first, *weight;
    double *a, *b; /* rows of `a` are padded */
} update_rows;

static const void *prepare(job *job, const problem *p) {
    const own_update *u = &p->model->update;
    size_t outcomes = p->model->probability.count, most = outcomes * u->size;
    size_t width = (u->size + LANES - 1) / LANES * LANES;
    update_rows *rows = NEW(job, update_rows, 1);
    *rows = (update_rows){NEW(job, uint32_t, outcomes + 1), NEW(job, uint32_t, most),
                          NEW(job, double, most *width), NEW(job, double, most)};
    for (uint32_t k = 0, count = 0; k < most; k++) {
        size_t outcome = k / u->size, row = k % u->size;
        bool is_used = false;
        for (size_t column = 0; column <= u->size; column++) {
            double *entry = column < u->size ? rows->a + count * width + column : rows->b + count;
            *entry = update_entry(u, FIXED_PART, outcome, row, column).value +
                     p->settings.eta.value * update_entry(u, ETA_PART, outcome, row, column).value;
            is_used |= *entry != 0;
        }
        rows->weight[count] = (uint32_t)row;
        rows->first[outcome + 1] = count += is_used;
    }
    return rows;
}

/* Every change is found before any is made. They wait in the second vector. */
ALWAYS_INLINE bool update(learner *l, sample s, double step) {
    const update_rows *rows = l->prepared;
    size_t first = rows->first[s.row], count = rows->first[s.row + 1] - first;
    double *changes = second_vector(l), total = 0;
    for (size_t i = 0; i < count; i++) {
        const double *a = rows->a + (first + i) * l->width;
        changes[i] = step * (rows->b[first + i] - dot_product(l, a, l->weights));
    }
    for (size_t i = 0; i < count; i++) {
        l->weights[rows->weight[first + i]] += changes[i];
        total += fabs(changes[i]);
    }
    return finite_after(l, total);
}

ENGINE_LOOP(custom_loops, update(l, s, step), .linear = true)

static const rule_loops *loop_for(const learner *) { return custom_loops; }

const sampled_rule CUSTOM_SAMPLED = {.loop_for = loop_for, .prepare = prepare};
