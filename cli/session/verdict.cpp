#include "cli/session/verdict.h"

#include "aggregator/api/messages/answer.h"
#include "core/model/gaps.h"
#include "core/model/notice_codes.h"
#include "shared/json/value.h"

namespace allot::cli {
namespace {

/// Writes the list `name` with the items that it has in `answer`, and then those that it has in `more`.
void writeJoinedList(json::Writer& out, std::string_view name, const json::Value& answer, const json::Value& more) {
  out.key(name).array([&] {
    for (const json::Value& item : answer[name].items()) out.raw(item.dump());
    for (const json::Value& item : more.items()) out.raw(item.dump());
  });
}

std::string answerOfOnly(const Notices& notices) {
  return api::answerText([](json::Writer& /*out*/) {}, notices);
}

}  // namespace

std::string withNotices(const std::string& body, const Notices& notices) {
  if (notices.empty()) return body;
  Gaps gaps;
  gaps.noteInput(notices);
  for (const Notice& given : notices) {
    if (given.code == notice::kNotModelled) gaps.note(given);
  }

  json::Parser answerParser, noticeParser, gapParser;
  const json::Value answer = answerParser.parse(body);
  const json::Value added = noticeParser.parse(answerOfOnly(notices));
  const json::Value unknown = gapParser.parse(answerOfOnly(gaps.unknowns()))["notices"];
  const Verdict verdict =
      answer["verdict"].text() == "unknown" ? Verdict::Unknown : gaps.verdict(answer["fits"].boolean());
  const std::string text = json::objectText([&](json::Writer& out) {
    for (const auto& member : answer.members()) {
      const std::string_view name = member.first;
      if (name == "warnings" || name == "notices") {
        writeJoinedList(out, name, answer, added[name]);
      } else if (name != "fits" && name != "verdict" && name != "unknown") {
        out.key(name).raw(member.second ? member.second.dump() : "null");
      }
    }
    out.field("fits", verdict == Verdict::Yes);
    out.field("verdict", nameOf(verdict));
    writeJoinedList(out, "unknown", answer, unknown);
  });
  return text + "\n";
}

std::string unknownAnswer(const Notices& gaps) {
  return withNotices(R"({"items":[],"warnings":[],"notices":[],"verdict":"unknown"})", gaps);
}

}  // namespace allot::cli
