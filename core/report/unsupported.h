/* Why a run's cases were unsupported: a green run must not hide that they never ran. */
#ifndef REPORT_UNSUPPORTED_H
#define REPORT_UNSUPPORTED_H

#include "run/folder.h"

/* A line for each of the most frequent reasons. Of a damaged file, it counts what can be read. */
void unsupported_print(const run_folder *run);

#endif
