#include "io/families.h"

static void put_move(value *rows, long from, long action, long to, number probability) {
    value *row = put_list(rows, nullptr);
    put_number(row, nullptr, (double)from);
    put_number(row, nullptr, (double)action);
    put_number(row, nullptr, (double)to);
    put_exact(row, nullptr, probability);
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

/* The largest share of the target's action that leaves the other a distribution, but at most 1/2.
 */
static fmpq *target_share(job *job, const fmpq_mat_t p, const fmpq *d) {
    fmpq *kappa = new_fmpq(job, 2), *limit = kappa + 1;
    fmpq_set_si(kappa, 1, 2);
    for (slong k = 0; k < p->r * p->r; k++) {
        if (fmpq_is_zero(fmpq_mat_entry(p, k / p->r, k % p->r)))
            continue;
        fmpq_div(limit, d + k % p->r, fmpq_mat_entry(p, k / p->r, k % p->r));
        if (fmpq_cmp(limit, kappa) < 0)
            fmpq_set(kappa, limit);
    }
    return kappa;
}

value *two_action_document(job *job, const fmpq_mat_t chain, const fmpq *d) {
    value *document = value_new(job);
    job_mark_t mark = job_mark(job);
    slong n = chain->r;
    const fmpq *kappa = target_share(job, chain, d);
    fmpq *rest = new_fmpq(job, 2), *p = rest + 1;
    fmpq_one(rest);
    fmpq_sub(rest, rest, kappa);

    put_number(document, "states", (double)n);
    put_number(document, "actions", 2);
    put_array(document, "target", (double[]){1, 0}, 2);
    value *behavior = put_list(document, "behavior");
    put_exact(behavior, nullptr, number_from_rational(job, kappa));
    put_exact(behavior, nullptr, number_from_rational(job, rest));
    put_array(document, "start", nullptr, (size_t)n)[0] = 1;
    value *rows = put_list(document, "transitions");
    for (slong k = 0; k < 2 * n * n; k++) {
        slong from = k / n % n, action = k / n / n, to = k % n;
        fmpq_set(p, fmpq_mat_entry(chain, from, to));
        if (action == 1) {
            fmpq_mul(p, p, kappa);
            fmpq_sub(p, d + to, p);
            fmpq_div(p, p, rest);
        }
        if (!fmpq_is_zero(p))
            put_move(rows, from, action, to, number_from_rational(job, p));
    }
    job_release(job, mark);
    return document;
}

value *clock_family(job *job, long states) {
    slong m = states - 2;
    fmpq *d = new_fmpq(job, (size_t)states);
    fmpq_mat_struct *chain = new_fmpq_mat(job, (size_t)states, (size_t)states);
    for (slong state = 0; state < states; state++)
        fmpq_set_si(d + state, state <= m ? m - 22 : 22 * m + 20, (ulong)(m * m + m - 2));
    for (slong k = 0; k < states * states; k++)
        target_probability(fmpq_mat_entry(chain, k / states, k % states), d, m, k / states,
                           k % states);
    return two_action_document(job, chain, d);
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
    put_text(behavior, nullptr, "%ld/%ld", outer, states);
    put_text(behavior, nullptr, "1/%ld", states);
    put_array(document, "target", (double[]){0, 1}, 2);
    value *features = put_list(document, "features");
    double *weights = put_array(document, "weights", nullptr, (size_t)states + 1);
    value *rows = put_list(document, "transitions");
    number share = {1 / (double)outer, job_format(job, "1/%ld", outer)};
    for (long state = 0; state < states; state++) {
        double *row = put_array(features, nullptr, nullptr, (size_t)states + 1);
        row[state] = state < outer ? 2 : 1;
        row[states] = state < outer ? 1 : 2;
        weights[state] = state < outer ? 1 : 10;
        for (long next = 0; next < outer; next++)
            put_move(rows, state, 0, next, share);
    }
    weights[states] = 1;
    for (long state = 0; state < states; state++)
        put_move(rows, state, 1, outer, (number){1, nullptr});
    return document;
}
