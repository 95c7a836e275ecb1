#include "jsr/strategy.h"

#include "jsr/methods.h"
#include "jsr/search.h"

#include <math.h>

/* In estimated seconds. */
static const double FIRST_ROUND = 2e-4, LONGEST_ROUND = 1, ROUND_GROWTH = 1.5;
static const double SEARCH_SHARE = 0.25, LONGEST_SEARCH = 20;
enum { MOST_DISAPPOINTMENTS = 4 };

static const struct plan {
    const method *method;
    bool transposed;
    double share; /* of each round */
    double delay; /* the work that is done before it starts */
} PLANS[] = {
    {&NORM_METHOD, false, 0.1, 0},
    {&POLYTOPE_METHOD, false, 1, 0},
    {&QUADRATIC_METHOD, false, 0.3, 0.01},
    {&POLYTOPE_METHOD, true, 0.4, 0.2},
};
enum { PLAN_COUNT = sizeof PLANS / sizeof *PLANS, POWER_BIT = 1 << PLAN_COUNT };

typedef struct runner {
    void *state;
    method_report report;
    bool has_started;
} runner;

struct strategy {
    job *job;
    const block *block;
    progress progress;
    unsigned barred;
    double round, search_credit, last_search;
    bool is_search_over, has_news;
    shortlist *list;
    product *products[2]; /* copies of the list for the methods: as it is, and transposed */
    runner runners[PLAN_COUNT];
    value *evidence; /* for the best upper bound, in a tree of its own; nullptr at first */
    size_t leader;   /* the plan that it came from, or PLAN_COUNT for a power */
};

strategy *strategy_new(job *job, const block *b, product known, double upper, unsigned barred) {
    strategy *s = NEW(job, strategy, 1);
    *s = (strategy){job, b, {.upper = upper}, barred, FIRST_ROUND, .list = shortlist_new(job)};
    if (known.length)
        shortlist_offer(s->list, known);
    return s;
}

const progress *strategy_progress(const strategy *s) { return &s->progress; }

static product kept_copy(job *job, product p, bool reversed) {
    uint32_t *factors = NEW(job, uint32_t, p.length);
    for (size_t t = 0; t < p.length; t++)
        factors[t] = p.factors[reversed ? p.length - 1 - t : t];
    return (product){p.length, factors, p.rate};
}

static void crown(strategy *s, product p, witness w) {
    if (s->progress.witness.evidence)
        value_free(s->progress.witness.evidence);
    s->progress.best = p;
    s->progress.witness = w;
    for (size_t i = 0; i < PLAN_COUNT; i++)
        s->runners[i].report.is_exhausted = false;
}

/* Floating point overrates a product with a nearly defective eigenvalue, by up to a root of the
 * rounding error. So a product heads the list only once the checker has confirmed its rate. */
static void confirm_best(strategy *s) {
    const product *best = &s->progress.best;
    for (int tries = 0; s->list->count && !same_factors(s->list->items[0], *best); tries++) {
        product p = kept_copy(s->job, s->list->items[0], false);
        shortlist_drop_first(s->list);
        if (tries < MOST_DISAPPOINTMENTS && (!best->length || rate_beats(p.rate, best->rate))) {
            witness w = witness_is_cheap(s->block, p) ? witness_of_product(s->job, s->block, p)
                                                      : (witness){p.rate};
            if (w.is_sharp && fabs(w.rate - p.rate) > 1e-12 * p.rate)
                p.rate = w.rate;
            if (!best->length || rate_beats(p.rate, best->rate))
                crown(s, p, w);
            else if (w.evidence)
                value_free(w.evidence);
        }
        shortlist_offer(s->list, *best);
    }
    s->has_news = true;
}

/* A search cannot be resumed, so it saves up until it can do twice what it last did. */
void strategy_search(strategy *s) {
    s->search_credit += s->round * SEARCH_SHARE;
    if (s->is_search_over || s->search_credit < 2 * s->last_search)
        return;
    s->last_search = s->search_credit;
    s->search_credit = 0;
    s->is_search_over = search_products(s->job, &s->block->set, s->last_search, s->list) ||
                        s->last_search > LONGEST_SEARCH;
    if (job_time_left(s->job) > 0 || !s->progress.best.length)
        confirm_best(s);
}

static const matrix_set *transposed_set(job *job, const matrix_set *set) {
    size_t size = set->size;
    double *entries = NEW(job, double, set->count * size * size);
    for (size_t k = 0; k < set->count; k++)
        for (size_t i = 0; i < size; i++)
            for (size_t j = 0; j < size; j++)
                entries[(k * size + j) * size + i] = set_matrix(set, k)[i * size + j];
    matrix_set transposed = {size, set->count, entries, set->is_nonnegative};
    return job_copy(job, &transposed, 1, sizeof transposed);
}

static void copy_list_for_methods(strategy *s) {
    for (size_t transposed = 0; transposed < 2; transposed++) {
        s->products[transposed] = NEW(s->job, product, s->list->count);
        for (size_t i = 0; i < s->list->count; i++)
            s->products[transposed][i] = kept_copy(s->job, s->list->items[i], transposed);
    }
    s->has_news = false;
}

static void take_better_product(strategy *s, product found, bool transposed) {
    product p = kept_copy(s->job, found, transposed);
    p.length = canonical_factors((uint32_t *)p.factors, p.length);
    if (p.length <= MOST_FACTORS) {
        shortlist_offer(s->list, p);
        confirm_best(s);
    }
    job_free(s->job, p.factors);
}

static void take_lead(strategy *s, size_t leader, double upper, value *evidence) {
    if (s->evidence)
        value_free(s->evidence);
    s->evidence = evidence;
    s->leader = leader;
    s->progress.upper = upper;
}

typedef struct method_call {
    strategy *strategy;
    size_t index;
    method_turn turn;
} method_call;

static void call_method(job *job, void *data) {
    const method_call *call = data;
    strategy *s = call->strategy;
    const struct plan *plan = PLANS + call->index;
    runner *r = s->runners + call->index;
    const matrix_set *set = &s->block->set;
    if (!r->has_started) {
        *r = (runner){nullptr, {.upper = INFINITY}, true};
        r->state = plan->method->start(job, plan->transposed ? transposed_set(job, set) : set);
    }
    if (!r->state)
        return;
    plan->method->advance(job, r->state, &call->turn, &r->report);
    if (r->report.upper < s->progress.upper) {
        value *evidence = value_new(job);
        plan->method->write_evidence(job, r->state, evidence);
        take_lead(s, call->index, r->report.upper, evidence);
    }
}

/* A method that fails or is cancelled loses its state, but its last evidence stays. */
static void give_turn(strategy *s, size_t index, double target, bool is_last) {
    const struct plan *plan = PLANS + index;
    runner *r = s->runners + index;
    if (s->has_news)
        copy_list_for_methods(s);
    method_turn turn = {s->products[plan->transposed], s->list->count, target, s->progress.upper,
                        s->round * plan->share,        is_last};
    r->report.better.length = 0;
    if (job_try(s->job, call_method, &(method_call){s, index, turn}) != RLSTAB_OK)
        r->state = nullptr;
    else if (r->report.better.length && job_time_left(s->job) > 0)
        take_better_product(s, r->report.better, plan->transposed);
}

static void try_power(strategy *s, double target) {
    s->barred |= POWER_BIT;
    value *evidence = value_new(s->job);
    double upper = bound_by_power(s->job, s->block, target, evidence);
    if (upper < s->progress.upper)
        take_lead(s, PLAN_COUNT, upper, evidence);
}

void strategy_bound(strategy *s, double target, bool is_last) {
    progress *now = &s->progress;
    const product best = now->best;
    if (s->block->set.count == 1 && !(s->barred & POWER_BIT) && now->upper > target &&
        (s->block->balls.exact || now->work > 1))
        try_power(s, target);
    now->is_exhausted = s->is_search_over;
    now->vertices = now->linear_programs = 0;
    for (size_t i = 0; i < PLAN_COUNT; i++) {
        const runner *r = s->runners + i;
        bool is_barred = s->barred & (1U << i) || !(best.rate > 0);
        /* A better product makes the target stale. */
        if (!is_barred && !r->report.is_exhausted && now->work >= PLANS[i].delay &&
            now->upper > target && now->best.factors == best.factors && job_time_left(s->job) > 0)
            give_turn(s, i, target, is_last);
        now->is_exhausted &= is_barred || r->report.is_exhausted || (r->has_started && !r->state);
        now->vertices += s->evidence && s->leader == i ? r->report.vertices : 0;
        now->linear_programs += r->report.linear_programs;
    }
    now->work += s->round;
    s->round = fmin(LONGEST_ROUND, s->round * ROUND_GROWTH);
}

unsigned strategy_write_upper(const strategy *s) {
    value *evidence = s->block->evidence;
    if (!s->evidence)
        return 0;
    /* A power needs the exact entries, which scaling does not keep. */
    if (s->leader == PLAN_COUNT)
        put_null(evidence, "scaling");
    else
        block_put_scaling(s->block, PLANS[s->leader].transposed, evidence);
    put_copy(evidence, "upper", s->evidence);
    return 1U << s->leader;
}
