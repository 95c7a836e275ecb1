#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool drawn;

static void draw(void *, const char *stage, double fraction) {
    static const char FULL[] = "##############################";
    const int width = (int)strlen(FULL);
    fraction = fmin(fmax(fraction, 0), 1);
    /* The stage is cut so that the line never wraps, which would defeat the carriage return. */
    fprintf(stderr, "\r%.38s [%-*.*s] %3d%%\033[K", stage, width, (int)(fraction * width), FULL,
            (int)(fraction * 100));
    drawn = true;
}

void progress_start(rlstab_context *context) {
    if (isatty(STDERR_FILENO))
        rlstab_on_progress(context, draw, nullptr);
}

void progress_erase() {
    if (drawn)
        fputs("\r\033[K", stderr);
    drawn = false;
}
