#include "core/model/gaps.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/model/notice_codes.h"

namespace allot {
namespace {

/// Thousands of pods may each have a gap of their own, and the first few say all that is needed.
constexpr size_t kMaxNoticesOfGaps = 100;

void addIfRoom(Notices& notices, Notice notice) {
  if (notices.size() < kMaxNoticesOfGaps) addOnce(notices, std::move(notice));
}

std::string_view topicOf(std::string_view kind) {
  if (kind.starts_with("PersistentVolume") || kind == "StorageClass") return "volumes";
  return kind.starts_with("Resource") || kind == "DeviceClass" ? "resource claims" : "another object";
}

}  // namespace

std::string_view nameOf(Verdict verdict) { return std::array{"yes", "no", "unknown"}.at(static_cast<size_t>(verdict)); }

void Gaps::note(std::string_view kind, const Health& health) {
  if (kind.empty()) return;
  if (!read_.contains(kind)) read_.emplace(kind);
  if (!health.complete() && !incomplete_.contains(kind)) incomplete_.emplace(kind, health);
}

void Gaps::note(Notice notice) { addIfRoom(unknowns_, std::move(notice)); }

void Gaps::warn(Notice notice) { addIfRoom(warnings_, std::move(notice)); }

void Gaps::noteNotGiven(std::string_view kind) {
  const ObjectRef about{std::string(kind)};
  if (std::ranges::any_of(warnings_, [&](const Notice& known) { return known.about == about; })) return;
  warn({notice::kKindNotGiven, about,
        fmt::format("a pod relies on {}, but the files hold no {}, so that is not checked", topicOf(kind), kind)});
}

void Gaps::noteInput(const Notices& notices) {
  for (const Notice& given : notices) {
    const std::string kind = given.about ? given.about->kind : "";
    const bool wasRead = kind.empty() || kind == "Pod" || kind == "Node" || read_.contains(kind);
    const bool isLeftOut = given.code == notice::kObjectLeftOut && wasRead;
    // With a part of the input missing or stale, a node that has room may be among what was not seen.
    const bool hidesRoom =
        given.code == notice::kOutOfDate || given.code == notice::kHistoryGap || given.code == notice::kInputIncomplete;
    if (isLeftOut || hidesRoom || given.code == notice::kUnknownKind) note(given);
    if (hidesRoom || (isLeftOut && kind == "Node")) doubtNo();
  }
}

void Gaps::merge(const Gaps& other) {
  read_.insert(other.read_.begin(), other.read_.end());
  incomplete_.insert(other.incomplete_.begin(), other.incomplete_.end());
  for (const Notice& unknown : other.unknowns_) note(unknown);
  for (const Notice& warning : other.warnings_) warn(warning);
  doubtsNo_ = doubtsNo_ || other.doubtsNo_;
}

Verdict Gaps::verdict(bool fits) const {
  if (empty()) return fits ? Verdict::Yes : Verdict::No;
  return fits || doubtsNo_ ? Verdict::Unknown : Verdict::No;
}

Notices Gaps::unknowns() const {
  Notices all;
  for (const auto& [kind, health] : incomplete_) {
    all.push_back({notice::kKindIncomplete, ObjectRef{kind},
                   fmt::format("this answer may be wrong, because the list of {} objects is incomplete", kind),
                   health.state == Health::State::Pending ? "it has not come yet" : health.why});
  }
  all.insert(all.end(), unknowns_.begin(), unknowns_.end());
  return all;
}

void Gaps::addTo(Notices& notices) const {
  for (Notice& unknown : unknowns()) {
    const auto isAboutSameKind = [&](const Notice& known) { return known.about == unknown.about; };
    if (unknown.code == notice::kKindIncomplete && std::ranges::any_of(notices, isAboutSameKind)) continue;
    addOnce(notices, std::move(unknown));
  }
  for (const Notice& warning : warnings_) addOnce(notices, warning);
}

}  // namespace allot
