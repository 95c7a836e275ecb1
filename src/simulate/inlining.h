/* How the simulator's hot loops are compiled. */
#pragma once

#include <stdint.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOT_INLINED static __attribute__((noinline)) /* to have the registers to itself */
#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* a < b ? below : otherwise. Compilers would make a branch of it, which a random draw defeats. */
ALWAYS_INLINE uint64_t select_below(uint64_t a, uint64_t b, uint64_t below, uint64_t otherwise) {
#ifdef __x86_64__
    __asm__("cmp %2, %1\n\tcmovb %3, %0" : "+r"(otherwise) : "r"(a), "r"(b), "rm"(below) : "cc");
    return otherwise;
#else
    return otherwise ^ ((otherwise ^ below) & -(uint64_t)(a < b));
#endif
}

/* Compiles a function for each vector width; the loader picks one. All give the same bits. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define EVERY_WIDTH __attribute__((target_clones("avx2", "default")))
#else
#define EVERY_WIDTH
#endif
