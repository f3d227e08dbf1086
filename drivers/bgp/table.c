/* Reads the routers' tables through the target's commands, or its processes that keep running. */
#include "as_path.h"
#include "exchange.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_QUERY_SECONDS = 60 };

/* A line is "PREFIX best PATH" or "PREFIX other PATH". */
static bool read_line(const state *run, table *found, const char *line)
{
    char rank[sizeof "other"];
    int path_start = 0;
    spelled word;
    prefix route, observed = run->lines->observed;
    as_path path;
    if (sscanf(line, "%49s %5s%n", word.text, rank, &path_start) != 2 ||
        !parse_prefix(word.text, &route) || parse_as_path(line + path_start, &path))
        return false;
    bool is_best = strcmp(rank, "best") == 0;
    if (!is_best && strcmp(rank, "other") != 0)
        return false;
    route = without_trailing_bits(route);
    found->has_beacon |= is_best && same_prefix(route, beacon(run, observed.start.family));
    if (is_probe_route(route)) {
        found->has_old_probe |= !is_own_probe(run, route);
        return true;
    }
    found->path_count++;
    if (is_best)
        add_text(&found->prefixes, text_bytes(prefix_text(route).text));
    if (same_prefix(route, observed)) {
        char *text = normal_path_text(&path);
        const char *kept = add_text(&found->paths, text_bytes(text));
        free(text);
        if (is_best)
            found->best_path = kept;
    }
    return true;
}

bool is_reachable(const state *run, node router)
{
    bool has_source = run->lines->r2_originates || run->sessions[R1_TO_R2].stage == UP ||
                      run->sessions[RIVAL_TO_R2].stage == UP;
    return has_source && (router == R2 || run->sessions[R2_TO_R3].stage == UP);
}

/* A slow query is no fault of a router that has just settled, so it must not end as `timeout`. */
void await_tables(state *run)
{
    if (run->query_seconds++ == MAX_QUERY_SECONDS)
        finish_inconclusive(run->exchange,
                            "the target's routes command did not end within a minute");
    host->restart_clock(run->exchange);
    host->set_timer(run->exchange, QUERY_TIMER, 1000000);
}

static void use_tables(state *run)
{
    host->cancel_timer(run->exchange, QUERY_TIMER);
    if (run->is_clean)
        observe_all(run);
    else
        check_cleanness(run);
}

bool has_routes_on_request(const state *run)
{
    return host->boolean(setting(run, "routes_on_request"), false);
}

static void ask_for_table(state *run, node router)
{
    const char *name = router == R2 ? "routes-r2" : "routes-r3";
    int channel = TABLE_CHANNEL(router);
    if (has_routes_on_request(run)) {
        host->connect(run->exchange, channel, name, CC_STREAM);
        host->send(run->exchange, channel, text_bytes(run->is_clean ? "after\n" : "before\n"));
    } else {
        host->run(run->exchange, channel, name, NULL);
    }
}

/* A router clears the routes of a lost session in its own time. So one that has no other source
 * is not asked, and counts as empty. */
void read_tables(state *run)
{
    await_tables(run);
    for (node router = R2; router <= R3; router++)
        if (!run->is_clean || is_reachable(run, router)) {
            ask_for_table(run, router);
            run->tables_awaited++;
        }
    if (run->tables_awaited == 0)
        use_tables(run);
}

size_t table_receive(state *run, node router, cc_bytes data)
{
    bool ends_with_empty_line = data.size > 0 && data.data[data.size - 1] == '\n' &&
                                (data.size == 1 || data.data[data.size - 2] == '\n');
    if (!has_routes_on_request(run) || !ends_with_empty_line)
        return 0;
    table_arrived(run, router, data);
    return data.size;
}

void table_arrived(state *run, node router, cc_bytes output)
{
    writer text = {0};
    put_bytes(&text, output);
    put_number(&text, 1, '\0');
    host->close(run->exchange, TABLE_CHANNEL(router));
    char *rest = (char *)text.data;
    table *found = &run->tables[router];
    bool readable = true;
    for (const char *line; readable && (line = strsep(&rest, "\n"));) {
        readable = !*line || read_line(run, found, line);
        if (!readable)
            host->note(run->exchange, "line", host->new_bytes(first_bytes(text_bytes(line), 200)));
    }
    writer_free(&text);
    if (!readable)
        finish_inconclusive(run->exchange,
                            "the target's routes command printed a line that is not a route");
    else if (!found->has_beacon)
        finish_inconclusive(
            run->exchange,
            "the target's routes command does not show the beacon, so it is not trusted");
    else if (--run->tables_awaited == 0)
        use_tables(run);
}

void table_clear(table *found)
{
    host->release(sorted_array(&found->paths));
    host->release(sorted_array(&found->prefixes));
    *found = (table){0};
}
