#include "shared/program/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot {
namespace {

int exitCodeFor(Fault fault) {
  switch (fault) {
    case Fault::Conflict:
      return kExitNo;
    case Fault::BadInput:
    case Fault::NotFound:
    case Fault::TooLarge:
      return kExitBadInput;
    default:
      return kExitUnreachable;
  }
}

}  // namespace

int runProgram(std::string_view name, const std::function<int()>& body) {
  try {
    return body();
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}: {}\n", name, printable(failure.what()));
    const auto* error = dynamic_cast<const Error*>(&failure);
    return exitCodeFor(error == nullptr ? Fault::Internal : error->fault());
  }
}

StopSignal::StopSignal() {
  sigset_t stops;
  sigemptyset(&stops);
  sigaddset(&stops, SIGTERM);
  sigaddset(&stops, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stops, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(Fault::Internal, "can't make a pipe: {}", systemError());
  readEnd_ = Descriptor(ends[0]);
  writeEnd_ = Descriptor(ends[1]);
  // signalfd would save the thread, but only Linux has it, and the CLI links this too.
  waiter_ = std::thread([this, stops] {
    int received = 0;
    sigwait(&stops, &received);
    writeAll(writeEnd_.get(), "!");
  });
}

StopSignal::~StopSignal() {
  pthread_kill(waiter_.native_handle(), SIGINT);
  waiter_.join();
}

bool StopSignal::wait(Duration duration) const {
  pollfd waiting{fd(), POLLIN, 0};
  return poll(&waiting, 1, static_cast<int>(duration.count())) > 0;
}

void raiseOpenFileLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

size_t openFileLimit() {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : 0;
}

std::string defaultStateFolder() {
  if (const auto state = environment("XDG_STATE_HOME"); !state.empty()) return state + "/allot";
  return geteuid() == 0 ? "/var/lib/allot" : environment("HOME") + "/.local/state/allot";
}

}  // namespace allot
