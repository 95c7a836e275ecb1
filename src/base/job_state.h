/* What job.c, memory.c and context.c share. Nothing else includes this. */
#pragma once

#include "base/job.h"

#include <locale.h>
#include <setjmp.h>
#include <stdatomic.h>

enum { MESSAGE_SIZE = 1024 };

struct rlstab_context {
    char message[MESSAGE_SIZE];
    locale_t locale; /* "C", so that numbers read and print alike in every host program */
    atomic_bool cancelled;
    rlstab_progress *report;
    void *report_data;
};

struct job {
    rlstab_context *context;
    jmp_buf *on_failure;
    rlstab_status status;
    char message[MESSAGE_SIZE];

    struct block *newest;
    job_mark_t blocks_taken;

    size_t threads;
    double deadline, budget;
    double *next_report; /* nullptr off the calling thread */
};
