#pragma once

#include <span>
#include <string_view>

namespace allot::web {

struct File {
  std::string_view path;  ///< From the folder web, with a slash in front.
  std::string_view text;
};

/// The dashboard's files, as they were at build time.
std::span<const File> files();

}  // namespace allot::web
