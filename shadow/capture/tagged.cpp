#include "shadow/capture/tagged.h"

#include <map>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

namespace clshadow {
namespace {

struct Extent {
  uint64_t offset = 0;
  uint64_t size = 0;
};
void fields(auto& visit, Extent& v) { visit(v.offset, v.size); }

// Each different content once.
struct MemoryList {
  Extent add(const Blob& blob) {
    constexpr size_t kBytesInKey = 256;
    std::vector<size_t>& alike = by_start[{blob.size(), blob.view().substr(0, kBytesInKey)}];
    for (const size_t place : alike)
      if (blobs[place].first == blob) return blobs[place].second;
    alike.push_back(blobs.size());
    return blobs.emplace_back(blob, Extent{std::exchange(size, size + blob.size()), blob.size()})
        .second;
  }

  std::vector<std::pair<Blob, Extent>> blobs;
  uint64_t size = 0;
  std::map<std::pair<size_t, std::string_view>, std::vector<size_t>> by_start;
};

class TaggedWriter {
 public:
  template <class T>
  static std::string message(const T& value, MemoryList& memory) {
    TaggedWriter writer(memory);
    fields(writer, const_cast<T&>(value));
    return std::move(writer.bytes_);
  }

  void operator()(const auto&... values) { ((++tag_, put(values)), ...); }

 private:
  explicit TaggedWriter(MemoryList& memory) : memory_(memory) {}

  template <class T>
  void put(const T& value) {
    if constexpr (Plain<T>)
      protozero::pbf_writer(bytes_).add_uint64(tag_, static_cast<uint64_t>(value));
    else
      put(message(value, memory_));
  }
  void put(const std::string& text) { protozero::pbf_writer(bytes_).add_bytes(tag_, text); }
  void put(const Blob& blob) { put(memory_.add(blob)); }
  void put(const Triple& sizes) {
    protozero::pbf_writer(bytes_).add_packed_uint64(tag_, sizes.begin(), sizes.end());
  }
  template <class T>
  void put(const std::vector<T>& items) {
    for (const T& item : items) put(item);
  }
  template <class T>
  void put(const std::optional<T>& maybe) {
    if (maybe) put(*maybe);
  }
  template <class T>
  void put(const std::shared_ptr<const T>& object) {
    put(*object);
  }

  MemoryList& memory_;
  std::string bytes_;
  protozero::pbf_tag_type tag_ = 0;
};

// Puts the field that `in` is at into its place in a struct.
class TaggedReader {
 public:
  template <class T>
  static T message(protozero::pbf_reader in, const Blob& memory) {
    T value{};
    while (in.next()) {
      TaggedReader reader(in, memory);
      fields(reader, value);
      if (reader.ahead_ > 0) in.skip();
    }
    return value;
  }

  void operator()(auto&... values) { ((--ahead_ == 0 ? get(values) : void()), ...); }

 private:
  using Wire = protozero::pbf_wire_type;

  TaggedReader(protozero::pbf_reader& in, const Blob& memory)
      : in_(in), memory_(memory), ahead_(in.tag()) {}

  protozero::pbf_reader& as(Wire type) {
    if (in_.wire_type() != type) throw DecodeError("a field is of the wrong kind");
    return in_;
  }
  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  template <class T>
  void get(T& value) {
    if constexpr (Plain<T>) {
      const uint64_t number = as(Wire::varint).get_uint64();
      value = static_cast<T>(number);
      if (static_cast<uint64_t>(value) != number) throw DecodeError("a number is too large");
    } else {
      value = message<T>(as(Wire::length_delimited).get_message(), memory_);
    }
  }
  void get(std::string& text) { text = as(Wire::length_delimited).get_bytes(); }
  void get(Blob& blob) {
    const auto [offset, size] = next<Extent>();
    if (size > memory_.size() || offset > memory_.size() - size)
      throw DecodeError("its memory is cut short");
    blob = {std::make_shared<Blob>(memory_), memory_.view().substr(offset, size), {}};
  }
  void get(Triple& sizes) {
    size_t count = 0;
    for (const uint64_t size : as(Wire::length_delimited).get_packed_uint64())
      if (count < sizes.size()) sizes.at(count++) = size;
  }
  template <class T>
  void get(std::vector<T>& items) {
    constexpr size_t kLongestList = 1 << 20;
    if (items.size() == kLongestList) throw DecodeError("a list is too long");
    get(items.emplace_back());
  }
  template <class T>
  void get(std::optional<T>& maybe) {
    get(maybe.emplace());
  }
  template <class T>
  void get(std::shared_ptr<const T>& object) {
    object = std::make_shared<const T>(next<T>());
  }

  protozero::pbf_reader& in_;
  const Blob& memory_;
  int64_t ahead_;
};

template <class T>
T read_message(std::string_view message, const Blob& memory) {
  try {
    return TaggedReader::message<T>({message.data(), message.size()}, memory);
  } catch (const protozero::exception&) {
    throw DecodeError("its fields are damaged");
  }
}

}  // namespace

std::string encode_tagged(const Program& program) {
  MemoryList none;
  return TaggedWriter::message(program, none);
}

Program decode_tagged_program(std::string_view message) {
  return read_message<Program>(message, {});
}

std::string encode_tagged(const Capture& capture) {
  MemoryList memory;
  std::string body = encode(TaggedWriter::message(capture, memory));
  body.reserve(body.size() + memory.size);
  for (const auto& [blob, extent] : memory.blobs) body += blob.view();
  return body;
}

Capture decode_tagged_capture(std::string_view body) {
  std::string message;
  Reader{body}(message);
  return read_message<Capture>(message,
                               Blob(std::string(body.substr(sizeof(uint64_t) + message.size()))));
}

}  // namespace clshadow
