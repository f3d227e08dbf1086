#include "explore/timeline.h"

#include "base/clock.h"
#include "base/files.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { SAVE_MICROSECONDS = 500000, POINTS_A_DOUBLING = 30 };

static bool add_point(const run_folder *run, failure *why)
{
    struct stat status = {0};
    char *path = run_file(run, RUN_PROGRESS);
    lstat(path, &status);
    free(path);
    FILE *file = run_file_continue(run, RUN_PROGRESS, status.st_size, why);
    if (!file)
        return false;
    const run_counts *counts = &run->record.counts;
    size_t time = run->record.search.milliseconds;
    fprintf(file, "{\"seconds\":%zu.%03zu,\"tried\":%zu,\"behaviours\":%zu,\"findings\":%zu}\n",
            time / 1000, time % 1000, counts->tried, counts->behaviours, counts->findings);
    bool written = file_flush(file, run->path, why);
    fclose(file);
    return written;
}

bool timeline_tick(timeline *self, archive *kept, bool at_once, failure *why)
{
    if (!at_once && now_microseconds() - self->saved_at < SAVE_MICROSECONDS)
        return true;
    self->saved_at = now_microseconds();
    size_t time = kept->book.run->record.search.milliseconds;
    if (!archive_save(kept, why))
        return false;
    if (!kept->cases || (!at_once && time < self->next_point_ms))
        return true;
    self->next_point_ms = time + time / POINTS_A_DOUBLING;
    return add_point(kept->book.run, why);
}
