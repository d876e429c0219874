#include "core/model/notice.h"

#include <algorithm>

namespace allot {

std::string Notice::fullText() const { return detail.empty() ? text : text + ": " + detail; }

Notices visibleToLimitedCaller(Notices notices, std::string_view ns) {
  using enum NoticeCode::Visibility;
  std::erase_if(notices, [&](const Notice& notice) {
    const bool inOwnNamespace = !ns.empty() && notice.about && notice.about->ns == ns;
    return notice.code.visibility == Cluster || (notice.code.visibility == OwnNamespace && !inOwnNamespace);
  });
  for (Notice& notice : notices) notice.detail.clear();
  return notices;
}

std::vector<std::string> textsOf(const Notices& notices) {
  std::vector<std::string> texts;
  texts.reserve(notices.size());
  for (const Notice& notice : notices) texts.push_back(notice.fullText());
  return texts;
}

void addOnce(Notices& notices, Notice notice) {
  if (std::ranges::find(notices, notice) == notices.end()) notices.push_back(std::move(notice));
}

Notice attributedTo(const ObjectRef& object, Notice notice) {
  notice.about = object;
  notice.text = object.kind + " " + object.qualifiedName() + ": " + notice.text;
  return notice;
}

}  // namespace allot
