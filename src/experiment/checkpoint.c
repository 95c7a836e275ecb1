#include "experiment/checkpoint.h"

#include "experiment/checkpoint_file.h"
#include "model/fingerprint.h"

#include <errno.h>
#include <omp.h>
#include <sys/stat.h>

/* In seconds. Between the two limits, the wait for a write is a tenth of the time so far. */
static const double SHORTEST_WAIT = 0.1, LONGEST_WAIT = 60, WAIT_PER_WRITE = 20;
static const double BETWEEN_COPIES = 0.05;

struct checkpoint {
    const char *path;
    experiment *experiment;
    value *identity;
    omp_lock_t lock; /* on the runs' courses and on what follows */
    bytes *states;
    bool has_changed;
    double began, next_write;
    /* At a group's first run, and only for the thread that has the group: */
    storage **copies;
    double *copied_at;
};

static void free_copies(void *block, size_t count) {
    for (size_t i = 0; i < count; i++)
        storage_free(((storage **)block)[i]);
}

static void destroy_lock(void *block, size_t) { omp_destroy_lock(&((checkpoint *)block)->lock); }

static value *identity_of(job *job, const experiment *e, const value *parameters) {
    value *identity = value_new(job);
    put_text(identity, "model", "%s", model_fingerprint(job, e->first->model));
    put_members(identity, parameters);
    put_boolean(identity, "output", e->most_records);
    put_boolean(identity, "summary", settings_want_areas(&e->first->settings));
    return identity;
}

checkpoint *checkpoint_open(job *job, const char *path, experiment *e, const value *parameters) {
    checkpoint *c = job_alloc_cleared_by(job, 1, sizeof *c, destroy_lock);
    *c = (checkpoint){path, e, .began = omp_get_wtime()};
    omp_init_lock(&c->lock);
    c->next_write = c->began + SHORTEST_WAIT;
    c->identity = identity_of(job, e, parameters);
    c->states = NEW(job, bytes, run_count(e));
    c->copies = job_alloc_cleared_by(job, run_count(e), sizeof(storage *), free_copies);
    c->copied_at = NEW(job, double, run_count(e));
    struct stat status;
    bool exists = stat(path, &status) == 0 || errno != ENOENT;
    if (strcmp(path, "-") == 0 || output_is_stream(path))
        job_fail(job, RLSTAB_BAD_INPUT, "%s: a checkpoint must be a regular file", path);
    if (exists)
        read_checkpoint_file(job, path, c->identity, e, c->states);
    output_probe(job, path);
    return c;
}

void checkpoint_restore(job *job, const checkpoint *c, size_t run, group *g, size_t member) {
    if (c->states[run].size != group_state_size(g))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: the checkpoint is from a version of rlstab that runs this differently",
                 c->path);
    if (!group_restore(g, member, c->experiment->runs[run].course.step, c->states[run].data))
        refuse_damaged_checkpoint(job, c->path);
}

void checkpoint_write(job *job, checkpoint *c) {
    if (!c->has_changed)
        return;
    double before = omp_get_wtime();
    write_checkpoint_file(job, c->path, c->identity, c->experiment, c->states);
    double now = omp_get_wtime();
    c->has_changed = false;
    c->next_write = now + fmax(fmin(fmax(SHORTEST_WAIT, (now - c->began) / 10), LONGEST_WAIT),
                               WAIT_PER_WRITE * (now - before));
}

static void write_if_due(job *job, void *data) {
    checkpoint *c = data;
    if (omp_get_wtime() >= c->next_write)
        checkpoint_write(job, c);
}

static bool wants_copy(checkpoint *c, size_t first) {
    double now = omp_get_wtime(), *last = &c->copied_at[first];
    bool is_due = *last > 0 && now - *last >= BETWEEN_COPIES;
    if (is_due || *last == 0)
        *last = now;
    return is_due;
}

void checkpoint_offer(job *worker, checkpoint *c, size_t first, size_t count, const course *courses,
                      const group *g) {
    if (g && !wants_copy(c, first))
        return;
    job_mark_t mark = job_mark(worker);
    size_t size = g ? group_state_size(g) : 0;
    char *copy = g ? NEW(worker, char, count *size) : nullptr;
    for (size_t i = 0; g && i < count; i++)
        group_save(g, i, copy + i * size);
    storage *older = c->copies[first];
    c->copies[first] = job_detach(worker, mark);

    omp_set_lock(&c->lock);
    for (size_t i = 0; i < count; i++) {
        c->experiment->runs[first + i].course = courses[i];
        c->states[first + i] = courses[i].finished ? (bytes){} : (bytes){copy + i * size, size};
    }
    c->has_changed = true;
    rlstab_status status = job_try(worker, write_if_due, c);
    omp_unset_lock(&c->lock);

    storage_free(older);
    job_release(worker, mark);
    if (status != RLSTAB_OK)
        job_fail(worker, status, "%s", job_message(worker));
}
