#include "cli/solo.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "engine/exchange.h"
#include "engine/pass.h"
#include "report/progress.h"
#include "target/runtime.h"
#include "triage/real_pairs.h"

#include <string.h>

static bool open_alone(solo *self, catalog *known, const target *chosen, json_t *test_case,
                       failure *why)
{
    roster one = {&known->drivers, 1, {chosen->name}, {chosen->driver_name}};
    self->job = job_new(&one, test_case, NULL, why);
    if (self->job)
        self->fleet = fleet_open(&(list){(void *[]){(void *)chosen}, 1, 1}, &known->drivers, 1, 1,
                                 &known->images, why);
    return self->fleet != NULL;
}

static bool open_pair(solo *self, catalog *known, const target *proxy, const target *origin,
                      json_t *test_case, failure *why)
{
    real_pairs real;
    list both = {(void *[]){(void *)proxy, (void *)origin}, 2, 2};
    if (real_pairs_open(&real, &both, &known->drivers, &known->images, why))
        self->job = real_pair_job(&real, test_case, proxy->name, origin->name, why);
    self->fleet = real.fleet;
    return self->job != NULL;
}

bool solo_run(solo *self, catalog *known, const target *chosen, const target *origin,
              json_t *test_case, run_mode mode, failure *why)
{
    *self = (solo){0};
    const char *driver_name = json_text_at(test_case, "driver", "");
    if (strcmp(driver_name, chosen->driver_name) != 0)
        return bad_input(why, "%s is a target for %s, and the case is for %s", chosen->name,
                         chosen->driver_name, driver_name);
    catch_interrupts();
    bool opened = origin ? open_pair(self, known, chosen, origin, test_case, why)
                         : open_alone(self, known, chosen, test_case, why);
    progress_clear();
    if (!opened)
        return false;
    mode.isolate = true;
    mode.record_size = (size_t)4 * MAX_RECEIVED_SIZE;
    pass_run_list(self->fleet, mode, &(list){(void *[]){self->job}, 1, 1});
    return fleet_check(self->fleet, why);
}

static void print_log_text(const char *text, size_t size)
{
    print_lines(stdout, "  ", text, size);
    fflush(stdout);
}

void solo_print_log(const solo *self)
{
    for (size_t i = 0; i < self->fleet->count; i++) {
        const char *log = fleet_log(self->fleet, i);
        printf("\nLog of %s:%s\n", self->fleet->members[i].target->name, *log ? "" : " empty");
        print_log_text(log, strlen(log));
    }
}

static void print_processes(const char *container_name)
{
    list words = runtime_command("top");
    add_word(&words, "%s", container_name);
    if (runtime_is_podman())
        add_word(&words, "hpid,args");
    buffer table = {0};
    failure why;
    if (runtime_run(&words, &table, NULL, NULL, &why))
        print_lines(stdout, "  ", table.data, table.size);
    else
        failure_report(&why);
    buffer_free(&table);
}

void solo_hold(const solo *self)
{
    const server *held = fleet_server(self->fleet, 0);
    if (!held)
        return;
    const layout *place = &held->layout;
    const target *described = place->box->target;
    bool contained = described->kind == TARGET_CONTAINER;
    printf("\nHolding %s until Ctrl-C. Its files are in %s.\n", described->name, place->folder);
    for (size_t i = 0; i < described->role_count; i++) {
        const role *next = &described->roles[i];
        uint16_t port = ntohs(layout_address(place, next, place->sites).v4.sin_port);
        if (port)
            printf("Port of \"%s\", %s: %u\n", next->name,
                   contained ? "inside the container" : "on its host", port);
    }
    if (contained) {
        failure known_to_work;
        printf("A shell there: %s exec -it %s sh\n", runtime_program(&known_to_work),
               place->box->name);
        puts("Its processes, as this host numbers them (for gdb -p):");
        print_processes(place->box->name);
    }
    fflush(stdout);
    fleet_hold(self->fleet, print_log_text);
}

void solo_free(solo *self)
{
    fleet_close(self->fleet);
    job_free(self->job);
}
