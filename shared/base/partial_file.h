#pragma once

#include <functional>
#include <string>

#include "shared/base/file.h"

namespace allot {

/// Makes a private file that appears whole or not at all. `fill` writes it under another name, through the descriptor
/// or by that name. If `fill` throws, nothing is left.
void writeViaPartialFile(const std::string& path,
                         const std::function<void(const Descriptor& file, const std::string& partialPath)>& fill);

}  // namespace allot
