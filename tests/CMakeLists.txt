find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

include_directories(${PROJECT_SOURCE_DIR})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS shared/*.cpp agent/*.cpp core/*.cpp aggregator/*.cpp)
add_executable(allot-tests ${sources})
target_compile_options(allot-tests PRIVATE -O0)
target_link_libraries(allot-tests PRIVATE agent_loop aggregator_access GTest::gmock_main ${RAPIDCHECK})
# scripts/fuzz builds these with clang. They are named here so that the linters know their flags.
file(GLOB targets CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(allot-fuzz-targets OBJECT EXCLUDE_FROM_ALL ${targets})
target_link_libraries(allot-fuzz-targets PRIVATE shared_base)

gtest_discover_tests(allot-tests PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

add_executable(allot-sweep EXCLUDE_FROM_ALL bench/sweep.cpp)
target_link_libraries(allot-sweep PRIVATE agent_cgroup)
