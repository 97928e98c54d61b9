/* The thread pool. Each thread has a share of a job's tasks, and takes from the others' once its own is done. A job
   waits for tasks and never for threads, so a worker that is asleep or has lost its core delays nothing. */
static int32_t scaly_run_in_order(int64_t count, int32_t (*task)(int64_t, void*), void* context) {
  int32_t status = 0;
  for (int64_t index = 0; index < count && status == 0; ++index) status = task(index, context);
  return status;
}

#if defined(SCALY_POSIX) && !defined(SCALY_NO_THREADS) && __GCC_ATOMIC_LLONG_LOCK_FREE == 2

#ifndef SCALY_WORKER_STACK_BYTES
#define SCALY_WORKER_STACK_BYTES (16 << 20)
#endif

extern int scaly_attr_init(scaly_opaque*) SCALY_LIBC(pthread_attr_init);
extern int scaly_attr_set_stack(scaly_opaque*, size_t) SCALY_LIBC(pthread_attr_setstacksize);
extern int scaly_attr_destroy(scaly_opaque*) SCALY_LIBC(pthread_attr_destroy);
extern int scaly_create(void**, const scaly_opaque*, void* (*)(void*), void*) SCALY_LIBC(pthread_create);
extern int scaly_join(void*, void**) SCALY_LIBC(pthread_join);
extern void* scaly_self(void) SCALY_LIBC(pthread_self);
extern int scaly_mutex_init(scaly_opaque*, const void*) SCALY_LIBC(pthread_mutex_init);
extern int scaly_cond_init(scaly_opaque*, const void*) SCALY_LIBC(pthread_cond_init);
extern int scaly_cond_wait(scaly_opaque*, scaly_opaque*) SCALY_LIBC(pthread_cond_wait);
extern int scaly_cond_broadcast(scaly_opaque*) SCALY_LIBC(pthread_cond_broadcast);
extern int scaly_yield(void) SCALY_LIBC(sched_yield);
extern int scaly_get_time(int, long*) SCALY_LIBC(clock_gettime);
#if defined(__linux__)
extern int scaly_get_affinity(int, size_t, uint64_t*) SCALY_LIBC(sched_getaffinity);
#else
extern long scaly_sysconf(int) SCALY_LIBC(sysconf);
#endif
#if defined(__GLIBC__) || defined(SCALY_GLIBC)
/* Its pthread_atfork is in a static library that only a development package has. */
extern int scaly_at_fork(void (*)(void), void (*)(void), void (*)(void), void*) SCALY_LIBC(__register_atfork);
extern void scaly_forget_at_fork(void*) SCALY_LIBC(__cxa_finalize);
#else
extern int scaly_pthread_atfork(void (*)(void), void (*)(void), void (*)(void)) SCALY_LIBC(pthread_atfork);
#define scaly_at_fork(before, parent, child, owner) scaly_pthread_atfork(before, parent, child)
#define scaly_forget_at_fork(owner) (void)(owner)
#endif

/* A job is one word: its serial number, how many shares it has, and how many tasks. A share is the word of the last
   job that took from it, with its next task in the low field. So nothing is reset between jobs. */
enum { SCALY_MOST_TASKS = 256, SCALY_FIELD_BITS = 9, SCALY_DEFAULT_SPIN_MICROSECONDS = 2000 };
#define SCALY_FIELD(word) ((int64_t)((word) & ((1U << SCALY_FIELD_BITS) - 1)))
#define SCALY_SERIAL(word) ((word) >> 2 * SCALY_FIELD_BITS)
/* Two cache lines, since processors fetch them in pairs. */
#define SCALY_APART __attribute__((aligned(128)))

/* Where threads sleep until a word changes. */
typedef struct {
  uint64_t sleepers;
  scaly_opaque mutex;
  scaly_opaque changed;
} scaly_bed;

static struct {
  SCALY_APART uint64_t job; /* one with no tasks ends the workers */
  int32_t (*task)(int64_t, void*);
  void* context;
  int32_t status;
  SCALY_APART uint64_t finished; /* tasks, of all jobs */
  SCALY_APART scaly_bed idle;
  SCALY_APART scaly_bed caller;
  int64_t spin_nanoseconds;
  SCALY_APART bool is_taken; /* by a caller, who owns what follows */
  bool has_fork_handler;
  uint64_t given;    /* tasks, of all jobs */
  int64_t asked_for; /* threads, when the workers were started; 0 before that */
  int64_t worker_count;
  void* workers[SCALY_MOST_TASKS];
  int64_t wanted; /* threads; 0 until that is decided */
  void* first_to_fail;
  struct {
    SCALY_APART uint64_t word;
  } shares[SCALY_MOST_TASKS];
} scaly_pool;

static int64_t scaly_count_setting(const char* text) {
  int64_t count = text ? scaly_read_count(&text) : -1;
  return text && *text ? -1 : count;
}

static int64_t scaly_core_count(void) {
#if defined(__linux__)
  uint64_t mask[128] = {0};
  int64_t count = 0;
  if (scaly_get_affinity(0, sizeof mask, mask) != 0) return 1;
  for (size_t word = 0; word < sizeof mask / sizeof *mask; ++word)
    for (; mask[word]; mask[word] &= mask[word] - 1) ++count;
  return count;
#else
  const int processors_online = 58;
  long count = scaly_sysconf(processors_online);
  return count > 1 ? count : 1;
#endif
}

SCALY_INTERNAL void scaly_set_threads(int64_t count) {
  if (count < 1) count = scaly_count_setting(SCALY_SETTING("THREADS"));
  if (count < 1) count = scaly_core_count();
  __atomic_store_n(&scaly_pool.wanted, count < SCALY_MOST_TASKS ? count : (int64_t)SCALY_MOST_TASKS, __ATOMIC_RELAXED);
}

SCALY_INTERNAL int64_t scaly_thread_count(void) {
  if (__atomic_load_n(&scaly_pool.wanted, __ATOMIC_RELAXED) == 0) scaly_set_threads(0);
  return __atomic_load_n(&scaly_pool.wanted, __ATOMIC_RELAXED);
}

static uint64_t scaly_nanoseconds(void) {
  long now[4] = {0};
  scaly_get_time(0, now);
  return (uint64_t)now[0] * 1000000000U + (uint64_t)now[1];
}

/* Gives the word's new value, or the old one if the time for spinning has passed. */
static uint64_t scaly_spin(const uint64_t* word, uint64_t old) {
  const uint64_t patience = (uint64_t)scaly_pool.spin_nanoseconds;
  for (uint64_t start = 0; patience > 0;) {
    for (int turn = 0; turn < 128; ++turn) {
      uint64_t seen = __atomic_load_n(word, __ATOMIC_ACQUIRE);
      if (seen != old) return seen;
#if defined(__x86_64__) || defined(__i386__)
      __builtin_ia32_pause();
#elif defined(__aarch64__)
      __asm__ __volatile__("isb");
#endif
    }
    uint64_t now = scaly_nanoseconds();
    if (start == 0) start = now;
    if (now - start >= patience) break;
    scaly_yield(); /* to the thread that is awaited, if it shares this core */
  }
  return old;
}

static uint64_t scaly_await_change(const uint64_t* word, uint64_t old, scaly_bed* bed) {
  uint64_t seen = scaly_spin(word, old);
  if (seen != old) return seen;
  scaly_lock(&bed->mutex);
  __atomic_add_fetch(&bed->sleepers, 1, __ATOMIC_SEQ_CST);
  while ((seen = __atomic_load_n(word, __ATOMIC_SEQ_CST)) == old) scaly_cond_wait(&bed->changed, &bed->mutex);
  __atomic_sub_fetch(&bed->sleepers, 1, __ATOMIC_RELAXED);
  scaly_unlock(&bed->mutex);
  return seen;
}

static void scaly_wake(scaly_bed* bed) {
  if (__atomic_load_n(&bed->sleepers, __ATOMIC_SEQ_CST) == 0) return;
  scaly_lock(&bed->mutex);
  scaly_unlock(&bed->mutex);
  scaly_cond_broadcast(&bed->changed);
}

/* Takes a quarter of what is left of a share at a time, and gives how many tasks that came to. Only a task that it
   has claimed shows that the job is not over, and so lets it read the job's fields. */
static int64_t scaly_drain_share(uint64_t job, int64_t share) {
  const int64_t count = SCALY_FIELD(job), shares = SCALY_FIELD(job >> SCALY_FIELD_BITS);
  const int64_t start = share * count / shares, end = (share + 1) * count / shares;
  uint64_t* word = &scaly_pool.shares[share].word;
  int64_t done = 0;
  for (uint64_t seen = __atomic_load_n(word, __ATOMIC_RELAXED); SCALY_SERIAL(seen) <= SCALY_SERIAL(job);) {
    const int64_t first = SCALY_SERIAL(seen) == SCALY_SERIAL(job) ? SCALY_FIELD(seen) : start;
    if (first == end) break;
    const int64_t last = first + (end - first + 3) / 4;
    const uint64_t claimed = job - (uint64_t)count + (uint64_t)last;
    if (!__atomic_compare_exchange_n(word, &seen, claimed, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) continue;
    for (int64_t index = first; index < last && __atomic_load_n(&scaly_pool.status, __ATOMIC_RELAXED) == 0; ++index) {
      int32_t status = scaly_pool.task(index, scaly_pool.context);
      if (status != 0) __atomic_store_n(&scaly_pool.status, status, __ATOMIC_RELAXED);
    }
    done += last - first;
    seen = claimed;
  }
  return done;
}

static void scaly_take_part(uint64_t job, int64_t thread) {
  const int64_t shares = SCALY_FIELD(job >> SCALY_FIELD_BITS);
  for (int64_t step = 0; step < shares; ++step) {
    int64_t done = scaly_drain_share(job, (thread + step) % shares);
    if (done == 0) continue;
    __atomic_add_fetch(&scaly_pool.finished, (uint64_t)done, __ATOMIC_SEQ_CST);
    if (thread != 0) scaly_wake(&scaly_pool.caller);
  }
}

static void* scaly_work(void* thread) {
  for (uint64_t job = 0;;) {
    job = scaly_await_change(&scaly_pool.job, job, &scaly_pool.idle);
    if (SCALY_FIELD(job) == 0) return NULL;
    scaly_take_part(job, (int64_t)(intptr_t)thread);
  }
}

static uint64_t scaly_post(int64_t count, int64_t shares) {
  uint64_t serial = SCALY_SERIAL(__atomic_load_n(&scaly_pool.job, __ATOMIC_RELAXED)) + 1;
  uint64_t job = (serial << SCALY_FIELD_BITS | (uint64_t)shares) << SCALY_FIELD_BITS | (uint64_t)count;
  __atomic_store_n(&scaly_pool.job, job, __ATOMIC_SEQ_CST);
  scaly_wake(&scaly_pool.idle);
  return job;
}

static void scaly_stop_workers(void) {
  if (scaly_pool.worker_count > 0) scaly_post(0, 0);
  while (scaly_pool.worker_count > 0) scaly_join(scaly_pool.workers[--scaly_pool.worker_count], NULL);
}

/* The child has none of the workers, nor the thread that may have taken the pool. */
static void scaly_after_fork(void) {
  scaly_pool.worker_count = scaly_pool.asked_for = 0;
  scaly_pool.first_to_fail = NULL;
  scaly_pool.is_taken = false;
}

static void scaly_make_bed(scaly_bed* bed) {
  bed->sleepers = 0;
  scaly_mutex_init(&bed->mutex, NULL);
  scaly_cond_init(&bed->changed, NULL);
}

/* Makes do with as many as the system allows. */
static void scaly_start_workers(int64_t threads) {
  scaly_stop_workers();
  if (!scaly_pool.has_fork_handler && scaly_at_fork(NULL, NULL, scaly_after_fork, &scaly_pool) != 0) return;
  scaly_pool.has_fork_handler = true;
  scaly_pool.asked_for = threads;
  scaly_pool.job = scaly_pool.finished = scaly_pool.given = 0;
  for (int64_t share = 0; share < threads; ++share) scaly_pool.shares[share].word = 0;
  scaly_make_bed(&scaly_pool.idle);
  scaly_make_bed(&scaly_pool.caller);
  int64_t spin = scaly_count_setting(SCALY_SETTING("SPIN"));
  scaly_pool.spin_nanoseconds = 1000 * (spin < 0 ? (int64_t)SCALY_DEFAULT_SPIN_MICROSECONDS : spin);

  scaly_opaque attributes;
  scaly_attr_init(&attributes);
  scaly_attr_set_stack(&attributes, SCALY_WORKER_STACK_BYTES);
  for (intptr_t thread = 1; thread < threads; ++thread) {
    if (scaly_create(&scaly_pool.workers[thread - 1], &attributes, scaly_work, (void*)thread) != 0) break;
    scaly_pool.worker_count = thread;
  }
  scaly_attr_destroy(&attributes);
}

static bool scaly_take_pool(void) {
  return !__atomic_load_n(&scaly_pool.is_taken, __ATOMIC_RELAXED) &&
         !__atomic_exchange_n(&scaly_pool.is_taken, true, __ATOMIC_ACQUIRE);
}

/* No worker may outlive its code, as it would after dlclose. The pool stays taken, so later calls use one thread. */
__attribute__((destructor)) static void scaly_close_pool(void) {
  if (!scaly_take_pool()) return;
  scaly_stop_workers();
  if (scaly_pool.has_fork_handler) scaly_forget_at_fork(&scaly_pool);
}

SCALY_INTERNAL int32_t scaly_spread(int64_t count, int32_t (*task)(int64_t, void*), void* context) {
  if (count < 2 || count > SCALY_MOST_TASKS) return scaly_run_in_order(count, task, context);
  const int64_t threads = scaly_thread_count();
  if (threads < 2 || !scaly_take_pool()) return scaly_run_in_order(count, task, context);
  if (threads != scaly_pool.asked_for) scaly_start_workers(threads);
  scaly_pool.task = task;
  scaly_pool.context = context;
  scaly_pool.status = 0;
  scaly_pool.given += (uint64_t)count;
  scaly_take_part(scaly_post(count, count <= scaly_pool.worker_count ? count : scaly_pool.worker_count + 1), 0);
  for (uint64_t seen = __atomic_load_n(&scaly_pool.finished, __ATOMIC_ACQUIRE); seen != scaly_pool.given;)
    seen = scaly_await_change(&scaly_pool.finished, seen, &scaly_pool.caller);
  int32_t status = scaly_pool.status;
  scaly_pool.first_to_fail = NULL;
  __atomic_store_n(&scaly_pool.is_taken, false, __ATOMIC_RELEASE);
  return status;
}

SCALY_INTERNAL bool scaly_is_first_to_fail(void) {
  if (!__atomic_load_n(&scaly_pool.is_taken, __ATOMIC_RELAXED)) return true;
  void* first = NULL;
  return __atomic_compare_exchange_n(&scaly_pool.first_to_fail, &first, scaly_self(), false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED) ||
         first == scaly_self();
}

#else

SCALY_INTERNAL int32_t scaly_spread(int64_t count, int32_t (*task)(int64_t, void*), void* context) {
  return scaly_run_in_order(count, task, context);
}

#endif
