// What the allocator has handed out, for finding leaks from JavaScript.
#include <emscripten/emscripten.h>
#include <malloc.h>

extern "C" EMSCRIPTEN_KEEPALIVE double allocatedBytes() {
  return static_cast<double>(mallinfo().uordblks);
}
