#pragma once

#include <optional>
#include <string>
#include <string_view>

// Recognises the usual ways in which text that was meant as manifests is something else.
namespace allot {

/// What to do about text that could not be read. It is empty if the text is nothing that we recognise.
std::string hintForUnreadable(std::string_view text);

/// The first line on which a YAML document has a second `kind` at its top, as files do that were joined with cat.
std::optional<size_t> lineOfSecondKind(std::string_view yaml);

}  // namespace allot
