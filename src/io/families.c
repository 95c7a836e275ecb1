#include "io/families.h"

#include "base/exact.h"

static void put_fraction(job *job, value *list, const fmpq_t fraction) {
    put_exact(list, NULL, number_from_rational(job, fraction));
}

static void put_move(value *rows, long from, long action, long to, number probability) {
    value *row = put_list(rows, NULL);
    put_number(row, NULL, (double)from);
    put_number(row, NULL, (double)action);
    put_number(row, NULL, (double)to);
    put_exact(row, NULL, probability);
}

/* Example 4.5: states 0 to m - 1 lead to m, that leads to m + 1, and that returns to any of the
 * first m. Its chain is P = I + alpha D^-1 (Q - I), where d is alpha everywhere but at the last
 * state. */
static void target_probability(fmpq_t p, const fmpq *d, slong m, slong from, slong to) {
    fmpq_set_si(p, from <= m && to == (from < m ? m : m + 1), 1);
    if (from <= m || to == m)
        return;
    fmpq_div(p, d, d + m + 1);
    if (to < m)
        fmpz_mul_si(fmpq_denref(p), fmpq_denref(p), m);
    else
        fmpz_sub(fmpq_numref(p), fmpq_denref(p), fmpq_numref(p));
    fmpq_canonicalise(p);
}

/* Section 5: action 0 follows P, and action 1 is (e d' - kappa P) / (1 - kappa), so that the
 * behaviour draws each next state from d. The largest kappa that allows this is alpha. */
value *clock_family(job *job, long states) {
    slong m = states - 2;
    value *document = value_new(job);
    job_mark_t mark = job_mark(job);
    fmpq *d = new_fmpq(job, (size_t)m + 2);
    for (slong state = 0; state < m + 2; state++)
        fmpq_set_si(d + state, state <= m ? m - 22 : 22 * m + 20, (ulong)(m * m + m - 2));
    const fmpq *kappa = d;
    fmpq *rest = new_fmpq(job, 2);
    fmpq *p = rest + 1;
    fmpq_one(rest);
    fmpq_sub(rest, rest, kappa);

    put_number(document, "states", (double)m + 2);
    put_number(document, "actions", 2);
    put_array(document, "target", (double[]){1, 0}, 2);
    value *behavior = put_list(document, "behavior");
    put_fraction(job, behavior, kappa);
    put_fraction(job, behavior, rest);
    put_array(document, "start", NULL, (size_t)m + 2)[0] = 1;
    value *rows = put_list(document, "transitions");
    for (slong k = 0; k < 2 * (m + 2) * (m + 2); k++) {
        slong row[3] = {k / (m + 2) % (m + 2), k / (m + 2) / (m + 2), k % (m + 2)};
        target_probability(p, d, m, row[0], row[2]);
        if (row[1] == 1) {
            fmpq_mul(p, p, kappa);
            fmpq_sub(p, d + row[2], p);
            fmpq_div(p, p, rest);
        }
        if (!fmpq_is_zero(p))
            put_move(rows, row[0], row[1], row[2], number_from_rational(job, p));
    }
    job_release(job, mark);
    return document;
}

/* Action 0 leads to any of the outer states, and action 1, the target's, to the last. The behaviour
 * visits all alike. Each state has a weight of its own, and all share one more. */
value *baird_family(job *job, long states) {
    value *document = value_new(job);
    long outer = states - 1;
    put_number(document, "states", (double)states);
    put_number(document, "actions", 2);
    put_number(document, "discount", 0.99);
    value *behavior = put_list(document, "behavior");
    put_text(behavior, NULL, "%ld/%ld", outer, states);
    put_text(behavior, NULL, "1/%ld", states);
    put_array(document, "target", (double[]){0, 1}, 2);
    value *features = put_list(document, "features");
    double *weights = put_array(document, "weights", NULL, (size_t)states + 1);
    value *rows = put_list(document, "transitions");
    number share = {1 / (double)outer, job_format(job, "1/%ld", outer)};
    for (long state = 0; state < states; state++) {
        double *row = put_array(features, NULL, NULL, (size_t)states + 1);
        row[state] = state < outer ? 2 : 1;
        row[states] = state < outer ? 1 : 2;
        weights[state] = state < outer ? 1 : 10;
        for (long next = 0; next < outer; next++)
            put_move(rows, state, 0, next, share);
    }
    weights[states] = 1;
    for (long state = 0; state < states; state++)
        put_move(rows, state, 1, outer, (number){1, NULL});
    return document;
}
