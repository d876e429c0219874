#include "cli/doctor/doctor.h"

#include <algorithm>

#include "aggregator/api/messages/answer.h"
#include "cli/commands/command.h"

namespace allot::cli {
namespace {

Tone toneOfState(std::string_view state) {
  static const ByName<Tone> kTones{{"ok", Tone::Good}, {"fault", Tone::Bad}, {"unknown", Tone::Warning}};
  const Tone* tone = lookup(kTones, state);
  return tone == nullptr ? Tone::Dim : *tone;
}

std::string diagnosesText(const json::Value& items, const Terminal& terminal) {
  constexpr size_t kStateWidth = 9, kCheckWidth = 14;
  const std::string indent(kStateWidth + kCheckWidth, ' ');
  std::string text;
  for (const json::Value& item : items.items()) {
    const std::string_view state = item["state"].text();
    text += paint({fmt::format("{:<{}}", state, kStateWidth), toneOfState(state)}, terminal);
    text += fmt::format("{:<{}}", item["check"].text(), kCheckWidth);
    text += wrap(item["message"].text(), indent, terminal).erase(0, indent.size());
    if (item["remedy"]) text += wrap(item["remedy"].text(), indent, terminal);
  }
  return text;
}

}  // namespace

void addDoctor(Commands& commands) {
  Command& command = commands.add("doctor", "Check an installation, and say how to mend each fault");
  command.run = [&] {
    const Diagnoses diagnoses = examine(command.options);
    show(api::answerText(api::eachOf(diagnoses), {}), {diagnosesText, {"check state message remedy"}},
         command.options.output);
    const auto any = [&](Diagnosis::State state) {
      return std::ranges::count(diagnoses, state, &Diagnosis::state) > 0;
    };
    if (any(Diagnosis::State::Fault)) return kExitNo;
    return any(Diagnosis::State::Unknown) ? kExitCantTell : kExitYes;
  };
}

}  // namespace allot::cli
