#include "engine/guard.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "case/test_case.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SPARE_STACK_SIZE = 64 << 10, WIND_UP_SECONDS = 60 };

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
static struct sigaction earlier_actions[NSIG];
static atomic_bool stopped;
static _Thread_local int last_signal;
static _Thread_local size_t crashes;

_Thread_local sigjmp_buf *guard_landing;

static void on_fatal_signal(int number)
{
    sigjmp_buf *landing = guard_landing;
    if (!landing) {
        sigaction(number, &earlier_actions[number], NULL);
        if (number == SIGABRT || number == SIGTRAP)
            raise(number);
        return; /* a fault happens again, and meets the earlier action */
    }
    guard_landing = NULL;
    last_signal = number;
    crashes++;
    siglongjmp(*landing, 1);
}

static void catch_fatal_signals(void)
{
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &earlier_actions[fatal_signals[i]]);
}

void guard_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_fatal_signals);
    /* For a driver that runs out of stack. A sanitizer has set up its own. */
    static _Thread_local char spare_stack[SPARE_STACK_SIZE];
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
}

const char *guard_cause(void)
{
    return sigdescr_np(last_signal);
}

size_t guard_crashes(void)
{
    return crashes;
}

void guard_stop_run(const char *driver_name, const json_t *test_case)
{
    if (atomic_exchange(&stopped, true))
        return;
    alarm(WIND_UP_SECONDS); /* the driver may have died with a lock held */
    interrupt_work();
    char *id = case_id(test_case);
    failure why;
    failure_set(&why, STATUS_BAD_INPUT, "the driver \"%s\" crashed (%s) on case %s", driver_name,
                guard_cause(), id);
    failure_report(&why);
    free(id);
}

bool guard_stopped_run(void)
{
    return stopped;
}
