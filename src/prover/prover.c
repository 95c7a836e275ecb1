#include "prover/prover.h"

#include "io/json.h"

#include <math.h>

static const double DEFAULT_SECONDS = 4;
enum { MOST_CERTIFIED_VALUES = 12000000 };

static double model_values(const model *m) {
    return 7 * (double)m->probability.count + (double)m->features.count +
           (double)m->action_features.count + 4 * (double)model_pairs(m) +
           (double)(m->probability.count * m->update.size * (m->update.size + 3)) *
               (update_has_eta(&m->update) ? 2 : 1);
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

prover *prover_for_matrices(job *job, const settings *s, const tensor *matrices, value *result) {
    prover *pr = NEW(job, prover, 1);
    *pr = (prover){{job, .settings = s, .matrices = matrices}, result};
    if (s->certificate)
        pr->certificate = output_open(job, s->certificate);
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
    if (p->matrices)
        put_tensor(document, "matrices", p->matrices);
    else
        model_to_document(p->problem->model, put_object(document, "model"));
    put_copy(document, "evidence", p->evidence);
    json_write(output_stream(pr->certificate), document);
    if (ftell(output_stream(pr->certificate)) > LARGEST_JSON)
        job_fail(p->job, RLSTAB_TOO_LARGE, "%s: the certificate is past the limit of %d MB",
                 p->settings->certificate, LARGEST_JSON / 1000000);
    output_commit(p->job, pr->certificate);
    value_free(document);
}

void prover_accept(prover *pr, const value *claim, const value *evidence) {
    pr->proof.claim = claim;
    pr->proof.evidence = evidence;
    put_members(pr->result, claim);
    if (pr->certificate)
        write_certificate(pr);
}

void put_verdicts(const problem *p, verdict of_mean, verdict of_run, bool is_proved, value *claim) {
    conclusion found = conclude(question_asked(p), of_mean, of_run);
    put_text(claim, "verdict", "%s", verdict_name(found.verdict));
    put_text(claim, "question", "%s", question_name(found.question));
    if (found.question != ODE_QUESTION)
        put_text(claim, "mean_verdict", "%s", verdict_name(of_mean));
    put_boolean(claim, "proved", is_proved && found.verdict != UNDECIDED);
}

typedef struct attempt {
    prover *prover;
    proposal *propose;
    void *data;
    bool is_sampled;
} attempt;

static void propose_and_check(job *job, void *data) {
    const attempt *a = data;
    prover *pr = a->prover;
    value *parts = value_new(job);
    value *claim = put_object(parts, "claim");
    value *evidence = put_object(parts, "evidence");
    a->propose(job, a->data, claim, evidence);
    if (a->is_sampled) {
        pr->of_run = proof_of_sampled_run(&pr->proof, evidence);
        pr->sampled = pr->of_run == UNDECIDED ? nullptr : evidence;
        return;
    }
    put_copy(claim, "parameters", rlstab_get(pr->result, "parameters"));
    proof proposed = pr->proof;
    proposed.claim = claim;
    proposed.evidence = evidence;
    proof_check(&proposed);
    pr->proof = proposed;
    pr->has_passed = true;
}

bool prover_try(prover *pr, job_body *body, void *data) {
    job *job = pr->proof.job;
    if (pr->proof.settings->proof == PROOF_OFF)
        return false;
    job_set_budget(job, pr->budget);
    rlstab_status status = job_try(job, body, data);
    pr->budget = job_budget(job);
    job_set_budget(job, INFINITY);
    pr->was_too_large = status == RLSTAB_TOO_LARGE;
    if (status != RLSTAB_OK) {
        job_poll(job);
        pr->obstacle = job_format(job, "%s", job_message(job));
    }
    return status == RLSTAB_OK;
}

bool prover_attempt(prover *pr, proposal *propose, void *data) {
    if (pr->has_passed)
        return false;
    prover_try(pr, propose_and_check, &(attempt){pr, propose, data, false});
    return pr->has_passed;
}

verdict prover_attempt_sampled(prover *pr, proposal *propose, void *data) {
    if (!pr->sampled)
        prover_try(pr, propose_and_check, &(attempt){pr, propose, data, true});
    return pr->sampled ? pr->of_run : UNDECIDED;
}

/* The two parts have passed on their own, and the run's verdict is the answer. */
static void join_sampled_run(prover *pr) {
    value *parts = value_new(pr->proof.job);
    value *claim = put_object(parts, "claim");
    value *evidence = put_object(parts, "evidence");
    put_text(evidence, "kind", "none");
    put_members(claim, pr->proof.claim);
    put_members(evidence, pr->proof.evidence);
    put_text(claim, "verdict", "%s", verdict_name(pr->of_run));
    put_text(claim, "question", "%s", question_name(SAMPLED_QUESTION));
    put_boolean(claim, "proved", true);
    put_copy(claim, "parameters", rlstab_get(pr->result, "parameters"));
    put_copy(evidence, "sampled", pr->sampled);
    pr->proof.claim = claim;
    pr->proof.evidence = evidence;
    if (!pr->has_passed && !problem_follows_weights(pr->proof.problem))
        add_note(pr->result, "Only the verdict on the sampled run is proved; the figures on the "
                             "averaged update come from floating point.");
}

static void explain_no_proof(const prover *pr) {
    if (pr->was_too_large && !pr->is_required)
        add_note(pr->result,
                 "This was found in floating point, since a proof of it takes more work "
                 "than is allowed by default. --proof on asks for one.");
    else if (pr->is_required || pr->obstacle)
        add_note(pr->result, "No proof was found%s: %s.",
                 pr->certificate ? ", so no certificate was written" : "",
                 pr->obstacle ? pr->obstacle : "there is no evidence that the checker could test");
}

void prover_finish(prover *pr) {
    if (pr->sampled)
        join_sampled_run(pr);
    if (pr->proof.claim)
        prover_accept(pr, pr->proof.claim, pr->proof.evidence);
    else
        explain_no_proof(pr);
}
