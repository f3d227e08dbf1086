#include "spec/references.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Where a reference points, if not at an RFC's number. */
enum { THIS_DOCUMENT = 0, OTHER_DOCUMENT = -1 };

enum { MAX_LABEL_SIZE = 40 };

/* "RFC 5322" or "RFC5322"; 0 for anything else. */
static long rfc_named_at(const char *text)
{
    if (!starts_with(text, "RFC"))
        return 0;
    text += 3 + (text[3] == ' ' || text[3] == '-');
    return isdigit((unsigned char)*text) ? strtol(text, NULL, 10) : 0;
}

/* An entry's own number follows its title, which may name other RFCs. */
static long rfc_in_entry(const char *start)
{
    const char *end = strstr(start, "\n\n");
    char *entry = format_text("%.*s", end ? (int)(end - start) : (int)strlen(start), start);
    for (char *c = entry; (c = strchr(c, '\n'));) {
        size_t gap = strspn(c, " \n");
        memmove(c + 1, c + gap, strlen(c + gap) + 1);
        *c = ' ';
    }
    const char *title_end = strrchr(entry, '"');
    long rfc = 0;
    for (const char *c = title_end ? title_end : entry; *c && !rfc; c++)
        rfc = rfc_named_at(c);
    free(entry);
    return rfc ? rfc : OTHER_DOCUMENT;
}

/* `label` points at the "[" of "[HTTP]" or "[4]". */
static long rfc_with_label(const spec *document, const char *label)
{
    size_t size = strcspn(label, "]") + 1;
    if (rfc_named_at(label + 1))
        return rfc_named_at(label + 1);
    if (size > MAX_LABEL_SIZE || !label[size - 1])
        return OTHER_DOCUMENT;
    for (size_t i = document->sections.count; i-- > 0;) {
        const spec_section *section = document->sections.items[i];
        if (!strcasestr(section->title, "references"))
            continue;
        for (const char *line = section->text; (line = strstr(line, "\n\n"));) {
            line += strspn(line, " \n");
            if (strncmp(line, label, size) == 0)
                return rfc_in_entry(line);
        }
    }
    return OTHER_DOCUMENT;
}

static long document_named_after(const spec *document, const char *text)
{
    text += *text == ',';
    if (!starts_with(text, " of ") && !starts_with(text, " in "))
        return THIS_DOCUMENT;
    text += 4;
    if (*text == '[')
        return rfc_with_label(document, text);
    if (rfc_named_at(text))
        return rfc_named_at(text);
    const char *after_word = text + strcspn(text, " ");
    if (isupper((unsigned char)*text) && starts_with(after_word, " ["))
        return rfc_with_label(document, after_word + 1);
    return starts_with(text, "that ") ? OTHER_DOCUMENT : THIS_DOCUMENT;
}

static long document_named_before(const spec *document, const char *sentence, const char *at)
{
    while (at > sentence && strchr(" ,(", at[-1]))
        at--;
    bool labelled = at > sentence && at[-1] == ']';
    while (at > sentence && (labelled ? *at != '[' : isdigit((unsigned char)at[-1])))
        at--;
    if (labelled)
        return rfc_with_label(document, at);
    for (int back = 3; back <= 4; back++)
        if (at - sentence >= back && rfc_named_at(at - back))
            return rfc_named_at(at - back);
    return THIS_DOCUMENT;
}

static size_t number_size(const char *text)
{
    bool lettered = isupper((unsigned char)text[0]) && !isalpha((unsigned char)text[1]);
    size_t size = lettered ? 1 : strspn(text, "0123456789");
    while (size && text[size] == '.' && isdigit((unsigned char)text[size + 1]))
        size += 1 + strspn(text + size + 1, "0123456789");
    return size;
}

static size_t prefix_size(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncasecmp(text, prefixes[i], strlen(prefixes[i])) == 0)
            return strlen(prefixes[i]);
    return 0;
}

/* Reads "4.1, 4.2 and 4.3", and returns its end. */
static const char *read_numbers(const char *text, list *numbers)
{
    static const char *const joints[] = {", and ", ", or ", ", ", " and ", " or ", " through "};
    const char *end = text;
    for (size_t size; (size = number_size(text));) {
        list_add(numbers, format_text("%.*s", (int)size, text));
        end = text + size;
        size_t joint = prefix_size(end, joints, COUNT_OF(joints));
        if (!joint)
            break;
        text = end + joint;
    }
    return end;
}

static void add_reference(json_t *references, const spec *document, long rfc, const char *number)
{
    bool is_own = rfc == THIS_DOCUMENT || rfc == (long)document->rfc;
    if (is_own ? !spec_section_numbered(document, number) : rfc == OTHER_DOCUMENT)
        return;
    json_t *cite = is_own ? spec_cite(document, number)
                          : json_pack("{sIss}", "rfc", (json_int_t)rfc, "section", number);
    bool known = false;
    for (size_t i = 0; i < json_array_size(references); i++)
        known = known || json_equal(json_array_get(references, i), cite);
    if (!known)
        json_array_append(references, cite);
    json_decref(cite);
}

json_t *sentence_references(const spec *document, const char *sentence)
{
    static const char *const words[] = {"section ", "sections ", "appendix ", "appendices "};
    json_t *references = json_array();
    for (const char *at = sentence; *at; at++) {
        size_t word = prefix_size(at, words, COUNT_OF(words));
        if (!word)
            continue;
        list numbers = {0};
        long rfc = document_named_after(document, read_numbers(at + word, &numbers));
        if (rfc == THIS_DOCUMENT)
            rfc = document_named_before(document, sentence, at);
        for (size_t i = 0; i < numbers.count; i++)
            add_reference(references, document, rfc, numbers.items[i]);
        list_free(&numbers, free);
    }
    return references;
}

long next_rfc_named(const spec *document, const char **at)
{
    while (**at) {
        const char *here = (*at)++;
        long rfc = *here == '[' ? rfc_with_label(document, here) : rfc_named_at(here);
        if (rfc > 0)
            return rfc;
    }
    return 0;
}
