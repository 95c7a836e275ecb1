/* A file as a document, whether it is JSON, an .npz archive, one .npy array or a CSV table. */
#pragma once

#include "io/npz.h"

/* The contents tell the format, not the name. "-" is standard input. The document's arrays are the
 * job's blocks. With `takes_table`, text that is not JSON is a table of transitions. */
value *document_read(job *job, const char *path, array_keys keys, bool takes_table);
