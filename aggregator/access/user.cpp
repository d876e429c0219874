#include "aggregator/access/user.h"

namespace allot::access {

std::string ResourceAttributes::describe() const {
  std::string text = verb + " " + resource;
  if (!group.empty()) text += "." + group;
  if (!subresource.empty()) text += "/" + subresource;
  if (!name.empty()) text += " " + quote(name);
  return text + (ns.empty() ? " in the whole cluster" : " in namespace " + quote(ns));
}

}  // namespace allot::access
