/* What the parts of the page share. */
#pragma once

#include "figure/figure.h"
#include "io/file.h"

#include <stdint.h>

#define FORMATS(at) __attribute__((format(printf, at, (at) + 1)))

static const uint64_t PAPER_STEPS = 100000000000;

typedef struct report {
    job *job;
    rlstab_context *context;
    const char *directory;
    uint64_t steps; /* of each long run */
    size_t threads;
    FILE *page;
    value *data, *certificates; /* each file's name, with what it holds or proves */
} report;

/* ---- ask.c: commands and files ---- */

typedef struct answer {
    const value *result;
    const char *command;     /* as a reader would type it */
    const char *certificate; /* the file's name, or nullptr */
} answer;

/* `command` is what follows "rlstab" on a command line, for a built-in model. */
answer ask(report *r, const char *command);
/* Also writes the certificate NAME.proof.json, and fails unless it verifies. */
answer prove(report *r, const char *name, const char *command);
/* Also writes the file `name` through `option`, such as "output". */
answer ask_for_file(report *r, const char *option, const char *name, const char *about,
                    const char *command);
value *ask_about_document(report *r, const value *document); /* inspect */
/* The eigenvalues of A in the mean ODE v' = -A v that `command` is about, but at this eta. */
const struct spectrum *mean_spectrum(report *r, const char *command, double eta);

double number_of(const value *result, const char *key);
const char *text_of(const value *result, const char *key);

const char *path_of(const report *r, const char *name);
output *data_open(report *r, const char *name, const char *about);

typedef struct samples {
    double *values;
    size_t count;
} samples;
samples data_column(const report *r, const char *name, const char *heading);

/* ---- page.c: HTML. Every text is escaped. ---- */

void page_begin(report *r, const char *title);
void page_end(report *r);
FORMATS(3) void element(report *r, const char *tag, const char *format, ...);

/* Each panel is a picture of its own, so that a narrow page can stack them. */
typedef struct picture_panel {
    value *result, *panel; /* the first holds the figure, and that the second */
} picture_panel;
picture_panel panel_begin(report *r, panel_frame frame);
void page_figure(report *r, const picture_panel *panels, size_t count, const char *caption);

void table_begin(report *r, const char *first, const char *second, const char *third);
FORMATS(5)
void table_row(report *r, const char *place, const char *claim, answer evidence, const char *found,
               ...);
void table_end(report *r);
void page_files(report *r, const char *heading, const value *files);

/* ---- The papers ---- */

#define PAPER_MODEL "example:clock-25 --algorithm differential-td"
#define PAPER_SCHEDULE "--step-size '0.45/(10000+n)^0.6'"
#define PAPER_EXPERIMENT PAPER_MODEL " --eta 1/275"

typedef struct clock_results {
    answer region, global_runs, local_runs;
} clock_results;

clock_results clock_figures(report *r);
void clock_claims(report *r, const clock_results *drawn);
void switching_paper(report *r);
