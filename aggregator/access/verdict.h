#pragma once

#include "aggregator/access/reviews.h"
#include "aggregator/access/rules.h"
#include "aggregator/api/caller.h"
#include "shared/http/url.h"

namespace allot::access {

/// A request, as far as access goes.
struct Petition {
  const Rule& rule;
  const http::Query& query;
  std::string ns, name;  ///< What it is held to, by its path or its query. Empty for all.
};

struct Verdict {
  api::Caller caller;
  std::string refusal;  ///< Empty where the request may go on.
  bool confined = false;
};

Verdict judgeByRole(const api::Caller& caller, const Rule& rule);

/// Empty where the API server would have to be asked, and the asker may not wait. With `vendors`, the answers hold
/// objects of the vendors' API groups, so rights to those count too.
std::optional<Verdict> judgeByKubernetes(Reviews& reviews, const Reviews::Asker& asker, const User& user,
                                         const Petition& petition, bool vendors);

}  // namespace allot::access
