/* A file as a document, whether it is JSON, an .npz archive or one .npy array. */
#pragma once

#include "io/npz.h"

/* The contents tell the format, not the name. "-" is standard input. The document's arrays are the
 * job's blocks. */
value *document_read(job *job, const char *path, array_keys keys);
