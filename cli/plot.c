#include "plot.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3 }; /* standard input, output and error, by their numbers */

/* Gives 0, an errno, or -1 if gnuplot ran and failed. */
static int spawn_and_wait(FILE *const streams[STREAMS]) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions), status = 0;
    if (error)
        return error;
    for (int i = 0; i < STREAMS && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
    pid_t child = 0;
    char *const words[] = {"gnuplot", "--default-settings", nullptr};
    if (!error)
        error = posix_spawnp(&child, words[0], &actions, nullptr, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!error && waitpid(child, &status, 0) < 0)
        error = errno == EINTR ? 0 : errno;
    return error ? error : status ? -1 : 0;
}

static char *contents_of(FILE *stream, size_t *size) {
    long end = fseek(stream, 0, SEEK_END) ? -1 : ftell(stream);
    char *contents = end < 0 || fseek(stream, 0, SEEK_SET) ? nullptr : calloc((size_t)end + 1, 1);
    *size = contents ? fread(contents, 1, (size_t)end, stream) : 0;
    return contents;
}

static void explain(int error, FILE *complaints) {
    size_t size = 0;
    char *said = error < 0 ? contents_of(complaints, &size) : nullptr;
    if (error == ENOENT)
        fputs("rlstab: pictures need gnuplot, which is not on the PATH; on Debian and Ubuntu, "
              "install gnuplot-nox\n",
              stderr);
    else
        fprintf(stderr, "rlstab: gnuplot failed: %.2000s\n", said ? said : strerror(error));
    free(said);
}

bool gnuplot_run(const char *script, char **picture, size_t *size) {
    FILE *const streams[STREAMS] = {tmpfile(), tmpfile(), tmpfile()};
    bool ready = streams[0] && streams[1] && streams[2] && fputs(script, streams[0]) >= 0 &&
                 fflush(streams[0]) == 0 && fseek(streams[0], 0, SEEK_SET) == 0;
    int error = ready ? spawn_and_wait(streams) : 0;
    *picture = ready && !error ? contents_of(streams[STDOUT_FILENO], size) : nullptr;
    if (!ready)
        perror("rlstab: cannot write a temporary file for gnuplot");
    else if (!*picture)
        explain(error ? error : ENOMEM, streams[STDERR_FILENO]);
    for (int i = 0; i < STREAMS; i++)
        if (streams[i])
            fclose(streams[i]);
    return *picture;
}

static bool runs(const char *script) {
    char *nothing = nullptr;
    size_t size = 0;
    bool ran = gnuplot_run(script, &nothing, &size);
    free(nothing);
    return ran;
}

bool gnuplot_is_there() { return runs(""); }

static bool format_of(const char *path, rlstab_format *format) {
    static const char *const EXTENSIONS[] = {".svg", ".png", ".pdf"}; /* as in rlstab_format */
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof EXTENSIONS / sizeof *EXTENSIONS; i++)
        if (strcasecmp(extension, EXTENSIONS[i]) == 0) {
            *format = (rlstab_format)(RLSTAB_AS_SVG_SCRIPT + i);
            return true;
        }
    fprintf(stderr, "rlstab: --plot '%s' must end in .svg, .png or .pdf\n", path);
    return false;
}

static bool worked(const rlstab_context *context, rlstab_status status) {
    if (status != RLSTAB_OK)
        fprintf(stderr, "rlstab: %s\n", rlstab_message(context));
    return status == RLSTAB_OK;
}

bool plot_is_possible(rlstab_context *context, const char *path) {
    rlstab_format format = RLSTAB_AS_SVG_SCRIPT;
    return format_of(path, &format) && worked(context, rlstab_save(context, path, nullptr, 0)) &&
           runs(format == RLSTAB_AS_SVG_SCRIPT ? "" : "set terminal pdfcairo\n");
}

bool plot_write(rlstab_context *context, const rlstab_value *result, const char *path) {
    rlstab_format format = RLSTAB_AS_SVG_SCRIPT;
    char *script = nullptr, *picture = nullptr;
    size_t size = 0;
    bool written = format_of(path, &format) &&
                   worked(context, rlstab_render(context, result, format, &script)) &&
                   gnuplot_run(script, &picture, &size) &&
                   worked(context, rlstab_save(context, path, picture, size));
    free(script);
    free(picture);
    return written;
}
