/* What a server prints: the end of it is kept, and each line is read for the target's patterns. */
#ifndef TARGET_SERVER_LOG_H
#define TARGET_SERVER_LOG_H

#include "target/layout.h"

#include <regex.h>

typedef struct {
    regex_t compiled;
    bool given;
} log_pattern;

typedef struct {
    layout *layout;
    buffer tail;
    size_t total_size;
    bool starting; /* only then can a site be refused */
    log_pattern refused, loaded, crashed, gives_up, sanitizer;
    size_t refused_sites, settled_sites;
    bool saw_unnamed_refusal, saw_crash, saw_giving_up;
    bool saw_sanitizer_report; /* what follows one would only push it out of sight */
} server_log;

/* One process's output. */
typedef struct {
    int fd; /* -1 after its end */
    buffer partial_line;
    log_pattern ready; /* given until it has matched */
} log_source;

void log_pattern_set(log_pattern *pattern, const char *text_or_null);

void server_log_open(server_log *log, layout *made);
/* Reads what is waiting. False once the source has ended. */
bool server_log_read(server_log *log, log_source *source);
/* Adds a line of our own. */
void server_log_remark(server_log *log, const char *line);
void server_log_close(server_log *log);
void log_source_close(log_source *source);

#endif
