#include "aggregator/controllers/lease.h"

#include <unistd.h>

#include <array>

#include "aggregator/cluster/decode/kinds.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot {
namespace {

constexpr ApiResource kLeases{"Lease", "coordination.k8s.io/v1", "leases"};
constexpr Duration kDuration = 10s, kActFor = 6s, kEvery = 1s, kTimeout = 2s;
/// Pods are still gated while the next holder takes over.
constexpr Duration kGateFor = 15s;
constexpr std::string_view kPlacingAnnotation = "allot.dev/placing";

/// A restarted process is another holder: the old one may only be slow to die.
std::string makeIdentity() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}_{}", host.data(), randomId());
}

/// The API server takes six decimals and no other number.
std::string microTime(Time time) {
  std::string text = formatTime(floorTo(time, 1s));
  text.pop_back();
  return fmt::format("{}.{:03}000Z", text, (time - floorTo(time, 1s)).count());
}

}  // namespace

Lease::Lease(std::shared_ptr<kube::Cluster> cluster, std::string ns, std::string name, std::function<bool()> placing)
    : cluster_(std::move(cluster)),
      ns_(std::move(ns)),
      name_(std::move(name)),
      identity_(makeIdentity()),
      placing_(std::move(placing)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Lease::~Lease() {
  thread_ = {};
  if (record_.holder != identity_) return;
  try {
    kube::Client client(cluster_, {}, kube::Client::RetryAfter::Ignore);
    look(client);  // A renewal that the stop cut short may have landed.
    if (record_.holder == identity_ && write(client, "")) log::info("gave up the Lease {}/{}", ns_, name_);
  } catch (const Error& error) {
    log::warning("leaving the Lease {}/{} to expire: {}", ns_, name_, error.what());
  }
}

uint64_t Lease::term() const {
  const std::lock_guard lock(mutex_);
  return Clock::now() < heldUntil_ ? term_ : 0;
}

bool Lease::holderPlaces() const {
  const std::lock_guard lock(mutex_);
  return Clock::now() < placesUntil_;
}

void Lease::run(const std::stop_token& stop) {
  kube::Client client(cluster_, stop, kube::Client::RetryAfter::Ignore);
  log::info("bidding for the Lease {}/{} as {}", ns_, name_, identity_);
  std::string lastFailure;
  do {
    try {
      bid(client);
      lastFailure.clear();
    } catch (const Error& error) {
      if (!stop.stop_requested() && std::exchange(lastFailure, error.what()) != error.what())
        log::warning("the Lease {}/{}: {}", ns_, name_, error.what());
    }
  } while (sleepFor(kEvery, stop));
}

void Lease::bid(kube::Client& client) {
  if (record_.holder == identity_ && write(client, identity_)) return;
  look(client);
  // One that was deleted under its holder is waited out like any other.
  if (record_.holder.empty() || record_.holder == identity_ || Clock::now() - changed_ >= record_.duration)
    write(client, identity_);
}

void Lease::look(kube::Client& client) {
  const http::Response response = client.send({.target = kLeases.path(ns_, name_)}, kTimeout);
  if (response.ok()) return note(response.body);
  if (response.status != 404) throw http::errorOf(response);
  record_.version.clear();
}

void Lease::note(const std::string& body) {
  json::Parser parser;
  const json::Value root = parser.parse(body), metadata = root["metadata"], spec = root["spec"];
  Record seen{metadata["resourceVersion"].string(),
              spec["holderIdentity"].string(),
              spec["acquireTime"].string(),
              spec["renewTime"].string(),
              std::max<Duration>(kDuration, 1s * spec["leaseDurationSeconds"].integer().value_or(0)),
              spec["leaseTransitions"].integer().value_or(0),
              metadata["annotations"][kPlacingAnnotation].text() == "true",
              metadata["labels"].stringMap(),
              metadata["annotations"].stringMap()};
  if (seen.holder != record_.holder || seen.renewed != record_.renewed) changed_ = Clock::now();
  record_ = std::move(seen);
  const std::lock_guard lock(mutex_);
  if (record_.holder != identity_) heldUntil_ = {};
  placesUntil_ = record_.placing ? changed_ + kGateFor : Clock::time_point();
}

bool Lease::write(kube::Client& client, const std::string& holder) {
  const bool taking = record_.holder != identity_, exists = !record_.version.empty();
  ByName<std::string> annotations = record_.annotations;
  // At a handover the mark stays as it is.
  if (!taking && !holder.empty()) annotations[std::string(kPlacingAnnotation)] = placing_() ? "true" : "false";
  const std::string present = microTime(now());
  const std::string body = json::objectText([&](json::Writer& out) {
    out.key("metadata").object([&] {
      out.field("name", name_);
      if (exists) out.field("resourceVersion", record_.version);
      out.field("labels", record_.labels);
      out.field("annotations", annotations);
    });
    out.key("spec").object([&] {
      out.field("holderIdentity", holder);
      out.field("leaseDurationSeconds", kDuration / 1s);
      out.field("acquireTime", taking || record_.acquired.empty() ? present : record_.acquired);
      out.field("renewTime", present);
      out.field("leaseTransitions", record_.transitions + (taking && exists ? 1 : 0));
    });
  });
  const auto sent = Clock::now();
  const http::Response response = client.send(
      {exists ? "PUT" : "POST", kLeases.path(ns_, exists ? name_ : ""), {{"content-type", "application/json"}}, body},
      kTimeout);
  if (response.status == 409 || (response.status == 404 && exists)) return false;
  if (!response.ok()) throw http::errorOf(response);
  note(response.body);
  const std::lock_guard lock(mutex_);
  if (holder.empty()) return true;
  if (Clock::now() >= heldUntil_) ++term_;
  heldUntil_ = sent + kActFor;
  return true;
}

}  // namespace allot
