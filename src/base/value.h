/* The tree behind results, and behind every document that is read or written. The getters are the
 * public ones of rlstab.h. */
#pragma once

#include "base/number.h"

typedef rlstab_value value;

/* An empty object that owns everything later put under it, whatever job_release frees meanwhile.
 * Only the thread of `job` may add to it. */
value *value_new(job *job);
void value_free(value *root);   /* optional: the job frees it otherwise */
void value_detach(value *root); /* the root now outlives its job, until rlstab_result_free */

/* Each sets `key` in an object, replacing an earlier value in its place, or appends to a list if
 * `key` is nullptr. Keys, text and arrays are copied, and text is mended into UTF-8. */
void put_null(value *parent, const char *key);
void put_boolean(value *parent, const char *key, bool truth);
void put_number(value *parent, const char *key, double real);
void put_exact(value *parent, const char *key, number exact); /* a fraction is written as text */
void put_text(value *parent, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void put_string(value *parent, const char *key, const char *text); /* as put_text with "%s" */
/* Returns the copy; with nullptr `data`, zeros to fill in (which any thread may do). */
double *put_array(value *parent, const char *key, const double *data, size_t count);
value *put_list(value *parent, const char *key);
value *put_object(value *parent, const char *key);
void put_copy(value *parent, const char *key, const value *source);
void put_members(value *parent, const value *container); /* copies of them all */
/* An array of up to three dimensions that borrows its data, which must outlive the tree. */
void put_view(value *parent, const rlstab_array *array);

/* Appends a sentence to the result's `notes`. */
void add_note(value *result, const char *format, ...) __attribute__((format(printf, 2, 3)));

value *value_member(value *object, const char *key); /* as rlstab_get, to add to */
bool value_equal(const value *a, const value *b);    /* numbers by their exact values */
number value_exact(const value *real);
const rlstab_array *value_array(const value *array); /* its shape; nullptr for another kind */

/* For readers: the line that values put from now on came from, and that of a value (0 if none). */
void value_set_line(value *root, size_t line);
size_t value_line(const value *item);
