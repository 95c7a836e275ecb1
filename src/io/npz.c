#include "io/npz.h"

#include "base/words.h"
#include "io/npy.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

enum { MOST_ARRAYS = 200, LARGEST_PIPED_ARCHIVE = 256000000 };
static const char SUFFIX[] = ".npy";

static size_t read_plain(const npy_stream *stream, void *buffer, size_t size) {
    size_t count = fread(buffer, 1, size, stream->handle);
    if (ferror((FILE *)stream->handle))
        place_fail(stream->where, nullptr, "cannot read: %s", strerror(errno));
    return count;
}

value *npy_read(job *job, input file, const char *key) {
    npy_stream stream = {{job, file.label, key}, read_plain, file.stream, file.size};
    npy_header header = npy_read_header(&stream);
    npy_totals totals = {};
    npy_add_to_totals(stream.where, &header, &totals);
    npy_require_memory(job, file.label, totals);
    value *document = value_new(job);
    npy_put(document, &stream, &header, false);
    return document;
}

typedef struct archive {
    zip_t *zip;
    zip_file_t *member; /* the one that is open */
} archive;

static void close_member(archive *a) {
    if (a->member)
        zip_fclose(a->member);
    a->member = nullptr;
}

static void close_archive(void *block, size_t) {
    archive *a = block;
    close_member(a);
    if (a->zip)
        zip_discard(a->zip);
}

/* The list of members is at the end, so only a pipe has to be held in memory. */
static zip_t *open_zip(job *job, input file, bytes piped, zip_error_t *error) {
    if (piped.data) {
        zip_source_t *source = zip_source_buffer_create(piped.data, piped.size, 0, error);
        zip_t *zip = source ? zip_open_from_source(source, ZIP_RDONLY, error) : nullptr;
        if (!zip)
            zip_source_free(source);
        return zip;
    }
    int code = 0, descriptor = fcntl(fileno(file.stream), F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0)
        job_fail(job, RLSTAB_FILE_ERROR, "%s: cannot read: %s", file.label, strerror(errno));
    lseek(descriptor, 0, SEEK_SET);
    zip_t *zip = zip_fdopen(descriptor, 0, &code);
    zip_error_set(error, code, errno);
    if (!zip)
        close(descriptor);
    return zip;
}

static archive *open_archive(job *job, input file) {
    bytes piped = file.size ? (bytes){} : input_read(job, file, LARGEST_PIPED_ARCHIVE);
    archive *a = job_alloc_cleared_by(job, 1, sizeof *a, close_archive);
    zip_error_t error;
    zip_error_init(&error);
    a->zip = open_zip(job, file, piped, &error);
    char cause[100];
    snprintf(cause, sizeof cause, "%s", zip_error_strerror(&error));
    zip_error_fini(&error);
    if (!a->zip)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: not JSON, and not a whole .npz archive: it may be truncated or corrupt (%s)",
                 file.label, cause);
    return a;
}

static size_t read_member(const npy_stream *stream, void *buffer, size_t size) {
    zip_int64_t count = zip_fread(stream->handle, buffer, size);
    if (count < 0)
        place_fail(stream->where, nullptr, "the archive is corrupt (%s)",
                   zip_file_strerror(stream->handle));
    return (size_t)count;
}

static npy_stream open_member(place where, archive *a, size_t index) {
    close_member(a);
    zip_stat_t about;
    if (zip_stat_index(a->zip, index, 0, &about))
        place_fail(where, nullptr, "the archive is corrupt (%s)", zip_strerror(a->zip));
    char *key = job_format(where.job, "%s", about.name), *dot = strrchr(key, '.');
    if (dot && strcmp(dot, SUFFIX) == 0)
        *dot = '\0';
    where.key = key;
    a->member = zip_fopen_index(a->zip, index, 0);
    if (!a->member)
        place_fail(where, nullptr, "cannot be unpacked (%s)", zip_strerror(a->zip));
    return (npy_stream){where, read_member, a->member, about.size};
}

value *npz_read(job *job, input file, array_keys keys) {
    place top = {job, file.label, nullptr};
    archive *a = open_archive(job, file);
    size_t count = (size_t)zip_get_num_entries(a->zip, 0);
    if (count > MOST_ARRAYS)
        place_too_large(top, nullptr, "%zu arrays are past the limit of %d", count, MOST_ARRAYS);
    /* Every header is checked before any data is unpacked. */
    npy_totals totals = {};
    for (size_t i = 0; i < count; i++) {
        npy_stream stream = open_member(top, a, i);
        npy_header header = npy_read_header(&stream);
        npy_add_to_totals(stream.where, &header, &totals);
    }
    npy_require_memory(job, file.label, totals);
    value *document = value_new(job);
    for (size_t i = 0; i < count; i++) {
        npy_stream stream = open_member(top, a, i);
        const char *key = stream.where.key;
        if (rlstab_get(document, key))
            place_fail(stream.where, nullptr, "the archive holds it twice");
        npy_header header = npy_read_header(&stream);
        npy_put(document, &stream, &header, keys.mask && word_index(key, &keys.mask, 1) == 0);
    }
    job_free(job, a);
    return document;
}
