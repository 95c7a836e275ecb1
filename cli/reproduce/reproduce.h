/* `rlstab reproduce`: both papers, through the other commands, on one page. It is part of the
 * program because it runs gnuplot, and it borrows the library's jobs, files and figures. */
#pragma once

#include "rlstab.h"

rlstab_status reproduce(rlstab_context *context, const char *operand, const char *const *options,
                        rlstab_value **result);
