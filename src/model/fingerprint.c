#include "model/fingerprint.h"

#include <zlib.h>

static uLong add_list(uLong sum, const void *items, uint64_t count, size_t size) {
    count = items ? count : 0;
    sum = crc32_z(sum, (const Bytef *)&count, sizeof count);
    return count ? crc32_z(sum, items, count * size) : sum;
}

const char *model_fingerprint(job *job, const model *m) {
    size_t outcomes = m->probability.count;
    const uint64_t shape[] = {
        m->states,        m->actions,       m->behavior.per_state,  m->target.per_state,
        m->samples_pairs, m->feature_count, m->action_feature_count};
    const numbers *lists[] = {&m->probability, &m->reward,          &m->behavior.weights,
                              &m->start,       &m->target.weights,  &m->sampling,
                              &m->features,    &m->action_features, &m->weights};
    uLong sum = add_list(0, shape, sizeof shape / sizeof *shape, sizeof *shape);
    sum = add_list(sum, m->first, model_pairs(m) + 1, sizeof *m->first);
    sum = add_list(sum, m->next, outcomes, sizeof *m->next);
    sum = add_list(sum, m->done, outcomes, sizeof *m->done);
    sum = add_list(sum, m->terminal, m->states, sizeof *m->terminal);
    for (size_t i = 0; i < sizeof lists / sizeof(const numbers *); i++)
        sum = add_list(sum, lists[i]->value, lists[i]->count, sizeof(double));
    for (int part = 0; part < UPDATE_PARTS && m->update.size; part++) {
        sum = add_list(sum, m->update.a[part].value, m->update.a[part].count, sizeof(double));
        sum = add_list(sum, m->update.b[part].value, m->update.b[part].count, sizeof(double));
    }
    return job_format(job, "%08lx", sum);
}
