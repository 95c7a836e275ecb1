#include "prover/switching.h"

enum { LEAST_BITS = 128, MOST_FACTORED = 400 };

static void build_family(job *job, void *data) {
    switching_prover *sp = data;
    long precision = (long)rlstab_number(rlstab_get(sp->evidence, "precision"));
    sp->family = ball_family_of(sp->prover->proof.problem, (algebra){job, BALLS, precision});
}

switching_prover *switching_prover_new(prover *pr, size_t size) {
    job *job = pr->proof.job;
    switching_prover *sp = NEW(job, switching_prover, 1);
    *sp = (switching_prover){pr, .evidence = value_new(job), .facts = NO_FACTS};
    put_text(sp->evidence, "kind", "switching");
    put_number(sp->evidence, "precision", switching_precision(size));
    prover_try(pr, build_family, sp);
    return sp;
}

/* A factorisation in balls loses some bits with each row. Larger problems are sparse tables. */
double switching_precision(size_t size) {
    return LEAST_BITS + (size <= MOST_FACTORED ? 64 * floor((double)size / 64) : 0);
}

typedef struct part_attempt {
    switching_prover *prover;
    switching_part which;
    part_proposal *propose;
    const void *data;
} part_attempt;

static void propose_and_check(job *job, void *data) {
    const part_attempt *a = data;
    switching_prover *sp = a->prover;
    job_mark_t mark = job_mark(job);
    value *part = value_new(job);
    a->propose(job, a->data, part);
    proof p = sp->prover->proof;
    p.evidence = sp->evidence;
    switching_facts facts = sp->facts;
    switching_check_part(&p, &sp->family, a->which, part, &facts);
    bool adds = facts.lower > sp->facts.lower || facts.upper < sp->facts.upper ||
                facts.verdict != sp->facts.verdict;
    if (adds)
        put_copy(sp->evidence, switching_part_key(a->which), part);
    sp->facts = facts;
    job_release(job, mark);
}

bool switching_attempt(switching_prover *sp, switching_part which, part_proposal *propose,
                       const void *data) {
    part_attempt a = {sp, which, propose, data};
    return sp->family.mean && prover_try(sp->prover, propose_and_check, &a);
}

void switching_prover_finish(switching_prover *sp) {
    prover *pr = sp->prover;
    const problem *p = pr->proof.problem;
    value *claim = value_new(pr->proof.job);
    put_verdicts(p, sp->facts.verdict, UNDECIDED, true, claim);
    put_rate_bounds(pr->proof.job, p, sp->facts.lower, sp->facts.upper, claim);
    put_copy(claim, "parameters", rlstab_get(pr->result, "parameters"));
    pr->proof.claim = claim;
    pr->proof.evidence = sp->evidence;
    pr->has_passed = true;
}
