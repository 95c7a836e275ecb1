#include "reproduce.h"

#include "../plot.h"
#include "report.h"
#include "rules/settings.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

typedef struct call {
    rlstab_context *context;
    const char *const *options;
    value *result;
} call;

static report report_for(job *job, const call *c) {
    settings s = settings_parse(job, "reproduce", c->options);
    if (!s.output || !*s.output)
        job_fail(job, RLSTAB_BAD_INPUT, "reproduce needs --output DIRECTORY");
    uint64_t steps = settings_given(&s, OPTION_STEPS) ? s.steps : PAPER_STEPS;
    if (steps < 1 || steps > PAPER_STEPS)
        job_fail(job, RLSTAB_BAD_INPUT, "--steps must be from 1 to the paper's %g",
                 (double)PAPER_STEPS);
    if (!gnuplot_is_there())
        job_fail(job, RLSTAB_FILE_ERROR, "reproduce cannot draw its pictures");
    if (mkdir(s.output, ACCESSPERMS) != 0 && errno != EEXIST)
        job_fail(job, RLSTAB_FILE_ERROR, "%s: cannot make the directory: %s", s.output,
                 strerror(errno));
    return (report){job,     c->context,     s.output,      steps, job_threads(job),
                    nullptr, value_new(job), value_new(job)};
}

static void write_page(report *r) {
    page_begin(r, "Two papers on stability, recomputed");
    element(r, "p",
            "rlstab " RLSTAB_VERSION " computed every picture here afresh, and every value under "
            "“We find”. The data and the certificates are in this page's directory. Each "
            "certificate passed rlstab verify after it was written. A check on one model "
            "illustrates a general theorem, and does not prove it.");
    if (r->steps < PAPER_STEPS)
        element(
            r, "aside",
            "The long runs were shortened to %g steps from the paper's %g, so Figures 2 to 4 "
            "are not reproduced here. In a short run the unstable clock can look the better one.",
            (double)r->steps, (double)PAPER_STEPS);
    element(r, "h2",
            "On the Divergence of Differential Temporal Difference Learning without Local Clocks");
    clock_results drawn = clock_figures(r);
    clock_claims(r, &drawn);
    element(r, "h2", "A Switching System Theory of Q-Learning with Linear Function Approximation");
    switching_paper(r);
    element(r, "h2", "Files");
    page_files(r, "Data", r->data);
    page_files(r, "Certificates, and their commands", r->certificates);
    page_end(r);
}

static void run(job *job, void *data) {
    call *c = data;
    report r = report_for(job, c);
    const char *path = path_of(&r, "index.html");
    output *page = output_open(job, path);
    r.page = output_stream(page);
    write_page(&r);
    output_commit(job, page);

    value *result = value_new(job);
    put_text(result, "summary", "wrote the page, with %zu data files and %zu verified certificates",
             rlstab_count(r.data), rlstab_count(r.certificates));
    put_text(result, "page", "%s", path);
    put_number(put_object(result, "parameters"), "steps", (double)r.steps);
    put_list(result, "notes");
    if (r.steps < PAPER_STEPS)
        add_note(result, "The long runs are shorter than the paper's %g steps.",
                 (double)PAPER_STEPS);
    value_detach(result);
    c->result = result;
}

rlstab_status reproduce(rlstab_context *context, const char *, const char *const *options,
                        rlstab_value **result) {
    call c = {context, options, nullptr};
    rlstab_status status = job_run(context, run, &c);
    *result = c.result;
    return status;
}
