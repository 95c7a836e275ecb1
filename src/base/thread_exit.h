#pragma once

/* FLINT keeps a cache for each thread, which would outlive it. Cheap to call again. */
void free_caches_at_thread_exit();
