#include "model/calls.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/text.h"
#include "model/offered.h"
#include "model/provider.h"
#include "model/reply_limit.h"
#include "model/store.h"
#include "spec/download.h"

#include <stdlib.h>

enum {
    MAX_WAIT_SECONDS = 300,
    MAX_BACK_OFF_SECONDS = 60,
    MAX_FAILURES_IN_A_ROW = 3,
    MAX_CUT_OFF_IN_A_ROW = 12,
    POLL_MILLISECONDS = 100
};

static const char room_advice[] =
    "raise --max-reply-tokens or lower --effort; a local server may also need a larger context";

typedef struct {
    question *question;
    transfer moving; /* has a handle while the call is in flight */
    size_t attempts; /* that failed in passing */
    size_t reply_limit;
    bool was_raised;
    uint64_t not_before;
    bool over;
} call;

typedef struct {
    model *model;
    CURLM *multi;
    struct curl_slist *headers;
    call *calls;
    size_t count, over, in_flight;
    size_t reserved_tokens; /* the most that the calls in flight can use */
    size_t failures_in_a_row;
    uint64_t paused_until;
    bool stopped; /* by `why`: calls in flight still finish, since they are paid for */
    bool model_is_unknown;
    failure *why;
} call_pool;

static size_t most_tokens(const call *each)
{
    return estimate_tokens(each->question->prompt) + each->reply_limit;
}

static bool budget_allows(const call_pool *pool, const call *each)
{
    const model *asked = pool->model;
    size_t used = asked->usage.prompt_tokens + asked->usage.reply_tokens;
    return !asked->settings.max_tokens_total ||
           used + pool->reserved_tokens + most_tokens(each) <= asked->settings.max_tokens_total;
}

static void launch(call_pool *pool, call *each)
{
    const model *asked = pool->model;
    transfer_open(&each->moving, asked->url, MAX_REPLY_SIZE, (long)asked->settings.timeout_seconds);
    char *request = provider_request(asked, each->question, each->reply_limit, asked->effort);
    /* Nothing crosses the connection while a model thinks, and routers drop one that is idle. */
    curl_easy_setopt(each->moving.handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(each->moving.handle, CURLOPT_COPYPOSTFIELDS, request);
    curl_easy_setopt(each->moving.handle, CURLOPT_HTTPHEADER, pool->headers);
    curl_easy_setopt(each->moving.handle, CURLOPT_PRIVATE, each);
    curl_multi_add_handle(pool->multi, each->moving.handle);
    free(request);
    pool->in_flight++;
    pool->reserved_tokens += most_tokens(each);
}

static bool may_launch(const call_pool *pool)
{
    return !pool->stopped && !pool->model->budget_spent && !interrupted();
}

/* Until the provider has answered once, one call goes alone: a wrong key then costs one request. */
static void launch_due(call_pool *pool)
{
    uint64_t now = now_microseconds();
    size_t limit = pool->model->has_answered ? pool->model->settings.jobs : 1, busy = 0;
    if (now < pool->paused_until)
        return;
    for (size_t i = 0; i < pool->count && busy < limit && pool->in_flight < limit; i++) {
        call *each = &pool->calls[i];
        busy += !each->over;
        if (each->over || each->moving.handle || now < each->not_before)
            continue;
        each->reply_limit = reply_limit_for(pool->model, each->question);
        /* The last of the budget is worth a try with a shorter reply. */
        size_t room = reply_room(&pool->model->settings);
        if (!pool->in_flight && !each->was_raised && !budget_allows(pool, each) &&
            room < each->reply_limit)
            each->reply_limit = room;
        if (!budget_allows(pool, each)) {
            pool->model->budget_spent = pool->in_flight == 0;
            return;
        }
        launch(pool, each);
    }
}

static void report(const call_pool *pool, const call *each, const char *event, const char *detail)
{
    const model_usage *usage = &pool->model->usage;
    fprintf(stderr, "[%zu/%zu, %zu tokens] %s: %s", pool->over, pool->count,
            usage->prompt_tokens + usage->reply_tokens, each->question->label, event);
    print_safely(stderr, detail);
    fputc('\n', stderr);
}

static void end_call(call_pool *pool, call *each)
{
    each->over = true;
    pool->over++;
}

static void stop(call_pool *pool, int status, const char *message)
{
    if (!pool->stopped)
        failure_set(pool->why, status, "%s: %s", pool->model->provider->name, message);
    pool->stopped = true;
}

static void try_later(call_pool *pool, call *each, const char *cause, long status)
{
    curl_off_t asked_seconds = 0;
    curl_easy_getinfo(each->moving.handle, CURLINFO_RETRY_AFTER, &asked_seconds);
    if (++each->attempts >= pool->model->settings.attempts || asked_seconds > MAX_WAIT_SECONDS) {
        end_call(pool, each);
        report(pool, each, "left for the next run: ", cause);
        if (++pool->failures_in_a_row >= MAX_FAILURES_IN_A_ROW)
            stop(pool, STATUS_SETUP, cause);
        return;
    }
    uint64_t seconds = each->attempts > 6 ? MAX_BACK_OFF_SECONDS : 1U << (each->attempts - 1);
    if (asked_seconds > 0)
        seconds = (uint64_t)asked_seconds;
    uint64_t now = now_microseconds(), jitter = now % 250000;
    each->not_before = now + seconds * 1000000 + jitter;
    if (status == 429 && each->not_before > pool->paused_until)
        pool->paused_until = each->not_before;
    report(pool, each, "will try again: ", cause);
}

/* An error costs nothing, unless it says so. */
static void count_usage(model_usage *usage, const question *each, const response *read)
{
    bool is_guess = !read->prompt_tokens && !read->status;
    usage->calls += !read->status || read->prompt_tokens || read->meaning == RESPONSE_TOO_LONG;
    usage->prompt_tokens += is_guess ? estimate_tokens(each->prompt) : read->prompt_tokens;
    usage->cached_tokens += read->cached_tokens;
    usage->reply_tokens +=
        is_guess ? estimate_tokens(buffer_text(&read->text)) : read->reply_tokens;
}

/* A refusal is not kept: the next run may fare better. */
static void settle(call_pool *pool, call *each, reply_kind kind, const char *text)
{
    model *asked = pool->model;
    question_settle(each->question, kind, text);
    asked->has_answered = true;
    pool->failures_in_a_row = 0;
    end_call(pool, each);
    failure fault;
    if (kind != REPLY_REFUSED && !cache_keep(asked, each->question, &fault))
        stop(pool, fault.status, fault.message);
    report(pool, each, kind == REPLY_REFUSED ? "refused" : "answered", "");
    asked->cut_off_in_a_row = kind == REPLY_CUT_OFF ? asked->cut_off_in_a_row + 1 : 0;
    if (asked->cut_off_in_a_row >= MAX_CUT_OFF_IN_A_ROW) {
        failure_set(&fault, STATUS_SETUP,
                    "%d replies in a row were cut off: add --small-batches, %s",
                    MAX_CUT_OFF_IN_A_ROW, room_advice);
        stop(pool, fault.status, fault.message);
    }
}

/* The fault may be this prompt's alone, if others have had replies and it does not keep coming. */
static void lose(call_pool *pool, call *each, int status, const char *cause)
{
    question_settle(each->question, REPLY_REFUSED, cause);
    end_call(pool, each);
    if (++pool->failures_in_a_row >= MAX_FAILURES_IN_A_ROW ||
        (!pool->model->has_answered && !pool->model->usage.reused))
        stop(pool, status, cause);
}

/* A shorter prompt does not make a model think less, so the batch is not split. */
static void give_room_to_think(call_pool *pool, call *each)
{
    char *cause = format_text("the reply was cut off before any answer, with a limit of %zu tokens",
                              each->reply_limit);
    if (!each->was_raised && reply_limit_raise(pool->model, each->question, each->reply_limit)) {
        each->was_raised = true;
        report(pool, each, "will try a higher limit: ", cause);
    } else {
        char *advice = format_text("%s: %s", cause, room_advice);
        lose(pool, each, STATUS_SETUP, advice);
        free(advice);
    }
    free(cause);
}

static void ask_for_less(call_pool *pool, call *each, bool with_prompt, const char *message)
{
    if (reply_limit_lower(pool->model, each->question, each->reply_limit, with_prompt))
        report(pool, each, "will try a lower limit on the reply: ", message);
    else if (with_prompt)
        settle(pool, each, REPLY_TOO_LONG, message);
    else
        lose(pool, each, STATUS_BAD_INPUT, message);
}

static void take_response(call_pool *pool, call *each)
{
    long status = 0;
    curl_easy_getinfo(each->moving.handle, CURLINFO_RESPONSE_CODE, &status);
    response read = provider_read(pool->model, each->question, status, &each->moving.body);
    count_usage(&pool->model->usage, each->question, &read);
    const char *text = buffer_text(&read.text);
    switch (read.meaning) {
    case RESPONSE_COMPLETE:
        settle(pool, each, REPLY_COMPLETE, text);
        break;
    case RESPONSE_CUT_OFF:
        settle(pool, each, REPLY_CUT_OFF, text);
        break;
    case RESPONSE_REFUSED:
        settle(pool, each, REPLY_REFUSED, text);
        break;
    case RESPONSE_TOO_LONG:
        settle(pool, each, REPLY_TOO_LONG, text);
        break;
    case RESPONSE_ONLY_THOUGHT:
        give_room_to_think(pool, each);
        break;
    case RESPONSE_LIMIT_TOO_HIGH:
    case RESPONSE_SUM_TOO_HIGH:
        ask_for_less(pool, each, read.meaning == RESPONSE_SUM_TOO_HIGH, text);
        break;
    case RESPONSE_REJECTED:
        lose(pool, each, STATUS_BAD_INPUT, text);
        break;
    case RESPONSE_TRY_LATER:
        try_later(pool, each, text, read.status);
        break;
    case RESPONSE_UNKNOWN_MODEL:
    case RESPONSE_BAD_ACCESS:
        pool->model_is_unknown |= read.meaning == RESPONSE_UNKNOWN_MODEL;
        stop(pool, STATUS_BAD_INPUT, text);
        break;
    case RESPONSE_NO_CREDIT:
        stop(pool, STATUS_SETUP, text);
        break;
    }
    buffer_free(&read.text);
}

/* The address is wrong, or what stands there cannot be trusted. */
static bool is_unreachable(CURLcode code)
{
    return code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST ||
           code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL ||
           code == CURLE_PEER_FAILED_VERIFICATION;
}

static void finish(call_pool *pool, CURL *handle, CURLcode code)
{
    char *private = NULL;
    curl_easy_getinfo(handle, CURLINFO_PRIVATE, &private);
    call *each = (call *)(void *)private;
    pool->in_flight--;
    pool->reserved_tokens -= most_tokens(each);
    if (code == CURLE_OK)
        take_response(pool, each);
    else if (is_unreachable(code) && !pool->model->has_answered)
        stop(pool, STATUS_SETUP, transfer_error(&each->moving, code));
    else
        try_later(pool, each, transfer_error(&each->moving, code), 0);
    curl_multi_remove_handle(pool->multi, handle);
    transfer_close(&each->moving);
}

static void drive(call_pool *pool)
{
    while (pool->in_flight || (pool->over < pool->count && may_launch(pool))) {
        if (may_launch(pool))
            launch_due(pool);
        int running = 0, left = 0;
        curl_multi_poll(pool->multi, NULL, 0, POLL_MILLISECONDS, NULL);
        curl_multi_perform(pool->multi, &running);
        for (const CURLMsg *news; (news = curl_multi_info_read(pool->multi, &left));)
            if (news->msg == CURLMSG_DONE)
                finish(pool, news->easy_handle, news->data.result);
    }
}

bool calls_make(model *asked, const list *questions, failure *why)
{
    call_pool pool = {.model = asked,
                      .multi = curl_multi_init(),
                      .headers = provider_headers(asked),
                      .calls = allocate(questions->count * sizeof(call)),
                      .count = questions->count,
                      .why = why};
    for (size_t i = 0; i < pool.count; i++)
        pool.calls[i].question = questions->items[i];

    catch_interrupts();
    drive(&pool);
    if (interrupted())
        stop(&pool, STATUS_INTERRUPTED, "interrupted; the replies so far are kept");
    else if (pool.model_is_unknown)
        print_offered_models(asked);

    curl_slist_free_all(pool.headers);
    curl_multi_cleanup(pool.multi);
    free(pool.calls);
    return !pool.stopped;
}
