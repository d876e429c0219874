#pragma once

namespace allot {

/// Has glibc's allocator give its free pages back to the system. With another C library it does nothing.
void trimHeap();

}  // namespace allot
