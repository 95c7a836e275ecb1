/* Pictures through gnuplot. Each function that gives false has said why on standard error. */
#pragma once

#include "rlstab.h"

bool gnuplot_is_there();
/* Runs the script, without a shell. The caller frees `*picture`, which a NUL follows. */
bool gnuplot_run(const char *script, char **picture, size_t *size);

/* Before the work: whether the extension is known, gnuplot is there and the path can be written. */
bool plot_is_possible(rlstab_context *context, const char *path);
bool plot_write(rlstab_context *context, const rlstab_value *result, const char *path);
