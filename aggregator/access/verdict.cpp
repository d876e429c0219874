#include "aggregator/access/verdict.h"

#include <algorithm>
#include <span>

#include "aggregator/cluster/decode/kinds.h"

namespace allot::access {
namespace {

using Role = api::Caller::Role;

/// Asks about one user's rights for one request.
class Hearing {
 public:
  Hearing(Reviews& reviews, const Reviews::Asker& asker, const User& user, const Petition& petition, bool vendors)
      : reviews_(reviews), asker_(asker), user_(user), petition_(petition), vendors_(vendors) {}

  /// The first of `rights` that the user lacks, in words. Empty where there is none.
  std::string lacking(std::span<const Right> rights) {
    for (const Right& right : rights) {
      for (const std::string_view group : groupsOf(right)) {
        const Action action{std::string(right.verb), std::string(group), std::string(right.resource),
                            right.scope == Right::Scope::Cluster ? "" : petition_.ns,
                            right.scope == Right::Scope::Object ? petition_.name : ""};
        const auto allowed = reviews_.allows(asker_, user_, action);
        open_ = open_ || !allowed;
        if (allowed != true) return action.text();
      }
    }
    return "";
  }

  /// Whether a question has gone unanswered, so that nothing follows from the others.
  bool open() const { return open_; }

 private:
  std::vector<std::string_view> groupsOf(const Right& right) const {
    std::vector<std::string_view> groups{right.group};
    // What we create or patch is always in our own group.
    if (!vendors_ || (right.verb != "list" && right.verb != "delete")) return groups;
    for (const ApiResource& kind : kVendorKinds) {
      if (kind.plural == right.resource) groups.push_back(kind.apiVersion.substr(0, kind.apiVersion.find('/')));
    }
    return groups;
  }

  Reviews& reviews_;
  const Reviews::Asker& asker_;
  const User& user_;
  const Petition& petition_;
  const bool vendors_;
  bool open_ = false;
};

/// What a confined caller can't ask for. Empty where the request has nothing of the kind.
std::string excessOf(const Petition& petition) {
  const Confinement& confinement = *petition.rule.confinement;
  if (confinement.needsNamespace && petition.ns.empty()) return "leave out the namespace";
  const auto allowed = split(confinement.parameters, ' ');
  for (const auto& [name, value] : petition.query) {
    if (!value.empty() && std::ranges::count(allowed, name) == 0) return "give the parameter " + quote(name);
    // History takes NAMESPACE/POD.
    if (name == "pod" && contains(value, "/") && !petition.ns.empty() && !value.starts_with(petition.ns + "/"))
      return "name a pod of another namespace";
  }
  return "";
}

Role roleOf(Hearing& hearing, const User& user) {
  if (hearing.lacking(kOverview).empty())
    return hearing.lacking(ruleFor("POST /api/v1/extendedresources")->rights).empty() ? Role::Administrator
                                                                                      : Role::Reader;
  return !user.node().empty() && hearing.lacking(ruleFor(kReportsRoute)->rights).empty() ? Role::Node : Role::Limited;
}

Verdict judge(Hearing& hearing, const User& user, const Petition& petition) {
  const Rule& rule = petition.rule;
  Verdict verdict{{user.name, Role::Limited, user.node()}};
  const auto refused = [&](const std::string& right, const std::string& consequence = {}) {
    verdict.refusal = fmt::format("{} may not {}{}", user.name, right, consequence);
    return verdict;
  };
  if (rule.route == kWhoamiRoute) verdict.caller.role = roleOf(hearing, user);
  if (const std::string right = hearing.lacking(rule.rights); !right.empty()) return refused(right);
  if (rule.audience == Audience::Nodes && user.node().empty())
    return refused("report", " with a token that is bound to no node");
  if (rule.audience == Audience::Nodes || rule.audience == Audience::Anyone) return verdict;

  std::string right = hearing.lacking(kOverview);
  if (right.empty()) right = hearing.lacking(rule.unconfined);
  if (right.empty()) return verdict;
  if (rule.confinement == nullptr) return refused(right);
  if (const std::string excess = excessOf(petition); !excess.empty())
    return refused(right, ", and so may not " + excess);
  verdict.confined = true;
  return verdict;
}

}  // namespace

Verdict judgeByRole(const api::Caller& caller, const Rule& rule) {
  const bool allowed = rule.audience == Audience::Anyone || caller.role == Role::Administrator ||
                       (rule.audience == Audience::Readers && caller.role == Role::Reader) ||
                       (rule.audience == Audience::Nodes && caller.role == Role::Node);
  if (allowed) return {caller};
  return {caller, fmt::format("{} is a {}, who may not {}", caller.name, caller.role == Role::Node ? "node" : "reader",
                              rule.route)};
}

std::optional<Verdict> judgeByKubernetes(Reviews& reviews, const Reviews::Asker& asker, const User& user,
                                         const Petition& petition, bool vendors) {
  Hearing hearing(reviews, asker, user, petition, vendors);
  Verdict verdict = judge(hearing, user, petition);
  return hearing.open() ? std::nullopt : std::optional(std::move(verdict));
}

}  // namespace allot::access
