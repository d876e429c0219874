#pragma once

#include <string>

#include "shared/http/message.h"

// A long body waits for its reader in compressed frames, and is unpacked a frame at a time as the reader takes it.
// Making the body only as it is read would take more memory, because a stalled reader would then keep an old snapshot
// alive, with every node's last report. Most readers are quick, so a few MiB of frames in all may stay plain.
namespace allot::http {

/// How much of a body goes into one frame.
constexpr size_t kFrameLength = size_t{64} << 10;

/// If the whole body is long, this moves the text in `response.body` to the end of `response.packed`.
void packIfLong(Response& response);

/// The frame's text. Where the frame is compressed, `buffer` holds it.
std::string_view textOf(const PackedBody::Frame& frame, std::string& buffer);

/// The whole body, for a caller in the same process.
std::string unpackBody(Response response);

/// Makes a response of text go out as gzip, unless it is too short to gain from that. Call `packIfLong` first.
void encodeAsGzip(Response& response);

}  // namespace allot::http
