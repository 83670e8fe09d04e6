// The threads that large kernels are shared among, natively. Results do not depend on their number.
#pragma once

namespace treejit {

// The caller's thread counts, so 1 starts none. By default there is one for each processor that
// the process may use. Throws a Value error unless 1 <= count <= 64.
void setThreadCount(int count);
int threadCount();

}  // namespace treejit
