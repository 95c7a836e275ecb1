/* `verify`: from a certificate's file to the checker. */
#include "commands/command.h"
#include "io/json.h"
#include "io/matrices.h"
#include "proof/evidence.h"
#include "prover/prover.h"

#include <math.h>
#include <string.h>

static const char *const COMMANDS[] = {"check", "region", "bound", "jsr"};

static void require_known_format(const proof *p, const value *document) {
    if (!rlstab_get(document, "format"))
        place_fail(
            proof_place(p, nullptr), nullptr,
            "this is not a certificate, since it has no \"format\"; --certificate FILE writes one");
    word_of(p, document, "format", (const char *[]){CERTIFICATE_FORMAT}, 1);
    const value *version = member_of(p, document, "version");
    if (rlstab_number(version) != CERTIFICATE_VERSION)
        place_fail(proof_place(p, "version"), version,
                   "%s is unknown; this rlstab reads version %d", describe_value(p->job, version),
                   CERTIFICATE_VERSION);
}

static const char *const *read_options(const proof *p, const value *object) {
    const char **options = NEW(p->job, const char *, 2 * rlstab_count(object) + 1);
    for (size_t i = 0; i < rlstab_count(object); i++) {
        const value *option = rlstab_item(object, i);
        options[2 * i] = rlstab_key(option);
        options[2 * i + 1] = rlstab_kind_of(option) == RLSTAB_NUMBER
                                 ? number_text(p->job, value_exact(option))
                                 : rlstab_text(option);
        if (!options[2 * i] || !options[2 * i + 1])
            place_fail(proof_place(p, "options"), option,
                       "give an object whose values are in quotes");
    }
    return options;
}

typedef struct parsing {
    const char *command;
    const char *const *options;
    settings *settings;
} parsing;

static void parse_options(job *job, void *data) {
    const parsing *p = data;
    size_t threads = job_threads(job);
    *p->settings = settings_parse(job, p->command, p->options);
    job_set_threads(job, threads);
}

static void read_subject(proof *p, const value *document) {
    parsing options = {
        COMMANDS[word_of(p, document, "command", COMMANDS, sizeof COMMANDS / sizeof *COMMANDS)],
        read_options(p, member_of(p, document, "options")), NEW(p->job, settings, 1)};
    if (job_try(p->job, parse_options, &options))
        place_fail(proof_place(p, "options"), rlstab_get(document, "options"), "%s",
                   job_message(p->job));
    p->settings = options.settings;
    if (strcmp(options.command, "jsr") == 0) {
        tensor matrices = read_matrices(p->job, document, p->source);
        p->matrices = job_copy(p->job, &matrices, 1, sizeof matrices);
        return;
    }
    p->problem =
        problem_new(p->job, model_from_document(p->job, member_of(p, document, "model"), p->source),
                    p->settings);
}

static void check(job *job, void *p) {
    job_set_budget(job, fmin(job_budget(job), LONGEST_PROOF_SECONDS));
    proof_check(p);
}

void command_verify(job *job, const char *path, value *result) {
    proof p = {job, file_label(path)};
    const value *document = json_parse(job, file_read(job, path, LARGEST_JSON), p.source);
    require_known_format(&p, document);
    p.claim = member_of(&p, document, "claim");
    p.evidence = member_of(&p, document, "evidence");
    read_subject(&p, document);
    rlstab_status status = job_try(job, check, &p);
    if (status == RLSTAB_TOO_LARGE)
        job_fail(job, status, "%s: past the checker's limit: %s", p.source, job_message(job));
    if (status != RLSTAB_OK && status != PROOF_REJECTED)
        job_fail(job, status, "%s", job_message(job));

    put_boolean(result, "valid", status == RLSTAB_OK);
    if (status == RLSTAB_OK) {
        put_text(result, "summary",
                 "valid: the evidence proves this claim of `%s` about the certificate's %s",
                 p.settings->command, p.matrices ? "matrices" : "model");
        put_copy(result, "claim", p.claim);
    } else {
        put_text(result, "summary", "rejected: the evidence does not prove the claim");
        put_text(result, "reason", "This step fails: %s.", job_message(job));
    }
    put_object(result, "parameters");
    put_list(result, "notes");
}
