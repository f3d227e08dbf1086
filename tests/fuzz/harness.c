#include "harness.h"

#include "base/memory.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RED_ZONE = 32 };

/* The linker puts these two in place of the engine's. */
void leave_unguarded(void) __asm__("__wrap_guard_thread");
void *allocate_with_red_zone(arena *pool, size_t size) __asm__("__wrap_arena_allocate");
void *allocate_packed(arena *pool, size_t size) __asm__("__real_arena_allocate");

/* A driver's crash must reach the fuzzer. */
void leave_unguarded(void) {}

void *allocate_with_red_zone(arena *pool, size_t size)
{
    char *block = allocate_packed(pool, size + RED_ZONE);
    ASAN_POISON_MEMORY_REGION(block + size, RED_ZONE);
    return block;
}

void broken(const char *promise)
{
    fprintf(stderr, "BROKEN: %s\n", promise);
    abort();
}

char *exact_text(const void *data, size_t size)
{
    char *text = allocate(size + 1);
    return size ? memcpy(text, data, size) : text;
}

const char *file_holding(const void *data, size_t size)
{
    static char *path;
    static int file;
    if (!path) {
        file = memfd_create("input", 0);
        path = format_text("/proc/self/fd/%d", file);
    }
    REQUIRE(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    return path;
}

const driver *fuzzed_driver(void)
{
    static driver *loaded;
    if (loaded)
        return loaded;
    const char *path = getenv("FUZZ_DRIVER");
    if (!path)
        broken("FUZZ_DRIVER names a driver's library");
    failure why;
    loaded = driver_load(path, &why);
    if (!loaded)
        broken(why.message);
    return loaded;
}
