#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(text), suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

bool texts_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void add_escaped_byte(buffer *out, unsigned char byte)
{
    if (byte == '\r' || byte == '\n' || byte == '\t')
        buffer_add_text(out, byte == '\r' ? "\\r" : byte == '\n' ? "\\n" : "\\t");
    else if (byte == '\\')
        buffer_add_text(out, "\\\\");
    else if (byte < ' ' || byte > '~')
        buffer_format(out, "\\x%02x", byte);
    else
        buffer_add(out, &byte, 1);
}

void add_escaped(buffer *out, const void *data, size_t size, size_t limit)
{
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++) {
        if (size > limit && size - limit > strlen("[99 more bytes]") && i == limit / 2) {
            buffer_format(out, "[%zu more bytes]", size - limit);
            i += size - limit;
        }
        add_escaped_byte(out, bytes[i]);
    }
}

/* Only for reading characters here: patterns and drivers must keep the byte-wise C locale. */
static locale_t utf8;

static void load_utf8(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* These reorder the text around them, so that it reads as what it is not. */
static bool sets_direction(wchar_t character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void add_printable(buffer *out, const char *text, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8);
    locale_t previous = uselocale(utf8);
    while (size) {
        size_t plain = 0;
        while (plain < size && text[plain] >= ' ' && text[plain] <= '~')
            plain++;
        if (plain) {
            buffer_add(out, text, plain);
            text += plain;
            size -= plain;
            continue;
        }
        wchar_t character = 0;
        size_t used = mbrtowc(&character, text, size, &(mbstate_t){0});
        if (used <= size && (iswprint((wint_t)character) || character == '\t') &&
            !sets_direction(character)) {
            buffer_add(out, text, used);
        } else {
            add_escaped_byte(out, (unsigned char)*text);
            used = 1;
        }
        text += used;
        size -= used;
    }
    uselocale(previous);
}

static void print_line(FILE *out, const char *text, size_t size)
{
    buffer safe = {0};
    add_printable(&safe, text, size);
    fputs(buffer_text(&safe), out);
    buffer_free(&safe);
}

void print_safely(FILE *out, const char *text)
{
    print_line(out, text, strlen(text));
}

void print_lines(FILE *out, const char *indent, const char *text, size_t size)
{
    while (size) {
        const char *newline = memchr(text, '\n', size);
        size_t length = newline ? (size_t)(newline - text) : size;
        fputs(indent, out);
        print_line(out, text, length);
        fputc('\n', out);
        length += newline != NULL;
        text += length;
        size -= length;
    }
}

void add_shell_word(buffer *out, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=@+,";
    if (*text && text[strspn(text, plain)] == '\0') {
        buffer_add_text(out, text);
        return;
    }
    buffer_add_text(out, "'");
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add_text(out, "'\\''");
        else
            buffer_add(out, text, 1);
    }
    buffer_add_text(out, "'");
}

const char *last_lines(const char *text, size_t count)
{
    const char *start = text + strlen(text);
    if (start > text)
        start--;
    while (start > text && (start[-1] != '\n' || --count > 0))
        start--;
    return start;
}

static bool is_mid_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

void shorten_text(buffer *text, size_t limit)
{
    if (text->size <= limit)
        return;
    size_t head = limit / 2, tail = text->size - limit / 2;
    while (head && is_mid_character(text->data[head]))
        head--;
    while (is_mid_character(text->data[tail]))
        tail++;
    buffer shorter = {0};
    buffer_add(&shorter, text->data, head);
    buffer_format(&shorter, " [%zu bytes left out] ", tail - head);
    buffer_add(&shorter, text->data + tail, text->size - tail);
    buffer_free(text);
    *text = shorter;
}

/* A few odd bytes are what a case is often about, and read best among their text. */
bool is_text(const buffer *bytes)
{
    size_t odd = 0;
    for (size_t i = 0; i < bytes->size; i++)
        odd += !isprint((unsigned char)bytes->data[i]) && !isspace((unsigned char)bytes->data[i]);
    return odd * 5 <= bytes->size;
}
