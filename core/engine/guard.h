/* Catches a driver's crash, so that it can be named and the run can end in good order. */
#ifndef ENGINE_GUARD_H
#define ENGINE_GUARD_H

#include "base/json.h"

#include <setjmp.h>

/* Set while this thread is inside a driver. */
extern _Thread_local sigjmp_buf *guard_landing;

#define GUARDED(call, after_crash)                                                                 \
    do {                                                                                           \
        sigjmp_buf landing;                                                                        \
        if (sigsetjmp(landing, 0) == 0) {                                                          \
            guard_landing = &landing;                                                              \
            call;                                                                                  \
            guard_landing = NULL;                                                                  \
        } else {                                                                                   \
            after_crash;                                                                           \
        }                                                                                          \
    } while (0)

/* Call it on each thread that calls drivers. */
void guard_thread(void);
/* Of this thread's last crash, such as "Segmentation fault". */
const char *guard_cause(void);
/* How many there have been on this thread. */
size_t guard_crashes(void);
/* Names the driver and the case, once, and stops the run as Ctrl-C would. */
void guard_stop_run(const char *driver_name, const json_t *test_case);
bool guard_stopped_run(void);

#endif
