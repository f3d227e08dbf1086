#ifndef HTTP_REQUEST_H
#define HTTP_REQUEST_H

#include "kit/values.h"

typedef struct {
    cc_bytes path; /* with a leading slash */
    cc_bytes content;
} served_file;

typedef struct {
    cc_bytes wire;
    bool half_close;
    bool is_get, is_head, is_connect;
    size_t file_count;
    served_file *files;
    size_t largest_file;

    /* These are known only of a plainly written head. Otherwise they are what accuses nobody. */
    bool is_lone; /* no server can take it for more or less than one request */
    bool is_version_1_0;
    bool may_ask_range, may_ask_ranges;
    const served_file *named; /* the file whose plain path is the target; or NULL */
} request;

/* Gives a request. */
const void *request_prepare(cc_plan *plan, const cc_value *test_case);

#endif
