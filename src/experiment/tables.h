/* An experiment as CSV. Both commit the file. */
#pragma once

#include "base/value.h"
#include "io/file.h"

struct experiment;
void write_records(job *job, output *file, const struct experiment *e);
void write_cells(job *job, output *file, const value *cells);
