/* Stands in for the compiler's record of the processor, whose last word has a bit for each feature.
 * The program then picks the loops that a processor with only FEATURES would run. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
unsigned __cpu_model[4] = {[3] = FEATURES};

int __cpu_indicator_init() { return 0; }
/* NOLINTEND(bugprone-reserved-identifier) */
