#include "spec/library.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/places.h"
#include "spec/download.h"
#include "spec/sentences.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_RFC_DIGITS = 5, MAX_RFC_NUMBER = 99999 };

static const spec *keep(spec_library *library, spec *document)
{
    if (document)
        list_add(&library->loaded, document);
    return document;
}

static spec *with_sections(spec *document, failure *why)
{
    if (!document || document->sections.count)
        return document;
    failure_set(why, STATUS_BAD_INPUT,
                "%s: no sections found; a section opens with a heading such as \"1. Title\" or "
                "\"# Title\"",
                document->path);
    spec_free(document);
    return NULL;
}

/* Only what reads as a specification is cached, so an error page does not stay. */
static spec *fetch(unsigned rfc, const char *cached, failure *why)
{
    const char *base = getenv("CORNERCASE_RFC_URL");
    char *url = format_text("%s/rfc%u.txt", base ? base : "https://www.rfc-editor.org/rfc", rfc);
    char *folder = cache_path("rfc");
    buffer text = {0};
    spec *document = NULL;
    if (download(url, MAX_SPEC_SIZE, &text, why))
        document = with_sections(spec_parse(buffer_text(&text), text.size, url, why), why);
    else
        failure_prefix(why, "cannot fetch RFC %u (--rfc-dir names a folder with rfc%u.txt): ", rfc,
                       rfc);
    if (document &&
        !(folder_make(folder, why) && file_replace(cached, text.data, text.size, why))) {
        spec_free(document);
        document = NULL;
    }
    buffer_free(&text);
    free(folder);
    free(url);
    return document;
}

static spec *find_rfc(const spec_library *library, unsigned rfc, bool may_fetch, failure *why)
{
    const char *folder = library->folder ? library->folder : getenv("CORNERCASE_RFC_DIR");
    char *local = format_text("%s/rfc%u.txt", folder ? folder : "", rfc);
    char *name = format_text("rfc/rfc%u.txt", rfc), *cached = cache_path(name);
    spec *document = NULL;
    if (folder && !is_folder(folder))
        failure_set(why, STATUS_BAD_INPUT, "%s: no such folder of RFCs", folder);
    else if (folder && is_file(local))
        document = with_sections(spec_read(local, why), why);
    else if (is_file(cached))
        document = with_sections(spec_read(cached, why), why);
    else if (may_fetch)
        document = fetch(rfc, cached, why);
    else
        failure_set(why, STATUS_BAD_INPUT, "RFC %u is neither in --rfc-dir nor in the cache", rfc);
    free(cached);
    free(name);
    free(local);
    return document;
}

static const spec *rfc_numbered(spec_library *library, json_int_t rfc, bool may_fetch, failure *why)
{
    if (rfc < 1 || rfc > MAX_RFC_NUMBER) {
        failure_set(why, STATUS_BAD_INPUT, "there is no RFC %lld", rfc);
        return NULL;
    }
    for (size_t i = 0; i < library->loaded.count; i++)
        if (((spec *)library->loaded.items[i])->rfc == rfc)
            return library->loaded.items[i];
    spec *document = find_rfc(library, (unsigned)rfc, may_fetch, why);
    if (document) {
        document->rfc = (unsigned)rfc;
        free(document->name);
        document->name = format_text("RFC %u", document->rfc);
    }
    return keep(library, document);
}

const spec *library_open(spec_library *library, const char *name, failure *why)
{
    const char *number = strncasecmp(name, "rfc", 3) == 0 ? name + 3 + (name[3] == ' ') : name;
    size_t digits = strspn(number, "0123456789");
    if (digits && digits <= MAX_RFC_DIGITS && !number[digits] && !is_file(name))
        return rfc_numbered(library, strtol(number, NULL, 10), !library->offline, why);
    for (size_t i = 0; i < library->loaded.count; i++)
        if (strcmp(((spec *)library->loaded.items[i])->path, name) == 0)
            return library->loaded.items[i];
    spec *document = spec_read(name, why);
    if (!library->takes_plain_text)
        document = with_sections(document, why);
    if (document)
        document->is_users_file = true;
    return keep(library, document);
}

static const spec *cited(spec_library *library, const json_t *cite, bool may_fetch, failure *why)
{
    if (json_object_get(cite, "rfc"))
        return rfc_numbered(library, json_integer_at(cite, "rfc", 0), may_fetch, why);
    const char *name = json_text_at(cite, "spec", "");
    for (size_t i = 0; i < library->loaded.count; i++)
        if (strcmp(((spec *)library->loaded.items[i])->name, name) == 0)
            return library->loaded.items[i];
    failure_set(why, STATUS_BAD_INPUT, "the specification \"%s\" is not at hand", name);
    return NULL;
}

const spec *library_cited_or_warn(spec_library *library, const json_t *cite)
{
    char *name = cited_spec_name(cite);
    const spec *document = NULL;
    failure why;
    if (!json_has_text(library->missing, name) &&
        !(document = cited(library, cite, !library->offline, &why))) {
        if (!library->missing)
            library->missing = json_array();
        json_array_append_new(library->missing, json_string(name));
        failure_prefix(&why, "going on without a cited text: ");
        failure_report(&why);
    }
    free(name);
    return document;
}

const spec *library_cited_at_hand(spec_library *library, const json_t *cite)
{
    failure absent;
    return cited(library, cite, false, &absent);
}

char *library_cited_sentence(spec_library *library, const json_t *cite)
{
    const char *mark = json_text_at(cite, "sentence", NULL);
    const spec *document = mark ? library_cited_at_hand(library, cite) : NULL;
    const spec_section *section =
        document ? spec_section_numbered(document, json_text_at(cite, "section", "")) : NULL;
    return section ? sentence_with_mark(section->text, mark) : NULL;
}

void library_free(spec_library *library)
{
    list_free(&library->loaded, spec_free);
    json_decref(library->missing);
    library->missing = NULL;
}
