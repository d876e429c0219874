#pragma once

#include "cli/session/view.h"

namespace allot::cli {

View outageView();

}  // namespace allot::cli
