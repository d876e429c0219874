#include "aggregator/api/call.h"

namespace allot::api {

http::Response getWhoami(const Call& call) {
  constexpr std::array<std::string_view, 4> kRoles{"limited", "node", "reader", "administrator"};
  const auto items = [&](json::Writer& out) {
    out.object([&] {
      out.field("name", call.caller.name);
      out.field("role", kRoles.at(static_cast<size_t>(call.caller.role)));
      out.field("mayRegisterResources", call.caller.role == Caller::Role::Administrator);
    });
  };
  return answer(items, {});
}

}  // namespace allot::api
