add_library(allot_web STATIC pages.cpp)
target_link_libraries(allot_web PUBLIC allot_http)
