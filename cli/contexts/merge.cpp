#include "cli/contexts/merge.h"

#include <algorithm>
#include <array>

#include "shared/json/writer.h"

namespace allot::cli {
namespace {

using Part = MergedAnswer::Part;

constexpr std::array<std::string_view, 4> kMergedMembers{"items", "warnings", "notices", "unknown"};

void copyMember(json::Writer& out, std::string_view name, const json::Value& value) {
  out.key(name).raw(value ? value.dump() : "null");
}

void writeMergedList(json::Writer& out, std::string_view name, const std::list<Part>& parts) {
  out.key(name).array([&] {
    for (const Part& part : parts) {
      for (const json::Value& item : part.answer[name].items()) {
        out.object([&] {
          out.field("cluster", part.cluster);
          for (const auto& [key, value] : item.members()) copyMember(out, key, value);
        });
      }
    }
  });
}

void writeCluster(json::Writer& out, const Part& part) {
  out.field("name", part.cluster);
  out.fieldOrNull("error", part.failure ? part.failure->what() : "");
  for (const auto& [key, value] : part.answer.members()) {
    if (std::ranges::count(kMergedMembers, key) == 0) copyMember(out, key, value);
  }
}

}  // namespace

MergedAnswer::Part::Part(ClusterAnswer given)
    : cluster(std::move(given.cluster)), failure(std::move(given.failure)), answer(parser.parse("{}")) {
  if (failure) return;
  try {
    answer = parser.parse(given.body);
  } catch (const Error& error) {
    failure = error.withMessage(fmt::format("its answer can't be read: {}", error.what()));
    answer = parser.parse("{}");
  }
}

MergedAnswer::MergedAnswer(std::vector<ClusterAnswer> answers) {
  for (ClusterAnswer& answer : answers) parts_.emplace_back(std::move(answer));
}

bool MergedAnswer::isComplete() const {
  return std::ranges::none_of(parts_, [](const Part& part) { return part.failure.has_value(); });
}

std::vector<std::string> MergedAnswer::warnings() const {
  std::vector<std::string> all;
  for (const Part& part : parts_) {
    for (const std::string& warning : part.answer["warnings"].strings()) all.push_back(part.cluster + ": " + warning);
    if (part.answer["continue"]) all.push_back(part.cluster + ": there are more; ask it alone to page through them");
  }
  return all;
}

std::string_view MergedAnswer::verdict() const {
  const auto says = [](std::string_view verdict) {
    return [verdict](const Part& part) { return part.answer["verdict"].text() == verdict; };
  };
  if (std::ranges::any_of(parts_, says("no"))) return "no";
  return std::ranges::all_of(parts_, says("yes")) ? "yes" : "unknown";
}

std::string MergedAnswer::json() const {
  const std::string text = json::objectText([&](json::Writer& out) {
    writeMergedList(out, "items", parts_);
    out.field("warnings", warnings());
    writeMergedList(out, "notices", parts_);
    out.key("clusters").array([&] {
      for (const Part& part : parts_) out.object([&] { writeCluster(out, part); });
    });
    if (std::ranges::all_of(parts_, [](const Part& part) { return !part.answer["verdict"]; })) return;
    out.field("verdict", verdict());
    out.field("fits", verdict() == "yes");
    writeMergedList(out, "unknown", parts_);
  });
  return text + "\n";
}

}  // namespace allot::cli
