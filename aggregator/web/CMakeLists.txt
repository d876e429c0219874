# The files under web/ become the table that files.h declares.
set(root ${PROJECT_SOURCE_DIR}/web)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.html ${root}/*.css ${root}/*.js ${root}/*.svg
     ${root}/*.LICENSE)
set(rows "")
foreach(file IN LISTS files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/${file})
  file(READ ${root}/${file} text)
  string(APPEND rows "{\"/${file}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT files.cpp @ONLY CONTENT [[
#include "aggregator/web/files.h"
std::span<const allot::web::File> allot::web::files() {
  static const File all[] = {@rows@};
  return all;
}
]])

add_library(aggregator_web STATIC pages.cpp ${CMAKE_CURRENT_BINARY_DIR}/files.cpp)
target_link_libraries(aggregator_web PUBLIC shared_http)
allot_headers(aggregator_web ${CMAKE_CURRENT_SOURCE_DIR})
