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

/* If a < b, sets *x to `below`. Compilers would make a branch of it, which a random draw defeats.
 * Returns a == b. */
ALWAYS_INLINE bool replace_if_below(uint64_t a, uint64_t b, uint64_t *x, uint64_t below) {
#ifdef __x86_64__
    bool equal = false;
    __asm__("cmp %3, %2\n\tcmovb %4, %0" : "+r"(*x), "=@ccz"(equal) : "r"(a), "r"(b), "rm"(below));
    return equal;
#else
    *x ^= (*x ^ below) & -(uint64_t)(a < b);
    return a == b;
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
    replace_if_below(difference, 1, a, spare);
    replace_if_below(difference, 1, b, spare);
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

/* Sanitizers check the plain code alone. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) &&                  \
    !defined(__SANITIZE_ADDRESS__)
#define HAS_VECTOR_WIDTHS
#endif

/* Compiles a function with and without AVX2; the loader picks one. Both give the same bits. */
#ifdef HAS_VECTOR_WIDTHS
#define EVERY_WIDTH __attribute__((target_clones("avx2", "default")))
#else
#define EVERY_WIDTH
#endif
