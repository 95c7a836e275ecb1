/* Sorts the words of a command line. The library judges the options' values. */
#pragma once

#include "commands.h"

enum { EXIT_REFUSED = 2, MAX_OPTIONS = 64 };

typedef struct arguments {
    const command *command; /* nullptr only with `help` or `version` */
    const char *operand;
    const char *options[2 * MAX_OPTIONS + 1]; /* as the library takes them */
    size_t option_count;
    const char *plot; /* the picture's path, or nullptr */
    bool json, help, version;
} arguments;

/* The one option with a value that the library never sees: it is asked for `figure` instead. */
extern const rlstab_option PLOT_OPTION;

/* Exits on bad usage. Cuts each "--name=value" in two where it stands. */
arguments arguments_read(char **words);
