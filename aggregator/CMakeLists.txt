allot_folder(cluster/decode core_scaling shared_json shared_http)
allot_folder(cluster/cache core_model)
allot_folder(cluster/files aggregator_cluster_cache aggregator_cluster_decode)
allot_folder(cluster/watch aggregator_cluster_files shared_kube)

allot_folder(store/sqlite shared_model SQLite::SQLite3)
allot_folder(store/series aggregator_store_sqlite core_history)
allot_folder(store/records aggregator_store_series core_findings core_scaling shared_json)
allot_folder(store/reader aggregator_store_records)
allot_folder(store/maintenance aggregator_store_records aggregator_cluster_decode)
allot_folder(store/remote aggregator_runtime_loop aggregator_store_records aggregator_cluster_cache shared_program
             ${SNAPPY})
allot_folder(recording aggregator_runtime_loop aggregator_store_maintenance aggregator_store_reader
             aggregator_cluster_files core_findings_checks)

allot_folder(runtime/loop shared_base)
allot_folder(runtime aggregator_runtime_loop aggregator_store_records aggregator_cluster_cache shared_kube)
allot_folder(controllers/kills aggregator_runtime)
allot_folder(controllers/placement aggregator_runtime aggregator_cluster_decode)
allot_folder(controllers/schedules aggregator_runtime aggregator_cluster_decode)
allot_folder(controllers aggregator_controllers_kills aggregator_controllers_placement aggregator_controllers_schedules
             aggregator_cluster_watch)
add_subdirectory(web)
allot_folder(api/messages core_accounting shared_json)
allot_folder(api aggregator_api_messages aggregator_recording aggregator_store_remote aggregator_controllers shared_program)
allot_folder(api/views aggregator_api)
allot_folder(api/history aggregator_api)
allot_folder(api/scheduling aggregator_api)
allot_folder(api/router aggregator_api_views aggregator_api_history aggregator_api_scheduling aggregator_web)
allot_embed(aggregator_api_router openApiDocument ${CMAKE_SOURCE_DIR}/docs/openapi.yaml)
allot_folder(access aggregator_api_router)
allot_folder(daemon aggregator_access)

add_executable(allot-aggregator main.cpp)
target_link_libraries(allot-aggregator PRIVATE aggregator_daemon)
# glibc's allocator takes a sixth of the time at 5,000 nodes, and its arenas keep much of what is freed.
# jemalloc would do as well, but hangs under libfaketime, which the demo and the fault test use.
if(NOT ALLOT_SANITIZE)
  find_library(TCMALLOC tcmalloc_minimal REQUIRED)
  target_link_libraries(allot-aggregator PRIVATE ${TCMALLOC})
endif()
install(TARGETS allot-aggregator)
