#include "aggregator/cluster/files/specs.h"

#include "shared/json/read_tracker.h"

namespace allot {

std::string partsRead(const json::Value& object, const std::function<void()>& decode) {
  json::ReadTracker reading(object);
  decode();
  // It changes with every write, also with those that change nothing else that is kept.
  if (object.type() == json::Value::Type::Object && object["metadata"].type() == json::Value::Type::Object)
    reading.forget(object["metadata"]["resourceVersion"]);
  return reading.text();
}

}  // namespace allot
