#include "tests/fuzz/target.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  allot::fuzz::run({reinterpret_cast<const char*>(data), size});
  return 0;
}
