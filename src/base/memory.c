#include "base/job_state.h"

#include <math.h>
#include <stdarg.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ALIGNMENT = 64, HUGE_PAGE = 1 << 21 };

/* Stands just before the bytes that the caller sees. A job's blocks form a list by age. */
typedef struct block {
    struct block *older, *newer;
    job_mark_t age;
    size_t count, size;
    job_clear *clear;
    void *allocation;
} block;

static block *block_of(const void *contents) { return (block *)contents - 1; }

/* Faulting a large matrix in page by page takes longer than filling it. */
static void ask_for_huge_pages(char *start, size_t bytes) {
    size_t skipped = (-(uintptr_t)start) % HUGE_PAGE;
    if (bytes >= skipped + HUGE_PAGE)
        madvise(start + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

/* calloc, unlike aligned_alloc, leaves untouched pages unmapped. */
static block *take_block(job *job, size_t count, size_t size) {
    size_t bytes = 0;
    bool overflows = ckd_mul(&bytes, count, size) || bytes > PTRDIFF_MAX / 2;
    char *allocation = overflows ? nullptr : calloc(1, bytes + sizeof(block) + ALIGNMENT - 1);
    if (!allocation)
        job_fail(job, RLSTAB_NO_MEMORY, "out of memory: could not take another %.3g MB",
                 (double)count * (double)size / 1e6);
    ask_for_huge_pages(allocation, bytes);
    char *contents = allocation + sizeof(block);
    block *taken = block_of(contents + (-(uintptr_t)contents) % ALIGNMENT);
    *taken = (block){.count = count, .size = size, .allocation = allocation};
    return taken;
}

static void link_block(job *job, block *linked) {
    if (linked->older)
        linked->older->newer = linked;
    *(linked->newer ? &linked->newer->older : &job->newest) = linked;
}

static void destroy_block(block *gone) {
    if (gone->clear)
        gone->clear(gone + 1, gone->count);
    free(gone->allocation);
}

void *job_alloc_cleared_by(job *job, size_t count, size_t size, job_clear *clear) {
    block *taken = take_block(job, count, size);
    taken->clear = clear;
    taken->age = ++job->blocks_taken;
    taken->older = job->newest;
    link_block(job, taken);
    return taken + 1;
}

void *job_alloc(job *job, size_t count, size_t size) {
    return job_alloc_cleared_by(job, count, size, nullptr);
}

void *job_copy(job *job, const void *source, size_t count, size_t size) {
    void *copy = job_alloc(job, count, size);
    return count ? memcpy(copy, source, count * size) : copy;
}

void *job_resize(job *job, void *contents, size_t count, size_t size) {
    if (!contents)
        return job_alloc(job, count, size);
    block *old = block_of(contents);
    block *moved = take_block(job, count, size);
    size_t old_bytes = old->count * old->size;
    memcpy(moved + 1, contents, old_bytes < count * size ? old_bytes : count * size);
    *moved = (block){old->older, old->newer, old->age, count, size, old->clear, moved->allocation};
    link_block(job, moved);
    free(old->allocation);
    return moved + 1;
}

void job_free(job *job, const void *contents) {
    if (!contents)
        return;
    block *gone = block_of(contents);
    if (gone->older)
        gone->older->newer = gone->newer;
    *(gone->newer ? &gone->newer->older : &job->newest) = gone->older;
    destroy_block(gone);
}

char *job_format(job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = NEW(job, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

job_mark_t job_mark(const job *job) { return job->blocks_taken; }

void job_release(job *job, job_mark_t mark) { storage_free(job_detach(job, mark)); }

storage *job_detach(job *job, job_mark_t mark) {
    block *newest = job->newest;
    block *oldest = nullptr;
    for (; job->newest && job->newest->age > mark; job->newest = oldest->older)
        oldest = job->newest;
    if (!oldest)
        return nullptr;
    if (job->newest)
        job->newest->newer = nullptr;
    oldest->older = nullptr;
    return (storage *)newest;
}

void storage_free(storage *storage) {
    for (block *gone = (block *)storage, *older = nullptr; gone; gone = older) {
        older = gone->older;
        destroy_block(gone);
    }
}

void job_require_memory(job *job, double bytes, const char *what) {
    if (bytes < 1e8)
        return;
    double available = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        available = fmin(available, (double)limit.rlim_cur);
    if (bytes > available)
        job_fail(job, RLSTAB_TOO_LARGE, "%s needs about %.3g GB of memory, and there are %.3g GB",
                 what, bytes / 1e9, available / 1e9);
}
