/* A set of square matrices from a document. */
#pragma once

#include "base/reader.h"

enum { MOST_MATRICES = 65536, MOST_SET_ENTRIES = 4500000 };

/* The key `matrices`, as count x size x size. It may borrow from the document. */
tensor read_matrices(job *job, const value *document, const char *source);
