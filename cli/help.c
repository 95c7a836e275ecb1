#include "help.h"

#include "arguments.h"

#include <stdio.h>
#include <string.h>

enum { TEXT_COLUMN = 26, PAGE_WIDTH = 80 };

static const char MODEL_HELP[] =
    "MODEL is a JSON, .npz or CSV file, - for standard input, or example:NAME for a built-in one.";

static void print_option(const char *name, const char *argument, const char *text) {
    int column = printf("  --%s %s", name, argument ? argument : "");
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column >= TEXT_COLUMN && column + 1 + length > PAGE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        int padding = column < TEXT_COLUMN ? TEXT_COLUMN - column : 1;
        column += printf("%*s%.*s", padding, "", length, text);
        text += length;
        text += strspn(text, " ");
    }
    putchar('\n');
}

static void print_example(const command *chosen, const char *example) {
    printf("  rlstab %s%s%s\n", chosen->name, *example ? " " : "", example);
}

static void print_command(const command *chosen) {
    printf("Usage: rlstab %s %s", chosen->name, chosen->operand);
    if (chosen->required)
        printf(" %s", chosen->required);
    printf(" [OPTION]...\n\n%s.\n", chosen->summary);
    if (chosen->on_model)
        puts(MODEL_HELP);
    puts("\nOptions:");
    for (size_t i = 0; rlstab_option_at(i); i++) {
        const rlstab_option *option = rlstab_option_at(i);
        if (command_takes(chosen, option))
            print_option(option->name, option->argument, option->help);
    }
    if (command_takes(chosen, &PLOT_OPTION))
        print_option(PLOT_OPTION.name, PLOT_OPTION.argument, PLOT_OPTION.help);
    print_option("json", nullptr, "print the result as JSON");
    print_option("help", nullptr, "print this help");
    puts("\nExamples:");
    for (size_t i = 0; i < MAX_EXAMPLES && chosen->examples[i]; i++)
        print_example(chosen, chosen->examples[i]);
}

static void print_overview() {
    puts("Usage: rlstab COMMAND [MODEL] [OPTION]...\n\n"
         "Is TD learning or Q-learning stable on this MDP?\n\nCommands:");
    for (size_t i = 0; command_at(i); i++)
        printf("  %-9s %s\n", command_at(i)->name, command_at(i)->summary);
    printf("\n%s\nNumbers may be written 0.25, 1/4 or 1e11.\n\nExamples:\n", MODEL_HELP);
    for (size_t i = 0; command_at(i); i++)
        print_example(command_at(i), command_at(i)->examples[0]);
    puts("\n'rlstab COMMAND --help' lists a command's options; 'rlstab --version' the version.\n"
         "Exit status: 0 if the question was answered, whatever the verdict; 2 if not.");
}

void help_print(const command *chosen) {
    if (chosen)
        print_command(chosen);
    else
        print_overview();
}
