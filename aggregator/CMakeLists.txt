# The core: pure functions of a snapshot.
allot_folder(snapshot allot_model)
allot_folder(accounting allot_snapshot)
allot_folder(placement allot_snapshot)
allot_folder(scaling allot_placement ${CCTZ})
allot_folder(findings allot_accounting allot_scaling)

allot_folder(sources allot_scaling allot_kube)
allot_folder(history allot_findings SQLite::SQLite3)
allot_folder(recording allot_sources allot_history)
allot_folder(controllers allot_sources allot_history)
add_subdirectory(web)
allot_folder(api allot_recording allot_controllers allot_program allot_web)
allot_embed(allot_api openApiDocument ${CMAKE_SOURCE_DIR}/docs/openapi.yaml)
allot_folder(daemon allot_api)

add_executable(allot-aggregator main.cpp)
target_link_libraries(allot-aggregator PRIVATE allot_daemon)
install(TARGETS allot-aggregator)
