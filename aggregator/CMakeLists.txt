# The core: pure functions of a snapshot.
allot_folder(snapshot allot_model)
allot_folder(accounting allot_snapshot)
allot_folder(placement allot_snapshot)
allot_folder(scaling allot_placement ${CCTZ})
allot_folder(sizing allot_snapshot)
allot_folder(findings allot_accounting allot_scaling)

allot_folder(sources allot_scaling allot_kube)
allot_folder(history allot_findings allot_sizing SQLite::SQLite3)
allot_folder(recording allot_sources allot_history)
allot_folder(remote allot_sources allot_history allot_program ${SNAPPY})
allot_folder(controllers allot_sources allot_history)
add_subdirectory(web)
allot_folder(api allot_recording allot_remote allot_controllers allot_program allot_web)
allot_embed(allot_api openApiDocument ${CMAKE_SOURCE_DIR}/docs/openapi.yaml)
allot_folder(access allot_api)
allot_folder(daemon allot_access)

add_executable(allot-aggregator main.cpp)
target_link_libraries(allot-aggregator PRIVATE allot_daemon)
# glibc's allocator takes a sixth of the time at 5,000 nodes, and its arenas keep much of what is freed.
# jemalloc would do as well, but hangs under libfaketime, which the demo and the fault test use.
if(NOT ALLOT_SANITIZE)
  find_library(TCMALLOC tcmalloc_minimal REQUIRED)
  target_link_libraries(allot-aggregator PRIVATE ${TCMALLOC})
endif()
install(TARGETS allot-aggregator)
