/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include "rlstab.h"

void progress_start(rlstab_context *context);
void progress_erase();
