#include "commands/prover.h"

#include "io/json.h"

#include <math.h>

static const double DEFAULT_SECONDS = 4;
enum { MOST_CERTIFIED_VALUES = 12000000 };

static double model_values(const model *m) {
    return 7 * (double)m->probability.count + (double)m->features.count +
           (double)m->action_features.count + 4 * (double)model_pairs(m);
}

prover *prover_new(job *job, const problem *p, value *result) {
    const settings *s = &p->settings;
    prover *pr = NEW(job, prover, 1);
    *pr = (prover){{job, "the proposed proof", s, p},
                   result,
                   .is_required = s->certificate || s->exact || s->proof == PROOF_ON};
    if (s->proof == PROOF_OFF && pr->is_required)
        job_fail(job, RLSTAB_BAD_INPUT, "--%s needs a proof, which --proof off forbids",
                 s->exact ? "exact" : "certificate");
    if (s->certificate && model_values(p->model) > MOST_CERTIFIED_VALUES)
        job_fail(job, RLSTAB_TOO_LARGE,
                 "%s: a certificate holds its model as JSON, and this one is past the limit of %d "
                 "values; "
                 "--proof on proves the answer without a file",
                 p->model->source, MOST_CERTIFIED_VALUES);
    if (s->certificate)
        pr->certificate = output_open(job, s->certificate);
    pr->budget = pr->is_required ? LONGEST_PROOF_SECONDS : DEFAULT_SECONDS;
    put_boolean(result, "proved", false);
    return pr;
}

static void write_certificate(const prover *pr) {
    const proof *p = &pr->proof;
    value *document = value_new(p->job);
    put_text(document, "format", CERTIFICATE_FORMAT);
    put_number(document, "version", CERTIFICATE_VERSION);
    put_text(document, "command", "%s", p->settings->command);
    put_options(p->job, put_object(document, "options"), p->settings);
    put_copy(document, "claim", p->claim);
    model_to_document(p->problem->model, put_object(document, "model"));
    put_copy(document, "evidence", p->evidence);
    json_write(output_stream(pr->certificate), document);
    if (ftell(output_stream(pr->certificate)) > LARGEST_JSON)
        job_fail(p->job, RLSTAB_TOO_LARGE, "%s: the certificate is past the limit of %d MB",
                 p->settings->certificate, LARGEST_JSON / 1000000);
    output_commit(p->job, pr->certificate);
    value_free(document);
}

typedef struct attempt {
    prover *prover;
    proposal *propose;
    void *data;
} attempt;

static void propose_and_check(job *job, void *data) {
    const attempt *a = data;
    value *parts = value_new(job);
    value *claim = put_object(parts, "claim");
    value *evidence = put_object(parts, "evidence");
    a->propose(job, a->data, claim, evidence);
    put_copy(claim, "parameters", rlstab_get(a->prover->result, "parameters"));
    a->prover->proof.claim = claim;
    a->prover->proof.evidence = evidence;
    proof_check(&a->prover->proof);
}

bool prover_attempt(prover *pr, proposal *propose, void *data) {
    job *job = pr->proof.job;
    if (pr->has_passed || pr->proof.settings->proof == PROOF_OFF)
        return false;
    job_set_budget(job, pr->budget);
    rlstab_status status = job_try(job, propose_and_check, &(attempt){pr, propose, data});
    pr->budget = job_budget(job);
    job_set_budget(job, INFINITY);
    pr->has_passed = status == RLSTAB_OK;
    pr->was_too_large = status == RLSTAB_TOO_LARGE;
    if (!pr->has_passed) {
        job_poll(job);
        pr->obstacle = job_format(job, "%s", job_message(job));
        return false;
    }
    put_members(pr->result, pr->proof.claim);
    if (pr->certificate)
        write_certificate(pr);
    return true;
}

void prover_finish(const prover *pr) {
    if (pr->has_passed || !(pr->is_required || pr->obstacle))
        return;
    if (pr->was_too_large && !pr->is_required)
        add_note(pr->result, "This was found in floating point, since a proof would take more than "
                             "a few seconds. --proof on asks for one.");
    else
        add_note(pr->result, "No proof was found%s: %s.",
                 pr->certificate ? ", so no certificate was written" : "",
                 pr->obstacle ? pr->obstacle : "there is no evidence that the checker could test");
}
