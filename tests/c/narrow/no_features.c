/* Stands in for the compiler's record of the processor's features, and reports none. The loader
 * then picks the baseline clone of every EVERY_WIDTH function. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
unsigned __cpu_model[4];

int __cpu_indicator_init(void) { return 0; }
/* NOLINTEND(bugprone-reserved-identifier) */
