# A project of its own, which scripts/fuzz builds with clang: each target compiles only the sources that it needs.
cmake_minimum_required(VERSION 3.25)
project(allot-fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(root ${CMAKE_SOURCE_DIR}/../..)
include_directories(${root})
add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer,address,undefined
                    -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)
find_package(fmt REQUIRED)

add_library(base OBJECT entry.cpp ${root}/shared/base/text.cpp)
target_link_libraries(base PUBLIC fmt::fmt)

# fuzz_target(NAME SOURCE...): NAME.cpp with the product's SOURCEs.
function(fuzz_target name)
  list(TRANSFORM ARGN PREPEND ${root}/)
  add_executable(${name} ${name}.cpp ${ARGN})
  target_link_libraries(${name} PRIVATE base)
endfunction()

fuzz_target(quantity shared/model/quantity.cpp)
fuzz_target(schedule core/model/kinds/cron.cpp core/scaling/calendar.cpp shared/base/time.cpp)
target_link_libraries(schedule PRIVATE cctz)
fuzz_target(selector core/model/selector.cpp shared/model/names.cpp)
fuzz_target(cgroup agent/cgroup/reader.cpp agent/cgroup/kernel_file.cpp agent/cgroup/identity.cpp
            agent/cgroup/mounts.cpp agent/cgroup/stalls.cpp shared/base/file.cpp)
target_link_libraries(cgroup PRIVATE -lcgroup)
fuzz_target(kernel_log agent/oom/kernel_log.cpp agent/oom/log_parser.cpp agent/cgroup/kernel_file.cpp
            shared/base/file.cpp shared/base/time.cpp shared/base/clock_override.cpp)
fuzz_target(chunk aggregator/store/series/chunk.cpp core/sizing/histogram.cpp)
fuzz_target(frame aggregator/store/series/frame.cpp)
