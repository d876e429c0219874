#pragma once

namespace allot {

/// Gives the memory that has been freed back to the system. An allocator keeps it otherwise, and after one large
/// question about history that can be more than all the rest of the aggregator takes.
void releaseFreeMemory();

}  // namespace allot
