// What JavaScript needs of the allocator besides malloc and free.
#include <emscripten/emscripten.h>
#include <malloc.h>

// For finding leaks.
extern "C" EMSCRIPTEN_KEEPALIVE double allocatedBytes() {
  return static_cast<double>(mallinfo().uordblks);
}

// Null if the bytes cannot be had.
extern "C" EMSCRIPTEN_KEEPALIVE void* allocateAligned(size_t alignment, size_t bytes) {
  return memalign(alignment, bytes);
}
