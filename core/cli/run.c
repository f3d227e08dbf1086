#include "cli/commands.h"
#include "cli/launch.h"

static bool conduct(const run_order *order, void *context, failure *why)
{
    (void)context;
    return conduct_run(order, why);
}

int command_run(int argc, char **argv)
{
    launch self;
    launch_init(&self);
    const option options[] = {
        LAUNCH_OPTIONS(self, "Run every Nth case from the Ith; `auto` asks Slurm or Kubernetes"),
    };
    command_line syntax = {
        "run [SUITE...] [options]",
        "Runs cases on targets, compares the answers, and prints the findings.\n"
        "A SUITE is a file, a folder, a bundled suite's name, or `-` for standard input.",
        options,
        COUNT_OF(options),
        0,
        SIZE_MAX};
    int status;
    failure why;
    if (parse_command_line(&syntax, argc, argv, &self.chosen.suites, &status))
        status = launch_prepare(&self, &why) ? launch_execute(&self, conduct, NULL)
                                             : failure_report(&why);
    launch_free(&self);
    return status;
}
