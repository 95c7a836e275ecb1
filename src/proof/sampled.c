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
enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };

verdict proof_of_sampled_run(const proof *p, const value *evidence) {
    const char *names[KIND_COUNT];
    for (size_t i = 0; i < KIND_COUNT; i++)
        names[i] = KINDS[i].name;
    proof part = *p;
    part.evidence = evidence;
    size_t kind = word_of(p, evidence, "kind", names, KIND_COUNT);
    require(p, KINDS[kind].shown == by_convex_update || !problem_follows_weights(p->problem),
            "the evidence assumes a fixed behaviour, and the options' follows the weights");
    return KINDS[kind].shown(&part);
}
