#include "aggregator/store/series/pack.h"

#include <zstd.h>

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "aggregator/store/series/varint.h"
#include "aggregator/store/sqlite/database.h"
#include "aggregator/store/sqlite/digest.h"
#include "shared/base/error.h"

namespace allot::history {
namespace {

constexpr int kPackLevel = 9;
constexpr uint64_t kLargestStream = uint64_t{1} << 30, kMaxTextsOfRow = 64;
/// A template has no digits of its own, so one can stand for its words.
constexpr char kPlaceOfWord = '0';
constexpr char kEndOfWord = ' ';
constexpr size_t kBitsPerName = 10, kProbesPerName = 7;

[[noreturn]] void damagedPack() { throw Damaged("a pack can't be decoded"); }

std::string compressStream(std::string_view stream) {
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kPackLevel);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(stream.size()), '\0');
  const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), stream.data(), stream.size());
  if (ZSTD_isError(size) != 0) fail(Fault::Internal, "can't compress: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

/// Takes one zstd frame off the front of `frames`.
std::string takeStream(std::string_view& frames) {
  thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  const size_t length = ZSTD_findFrameCompressedSize(frames.data(), frames.size());
  const uint64_t size = ZSTD_getFrameContentSize(frames.data(), frames.size());
  if (ZSTD_isError(length) != 0 || size > kLargestStream) damagedPack();
  std::string stream(size, '\0');
  if (ZSTD_decompressDCtx(context.get(), stream.data(), size, frames.data(), length) != size) damagedPack();
  frames.remove_prefix(length);
  return stream;
}

uint64_t takeNumber(std::string_view& stream) {
  const std::optional<uint64_t> number = takeVarint(stream);
  if (!number) damagedPack();
  return *number;
}

void putSized(std::string& stream, std::string_view bytes) {
  putVarint(stream, bytes.size());
  stream += bytes;
}

std::string_view takeSized(std::string_view& stream) {
  const uint64_t size = takeNumber(stream);
  if (size > stream.size()) damagedPack();
  const std::string_view bytes = stream.substr(0, size);
  stream.remove_prefix(size);
  return bytes;
}

constexpr uint8_t kInWord = 1, kMakesWordVary = 2;
constexpr std::array<uint8_t, 256> kRolesOfBytes = [] {
  std::array<uint8_t, 256> roles{};
  for (const char byte : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.:"))
    roles.at(byte) = kInWord;
  for (const char byte : std::string_view("0123456789-")) roles.at(byte) = kInWord | kMakesWordVary;
  return roles;
}();

/// Appends the template of `text` to `form`, and its words to `words`.
void splitIntoWords(std::string_view text, std::string& form, std::vector<std::string_view>& words) {
  size_t copied = 0;
  for (size_t begin = 0; begin < text.size();) {
    size_t end = begin;
    uint8_t roles = 0;
    for (; end < text.size() && kRolesOfBytes[static_cast<uint8_t>(text[end])] != 0; ++end)
      roles |= kRolesOfBytes[static_cast<uint8_t>(text[end])];
    if ((roles & kMakesWordVary) != 0) {
      form.append(text, copied, begin - copied);
      form += kPlaceOfWord;
      words.push_back(text.substr(begin, end - begin));
      copied = end;
    }
    begin = end + 1;
  }
  form.append(text, copied);
}

/// The rows that it is given must outlive it.
class PackWriter {
 public:
  PackWriter(size_t textsOfRow, Time origin) : templates_(textsOfRow), lastUntil_(origin) {
    putVarint(edits_, textsOfRow);
  }

  void add(const PackedRow& row) {
    putVarint(times_, zigzag((row.since - lastUntil_).count()));
    putVarint(times_, zigzag((row.until - row.since).count()));
    lastUntil_ = row.until;
    for (size_t i = 0; i < templates_.size(); ++i) addText(row.texts.at(i), templates_[i]);
    putSized(bytes_, row.bytes);
  }

  std::string finish() const {
    std::string pack;
    for (const std::string* stream : {&times_, &edits_, &words_, &forms_, &bytes_}) pack += compressStream(*stream);
    return pack;
  }

 private:
  struct Template {
    size_t number = 0;
    std::vector<std::string_view> words;  ///< Those of its last text.
  };
  using Templates = std::unordered_map<std::string, Template>;

  void addText(std::string_view text, Templates& templates) {
    form_.clear();
    wordsOfText_.clear();
    splitIntoWords(text, form_, wordsOfText_);
    const auto [entry, isNew] = templates.try_emplace(form_);
    Template& known = entry->second;
    if (isNew) {
      known = {templateCount_++, std::vector<std::string_view>(wordsOfText_.size())};
      putSized(forms_, form_);
    }
    putVarint(edits_, known.number);
    size_t next = 0;
    for (size_t place = 0; place < wordsOfText_.size(); ++place) {
      if (wordsOfText_[place] == known.words[place]) continue;
      putVarint(edits_, place + 1 - next);
      addWord(wordsOfText_[place]);
      known.words[place] = wordsOfText_[place];
      next = place + 1;
    }
    putVarint(edits_, 0);
  }

  void addWord(std::string_view word) {
    const auto [entry, isNew] = numbersOfWords_.try_emplace(word, numbersOfWords_.size());
    putVarint(edits_, isNew ? 0 : numbersOfWords_.size() - entry->second);
    if (isNew) words_.append(word) += kEndOfWord;
  }

  std::string times_, edits_, words_, forms_, bytes_;
  std::vector<Templates> templates_;  ///< Each text of a row has its own.
  size_t templateCount_ = 0;
  std::unordered_map<std::string_view, size_t> numbersOfWords_;
  Time lastUntil_;
  std::string form_;
  std::vector<std::string_view> wordsOfText_;
};

std::array<size_t, kProbesPerName> bitsOfName(std::string_view name, size_t bits) {
  std::array<size_t, kProbesPerName> chosen{};
  auto state = static_cast<uint64_t>(digestOf(name));
  for (size_t& bit : chosen) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    bit = (state >> 32) % bits;
  }
  return chosen;
}

}  // namespace

std::string encodePack(std::span<const PackedRow> rows, Time origin) {
  PackWriter writer(rows.empty() ? 0 : rows.front().texts.size(), origin);
  for (const PackedRow& row : rows) writer.add(row);
  return writer.finish();
}

PackReader::PackReader(std::string_view pack, Time origin) : until_(origin) {
  for (std::string& stream : streams_) stream = takeStream(pack);
  timesLeft_ = streams_[0];
  editsLeft_ = streams_[1];
  wordsLeft_ = streams_[2];
  templatesLeft_ = streams_[3];
  bytesLeft_ = streams_[4];
  const uint64_t textsOfRow = takeNumber(editsLeft_);
  if (textsOfRow > kMaxTextsOfRow) damagedPack();
  templatesOfRow_.resize(textsOfRow);
}

bool PackReader::next() {
  if (timesLeft_.empty()) return false;
  since_ = until_ + Duration(unzigzag(takeNumber(timesLeft_)));
  until_ = since_ + Duration(unzigzag(takeNumber(timesLeft_)));
  for (size_t& number : templatesOfRow_) number = readText();
  bytes_ = takeSized(bytesLeft_);
  return true;
}

/// Returns the number of the text's template, which then has the text's words.
size_t PackReader::readText() {
  const uint64_t number = takeNumber(editsLeft_);
  if (number > templates_.size()) damagedPack();
  if (number == templates_.size()) templates_.push_back(readTemplate());
  std::vector<std::string_view>& words = templates_[number].words;
  for (size_t next = 0; const uint64_t distance = takeNumber(editsLeft_);) {
    if (distance > words.size() - next) damagedPack();
    next += distance;
    words[next - 1] = readWord();
  }
  return number;
}

PackReader::Template PackReader::readTemplate() {
  Template read;
  std::string_view form = takeSized(templatesLeft_);
  for (size_t place = form.find(kPlaceOfWord); place != std::string_view::npos; place = form.find(kPlaceOfWord)) {
    read.pieces.push_back(form.substr(0, place));
    form.remove_prefix(place + 1);
  }
  read.words.resize(read.pieces.size());
  read.pieces.push_back(form);
  return read;
}

std::string_view PackReader::readWord() {
  const uint64_t back = takeNumber(editsLeft_);
  if (back > words_.size()) damagedPack();
  if (back > 0) return words_[words_.size() - back];
  const size_t end = wordsLeft_.find(kEndOfWord);
  if (end == std::string_view::npos) damagedPack();
  words_.push_back(wordsLeft_.substr(0, end));
  wordsLeft_.remove_prefix(end + 1);
  return words_.back();
}

std::string PackReader::text(size_t index) const {
  if (index >= templatesOfRow_.size()) damagedPack();
  const Template& form = templates_[templatesOfRow_[index]];
  std::string text;
  for (size_t i = 0; i < form.words.size(); ++i) text.append(form.pieces[i]).append(form.words[i]);
  text += form.pieces.back();
  return text;
}

PackedRow PackReader::row() const {
  PackedRow row{since_, until_, {}, std::string(bytes_)};
  for (size_t i = 0; i < templatesOfRow_.size(); ++i) row.texts.push_back(text(i));
  return row;
}

std::string encodeNameFilter(std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::string filter(names.size() * kBitsPerName / 8 + 1, '\0');
  for (const std::string& name : names) {
    for (const size_t bit : bitsOfName(name, 8 * filter.size()))
      filter[bit / 8] = static_cast<char>(filter[bit / 8] | 1 << bit % 8);
  }
  return compressStream(filter);
}

void checkPack(std::string_view filter, std::string_view pack) {
  takeStream(filter);
  const PackReader reader(pack, Time());
}

bool mayHaveNames(std::string_view filter, std::span<const std::string> names) {
  if (std::ranges::all_of(names, &std::string::empty)) return true;
  const std::string bits = takeStream(filter);
  if (bits.empty()) damagedPack();
  const auto isSet = [&](size_t bit) { return (bits[bit / 8] >> bit % 8 & 1) != 0; };
  return std::ranges::all_of(names, [&](const std::string& name) {
    return name.empty() || std::ranges::all_of(bitsOfName(name, 8 * bits.size()), isSet);
  });
}

}  // namespace allot::history
