#include "experiment/checkpoint_file.h"

#include "base/fields.h"
#include "io/json.h"

#include <inttypes.h>
#include <zlib.h>

static const char MAGIC[] = "rlstab checkpt\r\n";
enum { MAGIC_SIZE = sizeof MAGIC - 1, VERSION = 1, WORD = 8 };
enum { NOT_STARTED, UNDER_WAY, FINISHED, OVERFLOWED };
static const size_t LARGEST_CHECKPOINT = 8000000000;

/* One description of the fields serves both ways. */
typedef struct archive {
    fields fields;
    job *job;
    const char *path;
    FILE *stream; /* to write to; else `rest` is read */
    uLong checksum;
    bytes rest;
} archive;

[[noreturn]] static void refuse(const archive *a, const char *cause) {
    job_fail(a->job, RLSTAB_BAD_INPUT,
             "%s: %s. It was left as it is; to start afresh, remove it or name another file",
             a->path, cause);
}

void refuse_damaged_checkpoint(job *job, const char *path) {
    refuse(&(archive){.job = job, .path = path}, "the checkpoint is damaged");
}

static void require_intact(const archive *a, bool holds) {
    if (!holds)
        refuse_damaged_checkpoint(a->job, a->path);
}

static void write_bytes(archive *a, const void *data, size_t size) {
    /* NOLINTNEXTLINE(clang-analyzer-unix.StdCLibraryFunctions): a reader never gets here */
    fwrite(data, 1, size, a->stream);
    a->checksum = crc32_z(a->checksum, data, size);
}

static char *take_bytes(archive *a, size_t size) {
    require_intact(a, size <= a->rest.size);
    a->rest = (bytes){a->rest.data + size, a->rest.size - size};
    return a->rest.data - size;
}

static void move_bytes(fields *f, void *data, size_t size) {
    archive *a = (archive *)f;
    if (f->loads)
        memcpy(data, take_bytes(a, size), size);
    else
        write_bytes(a, data, size);
}

static bytes pass_block(archive *a, bytes block) {
    size_t size = pass_word(&a->fields, block.size);
    if (!a->stream)
        return (bytes){take_bytes(a, size), size};
    write_bytes(a, block.data, size);
    return block;
}

static bool has_records_at_their_steps(const experiment *e, const course *c,
                                       const double *records) {
    uint64_t step = 0;
    for (size_t i = 0; e->most_records && i < c->record_count; i++) {
        if (records[i * e->record_width] != (double)(step < c->step ? step : c->step))
            return false;
        step = next_recorded_step(e, step);
    }
    return true;
}

static course pass_run(archive *a, const experiment *e, const run_result *r, bytes *state) {
    course c = r->course;
    uint64_t stage = pass_word(&a->fields, c.overflowed ? OVERFLOWED
                                           : c.finished ? FINISHED
                                           : c.step     ? UNDER_WAY
                                                        : NOT_STARTED);
    if (stage == NOT_STARTED)
        return c;
    c.finished = stage != UNDER_WAY;
    c.overflowed = stage == OVERFLOWED;
    c.step = pass_word(&a->fields, c.step);
    c.recorded_step = pass_word(&a->fields, c.recorded_step);
    c.record_count = pass_word(&a->fields, c.record_count);
    require_intact(a, stage <= OVERFLOWED && (a->stream || course_is_possible(e, &c)));
    for (quantity q = 0; q < QUANTITY_COUNT; q++)
        if (is_measured(e->first, q)) {
            pass_array(&a->fields, &c.values[q], 1);
            pass_array(&a->fields, &c.areas[q], 1);
        }
    pass_array(&a->fields, r->records, e->most_records ? c.record_count * e->record_width : 0);
    require_intact(a, a->stream || has_records_at_their_steps(e, &c, r->records));
    if (c.finished)
        pass_array(&a->fields, r->weights, e->first->features.count);
    else
        *state = pass_block(a, *state);
    return c;
}

void write_checkpoint_file(job *job, const char *path, const value *identity, const experiment *e,
                           const bytes *states) {
    job_mark_t mark = job_mark(job);
    output *file = output_open(job, path);
    archive a = {{move_bytes}, job, path, output_stream(file)};
    write_bytes(&a, MAGIC, MAGIC_SIZE);
    pass_word(&a.fields, VERSION);
    pass_block(&a, json_text(job, identity));
    for (size_t i = 0; i < run_count(e); i++)
        pass_run(&a, e, &e->runs[i], &(bytes){states[i].data, states[i].size});
    pass_word(&a.fields, a.checksum);
    output_commit(job, file);
    job_release(job, mark);
}

static void check_envelope(archive *a) {
    bytes file = a->rest;
    if (file.size < MAGIC_SIZE || memcmp(file.data, MAGIC, MAGIC_SIZE) != 0)
        refuse(a, "this is not a checkpoint");
    require_intact(a, file.size >= MAGIC_SIZE + 2 * WORD);
    fields end = fields_loaded_from(file.data + file.size - WORD);
    require_intact(a, pass_word(&end, 0) == crc32_z(0, (Bytef *)file.data, file.size - WORD));
    a->rest = (bytes){file.data + MAGIC_SIZE, file.size - MAGIC_SIZE - WORD};
    uint64_t version = pass_word(&a->fields, 0);
    if (version != VERSION)
        refuse(a, job_format(a->job,
                             "the checkpoint has format version %" PRIu64
                             ", and this rlstab reads version %d",
                             version, VERSION));
}

static void require_members_in(const archive *a, const value *some, const value *others) {
    for (size_t i = 0; i < rlstab_count(some); i++) {
        const char *key = rlstab_key(rlstab_item(some, i));
        if (!rlstab_get(others, key) || !value_equal(rlstab_item(some, i), rlstab_get(others, key)))
            refuse(a, strcmp(key, "model") == 0
                          ? "the checkpoint is from another model"
                          : job_format(a->job, "the checkpoint is from another setting of `%.60s`",
                                       key));
    }
}

void read_checkpoint_file(job *job, const char *path, const value *identity, experiment *e,
                          bytes *states) {
    bytes file = file_read(job, path, LARGEST_CHECKPOINT);
    archive a = {{move_bytes, true}, job, path, .rest = file};
    check_envelope(&a);
    bytes text = pass_block(&a, (bytes){});
    text.data = job_format(job, "%.*s", (int)text.size, text.data);
    text.size = strlen(text.data);
    const value *theirs = json_parse(job, text, path);
    require_members_in(&a, identity, theirs);
    require_members_in(&a, theirs, identity);
    for (size_t i = 0; i < run_count(e); i++) {
        e->runs[i].course = pass_run(&a, e, &e->runs[i], &states[i]);
        if (states[i].size)
            states[i].data = job_copy(job, states[i].data, states[i].size, 1);
    }
    require_intact(&a, a.rest.size == 0);
    job_free(job, file.data);
}
