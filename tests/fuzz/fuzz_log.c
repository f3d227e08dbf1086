/* What a server prints, read for the lines that load or refuse a site. */
#include "base/text.h"
#include "harness.h"
#include "target/server_log.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static target described = {.kind = TARGET_HOST};
    if (!described.description)
        described.description = json_pack("{s{ss ss ss}}", "log", "refused", "refused", "loaded",
                                          "loaded", "crashed", "^crashed");
    site sites[] = {{.name = "site-1"}, {.name = "site-2"}};
    layout made = {
        .box = &(container){.target = &described}, .sites = sites, .site_count = 1 + size % 2};
    log_source source = {.fd = open(file_holding(data, size), O_RDONLY)};
    server_log log;
    server_log_open(&log, &made);
    while (server_log_read(&log, &source))
        continue;
    server_log_remark(&log, "[ended]");
    REQUIRE(strcmp(last_lines(buffer_text(&log.tail), 1), "[ended]\n") == 0);
    REQUIRE(log.settled_sites <= made.site_count);
    REQUIRE(log.refused_sites == (size_t) !!sites[0].refusal + !!sites[1].refusal);
    free(sites[0].refusal);
    free(sites[1].refusal);
    log_source_close(&source);
    server_log_close(&log);
    return 0;
}
