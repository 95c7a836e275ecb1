/* `check` with no --algorithm: each rule's verdict. */
#include "figure/pictures.h"

void picture_of_comparison(const scene *s) {
    const value *rows = rlstab_get(s->result, "rules");
    value *panel = panel_new(s->job, s->figure, (panel_frame){"Each rule's verdict", .bare = true});
    for (size_t i = 0; i < rlstab_count(rows); i++) {
        const value *row = rlstab_item(rows, i);
        const char *verdict = rlstab_text(rlstab_get(row, "verdict"));
        double y = -(double)i;
        draw_cell((pen){panel, verdict_pen(panel, verdict).role}, 0, y - 0.4, 1, y + 0.4);
        draw_text(s->job, panel, 0.5, y,
                  job_format(s->job, "%s: %s (%s)", rlstab_text(rlstab_get(row, "algorithm")),
                             verdict, rlstab_text(rlstab_get(row, "question"))));
    }
}
