/* Evidence about the sampled run at a constant step. Each kind gives the verdict that it proves. */
#include "proof/kinds.h"

verdict by_convex_update(const proof *p) {
    const rule *r = p->problem->rule;
    require(p, r->stays_bounded && r->stays_bounded(p->problem),
            "the sampled update is not a convex combination");
    return STABLE;
}

static const struct {
    const char *name;
    verdict (*shown)(const proof *p);
} KINDS[] = {
    {"convex-update", by_convex_update},
    {"second-moment-forms", by_second_moment_forms},
    {"drift-inequality", by_drift_inequality},
};

verdict proof_of_sampled_run(const proof *p, const value *evidence) {
    proof part = *p;
    part.evidence = evidence;
    verdict (*shown)(const proof *p) = KIND_OF(p, evidence, KINDS)->shown;
    require(p, shown == by_convex_update || !problem_follows_weights(p->problem),
            "the evidence assumes a fixed behaviour, and the options' follows the weights");
    return shown(&part);
}
