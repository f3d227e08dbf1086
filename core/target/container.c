#include "target/container.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/places.h"
#include "base/process.h"
#include "base/text.h"
#include "target/command.h"
#include "target/kind.h"
#include "target/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOST_NAME "mail.example.test"

enum { START_SECONDS = 120, ANSWER_SECONDS = 30, END_SECONDS = 15, GLANCE_MS = 50 };

/* The link's folder must not outlive an engine that is killed. So before it is made, a sweeper
 * starts, which removes it once nobody holds the returned end of a pipe. -1 on failure. */
static int start_sweeper(container *box, const char *agent, failure *why)
{
    uint64_t chance = 0;
    int ends[2];
    if (getrandom(&chance, sizeof chance, 0) < 0 || pipe2(ends, O_CLOEXEC) != 0) {
        failure_set(why, STATUS_SETUP, "cannot start a process: %s", strerror(errno));
        return -1;
    }
    box->link_folder = format_text("%s/cornercase-%010" PRIx64, scratch_folder(), chance >> 24);
    box->sweeper = process_start((const char *[]){agent, "--sweep", box->link_folder, NULL},
                                 ends[0], fileno(box->runtime_output), true, why);
    close(ends[0]);
    if (box->sweeper > 0)
        return ends[1];
    close(ends[1]);
    return -1;
}

static bool open_listener(container *box, failure *why)
{
    int folder =
        mkdir(box->link_folder, 0700) == 0 ? open(box->link_folder, O_PATH | O_CLOEXEC) : -1;
    /* By way of the descriptor, since a socket's path must be short and TMPDIR need not be. */
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", folder);
    box->listener = folder < 0 ? -1 : socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool listening =
        (box->listener >= 0 &&
         bind(box->listener, (struct sockaddr *)&address, sizeof address) == 0 &&
         listen(box->listener, 1) == 0) ||
        setup_failed(why, "cannot listen in %s: %s", scratch_folder(), strerror(errno));
    if (folder >= 0)
        close(folder);
    return listening;
}

static void close_listener(container *box)
{
    if (box->listener >= 0)
        close(box->listener);
    box->listener = -1;
    if (!box->link_folder)
        return;
    char *path = format_text("%s/socket", box->link_folder);
    unlink(path);
    rmdir(box->link_folder);
    free(path);
    free(box->link_folder);
    box->link_folder = NULL;
    if (box->sweeper > 0 && kill(box->sweeper, SIGKILL) == 0)
        process_wait(box->sweeper);
    box->sweeper = 0;
}

void container_add_options(list *words, const target *described)
{
    runtime_add_limits(words);
    add_word(words, "--rm");
    add_word(words, "--network=none");
    add_word(words, "--user=0");
    add_word(words, "--hostname=" HOST_NAME);
    add_word(words, "--add-host=" HOST_NAME ":127.0.0.1");
    add_word(words, "--security-opt=label=disable");
    if (runtime_is_podman())
        add_word(words, "--http-proxy=false");
    size_t i;
    json_t *capability;
    json_array_foreach (json_object_get(described->description, "capabilities"), i, capability)
        add_word(words, "--cap-add=%s", json_string_value(capability));
}

static list agent_on_host(const container *box, const char *agent)
{
    list words = {0};
    add_word(&words, "%s", agent);
    add_word(&words, "--host");
    add_word(&words, "%s", box->link_folder);
    return words;
}

static list agent_in_container(const container *box, const char *agent)
{
    list words = runtime_command("run");
    container_add_options(&words, box->target);
    add_word(&words, "--name=%s", box->name);
    add_word(&words, "--log-driver=none");
    add_word(&words, "--tmpfs=/scratch:mode=755,exec");
    add_word(&words, "--volume=%s:/cornercase/agent:ro", agent);
    add_word(&words, "--volume=%s:/cornercase/link", box->link_folder);
    add_word(&words, "--entrypoint=/cornercase/agent");
    add_word(&words, "%s", box->image);
    add_word(&words, "/cornercase/link/socket");
    add_word(&words, "/scratch");
    return words;
}

static bool start_runtime(container *box, const char *agent, int input, failure *why)
{
    snprintf(box->name, sizeof box->name, "cornercase-%.60s%s", box->target->engine_name,
             strrchr(box->link_folder, '-'));
    list words = box->target->kind == TARGET_CONTAINER ? agent_in_container(box, agent)
                                                       : agent_on_host(box, agent);
    list_add(&words, NULL);
    box->runtime = process_start((const char *const *)words.items, input,
                                 fileno(box->runtime_output), true, why);
    list_free(&words, free);
    return box->runtime > 0;
}

static bool launch(container *box, failure *why)
{
    char *agent = program_path("cornercase-agent");
    box->runtime_output = file_scratch(why);
    /* The runtime holds the sweeper back as its input, which it never reads. */
    int hold = box->runtime_output ? start_sweeper(box, agent, why) : -1;
    bool launched = hold >= 0 && open_listener(box, why) && start_runtime(box, agent, hold, why);
    if (hold >= 0)
        close(hold);
    free(agent);
    return launched;
}

container *container_launch(const target *described, const char *image, failure *why)
{
    container *box = allocate(sizeof *box);
    box->target = described;
    box->image = image;
    box->link = box->listener = -1;
    if (kind_find_programs(described, why) && launch(box, why))
        return box;
    container_free(box);
    return NULL;
}

static bool runtime_has_ended(container *box)
{
    if (box->runtime > 0 && waitpid(box->runtime, NULL, WNOHANG) != 0)
        box->runtime = 0;
    return box->runtime <= 0;
}

bool container_poll(const container *box, struct pollfd *watched, size_t count, size_t limit_ms)
{
    for (size_t waited = 0; waited < limit_ms && !box->dismissed; waited += GLANCE_MS)
        if (poll(watched, count, GLANCE_MS) > 0)
            return true;
    return false;
}

static bool accept_agent(container *box, failure *why)
{
    struct pollfd waiting = {box->listener, POLLIN, 0};
    uint64_t start = now_microseconds();
    while (!container_poll(box, &waiting, 1, GLANCE_MS)) {
        if (!box->dismissed && !runtime_has_ended(box) && seconds_since(start) < START_SECONDS)
            continue;
        char said[2048];
        ssize_t size = pread(fileno(box->runtime_output), said, sizeof said, 0);
        return setup_failed(why, "its container did not start (see `cornercase doctor`):\n%.*s",
                            size > 0 ? (int)size : 0, said);
    }
    box->link = accept4(box->listener, NULL, NULL, SOCK_CLOEXEC);
    struct timeval limit = {.tv_sec = ANSWER_SECONDS};
    setsockopt(box->link, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(box->link, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    message greeting = {0};
    const char *scratch =
        message_receive(box->link, &greeting) ? message_next(&greeting, NULL) : NULL;
    free(box->scratch);
    box->scratch = copy_text(scratch ? scratch : "");
    message_free(&greeting);
    return scratch || setup_failed(why, "its agent did not answer");
}

bool container_await(container *box, failure *why)
{
    bool good = accept_agent(box, why);
    close_listener(box);
    const json_t *description = box->target->description;
    const json_t *steps = json_object_get(description, "prepare");
    buffer output = {0};
    for (size_t i = 0; good && i < json_array_size(steps); i++)
        good = command_run_to_end(box, json_array_get(steps, i), &output, why);
    buffer_free(&output);
    const json_t *version = json_object_get(description, "version");
    if (good && version && !box->version) {
        good = command_run_to_end(box, version, &output, why);
        box->version = buffer_take(&output);
        box->version[strcspn(box->version, "\r\n")] = '\0';
    }
    return good;
}

void container_hang_up(container *box)
{
    if (box->link >= 0)
        close(box->link);
    box->link = -1;
    close_listener(box);
}

/* The agent ends by itself, unless its container is paused. */
static void await_end(container *box, int patience_seconds)
{
    container_hang_up(box);
    bool lingers = box->runtime > 0 && !process_ends_within(box->runtime, patience_seconds);
    if (lingers && box->target->kind == TARGET_CONTAINER) {
        list words = runtime_command("rm");
        add_word(&words, "--force");
        add_word(&words, "%s", box->name);
        failure why;
        /* This can lose a race with the container's own --rm, and then fails to no harm. */
        bool removed = runtime_run(&words, NULL, NULL, NULL, &why);
        if (!process_ends_within(box->runtime, END_SECONDS) && !removed)
            failure_report(&why);
    }
    box->runtime = 0;
    if (box->runtime_output)
        fclose(box->runtime_output);
    box->runtime_output = NULL;
}

void container_free(container *box)
{
    await_end(box, END_SECONDS);
    free(box->scratch);
    free(box->version);
    free(box);
}

bool container_revive(container *box, failure *why)
{
    await_end(box, 2);
    if (launch(box, why) && container_await(box, why))
        return true;
    container_hang_up(box);
    return false;
}

message *request_new(const char *name)
{
    message *request = allocate(sizeof *request);
    message_add_text(request, name);
    return request;
}

void request_free(void *request)
{
    if (request)
        message_free(request);
    free(request);
}

bool container_ask(container *box, const message *request, message *reply, failure *why)
{
    bool linked =
        box->link >= 0 && message_send(box->link, request) &&
        container_poll(box, &(struct pollfd){box->link, POLLIN, 0}, 1, ANSWER_SECONDS * 1000UL) &&
        message_receive(box->link, reply);
    const char *problem = linked ? message_next(reply, NULL) : NULL;
    if (problem)
        return !*problem || setup_failed(why, "%s", problem);
    container_hang_up(box);
    return setup_failed(why, "its container is gone");
}
