#pragma once

#include "shared/kube/config.h"

// For the commands that the CLI prints.
namespace allot::cli {

/// `text` as one word of a shell.
std::string shellWord(std::string_view text);
/// The flags with which kubectl reaches the same cluster, as the same user.
std::string flagsOfKubectl(const kube::ConfigChoice& kube);

}  // namespace allot::cli
