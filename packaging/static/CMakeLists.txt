# allot-static: the CLI's own objects, linked a second time into one file that needs nothing of the system. Debian has no
# archive of some of the libraries, so it links only as scripts/release does it.
set(zones ${CMAKE_CURRENT_BINARY_DIR}/zones)
add_custom_command(OUTPUT ${zones} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pack-zones ${zones} DEPENDS pack-zones)
add_executable(allot-static EXCLUDE_FROM_ALL $<TARGET_OBJECTS:allot> startup.cpp time_zones.cpp ${zones})
target_compile_definitions(allot-static PRIVATE PACKED_ZONES="${zones}")
target_link_libraries(allot-static PRIVATE $<TARGET_PROPERTY:allot,LINK_LIBRARIES>)
target_link_options(allot-static PRIVATE -static-pie)
