// The time zones of the day of the release, for systems that have none. The system's own come first, since it updates
// them.
#include <cctz/zone_info_source.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

// What pack-zones wrote, and a zero byte.
asm(".pushsection .rodata\n"
    "kPackedZones: .incbin \"" PACKED_ZONES
    "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char kPackedZones[];

namespace allot {
namespace {

using ZoneSource = std::unique_ptr<cctz::ZoneInfoSource>;

class ZoneInMemory final : public cctz::ZoneInfoSource {
 public:
  explicit ZoneInMemory(std::string_view bytes) : unread_(bytes) {}

  size_t Read(void* into, size_t size) override {
    const size_t copied = unread_.copy(static_cast<char*>(into), size);
    unread_.remove_prefix(copied);
    return copied;
  }

  int Skip(size_t size) override {
    unread_.remove_prefix(std::min(size, unread_.size()));
    return 0;
  }

 private:
  std::string_view unread_;
};

ZoneSource packedZone(const std::string& wanted) {
  for (const char* entry = kPackedZones; *entry != '\0';) {
    const char* space = entry;
    while (*space != ' ') ++space;
    char* lineEnd = nullptr;
    const size_t size = std::strtoul(space, &lineEnd, 10);
    const std::string_view bytes(lineEnd + 1, size);
    if (std::string_view(entry, space) == wanted) return std::make_unique<ZoneInMemory>(bytes);
    entry = bytes.data() + bytes.size();
  }
  return nullptr;
}

ZoneSource openZone(const std::string& name, const std::function<ZoneSource(const std::string&)>& fromSystem) {
  ZoneSource file = fromSystem(name);
  return file ? std::move(file) : packedZone(name);
}

}  // namespace
}  // namespace allot

// NOLINTNEXTLINE(readability-identifier-naming)
cctz_extension::ZoneInfoSourceFactory cctz_extension::zone_info_source_factory = allot::openZone;
