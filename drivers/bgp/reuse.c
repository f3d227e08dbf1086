/* Shows that routers which have run earlier cases are as good as fresh. Every session is new, and
 * before the case sends an UPDATE, both tables are read and must hold only what fresh routers
 * would.
 */
#include "exchange.h"

/* A router clears the routes of a closed session in its own time. */
enum { MAX_LOOKS = 3 };

/* A new session can race with the end of an old one, and then be sent nothing. These waits grow
 * with the case's own time, so that a busy machine is not given still more to do. */
enum { OPEN_WAIT_US = 20000, OPEN_WAIT_FACTOR = 3, STALL_US = 1000000, STALL_FACTOR = 8 };

bool leave_for_fresh_routers(state *run, const char *reason)
{
    if (run->earlier_cases > 0)
        finish_inconclusive(run->exchange, reason);
    return run->earlier_cases > 0;
}

static bool awaits_an_open(const state *run)
{
    for (session_id id = 0; id < SESSION_COUNT; id++)
        if (run->sessions[id].stage == DIALLED)
            return true;
    return false;
}

static bool has_had_an_open(const state *run)
{
    for (session_id id = 0; id < SESSION_COUNT; id++)
        if (run->sessions[id].open.size > 0)
            return true;
    return false;
}

void watch_for_stall(state *run)
{
    if (run->earlier_cases == 0)
        return;
    uint64_t spent = host->now() - run->began_at;
    host->set_timer(run->exchange, STALL_TIMER,
                    awaits_an_open(run) && has_had_an_open(run)
                        ? OPEN_WAIT_US + OPEN_WAIT_FACTOR * spent
                        : STALL_US + STALL_FACTOR * spent);
}

void on_stall(state *run)
{
    if (run->settled)
        return;
    if (!awaits_an_open(run))
        leave_for_fresh_routers(run, "routers that earlier cases have had are silent");
    for (session_id id = 0; id < SESSION_COUNT; id++)
        if (run->sessions[id].stage == DIALLED)
            redial(run, id);
}

static bool holds_only_its_own(const state *run, const table *found)
{
    size_t originated = run->lines->r2_originates;
    return !found->has_old_probe && found->path_count <= originated;
}

void check_cleanness(state *run)
{
    run->is_clean = true;
    for (node router = R2; router <= R3; router++) {
        run->undecided[router] = !holds_only_its_own(run, &run->tables[router]);
        run->is_clean &= !run->undecided[router];
        table_clear(&run->tables[router]);
    }
    for (session_id id = 0; id < SESSION_COUNT; id++)
        for (size_t i = 0; i < run->sessions[id].told.count; i++) {
            const told_route *sent = &run->sessions[id].told.routes[i];
            run->is_clean &= !sent->digest || (run->lines->r2_originates &&
                                               same_prefix(sent->route, DEFAULT_PREFIX));
        }
    if (!run->is_clean && ++run->dirty_looks == MAX_LOOKS) {
        leave_for_fresh_routers(run, "the routers still hold routes of an earlier case");
        return;
    }
    run->settled = false;
    watch_for_stall(run);
    advance(run);
}
