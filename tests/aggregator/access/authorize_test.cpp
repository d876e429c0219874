#include "aggregator/access/authorize.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "aggregator/api/router/router.h"

namespace allot::access {
namespace {

using Role = api::Caller::Role;

enum class Outcome { Refused, Limited, Full };
using enum Outcome;

/// One rule of a Role or a ClusterRole. An empty field matches all.
using Rule = ResourceAttributes;
using Rules = std::vector<Rule>;

Authorizer allowing(Rules rules) {
  return [rules = std::move(rules)](const ResourceAttributes& asked) -> std::optional<bool> {
    const auto covers = [](const std::string& granted, const std::string& wanted) {
      return granted.empty() || granted == wanted;
    };
    return std::ranges::any_of(rules, [&](const Rule& rule) {
      return covers(rule.verb, asked.verb) && covers(rule.group, asked.group) &&
             covers(rule.resource, asked.resource) && covers(rule.ns, asked.ns) && covers(rule.name, asked.name);
    });
  };
}

/// `line` is METHOD TARGET.
api::RoutedRequest requestOf(std::string_view line) {
  const auto words = split(line, ' ');
  const auto routed = api::findRoute(words.at(0), http::parseTarget(words.at(1)));
  if (!routed) throw std::invalid_argument("there is no route for " + std::string(line));
  return *routed;
}

Decision decide(const Rules& rules, const api::RoutedRequest& request, const User& user = {"ada"},
                bool vendorCrds = false) {
  const auto decision = authorizeByRbac(user, request, allowing(rules), vendorCrds);
  if (!decision) throw std::logic_error("every question was answered, and yet there is no decision");
  return *decision;
}

Outcome outcomeOf(const Decision& decision) {
  if (!decision.allowed()) return Refused;
  return decision.caller.limited ? Limited : Full;
}

const Rules kNothing;
const Rules kEverything{{}};
const Rules kListsEverything{{.verb = "list"}};
const Rules kListsInShop{{.verb = "list", .ns = "shop"}};
const Rules kOwnsShop{{.ns = "shop"}};
const Rules kListsPods{{.verb = "list", .resource = "pods"}};
const Rules kListsNodesAndPods{{.verb = "list", .resource = "nodes"}, {.verb = "list", .resource = "pods"}};
const Rules kReports{{.verb = "create", .resource = "reports"}};
const User kAgent{.name = "agent", .extra = {{"authentication.kubernetes.io/node-name", {"node-1"}}}};

TEST(Authorize, ByKubernetesRights) {
  const Rules editsWeb{{.verb = "create", .ns = "shop"}, {.verb = "patch", .ns = "shop", .name = "web"}};
  const Rules onlyPatches{{.verb = "patch"}};
  const Rules editsDomains{{.resource = "schedulerdomains"}};
  const struct {
    const char* name;
    Rules rules;
    const char* request;
    Outcome expected;
  } cases[] = {
      {"a stranger may ask who they are", kNothing, "GET /api/v1/whoami", Full},
      {"a stranger sees no pods", kNothing, "GET /api/v1/pods?namespace=shop", Refused},
      {"a tenant's own pods", kListsInShop, "GET /api/v1/pods?namespace=shop", Limited},
      {"another namespace's pods", kListsInShop, "GET /api/v1/pods?namespace=bank", Refused},
      {"all pods, for a tenant", kListsInShop, "GET /api/v1/pods", Refused},
      {"an empty namespace means all", kListsInShop, "GET /api/v1/pods?namespace=", Refused},
      {"all pods, without nodes", kListsPods, "GET /api/v1/pods", Limited},
      {"all pods, with nodes", kListsNodesAndPods, "GET /api/v1/pods", Full},
      {"nodes, by way of a namespace", kListsInShop, "GET /api/v1/nodes?namespace=shop", Refused},
      {"a namespace that the route doesn't take", kListsInShop, "GET /metrics?namespace=shop", Refused},
      {"the path's namespace wins over the query's", kOwnsShop,
       "DELETE /api/v1/namespaces/bank/cronhpas/web?namespace=shop", Refused},
      {"a tenant's history", kListsInShop, "GET /api/v1/history?namespace=shop&pod=shop/web", Limited},
      {"history of a node", kListsInShop, "GET /api/v1/history?namespace=shop&node=a", Refused},
      {"history of a cgroup", kListsInShop, "GET /api/v1/history?namespace=shop&cgroup=/a", Refused},
      {"history of another's pod", kListsInShop, "GET /api/v1/history?namespace=shop&pod=shopping/web", Refused},
      {"the cluster's history, without nodes", kListsPods, "GET /api/v1/history", Refused},
      {"all findings take more than nodes and pods", kListsNodesAndPods, "GET /api/v1/findings", Refused},
      {"a namespace's findings don't", kListsNodesAndPods, "GET /api/v1/findings?namespace=shop", Limited},
      {"all findings", kListsEverything, "GET /api/v1/findings", Full},
      {"decisions take events too", kListsNodesAndPods, "GET /api/v1/decisions", Refused},
      {"why, for a tenant's own pod", kListsInShop, "GET /api/v1/namespaces/shop/pods/web/why", Limited},
      {"why, for another's pod", kListsInShop, "GET /api/v1/namespaces/bank/pods/web/why", Refused},
      {"all that is stuck, without nodes", kListsPods, "GET /api/v1/why", Refused},
      {"a tenant's what-if", kListsInShop, "POST /api/v1/placements?namespace=shop&replicas=2", Limited},
      {"a tenant's drain", kListsInShop, "POST /api/v1/placements?namespace=shop&drain=a", Refused},
      {"a what-if reads more than nodes and pods", kListsNodesAndPods, "POST /api/v1/placements", Refused},
      {"a what-if changes nothing", kListsEverything, "POST /api/v1/placements", Full},
      {"a reader writes nothing", kListsEverything, "PUT /api/v1/namespaces/shop/cronhpas/web", Refused},
      {"rights to one object", editsWeb, "PUT /api/v1/namespaces/shop/resourcepolicies/web", Limited},
      {"rights to another object", editsWeb, "PUT /api/v1/namespaces/shop/resourcepolicies/db", Refused},
      {"a PUT may create", onlyPatches, "PUT /api/v1/namespaces/shop/resourcepolicies/web", Refused},
      {"putting a domain shows its nodes", editsDomains, "PUT /api/v1/schedulerdomains/gpu", Refused},
      {"deleting one shows nothing", editsDomains, "DELETE /api/v1/schedulerdomains/gpu", Limited},
      {"releasing a namespace", kOwnsShop, "POST /api/v1/release?namespace=shop", Limited},
      {"releasing all", kOwnsShop, "POST /api/v1/release", Refused},
      {"a reader takes no backup", kListsEverything, "GET /api/v1/backup", Refused},
      {"a report needs a token that is bound to a node", kEverything, "POST /api/v1/reports", Refused},
  };
  for (const auto& row : cases)
    EXPECT_EQ(outcomeOf(decide(row.rules, requestOf(row.request))), row.expected) << row.name;
}

TEST(Authorize, AnAgentIsHeldToItsNode) {
  const auto report = requestOf("POST /api/v1/reports");
  EXPECT_FALSE(decide(kNothing, report, kAgent).allowed());
  const Decision decision = decide(kReports, report, kAgent);
  EXPECT_TRUE(decision.allowed());
  EXPECT_EQ(decision.caller.node, "node-1");
}

TEST(Authorize, WorksOutTheRoleForWhoami) {
  const auto whoami = requestOf("GET /api/v1/whoami");
  EXPECT_EQ(decide(kEverything, whoami).caller.role, Role::Administrator);
  EXPECT_EQ(decide(kListsNodesAndPods, whoami).caller.role, Role::Reader);
  EXPECT_EQ(decide(kReports, whoami, kAgent).caller.role, Role::Node);
  EXPECT_EQ(decide(kReports, whoami).caller.role, Role::Limited);
  EXPECT_EQ(decide(kOwnsShop, whoami).caller.role, Role::Limited);
}

TEST(Authorize, VendorsObjectsTakeRightsInTheirOwnGroups) {
  const Rules allotsGroup{{.group = "allot.dev"}};
  const auto request = requestOf("GET /api/v1/cronhpas?namespace=shop");
  EXPECT_EQ(outcomeOf(decide(allotsGroup, request, {"ada"}, false)), Limited);
  EXPECT_EQ(outcomeOf(decide(allotsGroup, request, {"ada"}, true)), Refused);
  EXPECT_EQ(outcomeOf(decide(kListsInShop, request, {"ada"}, true)), Limited);
}

TEST(Authorize, AnUnansweredQuestionIsNotANo) {
  const Authorizer knowsOnlyShop = [](const ResourceAttributes& asked) {
    return asked.ns == "shop" ? std::optional(true) : std::nullopt;
  };
  EXPECT_FALSE(authorizeByRbac({"ada"}, requestOf("GET /api/v1/pods?namespace=shop"), knowsOnlyShop, false));
}

TEST(Authorize, ANewRouteIsClosedUntilItSaysOtherwise) {
  api::Route route{.method = "GET", .path = "/api/v1/new", .handler = {.parameters = {"namespace", "other"}}};
  api::RoutedRequest request{.route = &route, .query = {{"namespace", "shop"}}};
  EXPECT_EQ(outcomeOf(decide(kEverything, request)), Refused);
  EXPECT_FALSE(authorizeByRole({.role = Role::Administrator}, route).allowed());

  route.access = {.audience = api::Audience::Readers, .rights = {api::rights::kListPods}};
  EXPECT_EQ(outcomeOf(decide(kListsNodesAndPods, request)), Full);
  EXPECT_EQ(outcomeOf(decide(kOwnsShop, request)), Refused);

  route.access.limitedView = api::LimitedView{"namespace"};
  EXPECT_EQ(outcomeOf(decide(kOwnsShop, request)), Limited);
  request.query["other"] = "1";
  EXPECT_EQ(outcomeOf(decide(kOwnsShop, request)), Refused);
}

TEST(Authorize, ByTheRoleInATokenFile) {
  const struct {
    const char* request;
    bool reader, node;
  } cases[] = {
      {"GET /api/v1/whoami", true, true},       {"GET /api/v1/nodes", true, false},
      {"POST /api/v1/placements", true, false}, {"POST /api/v1/reports", false, true},
      {"GET /api/v1/backup", false, false},     {"DELETE /api/v1/extendedresources/example.com/x", false, false},
  };
  for (const auto& row : cases) {
    const api::Route& route = *requestOf(row.request).route;
    EXPECT_EQ(authorizeByRole({.role = Role::Reader}, route).allowed(), row.reader) << row.request;
    EXPECT_EQ(authorizeByRole({.role = Role::Node}, route).allowed(), row.node) << row.request;
    EXPECT_TRUE(authorizeByRole({.role = Role::Administrator}, route).allowed()) << row.request;
  }
}

TEST(Authorize, RightsInOneNamespaceOpenNoOther) {
  EXPECT_TRUE(rc::check([] {
    const api::Routes& routes = api::allRoutes();
    const api::Route& route = routes[*rc::gen::inRange<size_t>(0, routes.size())];
    const auto anyNamespace = rc::gen::element<std::string>("shop", "shopping", "bank", "");
    api::RoutedRequest request{.route = &route, .query = {{"namespace", *anyNamespace}}};
    if (contains(route.path, "{namespace}")) request.pathNames["namespace"] = *anyNamespace;

    const api::Audience audience = route.access.audience;
    if (audience == api::Audience::Public || audience == api::Audience::AnyCaller) return;
    const Outcome outcome = outcomeOf(decide(kOwnsShop, request));
    RC_ASSERT(outcome == Refused || (outcome == Limited && request.ns() == "shop"));
  }));
}

}  // namespace
}  // namespace allot::access
