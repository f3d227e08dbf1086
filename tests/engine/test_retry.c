#include "unit.h"

#include "engine/retry.h"

static const round_facts alone = {.pace = PACE_ALONE};

static void assert_retried(history *past, round_facts round, outcome kind, pace wanted)
{
    ruling decided = rule_on_result(past, &round, kind, false);
    assert_int_equal(decided.verdict, RETRY);
    assert_int_equal(decided.pace, wanted);
}

static unsigned verdict_of(history *past, round_facts round, outcome kind)
{
    return rule_on_result(past, &round, kind, false).verdict;
}

UNIT_TEST(an_answer_stands_unless_the_server_failed_soon_after)
{
    round_facts died = {.pace = PACE_BULK, .health = DEAD};
    history past = {0};
    assert_int_equal(rule_on_result(&past, &(round_facts){0}, OUTCOME_ANSWERED, true).verdict,
                     STANDS);
    assert_int_equal(verdict_of(&past, died, OUTCOME_ANSWERED), STANDS);
    ruling recent = rule_on_result(&past, &died, OUTCOME_ANSWERED, true);
    assert_int_equal(recent.verdict, RETRY);
    assert_int_equal(recent.pace, PACE_ALONE);
}

UNIT_TEST(only_an_answer_from_a_healthy_server_stands_if_it_was_reused)
{
    history past = {0};
    round_facts reused = {.pace = PACE_ALONE, .server_was_reused = true};
    assert_int_equal(verdict_of(&past, reused, OUTCOME_ANSWERED), STANDS);
    assert_retried(&past, reused, OUTCOME_INCONCLUSIVE, PACE_ALONE);
    assert_retried(&past, reused, OUTCOME_CLOSED, PACE_ALONE);
    reused.health = DEAD;
    assert_retried(&past, reused, OUTCOME_CRASHED, PACE_ALONE);
    assert_true(past.tries == 0 && past.previous == OUTCOME_NONE);
}

UNIT_TEST(a_close_must_repeat_beside_others_and_then_alone)
{
    history past = {0};
    assert_retried(&past, (round_facts){.pace = PACE_BULK}, OUTCOME_CLOSED, PACE_AGAIN);
    assert_true(was_lost(&past, OUTCOME_ANSWERED));
    assert_retried(&past, (round_facts){.pace = PACE_AGAIN}, OUTCOME_CLOSED, PACE_ALONE);
    assert_int_equal(verdict_of(&past, alone, OUTCOME_CLOSED), STANDS);
}

UNIT_TEST(a_target_that_drops_connections_must_close_three_times_alone)
{
    history past = {.previous = OUTCOME_CLOSED};
    round_facts dropper = {.pace = PACE_ALONE, .target_drops = true};
    assert_retried(&past, dropper, OUTCOME_CLOSED, PACE_ALONE);
    assert_retried(&past, dropper, OUTCOME_CLOSED, PACE_ALONE);
    assert_int_equal(verdict_of(&past, dropper, OUTCOME_CLOSED), STANDS);
}

UNIT_TEST(a_time_out_stands_only_when_all_beside_it_time_out_too)
{
    history past = {0};
    round_facts bulk = {.pace = PACE_BULK, .all_timed_out = true}, quiet = {.pace = PACE_QUIET};
    assert_retried(&past, bulk, OUTCOME_TIMEOUT, PACE_QUIET);
    assert_retried(&past, quiet, OUTCOME_TIMEOUT, PACE_QUIET);
    quiet.all_timed_out = true;
    assert_int_equal(verdict_of(&past, quiet, OUTCOME_TIMEOUT), STANDS);
    quiet.health = STUCK;
    assert_retried(&past, quiet, OUTCOME_TIMEOUT, PACE_ALONE);
    assert_false(was_lost(&past, OUTCOME_ANSWERED));
}

UNIT_TEST(a_crash_is_blamed_after_two_on_fresh_servers)
{
    history past = {0};
    round_facts used = {.pace = PACE_ALONE, .health = DEAD}, fresh = used;
    fresh.server_was_fresh = true;
    assert_retried(&past, used, OUTCOME_CRASHED, PACE_ALONE);
    assert_retried(&past, fresh, OUTCOME_CRASHED, PACE_ALONE);
    assert_int_not_equal(verdict_of(&past, fresh, OUTCOME_CRASHED), RETRY);
    assert_int_equal(past.previous, OUTCOME_CRASHED);
}

UNIT_TEST(an_answer_excuses_a_close_but_not_a_crash)
{
    history closed = {0}, crashed = {0};
    round_facts fresh = {.pace = PACE_ALONE, .health = DEAD, .server_was_fresh = true};
    assert_retried(&closed, alone, OUTCOME_CLOSED, PACE_ALONE);
    assert_int_equal(verdict_of(&closed, alone, OUTCOME_ANSWERED), STANDS);
    assert_retried(&crashed, fresh, OUTCOME_CRASHED, PACE_ALONE);
    assert_int_equal(verdict_of(&crashed, alone, OUTCOME_ANSWERED), UNSTEADY);
}

UNIT_TEST(tries_alone_come_to_an_end_whatever_happens)
{
    uint64_t seed = 1;
    for (int sample = 0; sample < 5000; sample++) {
        history past = {0};
        round_facts round = alone;
        int tries = 0;
        do {
            assert_true(++tries <= 4);
            round.health = (health)random_below(&seed, 3);
            round.server_was_fresh = random_below(&seed, 2);
            round.target_drops = random_below(&seed, 2);
        } while (verdict_of(&past, round, (outcome)random_below(&seed, OUTCOME_COUNT)) == RETRY);
    }
}

static void assert_start(history *lead, start_facts start, unsigned verdict, size_t most_sites)
{
    start_ruling decided = rule_on_failed_start(lead, &start);
    assert_int_equal(decided.verdict, verdict);
    assert_int_equal(decided.most_sites, most_sites);
}

UNIT_TEST(a_failed_start_is_halved_down_to_its_site)
{
    history lead = {0};
    start_facts start = {.kind = OUTCOME_REFUSED_SETUP, .sites = 101, .has_setup = true};
    assert_start(&lead, start, START_AGAIN, 50);
    start.refused_sites = 21;
    assert_start(&lead, start, START_AGAIN, 40);
    start.refused_sites = 91;
    assert_start(&lead, start, START_AGAIN, 0);
    start = (start_facts){.kind = OUTCOME_REFUSED_SETUP, .sites = 1, .has_setup = true};
    assert_start(&lead, start, BLAME_SITE, 0);
    start.kind = OUTCOME_CRASHED;
    assert_start(&lead, start, START_AGAIN, 0);
    assert_start(&lead, start, BLAME_SITE, 0);
}

UNIT_TEST(a_start_that_no_case_can_have_spoiled_is_the_targets_fault)
{
    history lead = {0};
    start_facts start = {.kind = OUTCOME_REFUSED_SETUP, .sites = 1};
    assert_start(&lead, start, START_AGAIN, 0);
    assert_start(&lead, start, START_AGAIN, 0);
    assert_start(&lead, start, BLAME_TARGET, 0);
    start.has_setup = start.must_work = true;
    assert_start(&(history){0}, start, BLAME_TARGET, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_stands_unless_the_server_failed_soon_after),
        cmocka_unit_test(only_an_answer_from_a_healthy_server_stands_if_it_was_reused),
        cmocka_unit_test(a_close_must_repeat_beside_others_and_then_alone),
        cmocka_unit_test(a_target_that_drops_connections_must_close_three_times_alone),
        cmocka_unit_test(a_time_out_stands_only_when_all_beside_it_time_out_too),
        cmocka_unit_test(a_crash_is_blamed_after_two_on_fresh_servers),
        cmocka_unit_test(an_answer_excuses_a_close_but_not_a_crash),
        cmocka_unit_test(tries_alone_come_to_an_end_whatever_happens),
        cmocka_unit_test(a_failed_start_is_halved_down_to_its_site),
        cmocka_unit_test(a_start_that_no_case_can_have_spoiled_is_the_targets_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
