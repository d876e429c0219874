# The flags for ALLOT_SANITIZE. They are set for a quick build: scripts/sanitize compiles everything once for each kind.
if(ALLOT_SANITIZE STREQUAL "address")
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(ALLOT_SANITIZE STREQUAL "thread")
  set(sanitizers -fsanitize=thread)
  add_compile_options(-Wno-tsan)  # Asio has fences, which TSan can't follow.
else()
  message(FATAL_ERROR "ALLOT_SANITIZE must be address or thread, not ${ALLOT_SANITIZE}")
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O0")
add_compile_options(${sanitizers} -D_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})

# Tests start the programs with an empty environment and keep their output, so the options are compiled in. Each report
# becomes a file, which scripts/sanitize looks for. UBSan heeds log_path only where it is linked statically.
add_link_options(-static-libasan -static-libubsan)
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/sanitizer_options.cpp @ONLY CONTENT [[
#define OPTIONS(tool, more) \
  extern "C" const char* __##tool##_default_options() { return "log_path='@CMAKE_BINARY_DIR@/reports/report':" more; }
OPTIONS(asan, "detect_stack_use_after_return=1")
OPTIONS(ubsan, "print_stacktrace=1")
OPTIONS(tsan, "second_deadlock_stack=1")
// The reports of one batch share an exception. Its count of references is in libstdc++, where TSan doesn't see it.
extern "C" const char* __tsan_default_suppressions() { return "race:allot::history::DiskFull::~DiskFull"; }
]])
add_library(sanitizer_options INTERFACE)
add_library(sanitizer_options_object OBJECT ${CMAKE_BINARY_DIR}/sanitizer_options.cpp)
target_link_libraries(sanitizer_options INTERFACE $<TARGET_OBJECTS:sanitizer_options_object>)
link_libraries(sanitizer_options)
