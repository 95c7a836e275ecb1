#include "arguments.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const rlstab_option PLOT_OPTION = {"plot", "FILE", "inspect check region bound simulate jsr",
                                   "draw the result as .svg, .png or .pdf, with gnuplot"};

[[noreturn, gnu::format(printf, 2, 3)]] static void refuse(const arguments *given,
                                                           const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("rlstab: ", stderr);
    vfprintf(stderr, format, values);
    va_end(values);
    if (given->command) {
        fprintf(stderr, "\nSee 'rlstab %s --help'.\n", given->command->name);
    } else {
        fputs("\nThe commands are", stderr);
        for (size_t i = 0; command_at(i); i++)
            fprintf(stderr, "%s %s", i ? "," : "", command_at(i)->name);
        fputs(". See 'rlstab --help'.\n", stderr);
    }
    exit(EXIT_REFUSED);
}

static bool is_option(const char *word) { return strncmp(word, "--", 2) == 0; }

static const rlstab_option *option_named(const char *name) {
    for (size_t i = 0; rlstab_option_at(i); i++)
        if (strcmp(rlstab_option_at(i)->name, name) == 0)
            return rlstab_option_at(i);
    return strcmp(name, PLOT_OPTION.name) == 0 ? &PLOT_OPTION : nullptr;
}

static const char *nearest_option(const command *chosen, const char *typed) {
    const char *known[MAX_OPTIONS] = {"json", "help", "version", PLOT_OPTION.name};
    size_t count = 4;
    for (size_t i = 0; chosen && rlstab_option_at(i) && count < MAX_OPTIONS; i++)
        if (command_takes(chosen, rlstab_option_at(i)))
            known[count++] = rlstab_option_at(i)->name;
    return rlstab_nearest_word(typed, known, count);
}

/* The flags that the library never sees. */
static bool *own_flag(arguments *given, const char *name) {
    if (strcmp(name, "json") == 0)
        return &given->json;
    if (strcmp(name, "help") == 0)
        return &given->help;
    return strcmp(name, "version") == 0 ? &given->version : nullptr;
}

static void add_option(arguments *given, const char *name, const char *value) {
    if (strcmp(name, PLOT_OPTION.name) == 0) {
        if (given->plot)
            refuse(given, "--%s is given twice", name);
        given->plot = value;
        return;
    }
    if (given->option_count == MAX_OPTIONS)
        refuse(given, "more than %d options", MAX_OPTIONS);
    given->options[2 * given->option_count] = name;
    given->options[2 * given->option_count++ + 1] = value;
}

/* Returns whether the option took `next` as its value. */
static bool read_option(arguments *given, char *word, const char *next) {
    char *value = word + 2;
    const char *name = strsep(&value, "=");
    bool *flag = own_flag(given, name);
    if (flag) {
        if (value)
            refuse(given, "--%s takes no value", name);
        *flag = true;
        return false;
    }
    const rlstab_option *option = option_named(name);
    if (!option)
        refuse(given, "unknown option --%s; the nearest known one is --%s", name,
               nearest_option(given->command, name));
    if (!given->command)
        refuse(given, "expected a command before --%s", name);
    if (!command_takes(given->command, option))
        refuse(given, "%s does not take --%s, which is for: %s", given->command->name, name,
               option->commands);
    if (value || !option->argument) {
        add_option(given, name, value ? value : "true");
        return false;
    }
    if (!next || is_option(next))
        refuse(given, "--%s needs a value: %s", name, option->argument);
    add_option(given, name, next);
    return true;
}

static void read_operand(arguments *given, const char *word) {
    if (given->command && !*given->command->operand)
        refuse(given, "%s takes no argument, and found '%s'", given->command->name, word);
    else if (given->operand)
        refuse(given, "%s takes one %s, but got both '%s' and '%s'", given->command->name,
               given->command->operand, given->operand, word);
    if (given->command) {
        given->operand = word;
    } else if (strcmp(word, "help") == 0) {
        given->help = true;
    } else {
        given->command = command_named(word);
        if (!given->command)
            refuse(given, "unknown command '%s'", word);
    }
}

static void ask_for_figure(arguments *given) {
    for (size_t i = 0; i < given->option_count; i++)
        if (strcmp(given->options[2 * i], "figure") == 0)
            return;
    add_option(given, "figure", "true");
}

arguments arguments_read(char **words) {
    arguments given = {};
    bool options_ended = false;
    for (; *words; words++) {
        char *word = *words;
        if (options_ended || word[0] != '-' || strcmp(word, "-") == 0)
            read_operand(&given, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (strcmp(word, "-h") == 0)
            given.help = true;
        else if (!is_option(word))
            refuse(&given, "unknown option %s: options start with two dashes", word);
        else if (read_option(&given, word, words[1]))
            words++;
    }
    if (given.help || given.version)
        return given;
    if (!given.command)
        refuse(&given, "expected a command");
    if (!given.operand && *given.command->operand && *given.command->operand != '[')
        refuse(&given, "%s needs a %s", given.command->name, given.command->operand);
    if (given.plot)
        ask_for_figure(&given);
    return given;
}
