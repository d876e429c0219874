# allot_folder(FOLDER [DEPENDENCY...] [PRIVATE DEPENDENCY...]): the sources directly in FOLDER become a library. It is
# named after its path: that of core/model is core_model.
#
# The source tree is not on the include path. Each library has a folder of links to its own headers instead, which
# reaches only those that link it. So a file can't include a header of a folder that it doesn't depend on.
function(allot_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 links "" "" PRIVATE)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  string(REPLACE / _ target ${path})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${links_UNPARSED_ARGUMENTS} PRIVATE ${links_PRIVATE})
  allot_headers(${target} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
endfunction()

# allot_headers(TARGET DIRECTORY): lets TARGET, and whatever links it, include the headers directly in DIRECTORY.
function(allot_headers target directory)
  set(include ${CMAKE_BINARY_DIR}/include/${target})
  cmake_path(RELATIVE_PATH directory BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE relative)
  file(REMOVE_RECURSE ${include})
  file(MAKE_DIRECTORY ${include}/${relative})
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${directory} ${directory}/*.h)
  foreach(header IN LISTS headers)
    file(CREATE_LINK ${directory}/${header} ${include}/${relative}/${header} SYMBOLIC)
  endforeach()
  target_include_directories(${target} PUBLIC ${include})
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
