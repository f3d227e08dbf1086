#include "report/answer_table.h"

#include "base/text.h"
#include "report/fields.h"

#include <stdlib.h>
#include <string.h>

/* A longer cell pushes the rest of its own row aside, and leaves the other rows alone. */
enum { USUAL_WIDTH = 100, WIDEST_COLUMN = 60, GAP = 2 };

/* Columns and rows are objects from a column's title to its width, or to its cell. */
static void set_cell(json_t *columns, json_t *row, const char *title, const char *text)
{
    char *flat = copy_text(text);
    for (char *end = flat; (end = strchr(end, '\n'));)
        *end = ' ';
    buffer safe = {0};
    add_printable(&safe, flat, strlen(flat));
    json_object_set_new(row, title, json_string(buffer_text(&safe)));
    json_int_t width = json_integer_at(columns, title, (json_int_t)strlen(title));
    json_int_t needed = safe.size < WIDEST_COLUMN ? (json_int_t)safe.size : WIDEST_COLUMN;
    json_object_set_new(columns, title, json_integer(needed > width ? needed : width));
    buffer_free(&safe);
    free(flat);
}

/* Those that are compared, or that the case's `expect` names. */
static json_t *telling_fields(const cc_plan *plan, const result *given)
{
    json_t *answer = result_to_json(given);
    char *named = plan->expect ? json_canonical(plan->expect) : copy_text("");
    drop_uncompared(plan->driver->observation_schema, json_object_get(answer, "observation"),
                    named);
    json_t *fields = answer_fields(answer);
    free(named);
    json_decref(answer);
    return fields;
}

static json_t *row_of(json_t *columns, const char *name, const result *given, const cc_plan *plan)
{
    const json_t *expect = plan->expect;
    json_t *row = json_object(), *fields = telling_fields(plan, given);
    /* The dot, which is not printed, keeps these apart from fields of the same names. */
    set_cell(columns, row, ".target", name);
    if (expect && outcome_is_compared(given->kind))
        set_cell(columns, row, ".allowed", result_is_usual(given, expect) ? "yes" : "NO");
    const char *path;
    json_t *value;
    json_object_foreach (fields, path, value)
        set_cell(columns, row, path, json_string_value(value));
    json_decref(fields);
    return row;
}

static bool is_shared(const json_t *rows, const char *title)
{
    const json_t *first = json_object_get(json_array_get(rows, 0), title);
    for (size_t i = 1; i < json_array_size(rows); i++)
        if (!json_equal(first, json_object_get(json_array_get(rows, i), title)))
            return false;
    return *title != '.' && strcmp(title, "outcome") != 0;
}

static bool is_too_wide(json_t *columns)
{
    json_int_t total = 0;
    const char *title;
    json_t *width;
    json_object_foreach (columns, title, width)
        total += json_integer_value(width) + GAP;
    return total > USUAL_WIDTH;
}

static void print_shared_apart(json_t *columns, const json_t *rows)
{
    const char *title, *heading = "From every target:\n";
    json_t *width;
    void *next;
    json_object_foreach_safe(columns, next, title, width)
    {
        if (!is_shared(rows, title))
            continue;
        printf("%s  ", heading);
        print_safely(stdout, title);
        printf("  %s\n", json_text_at(json_array_get(rows, 0), title, ""));
        json_object_del(columns, title);
        heading = "";
    }
    fputs(*heading ? "" : "\n", stdout);
}

/* With no row, the titles. */
static void print_row(json_t *columns, const json_t *row)
{
    const char *title;
    json_t *width;
    int padding = 0;
    json_object_foreach (columns, title, width) {
        const char *cell = row ? json_text_at(row, title, "-") : title + (*title == '.');
        printf("%*s", padding, "");
        print_safely(stdout, cell);
        int room = (int)json_integer_value(width) - (int)strlen(cell);
        padding = (room > 0 ? room : 0) + GAP;
    }
    putchar('\n');
}

static void print_other_fields(const job *done, const roster *names, target_set shown)
{
    const char *heading = "\nFields that are not compared:\n", *path;
    for (size_t i = 0; i < names->count; i++) {
        if (!(shown & target_bit(i)))
            continue;
        json_t *answer = result_to_json(&done->results[i]), *all = answer_fields(answer), *value;
        json_t *in_table = telling_fields(done->plan, &done->results[i]);
        json_t *others = json_object(), *widths = json_object();
        json_object_foreach (all, path, value)
            if (!json_object_get(in_table, path))
                set_cell(widths, others, path, json_string_value(value));
        json_object_foreach (others, path, value) {
            printf("%s  %s: ", heading, names->names[i]);
            print_safely(stdout, path);
            printf(" %s\n", json_string_value(value));
            heading = "";
        }
        json_decref(widths);
        json_decref(others);
        json_decref(in_table);
        json_decref(all);
        json_decref(answer);
    }
}

void print_answer_table(const job *done, const roster *names, target_set shown)
{
    json_t *columns = json_object(), *rows = json_array();
    for (size_t i = 0; i < names->count; i++)
        if (shown & target_bit(i))
            json_array_append_new(rows,
                                  row_of(columns, names->names[i], &done->results[i], done->plan));
    if (is_too_wide(columns))
        print_shared_apart(columns, rows);
    print_row(columns, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++)
        print_row(columns, json_array_get(rows, i));
    print_other_fields(done, names, shown);
    json_decref(rows);
    json_decref(columns);
}
