#include "aggregator/recording/free_memory.h"

#include "shared/base/heap.h"

// They are null in a program that doesn't link tcmalloc.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak]] void MallocExtension_MarkThreadIdle();
extern "C" [[gnu::weak]] void MallocExtension_ReleaseFreeMemory();
// NOLINTEND(readability-identifier-naming)

namespace allot {

void releaseFreeMemory() {
  if (MallocExtension_MarkThreadIdle == nullptr || MallocExtension_ReleaseFreeMemory == nullptr) {
    trimHeap();
    return;
  }
  // Each block in this thread's own cache would keep a whole page from going back.
  MallocExtension_MarkThreadIdle();
  MallocExtension_ReleaseFreeMemory();
}

}  // namespace allot
