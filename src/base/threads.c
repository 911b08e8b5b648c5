#include "base/threads.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/cpu.h"

enum { IDLE, POSTED, RUNNING, STOPPED };
enum { SPINS_BEFORE_YIELD = 256, AWAKE_NANOSECONDS = 200000 };

typedef struct worker {
    _Alignas(LN_ALIGNMENT) atomic_int state; /* shares its cache line with the job, so that one transfer brings both */
    atomic_bool asleep;
    ln_part_fn *run;
    const void *context;
    size_t number, first, end;
    sem_t wake;
    pthread_t thread;
} worker;

struct ln_threads {
    const linnet_allocator *allocator;
    pid_t process; /* that the workers live in */
    size_t started;
    worker workers[];
};

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Spins for a few microseconds while the state is `state`, and says whether it changed. It has no barrier until then,
 * since a 64-bit kernel may emulate each of ARMv6's. */
static bool spin_while(worker *w, int state) {
    for (int spin = 0; spin < SPINS_BEFORE_YIELD; spin++) {
        if (atomic_load_explicit(&w->state, memory_order_relaxed) != state)
            return atomic_load_explicit(&w->state, memory_order_acquire) != state;
        ln_cpu_relax();
    }
    return false;
}

static void wait_for_work(worker *w) {
    if (spin_while(w, IDLE)) return;
    for (const int64_t start = nanoseconds(); nanoseconds() - start < AWAKE_NANOSECONDS; sched_yield())
        if (spin_while(w, IDLE)) return;
    atomic_store(&w->asleep, true);
    if (atomic_load(&w->state) == IDLE) sem_wait(&w->wake);
    atomic_store(&w->asleep, false);
}

static void *work(void *argument) {
    worker *w = argument;
    ln_float_mode_set(true);
    for (;;) {
        wait_for_work(w);
        int seen = POSTED;
        if (atomic_compare_exchange_strong(&w->state, &seen, RUNNING)) {
            w->run(w->context, w->number, w->first, w->end);
            atomic_store_explicit(&w->state, IDLE, memory_order_release);
        }
        if (seen == STOPPED) return NULL;
    }
}

static void tell(worker *w, int state) {
    atomic_store(&w->state, state);
    if (atomic_load(&w->asleep) && atomic_exchange(&w->asleep, false)) sem_post(&w->wake);
}

void ln_threads_run(ln_threads *threads, ln_part_fn *run, const void *context, size_t units, size_t parts) {
    for (size_t part = 1; part < parts; part++) {
        worker *w = &threads->workers[part - 1];
        w->run = run;
        w->context = context;
        w->first = (size_t)((uint64_t)units * part / parts);
        w->end = (size_t)((uint64_t)units * (part + 1) / parts);
        tell(w, POSTED);
    }
    run(context, 0, 0, units / parts);
    for (worker *w = threads->workers; w < threads->workers + parts - 1; w++) {
        int seen = POSTED;
        if (atomic_load(&w->state) == POSTED && atomic_compare_exchange_strong(&w->state, &seen, IDLE))
            run(context, 0, w->first, w->end);
    }
    for (worker *w = threads->workers; w < threads->workers + parts - 1; w++)
        while (!spin_while(w, RUNNING)) sched_yield();
}

/* Returns an errno value. The workers block all signals, which belong to the host program. */
static int start_workers(ln_threads *threads, size_t count) {
    sigset_t all, saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    int failure = 0;
    while (!failure && threads->started < count) {
        worker *w = &threads->workers[threads->started];
        w->number = threads->started + 1;
        atomic_init(&w->state, IDLE);
        atomic_init(&w->asleep, false);
        sem_init(&w->wake, 0, 0);
        failure = pthread_create(&w->thread, NULL, work, w);
        threads->started += !failure;
    }
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return failure;
}

linnet_status ln_threads_create(const linnet_allocator *allocator, size_t count, ln_threads **threads,
                                linnet_error *err) {
    ln_threads *created = ln_allocate(allocator, sizeof *created + (count - 1) * sizeof(worker), err);
    if (!created) return LINNET_OUT_OF_MEMORY;
    *created = (ln_threads){.allocator = allocator, .process = getpid()};
    const int failure = start_workers(created, count - 1);
    if (failure) {
        ln_threads_free(created);
        return ln_fail(err, LINNET_SYSTEM_ERROR, "could not start %zu threads: %s", count, strerror(failure));
    }
    *threads = created;
    return LINNET_OK;
}

void ln_threads_free(ln_threads *threads) {
    if (!threads) return;
    if (threads->process == getpid()) {
        for (size_t i = 0; i < threads->started; i++) tell(&threads->workers[i], STOPPED);
        for (size_t i = 0; i < threads->started; i++) {
            pthread_join(threads->workers[i].thread, NULL);
            sem_destroy(&threads->workers[i].wake);
        }
    }
    ln_release(threads->allocator, threads);
}
