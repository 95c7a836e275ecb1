/* Prints whether differential TD is stable on the paper's example at the eta given.
 *
 *     cc check.c $(pkg-config --cflags --libs rlstab) -o check && ./check 1/275 */
#include <rlstab.h>
#include <stdio.h>

int main(int count, char **words) {
    const char *options[] = {"algorithm", "differential-td", "eta", count > 1 ? words[1] : "1",
                             NULL};
    rlstab_context *context = rlstab_context_new();
    rlstab_model *model = NULL;
    rlstab_value *result = NULL;
    bool failed = rlstab_model_load(context, "example:clock-25", &model) ||
                  rlstab_check(context, model, options, &result);
    if (failed)
        fprintf(stderr, "%s\n", rlstab_message(context));
    else
        printf("%s, with growth %g\n", rlstab_text(rlstab_get(result, "verdict")),
               rlstab_number(rlstab_get(result, "growth")));
    rlstab_result_free(result);
    rlstab_model_free(model);
    rlstab_context_free(context);
    return failed;
}
