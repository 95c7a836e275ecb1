/* Arguments in, a result out. */
#include "arguments.h"
#include "help.h"
#include "plot.h"
#include "progress.h"
#include "threads.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { EXIT_INTERRUPTED = 128 + SIGINT, EXIT_UNREAD = 128 + SIGPIPE };

static rlstab_context *_Atomic running;
static volatile sig_atomic_t interrupted;

static void interrupt(int) {
    interrupted = 1;
    rlstab_context *context = running;
    if (context)
        rlstab_cancel(context);
}

/* The handler serves once, so a second Ctrl-C kills. A background job stays deaf to both. */
static void catch_interrupt() {
    struct sigaction before;
    if (sigaction(SIGINT, nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESETHAND},
                  nullptr);
}

static rlstab_status compute(rlstab_context *context, const arguments *given,
                             rlstab_value **result) {
    const command *chosen = given->command;
    if (chosen->on_operand)
        return chosen->on_operand(context, given->operand, given->options, result);
    rlstab_model *model = nullptr;
    rlstab_status status =
        given->operand ? rlstab_model_load(context, given->operand, &model) : RLSTAB_OK;
    if (status != RLSTAB_OK)
        return status;
    status =
        interrupted ? RLSTAB_CANCELLED : chosen->on_model(context, model, given->options, result);
    rlstab_model_free(model);
    return status;
}

/* The cause of the first failure to write standard output, or 0. */
static int flush_output() {
    static int cause;
    if (!cause && (fflush(stdout) != 0 || ferror(stdout)))
        cause = errno;
    return cause;
}

static rlstab_status print(rlstab_context *context, const arguments *given,
                           const rlstab_value *result) {
    bool json = given->json || (given->command->operand_gives_json && given->operand);
    char *text = nullptr;
    rlstab_status status =
        rlstab_render(context, result, json ? RLSTAB_AS_JSON : RLSTAB_AS_TEXT, &text);
    if (status == RLSTAB_OK && *text)
        printf("%s%s", text, text[strlen(text) - 1] == '\n' ? "" : "\n");
    flush_output();
    free(text);
    return status;
}

static int answer(const arguments *given) {
    rlstab_context *context = rlstab_context_new();
    if (!context) {
        fputs("rlstab: out of memory\n", stderr);
        return EXIT_REFUSED;
    }
    if (given->plot && !plot_is_possible(context, given->plot)) {
        rlstab_context_free(context);
        return EXIT_REFUSED;
    }
    running = context;
    catch_interrupt();
    progress_start(context);
    rlstab_value *result = nullptr;
    rlstab_status status = compute(context, given, &result);
    progress_erase();
    const char *success_key = given->command->success_key;
    bool succeeded = !success_key || rlstab_boolean(rlstab_get(result, success_key));
    bool plot_failed = false;
    if (status == RLSTAB_OK) {
        status = print(context, given, result);
        plot_failed = given->plot && !plot_write(context, result, given->plot);
        rlstab_result_free(result);
    }
    if (status != RLSTAB_OK)
        fprintf(stderr, "rlstab: %s\n", interrupted ? "interrupted" : rlstab_message(context));
    running = nullptr;
    rlstab_context_free(context);
    if (interrupted)
        return EXIT_INTERRUPTED;
    return status != RLSTAB_OK || plot_failed ? EXIT_REFUSED
           : succeeded                        ? EXIT_SUCCESS
                                              : EXIT_FAILURE;
}

/* Iterations free and allocate the same large arrays, whose pages would fault in anew each time. */
static void keep_freed_memory() {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

int main(int count, char **words) {
    threads_start();
    keep_freed_memory();
    /* As failed writes, these unwind, which removes any half-written files. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    arguments given = arguments_read(count ? words + 1 : words);
    int status = EXIT_SUCCESS;
    if (given.help)
        help_print(given.command);
    else if (given.version)
        puts("rlstab " RLSTAB_VERSION);
    else
        status = answer(&given);
    int cause = flush_output();
    if (cause == EPIPE) /* as after `| head`, which needs no message */
        return EXIT_UNREAD;
    if (cause)
        fprintf(stderr, "rlstab: cannot write to standard output: %s\n", strerror(cause));
    return cause ? EXIT_REFUSED : status;
}
