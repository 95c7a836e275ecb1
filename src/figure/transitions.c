/* `inspect`: which states lead to which, and how often each is visited. */
#include "figure/pictures.h"

#include <math.h>
#include <string.h>

enum { LARGEST_GRAPH = 25, MOST_POINTS = 20000, LONGEST_NAME = 12, ROUND_POINTS = 25 };

typedef struct point {
    double x, y;
} point;

/* The states stand clockwise on the unit circle. */
static point place_of(const model *m, size_t state, double radius) {
    double angle = 2 * M_PI * (double)state / (double)m->states;
    return (point){radius * sin(angle), radius * cos(angle)};
}

static void draw_round(pen with, point centre, double radius, bool filled) {
    double x[ROUND_POINTS], y[ROUND_POINTS];
    for (size_t k = 0; k < ROUND_POINTS; k++) {
        x[k] = centre.x + radius * cos(2 * M_PI * (double)k / (ROUND_POINTS - 1));
        y[k] = centre.y + radius * sin(2 * M_PI * (double)k / (ROUND_POINTS - 1));
    }
    (filled ? draw_polygon : draw_line)(with, x, y, ROUND_POINTS);
}

/* An arrow keeps to its right, so that it misses the one back. */
static void draw_edge(pen with, const model *m, size_t from, size_t to, double size) {
    if (from == to) {
        draw_round(with, place_of(m, from, 1 + 1.5 * size), size / 2, false);
        return;
    }
    point a = place_of(m, from, 1), b = place_of(m, to, 1);
    double share = size / hypot(b.x - a.x, b.y - a.y);
    point along = {share * (b.x - a.x), share * (b.y - a.y)}, aside = {along.y / 4, -along.x / 4};
    draw_arrow(with, a.x + along.x + aside.x, a.y + along.y + aside.y, b.x - along.x + aside.x,
               b.y - along.y + aside.y);
}

static void draw_edges(job *job, value *panel, const model *m, double size) {
    bool *drawn = NEW(job, bool, m->states * m->states);
    for (int taken = 1; taken >= 0; taken--)
        for (size_t pair = 0; pair < model_pairs(m); pair++) {
            if ((model_behavior(m, pair).value > 0) != taken)
                continue;
            for (size_t o = m->first[pair], from = pair / m->actions; o < m->first[pair + 1]; o++) {
                if (!drawn[from * m->states + m->next[o]])
                    draw_edge(taken ? (pen){panel, ROLE_FAINT, "a transition of the behaviour"}
                                    : (pen){panel, ROLE_UNDECIDED, "of other actions only"},
                              m, from, m->next[o], size);
                drawn[from * m->states + m->next[o]] = true;
            }
        }
}

/* Cut between characters. */
static const char *short_name(job *job, const char *name) {
    size_t length = 0;
    for (size_t letters = 0; name[length]; length++)
        if ((name[length] & 0xC0) != 0x80 && letters++ == LONGEST_NAME)
            break;
    return job_format(job, "%.*s%s", (int)length, name, name[length] ? "..." : "");
}

static void draw_name(job *job, value *panel, const model *m, size_t state, double size) {
    const char *name = short_name(job, m->state_names[state]);
    point at = place_of(m, state, 1.06 + 2 * size), outward = place_of(m, state, 1);
    /* A centred name moves out by half its width, and near the poles by its height. */
    at.x += 0.045 * (double)strlen(name) * fmax(-1, fmin(1, 5 * outward.x));
    at.y += 0.2 * pow(outward.y, 41) * (m->states > 12);
    draw_text(job, panel, at.x, at.y, name);
}

static void add_graph(const scene *s) {
    const model *m = s->model;
    const chain *c = chain_new(s->job, m);
    double size = fmin(0.15, 2.2 / (double)m->states), reach = 1.1 + 2 * size;
    for (size_t state = 0; m->state_names && state < m->states; state++)
        reach = fmax(reach, 1.2 + 2 * size +
                                0.075 * (double)strlen(short_name(s->job, m->state_names[state])));
    figure_axis range = {"", false, -reach, reach};
    value *panel =
        panel_new(s->job, s->figure, (panel_frame){"Transitions", range, range, true, true});
    draw_edges(s->job, panel, m, size);
    for (size_t state = 0; state < m->states; state++) {
        point at = place_of(m, state, 1);
        draw_round(m->terminal[state] ? (pen){panel, ROLE_UNDECIDED, "a terminal state"}
                   : c->visited[state]
                       ? (pen){panel, ROLE_STABLE, "a state that keeps being visited"}
                       : (pen){panel, ROLE_SECOND, "a state that does not"},
                   at, size, true);
        draw_text(s->job, panel, at.x, at.y, job_format(s->job, "%zu", state));
        if (m->state_names)
            draw_name(s->job, panel, m, state, size);
    }
}

static void add_pattern(const scene *s) {
    const model *m = s->model;
    size_t stride = 1 + m->probability.count / MOST_POINTS, count = 0;
    double *from = NEW(s->job, double, MOST_POINTS + 1), *to = NEW(s->job, double, MOST_POINTS + 1);
    for (size_t pair = 0; pair < model_pairs(m); pair++)
        for (size_t o = m->first[pair], state = pair / m->actions; o < m->first[pair + 1]; o++)
            if (o % stride == 0) {
                from[count] = (double)state;
                to[count++] = m->next[o];
            }
    const char *title = stride > 1 ? job_format(s->job, "One transition in %zu", stride)
                                   : "Transitions, under any action";
    value *panel =
        panel_new(s->job, s->figure, (panel_frame){title, {"state"}, {"next state"}, true});
    draw_points((pen){panel, ROLE_DATA}, from, to, count);
}

static void add_distribution(const scene *s, const double *shares) {
    double *states = NEW(s->job, double, s->model->states),
           *y = NEW(s->job, double, s->model->states);
    size_t count = 0;
    for (size_t state = 0; state < s->model->states; state++)
        if (shares[state] > 0) {
            states[count] = (double)state;
            y[count++] = shares[state];
        }
    figure_axis x = {"state", false, -0.5, fmax(5, (double)s->model->states) - 0.5};
    value *panel = panel_new(s->job, s->figure,
                             (panel_frame){"The sampling distribution, on the visited states",
                                           x,
                                           {"probability", true}});
    draw_points((pen){panel, ROLE_DATA}, states, y, count);
}

void picture_of_transitions(const scene *s) {
    (s->model->states <= LARGEST_GRAPH ? add_graph : add_pattern)(s);
    const double *shares = rlstab_numbers(rlstab_get(s->result, "distribution"));
    if (shares && s->model->states <= MOST_POINTS)
        add_distribution(s, shares);
}
