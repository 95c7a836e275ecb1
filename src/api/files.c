#include "io/file.h"

typedef struct saving {
    const char *path;
    const void *contents;
    size_t size;
} saving;

static void save(job *job, void *data) {
    const saving *s = data;
    output *file = output_open(job, s->path ? s->path : "");
    if (!s->contents)
        return;
    fwrite(s->contents, 1, s->size, output_stream(file));
    output_commit(job, file);
}

rlstab_status rlstab_save(rlstab_context *context, const char *path, const void *contents,
                          size_t size) {
    return job_run(context, save, &(saving){path, contents, size});
}
