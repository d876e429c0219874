#pragma once

#include <memory>
#include <optional>

#include "core/model/kinds/devices.h"

namespace allot {

/// A device selector in the part of CEL that Allot evaluates:
///
///     device.driver, device.attributes["DOMAIN"].NAME and device.capacity["DOMAIN"].NAME
///     strings, integers, true, false and quantity("1Gi")
///     compareTo, isGreaterThan and isLessThan, on quantities
///     == != < <= > >= ! && || and brackets
class DeviceSelector {
 public:
  enum class Result {
    Match,
    NoMatch,
    Error,    ///< CEL fails, as it does on an attribute that the device lacks.
    Unknown,  ///< It compares values that Allot can't compare.
  };
  struct Expression;

  /// Empty for any other CEL.
  static std::optional<DeviceSelector> parse(std::string_view text);

  Result evaluate(const std::string& driver, const Device& device) const;

 private:
  explicit DeviceSelector(std::shared_ptr<const Expression> root) : root_(std::move(root)) {}

  std::shared_ptr<const Expression> root_;
};

}  // namespace allot
