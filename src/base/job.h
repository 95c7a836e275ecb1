/* A job is one call into the library: it owns all memory that the call takes, and a failure
 * anywhere unwinds to the call's entry and frees it. So inner code neither checks nor cleans up. */
#pragma once

#include "rlstab.h"

typedef struct job job;
typedef void job_body(job *job, void *data);

/* ---- Running and failing ---- */

/* Runs `body` as a new job in the C locale. Every public function enters through here. */
rlstab_status job_run(rlstab_context *context, job_body *body, void *data);

/* The message names the place and the cause, in lower case and without a full stop. */
[[noreturn]] void job_fail(job *job, rlstab_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Catches a failure of `body`, and frees what it had taken. On success its memory stays. */
rlstab_status job_try(job *job, job_body *body, void *data);
const char *job_message(const job *job); /* of the failure last caught */

/* Runs tasks 0 to count - 1 across the job's threads, then repeats the first failure, if any. A
 * task allocates from `worker`, whose memory ends with the task. */
typedef void job_task(job *worker, size_t index, void *data);
void job_parallel(job *job, size_t count, job_task *task, void *data);

/* ---- Memory ---- */

/* Zeroed and aligned to 64 bytes; never nullptr. */
void *job_alloc(job *job, size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(job, type, count) ((type *)job_alloc(job, count, sizeof(type)))
/* As job_alloc; `clear` runs just before the block is freed. */
typedef void job_clear(void *block, size_t count);
void *job_alloc_cleared_by(job *job, size_t count, size_t size, job_clear *clear)
    __attribute__((returns_nonnull));
void *job_copy(job *job, const void *source, size_t count, size_t size)
    __attribute__((returns_nonnull));
/* Keeps the contents, and the block's age for job_release. `contents` may be nullptr. */
void *job_resize(job *job, void *contents, size_t count, size_t size)
    __attribute__((returns_nonnull));
void job_free(job *job, const void *contents); /* optional: for large blocks; accepts nullptr */
char *job_format(job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For scratch in loops: job_release frees every block taken since job_mark. */
typedef uint64_t job_mark_t;
job_mark_t job_mark(const job *job);
void job_release(job *job, job_mark_t mark);

/* Blocks that outlive their job. */
typedef struct storage storage;
storage *job_detach(job *job, job_mark_t mark);
void storage_free(storage *storage);

/* Refuses, before anything is taken, work that needs more memory than the machine has or allows.
 * `what` completes "... needs about 80 GB". */
void job_require_memory(job *job, double bytes, const char *what);

/* Exact arithmetic cannot be interrupted and its cost swings widely, so each heavy step is charged
 * first, in seconds of a typical core as estimated from its size alone. A charge that the budget
 * cannot cover fails with RLSTAB_TOO_LARGE. The budget is infinite until set. */
void job_set_budget(job *job, double seconds);
double job_budget(const job *job);
void job_charge(job *job, double seconds, const char *what);
void job_require_budget(job *job, double seconds,
                        const char *what); /* fails alike, spends nothing */

/* ---- Time, threads and progress ---- */

void job_set_threads(job *job, size_t threads); /* 0 for one a core */
size_t job_threads(const job *job);
void job_set_time_limit(job *job, double seconds); /* from now */
double job_time_left(const job *job);              /* seconds; 0 once spent or cancelled */
void job_poll(job *job);                           /* fails if the caller has cancelled */
void job_clear_cancel(job *job); /* for a search that answers a cancel with its best so far */
/* Cheap to call often and from any task: only the calling thread's reports get through. */
void job_progress(job *job, const char *stage, double fraction);
