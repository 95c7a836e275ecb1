/* How hot loops are compiled. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Instrumenting every inlined copy would make the sanitizers' build take many minutes. */
#ifdef __SANITIZE_ADDRESS__
#define ALWAYS_INLINE static inline
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#endif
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

/* If *a and *b are equal, sets both to `spare`, likewise without a branch. */
ALWAYS_INLINE void replace_if_equal(uint64_t *a, uint64_t *b, uint64_t spare) {
#ifdef __x86_64__
    __asm__("cmp %1, %0\n\tcmove %2, %0\n\tcmove %2, %1"
            : "+&r"(*a), "+&r"(*b)
            : "r"(spare)
            : "cc");
#else
    uint64_t difference = *a ^ *b;
    *a = select_below(0, difference, *a, spare);
    *b = select_below(0, difference, *b, spare);
#endif
}

ALWAYS_INLINE uint64_t bits_of(double x) {
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

ALWAYS_INLINE double real_with_bits(uint64_t bits) {
    double x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* Exact from 0 to below 2^52. Unlike a cast, it has a vector form. */
ALWAYS_INLINE double real_of(int64_t n) {
    return real_with_bits(bits_of(0x1p52) | (uint64_t)n) - 0x1p52;
}

/* Compiles a function for each vector width; the loader picks one. All give the same bits. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) &&                  \
    !defined(__SANITIZE_ADDRESS__)
#define EVERY_WIDTH __attribute__((target_clones("avx2", "default")))
#else
#define EVERY_WIDTH
#endif
