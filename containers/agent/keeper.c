#include "agent/keeper.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become_command(message *request)
{
    setsid();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(request->descriptors[START_INPUT], STDIN_FILENO);
    dup2(request->descriptors[START_OUTPUT], STDOUT_FILENO);
    dup2(request->descriptors[START_ERRORS], STDERR_FILENO);

    const char *folder = message_next(request, NULL);
    for (long count = message_next_number(request); count > 0; count--)
        putenv((char *)message_next(request, NULL));
    list arguments = {0};
    do
        list_add(&arguments, message_next(request, NULL));
    while (arguments.items[arguments.count - 1]);
    if (folder && arguments.items[0] && chdir(folder) == 0)
        execvp(arguments.items[0], (char **)arguments.items);
    fprintf(stderr, "cannot run %s: %s\n", arguments.items[0] ? (char *)arguments.items[0] : "",
            strerror(errno));
    _exit(127);
}

static pid_t parent_of(pid_t process)
{
    char path[32], status[256] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", (int)process);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    status[fread(status, 1, sizeof status - 1, file)] = '\0';
    fclose(file);
    const char *name_end = strrchr(status, ')'); /* followed by " STATE PARENT" */
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

static void kill_children(void)
{
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 && parent_of(process) == getpid()) {
            kill(-process, SIGKILL);
            kill(process, SIGKILL);
        }
    }
    if (processes)
        closedir(processes);
}

static void kill_descendants(void)
{
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ended == 0) {
            kill_children();
            wait(NULL);
        }
    }
}

_Noreturn void keep_process(message *request)
{
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, NULL);

    pid_t command = fork();
    if (command == 0)
        become_command(request);
    for (int i = START_INPUT; i < START_DESCRIPTORS; i++)
        close(request->descriptors[i]);

    int control = request->descriptors[START_CONTROL];
    struct pollfd watched[] = {{control, POLLIN, 0}, {signalfd(-1, &child_ended, 0), POLLIN, 0}};
    bool runs = command > 0;
    while (command > 0 && !watched[0].revents) {
        struct signalfd_siginfo information;
        if (poll(watched, 2, -1) <= 0 || !watched[1].revents ||
            read(watched[1].fd, &information, sizeof information) < 0)
            continue;
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == command) {
                send(control, &status, sizeof status, MSG_NOSIGNAL);
                runs = false;
            }
    }
    /* Most commands have no children, and this spares them the search of /proc. */
    if (runs && kill(command, SIGKILL) == 0) {
        kill(-command, SIGKILL);
        waitpid(command, NULL, 0);
    }
    kill_descendants();
    _exit(0);
}
