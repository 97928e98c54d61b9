/* What the thread pool and the GPU loader need of the C library. An object may be for a system whose headers this
   machine lacks, so each function is declared here, under a name that cannot clash with any header's. */
#ifndef SCALY_SYSTEM_H
#define SCALY_SYSTEM_H
#if defined(__GNUC__) && (defined(__linux__) || defined(__APPLE__) || defined(__FreeBSD__))
#define SCALY_POSIX 1

#if defined(__APPLE__)
#define SCALY_LIBC(name) __asm__("_" #name)
#else
#define SCALY_LIBC(name) __asm__(#name)
#endif

/* Room for a mutex, a condition variable or a thread's attributes, on any of these systems. */
typedef struct {
  int64_t words[16];
} scaly_opaque;

extern char* scaly_getenv(const char*) SCALY_LIBC(getenv);
extern int scaly_lock(scaly_opaque*) SCALY_LIBC(pthread_mutex_lock);
extern int scaly_unlock(scaly_opaque*) SCALY_LIBC(pthread_mutex_unlock);

/* Each setting has two names. An empty one counts as unset. */
#define SCALY_SETTING(name) scaly_either_variable("SCALY_" name, "APSI_" name)
static inline const char* scaly_either_variable(const char* first, const char* second) {
  const char* text = scaly_getenv(first);
  if (!text || !*text) text = scaly_getenv(second);
  return text && *text ? text : NULL;
}

/* Moves past a whole number, and gives it, or a billion if it is larger. Gives -1 if there is no digit. */
static inline int64_t scaly_read_count(const char** text) {
  const int64_t most = 1000000000;
  int64_t count = -1;
  for (; **text >= '0' && **text <= '9'; ++*text) {
    count = 10 * (count < 0 ? 0 : count) + (**text - '0');
    if (count > most) count = most;
  }
  return count;
}

#endif
#endif
