#include "aggregator/api/messages/answer.h"

namespace allot::api {
namespace {

void writeNotice(json::Writer& out, const Notice& notice) {
  out.object([&] {
    out.field("code", notice.code.name);
    out.fieldOrNull("object", notice.about ? notice.about->key() : "");
    out.field("text", notice.fullText());
  });
}

}  // namespace

std::string answerText(const WriteJson& items, const Notices& notices, const WriteJson& moreMembers) {
  std::string text = json::objectText([&](json::Writer& out) {
    // The CLI knows an aggregator by `items` coming first.
    out.key("items").array([&] { items(out); });
    out.field("warnings", textsOf(notices));
    out.key("notices").array([&] {
      for (const Notice& notice : notices) writeNotice(out, notice);
    });
    if (moreMembers) moreMembers(out);
  });
  text += '\n';
  return text;
}

std::string textAfterItems(const Notices& notices, const WriteJson& moreMembers) {
  return answerText([](json::Writer& /*out*/) {}, notices, moreMembers).substr(kTextBeforeItems.size());
}

std::string firstAndOthers(const std::vector<std::string>& names) {
  if (names.size() == 1) return names.front();
  return names.front() + " and " + counted(std::ssize(names) - 1, "other");
}

std::optional<std::string> nullIfEmpty(std::string_view text) {
  if (text.empty()) return std::nullopt;
  return std::string(text);
}

}  // namespace allot::api
