#include "dig.h"

#include "dns.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* dig has its own ways with transfers, and cannot send a response. */
static bool dig_can_send(const query *asked)
{
    return asked->name && !asked->has_records && !(asked->flags & FLAG_QR) &&
           asked->says.type != LDNS_RR_TYPE_AXFR && asked->says.type != LDNS_RR_TYPE_IXFR &&
           !asked->pause_after;
}

/* dig skips a mnemonic that it does not know, so only the old ones are used. */
static void write_type(FILE *out, unsigned type)
{
    static const char *const mnemonics[] = {
        [LDNS_RR_TYPE_A] = "A",     [LDNS_RR_TYPE_NS] = "NS",     [LDNS_RR_TYPE_CNAME] = "CNAME",
        [LDNS_RR_TYPE_SOA] = "SOA", [LDNS_RR_TYPE_PTR] = "PTR",   [LDNS_RR_TYPE_MX] = "MX",
        [LDNS_RR_TYPE_TXT] = "TXT", [LDNS_RR_TYPE_AAAA] = "AAAA", [LDNS_RR_TYPE_SRV] = "SRV",
        [LDNS_RR_TYPE_ANY] = "ANY"};
    if (type < COUNT(mnemonics) && mnemonics[type])
        fprintf(out, " -t %s", mnemonics[type]);
    else
        fprintf(out, " -t TYPE%u", type);
}

static void write_header_options(FILE *out, unsigned flags)
{
    static const struct {
        unsigned bit;
        const char *set, *clear;
    } options[] = {{FLAG_RD, "", " +norecurse"}, {FLAG_AD, "", " +noadflag"},
                   {FLAG_AA, " +aaflag", ""},    {FLAG_TC, " +tcflag", ""},
                   {FLAG_RA, " +raflag", ""},    {FLAG_Z, " +zflag", ""},
                   {FLAG_CD, " +cdflag", ""}};
    for (size_t i = 0; i < COUNT(options); i++)
        fputs(flags & options[i].bit ? options[i].set : options[i].clear, out);
    if (flags >> OPCODE_SHIFT)
        fprintf(out, " +opcode=%u", flags >> OPCODE_SHIFT);
}

static void write_edns_options(FILE *out, const opt_record *opt)
{
    fprintf(out, " +edns=%u +bufsize=%u +nocookie +noednsnegotiation%s", opt->version,
            opt->udp_size, opt->flags & DNSSEC_OK ? " +dnssec" : "");
    if (opt->flags & ~DNSSEC_OK)
        fprintf(out, " +ednsflags=%#x", opt->flags & ~DNSSEC_OK);
    reader options = read_from(opt->options);
    uint16_t code;
    for (cc_bytes data; option_next(&options, &code, &data);) {
        fprintf(out, " +ednsopt=%u%s", code, data.size ? ":" : "");
        for (size_t i = 0; i < data.size; i++)
            fprintf(out, "%02x", data.data[i]);
    }
}

static void write_dig(FILE *out, const query *asked)
{
    char name[MAX_NAME_TEXT];
    size_t size =
        name_format((cc_bytes){asked->name, asked->name_size}, ESCAPE_ALL_PUNCTUATION, name);
    fprintf(out, "dig \"@$HOST\" -p \"$PORT\" -q '%.*s'", (int)size, name);
    write_type(out, asked->says.type);
    if (asked->says.class != LDNS_RR_CLASS_IN)
        fprintf(out, " -c CLASS%u", asked->says.class);
    write_header_options(out, asked->flags);
    if (asked->says.opt.present)
        write_edns_options(out, &asked->says.opt);
    else
        fputs(" +noedns", out);
    fputs(asked->transport == CC_STREAM ? " +tcp\n" : " +notcp +ignore\n", out);
}

static void write_octets(FILE *out, cc_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        fprintf(out, bytes.data[i] >= 'a' && bytes.data[i] <= 'z' ? "%c" : "\\%o", bytes.data[i]);
}

/* One datagram, or the queries of one connection. */
static void write_netcat(FILE *out, const query *first, const query *end)
{
    static const char pause[] = "'; sleep 0.2; printf '";
    bool stream = first->transport == CC_STREAM, waits = end > first + 1 || first->pause_after;
    fputs(waits ? "{ printf '" : "printf '", out);
    for (const query *asked = first; asked < end; asked++) {
        cc_bytes bytes = stream ? asked->framed : asked->message;
        fputs(asked->connection == CONNECTION_REUSED ? pause : "", out);
        write_octets(out, first_bytes(bytes, asked->pause_after));
        fputs(asked->pause_after ? pause : "", out);
        write_octets(out, rest_from(bytes, asked->pause_after));
    }
    /* Some shells write a line at a time, and nc would make a datagram of each: dd joins them. */
    fprintf(out, "'%s | %s -w 1 \"$HOST\" \"$PORT\" | od -An -v -tx1\n", waits ? "; }" : "",
            stream ? "nc" : "dd obs=65535 2>/dev/null | nc -u");
}

cc_bytes reproduce_with_dig(cc_plan *plan, const void *prepared)
{
    const dns_case *test = prepared;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return (cc_bytes){0};
    const query *last = test->queries + test->query_count;
    for (const query *first = test->queries, *end; first < last; first = end) {
        for (end = first + 1; end < last && end->connection != CONNECTION_NEW;)
            end++;
        if (end == first + 1 && dig_can_send(first))
            write_dig(out, first);
        else
            write_netcat(out, first, end);
    }
    cc_bytes lines = {0};
    if (fclose(out) == 0)
        lines = host->join(plan, &(cc_bytes){(const uint8_t *)text, size}, 1);
    free(text);
    return lines;
}
