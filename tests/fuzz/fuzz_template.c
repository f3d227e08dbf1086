/* The templates of a target's files and commands. */
#include "harness.h"
#include "target/template.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static json_t *values;
    if (!values)
        values = json_pack("{ss s{si} s[{ss si sb}{ss si sn}] s[]}", "dir", "/d", "ports", "main",
                           1024, "sites", "dir", "/a", "port", 1, "is_root", 1, "dir", "/b", "port",
                           2, "origin", "none");
    char *text = exact_text(data, size);
    buffer out = {0};
    failure why;
    if (!template_render(text, &(template_scope){values, NULL}, &out, &why))
        REQUIRE(strncmp(why.message, "line ", 5) == 0);
    else if (!strstr(text, "{{"))
        REQUIRE(strcmp(buffer_text(&out), text) == 0);
    buffer_free(&out);
    free(text);
    return 0;
}
