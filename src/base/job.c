#include "base/job_state.h"
#include "base/thread_exit.h"
#include "base/utf8.h"

#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const double SECONDS_BETWEEN_REPORTS = 0.2;

void job_fail(job *job, rlstab_status status, const char *format, ...) {
    char message[MESSAGE_SIZE]; /* an argument may be the previous message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    /* Messages quote the user's text, which must not drive a terminal. */
    for (size_t i = 0; message[i]; i++)
        if ((unsigned char)message[i] < ' ' || message[i] == '\x7f')
            message[i] = '?';
    mend_utf8(message);
    memcpy(job->message, message, sizeof message);
    job->status = status;
    longjmp(*job->on_failure, 1);
}

rlstab_status job_try(job *job, job_body *body, void *data) {
    jmp_buf here;
    jmp_buf *outer = job->on_failure;
    job_mark_t mark = job_mark(job);
    job->on_failure = &here;
    if (setjmp(here)) {
        job->on_failure = outer;
        job_release(job, mark);
        return job->status;
    }
    body(job, data);
    job->on_failure = outer;
    return RLSTAB_OK;
}

const char *job_message(const job *job) { return job->message; }

static rlstab_status run_to_end(job *job, job_body *body, void *data) {
    free_caches_at_thread_exit();
    locale_t outer = uselocale(job->context->locale);
    rlstab_status status = job_try(job, body, data);
    job_release(job, 0);
    uselocale(outer);
    return status;
}

rlstab_status job_run(rlstab_context *context, job_body *body, void *data) {
    if (!context)
        return RLSTAB_BAD_INPUT;
    double next_report = omp_get_wtime() + SECONDS_BETWEEN_REPORTS;
    job job = {
        .context = context, .deadline = INFINITY, .budget = INFINITY, .next_report = &next_report};
    job_set_threads(&job, 0);
    rlstab_status status = run_to_end(&job, body, data);
    snprintf(context->message, MESSAGE_SIZE, "%s", status == RLSTAB_OK ? "" : job.message);
    if (status == RLSTAB_CANCELLED)
        context->cancelled = false;
    return status;
}

typedef struct task_queue {
    size_t count;
    job_task *task;
    void *data;
    atomic_size_t taken;
    atomic_bool failed;
} task_queue;

static void work_through(job *worker, void *data) {
    task_queue *queue = data;
    for (size_t index = queue->taken++; index < queue->count && !queue->failed;
         index = queue->taken++) {
        queue->task(worker, index, queue->data);
        job_release(worker, 0);
    }
}

void job_parallel(job *job, size_t count, job_task *task, void *data) {
    task_queue queue = {.count = count, .task = task, .data = data};
    int threads = (int)(count < job->threads ? count : job->threads);
#pragma omp parallel num_threads(threads > 1 ? threads : 1) if (threads > 1)
    {
        struct job worker = {.context = job->context,
                             .threads = 1,
                             .deadline = job->deadline,
                             .budget = job->budget,
                             .next_report = omp_get_thread_num() == 0 ? job->next_report : nullptr};
        if (run_to_end(&worker, work_through, &queue) != RLSTAB_OK &&
            !atomic_exchange(&queue.failed, true)) {
            job->status = worker.status;
            memcpy(job->message, worker.message, MESSAGE_SIZE);
        }
    }
    if (queue.failed)
        job_fail(job, job->status, "%s", job->message);
}

void job_set_threads(job *job, size_t threads) {
    job->threads = threads ? threads : (size_t)omp_get_max_threads();
}

size_t job_threads(const job *job) { return job->threads; }

void job_set_time_limit(job *job, double seconds) { job->deadline = omp_get_wtime() + seconds; }

double job_time_left(const job *job) {
    return job->context->cancelled ? 0 : fmax(0, job->deadline - omp_get_wtime());
}

void job_poll(job *job) {
    if (job->context->cancelled)
        job_fail(job, RLSTAB_CANCELLED, "cancelled");
}

void job_set_budget(job *job, double seconds) { job->budget = seconds; }

double job_budget(const job *job) { return job->budget; }

void job_require_budget(job *job, double seconds, const char *what) {
    job_poll(job);
    if (seconds > job->budget)
        job_fail(job, RLSTAB_TOO_LARGE, "%s would take about %.2g s, and only %.2g s are allowed",
                 what, seconds, job->budget);
}

void job_charge(job *job, double seconds, const char *what) {
    job_require_budget(job, seconds, what);
    job->budget -= seconds;
}

void job_clear_cancel(job *job) { job->context->cancelled = false; }

void job_progress(job *job, const char *stage, double fraction) {
    const rlstab_context *context = job->context;
    if (!context->report || !job->next_report)
        return;
    double now = omp_get_wtime();
    if (now < *job->next_report)
        return;
    *job->next_report = now + SECONDS_BETWEEN_REPORTS;
    context->report(context->report_data, stage, fmin(1, fmax(0, fraction)));
}
