#include "base/job_state.h"

#include <stdlib.h>

rlstab_context *rlstab_context_new() {
    rlstab_context *context = calloc(1, sizeof *context);
    if (!context)
        return nullptr;
    context->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!context->locale) {
        free(context);
        return nullptr;
    }
    return context;
}

void rlstab_context_free(rlstab_context *context) {
    if (context)
        freelocale(context->locale);
    free(context);
}

const char *rlstab_message(const rlstab_context *context) {
    return context ? context->message : "there is no context";
}

void rlstab_on_progress(rlstab_context *context, rlstab_progress *report, void *data) {
    context->report = report;
    context->report_data = data;
}

void rlstab_cancel(rlstab_context *context) { context->cancelled = true; }
