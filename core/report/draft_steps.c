#include "report/draft_text.h"

#include "agent/message.h"
#include "base/text.h"
#include "case/test_case.h"
#include "report/markdown.h"
#include "report/recipe.h"
#include "report/transcript.h"
#include "run/pair_files.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void add_server(buffer *out, const draft *parts, recipe *server)
{
    *server = (recipe){0};
    if (!parts->plan || !parts->described) {
        buffer_format(out, "The server's set-up is left out: its %s was not at hand.\n\n",
                      parts->plan ? "description" : "driver");
        return;
    }
    char *folder = format_text("/tmp/%s-%s", json_text_at(parts->found, "id", ""),
                               parts->described->engine_name);
    failure why;
    buffer text = {0};
    if (recipe_make(server, parts->described, parts->plan, folder, &why)) {
        markdown_take_block(out,
                            server->changes_the_machine
                                ? "Start the server, as root in a container or a machine that you "
                                  "can throw away, since this changes more than its own folder:"
                                : "Start the server:",
                            "sh", &server->script, SIZE_MAX);
        markdown_take_paragraph(out, "That folder also needs: ", &server->missing);
        markdown_take_block(out, "The test also runs:", "text", &server->commands, MAX_BLOCK_SIZE);
    } else {
        buffer_add_text(&text, why.message);
        markdown_take_paragraph(out, "The server's set-up is left out. In a template, ", &text);
    }
    free(folder);
}

/* A driver's lines that play that part themselves take its port from ROLE_PORT. */
static void add_listener(buffer *out, const recipe *server, const char *exchange)
{
    if (!server->awaited)
        return;
    char *variable = format_text("%s_PORT", server->awaited->name);
    for (char *c = variable; *c; c++)
        *c = (char)(isalnum((unsigned char)*c) ? toupper((unsigned char)*c) : '_');
    buffer text = {0};
    bool is_played = strstr(exchange, variable);
    if (is_played)
        buffer_format(&text, "%s=%u\n", variable, server->awaited_port);
    else
        buffer_format(&text, "nc -dlk %s %u &\n", server->listening.host, server->awaited_port);
    markdown_take_block(
        out,
        is_played ? "The server connects onward to this port:"
                  : "Listen where the server connects onward, to see what it sends there:",
        "sh", &text, SIZE_MAX);
    free(variable);
}

/* One with other files would need a server of its own. */
static void add_ordinary_exchange(buffer *out, const draft *parts, listening_place listening)
{
    cc_plan *plan = parts->ordinary_plan;
    if (!plan || !parts->plan ||
        memcmp(&plan->setup.identity, &parts->plan->setup.identity, sizeof(digest)) != 0)
        return;
    const json_t *answer =
        side_answer(json_object_get(parts->pair, "ordinary"), parts->target_name);
    buffer text = {0};
    if (reproduction_add_exchange(&text, plan, json_object_get(answer, "transcript"), listening))
        markdown_take_block(out, "This is the ordinary case, which works:", "sh", &text, SIZE_MAX);
}

static void add_our_commands(buffer *out, const draft *parts)
{
    const json_t *faulty = json_object_get(json_object_get(parts->pair, "faulty"), "case");
    json_t *alone =
        json_pack("{ss sO*}", "test_id", "fault", "driver", json_object_get(faulty, "driver"));
    json_object_update_new(alone, case_input(faulty));
    buffer file = {0}, text = {0};
    const char *key;
    json_t *value;
    json_object_foreach (alone, key, value) {
        json_t *name = json_string(key);
        buffer_add_text(&file, file.size ? ",\n " : "{");
        json_add(&file, name);
        buffer_add_text(&file, ": ");
        json_add(&file, value);
        json_decref(name);
    }
    buffer_add_text(&file, "}\n");
    reproduction_add_entry(&text, &(site_entry){ENTRY_FILE, "fault.json", file.data, file.size});
    buffer_add_text(&text, "cornercase run fault.json --out fault --target ");
    add_shell_word(&text, parts->target_name);
    buffer_add_text(&text, "\ncornercase replay fault fault --pcap fault.pcap\n");
    markdown_take_block(out,
                        "No stock tool can repeat this exchange. CornerCase does, on a server that "
                        "it starts as above, and saves a packet capture:",
                        "sh", &text, SIZE_MAX);
    buffer_free(&file);
    json_decref(alone);
}

static void add_build(buffer *out, const target *described)
{
    json_t *files = recipe_build_files(described), *content;
    const char *name;
    if (json_object_size(files))
        buffer_add_text(out, "## How the tested server was built\n\n"
                             "`$BASE` is a bare Debian. Commands such as `debian-install` only "
                             "call the package manager that they name.\n\n");
    json_object_foreach (files, name, content) {
        markdown_add_code(out, name);
        buffer_add_text(out, ":\n\n");
        markdown_add_block(out, "text", json_string_value(content));
    }
    json_decref(files);
}

/* The command that the lines give $HOST to, or NULL. To free(). */
static char *client_in(const char *lines)
{
    const char *start = NULL;
    for (const char *at = lines; (at = strstr(at, "$HOST")); at++)
        start = at;
    if (!start)
        return NULL;
    while (start > lines && !strchr("|\n", start[-1]))
        start--;
    start += strspn(start, " ");
    return format_text("%.*s", (int)strcspn(start, " \n"), start);
}

static void add_needs(buffer *out, const draft *parts, const char *client)
{
    const run_target *tested = record_target(&parts->facts->run->record, parts->target_name);
    buffer_add_text(out, "These steps install nothing. You need ");
    markdown_add_text(out, parts->target_name);
    if (tested && tested->version) {
        buffer_add_text(out, " ");
        markdown_add_text(out, tested->version);
    }
    buffer_add_text(out, client ? ", a POSIX shell and " : " and a POSIX shell");
    if (client)
        markdown_add_code(out, client);
    buffer_add_text(out, client && strcmp(client, "nc") == 0 ? " (OpenBSD's).\n\n" : ".\n\n");
}

/* Gives the program with which they talk to the server, or NULL. To free(). */
static char *add_blocks(buffer *out, const draft *parts)
{
    buffer text = {0};
    char *client;
    if (parts->plan)
        reproduction_add_setup(&text, parts->plan);
    markdown_take_block(out, "Make the files that the server is to load:", "sh", &text, SIZE_MAX);
    recipe server;
    add_server(out, parts, &server);
    if (reproduction_add_exchange(&text, parts->plan, parts->transcript, server.listening)) {
        client = client_in(text.data);
        add_listener(out, &server, text.data);
        add_ordinary_exchange(out, parts, server.listening);
        markdown_take_block(out,
                            "Once the server is up, this shows the fault. For a test server of "
                            "your own, set `HOST` and `PORT` first.",
                            "sh", &text, SIZE_MAX);
    } else {
        client = copy_text("cornercase");
        add_our_commands(out, parts);
    }
    recipe_free(&server);
    return client;
}

void draft_add_steps(buffer *out, const draft *parts)
{
    buffer blocks = {0}, text = {0};
    char *client = add_blocks(&blocks, parts);
    buffer_add_text(out, "## Reproduction\n\n");
    add_needs(out, parts, client);
    buffer_add(out, blocks.data, blocks.size);
    buffer_free(&blocks);
    free(client);
    transcript_add_lines(&text, parts->transcript, false);
    markdown_take_block(out, "The exchange as recorded (`>` sent, `<` received):", "text", &text,
                        MAX_BLOCK_SIZE);
    if (parts->described)
        add_build(out, parts->described);
}
