#include "target/server_log.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { KEPT_SIZE = 64 << 10, MAX_LINE_SIZE = 8 << 10, READ_SIZE = 64 << 10, REFUSAL_LINES = 4 };

/* The line that ends a report, or UndefinedBehaviorSanitizer's only one. */
#define SANITIZER_REPORT "SUMMARY: [A-Za-z]+Sanitizer: |:[0-9]+:[0-9]+: runtime error: "

void log_pattern_set(log_pattern *pattern, const char *text_or_null)
{
    if (pattern->given)
        regfree(&pattern->compiled);
    pattern->given =
        text_or_null && regcomp(&pattern->compiled, text_or_null, REG_EXTENDED | REG_NOSUB) == 0;
}

static bool matches(const log_pattern *pattern, const char *line)
{
    return pattern->given && regexec(&pattern->compiled, line, 0, NULL, 0) == 0;
}

void server_log_open(server_log *log, layout *made)
{
    *log = (server_log){.layout = made, .starting = true};
    const json_t *patterns = json_object_get(made->box->target->description, "log");
    log_pattern_set(&log->refused, json_text_at(patterns, "refused", NULL));
    log_pattern_set(&log->loaded, json_text_at(patterns, "loaded", NULL));
    log_pattern_set(&log->gives_up, json_text_at(patterns, "gives_up", NULL));
    log_pattern_set(&log->crashed, json_text_at(patterns, "crashed", NULL));
    if (made->box->target->kind == TARGET_HOST)
        log_pattern_set(&log->sanitizer, SANITIZER_REPORT);
}

/* The one site that a line names; NULL if it names none, or several. */
static site *site_named_by(const server_log *log, const char *line)
{
    site *named = NULL;
    for (size_t i = 0; i < log->layout->site_count; i++) {
        if (log->layout->site_count > 1 && !strstr(line, log->layout->sites[i].name))
            continue;
        if (named)
            return NULL;
        named = &log->layout->sites[i];
    }
    return named;
}

/* The line that says "refused" seldom says why; those just before it that name the site do. */
static char *words_of_refusal(const server_log *log, const site *refused, const char *verdict)
{
    const char *tail = buffer_text(&log->tail), *end = strstr(tail, verdict);
    buffer words = {0};
    for (const char *at = tail; end && (at = strstr(at, refused->name)) && at < end;) {
        const char *newline = memrchr(tail, '\n', (size_t)(at - tail));
        const char *start = newline ? newline + 1 : tail;
        at += strcspn(at, "\n");
        buffer_format(&words, "%.*s\n", (int)(at - start), start);
        at += *at != '\0';
    }
    buffer_add_text(&words, verdict);
    char *kept = copy_text(last_lines(words.data, REFUSAL_LINES));
    buffer_free(&words);
    return kept;
}

static void settle_site(server_log *log, const char *line, bool refused)
{
    site *named = site_named_by(log, line);
    log->saw_unnamed_refusal |= refused && !named;
    if (!named || named->refusal || (named->loaded && !refused))
        return;
    log->settled_sites += !named->loaded;
    log->refused_sites += refused;
    named->loaded = !refused;
    named->refusal = refused ? words_of_refusal(log, named, line) : NULL;
}

static void read_line(server_log *log, log_source *source)
{
    const char *line = buffer_text(&source->partial_line);
    log->saw_sanitizer_report |= matches(&log->sanitizer, line);
    log->saw_giving_up |= matches(&log->gives_up, line);
    log->saw_crash |= log->saw_sanitizer_report || matches(&log->crashed, line);
    if (matches(&source->ready, line))
        log_pattern_set(&source->ready, NULL);
    if (log->starting && matches(&log->refused, line))
        settle_site(log, line, true);
    else if (log->starting && matches(&log->loaded, line))
        settle_site(log, line, false);
    buffer_resize(&source->partial_line, 0);
}

static void keep(server_log *log, const char *text, size_t size)
{
    buffer_add(&log->tail, text, size);
    log->total_size += size;
    if (log->tail.size > (size_t)2 * KEPT_SIZE)
        buffer_drop_front(&log->tail, log->tail.size - KEPT_SIZE);
}

bool server_log_read(server_log *log, log_source *source)
{
    char text[READ_SIZE];
    ssize_t size = source->fd < 0 ? 0 : read(source->fd, text, sizeof text);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return true;
    if (size <= 0) {
        read_line(log, source);
        return false;
    }
    char *end = text + size;
    for (char *nul = text; (nul = memchr(nul, '\0', (size_t)(end - nul)));)
        *nul = ' ';
    for (const char *line = text; line < end && !log->saw_sanitizer_report;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        keep(log, line, (size_t)((newline ? newline + 1 : end) - line));
        buffer_add(&source->partial_line, line, (size_t)((newline ? newline : end) - line));
        if (newline || source->partial_line.size > MAX_LINE_SIZE)
            read_line(log, source);
        line = newline ? newline + 1 : end;
    }
    return true;
}

void server_log_remark(server_log *log, const char *line)
{
    if (log->tail.size && log->tail.data[log->tail.size - 1] != '\n')
        keep(log, "\n", 1);
    keep(log, line, strlen(line));
    keep(log, "\n", 1);
}

void server_log_close(server_log *log)
{
    log_pattern_set(&log->refused, NULL);
    log_pattern_set(&log->loaded, NULL);
    log_pattern_set(&log->crashed, NULL);
    log_pattern_set(&log->gives_up, NULL);
    log_pattern_set(&log->sanitizer, NULL);
    buffer_free(&log->tail);
}

void log_source_close(log_source *source)
{
    if (source->fd >= 0)
        close(source->fd);
    source->fd = -1;
    log_pattern_set(&source->ready, NULL);
    buffer_free(&source->partial_line);
}
