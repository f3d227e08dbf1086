#include "request.h"

#include "answer.h"

#include <ctype.h>
#include <string.h>

static bool is_given(const cc_value *value)
{
    return value && host->kind(value) != CC_NULL;
}

static cc_bytes bytes_or(cc_plan *plan, const cc_value *object, const char *key,
                         const char *fallback)
{
    const cc_value *value = host->member(object, key);
    return is_given(value) ? host->bytes(plan, value) : text_bytes(fallback);
}

static cc_bytes from_uri(cc_plan *plan, const cc_value *uri)
{
    cc_bytes parts[] = {text_bytes("GET "),
                        bytes_or(plan, uri, "path", ""),
                        text_bytes(is_given(host->member(uri, "query")) ? "?" : ""),
                        bytes_or(plan, uri, "query", ""),
                        text_bytes(" HTTP/1.1\r\nHost: "),
                        bytes_or(plan, uri, "authority", ""),
                        text_bytes("\r\n\r\n")};
    return host->join(plan, parts, COUNT(parts));
}

static cc_bytes from_target(cc_plan *plan, const cc_value *test_case)
{
    const cc_value *headers = host->member(test_case, "headers");
    size_t count = host->length(headers);
    cc_bytes *parts = host->allocate(plan, (7 + 4 * count) * sizeof *parts), *next = parts;
    *next++ = bytes_or(plan, test_case, "method", "GET");
    *next++ = text_bytes(" ");
    *next++ = bytes_or(plan, test_case, "target", "");
    *next++ = text_bytes(" ");
    *next++ = bytes_or(plan, test_case, "version", "HTTP/1.1");
    for (size_t i = 0; i < count; i++) {
        *next++ = text_bytes("\r\n");
        *next++ = host->bytes(plan, host->element(host->element(headers, i), 0));
        *next++ = text_bytes(": ");
        *next++ = host->bytes(plan, host->element(host->element(headers, i), 1));
    }
    *next++ = text_bytes("\r\n\r\n");
    *next++ = bytes_or(plan, test_case, "body", "");
    return host->join(plan, parts, (size_t)(next - parts));
}

static void check_form(cc_plan *plan, const cc_value *test_case)
{
    static const char *const forms[] = {"uri", "target", "raw"};
    static const char *const target_keys[] = {"method", "version", "headers", "body"};
    size_t given = 0;
    for (size_t i = 0; i < COUNT(forms); i++)
        if (host->member(test_case, forms[i]) && ++given > 1)
            host->reject(plan, forms[i], "give only one of uri, target and raw");
    if (given == 0)
        host->reject(plan, "uri", "a case needs one of uri, target and raw");
    for (size_t i = 0; i < COUNT(target_keys); i++)
        if (host->member(test_case, target_keys[i]) && !host->member(test_case, "target"))
            host->reject(plan, target_keys[i], "this key goes only with target");
}

/* With no `content`, the file holds its own path. */
static void add_file(cc_plan *plan, const char *key, cc_bytes path, const cc_value *content,
                     request *prepared)
{
    served_file *file = &prepared->files[prepared->file_count++];
    file->path = host->join(plan, (cc_bytes[]){text_bytes("/"), path}, 2);
    file->content = content ? host->bytes(plan, content) : file->path;
    if (file->content.size > prepared->largest_file)
        prepared->largest_file = file->content.size;
    host->setup_file(plan, key, path, file->content);
}

static void set_up_files(cc_plan *plan, const cc_value *filesystem, request *prepared)
{
    const cc_value *directories = host->member(filesystem, "directories");
    for (size_t i = 0; i < host->length(directories); i++)
        host->setup_directory(plan, "filesystem.directories",
                              host->bytes(plan, host->element(directories, i)));

    const cc_value *files = host->member(filesystem, "files");
    const cc_value *contents = host->member(filesystem, "contents");
    size_t count = host->length(files);
    for (const char *path = NULL; (path = host->next_key(contents, path));)
        count++;
    prepared->files = host->allocate(plan, count * sizeof(served_file));
    for (size_t i = 0; i < host->length(files); i++)
        add_file(plan, "filesystem.files", host->bytes(plan, host->element(files, i)), NULL,
                 prepared);
    for (const char *path = NULL; (path = host->next_key(contents, path));)
        add_file(plan, "filesystem.contents", text_bytes(path), host->member(contents, path),
                 prepared);

    const cc_value *links = host->member(filesystem, "symlinks");
    for (const char *link = NULL; (link = host->next_key(links, link));)
        host->setup_symlink(plan, "filesystem.symlinks", text_bytes(link),
                            host->bytes(plan, host->member(links, link)));
}

static bool has_method(cc_bytes wire, const char *method)
{
    const char *start = (const char *)wire.data + strspn((const char *)wire.data, "\r\n \t\v\f");
    size_t size = strlen(method);
    return strncmp(start, method, size) == 0 && strspn(start + size, " \t\v\f") > 0;
}

/* Only CRLF ends its lines, each but the first begins with a letter, and an empty one comes last.
 */
static bool is_one_plain_head(cc_bytes wire)
{
    for (cc_bytes rest = wire; rest.size && isalpha(rest.data[0]);) {
        size_t size = span_until(rest, "\r\n");
        if (memchr(rest.data, 0, size) ||
            !same_bytes(first_bytes(rest_from(rest, size), 2), LITERAL("\r\n")))
            return false;
        rest = rest_from(rest, size + 2);
        if (same_bytes(rest, LITERAL("\r\n")))
            return true;
    }
    return false;
}

static bool is_plain_path(cc_bytes path)
{
    for (size_t i = 0; i < path.size; i++)
        if (!isalnum(path.data[i]) && !strchr("/.-_", path.data[i]))
            return false;
    return true;
}

static void study_head(request *prepared)
{
    prepared->may_ask_range = prepared->may_ask_ranges = true;
    reader in = read_from(prepared->wire);
    cc_bytes line = take_line(&in), after_method = rest_from(line, span_until(line, " ") + 1);
    cc_bytes target = first_bytes(after_method, span_until(after_method, " \t"));
    cc_bytes version = rest_from(after_method, target.size);
    bool is_old = same_bytes(version, LITERAL(" HTTP/1.0"));
    if (!is_one_plain_head(prepared->wire) ||
        !(is_old || same_bytes(version, LITERAL(" HTTP/1.1"))))
        return;
    prepared->is_lone = true;
    prepared->is_version_1_0 = is_old;
    size_t ranges = 0;
    for (field_line field; take_field_line(&in, &field);) {
        cc_bytes name = first_bytes(field.name, span_until(field.name, " \t"));
        /* Our close would cut short the content that it announces, and draw a second answer. */
        prepared->is_lone &= !same_but_for_case(name, LITERAL("content-length")) &&
                             !same_but_for_case(name, LITERAL("transfer-encoding"));
        if (same_but_for_case(name, LITERAL("range")) ||
            same_but_for_case(name, LITERAL("request-range")))
            ranges += span_until(field.value, ",") < field.value.size ? 2 : 1;
    }
    prepared->may_ask_range = ranges > 0;
    prepared->may_ask_ranges = ranges != 1;
    cc_bytes path = first_bytes(target, span_until(target, "?"));
    for (size_t i = 0; i < prepared->file_count && !prepared->named; i++)
        if (same_bytes(prepared->files[i].path, path) && is_plain_path(path))
            prepared->named = &prepared->files[i];
}

const void *request_prepare(cc_plan *plan, const cc_value *test_case)
{
    check_form(plan, test_case);
    request *prepared = host->allocate(plan, sizeof *prepared);
    const cc_value *uri = host->member(test_case, "uri"), *raw = host->member(test_case, "raw");
    prepared->wire = uri   ? from_uri(plan, uri)
                     : raw ? host->bytes(plan, raw)
                           : from_target(plan, test_case);
    prepared->half_close = host->boolean(host->member(test_case, "half_close"), false);
    prepared->is_get = has_method(prepared->wire, "GET");
    prepared->is_head = has_method(prepared->wire, "HEAD");
    prepared->is_connect = has_method(prepared->wire, "CONNECT");
    set_up_files(plan, host->member(test_case, "filesystem"), prepared);
    study_head(prepared);
    return prepared;
}
