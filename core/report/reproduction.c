#include "report/reproduction.h"

#include "agent/message.h"
#include "base/bytes.h"
#include "base/text.h"
#include "report/transcript.h"

#include <stdlib.h>
#include <string.h>

enum { LONG_RUN = 100, LONGEST_LINE = 400 };
enum { SLOW_REPLY_US = 200000, IDLE_SECONDS = 2, LONGEST_WAIT_SECONDS = 3600 };

static bool is_printable(unsigned char byte)
{
    return byte >= ' ' && byte <= '~';
}

/* As it stands between single quotes, for printf or tr. */
static void add_quoted_byte(buffer *out, unsigned char byte)
{
    if (byte == '\r' || byte == '\n' || byte == '\t')
        buffer_add_text(out, byte == '\r' ? "\\r" : byte == '\n' ? "\\n" : "\\t");
    else if (!is_printable(byte) || strchr("'\\%", byte))
        buffer_format(out, "\\%03o", byte);
    else
        buffer_add(out, &byte, 1);
}

static void add_printf(buffer *out, const char *data, size_t size)
{
    buffer_add_text(out, size && *data == '-' ? "printf -- '" : "printf '");
    for (size_t i = 0; i < size; i++)
        add_quoted_byte(out, (unsigned char)data[i]);
    buffer_add_text(out, "'");
}

static size_t run_length(const char *data, size_t size)
{
    size_t length = 1;
    while (length < size && data[length] == *data)
        length++;
    return length;
}

/* Commands that write the bytes. A long run of one byte is given by its count. */
static void add_writers(buffer *out, const char *data, size_t size)
{
    const char *separator = "";
    size_t written = 0;
    for (size_t at = 0, length; at < size; at += length) {
        length = run_length(data + at, size - at);
        if (length < LONG_RUN)
            continue;
        if (at > written) {
            buffer_add_text(out, separator);
            add_printf(out, data + written, at - written);
            separator = "; ";
        }
        buffer_format(out, "%sprintf '%%0%zud' 0 | tr 0 '", separator, length);
        add_quoted_byte(out, (unsigned char)data[at]);
        buffer_add_text(out, "'");
        separator = "; ";
        written = at + length;
    }
    if (written < size || !size) {
        buffer_add_text(out, separator);
        add_printf(out, data + written, size - written);
    }
}

static void add_path(buffer *out, const char *prefix, const char *path, size_t size)
{
    char *whole = format_text("%s%.*s", prefix, (int)size, path);
    size_t length = strlen(whole), printable = 0;
    while (printable < length && is_printable((unsigned char)whole[printable]))
        printable++;
    if (printable == length) {
        add_shell_word(out, whole);
    } else {
        /* A substitution drops the newlines at its end, so those are written as they are. */
        size_t kept = length;
        while (kept && whole[kept - 1] == '\n')
            kept--;
        buffer_add_text(out, "\"$(");
        add_printf(out, whole, kept);
        buffer_format(out, ")%s\"", whole + kept);
    }
    free(whole);
}

/* Whether a here-document holds the text as it is, and a reader sees all of it. */
static bool suits_document(const site_entry *file)
{
    const char *text = file->content;
    for (size_t i = 0, column = 0; i < file->size; i++) {
        column = text[i] == '\n' ? 0 : column + 1;
        if (column > LONGEST_LINE ||
            (text[i] != '\n' && text[i] != '\t' && !is_printable((unsigned char)text[i])))
            return false;
    }
    return file->size && text[file->size - 1] == '\n';
}

static void add_document(buffer *out, const site_entry *file)
{
    buffer mark = {0};
    buffer_add_text(&mark, "EOF");
    while (memmem(file->content, file->size, mark.data, mark.size))
        buffer_add_text(&mark, "_");
    buffer_format(out, " <<'%s'\n%.*s%s", mark.data, (int)file->size, file->content, mark.data);
    buffer_free(&mark);
}

static void add_file_content(buffer *out, const site_entry *file)
{
    const char *newline = file->size ? memchr(file->content, '\n', file->size - 1) : NULL;
    buffer_add_text(out, "{");
    for (size_t at = 0, length; at < file->size; at += length) {
        const char *end = memchr(file->content + at, '\n', file->size - at);
        length = end ? (size_t)(end - file->content) + 1 - at : file->size - at;
        buffer_add_text(out, newline ? "\n  " : " ");
        add_writers(out, file->content + at, length);
    }
    buffer_add_text(out, newline ? "\n} > " : file->size ? "; } > " : " :; } > ");
}

void reproduction_add_entry(buffer *out, const site_entry *entry)
{
    const char *prefix = *entry->path == '/' ? "" : "./";
    bool is_folder = strcmp(entry->kind, ENTRY_DIRECTORY) == 0;
    size_t size = strlen(entry->path);
    const char *folder_end = is_folder ? entry->path + size : strrchr(entry->path, '/');
    if (folder_end && (is_folder || folder_end > entry->path)) {
        buffer_add_text(out, "mkdir -p ");
        add_path(out, prefix, entry->path, (size_t)(folder_end - entry->path));
        buffer_add_text(out, "\n");
    }
    if (is_folder)
        return;
    bool is_link = strcmp(entry->kind, ENTRY_SYMLINK) == 0;
    bool is_document = !is_link && suits_document(entry);
    if (is_link) {
        buffer_add_text(out, "ln -s -- ");
        add_path(out, "", entry->content, entry->size);
        buffer_add_text(out, " ");
    } else if (is_document) {
        buffer_add_text(out, "cat > ");
    } else {
        add_file_content(out, entry);
    }
    add_path(out, prefix, entry->path, size);
    if (is_document)
        add_document(out, entry);
    buffer_add_text(out, "\n");
}

void reproduction_add_setup(buffer *out, const cc_plan *plan)
{
    if (!plan->setup.entries.count)
        return;
    /* The folder must be new: a case chooses the names, and could overwrite the reader's files. */
    buffer_add_text(out, "mkdir site && (\ncd site || exit\n");
    for (size_t i = 0; i < plan->setup.entries.count; i++)
        reproduction_add_entry(out, plan->setup.entries.items[i]);
    /* A case may ask about a file's date. */
    buffer_add_text(out, "TZ=UTC0 find . ! -type l -exec touch -t 202001010000 {} +\n)\n");
}

static bool is_event(const json_t *entry, const char *name)
{
    return strcmp(json_text_at(entry, "event", ""), name) == 0;
}

/* One connection to an address, whole, and with nothing that only the driver could read. */
static bool netcat_can_repeat(const json_t *transcript)
{
    const json_t *first = json_array_get(transcript, 0);
    size_t i;
    json_t *entry;
    json_array_foreach (transcript, i, entry)
        if (json_object_get(entry, "cut") || is_event(entry, "explained") ||
            is_event(entry, "tls") || (i > 0 && json_object_get(entry, "transport")))
            return false;
    return is_event(first, "connect") && json_object_get(first, "port");
}

typedef struct {
    buffer lines;
    buffer received;
    bool datagrams, half_closes, awaits_reply;
    json_int_t last_sent_us, last_received_us, longest_wait;
} dialogue;

/* A server may drop what comes ahead of its reply, or a client that speaks out of turn. */
static void add_pause(dialogue *self)
{
    json_int_t slow = self->last_received_us - self->last_sent_us;
    json_int_t seconds = slow < SLOW_REPLY_US ? 0 : slow / 1000000 + 1;
    seconds = seconds < LONGEST_WAIT_SECONDS ? seconds : LONGEST_WAIT_SECONDS;
    self->longest_wait = seconds > self->longest_wait ? seconds : self->longest_wait;
    if (seconds)
        buffer_format(&self->lines, "sleep %lld; ", seconds);
    buffer_add_text(&self->lines, "sleep \"$PAUSE\"");
    self->awaits_reply = false;
}

static void add_sent(dialogue *self, const buffer *bytes)
{
    buffer_add_text(&self->lines, "  ");
    if (self->awaits_reply || self->datagrams) {
        add_pause(self);
        buffer_add_text(&self->lines, "; ");
    }
    buffer_add_text(&self->lines, self->datagrams ? "{ " : "");
    add_writers(&self->lines, buffer_text(bytes), bytes->size);
    /* nc makes a datagram of each piece that it reads, so dd joins them. */
    buffer_add_text(&self->lines, self->datagrams ? "; } | dd obs=65535 2>/dev/null\n" : "\n");
}

static void follow(dialogue *self, const json_t *entry)
{
    buffer bytes = {0};
    failure absent;
    json_int_t at = json_integer_at(entry, "at_us", 0);
    at = at > 0 ? at : 0;
    if (is_event(entry, "sent") && bytes_add(&bytes, json_object_get(entry, "bytes"), &absent)) {
        add_sent(self, &bytes);
        self->last_sent_us = at;
    } else if (is_event(entry, "received") &&
               bytes_add(&self->received, json_object_get(entry, "bytes"), &absent)) {
        self->awaits_reply = true;
        self->last_received_us = at;
    }
    self->half_closes |= is_event(entry, "half-closed");
    buffer_free(&bytes);
}

static void add_netcat(buffer *out, const json_t *transcript)
{
    const char *transport = json_text_at(json_array_get(transcript, 0), "transport", "");
    dialogue self = {.datagrams = strcmp(transport, "datagram") == 0};
    for (size_t i = 0; i < json_array_size(transcript); i++)
        follow(&self, json_array_get(transcript, i));
    buffer_add_text(&self.lines, "  ");
    add_pause(&self);
    /* nc gives up on an idle connection, so it must outwait the pauses. */
    buffer_format(
        out, "{\n%s\n} | nc%s -w $((${PAUSE%%.*} + %lld)) \"$HOST\" \"$PORT\"%s\n", self.lines.data,
        self.datagrams     ? " -u"
        : self.half_closes ? " -N"
                           : "",
        IDLE_SECONDS + self.longest_wait, is_text(&self.received) ? "" : " | od -An -v -tx1");
    buffer_free(&self.lines);
    buffer_free(&self.received);
}

bool reproduction_add_exchange(buffer *out, cc_plan *plan, const json_t *transcript,
                               listening_place usual)
{
    const cc_driver *calls = plan ? &plan->driver->calls : NULL;
    cc_bytes own = plan ? plan_reproduce(plan) : (cc_bytes){0};
    if (!own.size && !netcat_can_repeat(transcript))
        return false;
    buffer_format(out, ": \"${HOST:=%s}\" ", text_or(usual.host, "127.0.0.1"));
    if (usual.port || (calls && calls->usual_port))
        buffer_format(out, "\"${PORT:=%u}\"", usual.port ? usual.port : calls->usual_port);
    else
        buffer_add_text(out, "\"${PORT:?}\"");
    buffer_add_text(out, own.size ? "\n" : " \"${PAUSE:=0.5}\"\n");
    if (own.size)
        buffer_add(out, own.data, own.size);
    else
        add_netcat(out, transcript);
    return true;
}

cc_plan *plan_if_possible(const list *drivers, json_t *test_case)
{
    failure unusable;
    const driver *owner = driver_named(drivers, json_text_at(test_case, "driver", ""), &unusable);
    return owner && case_validate(owner, test_case, &unusable)
               ? plan_make(owner, test_case, NULL, &unusable)
               : NULL;
}

json_t *reproduction_of(const list *drivers, json_t *test_case, const json_t *transcript)
{
    cc_plan *plan = plan_if_possible(drivers, test_case);
    if (!plan)
        return NULL;
    buffer setup = {0}, exchange = {0};
    json_t *lines = NULL;
    if (reproduction_add_exchange(&exchange, plan, transcript, (listening_place){0})) {
        reproduction_add_setup(&setup, plan);
        lines = json_pack("{so so*}", "exchange", text_to_json(exchange.data), "setup",
                          setup.size ? text_to_json(setup.data) : NULL);
    }
    buffer_free(&setup);
    buffer_free(&exchange);
    plan_free(plan);
    return lines;
}
