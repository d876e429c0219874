#pragma once

#include <string>

#include "core/model/notice.h"

// Some of what is missing from an answer is known only to the CLI, such as a file that it could not send.
namespace allot::cli {

/// `body` with `notices` added, and with the verdict that follows once their gaps are counted.
std::string withNotices(const std::string& body, const Notices& notices);

/// The answer where `gaps` leave nothing to ask about.
std::string unknownAnswer(const Notices& gaps);

}  // namespace allot::cli
