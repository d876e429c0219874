#include "agent/cgroup/reader.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace allot::cgroup {
namespace {

/// The root of a v2 tree that holds only the given files.
class Files {
 public:
  explicit Files(const ByName<std::string>& files) {
    makeDirectory(mount_.folder);
    for (const auto& [name, text] : files) replaceFile(mount_.file("/", name), text, Durability::Cached);
    reader.open();
  }
  ~Files() { std::filesystem::remove_all(mount_.folder); }

 private:
  Mount mount_{testing::TempDir() + randomId(), true};
  Mounts mounts_{mount_, mount_, mount_, mount_, mount_};

 public:
  Reader reader{mounts_, "/"};
};

}  // namespace

TEST(Reader, ReadsANumberTooLargeForItsUnitAsUnknown) {
  Files files({{"cpu.max", "9223372036854775807 1"}, {"cpu.stat", "usage_usec 9223372036854776"}});
  EXPECT_FALSE(files.reader.enforced().cpuLimit);
  EXPECT_FALSE(files.reader.sample().cpuTime);
}

TEST(Reader, ReadsANegativeCounterAsUnknown) {
  Files files({{"cpu.stat", "usage_usec -1"}, {"memory.events", "oom_kill -1"}, {"cpu.pressure", "some total=-1"}});
  EXPECT_FALSE(files.reader.sample().cpuTime);
  EXPECT_FALSE(files.reader.oomCounters());
  EXPECT_FALSE(files.reader.stalls(false, false).cpu.some);
}

TEST(Reader, SumsTheRootsMemoryWithoutWrappingRound) {
  Files files({{"memory.stat", "anon 9223372036854775807\nfile 1\ninactive_file 7\n"}, {"cpu.weight", "1"}});
  EXPECT_EQ(files.reader.sample().workingSet, Bytes(std::numeric_limits<int64_t>::max() - 7));
}

}  // namespace allot::cgroup
