#pragma once

#include "cli/session/view.h"

namespace allot::cli {

/// With `explains`, each figure's reason stands below the table.
View recommendationView(bool explains);

}  // namespace allot::cli
