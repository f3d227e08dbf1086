/* All that a protocol driver may know about the engine. docs/drivers.md is the guide.
 *
 * A driver built against an older copy of this file loads in a newer engine. One built against a
 * newer copy is refused with a message, since it may call what the engine lacks.
 *
 * So nothing that was released moves or changes type. A new entry goes at the very end of its
 * struct or enum, under the mark of the version that brings it. The first one after a release
 * opens a new mark and raises CC_INTERFACE_VERSION. In cc_driver, zero must mean "as before",
 * because that is what the engine reads for an older driver. tests/release checks the layout.
 *
 * Callbacks for different exchanges run on several threads at once; those of one exchange run on
 * one thread, one at a time, and never from inside a host call. None may block. */
#ifndef CORNERCASE_DRIVER_H
#define CORNERCASE_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CC_INTERFACE_VERSION 2

/* A driver numbers its own channels and timers, from 0 up to below these. */
#define CC_MAX_CHANNELS 16
#define CC_MAX_TIMERS 8

typedef struct cc_value cc_value;       /* a JSON value */
typedef struct cc_plan cc_plan;         /* one case, being prepared for every target */
typedef struct cc_exchange cc_exchange; /* one case, running on one target */

typedef struct cc_bytes {
    const uint8_t *data;
    size_t size;
} cc_bytes;

typedef enum cc_kind {
    CC_ABSENT,
    CC_NULL,
    CC_BOOLEAN,
    CC_INTEGER,
    CC_REAL,
    CC_STRING,
    CC_ARRAY,
    CC_OBJECT
} cc_kind;

typedef enum cc_transport { CC_STREAM, CC_DATAGRAM } cc_transport;

/* The outcomes that a driver can tell. The engine adds crashed, flaky and error. */
typedef enum cc_outcome {
    CC_ANSWERED,
    CC_CLOSED,
    CC_TIMEOUT, /* silence that the driver has proved, ahead of the engine's deadline */
    CC_REFUSED_SETUP,
    CC_UNSUPPORTED,
    CC_INCONCLUSIVE
} cc_outcome;

typedef enum cc_close_reason {
    CC_END_OF_STREAM,
    CC_RESET,
    CC_REFUSED,        /* nothing listens there */
    CC_COMMAND_FAILED, /* a command ended with a status other than 0 */
    CC_TLS_FAILED      /* in the handshake, or by an alert or a bad record; since version 2 */
} cc_close_reason;

/* A rule that a target has broken. Since version 2. */
typedef struct cc_rule {
    unsigned rfc;
    const char *section; /* "6.3" */
    const char *level;   /* "MUST" or "SHOULD" */
    const char *harm;    /* as in a finding: "misread", "takes invalid", "refuses valid", ... */
    /* The words that follow the target's name in a title, with the verb in its plain form:
     * "take a request with two Host fields". Faults with the same words are one finding. */
    const char *does;
    bool framing;         /* a message's boundaries were misread, which is grave at any level */
    const char *sentence; /* optional: the mark by which a draft quotes the rule */
    /* It follows from fields that are compared anyway. A target that `expect` or the majority
     * accuses on the same case then gets one finding, which older baselines still accept. */
    bool restates;
} cc_rule;

/* Since version 2. */
typedef enum cc_serving {
    CC_NO_ROLE, /* the target's description lacks it; the case goes on */
    CC_TAKEN,   /* by another case on this server; try again later */
    CC_SERVING
} cc_serving;

/* Since version 2. Either may be NULL. */
typedef struct cc_tls {
    const char *server_name;
    const char *protocol; /* to offer by ALPN */
} cc_tls;

typedef struct cc_host {
    /* ---- Since version 1 ---- */

    size_t size;

    /* Reading values. Each takes NULL or a value of another kind, and then gives NULL, 0 or the
     * fallback. text() also gives the fallback for a string that holds a NUL. */
    cc_kind (*kind)(const cc_value *value);
    const cc_value *(*member)(const cc_value *object, const char *key);
    const char *(*next_key)(const cc_value *object, const char *previous_or_null);
    size_t (*length)(const cc_value *array);
    const cc_value *(*element)(const cc_value *array, size_t index);
    bool (*boolean)(const cc_value *value, bool fallback);
    int64_t (*integer)(const cc_value *value, int64_t fallback);
    const char *(*text)(const cc_value *value, const char *fallback);

    /* Making values. A call that is handed a non-const value takes it over; release() is for one
     * that is handed to nothing. */
    cc_value *(*new_null)(void);
    cc_value *(*new_boolean)(bool truth);
    cc_value *(*new_integer)(int64_t number);
    cc_value *(*new_text)(const char *text); /* as new_bytes */
    cc_value *(*new_bytes)(cc_bytes bytes);  /* a string if UTF-8, else {"hex": ...} */
    cc_value *(*new_array)(void);
    cc_value *(*new_object)(void);
    cc_value *(*parse)(cc_bytes json); /* NULL if malformed */
    void (*append)(cc_value *array, cc_value *element);
    void (*set)(cc_value *object, const char *key, cc_value *member);
    void (*release)(cc_value *value);

    /* Preparing a case. Memory from these three lives as long as the case, and bytes are followed
     * by a NUL that their size leaves out. */
    void *(*allocate)(cc_plan *plan, size_t size);           /* zeroed */
    cc_bytes (*bytes)(cc_plan *plan, const cc_value *value); /* the bytes notation; NULL is empty */
    cc_bytes (*join)(cc_plan *plan, const cc_bytes *parts, size_t count);
    /* Refuses the case as bad input. The engine adds the file and line. The first call counts. */
    void (*reject)(cc_plan *plan, const char *key, const char *format, ...)
        __attribute__((format(printf, 3, 4)));
    /* Stands in for the case's `expect` if it has none. */
    void (*expect)(cc_plan *plan, cc_value *allowed_answers);
    /* The case is `unsupported` on targets whose description lacks this feature. */
    void (*need)(cc_plan *plan, const char *feature);

    /* A case's set-up makes a *site* on the target: a folder, and values for the target's
     * templates. Cases with equal set-ups use one site, and one server holds many sites.
     * A path that leaves the folder, or a value that could break out of its place in a
     * configuration, rejects the case under `key`. */
    void (*setup_file)(cc_plan *plan, const char *key, cc_bytes path, cc_bytes content);
    void (*setup_directory)(cc_plan *plan, const char *key, cc_bytes path);
    void (*setup_symlink)(cc_plan *plan, const char *key, cc_bytes path, cc_bytes destination);
    void (*setup_value)(cc_plan *plan, const char *name, cc_value *value);
    /* Only cases with the same name share a server; the default is "". NULL asks for a server that
     * is freshly started for this case alone. */
    void (*share_with)(cc_plan *plan, const char *name);
    /* For a driver that rewrites cases to keep them apart: a number from 1 to 4096 that no other
     * case on the same server has, or 0 when the case must run as written. Findings on a case that
     * got a number are confirmed as written. */
    unsigned (*rewrite_number)(cc_plan *plan);

    /* Running a case. A role or command is a name in the target's description; one that is not
     * there ends the case as `unsupported`. A closed channel's number can be used again. */
    void *(*state)(cc_exchange *exchange); /* state_size bytes, zeroed at the start */
    const cc_value *(*target_settings)(cc_exchange *exchange); /* the description's `settings` */
    void (*connect)(cc_exchange *exchange, int channel, const char *role, cc_transport transport);
    /* The channel becomes the first peer that arrives. Returns the port, or 0 on failure. */
    uint16_t (*listen)(cc_exchange *exchange, int channel, const char *role,
                       cc_transport transport);
    /* Runs a command in the container: the channel is its standard input and output, and closing
     * the channel ends it. `values`, an object or NULL, adds to the template values. */
    void (*run)(cc_exchange *exchange, int channel, const char *command, cc_value *values);
    /* Copies and queues; allowed straight after connect or run. On a datagram channel each call is
     * one datagram. */
    void (*send)(cc_exchange *exchange, int channel, cc_bytes bytes);
    void (*half_close)(cc_exchange *exchange, int channel); /* after what is queued */
    void (*close)(cc_exchange *exchange, int channel);      /* no on_close follows */
    void (*set_timer)(cc_exchange *exchange, int timer, uint64_t microseconds); /* fires once */
    void (*cancel_timer)(cc_exchange *exchange, int timer);
    uint64_t (*now)(void); /* monotonic microseconds */

    void (*observe)(cc_exchange *exchange, const char *field, cc_value *value); /* compared */
    void (*note)(cc_exchange *exchange, const char *field, cc_value *value);    /* only kept */
    /* Whether a person will read this exchange, so that explain() is worth its cost. */
    bool (*recording)(cc_exchange *exchange);
    /* Adds an entry to the transcript, such as a decrypted message. */
    void (*explain)(cc_exchange *exchange, const char *title, cc_bytes bytes);
    /* Appends to a file that `replay` saves beside the run, such as a key log. */
    void (*attach)(cc_exchange *exchange, const char *file_name, cc_bytes bytes);
    /* Ends the case; only on_end follows. The first call counts. */
    void (*finish)(cc_exchange *exchange, cc_outcome outcome);

    /* For prepare: cases with equal keys get one rewrite_number, and so can use one site. */
    void (*rewrite_key)(cc_plan *plan, const char *key);
    /* Starts the time limit again. Call it when a whole answer has come and the case goes on, so
     * that a long dialogue on a busy machine is no time-out; never for a part of an answer. */
    void (*restart_clock)(cc_exchange *exchange);
    /* One line of JSON with no newline, which lives as long as the case. */
    cc_bytes (*to_json)(cc_plan *plan, const cc_value *value);
    cc_value *(*copy)(const cc_value *value);

    /* ---- Since version 2 ---- */

    /* Accuses the target, even if it runs alone and the case has no `expect`. The rule is added to
     * the observation's `broken`, which the schema must mark with "rules": true. */
    void (*fault)(cc_exchange *exchange, const cc_rule *broken);
    /* For a target that connects to the driver when it likes, as a proxy does. The role's port is
     * then this case's alone. Each connection, new or left from an earlier case, becomes the first
     * free one of `count` channels when it has bytes. Those that the driver has not closed when the
     * case ends stay open for the next. */
    cc_serving (*serve)(cc_exchange *exchange, const char *role, int first_channel, int count);
    /* To confirm a chain, the engine runs a case on a proxy with a second target behind it. This
     * connects a stream to a role of that one, or returns false if there is none. */
    bool (*connect_next)(cc_exchange *exchange, int channel, const char *role);
    /* Keeps a channel number out of the transcript: for traffic that only paces the case. */
    void (*leave_unrecorded)(cc_exchange *exchange, int channel);
    /* For `mutate`. A number from 0 to one less than `below`, or 0; the search's seed repeats it.
     */
    uint64_t (*random)(cc_plan *plan, uint64_t below);
    /* Takes `count` elements out at `index`, then puts `element` there unless it is NULL. */
    void (*splice)(cc_value *array, size_t index, size_t count, cc_value *element);
    void (*unset)(cc_value *object, const char *key);

    /* Makes a stream a TLS client, straight after connect or later. What is sent from now on waits
     * for the handshake. When that is done, bytes that came in the clear and are still unused are
     * dropped, and on_open comes. No certificate is verified. Transcripts hold the plain text. */
    void (*start_tls)(cc_exchange *exchange, int channel, const cc_tls *wanted);
    cc_bytes (*tls_protocol)(cc_exchange *exchange, int channel); /* what ALPN chose, or no bytes */
    /* As observe(), but much cheaper. The text must be JSON as to_json() writes it, with each
     * object's keys in the order of strcmp(). It stays cheap while the fields come in that order.
     */
    void (*observe_json)(cc_exchange *exchange, const char *field, cc_bytes json);
    /* For prepare: the case is `unsupported` on targets whose description `lacks` this feature. */
    void (*assume)(cc_plan *plan, const char *feature);
    /* As serve, for a protocol in which the listener speaks first: a connection becomes a channel
     * as soon as it is there, and on_open comes. */
    cc_serving (*serve_greeting)(cc_exchange *exchange, const char *role, int first_channel,
                                 int count);
    /* For prepare, beside share_with(NULL). On a target with the feature "reuse", the case may have
     * a server that earlier cases with the same set-up have had, one after another. The driver must
     * then show that they left nothing behind, or else end the case as `inconclusive`. A case that
     * is not answered there runs again on a fresh server. */
    void (*allow_reuse)(cc_plan *plan);
    /* For such a case: how many have had the server before it. */
    size_t (*earlier_cases)(cc_exchange *exchange);
    /* For on_end: the driver was waiting for traffic of its own, not for an answer to the case. A
     * time-out is then tried again as usual, but is `inconclusive` for this reason if it stays. */
    void (*excuse_timeout)(cc_exchange *exchange, const char *reason);
    /* Whether a search is sifting mutants. Whatever it reports runs again unhurried, so a driver
     * may wait less long here before it takes a server's silence for its answer. */
    bool (*hurried)(cc_exchange *exchange);
} cc_host;

typedef struct cc_driver {
    /* ---- Since version 1 ---- */

    size_t size;                /* sizeof(cc_driver) */
    uint32_t interface_version; /* CC_INTERFACE_VERSION */
    uint32_t timeout_ms;        /* for a case, unless restart_clock is called */
    const char *name;
    const char *summary;

    /* JSON texts. */
    const char *case_schema;
    const char *observation_schema;
    /* An array of ordinary cases, sent at the start of every run. A target that does not answer the
     * first is not set up; what a target does unlike the rest here is reported once. */
    const char *controls;
    /* Optional: a case that a live server answers whatever it was set up with. */
    const char *ping;

    size_t state_size;

    /* Called once, before all else. The host table outlives the driver. */
    void (*load)(const cc_host *host);
    /* Gets a case that fits the schema. What it returns is shared by all targets' exchanges, so
     * they must not change it. The case's values live as long as it does. */
    const void *(*prepare)(cc_plan *plan, const cc_value *test_case);
    void (*start)(cc_exchange *exchange, const void *prepared);

    /* A stream gives all bytes not yet used, and is called again while some are used and some
     * remain. Returns how many it used. A datagram comes once, whole. */
    size_t (*on_data)(cc_exchange *exchange, int channel, cc_bytes data);
    /* The rest are optional. Without on_close, any close ends the case as `closed`. */
    void (*on_close)(cc_exchange *exchange, int channel, cc_close_reason reason, cc_bytes unused);
    void (*on_open)(cc_exchange *exchange, int channel); /* connected, or a peer has arrived */
    void (*on_timer)(cc_exchange *exchange, int timer);
    /* Last, however the case ended: free what the state holds. It may still observe, note, and
     * send a last datagram. */
    void (*on_end)(cc_exchange *exchange);

    /* For a bug report: lines of POSIX shell, in printable ASCII, that put a prepared case to the
     * server at "$HOST" and "$PORT" with stock tools. Its set-up is the engine's to write. Without
     * this, or if it gives no bytes, the engine tries printf and nc. */
    cc_bytes (*reproduce)(cc_plan *plan, const void *prepared);
    /* The protocol's well-known port, by which tools decode a capture; or 0. */
    uint16_t usual_port;

    /* ---- Since version 2 ---- */

    /* Optional, for `explore`: makes one small change to `mutant`, a copy of a case that holds only
     * the driver's keys. `other` is another such case, to take parts from. The plan serves only for
     * memory, bytes, join and random. Returns false if it found nothing to change. A mutant that
     * the schema or `prepare` refuses is dropped. */
    bool (*mutate)(cc_plan *plan, cc_value *mutant, const cc_value *other);
    /* Optional, for `explore`: false for a prepared mutant that could only cost time or mislead,
     * such as a message that a server must wait for the rest of. Written cases are always sent. */
    bool (*worth_sending)(const void *prepared);
} cc_driver;

/* The one symbol that a driver exports. */
__attribute__((visibility("default"))) extern const cc_driver cornercase_driver;

#ifdef __cplusplus
}
#endif

#endif
