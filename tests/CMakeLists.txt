find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

include_directories(${PROJECT_SOURCE_DIR})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS shared/*.cpp agent/*.cpp core/*.cpp aggregator/*.cpp)
add_executable(allot-tests ${sources})
# Where CMAKE_UNITY_BUILD is on, as it is for the linter, each folder's tests are one unit.
set_target_properties(allot-tests PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(RELATIVE_PATH folder)
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_compile_options(allot-tests PRIVATE -O0)
target_link_libraries(allot-tests PRIVATE agent_loop aggregator_access GTest::gmock_main ${RAPIDCHECK})
# scripts/fuzz builds these with clang. They are named here so that the linters know their flags.
file(GLOB targets CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(allot-fuzz-targets OBJECT EXCLUDE_FROM_ALL ${targets})
set_target_properties(allot-fuzz-targets PROPERTIES UNITY_BUILD OFF)
target_link_libraries(allot-fuzz-targets PRIVATE shared_base)

gtest_discover_tests(allot-tests PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

add_executable(allot-sweep EXCLUDE_FROM_ALL bench/sweep.cpp)
target_link_libraries(allot-sweep PRIVATE agent_cgroup)
