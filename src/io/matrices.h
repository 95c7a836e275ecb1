/* A set of square matrices from a document. */
#pragma once

#include "base/reader.h"

void require_set_within_limits(job *job, const char *source, size_t count, size_t size);

/* The key `matrices`, as count x size x size. It may borrow from the document. */
tensor read_matrices(job *job, const value *document, const char *source);
