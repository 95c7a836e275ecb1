#include "figure/pictures.h"

#include "io/json.h"

#include <string.h>

static bool output_is_figure(const settings *s) {
    return s->output && strstr("inspect check region jsr", s->command);
}

bool figure_is_wanted(const settings *s) { return s->figure || output_is_figure(s); }

output *figure_open(job *job, const settings *s) {
    return output_is_figure(s) ? output_open(job, s->output) : NULL;
}

typedef struct attempt {
    picture *draw;
    scene scene;
} attempt;

static void try_to_draw(job *job, void *data) {
    const attempt *a = data;
    if (!a->draw)
        job_fail(job, RLSTAB_BAD_INPUT, "this kind of result has none");
    a->draw(&a->scene);
    figure_finish(job, a->scene.figure);
}

void add_figure(picture *draw, scene s, value *result, output *file) {
    s.result = result;
    s.figure = figure_new(s.job, result, rlstab_text(rlstab_get(result, "summary")));
    rlstab_status status = job_try(s.job, try_to_draw, &(attempt){draw, s});
    if (status != RLSTAB_OK) {
        const char *reason = job_format(s.job, "no picture: %s", job_message(s.job));
        if (status == RLSTAB_CANCELLED || file)
            job_fail(s.job, status, "%s", reason);
        put_text(put_object(result, "figure"), "reason", "%s", reason);
    } else if (file) {
        json_write(output_stream(file), s.figure);
        output_commit(s.job, file);
    }
}
