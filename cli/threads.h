#pragma once

/* Leaves all parallel work to the library's own threads. The first call of main. */
void threads_start();
