// The program allocates with jemalloc. An evaluation makes many small objects for each series, which glibc would
// scatter among a fleet's histories: that took a fifth of its time.

#include <jemalloc/jemalloc.h>

// With several arenas, each thread would keep for itself the most that it ever needed. What a training or a read of
// history has freed goes back to the system within a second.
const char* malloc_conf = "narenas:1,dirty_decay_ms:1000,background_thread:true";
