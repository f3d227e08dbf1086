#include "traits.h"

/* clang-format off */
#define MUST(...) {.level = "MUST", .rfc = __VA_ARGS__}
#define SHOULD(...) {.level = "SHOULD", .rfc = __VA_ARGS__}
#define FREE {0}
#define FRAMING .framing = true

/* Where the grammar alone is broken, the level is that of RFC 9112 2.2, which asks for a 400. */
static const trait_rule rules[TRAIT_COUNT] = {
    [BAD_LENGTH] = {.words = "a Content-Length that is not a number", MUST(9112, "6.3", "e9417bc5-398"), MUST(9110, "8.6"), FRAMING},
    [LENGTHS_DIFFER] = {.words = "two different Content-Lengths", MUST(9112, "6.3", "e9417bc5-398"), MUST(9110, "8.6"), FRAMING},
    [NO_CODING] = {.words = "an empty Transfer-Encoding", MUST(9112, "6.3", "1262f0c2-224"), MUST(9112, "6.3"), FRAMING},
    [CHUNKED_NOT_LAST] = {.words = "a Transfer-Encoding that does not end in chunked", MUST(9112, "6.3", "1262f0c2-224"), MUST(9112, "6.1"), FRAMING},
    [BAD_CHUNK_SIZE] = {.words = "a chunk size that is not a hexadecimal number", SHOULD(9112, "7.1"), SHOULD(9112, "7.1"), FRAMING},
    [SPACE_AFTER_SIZE] = {.words = "white space after a chunk's size", SHOULD(9112, "7.1"), SHOULD(9112, "7.1"), FRAMING},
    [LF_IN_CHUNK_LINE] = {.words = "a bare LF in the line of a chunk's size", SHOULD(9112, "7.1"), SHOULD(9112, "7.1"), FRAMING},
    [UNBOUNDED_EXTENSION] = {.words = "a control byte or an unclosed quote in a chunk extension", SHOULD(9112, "7.1.1"), SHOULD(9112, "7.1.1"), FRAMING},
    /* Every reader ends its line at the same place, and a recipient is to ignore what it does not know. */
    [BAD_EXTENSION] = {.words = "a chunk extension that is not a name or name=value", SHOULD(9112, "7.1.1"), SHOULD(9112, "7.1.1")},
    [LF_AFTER_DATA] = {.words = "a bare LF after a chunk's data", SHOULD(9112, "7.1"), SHOULD(9112, "7.1"), FRAMING},
    [JUNK_AFTER_DATA] = {.words = "no CRLF after a chunk's data", SHOULD(9112, "7.1"), SHOULD(9112, "7.1"), FRAMING},
    [NO_REQUEST_LINE] = {.words = "stray bytes in place of a request line", SHOULD(9112, "2.2", "a60b0c14-291"), SHOULD(9112, "2.2"), FRAMING},

    [HUGE_LENGTH] = {.words = "a huge Content-Length", MUST(9110, "8.6", "ca8b413c-210"), FREE, FRAMING},
    [HUGE_CHUNK] = {.words = "a huge chunk size", MUST(9112, "7.1", "838aa420-165"), FREE, FRAMING},
    [CUT_SHORT] = {.words = "its end still to come", MUST(9112, "6.3"), FREE, FRAMING},

    [SPACE_BEFORE_COLON] = {.words = "white space before a field's colon", MUST(9112, "5.1", "f4867486-138"), MUST(9112, "5.1"), FRAMING},
    [TRAILER_WITHOUT_COLON] = {.words = "a trailer line that is not a field", SHOULD(9112, "7.1.2"), SHOULD(9112, "7.1.2"), FRAMING},
    [NO_HOST] = {.words = "no Host", MUST(9112, "3.2", "bf24de15-206"), MUST(9112, "3.2")},
    [TWO_HOSTS] = {.words = "two Host fields", MUST(9112, "3.2", "bf24de15-206"), MUST(9112, "3.2")},
    [BAD_HOST] = {.words = "an invalid Host", MUST(9112, "3.2", "bf24de15-206"), MUST(9112, "3.2")},
    [LINE_WITHOUT_COLON] = {.words = "a header line that has no colon", SHOULD(9112, "2.2", "a60b0c14-291"), SHOULD(9112, "2.2")},
    [BAD_FIELD_NAME] = {.words = "a field name that is not a token", SHOULD(9112, "2.2", "a60b0c14-291"), SHOULD(9112, "2.2")},
    [CHUNKED_PARAMETER] = {.words = "a parameter on chunked", SHOULD(9112, "7.1"), SHOULD(9112, "7.1")},
    [BAD_VERSION] = {.words = "a missing or malformed version", SHOULD(9112, "3"), MUST(9112, "2.3")},
    [SPACE_IN_TARGET] = {.words = "white space in its target", SHOULD(9112, "3.2"), SHOULD(9112, "3.2")},
    [BAD_METHOD] = {.words = "a method that is not a token", SHOULD(9112, "3"), SHOULD(9112, "3")},
    [BAD_TARGET] = {.words = "a malformed target", SHOULD(9112, "3.2"), SHOULD(9112, "3.2")},

    [CODING_IN_OLD_VERSION] = {.words = "Transfer-Encoding in HTTP/1.0", MUST(9112, "6.1", "b07f81ef-203"), MUST(9112, "6.1"), FRAMING},
    [LENGTH_AND_CODING] = {.words = "both Content-Length and Transfer-Encoding", MUST(9112, "6.1", "770c8d1a-98"), MUST(9112, "6.3"), FRAMING},
    [CHUNKED_TWICE] = {.words = "chunked named twice", MUST(9112, "6.3"), MUST(9112, "6.1"), FRAMING},
    [OTHER_CODING] = {.words = "another coding before chunked", MUST(9112, "6.3"), FREE, FRAMING},
    [LENGTH_LIST] = {.words = "a repeated Content-Length", MUST(9112, "6.3"), MUST(9110, "8.6"), FRAMING},
    [SPACE_BEFORE_FIELDS] = {.words = "white space before its first field", MUST(9112, "2.2"), MUST(9112, "2.2"), FRAMING},
    [FOLD] = {.words = "a folded field", MUST(9112, "5.2", "da90615e-329"), MUST(9112, "5.2"), FRAMING},
    [BARE_CR] = {.words = "a bare CR", MUST(9112, "2.2", "48d13488-131"), MUST(9112, "2.2"), FRAMING},
    [NUL_IN_VALUE] = {.words = "a NUL in a field's value", MUST(9110, "5.5"), MUST(9110, "5.5"), FRAMING},
    [BARE_LF] = {.words = "a line that ends in a bare LF", SHOULD(9112, "2.2"), SHOULD(9112, "2.1"), FRAMING},
    [LOOSE_REQUEST_LINE] = {.words = "extra white space in its request line", SHOULD(9112, "3"), SHOULD(9112, "3")},
    [LATER_VERSION] = {.words = "a version such as HTTP/1.9, which is framed as HTTP/1.1 is", SHOULD(9110, "6.2"), FREE, FRAMING},
    [UPGRADE] = {.words = "an Upgrade field", MUST(9112, "6.3"), FREE, FRAMING},
    [EXPECTATION] = {.words = "an Expect field", MUST(9112, "6.3"), FREE, FRAMING},
    [UNCALLED_FOR_CONTENT] = {.words = "content that its method has no use for", MUST(9112, "6.3"), FREE, FRAMING},
    [EMPTY_LINES] = {.words = "blank lines before it", SHOULD(9112, "2.2"), FREE},

    [SPACE_IN_EXTENSION] = {.words = "white space around a chunk extension", MUST(9112, "7.1.1"), FREE, FRAMING},
    [EXTENSION] = {.words = "a chunk extension", MUST(9112, "7.1.1", "60566788-48"), FREE, FRAMING},
    [TRAILER] = {.words = "a trailer field", MUST(9112, "7.1", "12b21e35-61"), FREE, FRAMING},
    [EMPTY_CODING_ELEMENT] = {.words = "an empty element in Transfer-Encoding", MUST(9110, "5.6.1.2", "728dccd9-179"), FREE, FRAMING},
    [TAB_BESIDE_VALUE] = {.words = "a tab beside a field's value", MUST(9112, "5.1"), FREE, FRAMING},
    [EMPTY_LINE] = {.words = "an empty line before it", SHOULD(9112, "2.2", "e882d546-146"), FREE},
    [ABSOLUTE_FORM] = {.words = "an absolute target", MUST(9112, "3.2.2", "e57ad5dd-109"), FREE},
    [CHUNKED] = {.words = "a chunked body", MUST(9112, "7.1", "12b21e35-61"), FREE, FRAMING},
    [SIZED] = {.words = "a valid Content-Length", MUST(9112, "6.3", "ebdc4eb0-126"), FREE, FRAMING},
    [CLOSE_AMONG_NON_TOKENS] = {.words = "close beside a Connection option that is no token", SHOULD(9112, "9.6", "d7d8f27e-167"), FREE},
    [CLOSE_OPTION] = {.words = "close among its Connection options", MUST(9112, "9.6", "d7d8f27e-167"), FREE},
    [OLD_VERSION] = {.words = "HTTP/1.0 and no keep-alive", SHOULD(9112, "9.3"), FREE},

    [UNUSUAL] = {.words = "nothing that bears on its framing", MUST(9112, "6.3"), FREE},
    [NO_CONTENT] = {.words = "no content", MUST(9112, "6.3"), FREE, FRAMING},
};
/* clang-format on */

const trait_rule *rule_of(trait one)
{
    return &rules[one];
}

trait first_trait(trait_set traits)
{
    return (trait)__builtin_ctzll(traits);
}

trait_set malformed_traits(trait_set traits)
{
    trait_set found = 0;
    for (; traits; traits &= traits - 1)
        found |= rules[first_trait(traits)].sender.rfc ? TRAIT(first_trait(traits)) : 0;
    return found;
}

trait_set framing_traits(trait_set traits)
{
    trait_set found = 0;
    for (; traits; traits &= traits - 1)
        found |= rules[first_trait(traits)].framing ? TRAIT(first_trait(traits)) : 0;
    return found;
}
