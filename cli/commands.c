#include "commands.h"

#include "reproduce/reproduce.h"

#include <string.h>

static rlstab_status example(rlstab_context *context, const char *name, const char *const *,
                             rlstab_value **result) {
    return rlstab_example(context, name, result);
}

static rlstab_status rules(rlstab_context *context, const char *, const char *const *,
                           rlstab_value **result) {
    return rlstab_rules(context, result);
}

static const command COMMANDS[] = {
    {
        .name = "inspect",
        .operand = "MODEL",
        .summary = "Describe a model: classes, period, coverage, feature rank, adjustments",
        .examples = {"example:taxi", "model.json --json"},
        .on_model = rlstab_inspect,
    },
    {
        .name = "check",
        .operand = "MODEL",
        .required = "[--algorithm NAME]",
        .summary = "Say whether a learning rule is stable on a model and why, or compare all rules",
        .examples = {"example:clock-25 --algorithm differential-td --eta 1/275",
                     "example:clock-25 --algorithm differential-td --eta 1/275 \\\n"
                     "      --clock local --step-size '0.45/(10000+n)^0.6'",
                     "example:scalar-q --algorithm q-learning --step-size 0.9 --mean"},
        .on_model = rlstab_check,
    },
    {
        .name = "region",
        .operand = "MODEL",
        .required = "--algorithm NAME --over PARAMETER",
        .summary = "Find the values of a parameter at which a rule is stable",
        .examples = {"example:clock-25 --algorithm differential-td --over eta",
                     "example:clock-25 --algorithm differential-td --over eta \\\n"
                     "      --exact --certificate proof.json"},
        .on_model = rlstab_region,
    },
    {
        .name = "bound",
        .operand = "MODEL",
        .required = "--algorithm NAME --step-size X --steps N",
        .summary = "Bound Q-learning's distance from its fixed point after N steps",
        .examples = {"example:scalar-q --algorithm q-learning --step-size 0.1 --steps 100"},
        .on_model = rlstab_bound,
    },
    {
        .name = "simulate",
        .operand = "MODEL",
        .required = "--algorithm NAME --step-size X --steps N",
        .summary = "Run a learning rule on a model",
        .examples = {"example:frozenlake-8x8 --algorithm q-learning \\\n"
                     "      --step-size 0.1 --steps 1e7 --seeds 4",
                     "example:local-clock-43 --algorithm differential-td --eta 0.02 \\\n"
                     "      --clock local --step-size '0.45/(10000+n)^0.6' --steps 1e7 \\\n"
                     "      --init worst --output run.csv"},
        .on_model = rlstab_simulate,
    },
    {
        .name = "jsr",
        .operand = "MATRICES",
        .summary = "Bound the joint spectral radius of a set of matrices, with proof",
        .examples = {"matrices.json", "matrices.npy --tolerance 1e-4 --certificate proof.json"},
        .on_operand = rlstab_jsr,
    },
    {
        .name = "search",
        .operand = "[MODEL]",
        .required = "--output FILE",
        .summary = "Find a small unstable model, or data that destabilise a rule on yours",
        .examples = {"--states 8 --max-ratio 100 --output found.json",
                     "example:baird-td --algorithm td --discount 0.8 --output shifted.json"},
        .on_model = rlstab_search,
        .success_key = "found",
    },
    {
        .name = "verify",
        .operand = "CERTIFICATE",
        .summary = "Recheck a certificate in exact and ball arithmetic",
        .examples = {"proof.json"},
        .on_operand = rlstab_verify,
        .success_key = "valid",
    },
    {
        .name = "reproduce",
        .operand = "",
        .required = "--output DIRECTORY",
        .summary = "Recompute both papers' results on one page, with data and certificates",
        .examples = {"--output papers", "--output quick --steps 1e8"},
        .on_operand = reproduce,
    },
    {
        .name = "rules",
        .operand = "",
        .summary = "List the learning rules, with their updates, options and papers",
        .examples = {""},
        .on_operand = rules,
    },
    {
        .name = "example",
        .operand = "[NAME]",
        .summary = "List the built-in models, or print one as a model file",
        .examples = {"", "cycle-8 > model.json"},
        .on_operand = example,
        .operand_gives_json = true,
    },
};

const command *command_at(size_t index) {
    return index < sizeof COMMANDS / sizeof *COMMANDS ? &COMMANDS[index] : nullptr;
}

const command *command_named(const char *name) {
    for (size_t i = 0; command_at(i); i++)
        if (strcmp(command_at(i)->name, name) == 0)
            return command_at(i);
    return nullptr;
}

bool command_takes(const command *chosen, const rlstab_option *option) {
    for (const char *word = option->commands; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (length == strlen(chosen->name) && strncmp(word, chosen->name, length) == 0)
            return true;
        word += length;
    }
    return false;
}
