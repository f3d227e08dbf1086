#include "grammar/literals.h"

#include "base/bytes.h"
#include "base/digest.h"
#include "grammar/reader.h"

static void add_literals(const term *part, json_t *tokens, json_t *seen)
{
    buffer literal = {0};
    if (part->kind == TERM_TEXT)
        buffer_add(&literal, part->text, part->size);
    else if (part->kind == TERM_RANGE && part->least == part->most)
        add_range_value(&literal, part, part->least);
    if (literal.size) {
        digest_text key = digest_hex(digest_of(literal.data, literal.size), 32);
        if (!json_object_get(seen, key.text))
            json_array_append_new(tokens, bytes_to_json(literal.data, literal.size));
        json_object_set_new(seen, key.text, json_true());
    }
    buffer_free(&literal);
    for (const term *inner = part->first; inner; inner = inner->next)
        add_literals(inner, tokens, seen);
}

void grammar_add_literals(const spec *document, json_t *tokens)
{
    rule_set *set = rule_set_read(document);
    json_t *seen = json_object();
    for (size_t i = 0; i < set->rules.count; i++) {
        const rule *next = set->rules.items[i];
        if (next->body)
            add_literals(next->body, tokens, seen);
    }
    json_decref(seen);
    rule_set_free(set);
}
