#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shared/json/writer.h"

namespace allot::cli {

/// What a check has found about one thing.
struct Diagnosis {
  enum class State {
    Ok,
    Fault,
    Unknown,
    Skipped,  ///< This installation has no such part.
  };

  State state = State::Unknown;
  std::string message;
  std::string remedy;  ///< How to mend a fault, or how to find out what is unknown.
  std::string check;

  static Diagnosis ok(std::string message) { return {State::Ok, std::move(message)}; }
  static Diagnosis fault(std::string message, std::string remedy) {
    return {State::Fault, std::move(message), std::move(remedy)};
  }
  static Diagnosis unknown(std::string message, std::string remedy) {
    return {State::Unknown, std::move(message), std::move(remedy)};
  }
  static Diagnosis skipped(std::string message) { return {State::Skipped, std::move(message)}; }
};
using Diagnoses = std::vector<Diagnosis>;

void write(json::Writer& out, const Diagnosis& diagnosis);

class Examined;
class Replica;

// Each adds to `found`. An Error that it throws makes the rest of that check unknown.
void checkAggregator(Examined& examined, Replica& replica, Diagnoses& found);
void checkOwnRights(Examined& examined, Replica& replica, Diagnoses& found);
void checkAllotsRights(Examined& examined, Diagnoses& found);
void checkAgents(Examined& examined, Replica& replica, Diagnoses& found);
void checkKernelLog(Examined& examined, Replica& replica, Diagnoses& found);
void checkWebhook(Examined& examined, Diagnoses& found);
void checkClocks(Examined& examined, Replica& replica, Diagnoses& found);
void checkDisk(Examined& examined, Replica& replica, Diagnoses& found);

}  // namespace allot::cli
