# allot_folder(NAME [DEPENDENCY...]): the sources of folder NAME, less main.cpp, become the library allot_NAME.
function(allot_folder name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(allot_${name} STATIC ${sources})
  target_link_libraries(allot_${name} PUBLIC ${ARGN})
endfunction()

# allot_embed(TARGET FUNCTION FILE): defines `std::string_view allot::FUNCTION()`, which returns the text of FILE.
function(allot_embed target function file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
namespace allot { std::string_view @function@() { return R"embedded(@text@)embedded"; } }
]])
  target_sources(${target} PRIVATE ${source})
endfunction()
