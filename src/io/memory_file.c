#include "io/memory_file.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_ROOM = 256 };

static ssize_t append(void *cookie, const char *data, size_t size) {
    memory_file *file = cookie;
    bytes *text = &file->text;
    if (text->size + size >= file->room) {
        size_t room = 2 * (text->size + size);
        char *moved = realloc(text->data, room);
        if (!moved)
            return 0;
        text->data = moved;
        file->room = room;
    }
    *(char *)mempcpy(text->data + text->size, data, size) = '\0';
    text->size += size;
    return (ssize_t)size;
}

static void discard(void *block, size_t) {
    memory_file *file = block;
    if (file->stream)
        fclose(file->stream);
    free(file->text.data);
}

static void require_memory(job *job, bool was_enough) {
    if (!was_enough)
        job_fail(job, RLSTAB_NO_MEMORY, "out of memory for the text");
}

memory_file *memory_file_open(job *job) {
    memory_file *file = job_alloc_cleared_by(job, 1, sizeof *file, discard);
    *file = (memory_file){fopencookie(file, "w", (cookie_io_functions_t){.write = append}),
                          {calloc(FIRST_ROOM, 1)},
                          FIRST_ROOM};
    require_memory(job, file->stream && file->text.data);
    return file;
}

bytes memory_file_text(job *job, memory_file *file) {
    require_memory(job, !fflush(file->stream) && !ferror(file->stream));
    return file->text;
}
