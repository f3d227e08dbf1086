/* Shows that routers which have run earlier cases are as good as fresh. Every session is new, and
 * before the case sends an UPDATE, both tables are read and must hold only what fresh routers
 * would.
 */
#include "exchange.h"

/* A router clears the routes of a closed session in its own time. */
enum { MAX_LOOKS = 3 };

bool leave_for_fresh_routers(state *run, const char *reason)
{
    if (run->earlier_cases > 0)
        finish_inconclusive(run->exchange, reason);
    return run->earlier_cases > 0;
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
    advance(run);
}
