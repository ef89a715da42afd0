#include "warp.h"

#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum {
    STACK_BYTES = 1 << 16,
    MAX_STORES = 1 << 22
};

typedef struct store {
    char *place;
    uint64_t before, after;
    uint32_t size;
    bool is_struct; /* whose padding may differ between lanes */
} store;

typedef struct lane {
    void *resume[5];
    primitive waits_at;
} lane;

int warp_lane;

static struct {
    int count;
    lane lanes[MAX_LANES];
    void *scheduler[5];
    kernel_fn kernel;
    int block;
    void *const *arguments;
    double given[2][MAX_LANES]; /* at this meeting and the last, which later lanes have yet to read */
    int meetings;
    size_t store_count, first_store;
    bool is_running;
    const char *fault;
} warp;

static _Alignas(64) char stacks[MAX_LANES][STACK_BYTES + 576]; /* staggered in the cache */
static store stores[MAX_STORES];

static uint64_t value_at(const store *s)
{
    uint64_t value = 0;
    if (s->size == sizeof value)
        __builtin_memcpy(&value, s->place, sizeof value);
    else
        for (uint32_t i = 0; i < s->size; i++)
            value |= (uint64_t)(unsigned char)s->place[i] << 8 * i;
    return value;
}

static void set_value(const store *s, uint64_t value)
{
    if (s->size == sizeof value)
        __builtin_memcpy(s->place, &value, sizeof value);
    else
        for (uint32_t i = 0; i < s->size; i++)
            s->place[i] = (char)(value >> 8 * i);
}

static inline void note_store(char *place, size_t size, bool is_struct)
{
    if ((uintptr_t)place - (uintptr_t)stacks[warp_lane] < STACK_BYTES)
        return;
    for (size_t done = 0; done < size && warp.store_count < MAX_STORES; done += 8) {
        store *s = &stores[warp.store_count++];
        *s =
            (store){.place = place + done, .size = size - done < 8 ? size - done : 8, .is_struct = is_struct};
        s->before = value_at(s);
    }
}

/* What the compiler calls before each store. */
#define STORE_HOOK(size)                                                                                     \
    void hook_store##size##_noabort(char *place)                                                             \
    {                                                                                                        \
        note_store(place, size, false);                                                                      \
    }
STORE_HOOK(1)
STORE_HOOK(2)
STORE_HOOK(4)
STORE_HOOK(8)
STORE_HOOK(16)

void hook_storeN_noabort(char *place, size_t size)
{
    note_store(place, size, false);
}

/* And what the linker puts in place of these. */
void *__real_memmove(void *to, const void *from, size_t size);
void *__real_memset(void *to, int byte, size_t size);

void *__wrap_memmove(void *to, const void *from, size_t size)
{
    if (warp.is_running)
        note_store(to, size, true);
    return __real_memmove(to, from, size);
}

void *__wrap_memcpy(void *to, const void *from, size_t size)
{
    return __wrap_memmove(to, from, size);
}

void *__wrap_memset(void *to, int byte, size_t size)
{
    if (warp.is_running)
        note_store(to, size, false);
    return __real_memset(to, byte, size);
}

/* Hooks that the compiler calls as well, and that have nothing to do. */
void hook_loadN_noabort(void)
{
}

void __asan_handle_no_return(void)
{
}

static void hide_stores(void)
{
    for (size_t i = warp.first_store; i < warp.store_count; i++)
        stores[i].after = value_at(&stores[i]);
    for (size_t i = warp.store_count; i-- > warp.first_store;)
        set_value(&stores[i], stores[i].before);
    warp.first_store = warp.store_count;
}

static void publish_stores(void)
{
    for (size_t i = 0; i < warp.store_count; i++)
        set_value(&stores[i], stores[i].after);
    for (const store *s = stores; s < stores + warp.store_count; s++) {
        if (!s->is_struct && value_at(s) != s->after)
            warp.fault = "two lanes wrote different values to one place";
        if (!is_device_memory(s->place, s->size))
            warp.fault = "a lane wrote outside the device's memory";
    }
    if (warp.store_count == MAX_STORES)
        warp.fault = "the lanes wrote more between two meetings than the stand-in can undo";
    warp.store_count = warp.first_store = 0;
}

__attribute__((noinline)) static void jump_to(void **place)
{
    __builtin_longjmp(place, 1);
}

/* The last lane to come makes the stores visible, and starts the next round. */
static void **next_turn(void)
{
    hide_stores();
    if (warp.lanes[warp_lane].waits_at != warp.lanes[0].waits_at)
        warp.fault = "the lanes wait at different primitives";
    if (++warp_lane == warp.count) {
        publish_stores();
        warp_lane = 0;
        warp.meetings++;
        if (warp.fault || warp.lanes[0].waits_at == PRIMITIVE_EXIT)
            return warp.scheduler;
    }
    return warp.lanes[warp_lane].resume;
}

const double *warp_meet(primitive kind, double value)
{
    double *given = warp.given[warp.meetings % 2];
    given[warp_lane] = value;
    warp.lanes[warp_lane].waits_at = kind;
    if (__builtin_setjmp(warp.lanes[warp_lane].resume) == 0)
        jump_to(next_turn());
    return given;
}

static void lane_main(void)
{
    if (__builtin_setjmp(warp.lanes[warp_lane].resume) == 0)
        jump_to(warp.scheduler);
    warp.kernel(warp.block, warp.arguments);
    warp_meet(PRIMITIVE_EXIT, 0);
}

__attribute__((noinline)) static void start_lane(void)
{
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stacks[warp_lane], .ss_size = STACK_BYTES};
    makecontext(&context, lane_main, 0);
    if (__builtin_setjmp(warp.scheduler) == 0)
        setcontext(&context);
}

const char *warp_run(int lanes, kernel_fn kernel, int block, void *const *arguments)
{
    warp.count = lanes;
    warp.kernel = kernel;
    warp.block = block;
    warp.arguments = arguments;
    warp.fault = NULL;
    for (warp_lane = 0; warp_lane < lanes; warp_lane++)
        start_lane();
    warp_lane = 0;
    warp.is_running = true;
    if (__builtin_setjmp(warp.scheduler) == 0)
        jump_to(warp.lanes[0].resume);
    warp.is_running = false;
    return warp.fault;
}
