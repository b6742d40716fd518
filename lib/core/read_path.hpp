#pragma once

namespace quiver {

// The ways in which a GPU can read a field. They differ in speed alone. The load function relies on this order.
enum class ReadPath { direct, readonly, texture, stream };

} // namespace quiver
