/* Matching what a user typed against the words that we know. */
#pragma once

#include "base/job.h"

/* The index of `typed` in `known`, ignoring letter case and taking '_' and ' ' for '-'; or -1. */
int word_index(const char *typed, const char *const *known, size_t count);
const char *nearest_word(const char *typed, const char *const *known, size_t count);
const char *join_words(job *job, const char *const *words, size_t count); /* "a, b or c" */
