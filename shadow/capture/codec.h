#pragma once

#include <array>
#include <bit>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "shadow/capture/fields.h"
#include "shadow/model/blob.h"

// The form of messages between the processes of one build: numbers little-endian, lists behind a
// 64-bit count, structs in the order of their `fields`. Release 0.1 also stored files in it.
namespace clshadow {

static_assert(std::endian::native == std::endian::little);

struct DecodeError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T>;

// A blob, as the process that lends it describes it.
struct LentBlob {
  uint64_t offset = 0;
  uint64_t size = 0;
  bool has_hashes = false;
  bool is_reused = false;
  bool operator==(const LentBlob&) const = default;
};
void fields(auto& visit, LentBlob& v) { visit(v.offset, v.size, v.has_hashes, v.is_reused); }

// What a channel does in place of writing blobs and shared objects out in full.
class References {
 public:
  virtual ~References() = default;
  // Whether the other side can map the blob.
  virtual bool lend(const Blob& blob) = 0;
  virtual Blob borrow(const LentBlob& lent) = 0;
  // The object's slot, and whether the other side has it there already.
  virtual std::pair<uint32_t, bool> slot_for(std::shared_ptr<const void> object) = 0;
  virtual std::shared_ptr<const void>& received(uint32_t slot) = 0;
};

class Writer {
 public:
  explicit Writer(std::string& out, References* references = nullptr)
      : out_(out), references_(references) {}

  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (Plain<T>)
      out_ += bytes_of(value);
    else
      fields(*this, const_cast<T&>(value));  // one list of fields serves both directions
  }
  void put(std::string_view text) {
    put(uint64_t{text.size()});
    out_ += text;
  }
  void put(const std::string& text) { put(std::string_view(text)); }
  void put(const Blob& blob) {
    const bool lent = references_ && references_->lend(blob);
    if (references_) put(lent);
    if (lent)
      put(LentBlob{blob.backing().offset, blob.size(), !blob.hashes().empty(),
                   blob.backing().is_reused});
    else
      put(blob.view());
  }
  template <class T, size_t N>
  void put(const std::array<T, N>& items) {
    for (const T& item : items) put(item);
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(uint64_t{items.size()});
    for (const T& item : items) put(item);
  }
  template <class T>
  void put(const std::optional<T>& maybe) {
    put(maybe.has_value());
    if (maybe) put(*maybe);
  }
  template <class... Ts>
  void put(const std::variant<Ts...>& choice) {
    put(static_cast<uint8_t>(choice.index()));
    std::visit([this](const auto& chosen) { this->put(chosen); }, choice);
  }
  template <class T>
  void put(const std::shared_ptr<const T>& object) {
    if (references_) {
      const auto [slot, known] = references_->slot_for(object);
      (*this)(slot, known);
      if (known) return;
    }
    put(*object);
  }

  std::string& out_;
  References* references_;
};

// Throws DecodeError rather than read past the end or believe a count that cannot be true.
class Reader {
 public:
  explicit Reader(std::string_view in, References* references = nullptr)
      : in_(in), references_(references) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }
  [[nodiscard]] bool at_end() const { return in_.empty(); }

  bool reads_format_1 = false;

 private:
  std::string_view take(uint64_t size) {
    if (size > in_.size()) throw DecodeError("it ends in the middle of a value");
    const std::string_view taken = in_.substr(0, size);
    in_.remove_prefix(size);
    return taken;
  }
  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  template <class T>
  void get(T& value) {
    if constexpr (Plain<T>)
      value = load<T>(take(sizeof value).data());
    else
      fields(*this, value);
  }
  void get(bool& flag) { flag = take(1)[0] != 0; }
  void get(std::string& text) { text = take(next<uint64_t>()); }
  void get(Blob& blob) {
    const bool is_lent = references_ && next<bool>();
    blob = is_lent ? references_->borrow(next<LentBlob>()) : Blob(next<std::string>());
  }
  template <class T, size_t N>
  void get(std::array<T, N>& items) {
    for (T& item : items) get(item);
  }
  template <class T>
  void get(std::vector<T>& items) {
    constexpr uint64_t kLongestList = 1 << 20;
    const auto count = next<uint64_t>();
    if (count > in_.size() || count > kLongestList) throw DecodeError("a list is too long");
    items.clear();
    for (uint64_t i = 0; i < count; ++i) get(items.emplace_back());
  }
  template <class T>
  void get(std::optional<T>& maybe) {
    if (next<bool>()) get(maybe.emplace());
  }
  template <class... Ts>
  void get(std::variant<Ts...>& choice) {
    auto index = next<uint8_t>();
    if (!((index-- == 0 && (get(choice.template emplace<Ts>()), true)) || ...))
      throw DecodeError("it is of no known kind");
  }
  template <class T>
  void get(std::shared_ptr<const T>& object) {
    if (!references_) {
      object = std::make_shared<const T>(next<T>());
      return;
    }
    std::shared_ptr<const void>& slot = references_->received(next<uint32_t>());
    if (!next<bool>()) slot = std::make_shared<const T>(next<T>());
    if (!slot) throw DecodeError("it refers to an object that was never sent");
    object = std::static_pointer_cast<const T>(slot);
  }

  std::string_view in_;
  References* references_;
};

template <class T>
std::string encode(const T& value) {
  std::string bytes;
  Writer{bytes}(value);
  return bytes;
}

template <class T>
T decode(std::string_view bytes, References* references = nullptr) {
  T value{};
  Reader reader(bytes, references);
  reader(value);
  if (!reader.at_end()) throw DecodeError("bytes follow its end");
  return value;
}

template <class T>
T decode_format_1(std::string_view bytes) {
  T value{};
  Reader reader(bytes);
  reader.reads_format_1 = true;
  reader(value);
  if (!reader.at_end()) throw DecodeError("bytes follow its end");
  return value;
}

}  // namespace clshadow
