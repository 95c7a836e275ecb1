/* The commands of the program: a new one is a row in commands.c. */
#pragma once

#include "rlstab.h"

typedef rlstab_status model_call(rlstab_context *context, const rlstab_model *model,
                                 const char *const *options, rlstab_value **result);
/* `operand` is nullptr if it was left out. */
typedef rlstab_status operand_call(rlstab_context *context, const char *operand,
                                   const char *const *options, rlstab_value **result);

enum { MAX_EXAMPLES = 3 };

typedef struct command {
    const char *name;
    const char *operand;  /* as help shows it; in brackets if it may be left out */
    const char *required; /* the options that help shows in the usage line, or nullptr */
    const char *summary;
    const char *examples[MAX_EXAMPLES]; /* what follows the command's name */
    /* Exactly one is set: the operand is a model to load, or the call's own business. */
    model_call *on_model;
    operand_call *on_operand;
    bool operand_gives_json; /* with an operand, the result is a file and has no text form */
    const char *success_key; /* the exit status is 1 unless the result has it true; or nullptr */
} command;

const command *command_at(size_t index); /* nullptr past the last */
const command *command_named(const char *name);
bool command_takes(const command *chosen, const rlstab_option *option);
