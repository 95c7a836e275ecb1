#include "harness.h"

#include "io/json.h"
#include "model/model.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

void fail_demand(const char *what, const char *file, int line) {
    fprintf(stderr, "%s:%d: %s does not hold\n", file, line, what);
    abort();
}

rlstab_context *fuzz_context() {
    static rlstab_context *context;
    return context ? context : (context = rlstab_context_new());
}

static bool iconv_accepts(const char *text) {
    static iconv_t decoder;
    decoder = decoder ? decoder : iconv_open("UTF-32LE", "UTF-8");
    size_t unread = strlen(text), room = 4 * unread + 1;
    char *decoded = malloc(room), *from = (char *)text, *end = decoded;
    iconv(decoder, &from, &unread, &end, &room);
    free(decoded);
    return !unread;
}

typedef struct attempt {
    reader *read;
    const uint8_t *data;
    size_t size;
} attempt;

static void run_attempt(job *job, void *data) {
    const attempt *a = data;
    job_set_threads(job, 1);
    a->read(job, (bytes){memcpy(NEW(job, char, a->size + 1), a->data, a->size), a->size});
}

int run_reader(reader *read, const uint8_t *data, size_t size) {
    rlstab_status status = job_run(fuzz_context(), run_attempt, &(attempt){read, data, size});
    const char *message = rlstab_message(fuzz_context());
    demand(status == RLSTAB_OK || status == RLSTAB_BAD_INPUT || status == RLSTAB_TOO_LARGE ||
           status == RLSTAB_NUMERICAL_FAILURE);
    demand(status == RLSTAB_OK || (*message && iconv_accepts(message)));
    return 0;
}

const char *file_with(bytes contents) {
    static const char PATH[] = "input";
    remove(PATH); /* a file that is emptied and rewritten would be flushed to the disk */
    FILE *file = fopen(PATH, "wb");
    demand(file && fwrite(contents.data, 1, contents.size, file) == contents.size && !fclose(file));
    return PATH;
}

static void parse(job *job, void *text) { json_parse(job, *(bytes *)text, "output"); }

bytes checked_json(job *job, const value *item) {
    bytes text = json_text(job, item);
    demand(iconv_accepts(text.data));
    demand(job_try(job, parse, &text) != RLSTAB_BAD_INPUT);
    return text;
}

static bytes model_json(job *job, const model *m) {
    value *document = value_new(job);
    model_to_document(m, document);
    return checked_json(job, document);
}

static void read_back(job *job, void *data) {
    bytes text = model_json(job, data);
    const model *copy = model_from_document(job, json_parse(job, text, "copy"), "copy");
    demand(strcmp(text.data, model_json(job, copy).data) == 0);
}

void read_model(job *job, const value *document) {
    enum { MOST_PAIRS_WRITTEN = 1000 };
    model *m = model_from_document(job, document, "input");
    if (model_pairs(m) <= MOST_PAIRS_WRITTEN && job_try(job, read_back, m) != RLSTAB_OK)
        fail_demand(job_message(job), __FILE__, __LINE__);
}
