find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS shared/*.cpp agent/*.cpp aggregator/*.cpp)
add_executable(allot-tests ${sources})
target_compile_options(allot-tests PRIVATE -O0)
target_link_libraries(allot-tests PRIVATE allot_loop allot_access GTest::gmock_main ${RAPIDCHECK})
# scripts/fuzz builds these with clang. They are named here so that the linters know their flags.
file(GLOB targets CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(allot-fuzz-targets OBJECT EXCLUDE_FROM_ALL ${targets})
target_link_libraries(allot-fuzz-targets PRIVATE allot_base)

gtest_discover_tests(allot-tests PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

add_executable(allot-sweep EXCLUDE_FROM_ALL bench/sweep.cpp)
target_link_libraries(allot-sweep PRIVATE allot_cgroup)
