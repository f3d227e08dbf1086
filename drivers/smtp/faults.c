#include "faults.h"

#include <stdio.h>

/* The reply's code stands for ###. RFC 2034 is older than the capitals, and says "must". */
static const cc_rule rules[] = {
    [UNKNOWN_CLASS] = {5321, "4.2", "MUST", "bad reply",
                       "send a ### reply, whose first digit is not 2, 3, 4 or 5",
                       .sentence = "f3cd6b2b-118"},
    [NO_SPACE_AFTER_CODE] = {5321, "4.2", "MUST", "bad reply",
                             "put no space between a reply's code and its text",
                             .sentence = "b6ac8107-131"},
    [CODES_DIFFER] = {5321, "4.2.1", "MUST", "bad reply",
                      "put different codes on the lines of one reply", .sentence = "6f85010a-60"},
    [REPLY_ENDS_IN_LF] = {5321, "2.3.8", "MUST", "bad reply",
                          "end a line of a reply with a bare LF", .sentence = "e736c1b8-105"},
    [BARE_CR_IN_REPLY] = {5321, "4.2", "SHOULD", "bad reply", "put a bare CR in a reply",
                          .sentence = NULL},
    [CONTROL_IN_REPLY] = {5321, "4.2", "SHOULD", "bad reply", "put a control character in a reply",
                          .sentence = NULL},
    [NON_ASCII_REPLY] = {5321, "2.4", "SHOULD", "bad reply", "put a byte outside ASCII in a reply",
                         .sentence = "ff1d1fcf-69"},
    [LONG_REPLY_LINE] = {5321, "4.5.3.1.5", "SHOULD", "bad reply",
                         "send a reply line of more than 512 bytes", .sentence = "e0d8117d-78"},
    [STATUS_MISSING] = {2034, "4", "MUST", "bad reply",
                        "send a ### reply without the enhanced status code that it offered",
                        .sentence = "6a895650-103"},
    [STATUS_OF_OTHER_CLASS] = {2034, "4", "MUST", "bad reply",
                               "send a ### reply with an enhanced status code of another class",
                               .sentence = "3088c1c5-193"},
    [STATUSES_DIFFER] = {2034, "4", "MUST", "bad reply",
                         "put different enhanced status codes on the lines of one ### reply",
                         .sentence = "9aae4f71-118"},
    [NO_SPACE_AFTER_STATUS] = {2034, "3", "MUST", "bad reply",
                               "put no space after the enhanced status code of a ### reply",
                               .sentence = "39786b70-48"},
    [REPLIES_TO_COMMAND] = {5321, "4.2", "MUST", "bad reply",
                            "send more than one reply to a command", .sentence = "b331b6af-40"},
    [REPLIES_TO_LONG_LINE] = {5321, "4.2", "MUST", "bad reply",
                              "send more than one reply to a long command line",
                              .sentence = "b331b6af-40"},
    [REPLIES_TO_MESSAGE] = {5321, "4.2", "MUST", "misread", "send more than one reply to a message",
                            .sentence = "b331b6af-40"},
    [REPLIES_TO_CHUNK] = {3030, "2", "MUST", "misread", "read the data of a BDAT chunk as commands",
                          .sentence = "3a5cfdfe-144"},
    [MAIL_NOT_SENT] = {5321, "4.1.1.4", "MUST", "misread",
                       "deliver a message that it refused, or that was never sent as one",
                       .sentence = "2d453b9f-173"},
    [DOT_CHANGED] = {5321, "4.5.2", "MUST", "misread",
                     "deliver a line that starts with a dot with the wrong number of dots",
                     .sentence = "265ce6a2-91"},
    [NUL_CHANGED] = {5321, "4.5.2", "SHOULD", "misread", "change a body at a NUL",
                     .sentence = "92d3c2e8-121"},
    [HIGH_BIT_CHANGED] = {6152, "3", "MUST", "misread", "change a body at a byte outside ASCII",
                          .sentence = "9d57800e-113"},
    [BODY_CHANGED] = {5321, "4.5.2", "MUST", "misread", "deliver another body than it accepted",
                      .sentence = "92d3c2e8-121"},
    [BARE_RETURN_PATH] = {5321, "4.4", "MUST", "misread",
                          "write a Return-Path without angle brackets", .sentence = "52440b7a-79"},
};

void add_fault(fault_list *found, fault_kind kind, int code)
{
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i].kind == kind && found->items[i].code == code)
            return;
    if (found->count == COUNT(found->items))
        return;
    found->items[found->count].kind = kind;
    found->items[found->count++].code = code;
}

void accuse(cc_exchange *exchange, const fault_list *found)
{
    for (size_t i = 0; i < found->count; i++) {
        cc_rule rule = rules[found->items[i].kind];
        char does[128];
        const char *blank = strstr(rule.does, "###");
        if (blank) {
            snprintf(does, sizeof does, "%.*s%03d%s", (int)(blank - rule.does), rule.does,
                     found->items[i].code, blank + strlen("###"));
            rule.does = does;
        }
        host->fault(exchange, &rule);
    }
}
