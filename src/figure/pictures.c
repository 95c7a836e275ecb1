#include "figure/pictures.h"

#include "io/json.h"

#include <string.h>

pen verdict_pen(value *panel, const char *verdict) {
    role role = strcmp(verdict, verdict_name(STABLE)) == 0     ? ROLE_STABLE
                : strcmp(verdict, verdict_name(UNSTABLE)) == 0 ? ROLE_UNSTABLE
                : strcmp(verdict, verdict_name(MARGINAL)) == 0 ? ROLE_MARGINAL
                                                               : ROLE_UNDECIDED;
    return (pen){panel, role, verdict};
}

output *figure_open(job *job, const settings *s) {
    return output_is_figure(s) ? output_open(job, s->output) : nullptr;
}

typedef struct attempt {
    picture *draw;
    scene scene;
} attempt;

static void try_to_draw(job *job, void *data) {
    const attempt *a = data;
    a->draw(&a->scene);
    figure_finish(job, a->scene.figure);
}

void add_figure(picture *draw, scene s, value *result, output *file) {
    value *material = value_new(s.job);
    put_members(material, rlstab_get(result, "figure"));
    s.material = material;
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
