#include "aggregator/cluster/files/replay.h"

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/decode/rule.h"
#include "aggregator/cluster/decode/specs.h"
#include "shared/base/error.h"

namespace allot {

void Replay::add(std::string_view source, std::string_view kind, std::string_view text) {
  const json::Value object = parser_.parse(text);
  try {
    addObject(source, kind, object);
  } catch (const Error& error) {
    state_.warn(describeObject(object, kind),
                fmt::format("{} is left out: {}", describeObject(object, kind), error.what()));
  }
}

void Replay::addObject(std::string_view source, std::string_view kind, const json::Value& object) {
  if (source == kFromFiles) {
    if (!files_) files_.emplace();
    files_->add(readManifest(object, kind, "default"), "the files");
  } else if (kind == "Pod") {
    auto pod = std::make_shared<const Pod>(readPod(object));
    pods_[pod->key()] = pod;
  } else if (kind == "Node") {
    auto node = std::make_shared<const Node>(readNode(object));
    nodes_[node->name] = node;
  } else if (kind == kRegistrations.kind && source == kFromDatabase) {
    stored_.emplace_back(readRegistration(object)).store = Store::Database;
  } else if (kind == kRegistrations.kind) {
    auto registration = std::make_shared<const Registration>(readRegistration(object));
    registrations_[registration->name] = registration;
  } else {
    auto rule = std::make_shared<Rule>(readRule(object, kind));
    if (source == kFromDatabase) rule->meta.store = Store::Database;
    rules_[std::string(source)][rule->meta.key()] = rule;
  }
}

Snapshot Replay::finish() {
  if (files_) {
    files_->moveInto(state_);
  } else {
    state_.replace(std::move(nodes_));
    state_.replace(std::move(pods_));
    state_.replace(registrations_);
  }
  state_.setStoredRegistrations(std::move(stored_));
  for (auto& [source, rules] : rules_) state_.replaceRules(source, std::move(rules));
  return state_.snapshot();
}

}  // namespace allot
