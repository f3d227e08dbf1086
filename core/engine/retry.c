#include "engine/retry.h"

enum { MAX_TRIES = 4, MAX_STARTS = 3, CLOSES_OF_A_DROPPER = 3 };

/* Laying out this many sites costs about as much as a start. A server that exits at the first site
 * it refuses is given fewer and fewer, down to this, so that each try stays cheap. */
enum { SITES_WORTH_A_START = 24 };

bool is_doubtful(outcome kind)
{
    return kind == OUTCOME_NONE || kind == OUTCOME_CLOSED || kind == OUTCOME_TIMEOUT ||
           kind == OUTCOME_CRASHED || kind == OUTCOME_ERROR;
}

bool is_orderly(outcome kind)
{
    return kind == OUTCOME_ANSWERED || kind == OUTCOME_UNSUPPORTED;
}

bool was_lost(const history *past, outcome kind)
{
    return !is_doubtful(kind) && past->previous != OUTCOME_NONE && is_doubtful(past->previous);
}

static ruling try_again(history *past, outcome trusted, pace next)
{
    past->previous = trusted;
    return (ruling){RETRY, next};
}

static ruling rule_alone(history *past, const round_facts *round, outcome kind)
{
    /* A server that had seen other cases may have been ailing already. */
    bool trusted = round->health == HEALTHY || round->server_was_fresh;
    bool may_be_chance =
        kind == OUTCOME_CLOSED && round->target_drops && past->tries + 1 < CLOSES_OF_A_DROPPER;
    bool stands = !is_doubtful(kind) || (trusted && kind == past->previous && !may_be_chance);
    /* Load explains a close or a time-out that does not repeat, but not a crash. */
    bool crashed_before = past->tries > 0 && past->previous == OUTCOME_CRASHED;
    if (!stands && ++past->tries < MAX_TRIES)
        return try_again(past, trusted ? kind : OUTCOME_NONE, PACE_ALONE);
    return (ruling){.verdict = stands && !crashed_before ? STANDS : UNSTEADY};
}

ruling rule_on_result(history *past, const round_facts *round, outcome kind, bool is_recent)
{
    if (round->server_was_reused && (round->health != HEALTHY || !is_orderly(kind)))
        return (ruling){RETRY, PACE_ALONE};
    if (round->pace == PACE_ALONE)
        return rule_alone(past, round, kind);
    if (round->health != HEALTHY && (is_doubtful(kind) || is_recent))
        return try_again(past, OUTCOME_NONE, PACE_ALONE);
    /* While any case that timed out gets through, they may be in one another's way. */
    if (!is_doubtful(kind) || (round->pace == PACE_QUIET && round->all_timed_out))
        return (ruling){.verdict = STANDS};
    if (kind == OUTCOME_TIMEOUT)
        return try_again(past, kind, PACE_QUIET);
    return try_again(past, kind,
                     kind == OUTCOME_CLOSED && round->pace == PACE_BULK ? PACE_AGAIN : PACE_ALONE);
}

start_ruling rule_on_failed_start(history *lead, const start_facts *start)
{
    if (start->must_work && (start->sites == 1 || start->kind == OUTCOME_INCONCLUSIVE))
        return (start_ruling){.verdict = BLAME_TARGET};
    size_t left = start->sites - start->refused_sites;
    if (start->refused_sites)
        return (start_ruling){START_AGAIN, left > SITES_WORTH_A_START ? left / 2 : 0};
    if (start->sites > 1)
        return (start_ruling){START_AGAIN, start->sites / 2};
    /* With no set-up there is nothing in a case to refuse, so the fault is the target's. */
    if (!start->has_setup)
        return (start_ruling){.verdict = ++lead->tries < MAX_STARTS ? START_AGAIN : BLAME_TARGET};
    /* Only a refusal is taken at once: a crash or a stall must repeat. */
    if (start->kind == OUTCOME_REFUSED_SETUP || lead->previous == start->kind ||
        ++lead->tries >= MAX_STARTS)
        return (start_ruling){.verdict = BLAME_SITE};
    lead->previous = start->kind;
    return (start_ruling){.verdict = START_AGAIN};
}
