#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct output {
    FILE *stream;
    const char *path;
    char *destination; /* `path` with its links followed */
    char *temporary;   /* nullptr when writing straight to a device or a pipe */
};

[[noreturn]] static void fail_on(job *job, const char *path, const char *action) {
    job_fail(job, errno == ENOMEM ? RLSTAB_NO_MEMORY : RLSTAB_FILE_ERROR, "%s: cannot %s: %s", path,
             action, strerror(errno));
}

const char *file_label(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static void close_input(void *block, size_t) {
    FILE *stream = *(FILE **)block;
    if (stream && stream != stdin)
        fclose(stream);
}

input input_open(job *job, const char *path) {
    FILE **stream = job_alloc_cleared_by(job, 1, sizeof(FILE *), close_input);
    *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    struct stat status;
    if (!*stream || fstat(fileno(*stream), &status))
        fail_on(job, path, "read");
    int first = getc(*stream);
    if (ferror(*stream))
        fail_on(job, path, "read");
    ungetc(first, *stream);
    return (input){*stream, file_label(path), first,
                   S_ISREG(status.st_mode) ? (size_t)status.st_size : 0};
}

bytes input_read(job *job, input source, size_t limit) {
    FILE *stream = source.stream;
    const char *path = source.label;
    bytes file = {};
    /* One byte more than the file holds shows that it has ended. Unused room costs nothing. */
    for (size_t room = source.size ? source.size + 1 : 65536; !feof(stream);
         room = 8 * room <= limit || room > limit ? 8 * room : limit + 1) {
        if (room > limit + 1)
            job_fail(job, RLSTAB_TOO_LARGE, "%s: larger than the limit of %zu MB", path,
                     limit / 1000000);
        file.data = job_resize(job, file.data, room + 1, 1);
        file.size += fread(file.data + file.size, 1, room - file.size, stream);
        if (ferror(stream))
            fail_on(job, path, "read");
    }
    return file.data ? file : (bytes){NEW(job, char, 1), 0};
}

bytes file_read(job *job, const char *path, size_t limit) {
    return input_read(job, input_open(job, path), limit);
}

bytes without_byte_order_mark(bytes text) {
    return strncmp(text.data, "\xEF\xBB\xBF", 3) ? text : (bytes){text.data + 3, text.size - 3};
}

static void discard_output(void *block, size_t) {
    output *file = block;
    if (file->stream)
        fclose(file->stream);
    if (file->stream && file->temporary)
        unlink(file->temporary);
    free(file->destination);
    free(file->temporary);
}

static void open_temporary(job *job, output *file, const struct stat *replaced) {
    file->destination = replaced ? realpath(file->path, nullptr) : strdup(file->path);
    if (!file->destination || (replaced && access(file->path, W_OK)))
        fail_on(job, file->path, "write");
    for (unsigned attempt = 0; !file->stream; attempt++) {
        free(file->temporary);
        file->temporary =
            strdup(job_format(job, "%s.%d-%u.part", file->destination, (int)getpid(), attempt));
        file->stream = file->temporary ? fopen(file->temporary, "wbxe") : nullptr;
        if (!file->stream && errno != EEXIST)
            fail_on(job, file->path, "write");
    }
    if (replaced)
        fchmod(fileno(file->stream), replaced->st_mode & ACCESSPERMS);
}

output *output_open(job *job, const char *path) {
    if (!*path)
        job_fail(job, RLSTAB_FILE_ERROR, "the name of the file to write is empty");
    output *file = job_alloc_cleared_by(job, 1, sizeof *file, discard_output);
    file->path = path;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists || S_ISREG(status.st_mode))
        open_temporary(job, file, exists ? &status : nullptr);
    else if (!(file->stream = fopen(path, "wbe")))
        fail_on(job, path, "write");
    return file;
}

FILE *output_stream(const output *file) { return file->stream; }

void output_commit(job *job, output *file) {
    if (fflush(file->stream) || ferror(file->stream) ||
        (file->temporary &&
         (fsync(fileno(file->stream)) || rename(file->temporary, file->destination))))
        fail_on(job, file->path, "write");
    fclose(file->stream);
    file->stream = nullptr;
}

bool output_is_stream(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* Closing a pipe would end its reader. */
void output_probe(job *job, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        job_free(job, output_open(job, path));
}

static const char *full_name(job *job, const char *path) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return job_format(job, "%s", resolved);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return realpath(job_format(job, "%.*s.", (int)(name - path), path), resolved)
               ? job_format(job, "%s/%s", resolved, name)
               : path;
}

bool same_file(job *job, const char *path, const char *other) {
    return !output_is_stream(path) && strcmp(full_name(job, path), full_name(job, other)) == 0;
}
